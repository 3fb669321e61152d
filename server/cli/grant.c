/* The commands grant, revoke, grants and explain. */
#include "cli/grant.h"

#include <ctype.h>

#include "auth/privilege.h"
#include "catalog/grants.h"
#include "catalog/names.h"
#include "cli/answer.h"
#include "cli/commands.h"
#include "cli/management.h"
#include "cli/subject.h"
#include "cli/terminal.h"
#include "http/url.h"

static const char *display_object(Task *task, const json_t *on)
{
    const char *kind = answer_text(task, on, "kind");
    const char *warehouse = answer_text(task, on, "warehouse");
    if (!json_object_get(on, "namespace"))
        return task_format(task, "the %s%s%s", kind, *warehouse ? " " : "", warehouse);
    bool is_default = text_equal(warehouse, DEFAULT_WAREHOUSE);
    return task_format(task, "%s%s%s", *kind ? task_format(task, "the %s ", kind) : "",
                       subject_display(task, on),
                       is_default ? "" : task_format(task, " of the warehouse %s", warehouse));
}

void grant_print_all(Task *task, const char *before, const json_t *grants)
{
    for (size_t i = 0; i < json_array_size(grants); i++) {
        const json_t *grant = json_array_get(grants, i);
        printf("%s%s: %s on %s%s\n", before, answer_text(task, grant, "grantee"),
               answer_text(task, grant, "privilege"),
               display_object(task, json_object_get(grant, "on")),
               json_object_get(grant, "dormant") ? ", which is dropped" : "");
    }
}

static bool read_kind(Task *task, const Options *options, GrantKind *kind)
{
    for (*kind = 0; *kind < GRANT_KIND_COUNT; (*kind)++) {
        if (text_equal(grant_kind_name(*kind), options->on))
            return true;
    }
    return fail(task, ERR_BAD_REQUEST,
                "--on must be catalog, warehouse, namespace, table, view or function, not '%.100s'",
                options->on);
}

static bool takes_name(const Options *options)
{
    return !text_equal(options->on, "catalog") && !text_equal(options->on, "warehouse");
}

/* From --on, --warehouse and, if they take one, the last operand. NULL on failure. */
static json_t *read_object(Task *task, const Options *options)
{
    GrantKind kind;
    if (!read_kind(task, options, &kind))
        return NULL;
    const char *typed = options->operands.items[options->operands.count - 1];
    Identifier name = {takes_name(options) ? namespace_from_text(task, typed) : NULL, NULL};
    bool may_be_relation = name.namespace_path && kind != ON_NAMESPACE &&
                           (options->on || strchr(name.namespace_path, LEVEL_SEPARATOR));
    if (!task_ok(task) || (may_be_relation && !identifier_from_text(task, typed, &name)))
        return NULL;

    json_t *on = name.namespace_path ? subject_as_json(task, name) : json_object();
    json_set_text(on, "kind", options->on);
    RestCatalog catalog = {0};
    RestCatalog management;
    if (kind != ON_CATALOG && options->warehouse &&
        !management_find_warehouse(task, options, &catalog, &management))
        return NULL;
    json_set_text(on, "warehouse", catalog.prefix);
    return on;
}

static const char *read_privilege(Task *task, const char *typed)
{
    const char *name = text_convert(task, typed, tolower);
    if (!privilege_from_name(name))
        fail(task, ERR_BAD_REQUEST, "'%.100s' is not a privilege: read, write, create or manage",
             typed);
    return name;
}

static json_t *read_privileges(Task *task, const char *typed, bool revokes)
{
    bool is_all = revokes && text_equal(typed, "all");
    TextList names = text_split(task, is_all ? "read,write,create,manage" : typed, ',');
    for (size_t i = 0; i < names.count; i++)
        names.items[i] = read_privilege(task, names.items[i]);
    return json_from_texts(names);
}

static bool fail_usage(Task *task, const char *start)
{
    return fail(task, ERR_BAD_REQUEST,
                "expected: %s and then NS[.TABLE], --on warehouse or --on catalog", start);
}

static bool print_grants(Task *task, const Options *options, const char *before,
                         const json_t *answer)
{
    if (answer && options->json)
        terminal_print_json(task, answer);
    else
        grant_print_all(task, before, json_object_get(answer, "grants"));
    return answer != NULL;
}

static bool change_grants(Task *task, const Options *options, bool revokes)
{
    TextList operands = options->operands;
    if (operands.count != 2U + takes_name(options))
        return fail_usage(task, "WHO PRIVILEGES");
    json_t *privileges = read_privileges(task, operands.items[1], revokes);
    json_t *on = task_ok(task) ? read_object(task, options) : NULL;
    if (!on)
        return false;
    json_t *body = json_pack("{s:o, s:o, s:o}", "grantee", json_text(operands.items[0]),
                             "privileges", privileges, "on", on);
    return print_grants(
        task, options, revokes ? "Revoked from " : "Granted to ",
        management_call(task, options, "POST", revokes ? "/grants/revoke" : "/grants", body));
}

bool command_grant(Task *task, Options *options)
{
    return change_grants(task, options, false);
}

bool command_revoke(Task *task, Options *options)
{
    return change_grants(task, options, true);
}

bool command_grants(Task *task, Options *options)
{
    TextList operands = options->operands;
    if (operands.count > 1)
        return fail(task, ERR_BAD_REQUEST, "expected at most one principal or role");
    const char *path = operands.count == 0 ? "/grants"
                                           : task_format(task, "/grants?grantee=%s",
                                                         url_encode(task, operands.items[0]));
    return print_grants(task, options, "", management_call(task, options, "GET", path, NULL));
}

static void print_explanation(Task *task, const json_t *answer)
{
    bool is_allowed = json_get_bool(answer, "allowed");
    printf("%s %s the privilege %s on %s%s\n", answer_text(task, answer, "grantee"),
           is_allowed ? "has" : "lacks", answer_text(task, answer, "privilege"),
           display_object(task, json_object_get(answer, "on")), is_allowed ? ", from:" : ".");
    grant_print_all(task, "  ", json_object_get(answer, "because"));
    if (is_allowed)
        return;

    const json_t *others = json_object_get(answer, "other-grants");
    const json_t *roles = json_object_get(answer, "roles");
    puts(json_array_size(others) > 0 ? "These grants reach it, but do not give that:"
                                     : "No grant on it or above it applies.");
    grant_print_all(task, "  ", others);
    puts(json_array_size(roles) > 0 ? "These roles were counted:" : "No role was counted.");
    terminal_print_list(task, "  ", roles);
}

bool command_explain(Task *task, Options *options)
{
    TextList operands = options->operands;
    size_t fewest = 1U + takes_name(options);
    if (operands.count < fewest || operands.count > fewest + 1)
        return fail_usage(task, "[WHO] PRIVILEGE");
    bool names_grantee = operands.count > fewest;
    const char *privilege = read_privilege(task, operands.items[names_grantee]);
    json_t *on = task_ok(task) ? read_object(task, options) : NULL;
    if (!on)
        return false;

    json_t *body = json_pack("{s:o*, s:s, s:o}", "grantee",
                             names_grantee ? json_text(operands.items[0]) : NULL, "privilege",
                             privilege, "on", on);
    const json_t *answer = management_call(task, options, "POST", "/grants/explain", body);
    return answer_print(task, options, answer, print_explanation);
}
