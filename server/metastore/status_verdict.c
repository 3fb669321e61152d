/* What the facts of a status mean. */
#include "base/clock.h"
#include "metastore/status.h"

enum {
    LONGEST_SOUND_WAIT_SECONDS = 5
};

/* A standby whose state this role may not see is taken for one: commits wait anyway. */
static long long count_synchronous_standbys(const json_t *status)
{
    const json_t *standbys = json_object_get(status, "standbys");
    long long count = 0;
    for (size_t i = 0; i < json_array_size(standbys); i++) {
        const char *state = json_get_text(json_array_get(standbys, i), "sync-state");
        count += !state || text_equal(state, "sync") || text_equal(state, "quorum");
    }
    return count;
}

static void judge_safety(json_t *status)
{
    const json_t *server = json_object_get(status, "server");
    const char *verdict =
        "No acknowledged commit can be lost with the primary: each waits until a standby has it.";
    bool can_lose = true;
    if (!json_get_bool(server, "is-primary"))
        verdict = "There is no primary, and this standby may lack acknowledged commits.";
    else if (json_string_length(json_object_get(server, "synchronous-standby-names")) == 0)
        verdict = "An acknowledged commit can be lost with the primary: no standby is synchronous.";
    else if (!json_get_bool(server, "fsync"))
        verdict = "An acknowledged commit can be lost in a crash: fsync is off.";
    else
        can_lose = false;

    json_object_set_new(status, "can-lose-commits", json_boolean(can_lose));
    json_set_text(status, "verdict", verdict);
}

/* Each of these gives a sentence, or NULL if all is well. */

static const char *replication_fault(const json_t *status)
{
    const json_t *server = json_object_get(status, "server");
    if (count_synchronous_standbys(status) < json_get_int(server, "standbys-needed"))
        return "A synchronous standby is missing, so commits wait.";
    if (json_get_int(server, "commit-waiting-seconds") >= LONGEST_SOUND_WAIT_SECONDS)
        return "The synchronous standby does not answer, so commits wait.";
    return NULL;
}

static const char *daemon_fault(const json_t *status)
{
    return json_array_size(json_object_get(status, "daemons")) ? NULL : "No daemon is connected.";
}

static const char *schema_fault(const json_t *status)
{
    long long version = json_get_int(status, "schema-version");
    if (version == 0)
        return "The database holds no catalog.";
    if (version < json_get_int(status, "latest-schema-version"))
        return "The schema is older than this release; run icekeel migrate.";
    if (!json_get_bool(status, "can-serve-schema"))
        return "The schema is too new for this release; upgrade icekeel.";
    return NULL;
}

static const char *backup_fault(const json_t *status, int64_t greatest_age)
{
    const json_t *backup = json_object_get(status, "last-backup");
    if (!greatest_age || !json_get_bool(status, "can-serve-schema") ||
        (backup && json_get_int(backup, "age-seconds") * SECOND <= greatest_age))
        return NULL;
    return "No backup is younger than --max-backup-age.";
}

void status_judge(json_t *status, int64_t greatest_backup_age)
{
    judge_safety(status);
    const char *found[] = {replication_fault(status), daemon_fault(status), schema_fault(status),
                           backup_fault(status, greatest_backup_age)};
    json_t *faults = json_array();
    for (size_t i = 0; i < COUNT_OF(found); i++) {
        if (found[i])
            json_array_append_new(faults, json_string(found[i]));
    }
    json_object_set_new(status, "faults", faults);
}
