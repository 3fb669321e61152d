/* Manifest lists and manifests. An input is either a whole file, or a schema on one line followed
 * by a count of records and their bytes, which is put into a file here. The second form gives
 * mutations a schema that they can change without its length. */
#include <snappy-c.h>
#include <zlib.h>

#include "base/gzip.h"
#include "base/zstandard.h"
#include "fuzz.h"
#include "iceberg/manifest.h"
#include "iceberg/partition_value.h"

#define SYNC "0123456789abcdef"

enum {
    GZIP_HEADER_SIZE = 10,
    SMALL_FETCH = 61
};

typedef struct {
    Span file;
    size_t fetch_size;
    Buffer seen; /* a line for each entry */
    const PartitionSpec *spec;
    const Schema *schema;
} Reading;

typedef bool (*ReadFile)(Task *task, const AvroSource *source, Reading *reading);

static bool fetch(Task *task, size_t offset, Span *bytes, bool *is_last, void *context)
{
    (void)task;
    const Reading *reading = context;
    require(offset <= reading->file.size);
    size_t left = reading->file.size - offset;
    *is_last = left <= reading->fetch_size;
    *bytes = (Span){reading->file.data + offset, *is_last ? left : reading->fetch_size};
    return true;
}

/* A few compressed bytes may rightly hold millions of entries. */
static bool keep_going(Task *task, void *context)
{
    return ((const Reading *)context)->seen.size < MIB || fail(task, ERR_TOO_LARGE, "Enough");
}

static bool note(Task *task, const char *location, int64_t size, void *context)
{
    require(*location && text_is_utf8(location));
    buffer_append_text(&((Reading *)context)->seen,
                       task_format(task, "%s %lld\n", location, (long long)size));
    return true;
}

static bool read_list(Task *task, const AvroSource *source, Reading *reading)
{
    return manifest_list_read(task, source, &(FileVisitor){note, reading});
}

static bool note_content(Task *task, const ContentFile *file, void *context)
{
    Reading *reading = context;
    const char *name = partition_name(task, reading->spec, reading->schema, file->partition);
    require(text_is_utf8(name));
    for (size_t i = 0; i < reading->spec->count; i++) {
        const Transform *transform = &reading->spec->fields[i].transform;
        partition_value_coarser(transform->kind,
                                &schema_field(reading->schema, transform->source_id)->type,
                                file->partition[i].number);
    }
    return note(task, task_format(task, "%s %s", file->location, name), file->size, context);
}

static Node parsed(Task *task, const char *json)
{
    return node_root(task, json_parse(task, span_of(json), "The table"), "");
}

static void choose_table(Task *task, Reading *reading)
{
    Node schema =
        parsed(task, "{\"type\":\"struct\",\"fields\":["
                     "{\"id\":1,\"name\":\"at\",\"required\":false,\"type\":\"timestamp\"},"
                     "{\"id\":2,\"name\":\"kind\",\"required\":false,\"type\":\"string\"},"
                     "{\"id\":3,\"name\":\"done\",\"required\":false,\"type\":\"boolean\"}]}");
    Node spec =
        parsed(task, "{\"fields\":[{\"source-id\":1,\"name\":\"day\",\"transform\":\"day\"},"
                     "{\"source-id\":2,\"name\":\"kind\",\"transform\":\"identity\"},"
                     "{\"source-id\":3,\"name\":\"done\",\"transform\":\"identity\"},"
                     "{\"source-id\":1,\"name\":\"hour\",\"transform\":\"hour\"},"
                     "{\"source-id\":1,\"name\":\"month\",\"transform\":\"month\"}]}");
    reading->schema = schema_parse(&schema, 1);
    reading->spec = partition_spec_parse(&spec);
    require(reading->schema && reading->spec);
}

static bool read_manifest(Task *task, const AvroSource *source, Reading *reading, bool has_deletes)
{
    choose_table(task, reading);
    Manifest manifest = {.has_deletes = has_deletes, .sequence_number = 1};
    return manifest_read(task, source, &(FileVisitor){note, reading}) &&
           manifest_read_entries(task, source, &manifest, reading->spec,
                                 &(ContentVisitor){note_content, reading});
}

static bool read_data(Task *task, const AvroSource *source, Reading *reading)
{
    return read_manifest(task, source, reading, false);
}

static bool read_deletes(Task *task, const AvroSource *source, Reading *reading)
{
    return read_manifest(task, source, reading, true);
}

/* All that a caller could tell of the file: its entries, and any error. */
static const char *outcome_of(Task *task, ReadFile read_file, Span file, size_t fetch_size)
{
    Reading reading = {.file = file, .fetch_size = fetch_size, .seen = buffer_new(&task->arena)};
    if (!read_file(task, &(AvroSource){fetch, keep_going, &reading}, &reading)) {
        require(task->error.kind == ERR_BAD_REQUEST || task->error.kind == ERR_TOO_LARGE);
        buffer_append_text(&reading.seen, task->error.message);
    }
    return buffer_text(&reading.seen);
}

/* The second file holds the same records, and comes in small parts. */
static bool read_alike(Task *task, ReadFile read_file, Span file, Span other)
{
    const char *outcome = outcome_of(task, read_file, file, SIZE_MAX);
    Error error = task_take_error(task);
    require(text_equal(outcome_of(task, read_file, other, SMALL_FETCH), outcome));
    require(task_take_error(task).kind == error.kind);
    return task_adopt_error(task, &error);
}

static void append_count(Buffer *out, size_t count)
{
    for (count *= 2; count > 0x7F; count >>= 7)
        buffer_append_char(out, (char)(count | 0x80));
    buffer_append_char(out, (char)count);
}

static void append_sized(Buffer *out, Span bytes)
{
    append_count(out, bytes.size);
    buffer_append(out, bytes);
}

static Span with_snappy(Task *task, Span plain)
{
    size_t size = snappy_max_compressed_length(plain.size);
    char *data = task_alloc(task, size + 4, 1);
    require(snappy_compress(plain.data, plain.size, data, &size) == SNAPPY_OK);
    uLong checksum = crc32_z(0, (const Bytef *)plain.data, plain.size);
    for (int shift = 24; shift >= 0; shift -= 8)
        data[size++] = (char)(checksum >> shift);
    return (Span){data, size};
}

static Span compressed(Task *task, const char *codec, Span plain)
{
    Span block = plain;
    if (text_equal(codec, "snappy"))
        return with_snappy(task, plain);
    if (text_equal(codec, "zstandard"))
        require(zstandard_compress(task, plain, &block));
    if (text_equal(codec, "deflate")) {
        require(gzip_compress(task, plain, &block));
        return (Span){block.data + GZIP_HEADER_SIZE, block.size - GZIP_HEADER_SIZE};
    }
    return block;
}

static Span make_file(Task *task, const char *codec, Span schema, size_t count, Span records)
{
    Buffer out = buffer_new(&task->arena);
    buffer_append_text(&out, "Obj\001");
    append_count(&out, 2);
    append_sized(&out, span_of("avro.schema"));
    append_sized(&out, schema);
    append_sized(&out, span_of("avro.codec"));
    append_sized(&out, span_of(codec));
    append_count(&out, 0);
    buffer_append_text(&out, SYNC);
    append_count(&out, count);
    append_sized(&out, compressed(task, codec, records));
    buffer_append_text(&out, SYNC);
    return buffer_span(&out);
}

static bool read_input(Task *task, ReadFile read_file, Span input)
{
    static const char *const codecs[] = {"deflate", "snappy", "zstandard"};

    Span schema;
    if (input.size == 0 || *input.data != '{' || !text_next_line(&input, &schema) || !input.size)
        return read_alike(task, read_file, input, input);
    size_t count = (unsigned char)*input.data;
    Span records = {input.data + 1, input.size - 1};
    const char *codec = codecs[records.size % COUNT_OF(codecs)];
    return read_alike(task, read_file, make_file(task, "null", schema, count, records),
                      make_file(task, codec, schema, count, records));
}

static bool take_list(Task *task, Span input)
{
    return read_input(task, read_list, input);
}

static bool take_data(Task *task, Span input)
{
    return read_input(task, read_data, input);
}

static bool take_deletes(Task *task, Span input)
{
    return read_input(task, read_deletes, input);
}

TARGET("avro", {"manifest list", take_list}, {"data manifest", take_data},
       {"delete manifest", take_deletes})
