#include "head.h"

#include <microhttpd.h>
#include <strings.h>

#include "fuzz.h"

typedef struct {
    TextList parameters; /* "name=value", not decoded */
    TextList headers;    /* "Name: value" */
} Head;

__typeof__(MHD_lookup_connection_value) __wrap_MHD_lookup_connection_value;
__typeof__(MHD_lookup_connection_value_n) __wrap_MHD_lookup_connection_value_n;

const char *__wrap_MHD_lookup_connection_value(struct MHD_Connection *connection,
                                               enum MHD_ValueKind kind, const char *name)
{
    require(kind == MHD_HEADER_KIND);
    TextList headers = ((const Head *)connection)->headers;
    size_t length = strlen(name);
    for (size_t i = 0; i < headers.count; i++) {
        const char *header = headers.items[i];
        if (strncasecmp(header, name, length) == 0 && header[length] == ':')
            return header + length + 1 + strspn(header + length + 1, " \t");
    }
    return NULL;
}

enum MHD_Result __wrap_MHD_lookup_connection_value_n(struct MHD_Connection *connection,
                                                     enum MHD_ValueKind kind, const char *name,
                                                     size_t length, const char **value,
                                                     size_t *value_length)
{
    require(kind == MHD_GET_ARGUMENT_KIND && !value_length);
    TextList parameters = ((const Head *)connection)->parameters;
    for (size_t i = 0; i < parameters.count; i++) {
        const char *parameter = parameters.items[i];
        if (strcspn(parameter, "=") == length && text_starts_with(parameter, name)) {
            *value = parameter[length] ? parameter + length + 1 : NULL;
            return MHD_YES;
        }
    }
    return MHD_NO;
}

/* Takes the text up to the mark off the front, and the mark too. */
static const char *take_until(Task *task, const char **rest, char mark)
{
    const char *start = *rest;
    const char *end = strchrnul(start, mark);
    *rest = *end ? end + 1 : end;
    return task_copy_text(task, (Span){start, end - start});
}

void head_begin_exchange(Task *outer, Span input, Exchange *exchange)
{
    Head *head = task_alloc(outer, 1, sizeof *head);
    const char *rest = fuzz_line(outer, &input);
    *exchange = (Exchange){.id = "fuzz", .connection = head};
    exchange->method = take_until(outer, &rest, ' ');
    exchange->path = take_until(outer, &rest, '?');
    head->parameters = text_split(outer, rest, '&');
    head->headers = fuzz_lines_until_gap(outer, &input);

    task_begin_inner(&exchange->task, outer);
    exchange->body = buffer_new(&exchange->task.arena);
    buffer_append(&exchange->body, input);
}
