/* The commands principal and role. */
#include "cli/principal.h"

#include "base/quote.h"
#include "cli/action.h"
#include "cli/answer.h"
#include "cli/commands.h"
#include "cli/grant.h"
#include "cli/management.h"
#include "cli/terminal.h"
#include "http/url.h"

bool principal_print_login(Task *task, const Options *options, const json_t *login)
{
    if (!login)
        return false;
    const char *name = answer_text(task, login, "client-id");
    if (!json_object_get(login, "client-secret"))
        return fail(
            task, ERR_UNAVAILABLE,
            "The change was made, but the answer with the secret was lost; get another with "
            "icekeel principal rotate %s",
            name);
    if (options->json) {
        terminal_print_json(task, login);
        return true;
    }
    fprintf(stderr, "This is the credential of %s, and it is shown only once:\n", name);
    printf("%s:%s\n", name, answer_text(task, login, "client-secret"));
    fflush(stdout);
    if (json_object_get(login, "old-secret-until"))
        fprintf(stderr, "The old secret works until %s.\n",
                answer_text(task, login, "old-secret-until"));
    return true;
}

/* `kind` is "principal" or "role". */
static const char *path_of(Task *task, const Options *options, const char *kind)
{
    return task_format(task, "/%ss/%s", kind, url_encode(task, options->operands.items[1]));
}

static const char *joined(Task *task, const json_t *object, const char *member)
{
    const json_t *names = json_object_get(object, member);
    Buffer out = buffer_new(&task->arena);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        buffer_append_text(&out, i > 0 ? ", " : "");
        buffer_append_text(&out, name ? name : "");
    }
    return quote_printable(task, buffer_text(&out));
}

/* Returns the answer if it is still to be printed as text. */
static const json_t *fetch(Task *task, const Options *options, const char *path)
{
    const json_t *answer = management_call(task, options, "GET", path, NULL);
    if (answer && options->json)
        terminal_print_json(task, answer);
    return options->json ? NULL : answer;
}

static bool list(Task *task, const Options *options, const char *kinds)
{
    const json_t *all =
        json_object_get(fetch(task, options, task_format(task, "/%s", kinds)), kinds);
    for (size_t i = 0; i < json_array_size(all); i++) {
        const char *name = answer_text(task, json_array_get(all, i), "name");
        const char *roles = joined(task, json_array_get(all, i), "roles");
        puts(*roles ? task_format(task, "%-23s %s", name, roles) : name);
    }
    return task_ok(task);
}

static bool show(Task *task, const Options *options, const char *kind, const char *related)
{
    const json_t *shown = fetch(task, options, path_of(task, options, kind));
    if (!shown)
        return task_ok(task);
    const char *names = joined(task, shown, related);
    printf("%-12s%s\n", kind, answer_text(task, shown, "name"));
    printf("%-12s%s\n", related, *names ? names : "none");
    if (json_object_get(shown, "old-secret-until"))
        printf("%-12sworks until %s\n", "old secret", answer_text(task, shown, "old-secret-until"));
    grant_print_all(task, "grant       ", json_object_get(shown, "grants"));
    return true;
}

/* `body` is NULL if jansson has refused a name. */
static json_t *post(Task *task, const Options *options, const char *path, const json_t *body)
{
    if (action_refuse_dry_run(task, options) && !body)
        fail(task, ERR_BAD_REQUEST, "A name must be UTF-8");
    return task_ok(task) ? management_call(task, options, "POST", path, body) : NULL;
}

static json_t *create(Task *task, const Options *options, const char *path)
{
    return post(task, options, path, json_pack("{s:s}", "name", options->operands.items[1]));
}

static bool report(Task *task, const Options *options, const json_t *json, const char *text)
{
    if (options->json)
        terminal_print_json(task, json);
    else
        puts(quote_printable(task, text));
    return true;
}

static bool drop(Task *task, const Options *options, const char *kind)
{
    const char *path = path_of(task, options, kind);
    const json_t *shown = management_call(task, options, "GET", path, NULL);
    if (!shown)
        return false;
    const char *name = answer_text(task, shown, "name");
    long long count = (long long)answer_length(shown, "grants");
    const char *what =
        task_format(task, "the %s %s, with %s", kind, name, terminal_count(task, count, "grant"));
    if (!options->dry_run &&
        (!terminal_confirm(task, options, task_format(task, "Drop %s?", what)) ||
         !management_call(task, options, "DELETE", path, NULL)))
        return false;
    return report(task, options,
                  json_pack("{s:s, s:b}", "name", name, "dropped", !options->dry_run),
                  task_format(task, "%s %s.", options->dry_run ? "Would drop" : "Dropped", what));
}

static bool list_principals(Task *task, const Options *options)
{
    return list(task, options, "principals");
}

static bool show_principal(Task *task, const Options *options)
{
    return show(task, options, "principal", "roles");
}

static bool create_principal(Task *task, const Options *options)
{
    return principal_print_login(task, options, create(task, options, "/principals"));
}

static bool rotate(Task *task, const Options *options)
{
    const char *path = task_format(task, "%s/rotate", path_of(task, options, "principal"));
    json_int_t seconds = management_seconds(options->overlap);
    return principal_print_login(
        task, options, post(task, options, path, json_pack("{s:I}", "overlap-seconds", seconds)));
}

static bool drop_principal(Task *task, const Options *options)
{
    return drop(task, options, "principal");
}

bool command_principal(Task *task, Options *options)
{
    static const Action actions[] = {
        {"list", "", list_principals},         {"show", " NAME", show_principal},
        {"create", " NAME", create_principal}, {"rotate", " NAME", rotate},
        {"drop", " NAME", drop_principal},
    };
    return action_run(task, options, actions, COUNT_OF(actions));
}

static bool list_roles(Task *task, const Options *options)
{
    return list(task, options, "roles");
}

static bool show_role(Task *task, const Options *options)
{
    return show(task, options, "role", "members");
}

static bool create_role(Task *task, const Options *options)
{
    const json_t *role = create(task, options, "/roles");
    return role && report(task, options, role,
                          task_format(task, "Created the role %s.", options->operands.items[1]));
}

static bool set_member(Task *task, const Options *options, bool is_member)
{
    const char *role = options->operands.items[1];
    const char *principal = options->operands.items[2];
    const char *path =
        task_format(task, "%s/%s", path_of(task, options, "role"), is_member ? "add" : "remove");
    return post(task, options, path, json_pack("{s:s}", "principal", principal)) &&
           report(task, options,
                  json_pack("{s:s, s:s, s:b}", "role", role, "principal", principal, "member",
                            is_member),
                  task_format(task, "%s %s the role %s.", principal,
                              is_member ? "has" : "no longer has", role));
}

static bool add_member(Task *task, const Options *options)
{
    return set_member(task, options, true);
}

static bool remove_member(Task *task, const Options *options)
{
    return set_member(task, options, false);
}

static bool drop_role(Task *task, const Options *options)
{
    return drop(task, options, "role");
}

bool command_role(Task *task, Options *options)
{
    static const Action actions[] = {
        {"list", "", list_roles},
        {"show", " ROLE", show_role},
        {"create", " ROLE", create_role},
        {"add", " ROLE PRINCIPAL", add_member},
        {"remove", " ROLE PRINCIPAL", remove_member},
        {"drop", " ROLE", drop_role},
    };
    return action_run(task, options, actions, COUNT_OF(actions));
}
