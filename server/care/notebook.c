#include "care/notebook.h"

#include <stdlib.h>
#include <xxhash.h>

/* These also bound the work that one notebook gives the database. */
enum {
    SIGHTINGS_OF_A_CROWD = 1024,
    MOST_SIGHTINGS = 4096,
    MOST_FURTHER_PRINCIPALS = 2 * SIGHTINGS_KEPT, /* of the engines of one table */
    MOST_REFUSALS = 1000,
    RECOLLECTION_MS = 3600 * 1000
};

typedef struct Line {
    Sighting sighting;
    struct Line *next;
} Line;

/* What is noted of one table. */
typedef struct {
    const char *uuid;
    Line *lines;
    size_t engines, further_principals; /* each line counts as one or the other */
    char **refusals;                    /* a ring of REFUSALS_KEPT, from malloc() */
    size_t refusals_added;              /* also those that it has dropped since */
} TablePage;

static TablePage *first_page(const Notebook *notebook)
{
    return BUFFER_ITEMS(&notebook->pages, TablePage);
}

static size_t page_count(const Notebook *notebook)
{
    return BUFFER_COUNT(&notebook->pages, TablePage);
}

Notebook *notebook_new(void)
{
    Notebook *notebook = calloc(1, sizeof *notebook);
    if (notebook) {
        notebook->index = map_new(&notebook->arena);
        notebook->pages = buffer_new(&notebook->arena);
    }
    return notebook;
}

void notebook_free(Notebook *notebook)
{
    for (size_t i = 0; i < page_count(notebook); i++) {
        const TablePage *page = &first_page(notebook)[i];
        for (size_t place = 0; page->refusals && place < REFUSALS_KEPT; place++)
            free(page->refusals[place]);
    }
    arena_release(&notebook->arena);
    free(notebook);
}

static TablePage *find_page(const Notebook *notebook, const char *uuid)
{
    size_t place;
    return map_get(&notebook->index, key_of_name(uuid), &place) ? &first_page(notebook)[place]
                                                                : NULL;
}

static TablePage *add_page(Notebook *notebook, const char *uuid)
{
    TablePage page = {.uuid = arena_copy_optional(&notebook->arena, uuid)};
    size_t place = page_count(notebook);
    if (!page.uuid || !buffer_reserve(&notebook->pages, sizeof page) ||
        !map_put(&notebook->index, key_of_name(page.uuid), place))
        return NULL;
    buffer_append_item(&notebook->pages, &page);
    return &first_page(notebook)[place];
}

/* Of the same engine, and if possible of the same principal. */
static Sighting *find_closest(const TablePage *page, const Sighting *wanted)
{
    Sighting *closest = NULL;
    for (Line *line = page->lines; line; line = line->next) {
        Sighting *known = &line->sighting;
        if (!text_equal(known->client, wanted->client) ||
            !text_equal(known->engine, wanted->engine) ||
            !text_equal(known->engine_version, wanted->engine_version))
            continue;
        closest = known;
        if (text_equal(known->principal, wanted->principal))
            break;
    }
    return closest;
}

/* Principals have their own bound, so that they leave room for an engine that is new. */
static bool is_full(const TablePage *page, bool is_new_engine)
{
    return is_new_engine ? page->engines == SIGHTINGS_KEPT
                         : page->further_principals == MOST_FURTHER_PRINCIPALS;
}

static void merge(Sighting *known, const Sighting *later)
{
    known->could_name_engine |= later->could_name_engine;
    known->last_read_ms = larger(known->last_read_ms, later->last_read_ms);
    known->last_write_ms = larger(known->last_write_ms, later->last_write_ms);
    known->reported_commits += later->reported_commits;
    known->retries += later->retries;
    known->most_attempts = larger(known->most_attempts, later->most_attempts);
}

static void add_line(Notebook *notebook, TablePage *page, const Sighting *sighting,
                     bool is_new_engine)
{
    Line *line = arena_alloc(&notebook->arena, sizeof *line);
    if (!line)
        return;
    *line = (Line){*sighting, page->lines};
    line->sighting.client = arena_copy_optional(&notebook->arena, sighting->client);
    line->sighting.engine = arena_copy_optional(&notebook->arena, sighting->engine);
    line->sighting.engine_version = arena_copy_optional(&notebook->arena, sighting->engine_version);
    line->sighting.principal = arena_copy_optional(&notebook->arena, sighting->principal);
    if (notebook->arena.state != ARENA_OK)
        return;
    page->lines = line;
    page->engines += is_new_engine;
    page->further_principals += !is_new_engine;
    notebook->sighting_count++;
}

/* It changes every hour, so that even a crowd's times are brought up to date. */
static uint64_t fingerprint(const char *uuid, const Sighting *sighting)
{
    const char *texts[] = {uuid,
                           sighting->client,
                           sighting->engine,
                           sighting->engine_version,
                           sighting->principal,
                           sighting->last_write_ms ? "writes" : "reads"};
    uint64_t hash = sighting->first_seen_ms / RECOLLECTION_MS;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        hash = texts[i] ? XXH3_64bits_withSeed(texts[i], strlen(texts[i]), hash) : hash;
    return hash;
}

/* Returns whether it was news. */
static bool recollect(Recollection *recollection, const char *uuid, const Sighting *sighting)
{
    uint64_t hash = fingerprint(uuid, sighting);
    uint32_t *mark = &recollection->marks[hash % COUNT_OF(recollection->marks)];
    bool is_news = *mark != hash >> 32;
    *mark = hash >> 32;
    return is_news || sighting->reported_commits > 0;
}

void notebook_add_sighting(Notebook *notebook, Recollection *recollection, const char *table_uuid,
                           const Sighting *sighting)
{
    TablePage *page = find_page(notebook, table_uuid);
    Sighting *known = page ? find_closest(page, sighting) : NULL;
    if (known && text_equal(known->principal, sighting->principal)) {
        merge(known, sighting);
        return;
    }
    if (notebook->sighting_count == MOST_SIGHTINGS || (page && is_full(page, !known)))
        return;
    if (!recollect(recollection, table_uuid, sighting) &&
        notebook->sighting_count >= SIGHTINGS_OF_A_CROWD)
        return;
    page = page ? page : add_page(notebook, table_uuid);
    if (page)
        add_line(notebook, page, sighting, !known);
}

static bool give_ring(Notebook *notebook, TablePage *page)
{
    page->refusals = arena_alloc(&notebook->arena, REFUSALS_KEPT * sizeof(char *));
    if (page->refusals)
        memset(page->refusals, 0, REFUSALS_KEPT * sizeof(char *));
    return page->refusals != NULL;
}

void notebook_add_refusal(Notebook *notebook, const char *table_uuid, const char *json)
{
    TablePage *page = find_page(notebook, table_uuid);
    bool replaces = page && page->refusals_added >= REFUSALS_KEPT;
    if (!replaces && notebook->refusal_count == MOST_REFUSALS)
        return;
    page = page ? page : add_page(notebook, table_uuid);
    char *copy = page && (page->refusals || give_ring(notebook, page)) ? strdup(json) : NULL;
    if (!copy)
        return;
    char **place = &page->refusals[page->refusals_added++ % REFUSALS_KEPT];
    free(*place);
    *place = copy;
    notebook->refusal_count += !replaces;
}

static void append_sightings(Buffer *json, const TablePage *page)
{
    for (const Line *line = page->lines; line; line = line->next) {
        buffer_append_json_comma(json);
        activity_append_sighting(json, page->uuid, &line->sighting);
    }
}

/* Oldest first. */
static void append_refusals(Buffer *json, const TablePage *page)
{
    size_t added = page->refusals_added;
    for (size_t i = added > REFUSALS_KEPT ? added - REFUSALS_KEPT : 0; i < added; i++) {
        buffer_append_json_comma(json);
        buffer_append_text(json, page->refusals[i % REFUSALS_KEPT]);
    }
}

static const char *render(Task *task, const Notebook *notebook,
                          void (*append)(Buffer *, const TablePage *))
{
    Buffer json = buffer_new(&task->arena);
    buffer_append_char(&json, '[');
    for (size_t i = 0; i < page_count(notebook); i++)
        append(&json, &first_page(notebook)[i]);
    buffer_append_char(&json, ']');
    return buffer_text(&json);
}

bool notebook_store(const Notebook *notebook, Db *db)
{
    return activity_store(db, render(db->task, notebook, append_sightings),
                          render(db->task, notebook, append_refusals));
}
