#include "auth/jwt.h"

static const char *const algorithm_names[] = {[JWT_RS256] = "RS256", [JWT_ES256] = "ES256"};

const char *jwt_algorithm_name(JwtAlgorithm algorithm)
{
    return algorithm_names[algorithm];
}

bool jwt_decode(Task *task, Span text, Span *bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

    char *decoded = task_alloc(task, text.size + 1, 1);
    if (!decoded)
        return false;
    size_t size = 0;
    unsigned bits = 0;
    unsigned bit_count = 0;
    for (size_t i = 0; i < text.size; i++) {
        const char *digit = memchr(digits, text.data[i], sizeof digits - 1);
        if (!digit)
            return false;
        bits = bits << 6 | (unsigned)(digit - digits);
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            decoded[size++] = (char)(bits >> bit_count);
            bits &= (1U << bit_count) - 1;
        }
    }
    *bytes = (Span){decoded, size};
    return bit_count < 6 && bits == 0;
}

static json_t *parse_object(Task *task, Span text, const char *part)
{
    json_t *object = json_parse_with_reals(task, text, part);
    if (json_is_object(object))
        return object;
    task_catch(task, ERR_BAD_REQUEST); /* the parser's message quotes the text */
    fail(task, ERR_UNAUTHORIZED, "The token's %s is not a JSON object with unique members", part);
    return NULL;
}

static bool read_algorithm(Task *task, const char *name, JwtAlgorithm *algorithm)
{
    for (size_t i = 0; i < COUNT_OF(algorithm_names); i++) {
        if (text_equal(name, algorithm_names[i])) {
            *algorithm = (JwtAlgorithm)i;
            return true;
        }
    }
    return fail(task, ERR_UNAUTHORIZED, "The token must be signed with RS256 or ES256");
}

static bool read_header(Task *task, Span text, Jwt *jwt)
{
    json_t *header = parse_object(task, text, "header");
    if (!header ||
        !read_algorithm(task, json_whole_text(json_object_get(header, "alg")), &jwt->algorithm))
        return false;
    if (json_object_get(header, "crit"))
        return fail(task, ERR_UNAUTHORIZED, "The token needs extensions (crit); none is supported");

    json_t *key_id = json_object_get(header, "kid");
    jwt->key_id = json_whole_text(key_id);
    if (key_id && !jwt->key_id)
        return fail(task, ERR_UNAUTHORIZED, "The token's kid must be a string");
    return true;
}

bool jwt_read(Task *task, const char *token, Jwt *jwt)
{
    if (strlen(token) > JWT_LARGEST)
        return fail(task, ERR_UNAUTHORIZED, "The token is over %d bytes", (int)JWT_LARGEST);

    TextList parts = text_split(task, token, '.');
    Span header;
    if (parts.count != 3 || !jwt_decode(task, span_of(parts.items[0]), &header) ||
        !jwt_decode(task, span_of(parts.items[1]), &jwt->payload) ||
        !jwt_decode(task, span_of(parts.items[2]), &jwt->signature))
        return fail(task, ERR_UNAUTHORIZED,
                    "The token is not a signed JWT, which has three parts in base64url");
    jwt->signed_text = (Span){token, (size_t)(strrchr(token, '.') - token)};
    return read_header(task, header, jwt);
}

json_t *jwt_claims(Task *task, const Jwt *jwt)
{
    return parse_object(task, jwt->payload, "payload");
}
