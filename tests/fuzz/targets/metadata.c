/* Metadata files. If the input has an empty line, what comes before it is an earlier version, from
 * which the catch-up reader takes the entries that it knows. */
#include "iceberg/function.h"
#include "read_back.h"

static const Document *take_previous(Task *task, RelationKind kind, Span *input)
{
    const char *gap = memmem(input->data, input->size, "\n\n", 2);
    if (!gap)
        return NULL;
    Span text = {input->data, gap - input->data};
    *input = (Span){gap + 2, input->size - text.size - 2};

    Metadata metadata;
    if (read_metadata(task, text, kind, NULL, &metadata))
        return document_new(task, &metadata, GIB);
    fuzz_take_refusal(task);
    return NULL;
}

static bool refuse_alike(Task *task, Span text, RelationKind kind, const Document *previous)
{
    Error plain = fuzz_take_refusal(task);
    require(plain.kind == ERR_BAD_REQUEST);
    Metadata metadata;
    if (previous) {
        require(!read_metadata(task, text, kind, previous, &metadata));
        require(text_equal(task->error.message, plain.message));
    }
    return task_adopt_error(task, &plain);
}

static bool read_file(Task *task, RelationKind kind, Span text)
{
    const Document *previous = take_previous(task, kind, &text);
    Metadata plain;
    if (!read_metadata(task, text, kind, NULL, &plain))
        return refuse_alike(task, text, kind, previous);

    /* The scanner splits the text by itself, and must not take more than a JSON parser does. */
    require(json_parse(task, text, "The file"));

    Metadata other;
    if (previous) {
        require(read_metadata(task, text, kind, previous, &other));
        require_same_metadata(task, &other, &plain);
    }
    const Document *document = require_read_back(task, &plain, NULL);
    require(read_metadata(task, document_text_for_refs(task, document), kind, document, &other));
    return true;
}

static bool read_table(Task *task, Span input)
{
    return read_file(task, KIND_TABLE, input);
}

static bool read_view(Task *task, Span input)
{
    return read_file(task, KIND_VIEW, input);
}

static json_t *checked_function(Task *task, Span text)
{
    Node metadata = node_root(task, function_file_parse(task, text, MIB), "");
    Uuid uuid;
    return task_ok(task) && function_metadata_check(&metadata, FUZZ_TYPE_DEPTH, &uuid)
               ? metadata.json
               : NULL;
}

/* The check tidies what it is given, and the result is what the catalog stores. */
static bool read_function(Task *task, Span input)
{
    json_t *stored = checked_function(task, input);
    if (stored)
        require(json_equal(checked_function(task, json_render(task, stored)), stored));
    return stored;
}

TARGET("metadata", {"table", read_table}, {"view", read_view}, {"function", read_function})
