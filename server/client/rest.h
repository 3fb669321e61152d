/* A client of any Iceberg REST catalog. */
#pragma once

#include "base/node.h"
#include "http/client.h"

typedef struct RestLogin RestLogin;

typedef struct {
    const char *text; /* may be NULL */
    int64_t renew_at; /* of one from a login */
} RestToken;

/* Where a catalog is, and how to talk to it. Threads share it. */
typedef struct {
    TextList uris;       /* of daemons that serve the same catalog */
    const char *token;   /* may be NULL */
    RestLogin *login;    /* may be NULL; in place of a token */
    const char *ca_file; /* may be NULL */
    bool is_source;      /* of an import, so that errors name the --from options */
    int64_t timeout;     /* of one rest_call() */
    const char *base;    /* the path that catalog routes start with */

    /* What rest_discover() learns. */
    const char *prefix;    /* may be NULL */
    const char *separator; /* of namespace levels, encoded */
    bool takes_keys;       /* it honours Idempotency-Key */
    bool lacks_views;      /* it says that it cannot list them */
} RestCatalog;

/* One thread's connections. It goes to each of the catalog's daemons in turn. */
typedef struct {
    const RestCatalog *catalog;
    HttpClient *http;
    size_t turn;
    RestToken token;
    int status;        /* of the last answer; 0 if none came */
    bool was_answered; /* ever */
} RestClient;

typedef struct {
    const char *method;
    const char *path; /* after the catalog's base, encoded */
    Span body;
    const char *header; /* one more, or NULL */
} RestRequest;

/* Its connections are closed when the task ends. */
bool rest_open(Task *task, const RestCatalog *catalog, RestClient *client);

/* The URL of `path` at the daemon whose turn it is. */
const char *rest_url(Task *task, const RestClient *client, const char *path);

/* An Idempotency-Key for a request, to be kept through its resends. */
const char *rest_new_key_header(Task *task);

/* One try with the token that the client has. Any status is a success. */
bool rest_send(Task *task, RestClient *client, const RestRequest *request, HttpResponse *response);

static inline bool rest_succeeded(const HttpResponse *response)
{
    return response->status / 100 == 2;
}

static inline bool rest_refuses_token(const HttpResponse *response)
{
    return response->status == 401 || response->status == 419;
}

/* Parses a response's body. Its faults are ERR_BAD_REQUEST. */
Node rest_body(Task *task, const HttpResponse *response);

/* The body if it is a JSON object, and otherwise NULL without an error. */
json_t *rest_object(Task *task, const HttpResponse *response);

/* A namespace's levels, as one encoded segment. */
const char *rest_namespace(Task *task, const RestCatalog *catalog, TextList levels);
