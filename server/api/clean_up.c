/* The management routes that expire snapshots and remove orphans, now or on a schedule. */
#include "care/clean_up.h"

#include "api/handlers.h"
#include "base/clock.h"
#include "base/moment.h"
#include "care/schedule.h"
#include "catalog/access.h"

#define OLDER_THAN "older-than-seconds"

/* Fifty years, so that no age reaches back before 1970, where our times begin. */
#define MOST_SECONDS ((int64_t)50 * 365 * 24 * 3600)

static int64_t check_range(Task *task, const char *name, int64_t number, int64_t least)
{
    if (number >= least && number <= MOST_SECONDS)
        return number;
    fail(task, ERR_BAD_REQUEST, "%s must be a whole number from %lld to %lld", name,
         (long long)least, (long long)MOST_SECONDS);
    return NOT_GIVEN;
}

static int64_t read_number(Call *call, const char *name, int64_t least)
{
    return member_present(&call->body, name)
               ? check_range(call->task, name, member_long(&call->body, name), least)
               : NOT_GIVEN;
}

bool handle_expire(Call *call)
{
    Retain retain = {larger(read_number(call, OLDER_THAN, 0) * 1000, AS_THE_TABLE_SAYS),
                     read_number(call, "retain-last", 1)};
    bool dry_run = member_bool_or(&call->body, "dry-run", false);
    return task_ok(call->task) && clean_up_expire(&call->request, call->name, retain,
                                                  dry_run ? EXPIRY_DRY_RUN : EXPIRY_ASKED_FOR);
}

bool handle_orphan_list(Call *call)
{
    const char *text = exchange_query(call->exchange, OLDER_THAN);
    int64_t seconds = NOT_GIVEN;
    if (text)
        seconds = check_range(call->task, OLDER_THAN,
                              text_to_int(text, &seconds) ? seconds : NOT_GIVEN, 0);
    return task_ok(call->task) &&
           clean_up_list_orphans(&call->request, call->name, clean_up_orphan_cutoff(seconds));
}

bool handle_orphan_removal(Call *call)
{
    int64_t cutoff_ms = clean_up_orphan_cutoff(read_number(call, OLDER_THAN, 0));
    const char *listed = member_text_or(&call->body, "modified-before", NULL);
    int64_t moment;
    if (listed && moment_from_text(call->task, listed, "modified-before", &moment))
        cutoff_ms = smaller(cutoff_ms, moment / MILLISECOND);
    return task_ok(call->task) &&
           clean_up_queue_orphans(&call->request, call->name, cutoff_ms, false);
}

bool handle_schedule_list(Call *call)
{
    return schedule_describe_all(&call->request);
}

static bool change_schedule(Call *call, const ScheduleSettings *settings)
{
    Scope *scope = &call->request.scope;
    Privilege privilege = call->route->need.privilege;
    Identifier subject = call_read_subject(&call->body);
    const char *action = member_text(&call->body, "action");
    bool expires = text_equal(action, ACTION_EXPIRE);
    if (!expires && !text_equal(action, ACTION_ORPHANS))
        fail(call->task, ERR_BAD_REQUEST, "action must be expire or orphans, not '%.100s'", action);
    if (!expires && settings && settings->retain_last != NOT_GIVEN)
        fail(call->task, ERR_BAD_REQUEST, "retain-last is for expire only");
    if (!task_ok(call->task))
        return false;

    bool is_allowed =
        *subject.namespace_path || subject.name
            ? access_insist_on_subject(scope, privilege, &subject)
            : access_insist(scope, privilege, access_resource(scope, WHOLE_WAREHOUSE));
    return is_allowed && schedule_change(&call->request, subject, action, settings);
}

bool handle_schedule_set(Call *call)
{
    int64_t every = member_long(&call->body, "every-seconds");
    ScheduleSettings settings = {check_range(call->task, "every-seconds", every, 0),
                                 read_number(call, OLDER_THAN, 0),
                                 read_number(call, "retain-last", 1)};
    return change_schedule(call, &settings);
}

bool handle_schedule_unset(Call *call)
{
    return change_schedule(call, NULL);
}
