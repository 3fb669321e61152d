/* One caller's request, and the rule that a resend gets its first answer. */
#pragma once

#include "catalog/catalog.h"

/* A table that already has the snapshot which a refused commit adds. */
typedef struct {
    int64_t table_id; /* or 0 */
    bool is_partial;  /* the commit changes other tables too */
} Repetition;

typedef struct {
    Scope scope;
    Origin origin;
    /* Whether the caller has hung up. Any thread may ask. */
    bool (*is_abandoned)(void *channel);
    void *channel; /* by which the request came */
    int64_t arrived_at;

    /* An operation answers with one of these, or with neither. */
    Relation relation;
    const char *body; /* JSON */

    Writer ground; /* of the row that the answer rests on, unless that is the relation's */

    bool is_replay;
    bool landed;        /* it changed something, and stored its key along with that */
    bool may_be_resent; /* the change log would know it again */
    Repetition repetition;
} Request;

/* Makes it the body. */
bool request_answer(Request *request, const json_t *json);

/* For work that changes something and stores the request's key, in one transaction. */
bool request_transact(Request *request, DbWork work, void *context);

/* The last step of every mutation, whether it failed or not. It stores an answer that changed
 * nothing, or replaces it with the first one. After a success that `wants_metadata`, the request
 * has a relation or a body. */
bool request_conclude(Request *request, bool wants_metadata);

/* In its place, for a caller that was refused. The request may be the resend of one that landed
 * while the caller still had its rights, and then it is marked so: it succeeds if it needs no
 * answer. The refusal is not stored, since a new token or grant would lift it, but it stops the
 * tries with its key that are still at work. */
bool request_conclude_denied(Request *request, bool needs_answer);

/* For after work whose length the caller cannot help, such as a check of many files. Gives the
 * request --request-timeout again, or fails if its caller has hung up. */
bool request_renew(Request *request);

/* Runs `work` in an inner task of the scope's, so that its memory goes at once. A transaction that
 * is open stays so. */
bool request_briefly(Request *request, bool (*work)(Scope *scope, void *context), void *context);

/* After a success, waits until the standby has the row that the answer shows. `server` is what
 * pool_server() gave before the request began. After ERR_LOST_RACE it must begin again. */
bool request_prove(Request *request, int64_t server);
