#include "auth/jwk.h"

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>

enum {
    FEWEST_RSA_BITS = 2048,
    P256_NUMBER_SIZE = 32
};

static const char *text_at(const json_t *json, const char *name)
{
    return json_whole_text(json_object_get(json, name));
}

/* Padding is against the RFC, but harmless in a key. */
static bool bytes_at(Task *task, const json_t *json, const char *name, Span *bytes)
{
    const char *text = text_at(json, name);
    return text && jwt_decode(task, (Span){text, strcspn(text, "=")}, bytes);
}

static BIGNUM *number_from(const char *bytes, size_t size)
{
    return BN_bin2bn((const unsigned char *)bytes, (int)size, NULL);
}

static bool is_sound(EVP_PKEY *key)
{
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_pkey(NULL, key, NULL);
    bool sound = context && EVP_PKEY_public_check(context) == 1;
    EVP_PKEY_CTX_free(context);
    return sound;
}

static EVP_PKEY *key_from(const char *type, OSSL_PARAM *parameters)
{
    EVP_PKEY *key = NULL;
    EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, type, NULL);
    if (context && EVP_PKEY_fromdata_init(context) == 1)
        EVP_PKEY_fromdata(context, &key, EVP_PKEY_PUBLIC_KEY, parameters);
    EVP_PKEY_CTX_free(context);
    return key;
}

static EVP_PKEY *read_rsa(Task *task, const json_t *json)
{
    Span n;
    Span e;
    if (!bytes_at(task, json, "n", &n) || !bytes_at(task, json, "e", &e))
        return NULL;

    BIGNUM *modulus = number_from(n.data, n.size);
    BIGNUM *exponent = number_from(e.data, e.size);
    OSSL_PARAM_BLD *builder = OSSL_PARAM_BLD_new();
    OSSL_PARAM *parameters = NULL;
    if (modulus && exponent && builder && BN_num_bits(modulus) >= FEWEST_RSA_BITS &&
        OSSL_PARAM_BLD_push_BN(builder, OSSL_PKEY_PARAM_RSA_N, modulus) &&
        OSSL_PARAM_BLD_push_BN(builder, OSSL_PKEY_PARAM_RSA_E, exponent))
        parameters = OSSL_PARAM_BLD_to_param(builder);
    EVP_PKEY *key = parameters ? key_from("RSA", parameters) : NULL;
    OSSL_PARAM_free(parameters);
    OSSL_PARAM_BLD_free(builder);
    BN_free(exponent);
    BN_free(modulus);
    return key;
}

static EVP_PKEY *read_p256(Task *task, const json_t *json)
{
    Span x;
    Span y;
    if (!text_equal(text_at(json, "crv"), "P-256") || !bytes_at(task, json, "x", &x) ||
        !bytes_at(task, json, "y", &y) || x.size != P256_NUMBER_SIZE || y.size != P256_NUMBER_SIZE)
        return NULL;

    char curve[] = "P-256";
    unsigned char point[1 + 2 * P256_NUMBER_SIZE] = {POINT_CONVERSION_UNCOMPRESSED};
    memcpy(point + 1, x.data, x.size);
    memcpy(point + 1 + x.size, y.data, y.size);
    OSSL_PARAM parameters[] = {
        OSSL_PARAM_construct_utf8_string(OSSL_PKEY_PARAM_GROUP_NAME, curve, 0),
        OSSL_PARAM_construct_octet_string(OSSL_PKEY_PARAM_PUB_KEY, point, sizeof point),
        OSSL_PARAM_construct_end(),
    };
    return key_from("EC", parameters);
}

static bool is_absent_or(const json_t *json, const char *name, const char *expected)
{
    return !json_object_get(json, name) || text_equal(text_at(json, name), expected);
}

static bool may_verify(const json_t *json)
{
    const json_t *operations = json_object_get(json, "key_ops");
    for (size_t i = 0; i < json_array_size(operations); i++)
        if (text_equal(json_whole_text(json_array_get(operations, i)), "verify"))
            return true;
    return !operations;
}

static void free_key(void *public_key)
{
    EVP_PKEY_free(public_key);
}

bool jwk_read(Task *task, const json_t *json, Jwk *key)
{
    bool rsa = text_equal(text_at(json, "kty"), "RSA");
    if (!rsa && !text_equal(text_at(json, "kty"), "EC"))
        return false;
    *key = (Jwk){.id = text_at(json, "kid"), .algorithm = rsa ? JWT_RS256 : JWT_ES256};
    if (!is_absent_or(json, "use", "sig") || !may_verify(json) ||
        !is_absent_or(json, "alg", jwt_algorithm_name(key->algorithm)))
        return false;

    key->public_key = rsa ? read_rsa(task, json) : read_p256(task, json);
    bool usable = key->public_key && arena_defer(&task->arena, free_key, key->public_key) &&
                  is_sound(key->public_key);
    ERR_clear_error();
    return usable;
}

bool jwk_copy(Task *task, const Jwk *key, Jwk *copy)
{
    *copy = *key;
    copy->id = key->id ? task_copy_text(task, span_of(key->id)) : NULL;
    if (!EVP_PKEY_up_ref(key->public_key))
        return fail_without_memory(task);
    return arena_defer(&task->arena, free_key, key->public_key);
}

bool jwk_fits(const Jwk *key, const Jwt *jwt)
{
    return key->algorithm == jwt->algorithm && (!jwt->key_id || text_equal(key->id, jwt->key_id));
}

static bool verify(EVP_PKEY *key, Span text, const void *signature, size_t size)
{
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    bool good = context && EVP_DigestVerifyInit(context, NULL, EVP_sha256(), NULL, key) == 1 &&
                EVP_DigestVerify(context, signature, size, (const unsigned char *)text.data,
                                 text.size) == 1;
    EVP_MD_CTX_free(context);
    return good;
}

/* A token has the two numbers side by side, and OpenSSL wants them in DER. */
static bool verify_p256(EVP_PKEY *key, Span text, Span signature)
{
    if (signature.size != 2 * (size_t)P256_NUMBER_SIZE)
        return false;

    BIGNUM *r = number_from(signature.data, P256_NUMBER_SIZE);
    BIGNUM *s = number_from(signature.data + P256_NUMBER_SIZE, P256_NUMBER_SIZE);
    ECDSA_SIG *pair = ECDSA_SIG_new();
    unsigned char *der = NULL;
    int size = 0;
    if (pair && ECDSA_SIG_set0(pair, r, s)) {
        size = i2d_ECDSA_SIG(pair, &der);
    } else {
        BN_free(r);
        BN_free(s);
    }
    bool good = size > 0 && verify(key, text, der, (size_t)size);
    OPENSSL_free(der);
    ECDSA_SIG_free(pair);
    return good;
}

bool jwk_verifies(const Jwk *key, const Jwt *jwt)
{
    if (!jwk_fits(key, jwt))
        return false;
    bool good =
        key->algorithm == JWT_ES256
            ? verify_p256(key->public_key, jwt->signed_text, jwt->signature)
            : verify(key->public_key, jwt->signed_text, jwt->signature.data, jwt->signature.size);
    ERR_clear_error(); /* or this thread's next use of OpenSSL would find it */
    return good;
}
