#include "storage/s3_url.h"

#include <ctype.h>

#include "http/url.h"
#include "storage/sigv4.h"

enum {
    LONGEST_URL = 16 * 1024,
    MOST_PARAMETERS = 16
};

typedef struct {
    const char *scheme;
    const char *host; /* with its port, unless that is the usual one */
    const char *rest;
} Site;

static Site site_of(Task *task, const char *url)
{
    const char *slashes = strstr(url, "://");
    if (!slashes)
        return (Site){"", "", ""};
    const char *scheme =
        text_convert(task, task_copy_text(task, (Span){url, slashes - url}), tolower);
    const char *start = slashes + strlen("://");
    size_t length = strcspn(start, "/?");
    const char *host = text_convert(task, task_copy_text(task, (Span){start, length}), tolower);
    const char *usual = text_equal(scheme, "https") ? ":443" : ":80";
    if (text_ends_with(host, usual))
        host = task_copy_text(task, (Span){host, strlen(host) - strlen(usual)});
    return (Site){scheme, host, start + length};
}

/* A store that is used in path style may take no notice of a bucket in the host name, and read
 * the key's first segment as the bucket. */
static bool match_endpoint(Task *task, const StorageSettings *settings, const char *endpoint,
                           S3Url *url)
{
    Site store = site_of(task, endpoint ? endpoint : "");
    if (!endpoint || !text_equal(url->scheme, store.scheme))
        return false;
    url->is_path_style = text_equal(url->host, store.host);
    if (url->is_path_style)
        return true;
    if (settings->path_style || !text_ends_with(url->host, task_format(task, ".%s", store.host)))
        return false;
    size_t length = strlen(url->host) - strlen(store.host) - 1;
    url->bucket = task_copy_text(task, (Span){url->host, length});
    return !strpbrk(url->bucket, ":@");
}

static bool match_store(Task *task, const StorageSettings *settings, S3Url *url)
{
    if (match_endpoint(task, settings, settings->client_endpoint, url))
        return true;
    if (settings->endpoint)
        return match_endpoint(task, settings, settings->endpoint, url);
    const char *regional = aws_endpoint(task, "s3", settings_region(settings));
    return match_endpoint(task, settings, regional, url) ||
           match_endpoint(task, settings, "https://s3.amazonaws.com", url);
}

/* In a path, a plus is a plus. */
static const char *decode_path(Task *task, const char *path)
{
    TextList pieces = text_split(task, path, '+');
    for (size_t i = 0; i < pieces.count; i++)
        pieces.items[i] = url_decode(task, pieces.items[i]);
    return task_ok(task) ? text_join(task, pieces, '+') : NULL;
}

static bool parse_path(Task *task, const char *path, S3Url *url)
{
    const char *rest = decode_path(task, path + (*path == '/'));
    if (!rest)
        return false;
    if (url->is_path_style) {
        size_t length = strcspn(rest, "/");
        url->bucket = task_copy_text(task, (Span){rest, length});
        rest += length + (rest[length] == '/');
    }
    url->key = rest;
    return task_ok(task);
}

static bool parse_query(Task *task, const char *query, S3Url *url)
{
    TextList pieces = *query ? text_split(task, query, '&') : (TextList){0};
    if (pieces.count > MOST_PARAMETERS)
        return fail(task, ERR_BAD_REQUEST, "uri: has more than %d parameters", MOST_PARAMETERS);
    url->parameters = task_alloc(task, MOST_PARAMETERS, sizeof *url->parameters);
    for (size_t i = 0; url->parameters && i < pieces.count; i++) {
        const char *piece = pieces.items[i];
        const char *end = strchrnul(piece, '=');
        const char *name = url_decode(task, task_copy_text(task, (Span){piece, end - piece}));
        const char *value = url_decode(task, *end ? end + 1 : end);
        if (!name || !value)
            return false;
        if (s3_url_find(url, name))
            return fail(task, ERR_FORBIDDEN, "The parameter '%.100s' is given twice", name);
        url->parameters[url->parameter_count++] = (S3Parameter){name, value};
    }
    return task_ok(task);
}

bool s3_url_parse(Task *task, const StorageSettings *settings, const char *text, S3Url *url)
{
    if (strlen(text) > LONGEST_URL || strchr(text, '#'))
        return fail(task, ERR_BAD_REQUEST, "uri: must have no fragment, and at most %d bytes",
                    LONGEST_URL);
    Site site = site_of(task, text);
    *url = (S3Url){.scheme = site.scheme, .host = site.host};
    if (!match_store(task, settings, url))
        return fail(task, ERR_FORBIDDEN,
                    "%.20s://%.200s is not the warehouse's store (s3-endpoint, s3-client-endpoint)",
                    site.scheme, url_without_user(task, site.host));

    const char *mark = strchrnul(site.rest, '?');
    return parse_path(task, task_copy_text(task, (Span){site.rest, mark - site.rest}), url) &&
           parse_query(task, *mark ? mark + 1 : mark, url);
}

S3Parameter *s3_url_find(const S3Url *url, const char *name)
{
    for (size_t i = 0; i < url->parameter_count; i++) {
        if (text_equal(url->parameters[i].name, name))
            return &url->parameters[i];
    }
    return NULL;
}

const char *s3_url_path(Task *task, const S3Url *url)
{
    const char *key = aws_encode_key(task, url->key);
    if (url->is_path_style)
        return task_format(task, "/%s%s%s", url->bucket, *key ? "/" : "", key);
    return task_format(task, "/%s", key);
}

const char *s3_url_query(Task *task, const S3Url *url)
{
    Buffer query = buffer_new(&task->arena);
    for (size_t i = 0; i < url->parameter_count; i++) {
        const S3Parameter *parameter = &url->parameters[i];
        buffer_append_text(&query, task_format(task, "%s%s=%s", i > 0 ? "&" : "",
                                               url_encode(task, parameter->name),
                                               url_encode(task, parameter->value)));
    }
    return buffer_text(&query);
}
