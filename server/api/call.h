/* A request that has been matched to a route. */
#pragma once

#include "catalog/request.h"
#include "http/exchange.h"

typedef struct Route Route;

typedef struct {
    Exchange *exchange;
    Task *task;
    const Route *route;
    Request request;
    Caller caller; /* if the request's scope has one */
    const char *oauth_error;
    bool is_throttled;

    /* From the path, as far as the route has them */
    const char *prefix;
    Identifier name;
    const char *plan_id;

    Node body;
    bool only_refs; /* the answer may leave out snapshots that no ref names */

    /* For the answer; each may be NULL */
    const char *storage_access; /* the JSON that follows a table's metadata, to the very end */
    const char *cache_control;
    const char *content_type; /* of a body that is not JSON */
} Call;

enum {
    TAKES_JSON = 1 << 0,
    MUTATES = 1 << 1,
    /* Clients delete a commit's files after a 503, and so they must get a 429. */
    COMMITS = 1 << 2,
    /* Never refused for overload. */
    URGENT = 1 << 3,
    /* Allowed while the catalog is read-only, or could lose a commit. */
    UNGUARDED = 1 << 4,
    /* Allowed on a daemon that is read-only, too. */
    SETS_MODE = 1 << 5,
    /* Its errors have OAuth's shape. */
    IS_OAUTH = 1 << 6,
    /* Its answer must not be cached. */
    HAS_SECRET = 1 << 7,
    /* An empty body stands for an empty object. */
    MAY_LACK_BODY = 1 << 8,
};

typedef enum {
    REPLY_NOTHING,
    REPLY_BODY,
    REPLY_METADATA,
    REPLY_METADATA_AND_CONFIG,
} Reply;

/* What a route's privilege must be on. */
typedef enum {
    AT_CATALOG,
    AT_WAREHOUSE,
    AT_NAMESPACE,
    AT_RELATION,
    AT_EACH_OBJECT, /* that the request names, or that the answer lists; the handler checks */
    FOR_ANY_CALLER,
    FOR_ANYONE, /* even without a token */
} Level;

/* A route that left it out would admit no one. */
typedef struct {
    Privilege privilege;
    Level level;
} Need;

struct Route {
    const char *method;
    const char *path;
    bool (*handle)(Call *call);
    Need need;
    Reply reply;
    unsigned flags;
    RelationKind kind; /* for handlers that serve both tables and views */
};

/* Readers for what several handlers take. */

/* An array of levels, as a path. */
const char *call_read_namespace(const Node *levels);
Identifier call_read_identifier(const Node *object, const char *member);

/* The members "namespace" and, if there is one, "name". */
Identifier call_read_subject(const Node *object);

/* Parameters of the query. An empty one counts as absent, and a number must be above 0. */
const char *call_read_text(Call *call, const char *name, const char *fallback);
bool call_read_flag(Call *call, const char *name, bool fallback);
int64_t call_read_number(Call *call, const char *name, int64_t fallback);

/* Listings are by name, so a token works on any daemon and survives drops. */
bool call_read_page(Call *call, Page *page);

/* Closes the array and the object that `out` has begun, and answers with that. The last page has a
 * NULL token. */
bool call_end_page(Call *call, Buffer *out, const char *token);

/* What a listing of the path's namespace starts from. */
typedef struct {
    int64_t namespace_id;
    const char *levels; /* JSON */
    Page page;          /* only what the caller may see */
} Contents;

bool call_open_contents(Call *call, ChildKind kind, Contents *contents);

/* Answers with the array `member`. Each name is rendered between `before` and `after`. */
bool call_answer_page(Call *call, Page page, const Rows *names, const char *member,
                      const char *before, const char *after);

/* Answers with the object that `out` has begun, and a page of it. Each row has an id, which may
 * become the token, and JSON. A row beyond `size` shows that there are more. */
bool call_answer_by_id(Call *call, Buffer *out, const char *member, const Rows *rows, size_t size);
