#pragma once

#include "base/common.h"

/* Kind, HTTP status, and Iceberg's name for it. The kind's own name is stored with refusals
 * that are to be replayed, so it must not change. */
#define ERROR_KINDS(X)                                          \
    X(BAD_REQUEST, 400, "BadRequestException")                  \
    X(ILLEGAL_ARGUMENT, 400, "IllegalArgumentException")        \
    X(UNAUTHORIZED, 401, "NotAuthorizedException")              \
    X(FORBIDDEN, 403, "ForbiddenException")                     \
    X(NOT_FOUND, 404, "NotFoundException")                      \
    X(NO_SUCH_WAREHOUSE, 404, "NoSuchWarehouseException")       \
    X(NO_SUCH_NAMESPACE, 404, "NoSuchNamespaceException")       \
    X(NO_SUCH_TABLE, 404, "NoSuchTableException")               \
    X(NO_SUCH_VIEW, 404, "NoSuchViewException")                 \
    X(NO_SUCH_FUNCTION, 404, "NoSuchFunctionException")         \
    X(NO_SUCH_PLAN_ID, 404, "NoSuchPlanIdException")            \
    X(NO_SUCH_PLAN_TASK, 404, "NoSuchPlanTaskException")        \
    X(METHOD_NOT_ALLOWED, 405, "UnsupportedOperationException") \
    X(ALREADY_EXISTS, 409, "AlreadyExistsException")            \
    X(NAMESPACE_NOT_EMPTY, 409, "NamespaceNotEmptyException")   \
    X(COMMIT_FAILED, 409, "CommitFailedException")              \
    X(TOO_LARGE, 413, "RequestTooLargeException")               \
    X(UNPROCESSABLE, 422, "UnprocessableEntityException")       \
    X(OVERLOADED, 429, "SlowDownException")                     \
    X(UNAVAILABLE, 503, "ServiceUnavailableException")          \
    X(STATE_UNKNOWN, 500, "CommitStateUnknownException")        \
    X(INTERNAL, 500, "InternalServerError")                     \
    /* The rest are dealt with inside the server. */            \
    X(LOST_RACE, 500, "InternalServerError")                    \
    X(REPEATED, 500, "InternalServerError")                     \
    X(DISCONNECTED, 503, "ServiceUnavailableException")

#define AS_ENUM(name, status, type) ERR_##name,
typedef enum {
    ERR_NONE,
    ERROR_KINDS(AS_ENUM)
} ErrorKind;
#undef AS_ENUM

typedef struct {
    ErrorKind kind;
    char message[4096];
} Error;

int error_status(ErrorKind kind);
const char *error_type(ErrorKind kind);
const char *error_name(ErrorKind kind);

/* ERR_INTERNAL for a name that this release does not know. */
ErrorKind error_from_name(const char *name);

/* A verdict on the request itself, which trying again would not change. */
bool error_is_refusal(ErrorKind kind);
