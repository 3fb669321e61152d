#include "iceberg/function.h"

#include <errno.h>

#include "base/quote.h"
#include "catalog/names.h"
#include "cli/action.h"
#include "cli/answer.h"
#include "cli/commands.h"
#include "cli/management.h"
#include "cli/subject.h"
#include "cli/terminal.h"
#include "client/call.h"
#include "client/paging.h"
#include "http/url.h"

enum {
    PAGE_SIZE = 1000
};

/* The function that the second operand names. */
static bool read_subject(Task *task, const Options *options, Subject *subject)
{
    *subject = (Subject){.options = options, .typed = options->operands.items[1]};
    return identifier_from_text(task, subject->typed, &subject->name);
}

/* The same in the catalog API and the management API. Without a name it is that of the listing. */
static const char *route_of(Task *task, Identifier name)
{
    return task_format(task, "/namespaces/%s/functions%s%s", url_encode(task, name.namespace_path),
                       name.name ? "/" : "", name.name ? url_encode(task, name.name) : "");
}

static json_t *load(Task *task, const Subject *subject)
{
    RestClient client;
    return management_open_catalog(task, subject->options, &client)
               ? rest_call(task, &client, "GET", route_of(task, subject->name), NULL)
               : NULL;
}

static bool list(Task *task, const Options *options)
{
    Identifier name = {namespace_from_text(task, options->operands.items[1]), NULL};
    RestClient client;
    if (!name.namespace_path || !management_open_catalog(task, options, &client))
        return false;
    Paging paging = {route_of(task, name), "identifiers", PAGE_SIZE, INT64_MAX};
    const json_t *identifiers = paging_call(task, &paging, &client);
    if (!identifiers)
        return false;

    json_t *functions = json_array();
    for (size_t i = 0; i < json_array_size(identifiers); i++) {
        const json_t *levels = json_array_get(identifiers, i);
        name.name = json_string_value(json_array_get(levels, json_array_size(levels) - 1));
        json_array_append_new(functions, subject_as_json(task, name));
        if (!options->json)
            puts(subject_display(task, json_array_get(functions, i)));
    }
    if (options->json)
        terminal_print_json(task, json_pack("{s:o}", "functions", functions));
    return task_ok(task);
}

static void print_lines(Task *task, const char *indent, const char *text)
{
    Span rest = span_of(text ? text : "");
    for (Span line; text_next_line(&rest, &line);) {
        line.size -= line.size > 0 && line.data[line.size - 1] == '\r';
        printf("%s%s\n", indent, quote_printable(task, task_copy_text(task, line)));
    }
}

static void print_version(Task *task, const json_t *version)
{
    const json_t *representations = json_object_get(version, "representations");
    for (size_t i = 0; i < json_array_size(representations); i++) {
        const json_t *representation = json_array_get(representations, i);
        printf("  version %s for %s:\n", answer_text(task, version, "version-id"),
               answer_text(task, representation, "dialect"));
        print_lines(task, "    ", json_get_text(representation, "sql"));
    }
}

static void print_definition(Task *task, const char *name, const json_t *definition)
{
    const json_t *parameters = json_object_get(definition, "parameters");
    printf("\n%s(", name);
    for (size_t i = 0; i < json_array_size(parameters); i++) {
        const json_t *parameter = json_array_get(parameters, i);
        printf("%s%s %s", i > 0 ? ", " : "", answer_text(task, parameter, "name"),
               answer_text(task, parameter, "type"));
    }
    bool is_table = text_equal(answer_text(task, definition, "function-type"), "udtf");
    printf(") returns %s%s\n", is_table ? "rows of " : "",
           answer_text(task, definition, "return-type"));
    print_lines(task, "  ", json_get_text(definition, "doc"));

    const json_t *versions = json_object_get(definition, "versions");
    for (size_t i = 0; i < json_array_size(versions); i++) {
        const json_t *version = json_array_get(versions, i);
        if (json_equal(json_object_get(version, "version-id"),
                       json_object_get(definition, "current-version-id")))
            print_version(task, version);
    }
}

static bool show(Task *task, const Options *options)
{
    Subject subject;
    const json_t *answer = read_subject(task, options, &subject) ? load(task, &subject) : NULL;
    if (answer && options->json)
        terminal_print_json(task, answer);
    if (!answer || options->json)
        return task_ok(task);

    const json_t *metadata = json_object_get(answer, "metadata");
    const char *name = quote_printable(task, subject.typed);
    printf("%s (UUID %s)\n", name, answer_text(task, metadata, "function-uuid"));
    print_lines(task, "  ", json_get_text(metadata, "doc"));
    const json_t *definitions = json_object_get(metadata, "definitions");
    for (size_t i = 0; i < json_array_size(definitions); i++)
        print_definition(task, name, json_array_get(definitions, i));
    return task_ok(task);
}

/* It may be a pipe, so its size is not known before. Reads a byte more than `limit` at most. */
static bool read_bytes(Task *task, const char *path, size_t limit, Span *bytes)
{
    char *data = task_alloc(task, limit + 1, 1);
    FILE *file = data ? fopen(path, "re") : NULL;
    *bytes = (Span){data, file ? fread(data, 1, limit + 1, file) : 0};
    if (!file || ferror(file))
        fail(task, ERR_NOT_FOUND, "Cannot read %s: %s", path, strerror(errno));
    if (file)
        fclose(file);
    return task_ok(task);
}

/* A URI is for the daemon to read. Returns that part of the request, or NULL. */
static json_t *read_source(Task *task, const Options *options, const char *file)
{
    static Pattern uri = {.source = "^[a-z][a-z0-9]*:/"};

    if (text_match(task, &uri, file, NULL, 0))
        return json_pack("{s:o}", "metadata-location", json_text(file));
    Span bytes;
    size_t limit = options->max_function_size;
    json_t *metadata =
        read_bytes(task, file, limit, &bytes) ? function_file_parse(task, bytes, limit) : NULL;
    if (metadata)
        return json_pack("{s:o}", "metadata", metadata);

    function_blame_metadata(task, file);
    /* It is no fault of the command line. */
    task->error.kind = ERR_UNPROCESSABLE;
    return NULL;
}

static json_t *post(Task *task, Subject *subject, json_t *request, bool overwrite, bool dry_run)
{
    json_set_text(request, "name", subject->name.name);
    json_object_set_new(request, "overwrite", json_boolean(overwrite));
    json_object_set_new(request, "dry-run", json_boolean(dry_run));
    const char *route = route_of(task, (Identifier){subject->name.namespace_path, NULL});
    return rest_call(task, &subject->client, "POST", route, request);
}

static bool has_action(Task *task, const json_t *answer, const char *action)
{
    return text_equal(answer_text(task, answer, "action"), action);
}

static json_t *register_if_agreed(Task *task, Subject *subject, json_t *request)
{
    const Options *options = subject->options;
    json_t *plan = post(task, subject, request, true, options->dry_run || !options->yes);
    if (!plan || options->dry_run || options->yes || has_action(task, plan, "none"))
        return plan;
    bool replaces = has_action(task, plan, "replace");
    const char *question =
        task_format(task, "Replace the function %s?", quote_printable(task, subject->typed));
    return !replaces || terminal_confirm(task, options, question)
               ? post(task, subject, request, replaces, false)
               : NULL;
}

static bool register_file(Task *task, const Options *options)
{
    Subject subject;
    json_t *request = read_subject(task, options, &subject)
                          ? read_source(task, options, options->operands.items[2])
                          : NULL;
    json_t *answer = request && subject_connect(task, &subject)
                         ? register_if_agreed(task, &subject, request)
                         : NULL;
    if (!answer)
        return false;

    const char *name = subject_display(task, answer);
    json_object_set_new(answer, "dry-run", json_boolean(options->dry_run));
    if (options->json)
        terminal_print_json(task, answer);
    else if (has_action(task, answer, "none"))
        printf("The function %s has this metadata already.\n", name);
    else if (has_action(task, answer, "replace"))
        printf("%s the function %s.\n", options->dry_run ? "Would replace" : "Replaced", name);
    else
        printf("%s the function %s.\n", options->dry_run ? "Would register" : "Registered", name);
    return task_ok(task);
}

static bool drop_if_agreed(Task *task, Subject *subject)
{
    const char *question =
        task_format(task, "Drop the function %s?", quote_printable(task, subject->typed));
    return terminal_confirm(task, subject->options, question) && subject_connect(task, subject) &&
           rest_call(task, &subject->client, "DELETE", route_of(task, subject->name), NULL);
}

static bool drop(Task *task, const Options *options)
{
    Subject subject;
    if (!read_subject(task, options, &subject) || !load(task, &subject) ||
        (!options->dry_run && !drop_if_agreed(task, &subject)))
        return false;

    json_t *result = subject_as_json(task, subject.name);
    const char *way_back =
        options->dry_run ? NULL : subject_command(task, &subject, "undrop --function", NULL, NULL);
    json_object_set_new(result, "dropped", json_boolean(!options->dry_run));
    json_set_text(result, "undo-command", way_back);
    if (options->json)
        terminal_print_json(task, result);
    else if (way_back)
        printf("Dropped the function %s.\nTo undo this:\n  %s\n", subject_display(task, result),
               way_back);
    else
        printf("Would drop the function %s, unless its namespace is protected.\n",
               subject_display(task, result));
    return task_ok(task);
}

bool command_function(Task *task, Options *options)
{
    static const Action actions[] = {
        {"list", " NS", list},
        {"show", " NS.FUNCTION", show},
        {"register", " NS.FUNCTION FILE", register_file},
        {"drop", " NS.FUNCTION", drop},
    };
    return action_run(task, options, actions, COUNT_OF(actions));
}
