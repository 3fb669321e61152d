#include "http/tls.h"

#include <errno.h>
#include <gnutls/abstract.h>
#include <gnutls/x509.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <time.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/moment.h"
#include "base/text_input.h"

/* TLS 1.2 and later, with forward secrecy and authenticated encryption. */
#define PRIORITIES                                             \
    "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2:-RSA:-DHE-RSA" \
    ":-CIPHER-ALL:+AES-128-GCM:+AES-256-GCM:+CHACHA20-POLY1305"

enum {
    LARGEST_PEM_FILE = 1 << 20,
    LONGEST_CHAIN = 16
};

typedef struct {
    const char *flag;
    const char *path;
    gnutls_datum_t text;
} PemFile;

typedef struct {
    PemFile chain;
    PemFile key;
} Pair;

/* It is global because GnuTLS gives its callback no context. */
static Pair served;
static pthread_mutex_t served_lock = PTHREAD_MUTEX_INITIALIZER;

static bool fail_to_read(Task *task, const PemFile *file)
{
    return fail(task, ERR_UNAVAILABLE, "Cannot read %s %s: %s", file->flag, file->path,
                strerror(errno));
}

static bool read_pem(Task *task, PemFile *file)
{
    file->text.data = malloc(LARGEST_PEM_FILE);
    FILE *stream = file->text.data ? fopen(file->path, "re") : NULL;
    if (!stream)
        return fail_to_read(task, file);
    file->text.size = (unsigned)fread(file->text.data, 1, LARGEST_PEM_FILE, stream);
    if (ferror(stream))
        fail_to_read(task, file);
    else if (file->text.size == LARGEST_PEM_FILE)
        fail(task, ERR_UNAVAILABLE, "%s %s is too large to be a PEM file", file->flag, file->path);
    fclose(stream);
    Span text = {(const char *)file->text.data, file->text.size};
    return task_ok(task) && text_check_encoding(task, ERR_UNAVAILABLE, text, file->path);
}

static void forget_pem(PemFile *file)
{
    if (file->text.data)
        explicit_bzero(file->text.data, file->text.size);
    free(file->text.data);
}

static bool contains(const PemFile *file, const char *words)
{
    return memmem(file->text.data, file->text.size, words, strlen(words)) != NULL;
}

/* GnuTLS has one error for all of these. */
static bool check_contents(Task *task, const Pair *pair)
{
    const PemFile *key = &pair->key;
    if (!contains(&pair->chain, "-----BEGIN CERTIFICATE-----"))
        return fail(task, ERR_UNAVAILABLE,
                    "--tls-cert %s has no certificate in PEM form (-----BEGIN CERTIFICATE-----)",
                    pair->chain.path);
    if (!contains(key, "PRIVATE KEY-----"))
        return fail(task, ERR_UNAVAILABLE,
                    "%s %s has no private key in PEM form; name the key's file with --tls-key",
                    key->flag, key->path);
    if (contains(key, "BEGIN ENCRYPTED PRIVATE KEY") || contains(key, "Proc-Type: 4,ENCRYPTED"))
        return fail(task, ERR_UNAVAILABLE,
                    "The key in %s is encrypted; write a copy without a passphrase with "
                    "openssl pkey -in FILE -out COPY",
                    key->path);
    return true;
}

static int import_chain(const PemFile *file, gnutls_pcert_st **chain, unsigned *length)
{
    *length = LONGEST_CHAIN;
    *chain = gnutls_malloc(LONGEST_CHAIN * sizeof **chain);
    int status =
        *chain ? gnutls_pcert_list_import_x509_raw(*chain, length, &file->text, GNUTLS_X509_FMT_PEM,
                                                   GNUTLS_X509_CRT_LIST_IMPORT_FAIL_IF_EXCEED)
               : GNUTLS_E_MEMORY_ERROR;
    if (status < 0)
        *length = 0;
    return status;
}

static void free_chain(gnutls_pcert_st *chain, unsigned length)
{
    for (unsigned i = 0; i < length; i++)
        gnutls_pcert_deinit(&chain[i]);
    gnutls_free(chain);
}

static int import_key(const PemFile *file, gnutls_privkey_t *key)
{
    int status = gnutls_privkey_init(key);
    return status < 0 ? status
                      : gnutls_privkey_import_x509_raw(*key, &file->text, GNUTLS_X509_FMT_PEM, NULL,
                                                       GNUTLS_PKCS_PLAIN);
}

/* Imports both as a handshake will. */
static bool check_forms(Task *task, const Pair *pair)
{
    gnutls_pcert_st *chain;
    unsigned length;
    int status = import_chain(&pair->chain, &chain, &length);
    free_chain(chain, length);
    if (status == GNUTLS_E_SHORT_MEMORY_BUFFER)
        return fail(task, ERR_UNAVAILABLE,
                    "--tls-cert %s has over %d certificates; keep the server's and its issuers'",
                    pair->chain.path, LONGEST_CHAIN);
    if (status < 0)
        return fail(task, ERR_UNAVAILABLE, "A certificate in %s is damaged: %s", pair->chain.path,
                    gnutls_strerror(status));

    gnutls_privkey_t key = NULL;
    status = import_key(&pair->key, &key);
    gnutls_privkey_deinit(key);
    return status >= 0 ||
           fail(task, ERR_UNAVAILABLE, "The key in %s is damaged or of an unknown kind: %s",
                pair->key.path, gnutls_strerror(status));
}

/* GnuTLS compares a key with its certificate when both are put into credentials. */
static bool check_match(Task *task, const Pair *pair)
{
    gnutls_certificate_credentials_t trial;
    if (gnutls_certificate_allocate_credentials(&trial) < 0)
        return fail_without_memory(task);
    int status = gnutls_certificate_set_x509_key_mem(trial, &pair->chain.text, &pair->key.text,
                                                     GNUTLS_X509_FMT_PEM);
    gnutls_certificate_free_credentials(trial);
    if (status == GNUTLS_E_CERTIFICATE_KEY_MISMATCH)
        return fail(task, ERR_UNAVAILABLE,
                    "The key in %s does not belong to the first certificate in %s, which must be "
                    "the server's own",
                    pair->key.path, pair->chain.path);
    return status >= 0 || fail(task, ERR_UNAVAILABLE, "Cannot use the certificate in %s: %s",
                               pair->chain.path, gnutls_strerror(status));
}

static time_t expiry_of(const PemFile *chain)
{
    gnutls_x509_crt_t first;
    if (gnutls_x509_crt_init(&first) < 0)
        return 0;
    bool imported = gnutls_x509_crt_import(first, &chain->text, GNUTLS_X509_FMT_PEM) >= 0;
    time_t expiry = imported ? gnutls_x509_crt_get_expiration_time(first) : 0;
    gnutls_x509_crt_deinit(first);
    return expiry;
}

static void log_certificate(Task *task, const PemFile *chain)
{
    time_t expiry = expiry_of(chain);
    bool has_expired = expiry < time(NULL);
    LogLine line;
    log_begin(&line, has_expired ? LOG_WARNING : LOG_INFO, "certificate-loaded");
    log_text(&line, "file", chain->path);
    log_text(&line, has_expired ? "expired" : "expires", moment_as_text(task, expiry * SECOND));
    log_end(&line);
}

static void swap_with_served(Pair *pair)
{
    pthread_mutex_lock(&served_lock);
    Pair before = served;
    served = *pair;
    pthread_mutex_unlock(&served_lock);
    *pair = before;
}

bool tls_load(Task *task, const Options *options)
{
    if (!require_option(task, options->tls_cert, "tls-cert"))
        return false;
    PemFile chain = {.flag = "--tls-cert", .path = options->tls_cert};
    PemFile key = {.flag = "--tls-key", .path = options->tls_key};
    Pair pair = {chain, key.path ? key : chain};
    if (read_pem(task, &pair.chain) && read_pem(task, &pair.key) && check_contents(task, &pair) &&
        check_forms(task, &pair) && check_match(task, &pair)) {
        chain = pair.chain;
        swap_with_served(&pair);
        log_certificate(task, &chain);
    }
    forget_pem(&pair.chain);
    forget_pem(&pair.key);
    return task_ok(task);
}

/* Each handshake gets a copy that GnuTLS frees, so a reload takes nothing from under it. */
static int copy_served(gnutls_session_t session, const struct gnutls_cert_retr_st *wanted,
                       gnutls_pcert_st **chain, unsigned *length, gnutls_ocsp_data_st **staples,
                       unsigned *staple_count, gnutls_privkey_t *key, unsigned *flags)
{
    (void)session;
    (void)wanted;
    *staples = NULL;
    *staple_count = 0;
    *key = NULL;
    *flags = GNUTLS_CERT_RETR_DEINIT_ALL;

    pthread_mutex_lock(&served_lock);
    bool copied =
        import_chain(&served.chain, chain, length) >= 0 && import_key(&served.key, key) >= 0;
    pthread_mutex_unlock(&served_lock);
    if (copied)
        return 0;
    free_chain(*chain, *length);
    gnutls_privkey_deinit(*key);
    return -1;
}

const struct MHD_OptionItem *tls_server_settings(void)
{
    static const struct MHD_OptionItem settings[] = {
        {MHD_OPTION_HTTPS_PRIORITIES, 0, PRIORITIES},
        {MHD_OPTION_HTTPS_CERT_CALLBACK2, 0, (void *)copy_served},
        {MHD_OPTION_END, 0, NULL},
    };
    return settings;
}
