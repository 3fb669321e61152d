#include "iceberg/avro.h"

#include "base/buffer.h"
#include "iceberg/avro_codec.h"
#include "iceberg/avro_encoding.h"
#include "iceberg/avro_type.h"

#define MAGIC "Obj\001"

enum {
    SYNC_SIZE = 16,
    LONGEST_NUMBER = 10,
    RECORDS_BETWEEN_CHECKS = 4096,
    LARGEST_SCHEMA = 1 << 20,
    LARGEST_HEADER_ENTRY = 16 << 20,
    MOST_HEADER_ENTRIES = 1000
};

typedef struct {
    Task *task;
    const AvroSource *source;
    const AvroQuery *query;
    Buffer window; /* bytes of the file, up to `fetched` */
    size_t used;   /* of the window */
    size_t fetched;
    bool at_end;

    AvroSchema schema;
    bool is_from_java;
    AvroCodec codec;
    char sync[SYNC_SIZE];
} Reader;

static Span unread(const Reader *reader)
{
    return (Span){reader->window.data + reader->used, reader->window.size - reader->used};
}

static bool fetch_more(Reader *reader)
{
    Span rest = unread(reader);
    memmove(reader->window.data, rest.data, rest.size);
    reader->window.size = rest.size;
    reader->used = 0;

    Task scratch;
    task_begin_inner(&scratch, reader->task);
    Span bytes;
    if (reader->source->fetch(&scratch, reader->fetched, &bytes, &reader->at_end,
                              reader->source->context)) {
        buffer_append(&reader->window, bytes);
        reader->fetched += bytes.size;
    }
    return task_end_inner(&scratch) && task_ok(reader->task);
}

/* Afterwards there are that many unread bytes, or all that the file has left. */
static bool fill(Reader *reader, size_t size)
{
    while (unread(reader).size < size && !reader->at_end) {
        if (!fetch_more(reader))
            return false;
    }
    return task_ok(reader->task);
}

static bool fail_cut_short(Reader *reader)
{
    return fail(reader->task, ERR_BAD_REQUEST, "it is cut short");
}

/* The bytes are valid until the next read. */
static bool read_fixed(Reader *reader, size_t size, Span *bytes)
{
    if (!fill(reader, size) || unread(reader).size < size)
        return fail_cut_short(reader);
    *bytes = (Span){unread(reader).data, size};
    reader->used += size;
    return true;
}

static bool read_long(Reader *reader, int64_t *number)
{
    if (!fill(reader, LONGEST_NUMBER))
        return false;
    Span rest = unread(reader);
    if (!avro_take_long(&rest, number))
        return fail_cut_short(reader);
    reader->used = reader->window.size - rest.size;
    return true;
}

/* Reads a size, and then that many bytes and `trailer` more. */
static bool read_sized(Reader *reader, int64_t limit, size_t trailer, Span *bytes)
{
    int64_t size;
    if (!read_long(reader, &size))
        return false;
    if (size < 0 || size > limit)
        return fail(reader->task, ERR_BAD_REQUEST, "it declares %lld bytes where the limit is %lld",
                    (long long)size, (long long)limit);
    return read_fixed(reader, size + trailer, bytes);
}

static bool read_header_entry(Reader *reader)
{
    Span key;
    Span value;
    if (!read_sized(reader, LARGEST_HEADER_ENTRY, 0, &key))
        return false;
    bool is_schema = span_equal(key, span_of("avro.schema"));
    reader->is_from_java |= span_equal(key, span_of("iceberg.schema"));
    bool is_codec = span_equal(key, span_of("avro.codec"));
    if (!read_sized(reader, is_schema ? LARGEST_SCHEMA : LARGEST_HEADER_ENTRY, 0, &value))
        return false;
    if (is_schema && !reader->schema.plain)
        avro_schema_parse(reader->task, value, reader->query, &reader->schema);
    if (is_codec)
        reader->codec = avro_codec_named(reader->task, value);
    return task_ok(reader->task);
}

static bool read_header_entries(Reader *reader)
{
    int64_t total = 0;
    for (int64_t count; read_long(reader, &count) && count != 0;) {
        int64_t size_of_entries;
        if (count < -MOST_HEADER_ENTRIES || count > MOST_HEADER_ENTRIES ||
            total > MOST_HEADER_ENTRIES)
            return fail(reader->task, ERR_BAD_REQUEST, "its header has over %d entries",
                        MOST_HEADER_ENTRIES);
        if (count < 0 && !read_long(reader, &size_of_entries))
            return false;
        for (int64_t i = 0; i < larger(count, -count) && read_header_entry(reader); i++)
            total++;
    }
    return task_ok(reader->task);
}

static bool read_header(Reader *reader)
{
    Span bytes;
    if (!read_fixed(reader, strlen(MAGIC), &bytes))
        return false;
    if (!span_equal(bytes, span_of(MAGIC)))
        return fail(reader->task, ERR_BAD_REQUEST, "it is not an Avro file, or it is encrypted");
    if (!read_header_entries(reader) || !read_fixed(reader, SYNC_SIZE, &bytes))
        return false;
    memcpy(reader->sync, bytes.data, SYNC_SIZE);
    return reader->schema.plain || fail(reader->task, ERR_BAD_REQUEST, "it has no schema");
}

/* Nothing in the file says which form it has, and older releases of Java wrote the plain one. */
static const AvroType *type_of_block(const Reader *reader, Span block, int64_t count)
{
    const AvroType *with_lengths = reader->is_from_java ? reader->schema.with_lengths : NULL;
    while (with_lengths && count > 0 && avro_take_value(&block, with_lengths, AVRO_NO_SLOTS))
        count--;
    return with_lengths && count == 0 && block.size == 0 ? with_lengths : reader->schema.plain;
}

static bool visit_record(Task *outer, const AvroQuery *query, const AvroType *type, Span *input,
                         AvroValue *values)
{
    memset(values, 0, query->field_count * sizeof *values);
    if (!avro_take_value(input, type, (AvroSlots){values, query->field_count}))
        return fail(outer, ERR_BAD_REQUEST, "a record is cut short, or does not fit the schema");
    Task task;
    task_begin_inner(&task, outer);
    query->visit(&task, values, query->context);
    return task_end_inner(&task);
}

static bool visit_block(Task *task, const Reader *reader, Span block, int64_t count)
{
    AvroValue *values = task_alloc(task, reader->query->field_count, sizeof *values);
    const AvroSource *source = reader->source;
    if (!values || !source->keep_going(task, source->context) ||
        !reader->codec(task, block, AVRO_LARGEST_BLOCK, &block))
        return false;
    if (count < 0 || (uint64_t)count > block.size)
        return fail(task, ERR_BAD_REQUEST, "a block of %zu bytes declares %lld records", block.size,
                    (long long)count);
    const AvroType *type = type_of_block(reader, block, count);
    for (; count > 0; count--) {
        if ((count % RECORDS_BETWEEN_CHECKS == 0 && !source->keep_going(task, source->context)) ||
            !visit_record(task, reader->query, type, &block, values))
            return false;
    }
    return block.size == 0 ||
           fail(task, ERR_BAD_REQUEST, "a block has more bytes than its records");
}

static bool read_block(Reader *reader)
{
    int64_t count;
    Span block;
    if (!read_long(reader, &count) || !read_sized(reader, AVRO_LARGEST_BLOCK, SYNC_SIZE, &block))
        return false;
    block.size -= SYNC_SIZE;
    if (memcmp(block.data + block.size, reader->sync, SYNC_SIZE) != 0)
        return fail(reader->task, ERR_BAD_REQUEST, "a block does not end in the file's marker");

    Task task;
    task_begin_inner(&task, reader->task);
    visit_block(&task, reader, block, count);
    return task_end_inner(&task);
}

bool avro_read(Task *outer, const AvroSource *source, const AvroQuery *query)
{
    Task task;
    task_begin_inner(&task, outer);
    Reader reader = {
        .task = &task, .source = source, .query = query, .window = buffer_new(&task.arena)};
    reader.codec = avro_codec_named(&task, span_of("null"));
    if (buffer_reserve(&reader.window, 1) && read_header(&reader)) {
        while (fill(&reader, 1) && unread(&reader).size > 0 && read_block(&reader))
            continue;
    }
    return task_end_inner(&task);
}
