/* Manifest lists and manifests. An input is either a whole file, or a schema on one line followed
 * by a count of records and their bytes, which is put into a file here. The second form gives
 * mutations a schema that they can change without its length. */
#include <snappy-c.h>
#include <zlib.h>

#include "base/gzip.h"
#include "base/zstandard.h"
#include "iceberg/avro_encoding.h"
#include "iceberg/partition_value.h"
#include "planning.h"

#define SYNC "0123456789abcdef"

enum {
    GZIP_HEADER_SIZE = 10,
    SMALL_FETCH = 61
};

typedef enum {
    MANIFEST_LIST,
    DATA_MANIFEST,
    DELETE_MANIFEST
} FileKind;

typedef struct {
    Span file;
    size_t fetch_size;
    Buffer seen; /* a line for each entry */
    size_t count;
} Reading;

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
    Reading *reading = context;
    require(*location && text_is_utf8(location));
    buffer_append_text(&reading->seen, task_format(task, "%s %lld\n", location, (long long)size));
    reading->count++;
    return true;
}

/* As backups and clean-ups read it. Any error ends `seen`. */
static Reading list_files(Task *task, FileKind kind, Span file, size_t fetch_size)
{
    Reading reading = {file, fetch_size, buffer_new(&task->arena), 0};
    AvroSource source = {fetch, keep_going, &reading};
    FileVisitor visitor = {note, &reading};
    if (!(kind == MANIFEST_LIST ? manifest_list_read : manifest_read)(task, &source, &visitor)) {
        require(task->error.kind == ERR_BAD_REQUEST || task->error.kind == ERR_TOO_LARGE);
        buffer_append_text(&reading.seen, task->error.message);
    }
    return reading;
}

typedef struct {
    const PartitionSpec *spec;
    const Schema *schema;
} Layout;

/* As a health report reads it. */
static bool name_partition(Task *task, const ContentFile *file, void *context)
{
    const Layout *layout = context;
    require(text_is_utf8(partition_name(task, layout->spec, layout->schema, file->partition)));
    for (size_t i = 0; i < layout->spec->count; i++) {
        const Transform *transform = &layout->spec->fields[i].transform;
        const Field *source = schema_field(layout->schema, transform->source_id);
        partition_value_coarser(transform->kind, &source->type, file->partition[i].number);
    }
    return true;
}

/* Planning may refuse more than the other readers do, but must never see fewer files. */
static bool plan_manifest(Scan *scan, const AvroSource *source, Manifest manifest, size_t count)
{
    Layout layout = {scan_spec(scan, manifest.spec_id)->type.spec, scan->current_schema};
    size_t planned;
    if (!manifest_read_entries(scan->task, source, &manifest, layout.spec,
                               &(ContentVisitor){name_partition, &layout}) ||
        !planning_take_manifest(scan, source, &manifest, &planned))
        return false;
    require(planned == count);
    return true;
}

/* A manifest is taken with the first spec that it suits. */
static bool plan(Task *task, FileKind kind, Reading *reading)
{
    Scan *scan = planning_begin(task);
    AvroSource source = {fetch, keep_going, reading};
    size_t planned;
    if (kind == MANIFEST_LIST) {
        bool is_planned = planning_take_list(scan, &source, &planned);
        require(!is_planned || planned == reading->count);
        return is_planned;
    }

    Manifest manifest = {.has_deletes = kind == DELETE_MANIFEST, .sequence_number = 1};
    for (; manifest.spec_id < SPEC_COUNT - 1; manifest.spec_id++) {
        if (plan_manifest(scan, &source, manifest, reading->count))
            return true;
        fuzz_take_refusal(task);
    }
    return plan_manifest(scan, &source, manifest, reading->count);
}

/* The second file holds the same records, and comes in small parts. */
static bool read_alike(Task *task, FileKind kind, Span file, Span other)
{
    Reading whole = list_files(task, kind, file, SIZE_MAX);
    Error error = task_take_error(task);
    Reading in_parts = list_files(task, kind, other, SMALL_FETCH);
    require(task_take_error(task).kind == error.kind);
    require(span_equal(buffer_span(&whole.seen), buffer_span(&in_parts.seen)));
    return task_adopt_error(task, &error) && plan(task, kind, &whole);
}

static void append_sized(Buffer *out, Span bytes)
{
    avro_append_long(out, (int64_t)bytes.size);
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

static Span make_file(Task *task, const char *codec, Span schema, int count, Span records)
{
    Buffer out = buffer_new(&task->arena);
    buffer_append_text(&out, "Obj\001");
    avro_append_long(&out, 2);
    append_sized(&out, span_of("avro.schema"));
    append_sized(&out, schema);
    append_sized(&out, span_of("avro.codec"));
    append_sized(&out, span_of(codec));
    avro_append_long(&out, 0);
    buffer_append_text(&out, SYNC);
    avro_append_long(&out, count);
    append_sized(&out, compressed(task, codec, records));
    buffer_append_text(&out, SYNC);
    return buffer_span(&out);
}

static bool read_input(Task *task, FileKind kind, Span input)
{
    static const char *const codecs[] = {"deflate", "snappy", "zstandard"};

    Span schema;
    if (input.size == 0 || *input.data != '{' || !text_next_line(&input, &schema) || !input.size)
        return read_alike(task, kind, input, input);
    int count = (unsigned char)*input.data;
    Span records = {input.data + 1, input.size - 1};
    const char *codec = codecs[records.size % COUNT_OF(codecs)];
    return read_alike(task, kind, make_file(task, "null", schema, count, records),
                      make_file(task, codec, schema, count, records));
}

static bool take_list(Task *task, Span input)
{
    return read_input(task, MANIFEST_LIST, input);
}

static bool take_data(Task *task, Span input)
{
    return read_input(task, DATA_MANIFEST, input);
}

static bool take_deletes(Task *task, Span input)
{
    return read_input(task, DELETE_MANIFEST, input);
}

TARGET("avro", {"manifest list", take_list}, {"data manifest", take_data},
       {"delete manifest", take_deletes})
