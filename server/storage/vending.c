#include "storage/vending.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "storage/key_sources.h"
#include "storage/policy.h"

/* A load waits for STS no longer than this, and not at all for a while after a failure. */
#define FETCH_TIMEOUT (2 * SECOND)
#define PAUSE_AFTER_FAILURE (5 * SECOND)

enum {
    /* Java asks again, at once and without end, for keys that have less than this left. */
    LEAST_LEFT_MS = 5 * 60 * 1000,
    SETS = 512,
    SLOTS_IN_A_SET = 8,
    LONGEST_SESSION_NAME = 64
};

/* What is known of one request to STS; or, without keys, of one STS as a whole. */
typedef struct {
    Digest name;
    char *access_key_id, *secret_access_key, *session_token;
    int64_t expires_ms;
    int64_t renew_at_ms;
    int64_t paused_until;
    int64_t used_at;
    bool fetching;
    int users; /* a slot that has any keeps its name */
} Slot;

struct Vendor {
    pthread_mutex_t lock;
    pthread_cond_t fetched;
    Slot slots[SETS][SLOTS_IN_A_SET];
};

static void forget_keys(Slot *slot)
{
    free(slot->access_key_id);
    free(slot->secret_access_key);
    free(slot->session_token);
}

static void free_vendor(void *context)
{
    Vendor *vendor = context;
    for (size_t set = 0; set < SETS; set++) {
        for (size_t i = 0; i < SLOTS_IN_A_SET; i++)
            forget_keys(&vendor->slots[set][i]);
    }
    free(vendor);
}

Vendor *vendor_new(Task *task)
{
    /* Not from the arena, so that its pages cost nothing until they are used. */
    Vendor *vendor = calloc(1, sizeof *vendor);
    if (!vendor) {
        fail_without_memory(task);
        return NULL;
    }
    pthread_mutex_init(&vendor->lock, NULL);
    pthread_cond_init(&vendor->fetched, NULL);
    return arena_defer(&task->arena, free_vendor, vendor) ? vendor : NULL;
}

/* The slot of that name, or else the one of its set that was used longest ago, emptied. NULL if
 * all of those are in use. */
static Slot *claim_slot(Vendor *vendor, const Digest *name)
{
    char start[5] = "";
    memcpy(start, name->text, sizeof start - 1);
    Slot *set = vendor->slots[strtoul(start, NULL, 16) % SETS];
    Slot *slot = NULL;
    for (Slot *next = set; next < set + SLOTS_IN_A_SET; next++) {
        if (text_equal(next->name.text, name->text)) {
            slot = next;
            break;
        }
        if (next->users == 0 && (!slot || next->used_at < slot->used_at))
            slot = next;
    }
    if (!slot)
        return NULL;
    if (!text_equal(slot->name.text, name->text)) {
        forget_keys(slot);
        *slot = (Slot){.name = *name};
    }
    slot->users++;
    slot->used_at = clock_ticks();
    return slot;
}

static void release_slot(Slot *slot)
{
    if (slot)
        slot->users--;
}

static bool lasts_long_enough(int64_t expires_ms)
{
    return expires_ms - clock_wall_ms() > LEAST_LEFT_MS;
}

/* Some engines never refresh, so keys are given out only in the first half of their life. */
static void keep_keys(Slot *slot, const TemporaryKeys *fetched)
{
    forget_keys(slot);
    slot->access_key_id = strdup(fetched->keys.access_key_id);
    slot->secret_access_key = strdup(fetched->keys.secret_access_key);
    slot->session_token = strdup(fetched->keys.session_token);
    bool is_whole = slot->access_key_id && slot->secret_access_key && slot->session_token;
    slot->expires_ms = is_whole ? fetched->expires_ms : 0;
    slot->renew_at_ms = (clock_wall_ms() + slot->expires_ms) / 2;
}

static TemporaryKeys copy_keys(Task *task, const Slot *slot)
{
    return (TemporaryKeys){{task_copy_text(task, span_of(slot->access_key_id)),
                            task_copy_text(task, span_of(slot->secret_access_key)),
                            task_copy_text(task, span_of(slot->session_token))},
                           slot->expires_ms};
}

typedef struct {
    Profile *profile;
    RoleRequest request;
    Slot *keys;
    Slot *service;
} Order;

static bool ask_sts(Task *task, const Order *order, TemporaryKeys *fetched, bool *was_refused)
{
    if (!keys_from_role(task, order->profile, &order->request, fetched, was_refused))
        return false;
    if (!fetched->keys.session_token)
        return fail(task, ERR_UNAVAILABLE, "the answer has no session token");
    return lasts_long_enough(fetched->expires_ms) ||
           fail(task, ERR_UNAVAILABLE, "the keys expire within five minutes; check the clocks");
}

/* The lock is held on entry and on return, but not while STS is asked. */
static void fetch_keys(Vendor *vendor, const Order *order, int64_t deadline)
{
    /* While STS is away, only one request at a time finds out whether it is back. */
    if (order->service->paused_until)
        order->service->paused_until = deadline;
    order->keys->fetching = true;
    pthread_mutex_unlock(&vendor->lock);

    Task task;
    task_begin(&task, NULL, deadline);
    TemporaryKeys fetched;
    bool was_refused;
    bool ok = ask_sts(&task, order, &fetched, &was_refused);
    if (!ok)
        log_event(LOG_WARNING, "vending-failed", "error", task.error.message);

    pthread_mutex_lock(&vendor->lock);
    if (ok)
        keep_keys(order->keys, &fetched);
    int64_t pause_end = clock_ticks() + PAUSE_AFTER_FAILURE;
    /* A refusal may be about this one table, which must not cost the others their keys. */
    order->service->paused_until = ok || was_refused ? 0 : pause_end;
    order->keys->paused_until = ok ? 0 : pause_end;
    order->keys->fetching = false;
    pthread_cond_broadcast(&vendor->fetched);
    task_end(&task);
}

static bool should_fetch(const Order *order)
{
    const Slot *slot = order->keys;
    bool is_due = !lasts_long_enough(slot->expires_ms) || clock_wall_ms() >= slot->renew_at_ms;
    return is_due && !slot->fetching &&
           clock_ticks() >= larger(slot->paused_until, order->service->paused_until);
}

/* One thread fetches, and the others go on with the old keys while those will do. */
static bool fill_order(Task *task, Vendor *vendor, const Order *order, TemporaryKeys *vended)
{
    const Slot *slot = order->keys;
    /* Not the task's deadline: a request that is late anyway would take STS for unreachable. */
    int64_t deadline = clock_ticks() + FETCH_TIMEOUT;
    if (should_fetch(order))
        fetch_keys(vendor, order, deadline);
    while (!lasts_long_enough(slot->expires_ms) && slot->fetching &&
           clock_wait(&vendor->fetched, &vendor->lock, deadline))
        continue;

    if (!lasts_long_enough(slot->expires_ms))
        return fail(task, ERR_UNAVAILABLE,
                    "STS gave no credentials; the server's log has the reason as vending-failed");
    *vended = copy_keys(task, slot);
    return task_ok(task);
}

/* A store other than AWS has its STS, if any, at its own address. */
static const char *sts_url(Task *task, const Storage *storage)
{
    const StorageSettings *settings = &storage->settings;
    const char *given = profile_sts_endpoint(storage->profile);
    if (given || !settings_name_aws(settings))
        return given ? given : settings->endpoint;
    return aws_endpoint(task, "sts", settings_region(settings));
}

static int as_session_letter(int letter)
{
    return isalnum(letter) || strchr("+=,.@-", letter) ? letter : '_';
}

/* The store's own log then names the caller. */
static const char *session_name(Task *task, const char *holder)
{
    const char *name = holder ? task_format(task, "icekeel-%s", holder) : "icekeel";
    return task_format(task, "%.*s", LONGEST_SESSION_NAME,
                       text_convert(task, name, as_session_letter));
}

static bool name_slots(Task *task, const Order *order, Digest *service, Digest *keys)
{
    const RoleRequest *request = &order->request;
    Span parts[] = {
        span_of(
            task_format(task, "%p %s %s\n", (void *)order->profile, request->region, request->url)),
        span_of(task_format(task, "%s %s %lld %s", request->role ? request->role : "",
                            request->session_name, (long long)request->seconds, request->policy)),
    };
    return task_ok(task) && ((digest_of(parts, 1, service) && digest_of(parts, 2, keys)) ||
                             fail_without_memory(task));
}

bool vendor_get_keys(Task *task, Vendor *vendor, const Storage *storage, const Permit *permit,
                     TemporaryKeys *vended)
{
    const StorageSettings *settings = &storage->settings;
    const char *policy = permit->places.count > 0 ? policy_for(task, settings, permit) : NULL;
    *vended = (TemporaryKeys){0};
    if (!policy || !storage_check_profile(task, storage))
        return task_ok(task);

    Order order = {
        .profile = storage->profile,
        .request = {sts_url(task, storage), settings_region(settings), settings->vending_role,
                    session_name(task, permit->holder), policy, settings->vending_seconds},
    };
    Digest service;
    Digest keys;
    if (!name_slots(task, &order, &service, &keys))
        return false;

    pthread_mutex_lock(&vendor->lock);
    order.service = claim_slot(vendor, &service);
    order.keys = claim_slot(vendor, &keys);
    bool ok = order.service && order.keys
                  ? fill_order(task, vendor, &order, vended)
                  : fail(task, ERR_UNAVAILABLE, "Too many requests wait for STS; try again");
    release_slot(order.keys);
    release_slot(order.service);
    pthread_mutex_unlock(&vendor->lock);
    return ok;
}
