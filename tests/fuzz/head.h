/* A request's head, without a connection. The linker puts this in the place of libmicrohttpd's
 * lookups, so that the code above them runs as it is. */
#pragma once

#include "http/exchange.h"

/* Takes "METHOD TARGET", headers and an empty line off the front; the rest is the body. The
 * exchange's task is an inner one, which the caller ends with task_end_inner(). */
void head_begin_exchange(Task *outer, Span input, Exchange *exchange);
