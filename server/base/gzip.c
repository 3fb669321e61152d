#include "base/gzip.h"

#define ZLIB_CONST
#include <limits.h>
#include <zlib.h>

#include "base/buffer.h"

enum {
    GZIP_WINDOW = 16 + MAX_WBITS,
    DEFAULT_MEMORY_LEVEL = 8,
    STEP = 16 * 1024
};

/* Runs one step of zlib into the free room of `output`, and returns its status. */
static int run_step(z_stream *stream, int (*step)(z_stream *, int), int flush, Buffer *output)
{
    if (!buffer_reserve(output, STEP))
        return Z_MEM_ERROR;
    stream->next_out = (Bytef *)output->data + output->size;
    stream->avail_out = STEP;
    int status = step(stream, flush);
    output->size += STEP - stream->avail_out;
    return status;
}

static bool begin_input(Task *task, z_stream *stream, Span input)
{
    *stream = (z_stream){.next_in = (const Bytef *)input.data, .avail_in = (uInt)input.size};
    return input.size <= UINT_MAX || fail(task, ERR_TOO_LARGE, "gzip input is over 4 GiB");
}

bool gzip_has_magic(Span bytes)
{
    return bytes.size >= 2 && memcmp(bytes.data, "\x1F\x8B", 2) == 0;
}

bool gzip_compress(Task *task, Span plain, Span *compressed)
{
    z_stream stream;
    if (!begin_input(task, &stream, plain))
        return false;
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, DEFAULT_MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return fail_without_memory(task);

    Buffer output = buffer_new(&task->arena);
    int status = Z_OK;
    while (status == Z_OK)
        status = run_step(&stream, deflate, Z_FINISH, &output);
    deflateEnd(&stream);

    *compressed = buffer_span(&output);
    return status == Z_STREAM_END || fail_without_memory(task);
}

static bool decompress(Task *task, int window, Span compressed, size_t limit, Span *plain)
{
    z_stream stream;
    if (!begin_input(task, &stream, compressed))
        return false;
    if (inflateInit2(&stream, window) != Z_OK)
        return fail_without_memory(task);

    Buffer output = buffer_new(&task->arena);
    int status = Z_OK;
    while (status == Z_OK && output.size <= limit) {
        status = run_step(&stream, inflate, Z_NO_FLUSH, &output);
        /* A gzip file may be several members in a row. */
        if (status == Z_STREAM_END && stream.avail_in > 0 && window == GZIP_WINDOW)
            status = inflateReset(&stream);
    }
    inflateEnd(&stream);

    *plain = buffer_span(&output);
    if (output.size > limit)
        return fail(task, ERR_TOO_LARGE, "it is over %zu bytes when decompressed", limit);
    if (status == Z_MEM_ERROR)
        return fail_without_memory(task);
    return status == Z_STREAM_END || fail(task, ERR_BAD_REQUEST, "it is not complete %s data",
                                          window == GZIP_WINDOW ? "gzip" : "deflate");
}

bool gzip_decompress(Task *task, Span compressed, size_t limit, Span *plain)
{
    return decompress(task, GZIP_WINDOW, compressed, limit, plain);
}

bool deflate_decompress(Task *task, Span compressed, size_t limit, Span *plain)
{
    return decompress(task, -MAX_WBITS, compressed, limit, plain);
}
