#include "bench/ledger.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/map.h"

struct LedgerEntry {
    int64_t answered_at;
    Answer answer;
    bool landed;  /* by the catalog's word, or as an audit saw */
    bool seen;    /* by an audit */
    bool offered; /* for expiry, so it may be gone */
    bool expired;
    bool reported;
};

void ledger_init(Ledger *ledger, const char *table, const char *branch, int64_t length,
                 Findings *findings)
{
    /* As long as an engine's ids, with room to count up. */
    uint64_t random;
    arc4random_buf(&random, sizeof random);
    *ledger = (Ledger){
        .table = table,
        .branch = branch,
        .first_id = (int64_t)(random >> 3 | 1ULL << 62),
        .length = length,
        .findings = findings,
        .head = NO_PARENT,
    };
    pthread_mutex_init(&ledger->lock, NULL);
}

void ledger_free(Ledger *ledger)
{
    free(ledger->entries);
}

int64_t ledger_head(Ledger *ledger)
{
    pthread_mutex_lock(&ledger->lock);
    int64_t head = ledger->head;
    pthread_mutex_unlock(&ledger->lock);
    return head;
}

static int64_t id_of(const Ledger *ledger, const LedgerEntry *entry)
{
    return ledger->first_id + (entry - ledger->entries);
}

static LedgerEntry *entry_of(const Ledger *ledger, int64_t id)
{
    bool is_ours = id >= ledger->first_id && id - ledger->first_id < (int64_t)ledger->count;
    return is_ours ? &ledger->entries[id - ledger->first_id] : NULL;
}

static bool is_left_to_expire(const Ledger *ledger, const LedgerEntry *entry)
{
    return (ledger->findings ? entry->seen : entry->landed) && !entry->expired;
}

/* Always the oldest ones, so that what is left stays one chain. */
static void choose_expiries(Ledger *ledger, Append *append)
{
    size_t wanted = larger(smaller(ledger->live + 1 - ledger->length, MOST_EXPIRIES), 0);
    for (size_t i = ledger->next_expiry; i < ledger->audited && append->expiry_count < wanted;
         i++) {
        LedgerEntry *entry = &ledger->entries[i];
        if (is_left_to_expire(ledger, entry)) {
            entry->offered = true;
            append->expiries[append->expiry_count++] = id_of(ledger, entry);
        }
    }
}

static bool make_room(Ledger *ledger)
{
    if (ledger->count < ledger->capacity)
        return true;
    size_t capacity = 2 * ledger->capacity + 4;
    LedgerEntry *entries = reallocarray(ledger->entries, capacity, sizeof *entries);
    if (!entries)
        return false;
    ledger->entries = entries;
    ledger->capacity = capacity;
    return true;
}

bool ledger_begin(Ledger *ledger, Append *append)
{
    pthread_mutex_lock(&ledger->lock);
    bool ok = make_room(ledger);
    if (ok) {
        *append = (Append){.id = ledger->first_id + (int64_t)ledger->count};
        ledger->entries[ledger->count++] = (LedgerEntry){0};
        choose_expiries(ledger, append);
    }
    pthread_mutex_unlock(&ledger->lock);
    return ok;
}

static void note_landed(Ledger *ledger, LedgerEntry *entry)
{
    ledger->live += !entry->landed;
    entry->landed = true;
    ledger->head = larger(ledger->head, id_of(ledger, entry));
}

static void note_expired(Ledger *ledger, LedgerEntry *entry)
{
    ledger->live -= !entry->expired;
    entry->expired = true;
}

static void report(Ledger *ledger, LedgerEntry *entry, Fault fault)
{
    if (entry->reported)
        return;
    entry->reported = true;
    findings_add(ledger->findings, fault, "%s, branch %s: snapshot %lld %s", ledger->table,
                 ledger->branch, (long long)id_of(ledger, entry),
                 fault == FAULT_LOST ? "was acknowledged, and is not in the ancestry"
                                     : "was refused, and is in the table");
}

void ledger_end(Ledger *ledger, const Append *append, Answer answer)
{
    pthread_mutex_lock(&ledger->lock);
    LedgerEntry *entry = &ledger->entries[append->id - ledger->first_id];
    entry->answer = answer;
    entry->answered_at = clock_ticks();
    if (answer == ANSWER_REFUSED && entry->seen)
        report(ledger, entry, FAULT_REFUSED_BUT_LANDED);
    if (answer == ANSWER_ACCEPTED) {
        note_landed(ledger, entry);
        for (size_t i = 0; i < append->expiry_count; i++)
            note_expired(ledger, &ledger->entries[append->expiries[i] - ledger->first_id]);
        if (!ledger->findings)
            ledger->audited = ledger->head - ledger->first_id;
    }
    while (ledger->next_expiry < ledger->audited &&
           !is_left_to_expire(ledger, &ledger->entries[ledger->next_expiry]))
        ledger->next_expiry++;
    pthread_mutex_unlock(&ledger->lock);
}

bool ledger_wants_audit(Ledger *ledger)
{
    pthread_mutex_lock(&ledger->lock);
    bool wants = ledger->findings && ledger->live >= ledger->length &&
                 ledger->next_expiry >= ledger->audited;
    pthread_mutex_unlock(&ledger->lock);
    return wants;
}

/* A table's snapshots, and the branch's ancestors among them. */
typedef struct {
    IdList ids;
    Map ancestors;
    int64_t head;
} History;

static bool read_history(const Node *metadata, const char *branch, History *history)
{
    Task *task = metadata->task;
    Node snapshots = node_member(metadata, "snapshots");
    size_t count = node_length_or_0(&snapshots);
    int64_t *ids = task_alloc(task, count, sizeof *ids);
    int64_t *parents = task_alloc(task, count, sizeof *parents);
    Map places = map_new(&task->arena);
    if (!ids || !parents)
        return false;
    for (size_t i = 0; i < count; i++) {
        Node snapshot = node_item(&snapshots, i);
        ids[i] = member_long(&snapshot, "snapshot-id");
        parents[i] = member_long_or(&snapshot, "parent-snapshot-id", NO_PARENT);
        map_put(&places, key_of_id(ids[i]), i);
    }

    json_t *ref = json_object_get(node_member(metadata, "refs").json, branch);
    *history = (History){{ids, count}, map_new(&task->arena), json_get_int(ref, "snapshot-id")};
    size_t place;
    int64_t id = history->head;
    while (map_get(&places, key_of_id(id), &place) &&
           map_put(&history->ancestors, key_of_id(id), place))
        id = parents[place];
    return task_ok(task);
}

static void check_present(Ledger *ledger, const History *history)
{
    for (size_t i = 0; i < history->ids.count; i++) {
        LedgerEntry *entry = entry_of(ledger, history->ids.items[i]);
        if (entry && entry->answer == ANSWER_REFUSED)
            report(ledger, entry, FAULT_REFUSED_BUT_LANDED);
        if (entry && map_get(&history->ancestors, key_of_id(history->ids.items[i]), NULL)) {
            entry->seen = true;
            note_landed(ledger, entry);
        }
    }
    if (entry_of(ledger, history->head))
        ledger->audited = larger((int64_t)ledger->audited, history->head - ledger->first_id);
}

static void check_missing(Ledger *ledger, const History *history, int64_t asked_at)
{
    for (size_t i = ledger->next_check; i < ledger->count; i++) {
        LedgerEntry *entry = &ledger->entries[i];
        bool is_owed = entry->answer == ANSWER_ACCEPTED && !entry->offered;
        if (is_owed && entry->answered_at < asked_at &&
            !map_get(&history->ancestors, key_of_id(id_of(ledger, entry)), NULL))
            report(ledger, entry, FAULT_LOST);

        bool is_open = entry->answer == ANSWER_NONE_YET || (is_owed && !entry->reported);
        if (i == ledger->next_check && !is_open)
            ledger->next_check++;
    }
}

bool ledger_audit(Ledger *ledger, const Node *metadata, int64_t asked_at)
{
    History history;
    if (!ledger->findings || !read_history(metadata, ledger->branch, &history))
        return task_ok(metadata->task);
    pthread_mutex_lock(&ledger->lock);
    check_present(ledger, &history);
    check_missing(ledger, &history, asked_at);
    pthread_mutex_unlock(&ledger->lock);
    return true;
}

bool ledger_has_seen(Ledger *ledger, int64_t id)
{
    pthread_mutex_lock(&ledger->lock);
    bool seen = ledger->entries[id - ledger->first_id].seen;
    pthread_mutex_unlock(&ledger->lock);
    return seen;
}
