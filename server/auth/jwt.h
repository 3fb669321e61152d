/* The form of a signed JSON Web Token (RFC 7515 and 7519). Nothing here checks a signature. */
#pragma once

#include "base/json.h"

#define JWT_LARGEST (24 * KIB)

typedef enum {
    JWT_RS256,
    JWT_ES256
} JwtAlgorithm;

typedef struct {
    JwtAlgorithm algorithm;
    const char *key_id; /* may be NULL */
    Span signed_text;
    Span payload;
    Span signature;
} Jwt;

/* Fails with ERR_UNAUTHORIZED, and quotes nothing. Headers that offer a key, such as jku, jwk and
 * x5u, are not read. */
bool jwt_read(Task *task, const char *token, Jwt *jwt);

/* The payload as an object whose numbers are reals, or NULL with ERR_UNAUTHORIZED. */
json_t *jwt_claims(Task *task, const Jwt *jwt);

const char *jwt_algorithm_name(JwtAlgorithm algorithm);

/* Takes only the one spelling of base64url that the bytes have, without padding. */
bool jwt_decode(Task *task, Span text, Span *bytes);
