/* What people type: configuration files, flags, times, durations, sizes and names. */
#include "base/clock.h"
#include "base/moment.h"
#include "base/options.h"
#include "base/quote.h"
#include "base/units.h"
#include "catalog/names.h"
#include "fuzz.h"

static bool load(Task *task, TextList arguments)
{
    Options options;
    if (!options_load(task, FOR_SERVE, arguments, &options))
        return false;
    require(options.max_body_size > 0 && options.request_timeout > 0 && options.listen);
    for (const Options *profile = options.next_section; profile; profile = profile->next_section)
        require(*profile->section);
    return true;
}

static bool read_config(Task *task, Span input)
{
    const char *arguments[] = {"--config", fuzz_write_file(task, "icekeel.conf", input)};
    return load(task, (TextList){arguments, COUNT_OF(arguments)});
}

/* One on each line. A --config among them could name any file of this machine. */
static bool read_flags(Task *task, Span input)
{
    if (strcasestr(task_copy_text(task, input), "config") || memchr(input.data, 0, input.size))
        return fail(task, ERR_BAD_REQUEST, "It is left to the reader of configuration files");
    return load(task, fuzz_lines_until_gap(task, &input));
}

static bool read_time(Task *task, Span input)
{
    int64_t moment;
    int64_t again;
    if (!moment_from_text(task, fuzz_line(task, &input), "--to", &moment))
        return false;
    require(moment >= 0);
    require(moment_from_text(task, moment_as_text(task, moment), "--to", &again));
    require(again == moment);
    return true;
}

static bool read_duration(Task *task, Span input)
{
    int64_t ticks;
    int64_t again;
    if (!duration_from_text(fuzz_line(task, &input), &ticks))
        return fail(task, ERR_BAD_REQUEST, "It is no duration");
    require(ticks >= 0 && duration_from_text(duration_as_text(task, ticks), &again));
    require(again == ticks - ticks % MILLISECOND);
    return true;
}

static bool read_size(Task *task, Span input)
{
    int64_t bytes;
    if (!size_from_text(fuzz_line(task, &input), &bytes))
        return fail(task, ERR_BAD_REQUEST, "It is no size");
    require(bytes >= 0);
    return true;
}

static void require_printable(const char *text)
{
    for (uint32_t code; *text; text += utf8_decode(text, &code))
        require(utf8_decode(text, &code) > 0 && !unicode_is_control(code));
}

static bool read_name(Task *task, Span input)
{
    const char *text = fuzz_line(task, &input);
    require_printable(quote_printable(task, text));
    require_printable(quote_shell_word(task, text));
    require(json_is_string(json_text(text)));

    Identifier name;
    Identifier again;
    if (!identifier_from_text(task, text, &name))
        return false;
    require(*name.namespace_path && *name.name);
    require(
        identifier_from_text(task, name_as_typed(task, name.namespace_path, name.name), &again));
    require(text_equal(again.namespace_path, name.namespace_path));
    require(text_equal(again.name, name.name));
    return true;
}

TARGET("typed", {"config", read_config}, {"flags", read_flags}, {"time", read_time},
       {"duration", read_duration}, {"size", read_size}, {"name", read_name})
