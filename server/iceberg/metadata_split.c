#include "iceberg/metadata_split.h"

#include "base/text_input.h"
#include "iceberg/stored_entry.h"

typedef struct {
    Task *task;
    const ReadOptions *options;
    const char *start;
    Span rest;
} Scanner;

static void advance(Scanner *scanner, size_t size)
{
    scanner->rest.data += size;
    scanner->rest.size -= size;
}

static void skip_space(Scanner *scanner)
{
    while (scanner->rest.size > 0 && *scanner->rest.data && strchr(" \t\r\n", *scanner->rest.data))
        advance(scanner, 1);
}

static bool accept(Scanner *scanner, char mark)
{
    skip_space(scanner);
    if (scanner->rest.size == 0 || *scanner->rest.data != mark)
        return false;
    advance(scanner, 1);
    return true;
}

static bool fail_syntax(Scanner *scanner, const char *expected)
{
    return fail(scanner->task, ERR_BAD_REQUEST, "it is not valid JSON: expected %s at byte %td",
                expected, scanner->rest.data - scanner->start);
}

static bool expect(Scanner *scanner, char mark)
{
    return accept(scanner, mark) || fail_syntax(scanner, (char[]){'\'', mark, '\'', '\0'});
}

static json_t *scan_value(Scanner *scanner, Task *owner, const char *what)
{
    size_t size;
    Span before = {scanner->start, scanner->rest.data - scanner->start};
    json_t *value = json_parse_start(owner, before, scanner->rest, what, &size);
    if (value)
        advance(scanner, size);
    return value;
}

static bool scan_entry(Scanner *scanner, ListId list, size_t index, Entry *entry)
{
    Task scratch;
    task_begin_inner(&scratch, scanner->task);

    const char *name = list_formats[list].name;
    Node array = node_root(&scratch, NULL, name);
    const char *start = scanner->rest.data;
    Node item = {&scratch, scan_value(scanner, &scratch, name), &array, NULL, index};
    if (item.json && stored_entry_parse(&item, list, scanner->options->max_type_depth, entry)) {
        /* Without a copy, the largest file that a commit can write fits into --request-memory. */
        Span stored = {start, scanner->rest.data - start};
        entry->json = span_equal(stored, entry->json)
                          ? stored
                          : span_of(task_copy_text(scanner->task, entry->json));
        if (entry->name)
            entry->name = task_copy_text(scanner->task, span_of(entry->name));
    }
    return task_end_inner(&scratch) && task_ok(scanner->task);
}

/* An entry is a whole object, so text that starts with its bytes holds exactly that entry. */
static bool take_known(Scanner *scanner, EntryList *known, Entry *entry)
{
    if (known->count == 0)
        return false;
    Span json = known->items->json;
    if (json.size > scanner->rest.size || memcmp(json.data, scanner->rest.data, json.size) != 0)
        return false;
    *entry = *known->items++;
    known->count--;
    advance(scanner, json.size);
    return true;
}

/* Entries were removed since the previous version: go on after this one. Since new entries come
 * last, nothing is known beyond one that is not found. */
static void skip_known_through(EntryList *known, const Entry *entry)
{
    while (known->count > 0) {
        known->count--;
        if (span_equal(known->items++->json, entry->json))
            return;
    }
}

static bool scan_list(Scanner *scanner, ListId list, EntryList *entries)
{
    const Metadata *previous = scanner->options->previous;
    EntryList known = previous ? previous->lists[list] : (EntryList){0};
    ListEditor editor = editor_new(scanner->task, (EntryList){0}, false);
    if (accept(scanner, ']'))
        return true;

    do {
        Entry entry = {0};
        skip_space(scanner);
        if (!take_known(scanner, &known, &entry)) {
            if (!scan_entry(scanner, list, editor.list.count, &entry))
                return false;
            skip_known_through(&known, &entry);
        }
        editor_append(&editor, entry);
    } while (accept(scanner, ','));

    *entries = editor_list(&editor);
    return expect(scanner, ']');
}

static ListId find_array(const char *name, RelationKind kind)
{
    for (ListId list = 0; list < LIST_COUNT; list++) {
        const ListFormat *format = &list_formats[list];
        if (!format->is_object && (format->kinds & kind) && text_equal(format->name, name))
            return list;
    }
    return LIST_COUNT;
}

static bool scan_member(Scanner *scanner, json_t *members, EntryList *lists)
{
    Task *task = scanner->task;
    Node key = node_root(task, scan_value(scanner, task, "a member's name"), "a member's name");
    const char *name = node_text(&key);
    if (!task_ok(task) || !expect(scanner, ':'))
        return false;
    if (json_object_get(members, name))
        return fail(task, ERR_BAD_REQUEST, "%.200s: appears twice", name);

    ListId list = find_array(name, scanner->options->kind);
    if (list != LIST_COUNT && accept(scanner, '[')) {
        json_object_set_new(members, name, json_true());
        return scan_list(scanner, list, &lists[list]);
    }

    json_t *value = scan_value(scanner, task, name);
    if (list != LIST_COUNT && !json_is_null(value))
        return fail(task, ERR_BAD_REQUEST, "%s: must be an array", name);
    json_object_set_new(members, name, value);
    return task_ok(task);
}

static bool scan_object(Scanner *scanner, json_t *members, EntryList *lists)
{
    if (!expect(scanner, '{'))
        return false;
    if (!accept(scanner, '}')) {
        do {
            if (!scan_member(scanner, members, lists))
                return false;
        } while (accept(scanner, ','));
        if (!expect(scanner, '}'))
            return false;
    }
    skip_space(scanner);
    return scanner->rest.size == 0 || fail_syntax(scanner, "the end");
}

json_t *metadata_split(Task *task, Span text, const ReadOptions *options, EntryList *lists)
{
    if (!text_check_encoding(task, ERR_BAD_REQUEST, text, "it"))
        return NULL;
    Scanner scanner = {task, options, text.data, text_without_bom(text)};
    json_t *members = json_object();
    return scan_object(&scanner, members, lists) && task_ok(task) ? members : NULL;
}
