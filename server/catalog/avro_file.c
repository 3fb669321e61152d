#include "catalog/avro_file.h"

enum {
    READ_SIZE = 4 << 20
};

static bool fetch(Task *task, size_t offset, Span *bytes, bool *is_last, void *context)
{
    AvroFile *file = context;
    if ((file->before_read && !file->before_read(task, file->context)) ||
        !storage_read_part(task, file->storage, file->location, offset, READ_SIZE, bytes))
        return false;
    *is_last = bytes->size < READ_SIZE;
    /* One that was cut between two blocks would read well. */
    file->is_cut = *is_last && (int64_t)(offset + bytes->size) < file->size;
    return !file->is_cut || file->may_be_cut || fail(task, ERR_BAD_REQUEST, "it is cut short");
}

static bool keep_going(Task *task, void *context)
{
    const AvroFile *file = context;
    return file->keep_going(task, file->context);
}

AvroSource avro_file_source(AvroFile *file)
{
    return (AvroSource){fetch, keep_going, file};
}
