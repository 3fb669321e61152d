#include "cli/answer.h"

#include "base/quote.h"
#include "cli/terminal.h"

const char *answer_text(Task *task, const json_t *object, const char *name)
{
    const json_t *value = json_object_get(object, name);
    return quote_printable(task, json_is_string(value) ? json_string_value(value)
                                                       : json_render_text(task, value));
}

const char *answer_time(Task *task, const json_t *object, const char *name)
{
    const char *time = answer_text(task, object, name);
    return *time ? task_format(task, "%.19sZ", time) : "-";
}

size_t answer_length(const json_t *object, const char *name)
{
    return json_array_size(json_object_get(object, name));
}

bool answer_print(Task *task, const Options *options, const json_t *answer, AnswerPrinter as_text)
{
    if (answer && options->json)
        terminal_print_json(task, answer);
    else if (answer)
        as_text(task, answer);
    return task_ok(task);
}
