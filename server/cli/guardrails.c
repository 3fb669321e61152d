#include "iceberg/guardrails.h"

#include "cli/action.h"
#include "cli/answer.h"
#include "cli/commands.h"
#include "cli/management.h"

static json_t *parse_version(Task *task, const char *rule, const char *text)
{
    int64_t version = 0;
    if (!text_to_int(text, &version) || version < 1 || version > HIGHEST_TABLE_FORMAT)
        fail(task, ERR_BAD_REQUEST, "--%s must be from 1 to %d, or '' to lift the rule", rule,
             HIGHEST_TABLE_FORMAT);
    return json_integer(version);
}

static json_t *parse_on_or_off(Task *task, const char *rule, const char *text)
{
    if (!text_equal(text, "on") && !text_equal(text, "off"))
        fail(task, ERR_BAD_REQUEST, "--%s must be on or off", rule);
    return json_boolean(text_equal(text, "on"));
}

/* Only flags count: a variable that is left over must not change a warehouse. */
static json_t *read_changes(Task *task, const Options *options)
{
    const struct {
        const char *name;
        const OptionText *option;
        json_t *(*parse)(Task *task, const char *rule, const char *text);
    } rules[] = {
        {RULE_DEFAULT_FORMAT, &options->default_format_version, parse_version},
        {RULE_MAX_FORMAT, &options->max_format_version, parse_version},
        {RULE_STRICT_SCHEMA, &options->strict_schema, parse_on_or_off},
    };

    json_t *changes = json_object();
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        const char *text = *rules[i].option;
        if (options_source(options, rules[i].option) == FROM_FLAG)
            json_object_set_new(changes, rules[i].name,
                                *text ? rules[i].parse(task, rules[i].name, text) : json_null());
    }
    return changes;
}

static void print_rules(Task *task, const json_t *answer)
{
    Guardrails rules = {
        .default_format_version = (int)json_get_int(answer, RULE_DEFAULT_FORMAT),
        .max_format_version = (int)json_get_int(answer, RULE_MAX_FORMAT),
        .strict_schema = json_get_bool(answer, RULE_STRICT_SCHEMA),
    };
    printf("%-24s%d%s\n", RULE_DEFAULT_FORMAT, guardrails_default_format(rules),
           rules.default_format_version ? "" : " (not set)");
    printf("%-24s%s\n", RULE_MAX_FORMAT,
           rules.max_format_version ? task_format(task, "%d", rules.max_format_version) : "none");
    printf("%-24s%s\n", RULE_STRICT_SCHEMA, rules.strict_schema ? "on" : "off");
}

static bool call_and_print(Task *task, const Options *options, const char *method,
                           const json_t *body)
{
    if (!task_ok(task))
        return false;
    json_t *answer = management_call_warehouse(task, options, method, "/guardrails", body);
    return answer_print(task, options, answer, print_rules);
}

static bool show(Task *task, const Options *options)
{
    if (json_object_size(read_changes(task, options)) > 0)
        return fail(task, ERR_BAD_REQUEST, "to change a rule, run: icekeel guardrails set");
    return call_and_print(task, options, "GET", NULL);
}

static bool set(Task *task, const Options *options)
{
    json_t *changes = read_changes(task, options);
    if (json_object_size(changes) == 0)
        return fail(task, ERR_BAD_REQUEST, "give a rule to change, such as --" RULE_MAX_FORMAT);
    return call_and_print(task, options, "POST", changes);
}

bool command_guardrails(Task *task, Options *options)
{
    static const Action actions[] = {{"show", "", show}, {"set", "", set}};
    return action_run(task, options, actions, COUNT_OF(actions));
}
