#pragma once

#include "base/task.h"

bool gzip_has_magic(Span bytes);
bool gzip_compress(Task *task, Span plain, Span *compressed);

/* Fails with ERR_TOO_LARGE as soon as the output passes `limit` bytes. */
bool gzip_decompress(Task *task, Span compressed, size_t limit, Span *plain);

/* The same for a bare deflate stream. It ignores what Python's writers leave after the end. */
bool deflate_decompress(Task *task, Span compressed, size_t limit, Span *plain);
