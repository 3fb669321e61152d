#include "base/options.h"

#include <assert.h>
#include <ctype.h>
#include <ini.h>

#include "base/text_input.h"
#include "base/units.h"

#define NO_BREAK_SPACE "\xC2\xA0"
#define LARGEST_FILE MIB

typedef enum {
    Text,
    List,
    Switch,
    Count,
    Size,
    Duration
} OptionType;

typedef struct {
    OptionType type;
    CommandSet commands;
    const char *field;
    size_t offset;
    const char *placeholder;
    const char *fallback;
    const char *highest;
    const char *help;
} Option;

static const Option table[] = {
#define AS_ROW(type, field, commands, ...) \
    {type, commands, #field, offsetof(Options, field), __VA_ARGS__},
    OPTIONS(AS_ROW)
#undef AS_ROW
};

typedef struct {
    Task *task;
    CommandSet command;
    Options *options;
} Loader;

static int as_flag_letter(int letter)
{
    return letter == '_' ? '-' : letter;
}

static int as_field_letter(int letter)
{
    return letter == '-' ? '_' : tolower(letter);
}

static const Option *find_option(Task *task, const char *name)
{
    const char *field = text_convert(task, name, as_field_letter);
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        if (text_equal(table[i].field, field))
            return &table[i];
    }
    return NULL;
}

static bool set_number(Task *task, const Option *option, const char *origin, const char *text,
                       int64_t *value)
{
    static const struct {
        bool (*parse)(const char *, int64_t *);
        const char *expected;
    } forms[] = {
        [Count] = {text_to_int, "a whole number"},
        [Size] = {size_from_text, "a size such as 64MiB"},
        [Duration] = {duration_from_text, "a time with its unit, such as 30s, 10m or 7d"},
    };

    int64_t lowest = option->commands & MAY_BE_ZERO ? 0 : 1;
    assert(forms[option->type].parse);
    if (!forms[option->type].parse(text, value) || *value < lowest)
        return fail(task, ERR_BAD_REQUEST, "%s must be %s, %s, not '%s'", origin,
                    forms[option->type].expected, lowest ? "above 0" : "0 or more", text);

    int64_t highest;
    if (option->highest && forms[option->type].parse(option->highest, &highest) && *value > highest)
        return fail(task, ERR_BAD_REQUEST, "%s may be at most %s", origin, option->highest);
    return true;
}

static void add_to_list(Task *task, TextList *list, const char *text)
{
    size_t size = list->count * sizeof *list->items;
    const char **items = arena_grow(&task->arena, list->items, size, size + sizeof *items);
    if (items) {
        items[list->count] = text;
        *list = (TextList){items, list->count + 1};
    }
}

/* `origin` names the flag, variable or key in an error. */
static bool set_option(Loader *loader, const Option *option, OptionSource source,
                       const char *origin, const char *text)
{
    Task *task = loader->task;
    OptionSource *set_by = &loader->options->sources[option - table];
    if (*set_by != FROM_NOWHERE && *set_by != source)
        return true;
    *set_by = source;

    void *field = (char *)loader->options + option->offset;
    switch (option->type) {
    case Text:
        *(const char **)field = task_copy_text(task, span_of(text));
        break;
    case List:
        add_to_list(task, field, task_copy_text(task, span_of(text)));
        break;
    case Switch:
        if (!text_to_bool(text, field))
            return fail(task, ERR_BAD_REQUEST, "%s must be true or false, not '%s'", origin, text);
        break;
    default:
        return set_number(task, option, origin, text, field);
    }
    return task_ok(task);
}

/* A shell's $(cat FILE) drops the LF of a line's end, but not the CR before it. */
static const char *without_return(Task *task, const char *value)
{
    return task_copy_text(task, (Span){value, strlen(value) - text_ends_with(value, "\r")});
}

static bool read_flags(Loader *loader, TextList arguments)
{
    Task *task = loader->task;
    bool flags_have_ended = false;
    for (size_t i = 0; i < arguments.count; i++) {
        const char *argument = arguments.items[i];
        if (!flags_have_ended && text_equal(argument, "--")) {
            flags_have_ended = true;
            continue;
        }
        if ((*argument != '-' || flags_have_ended) && (loader->command & TAKING_OPERANDS)) {
            add_to_list(task, &loader->options->operands, argument);
            continue;
        }
        if (!text_starts_with(argument, "--"))
            return fail(task, ERR_BAD_REQUEST, "unexpected argument '%s'", argument);

        const char *flag = task_copy_text(task, (Span){argument, strcspn(argument, "=")});
        const Option *option = task_ok(task) ? find_option(task, flag + 2) : NULL;
        if (!option || !(option->commands & loader->command))
            return fail(task, ERR_BAD_REQUEST, "unknown option %s", flag);

        const char *value = "true";
        if (strchr(argument, '='))
            value = strchr(argument, '=') + 1;
        else if (option->type != Switch && i + 1 < arguments.count)
            value = arguments.items[++i];
        else if (option->type != Switch)
            return fail(task, ERR_BAD_REQUEST, "%s needs a value", flag);

        if (!set_option(loader, option, FROM_FLAG, flag, without_return(task, value)))
            return false;
    }
    return true;
}

static bool read_variable(Loader *loader, const Option *option)
{
    Task *task = loader->task;
    const char *name = task_format(task, "ICEKEEL_%s", text_convert(task, option->field, toupper));
    const char *value = text_from_variable(task, name);
    if (!value)
        return true;

    TextList values = option->type == List ? text_split(task, value, ',') : (TextList){&value, 1};
    for (size_t i = 0; i < values.count; i++)
        set_option(loader, option, FROM_VARIABLE, name, text_trim(task, span_of(values.items[i])));
    return task_ok(task);
}

static const char *without_quotes(Task *task, const char *origin, const char *value)
{
    size_t length = strlen(value);
    if (value[0] != '"' && value[0] != '\'')
        return value;
    if (length >= 2 && value[length - 1] == value[0])
        return task_copy_text(task, (Span){value + 1, length - 2});
    fail(task, ERR_BAD_REQUEST,
         "%s: its quote is not closed; even in quotes, # or ; after a space starts a comment",
         origin);
    return "";
}

static Options *find_section(Loader *loader, const char *heading)
{
    static Pattern form = {.source = "^ *profile +([a-z0-9_.-]+) *$"};

    const char *name;
    if (!text_match(loader->task, &form, heading, &name, 1) || text_equal(name, "default")) {
        fail(loader->task, ERR_BAD_REQUEST,
             "%s: unknown section [%s]; only [profile NAME] is known, and the default profile's "
             "keys come before any section",
             loader->options->config, heading);
        return NULL;
    }
    Options **link = &loader->options->next_section;
    while (*link && !text_equal((*link)->section, name))
        link = &(*link)->next_section;
    if (!*link && (*link = task_alloc(loader->task, 1, sizeof **link)))
        (*link)->section = name;
    return *link;
}

static int read_file_entry(void *context, const char *section, const char *name, const char *value)
{
    Loader *loader = context;
    Task *task = loader->task;
    const char *path = loader->options->config;

    if (strstr(name, NO_BREAK_SPACE) || strstr(value, NO_BREAK_SPACE))
        return fail(task, ERR_BAD_REQUEST,
                    "%s: the line of '%s' has a no-break space (U+00A0); use a plain one", path,
                    name);

    const Option *option = find_option(task, name);
    if (!option)
        return fail(task, ERR_BAD_REQUEST, "%s: unknown key '%s'", path, name);

    Loader target = {task, loader->command,
                     *section ? find_section(loader, section) : loader->options};
    if (!target.options)
        return false;
    if (*section && !(option->commands & IN_PROFILES))
        return fail(task, ERR_BAD_REQUEST, "%s: '%s' is not a key of a profile; put it before [%s]",
                    path, name, section);

    /* One file may serve several commands. */
    if (!(option->commands & loader->command))
        return true;
    const char *origin = task_format(task, "%s: %s", path, name);
    return set_option(&target, option, FROM_FILE, origin, without_quotes(task, origin, value));
}

/* Such a file is one line to the parser, and all of it a comment if it starts with one. */
static bool has_lone_return(const char *text)
{
    for (const char *at = strchr(text, '\r'); at; at = strchr(at, '\r')) {
        at += strspn(at, "\r");
        if (*at && *at != '\n')
            return true;
    }
    return false;
}

static bool read_file(Loader *loader)
{
    Task *task = loader->task;
    const char *path = loader->options->config;
    if (!path)
        return true;

    const char *text = text_from_file(task, ERR_BAD_REQUEST, path, LARGEST_FILE);
    if (!text)
        return false;
    if (has_lone_return(text))
        return fail(task, ERR_BAD_REQUEST, "%s: lines must end in LF or CRLF, not in CR alone",
                    path);

    ini_max_line = LARGEST_FILE;
    ini_allow_multiline = false;
    ini_inline_comment_prefixes = (char *)"#;";
    int faulty_line = ini_parse_string(text, read_file_entry, loader);
    return faulty_line == 0 ||
           fail(task, ERR_BAD_REQUEST, "%s, line %d: expected name = value", path, faulty_line);
}

bool options_load(Task *task, CommandSet command, TextList arguments, Options *options)
{
    *options = (Options){0};
    Loader loader = {.task = task, .command = command, .options = options};

    if (!read_flags(&loader, arguments))
        return false;
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        if ((table[i].commands & command) && !read_variable(&loader, &table[i]))
            return false;
    }
    if (!read_file(&loader))
        return false;
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        if (table[i].fallback)
            set_option(&loader, &table[i], FROM_DEFAULT, table[i].field, table[i].fallback);
    }
    return task_ok(task);
}

OptionSource options_source(const Options *options, const void *field)
{
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        if ((const char *)options + table[i].offset == field)
            return options->sources[i];
    }
    return FROM_NOWHERE;
}

bool require_option(Task *task, const char *value, const char *flag)
{
    return (value && *value) || fail(task, ERR_BAD_REQUEST, "--%s is required", flag);
}

void options_print_help(FILE *output, CommandSet command)
{
    for (const Option *option = table; option < table + COUNT_OF(table); option++) {
        if (!(option->commands & command))
            continue;
        fputs("  --", output);
        for (const char *letter = option->field; *letter; letter++)
            fputc(as_flag_letter(*letter), output);
        if (option->placeholder)
            fprintf(output, " %s", option->placeholder);
        if (option->fallback && option->type != Switch)
            fprintf(output, " (default %s)", option->fallback);
        fprintf(output, "\n      %s\n", option->help);
    }
}
