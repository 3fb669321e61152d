#include "iceberg/avro_codec.h"

#include <snappy-c.h>
#include <zlib.h>

#include "base/gzip.h"
#include "base/zstandard.h"

enum {
    CHECKSUM_SIZE = 4
};

static bool fail_too_large(Task *task, size_t limit)
{
    return fail(task, ERR_TOO_LARGE, "a block is over %zu bytes when decompressed", limit);
}

static bool leave_as_is(Task *task, Span compressed, size_t limit, Span *plain)
{
    *plain = compressed;
    return compressed.size <= limit || fail_too_large(task, limit);
}

static bool has_checksum(Span plain, const char *stored)
{
    uint32_t checksum = 0;
    for (size_t i = 0; i < CHECKSUM_SIZE; i++)
        checksum = checksum << 8 | (unsigned char)stored[i];
    return crc32_z(0, (const Bytef *)plain.data, plain.size) == checksum;
}

static bool decompress_snappy(Task *task, Span compressed, size_t limit, Span *plain)
{
    size_t size;
    size_t body_size = compressed.size - CHECKSUM_SIZE;
    if (compressed.size < CHECKSUM_SIZE ||
        snappy_uncompressed_length(compressed.data, body_size, &size) != SNAPPY_OK)
        return fail(task, ERR_BAD_REQUEST, "a block is not snappy data");
    if (size > limit)
        return fail_too_large(task, limit);

    char *data = arena_alloc(&task->arena, size);
    *plain = (Span){data, size};
    if (!data || snappy_uncompress(compressed.data, body_size, data, &size) != SNAPPY_OK ||
        !has_checksum(*plain, compressed.data + body_size))
        return fail(task, ERR_BAD_REQUEST, "a block's snappy data is damaged");
    return true;
}

AvroCodec avro_codec_named(Task *task, Span name)
{
    static const struct {
        const char *name;
        AvroCodec codec;
    } codecs[] = {
        {"null", leave_as_is},
        {"deflate", deflate_decompress},
        {"snappy", decompress_snappy},
        {"zstandard", zstandard_decompress},
    };

    for (size_t i = 0; i < COUNT_OF(codecs); i++) {
        if (span_equal(span_of(codecs[i].name), name))
            return codecs[i].codec;
    }
    fail(task, ERR_BAD_REQUEST, "its codec '%.*s' is not supported",
         (int)smaller((int64_t)name.size, 100), name.data);
    return NULL;
}
