#include "storage/settings.h"

#include <strings.h>

#include "base/clock.h"
#include "base/text_input.h"
#include "base/units.h"

#define PATH_STYLE "s3-path-style"
#define ALLOW_LOCATION "allow-location"
#define WAY "(vended-credentials|remote-signing)"
#define LIFETIMES "a time from 15m to 12h"

/* STS sets the bounds. */
enum {
    SHORTEST_VENDING_SECONDS = 15 * 60,
    DEFAULT_VENDING_SECONDS = 60 * 60,
    LONGEST_VENDING_SECONDS = 12 * 60 * 60
};

#define URL_FORM                                                   \
    "^https?://([a-z0-9._-]+|\\[[0-9a-f:.]+\\])(:[0-9]{1,5})?/?$", \
        "a URL without a path or a password, such as https://s3.example.com:9000"

typedef struct {
    const char *name;
    size_t in_options, in_settings;
    Pattern form;
    const char *description;
} TextSetting;

#define SETTING(name, option, field, ...) SETTING_(name, option, field, __VA_ARGS__)
#define SETTING_(name, option, field, form, description)                                       \
    {                                                                                          \
        name, offsetof(Options, option), offsetof(StorageSettings, field), {.source = (form)}, \
            description                                                                        \
    }

static TextSetting texts[] = {
    SETTING("s3-endpoint", s3_endpoint, endpoint, URL_FORM),
    SETTING("s3-client-endpoint", s3_client_endpoint, client_endpoint, URL_FORM),
    SETTING("s3-region", s3_region, region, "^[a-z0-9_-]{1,64}$", "a name such as eu-west-1"),
    SETTING("s3-encryption", s3_encryption, encryption, "^(AES256|aws:kms)$", "AES256 or aws:kms"),
    SETTING("s3-kms-key", s3_kms_key, kms_key, "^[a-z0-9:/_.-]+$", "the id, alias or ARN of a key"),
    SETTING("profile", profile, profile, "^[a-z0-9_.-]{1,64}$", "the name of a profile"),
    SETTING("access-delegation", access_delegation, access_delegation, "^" WAY "(, *" WAY ")?$",
            "vended-credentials, remote-signing, or both with a comma"),
    SETTING("s3-vending-role", s3_vending_role, vending_role, "^arn:[a-z0-9:/_+=,.@-]+$",
            "the ARN of a role"),
    SETTING("s3-vending-lifetime", s3_vending_lifetime, vending_lifetime, "^[a-z0-9. ]{1,32}$",
            LIFETIMES),
};

unsigned delegation_from_text(Task *task, const char *text)
{
    unsigned ways = 0;
    TextList words = text ? text_split(task, text, ',') : (TextList){0};
    for (size_t i = 0; i < words.count; i++) {
        const char *start = words.items[i] + strspn(words.items[i], " \t");
        const char *word = task_copy_text(task, (Span){start, strcspn(start, " \t")});
        if (strcasecmp(word, "vended-credentials") == 0)
            ways |= VENDED_CREDENTIALS;
        if (strcasecmp(word, "remote-signing") == 0)
            ways |= REMOTE_SIGNING;
    }
    return ways;
}

const char *settings_region(const StorageSettings *settings)
{
    return settings->region ? settings->region : DEFAULT_REGION;
}

bool settings_name_aws(const StorageSettings *settings)
{
    return !settings->endpoint || strcasestr(settings->endpoint, ".amazonaws.com");
}

bool settings_check_name(const Node *owner, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (text_equal(texts[i].name, name))
            return true;
    }
    return text_equal(name, PATH_STYLE) || text_equal(name, ALLOW_LOCATION) ||
           node_fail(owner, "unknown setting '%.100s'", name);
}

/* The value is not quoted back, since a wrong one may hold a password. */
static void parse_text(const Node *node, TextSetting *setting, StorageSettings *settings)
{
    Node member = node_member(node, setting->name);
    const char *text = member.json ? node_text(&member) : NULL;
    if (text && !text_match(node->task, &setting->form, text, NULL, 0))
        node_fail(&member, "must be %s", setting->description);
    memcpy((char *)settings + setting->in_settings, &text, sizeof text);
}

static void parse_delegation(const Node *node, StorageSettings *settings)
{
    int64_t ticks = DEFAULT_VENDING_SECONDS * SECOND;
    Node lifetime = node_member(node, "s3-vending-lifetime");
    if (settings->vending_lifetime &&
        (!duration_from_text(settings->vending_lifetime, &ticks) ||
         ticks < SHORTEST_VENDING_SECONDS * SECOND || ticks > LONGEST_VENDING_SECONDS * SECOND))
        node_fail(&lifetime, "must be " LIFETIMES);
    settings->vending_seconds = ticks / SECOND;

    settings->delegation = delegation_from_text(node->task, settings->access_delegation);
    if ((settings->delegation & VENDED_CREDENTIALS) && settings_name_aws(settings) &&
        !settings->vending_role)
        node_fail(node, "at AWS, vended-credentials needs s3-vending-role");
}

bool settings_parse(const Node *node, StorageSettings *settings)
{
    *settings = (StorageSettings){0};
    if (!node->json || !node_is_object(node))
        return task_ok(node->task);
    for (void *at = json_object_iter(node->json); at; at = json_object_iter_next(node->json, at))
        settings_check_name(node, json_object_iter_key(at));
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        parse_text(node, &texts[i], settings);

    Node allowed = node_member(node, ALLOW_LOCATION);
    settings->allow_location = node_texts_or_none(&allowed);
    settings->path_style = member_bool_or(node, PATH_STYLE, settings->endpoint != NULL);
    if (settings->encryption)
        settings->encryption = strchr(settings->encryption, ':') ? KMS_ENCRYPTION : "AES256";
    if (settings->kms_key && !text_equal(settings->encryption, KMS_ENCRYPTION))
        node_fail(node, "s3-kms-key needs s3-encryption " KMS_ENCRYPTION);
    parse_delegation(node, settings);
    return task_ok(node->task);
}

static bool is_given(const Options *options, const void *field, bool only_flags)
{
    OptionSource source = options_source(options, field);
    return only_flags ? source == FROM_FLAG : source != FROM_NOWHERE && source != FROM_DEFAULT;
}

json_t *settings_of_options(const Options *options, bool only_flags)
{
    json_t *settings = json_object();
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const OptionText *field = (const void *)((const char *)options + texts[i].in_options);
        if (is_given(options, field, only_flags))
            json_object_set_new(settings, texts[i].name,
                                **field ? json_string(*field) : json_null());
    }
    if (is_given(options, &options->s3_path_style, only_flags))
        json_object_set_new(settings, PATH_STYLE, json_boolean(options->s3_path_style));

    TextList allowed = options->allow_location;
    if (is_given(options, &options->allow_location, only_flags))
        json_object_set_new(settings, ALLOW_LOCATION,
                            allowed.count == 1 && !*allowed.items[0] ? json_null()
                                                                     : json_from_texts(allowed));
    return settings;
}

static void fall_back(json_t *settings, const char *name, const char *variable)
{
    const char *value = text_from_variable(task_current(), variable);
    if (value && !json_object_get(settings, name))
        json_object_set_new(settings, name, json_string(value));
}

static void fall_back_on_variables(json_t *settings)
{
    fall_back(settings, "s3-endpoint", "AWS_ENDPOINT_URL_S3");
    fall_back(settings, "s3-endpoint", "AWS_ENDPOINT_URL");
    fall_back(settings, "s3-region", "AWS_REGION");
    fall_back(settings, "s3-region", "AWS_DEFAULT_REGION");
}

json_t *settings_of_daemon(const Options *options)
{
    json_t *settings = settings_of_options(options, false);
    bool uses_s3 = strncasecmp(options->warehouse, "s3", 2) == 0;
    for (size_t i = 0; i < options->allow_location.count; i++)
        uses_s3 |= strncasecmp(options->allow_location.items[i], "s3", 2) == 0;
    if (uses_s3)
        fall_back_on_variables(settings);
    json_drop_nulls(settings);
    return settings;
}

static void set_text(json_t *object, const char *name, const char *value)
{
    if (value)
        json_object_set_new(object, name, *value ? json_string(value) : json_null());
}

json_t *settings_of_destination(const Options *options)
{
    /* The warehouse's encryption key and path style mean nothing in another store or region. */
    bool is_elsewhere = options->backup_s3_endpoint || options->backup_s3_region;
    json_t *settings = is_elsewhere ? json_object() : settings_of_options(options, false);
    json_object_del(settings, ALLOW_LOCATION);
    set_text(settings, "s3-endpoint",
             options->backup_s3_endpoint ? options->backup_s3_endpoint : options->s3_endpoint);
    set_text(settings, "s3-region",
             options->backup_s3_region ? options->backup_s3_region : options->s3_region);
    set_text(settings, "profile",
             options->backup_profile ? options->backup_profile : options->profile);
    fall_back_on_variables(settings);
    json_drop_nulls(settings);
    return settings;
}

json_t *settings_for_clients(const StorageSettings *settings)
{
    json_t *properties = json_object();
    const char *endpoint =
        settings->client_endpoint ? settings->client_endpoint : settings->endpoint;
    const char *region = settings->region || !endpoint ? settings->region : DEFAULT_REGION;
    set_text(properties, "s3.endpoint", endpoint);
    if (endpoint || settings->path_style)
        set_text(properties, "s3.path-style-access", settings->path_style ? "true" : "false");
    /* Java reads the first, and PyIceberg the second. */
    set_text(properties, "client.region", region);
    set_text(properties, "s3.region", region);
    if (settings->encryption)
        set_text(properties, "s3.sse.type",
                 text_equal(settings->encryption, KMS_ENCRYPTION) ? "kms" : "s3");
    set_text(properties, "s3.sse.key", settings->kms_key);
    /* Java asks for no delegation by itself, and PyIceberg only for vended credentials. */
    set_text(properties, "header." DELEGATION_HEADER, settings->access_delegation);
    return properties;
}
