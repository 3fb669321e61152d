#include "storage/profile.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text_input.h"
#include "storage/key_sources.h"

#define STALL_TIMEOUT (10 * SECOND)
#define FETCH_TIMEOUT (10 * SECOND)
#define PAUSE_BETWEEN_FETCHES SECOND

enum {
    REFRESH_MARGIN_MS = 5 * 60 * 1000,
    MOST_IDLE_CLIENTS = 64
};

struct Profile {
    Options settings;
    KeySource source; /* NULL for fixed keys, or none */
    Profile *next;

    pthread_mutex_t lock;
    HttpClient *idle[MOST_IDLE_CLIENTS];
    size_t idle_count;

    Arena key_memory;
    TemporaryKeys current;
    bool fetching;
    pthread_cond_t fetched;
    int64_t next_fetch_at;
    Error last_failure;
};

static const char *name_of(const Profile *profile)
{
    return profile->settings.section ? profile->settings.section : "default";
}

static void fall_back(Task *task, OptionText *setting, const char *variable)
{
    if (!*setting)
        *setting = text_from_variable(task, variable);
}

/* A way that was chosen by option is not mixed with another that the environment offers. */
static void heed_variables(Task *task, Options *settings)
{
    bool is_chosen = settings->s3_access_key_id || settings->s3_secret_access_key ||
                     settings->s3_web_identity_token_file || settings->s3_machine_role;
    if (!is_chosen && text_from_variable(task, "AWS_ACCESS_KEY_ID")) {
        settings->s3_access_key_id = text_from_variable(task, "AWS_ACCESS_KEY_ID");
        settings->s3_secret_access_key = text_from_variable(task, "AWS_SECRET_ACCESS_KEY");
        settings->s3_session_token = text_from_variable(task, "AWS_SESSION_TOKEN");
    } else if (!is_chosen) {
        settings->s3_web_identity_token_file =
            text_from_variable(task, "AWS_WEB_IDENTITY_TOKEN_FILE");
    }
    fall_back(task, &settings->s3_role_arn, "AWS_ROLE_ARN");
    fall_back(task, &settings->s3_sts_endpoint, "AWS_ENDPOINT_URL_STS");
    fall_back(task, &settings->s3_ca_file, "AWS_CA_BUNDLE");
}

static bool choose_source(Task *task, Profile *profile)
{
    const Options *settings = &profile->settings;
    const char *role = settings->s3_machine_role;
    const char *fault = NULL;
    if (!settings->s3_access_key_id != !settings->s3_secret_access_key)
        fault = "s3-access-key-id and s3-secret-access-key must be given together";
    else if (settings->s3_access_key_id &&
             !(*settings->s3_access_key_id && *settings->s3_secret_access_key))
        fault = "s3-access-key-id and s3-secret-access-key must not be empty";
    else if (!!settings->s3_access_key_id + !!settings->s3_web_identity_token_file + !!role > 1)
        fault = "choose one of s3-access-key-id, s3-web-identity-token-file and s3-machine-role";
    else if (settings->s3_web_identity_token_file && !settings->s3_role_arn)
        fault = "s3-web-identity-token-file needs s3-role-arn";
    else if (role && !text_equal(role, "container") && !text_equal(role, "instance"))
        fault = "s3-machine-role must be container or instance";
    if (fault)
        return fail(task, ERR_BAD_REQUEST, "In the profile %s, %s", name_of(profile), fault);

    if (settings->s3_web_identity_token_file)
        profile->source = keys_from_web_identity;
    else if (role)
        profile->source = text_equal(role, "container") ? keys_from_container : keys_from_instance;
    return true;
}

static void close_profile(void *context)
{
    Profile *profile = context;
    while (profile->idle_count > 0)
        http_client_free(profile->idle[--profile->idle_count]);
    arena_release(&profile->key_memory);
}

Profile *profiles_open(Task *task, const Options *options)
{
    Profile *profiles = NULL;
    for (const Options *settings = options; settings; settings = settings->next_section) {
        Profile *profile = task_alloc(task, 1, sizeof *profile);
        if (!profile || !arena_defer(&task->arena, close_profile, profile))
            return NULL;
        profile->settings = *settings;
        profile->next = profiles;
        pthread_mutex_init(&profile->lock, NULL);
        pthread_cond_init(&profile->fetched, NULL);
        if (!settings->section)
            heed_variables(task, &profile->settings);
        if (!choose_source(task, profile))
            return NULL;
        profiles = profile;
    }
    return profiles;
}

Profile *profiles_find(Profile *profiles, const char *name)
{
    while (profiles && !text_equal(name_of(profiles), name ? name : "default"))
        profiles = profiles->next;
    return profiles;
}

const char *profile_sts_endpoint(const Profile *profile)
{
    return profile->settings.s3_sts_endpoint;
}

static HttpClient *borrow_client(Profile *profile)
{
    pthread_mutex_lock(&profile->lock);
    HttpClient *client = profile->idle_count > 0 ? profile->idle[--profile->idle_count] : NULL;
    pthread_mutex_unlock(&profile->lock);
    return client ? client : http_client_new();
}

static void return_client(Profile *profile, HttpClient *client)
{
    pthread_mutex_lock(&profile->lock);
    bool kept = profile->idle_count < MOST_IDLE_CLIENTS;
    if (kept)
        profile->idle[profile->idle_count++] = client;
    pthread_mutex_unlock(&profile->lock);
    if (!kept)
        http_client_free(client);
}

bool profile_send(Task *task, Profile *profile, HttpRequest request, HttpResponse *response,
                  const char **etag)
{
    *response = (HttpResponse){.never_sent = true};
    HttpClient *client = task_ok(task) ? borrow_client(profile) : NULL;
    if (!client)
        return fail_without_memory(task);

    Buffer body = buffer_new(&task->arena);
    request.into = &body;
    request.ca_file = profile->settings.s3_ca_file;
    request.stall_timeout = STALL_TIMEOUT;
    bool ok = http_client_send(task, client, &request, response);
    const char *header = ok && etag ? http_client_header(client, "ETag") : NULL;
    if (etag)
        *etag = header ? task_copy_text(task, span_of(header)) : NULL;
    return_client(profile, client);
    return ok;
}

static AwsKeys copy_keys(Arena *arena, AwsKeys keys)
{
    return (AwsKeys){arena_copy_optional(arena, keys.access_key_id),
                     arena_copy_optional(arena, keys.secret_access_key),
                     arena_copy_optional(arena, keys.session_token)};
}

/* The lock is held on entry and on return, but not while the source is asked. */
static void fetch_keys(Task *outer, Profile *profile, const char *region)
{
    profile->fetching = true;
    pthread_mutex_unlock(&profile->lock);
    Task task;
    task_begin(&task, NULL, smaller(outer->deadline, clock_ticks() + FETCH_TIMEOUT));
    TemporaryKeys fetched;
    bool ok = profile->source(&task, profile, &profile->settings, region, &fetched);
    if (!ok)
        log_event(LOG_WARNING, "credentials-unavailable", "error", task.error.message);

    pthread_mutex_lock(&profile->lock);
    if (ok) {
        arena_release(&profile->key_memory);
        profile->current.keys = copy_keys(&profile->key_memory, fetched.keys);
        profile->current.expires_ms =
            profile->key_memory.state == ARENA_OK ? fetched.expires_ms : 0;
    }
    profile->last_failure = task_take_error(&task);
    profile->next_fetch_at = clock_ticks() + PAUSE_BETWEEN_FETCHES;
    profile->fetching = false;
    pthread_cond_broadcast(&profile->fetched);
    task_end(&task);
}

static bool are_good_for(const Profile *profile, int64_t milliseconds)
{
    return clock_wall_ms() + milliseconds < profile->current.expires_ms;
}

/* One thread fetches, and the others go on with the old keys while those last. */
static bool get_temporary_keys(Task *task, Profile *profile, const char *region, AwsKeys *keys)
{
    pthread_mutex_lock(&profile->lock);
    if (!are_good_for(profile, REFRESH_MARGIN_MS) && !profile->fetching &&
        clock_ticks() >= profile->next_fetch_at)
        fetch_keys(task, profile, region);
    while (!are_good_for(profile, 0) && profile->fetching &&
           clock_wait(&profile->fetched, &profile->lock, task->deadline))
        continue;

    if (are_good_for(profile, 0))
        *keys = copy_keys(&task->arena, profile->current.keys);
    else
        fail(task, ERR_UNAVAILABLE, "The profile %s has no credentials for S3: %s",
             name_of(profile),
             profile->last_failure.kind != ERR_NONE ? profile->last_failure.message
                                                    : "the last ones have expired");
    pthread_mutex_unlock(&profile->lock);
    return task_ok(task);
}

bool profile_get_keys(Task *task, Profile *profile, const char *region, AwsKeys *keys)
{
    const Options *settings = &profile->settings;
    if (profile->source)
        return get_temporary_keys(task, profile, region, keys);
    *keys = (AwsKeys){settings->s3_access_key_id, settings->s3_secret_access_key,
                      settings->s3_session_token};
    return keys->access_key_id ||
           fail(task, ERR_UNAVAILABLE,
                "The profile %s has no credentials for S3: give it s3-access-key-id and "
                "s3-secret-access-key, s3-web-identity-token-file, or s3-machine-role",
                name_of(profile));
}

bool profile_doubt_keys(Profile *profile)
{
    pthread_mutex_lock(&profile->lock);
    profile->current.expires_ms =
        smaller(profile->current.expires_ms, clock_wall_ms() + REFRESH_MARGIN_MS);
    pthread_mutex_unlock(&profile->lock);
    return profile->source != NULL;
}
