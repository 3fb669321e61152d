/* The answer to /metrics. It names nothing that is in the catalog, since any caller may read it. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "api/exposition.h"
#include "api/handlers.h"
#include "api/monitoring.h"
#include "base/clock.h"

#define LONGEST_WAIT_FOR_VITALS SECOND

static void gauge(Buffer *out, const char *name, int64_t value, const char *help)
{
    family_add(expose_gauge(out, name, help), "", value);
}

static void counter(Buffer *out, const char *name, int64_t value, const char *help)
{
    family_add(expose_counter(out, name, help), "", value);
}

static void histogram(Buffer *out, const char *name, const Timing *timing, const char *help)
{
    family_add_timing(expose_histogram(out, name, help), "", timing);
}

static int64_t processor_time(void)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return used.tv_sec * SECOND + used.tv_nsec / 1000;
}

static int64_t resident_bytes(void)
{
    FILE *file = fopen("/proc/self/statm", "re");
    if (!file)
        return NOT_KNOWN;
    char line[256];
    const char *second = fgets(line, sizeof line, file) ? strchr(line, ' ') : NULL;
    fclose(file);
    return second ? strtoll(second, NULL, 10) * sysconf(_SC_PAGESIZE) : NOT_KNOWN;
}

static void expose_daemon(Buffer *out, Catalog *catalog)
{
    const Watch *watch = &catalog->watch;
    family_add(expose_gauge(out, "icekeel_build_info", "The release, as a label."),
               "version=\"" ICEKEEL_VERSION "\"", 1);
    gauge(out, "process_start_time_seconds", watch->started_ms * MILLISECOND,
          "When the daemon started, since 1970.");
    counter(out, "process_cpu_seconds_total", processor_time(), "Processor time used.");
    gauge(out, "process_resident_memory_bytes", resident_bytes(), "Resident memory.");
    gauge(out, "icekeel_request_memory_bytes", catalog->request_memory.used,
          "What large requests have taken of --request-memory.");
    gauge(out, "icekeel_request_memory_limit_bytes", catalog->request_memory.limit,
          "The value of --request-memory.");
    gauge(out, "icekeel_read_only", watch->is_read_only || *pool_accepts_standby(catalog->pool),
          "Whether the catalog or this daemon is read-only.");
    gauge(out, "icekeel_outdated", watch->is_outdated,
          "Whether the schema has been migrated past this release.");
}

static void expose_cache(Buffer *out, Lru *cache)
{
    counter(out, "icekeel_cache_hits_total", cache->hits, "Loads of metadata from the cache.");
    counter(out, "icekeel_cache_misses_total", cache->misses, "Loads that went to storage.");
    counter(out, "icekeel_cache_evictions_total", cache->evictions,
            "Tables and views that left the cache to make room.");
    gauge(out, "icekeel_cache_bytes", lru_size(cache), "Memory that cached metadata takes.");
    gauge(out, "icekeel_cache_limit_bytes", cache->budget, "The value of --cache-size.");
}

static void expose_manifests(Buffer *out, Lru *cache)
{
    counter(out, "icekeel_manifest_cache_hits_total", cache->hits,
            "Manifests and lists that scan planning found decoded.");
    counter(out, "icekeel_manifest_cache_misses_total", cache->misses,
            "Those that it read from storage.");
    gauge(out, "icekeel_manifest_cache_bytes", lru_size(cache),
          "Memory that decoded manifests take.");
    gauge(out, "icekeel_manifest_cache_limit_bytes", cache->budget,
          "The value of --manifest-cache-size.");
}

static void expose_storage(Buffer *out)
{
    static const char *const labels[STORAGE_OPERATIONS] = {
        [STORAGE_READ] = "operation=\"read\"",
        [STORAGE_WRITE] = "operation=\"write\"",
        [STORAGE_DELETE] = "operation=\"delete\"",
    };

    Family family = expose_histogram(out, "icekeel_storage_duration_seconds",
                                     "Time of operations on storage, with their retries.");
    for (size_t i = 0; i < STORAGE_OPERATIONS; i++)
        family_add_timing(family, labels[i], &meters.storage[i]);
    family = expose_counter(out, "icekeel_storage_errors_total",
                            "Operations that storage failed to carry out.");
    for (size_t i = 0; i < STORAGE_OPERATIONS; i++)
        family_add(family, labels[i], meters.storage_errors[i]);
}

static void expose_pool(Buffer *out, Pool *pool)
{
    PoolUse use = pool_use(pool);
    Family family = expose_gauge(out, "icekeel_pool_connections", "Connections in the pool.");
    family_add(family, "state=\"busy\"", use.busy);
    family_add(family, "state=\"idle\"", use.idle);
    gauge(out, "icekeel_pool_connections_limit", (int64_t)pool_settings(pool)->size,
          "The value of --database-connections.");
    gauge(out, "icekeel_pool_waiters", use.waiters, "Requests that wait for a connection.");
    histogram(out, "icekeel_pool_wait_seconds", use.waits, "Time spent waiting for a connection.");
}

static void expose_replication(Buffer *out, const Vitals *vitals)
{
    gauge(out, "icekeel_standbys", vitals->standbys, "Standbys that are connected.");
    gauge(out, "icekeel_synchronous_standbys", vitals->synchronous_standbys,
          "Connected standbys that can confirm a commit.");
    gauge(out, "icekeel_synchronous_standbys_needed", vitals->synchronous_standbys_needed,
          "Standbys that a commit waits for.");
    gauge(out, "icekeel_replication_lag_bytes", vitals->lag_bytes,
          "WAL that the standby furthest behind has not flushed.");
    gauge(out, "icekeel_replication_lag_seconds", vitals->lag,
          "How long the slowest standby took to flush, when it last reported.");
    gauge(out, "icekeel_standby_wait_seconds", vitals->standby_wait,
          "How long the oldest unconfirmed commit has waited for a standby.");
}

static void expose_jobs(Buffer *out, const Vitals *vitals, int64_t grace)
{
    Family family = expose_gauge(out, "icekeel_jobs", "Jobs that delete files.");
    family_add(family, "state=\"queued\"", vitals->jobs_queued);
    family_add(family, "state=\"running\"", vitals->jobs_running);
    family_add(family, "state=\"failed\"", vitals->jobs_failed);
    gauge(out, "icekeel_jobs_paused", vitals->jobs_paused, "Whether jobs are paused.");
    gauge(out, "icekeel_jobs_overdue_seconds", larger(vitals->oldest_job_age - grace, 0),
          "How long the oldest unfinished job that no backup holds has been due.");
}

static void expose_backups(Buffer *out, const Vitals *vitals, bool ships_journal)
{
    gauge(out, "icekeel_backups", vitals->backups, "Finished backups that are recorded.");
    gauge(out, "icekeel_backup_age_seconds", vitals->backup_age,
          "Time since the newest finished backup began.");
    gauge(out, "icekeel_journal_lag_seconds", ships_journal ? vitals->journal_lag : NOT_KNOWN,
          "Age of the oldest change that the journal lacks.");
}

static void expose_database(Buffer *out, Catalog *catalog)
{
    Watch *watch = &catalog->watch;
    bool is_up = !watch->failing_since;
    Vitals vitals;
    bool is_sampled =
        is_up && sampler_read(watch->sampler, clock_ticks() + LONGEST_WAIT_FOR_VITALS, &vitals);

    histogram(out, "icekeel_database_duration_seconds", &meters.statements,
              "Time of round trips to the database, with any wait for a standby.");
    gauge(out, "icekeel_database_up", is_up, "Whether the database answers this daemon.");
    gauge(out, "icekeel_database_sampled", is_sampled,
          "Whether the figures for replication, jobs and backups could be read.");
    if (!is_sampled)
        return;
    expose_replication(out, &vitals);
    expose_jobs(out, &vitals, catalog->options->deletion_grace);
    expose_backups(out, &vitals, catalog->options->journal != NULL);
}

bool handle_exposition(Call *call)
{
    Catalog *catalog = call->request.scope.catalog;
    /* Outside --request-memory, a shortage of which it must be able to show. */
    Buffer out = buffer_new(&call->exchange->reserve);
    expose_daemon(&out, catalog);
    monitoring_expose(&out);
    histogram(&out, "icekeel_commit_queue_wait_seconds", &catalog->commit_queues.waits,
              "Time that changes wait for their table's turn.");
    expose_cache(&out, &catalog->cache);
    expose_manifests(&out, &catalog->manifests);
    expose_storage(&out);
    expose_pool(&out, catalog->pool);
    expose_database(&out, catalog);

    call->content_type = "text/plain; version=0.0.4; charset=utf-8";
    call->request.body = buffer_text(&out);
    return out.arena->state == ARENA_OK || fail_without_memory(call->task);
}
