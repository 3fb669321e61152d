/* Keeps an examination from mistaking a commit that is under way for one that was forgotten. */
#include "backup/examination.h"
#include "base/clock.h"

#define POLL_INTERVAL (100 * MILLISECOND)

/* How long a commit usually takes, and how long a daemon takes to delete the file of one that
 * failed. */
#define USUAL_COMMIT (2 * SECOND)
#define FILE_REMOVAL (5 * SECOND)

bool examination_check_unmoved(Examination *examination)
{
    Scope *scope = &examination->scope;
    Pointer now;
    inspector_borrow_db(examination->inspector, scope);
    bool ok = relations_find_by_id(&scope->db, examination->current.pointer.id, &now);
    inspector_return_db(examination->inspector, scope);
    return ok && (now.version == examination->current.pointer.version ||
                  fail(scope->task, ERR_LOST_RACE, "The pointer has moved"));
}

static bool is_served(Examination *examination)
{
    Scope *scope = &examination->scope;
    bool may_be = false;
    inspector_borrow_db(examination->inspector, scope);
    roster_may_be_served(&scope->db, &may_be);
    inspector_return_db(examination->inspector, scope);
    return may_be;
}

/* A young file may belong to a commit that is under way. If we took it and the daemon then lost its
 * swap, the daemon would delete it. */
static bool outwait_commit(Examination *examination, const Version *head)
{
    Scope *scope = &examination->scope;
    const Options *options = scope->catalog->options;
    int64_t longest = options->roll_forward && !options->dry_run
                          ? options->request_timeout + FILE_REMOVAL
                          : USUAL_COMMIT;
    int64_t age = larger(clock_wall_ms() - head->modified_ms, 0) * MILLISECOND;
    if (!examination->inspector->may_be_served && (age >= longest || !is_served(examination)))
        return task_ok(scope->task);

    FileState state = FILE_IS_WHOLE;
    for (int64_t until = clock_ticks() + longest - age;
         examination_check_unmoved(examination) &&
         storage_inspect(scope->task, &scope->warehouse->storage, head->location, 0, &state);
         clock_sleep(POLL_INTERVAL)) {
        if (state != FILE_IS_WHOLE)
            return fail(scope->task, ERR_LOST_RACE, "The file is gone");
        if (clock_ticks() >= until || !is_served(examination))
            return task_ok(scope->task);
    }
    return false;
}

bool examination_outwait_commits(Examination *examination)
{
    const Descent *descent = &examination->descent;
    for (size_t i = 0; i < descent->candidates.count; i++) {
        if (!outwait_commit(examination, &descent->candidates.items[i]))
            return false;
    }
    return !descent->newest.location || outwait_commit(examination, &descent->newest);
}
