#include "cli/undo.h"

#include "base/moment.h"
#include "cli/answer.h"
#include "cli/subject.h"

json_t *undo_read_time(Task *task, const Options *options)
{
    int64_t moment;
    return moment_from_text(task, options->to, "--to", &moment)
               ? json_string(moment_as_text(task, moment))
               : NULL;
}

bool undo_has_changes(const json_t *answer)
{
    return answer_length(answer, "changes") > 0;
}

void undo_print_changes(Task *task, FILE *output, const json_t *answer)
{
    const json_t *changes = json_object_get(answer, "changes");
    for (size_t i = 0; i < json_array_size(changes); i++) {
        const json_t *change = json_array_get(changes, i);
        const json_t *old_name = json_object_get(change, "renamed-from");
        fprintf(output, "  %-6s  %-9s  %s%s%s\n", answer_text(task, change, "action"),
                answer_text(task, change, "kind"), old_name ? subject_display(task, old_name) : "",
                old_name ? " to " : "", subject_display(task, change));
    }
}
