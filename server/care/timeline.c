#include "care/timeline.h"

#include "base/clock.h"
#include "care/figures.h"

static const char *summary_text(const Node *snapshot, const char *name)
{
    return json_get_text(json_object_get(snapshot->json, "summary"), name);
}

int64_t summary_figure(const Node *snapshot, const char *name)
{
    const char *text = summary_text(snapshot, name);
    int64_t number;
    return text && text_to_int(text, &number) ? figure_of(number) : 0;
}

static bool read_step(Task *outer, const Entry *entry, Step *step)
{
    Task task;
    task_begin_inner(&task, outer);
    Node snapshot = entry_open(&task, entry);
    *step = (Step){
        .id = entry->id,
        .timestamp_ms = entry->timestamp_ms,
        .metadata_bytes = (int64_t)entry->json.size,
        .parent_id = member_long_or(&snapshot, "parent-snapshot-id", NO_SNAPSHOT),
        .schema_id = member_int_or(&snapshot, "schema-id", UNKNOWN_SCHEMA),
        /* A rewrite of manifests is a replace too. */
        .is_compaction = text_equal(summary_text(&snapshot, "operation"), "replace") &&
                         summary_figure(&snapshot, "deleted-data-files") > 0,
        .added_data_files = summary_figure(&snapshot, "added-data-files"),
        .added_delete_files = summary_figure(&snapshot, "added-delete-files"),
    };
    return task_end_inner(&task);
}

static Step *find_step(const Timeline *timeline, int64_t id)
{
    size_t place;
    return map_get(&timeline->places, key_of_id(id), &place) ? &timeline->steps[place] : NULL;
}

/* A client can make parents go round in a circle, and the link that would close one is left out. */
static bool link_parents(Task *task, Timeline *timeline)
{
    const Step **reached_from = task_alloc(task, timeline->count, sizeof(Step *));
    for (size_t i = 0; reached_from && i < timeline->count; i++) {
        const Step *start = &timeline->steps[i];
        for (Step *step = &timeline->steps[i]; step && !reached_from[step - timeline->steps];) {
            reached_from[step - timeline->steps] = start;
            Step *parent = find_step(timeline, step->parent_id);
            if (parent && reached_from[parent - timeline->steps] != start)
                step->parent = parent;
            step = parent;
        }
    }
    return reached_from != NULL;
}

bool timeline_read(Task *task, const Metadata *metadata, Timeline *timeline)
{
    EntryList entries = metadata->lists[LIST_SNAPSHOTS];
    *timeline = (Timeline){.steps = task_alloc(task, entries.count, sizeof(Step)),
                           .count = entries.count,
                           .places = map_new(&task->arena)};
    if (!timeline->steps)
        return false;
    for (size_t i = 0; i < entries.count; i++) {
        if (!read_step(task, &entries.items[i], &timeline->steps[i]))
            return false;
        map_put(&timeline->places, key_of_id(entries.items[i].id), i);
    }
    timeline->current = find_step(timeline, metadata->current_snapshot_id);
    return task_ok(task) && link_parents(task, timeline);
}

static void count_step(SnapshotSum *sum, const Step *step)
{
    sum->count++;
    sum->bytes += step->metadata_bytes;
}

SnapshotSum timeline_since(const Timeline *timeline, int64_t since_ms)
{
    SnapshotSum sum = {0};
    for (size_t i = 0; i < timeline->count; i++) {
        if (timeline->steps[i].timestamp_ms >= since_ms)
            count_step(&sum, &timeline->steps[i]);
    }
    return sum;
}

Expirable timeline_expirable(Task *task, const Timeline *timeline, const Metadata *metadata,
                             Retain retain)
{
    Expired expired;
    if (!retention_check_names(task, metadata) ||
        !retention_find_expired(task, metadata, retain, clock_wall_ms(), &expired)) {
        if (task->error.kind != ERR_BAD_REQUEST)
            return (Expirable){0};
        Error error = task_take_error(task);
        return (Expirable){.obstacle = task_copy_text(task, span_of(error.message))};
    }
    Expirable expirable = {.refs = expired.refs};
    for (size_t i = 0; i < expired.snapshots.count; i++) {
        const Step *step = find_step(timeline, expired.snapshots.items[i]);
        if (step)
            count_step(&expirable.snapshots, step);
    }
    return expirable;
}
