/* What callers and identity providers send: tokens, claims, key sets, and logins. */
#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/evp.h>

#include "api/guard.h"
#include "api/handlers.h"
#include "auth/oidc_claims.h"
#include "auth/oidc_discovery.h"
#include "fuzz.h"
#include "head.h"

#define ISSUER "https://id.example"
#define NO_DATABASE "There is no database to ask"

enum {
    P256_NUMBER_SIZE = 32
};

static int as_url_digit(int digit)
{
    return digit == '+' ? '-' : digit == '/' ? '_' : digit;
}

static const char *base64url(Task *task, Span bytes)
{
    char *text = task_alloc(task, 2 * bytes.size + 8, 1);
    EVP_EncodeBlock((unsigned char *)text, (const unsigned char *)bytes.data, (int)bytes.size);
    text[strcspn(text, "=")] = '\0';
    return text_convert(task, text, as_url_digit);
}

/* The provider's only key. */
static Jwks provider_keys(void)
{
    static Jwk key = {"ours", JWT_ES256, NULL};
    if (!key.public_key)
        key.public_key = EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-256");
    require(key.public_key);
    return (Jwks){&key, 1};
}

static const char *signature_of(Task *task, const char *text)
{
    unsigned char der[80];
    size_t size = sizeof der;
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    require(
        EVP_DigestSignInit(context, NULL, EVP_sha256(), NULL, provider_keys().keys->public_key));
    require(EVP_DigestSign(context, der, &size, (const unsigned char *)text, strlen(text)));
    EVP_MD_CTX_free(context);

    unsigned char numbers[2 * P256_NUMBER_SIZE];
    ECDSA_SIG *pair = d2i_ECDSA_SIG(NULL, &(const unsigned char *){der}, (long)size);
    BN_bn2binpad(ECDSA_SIG_get0_r(pair), numbers, P256_NUMBER_SIZE);
    BN_bn2binpad(ECDSA_SIG_get0_s(pair), numbers + P256_NUMBER_SIZE, P256_NUMBER_SIZE);
    ECDSA_SIG_free(pair);
    return base64url(task, (Span){(const char *)numbers, sizeof numbers});
}

/* Any other status would not make a client log in again. */
static bool is_unauthorized(Task *task)
{
    require(task->error.kind == ERR_UNAUTHORIZED);
    return false;
}

static bool read_claims(Task *task, const Jwt *jwt)
{
    static const Options options = {.oidc_issuer = ISSUER,
                                    .oidc_audience = "lake",
                                    .oidc_name_claim = "sub",
                                    .oidc_roles_claim = "realm.access.roles"};
    const json_t *payload = jwt_claims(task, jwt);
    OidcClaims claims;
    if (!payload || !oidc_claims_read(task, &options, payload, FUZZ_NOW_MS, &claims))
        return is_unauthorized(task);

    require(json_equal(json_object_get(payload, "iss"), json_string(ISSUER)));
    require(json_equal(json_object_get(payload, "sub"), json_string(claims.name)));
    require(*claims.name && claims.expires_ms > 0);
    for (size_t i = 0; i < claims.roles.count; i++)
        require(text_is_utf8(claims.roles.items[i]));
    return true;
}

/* A header and a payload, which the provider signs. */
static bool read_signed(Task *task, Span input)
{
    Span header = {"", 0};
    text_next_line(&input, &header);
    const char *text = task_format(task, "%s.%s", base64url(task, header), base64url(task, input));
    Jwt jwt;
    if (!jwt_read(task, task_format(task, "%s.%s", text, signature_of(task, text)), &jwt))
        return is_unauthorized(task);

    require(span_equal(jwt.payload, input));
    bool fits = jwt.algorithm == JWT_ES256 && (!jwt.key_id || text_equal(jwt.key_id, "ours"));
    require(jwks_verifies(jwks_fitting(task, provider_keys(), &jwt), &jwt) == fits);
    return read_claims(task, &jwt);
}

/* A token that the provider never signed, and then a key set. */
static bool read_forged(Task *task, Span input)
{
    const char *token = fuzz_line(task, &input);
    Jwt jwt;
    Jwks set;
    if (!jwt_read(task, token, &jwt))
        return is_unauthorized(task);
    /* With a second spelling, a token that was seen before would pass for a new one. */
    require(text_ends_with(token, task_format(task, ".%s.%s", base64url(task, jwt.payload),
                                              base64url(task, jwt.signature))));
    require(!jwks_verifies(provider_keys(), &jwt));
    if (!jwks_read(task, input, &set))
        return false;
    for (size_t i = 0; i < set.count; i++)
        require(EVP_PKEY_get_security_bits(set.keys[i].public_key) >= 112);
    require(!jwks_verifies(jwks_fitting(task, set, &jwt), &jwt));
    return set.count > 0 || fail(task, ERR_BAD_REQUEST, "No key is usable");
}

static bool read_discovery(Task *task, Span input)
{
    const char *url = oidc_keys_url(task, ISSUER, input);
    require(!url || text_starts_with(url, "https://"));
    /* A provider's fault is rightly a 503. */
    return !task_catch(task, ERR_UNAVAILABLE) ? url != NULL
                                              : fail(task, ERR_BAD_REQUEST, "It is no document");
}

/* The linker puts these in the place of the gate's checks, which need a database. */
__typeof__(gate_check_secret) __wrap_gate_check_secret;
__typeof__(gate_check_token) __wrap_gate_check_token;
__typeof__(guard_count_failure) __wrap_guard_count_failure;

bool __wrap_gate_check_token(Gate *gate, Db *db, const char *token, Caller *caller)
{
    (void)gate;
    (void)caller;
    require(text_is_utf8(token));
    return fail(db->task, ERR_UNAVAILABLE, NO_DATABASE);
}

bool __wrap_gate_check_secret(Gate *gate, Db *db, const char *name, const char *secret,
                              Caller *caller)
{
    require(text_is_utf8(name));
    return __wrap_gate_check_token(gate, db, secret, caller);
}

bool __wrap_guard_count_failure(Call *call)
{
    (void)call;
    return true;
}

/* A request for a token. It counts as accepted if it gets as far as the gate. */
static bool read_login(Task *task, Span input)
{
    Exchange exchange;
    head_begin_exchange(task, input, &exchange);
    Call call = {.exchange = &exchange, .task = &exchange.task};
    Catalog catalog = {0};
    call.request.scope = (Scope){.task = call.task, .catalog = &catalog, .db.task = call.task};

    const char *bearer = guard_credentials(&exchange, "Bearer");
    require(!bearer || *bearer != ' ');
    require(!handle_token(&call));
    require(call.oauth_error || call.task->error.kind != ERR_BAD_REQUEST);
    if (text_equal(call.task->error.message, NO_DATABASE))
        task_take_error(call.task);
    return task_end_inner(call.task);
}

TARGET("tokens", {"signed", read_signed}, {"forged", read_forged}, {"discovery", read_discovery},
       {"login", read_login})
