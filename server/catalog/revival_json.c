/* The outcome of a revival, as the management API shows it. */
#include "catalog/names.h"
#include "catalog/revival.h"

static const char *action_name(RevivalAction action)
{
    static const char *const names[] = {"none", "rewind", "rename", "undrop", "create", "drop"};
    return names[action];
}

static const char *kind_of(const Revived *revived)
{
    if (revived->is_function)
        return "function";
    return revived->name.name ? kind_name(revived->pointer.kind) : "namespace";
}

static void append_change(Task *task, Buffer *out, const Revived *revived, RevivalAction action)
{
    buffer_append_json_comma(out);
    buffer_append_char(out, '{');
    buffer_append_json_text(out, "action", action_name(action));
    buffer_append_json_text(out, "kind", kind_of(revived));
    identifier_append_json(task, out, revived->name);
    buffer_append_json_text(out, "metadata-location", revived->pointer.location);
    if (action == REVIVAL_RENAME) {
        buffer_append_text(out, ",\"renamed-from\":{");
        identifier_append_json(task, out, revived->renamed_from);
        buffer_append_char(out, '}');
    }
    buffer_append_char(out, '}');
}

void revival_append_changes(Task *task, Buffer *out, const RevivalOutcome *outcome)
{
    buffer_append_json_key(out, "changes");
    buffer_append_char(out, '[');
    for (size_t i = 0; i < outcome->namespace_count; i++)
        append_change(task, out, &outcome->namespaces[i], outcome->namespaces[i].action);
    for (size_t i = 0; i < outcome->relation_count; i++) {
        const Revived *revived = &outcome->relations[i];
        if (revived->action == REVIVAL_REWIND && revived->renamed_from.name)
            append_change(task, out, revived, REVIVAL_RENAME);
        if (revived->action != REVIVAL_NONE)
            append_change(task, out, revived, revived->action);
    }
    for (size_t i = 0; i < outcome->function_count; i++)
        append_change(task, out, &outcome->functions[i], outcome->functions[i].action);
    buffer_append_char(out, ']');
}
