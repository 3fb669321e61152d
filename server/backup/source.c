#include "backup/source.h"

#include "base/clock.h"
#include "base/moment.h"
#include "metastore/migrations.h"

/* A catalog that was restored from an earlier backup has left the later ones behind. */
static const char *choose_continued(Source *source, const Summary *newest)
{
    Segments early = segments_until(source->segments, source->until, false);
    for (size_t i = newest - source->all.items + 1; i-- > 0;) {
        const Summary *backup = &source->all.items[i];
        if (!segments_continue(source->site->db.task, source->destination, early, backup))
            continue;
        if (backup != newest)
            report_warn(source->report,
                        task_format(source->site->db.task,
                                    "The later backup %s is not used: the catalog has since been "
                                    "restored from an earlier one.",
                                    newest->id));
        return backup->id;
    }
    return newest->id;
}

static const char *choose_named(const Source *source, const char *id)
{
    const Summaries *all = &source->all;
    bool exists = text_list_has(all->damaged, id);
    for (size_t i = 0; i < all->count; i++)
        exists |= text_equal(all->items[i].id, id);
    if (!exists)
        fail(source->site->db.task, ERR_NOT_FOUND, "There is no backup %s; see icekeel backup list",
             id);
    return id;
}

/* A damaged manifest that may be the one that is wanted is not passed over in silence. */
static const char *choose_newest(Source *source)
{
    Task *task = source->site->db.task;
    const Summaries *all = &source->all;
    const Summary *newest = NULL;
    for (size_t i = 0; i < all->count; i++) {
        if (all->items[i].taken_at <= source->until)
            newest = &all->items[i];
    }

    const char *damaged =
        all->damaged.count > 0 ? all->damaged.items[all->damaged.count - 1] : NULL;
    if (damaged && (!newest || (!source->site->options->to && strcmp(damaged, newest->id) > 0)))
        fail(task, ERR_UNPROCESSABLE, "%s is damaged; choose another backup with --backup",
             destination_file(task, source->destination, backup_manifest_name(task, damaged)));
    else if (!newest)
        fail(task, ERR_NOT_FOUND, "There is no backup in %s%s", source->destination->prefix,
             all->count > 0 ? " from before --to" : "");
    else
        return choose_continued(source, newest);
    return NULL;
}

static bool check_usable(const Source *source)
{
    Task *task = source->site->db.task;
    const Summary *backup = &source->manifest.summary;
    if (backup->taken_at > source->until)
        return fail(task, ERR_UNPROCESSABLE, "The backup %s was taken at %s, which is after --to",
                    backup->id, moment_as_text(task, backup->taken_at));
    if (backup->schema_version > migrations_latest())
        return fail(task, ERR_UNPROCESSABLE,
                    "The backup %s has schema version %d, which is newer than this release's %d; "
                    "upgrade icekeel",
                    backup->id, backup->schema_version, migrations_latest());
    return true;
}

static void report_choice(Source *source)
{
    Task *task = source->site->db.task;
    const Summary *backup = &source->manifest.summary;
    const char *to = source->site->options->to ? moment_as_text(task, source->until) : NULL;
    if (to && source->until > clock_wall_ms() * MILLISECOND)
        report_warn(
            source->report,
            task_format(task,
                        "--to is in the future (%s), and so leaves nothing out. Is its zone right?",
                        to));
    json_t *head = source->report->head;
    json_set_text(head, "backup", backup->id);
    json_set_text(head, "taken-at", moment_as_text(task, backup->taken_at));
    json_set_text(head, "to", to);
    source_note_replay(source, (Replayed){0});
}

bool source_open(Source *source)
{
    Task *task = source->site->db.task;
    const Options *options = source->site->options;
    bool uses_journal = options->to || !source->is_part;
    source->until = INT64_MAX;
    if ((options->to && !moment_from_text(task, options->to, "--to", &source->until)) ||
        !summaries_read(task, source->destination, &source->all) ||
        (uses_journal && !segment_list(task, source->destination, &source->segments)))
        return false;
    const char *id =
        options->backup ? choose_named(source, options->backup) : choose_newest(source);
    if (!task_ok(task) || !backup_manifest_read(task, source->destination, id, &source->manifest) ||
        !check_usable(source))
        return false;
    report_choice(source);
    return true;
}

void source_note_replay(Source *source, Replayed replayed)
{
    int64_t as_of = larger(source->manifest.summary.taken_at, replayed.last_at);
    json_set_int(source->report->head, "changes-replayed", replayed.changes);
    json_set_text(source->report->head, "as-of", moment_as_text(source->site->db.task, as_of));
}

void source_suggest_data(Source *source)
{
    const Summary *used = &source->manifest.summary;
    if (source->report->counts[VERDICT_FILES_MISSING] == 0 ||
        (used->with_data && used->is_complete))
        return;
    for (size_t i = source->all.count; i-- > 0;) {
        const Summary *other = &source->all.items[i];
        if (other->with_data && other->is_complete) {
            report_warn(
                source->report,
                task_format(source->site->db.task,
                            "The backup %s has copies of data files; choose it with --backup%s.",
                            other->id,
                            source->is_part ? "" : ", and restore into another empty database"));
            return;
        }
    }
}
