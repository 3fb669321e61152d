#include "auth/oidc_claims.h"

#include "auth/jwt.h"

enum {
    SKEW_MS = 60 * 1000,
    LONGEST_NAME = 1024
};

/* The end of the year 9999. */
#define LATEST_SECOND 253402300799.0

static bool check_issuer(Task *task, const json_t *payload, const char *issuer)
{
    if (text_equal(json_whole_text(json_object_get(payload, "iss")), issuer))
        return true;
    return fail(task, ERR_UNAUTHORIZED, "The token's issuer (iss) is not %s", issuer);
}

static bool check_audience(Task *task, const json_t *payload, const char *audience)
{
    const json_t *claim = json_object_get(payload, "aud");
    bool found = text_equal(json_whole_text(claim), audience);
    for (size_t i = 0; !found && i < json_array_size(claim); i++)
        found = text_equal(json_whole_text(json_array_get(claim, i)), audience);
    return found ||
           fail(task, ERR_UNAUTHORIZED, "The token's audience (aud) does not include %s", audience);
}

static bool read_time(Task *task, const json_t *payload, const char *name, int64_t *wall_ms)
{
    const json_t *claim = json_object_get(payload, name);
    if (!json_is_number(claim))
        return fail(task, ERR_UNAUTHORIZED, "The token must have a number of seconds in %s", name);
    double seconds = json_number_value(claim);
    if (seconds > LATEST_SECOND)
        seconds = LATEST_SECOND;
    *wall_ms = seconds > 0 ? (int64_t)(seconds * 1000) : 0;
    return true;
}

static bool check_start(Task *task, const json_t *payload, int64_t now_ms)
{
    int64_t start_ms = 0;
    if (json_object_get(payload, "nbf") && !read_time(task, payload, "nbf", &start_ms))
        return false;
    return start_ms <= now_ms + SKEW_MS ||
           fail(task, ERR_UNAUTHORIZED, "The token is not valid yet (nbf)");
}

/* A name may have dots of its own, at any level, so the whole is tried before its parts. */
static const json_t *find_claim(const json_t *object, const char *path)
{
    const json_t *claim = json_object_get(object, path);
    for (const char *dot = strchr(path, '.'); !claim && dot; dot = strchr(dot + 1, '.')) {
        const json_t *inner = json_object_getn(object, path, (size_t)(dot - path));
        claim = inner ? find_claim(inner, dot + 1) : NULL;
    }
    return claim;
}

static bool read_name(Task *task, const json_t *payload, const char *path, const char **name)
{
    *name = json_whole_text(find_claim(payload, path));
    if (*name && **name && strlen(*name) <= LONGEST_NAME)
        return true;
    return fail(task, ERR_UNAUTHORIZED, "The token must have a name of 1 to %d bytes in %s",
                LONGEST_NAME, path);
}

static TextList split_words(Task *task, const char *text)
{
    TextList pieces = text_split(task, text, ' ');
    TextList words = {pieces.items, 0};
    for (size_t i = 0; i < pieces.count; i++)
        if (*pieces.items[i])
            words.items[words.count++] = pieces.items[i];
    return words;
}

static bool read_texts(Task *task, const json_t *array, TextList *texts)
{
    size_t count = json_array_size(array);
    const char **items = task_alloc(task, count + 1, sizeof *items);
    if (!items || !json_is_array(array))
        return false;
    for (size_t i = 0; i < count; i++) {
        items[i] = json_whole_text(json_array_get(array, i));
        if (!items[i])
            return false;
    }
    *texts = (TextList){items, count};
    return true;
}

static bool read_roles(Task *task, const json_t *payload, const char *path, TextList *roles)
{
    const json_t *claim = find_claim(payload, path);
    if (!claim || json_is_null(claim))
        *roles = (TextList){0};
    else if (json_whole_text(claim))
        *roles = split_words(task, json_whole_text(claim));
    else if (!read_texts(task, claim, roles))
        fail(task, ERR_UNAUTHORIZED, "The token's %s must be a string or an array of them", path);
    return task_ok(task);
}

bool oidc_claims_read(Task *task, const Options *options, const json_t *payload, int64_t now_ms,
                      OidcClaims *claims)
{
    int64_t expiry_ms;
    if (!check_issuer(task, payload, options->oidc_issuer) ||
        !check_audience(task, payload, options->oidc_audience) ||
        !check_start(task, payload, now_ms) || !read_time(task, payload, "exp", &expiry_ms))
        return false;
    claims->expires_ms = expiry_ms + SKEW_MS;
    return read_name(task, payload, options->oidc_name_claim, &claims->name) &&
           read_roles(task, payload, options->oidc_roles_claim, &claims->roles);
}
