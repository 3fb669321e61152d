#include "cli/subject.h"

#include "base/json.h"
#include "base/quote.h"
#include "catalog/names.h"
#include "cli/management.h"
#include "http/url.h"

bool subject_parse(Task *task, const char *typed, Identifier *name)
{
    const char *path = namespace_from_text(task, typed);
    *name = (Identifier){path, NULL};
    return path && (!strchr(path, LEVEL_SEPARATOR) || identifier_from_text(task, typed, name));
}

bool subject_read(Task *task, const Options *options, const char *form, Subject *subject)
{
    if (options->operands.count != 1)
        return fail(task, ERR_BAD_REQUEST, "expected one name: %s", form);
    *subject = (Subject){.options = options, .typed = options->operands.items[0]};
    return (options->function ? identifier_from_text : subject_parse)(task, subject->typed,
                                                                      &subject->name);
}

bool subject_read_table(Task *task, const Options *options, Subject *subject)
{
    return subject_read(task, options, "NS.TABLE", subject) &&
           identifier_from_text(task, subject->typed, &subject->name);
}

const char *subject_table_route(Task *task, const Subject *subject, const char *last)
{
    return task_format(task, "/namespaces/%s/tables/%s/%s",
                       url_encode(task, subject->name.namespace_path),
                       url_encode(task, subject->name.name), last);
}

bool subject_read_snapshot(Task *task, const Options *options, int64_t *id)
{
    return text_to_int(options->snapshot, id) ||
           fail(task, ERR_BAD_REQUEST, "--snapshot must be a snapshot's id, not '%.100s'",
                options->snapshot);
}

bool subject_connect(Task *task, Subject *subject)
{
    RestCatalog catalog;
    return management_find_warehouse(task, subject->options, &catalog, &subject->management) &&
           rest_open(task, &subject->management, &subject->client);
}

json_t *subject_as_json(Task *task, Identifier name)
{
    const char *path = name.namespace_path;
    TextList levels = *path ? text_split(task, path, LEVEL_SEPARATOR) : (TextList){0};
    return json_pack("{s:o, s:s*}", "namespace", json_from_texts(levels), "name", name.name);
}

const char *subject_display(Task *task, const json_t *object)
{
    Node levels = node_root(task, json_object_get(object, "namespace"), "namespace");
    const char *path = levels.json ? text_join(task, node_texts(&levels), LEVEL_SEPARATOR) : "";
    return quote_printable(task, name_as_typed(task, path, json_get_text(object, "name")));
}

static const char *as_flag(Task *task, const char *flag, const char *value)
{
    return value ? task_format(task, " --%s %s", flag, quote_shell_word(task, value)) : "";
}

/* Enough to reach the same catalog, but no token and no credential. */
static const char *connection_flags(Task *task, const Options *options)
{
    const char *uri = options->uri.count > 0 ? url_without_user(task, options->uri.items[0]) : NULL;
    const char *oauth_uri = options->oauth_uri ? url_without_user(task, options->oauth_uri) : NULL;
    bool has_scope = options_source(options, &options->scope) != FROM_DEFAULT;
    return task_format(task, "%s%s%s%s", as_flag(task, "uri", uri),
                       as_flag(task, "ca-file", options->ca_file),
                       as_flag(task, "oauth-uri", oauth_uri),
                       as_flag(task, "scope", has_scope ? options->scope : NULL));
}

const char *subject_flags(Task *task, const Options *options)
{
    return task_format(task, "%s%s%s", connection_flags(task, options),
                       as_flag(task, "warehouse", options->warehouse),
                       as_flag(task, "config", options->config));
}

const char *subject_command(Task *task, const Subject *subject, const char *command,
                            const char *flag, const char *value)
{
    const char *flags =
        task_format(task, "%s%s%s", subject->options->function ? " --function" : "",
                    as_flag(task, flag, value), subject_flags(task, subject->options));
    const char *name = quote_shell_word(task, subject->typed);
    return *subject->typed == '-' ? task_format(task, "icekeel %s%s -- %s", command, flags, name)
                                  : task_format(task, "icekeel %s %s%s", command, name, flags);
}
