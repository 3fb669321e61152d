#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>

#include "base/folders.h"
#include "base/quote.h"
#include "cli/commands.h"
#include "cli/daemon.h"
#include "cli/private_postgres.h"
#include "cli/terminal.h"

typedef struct {
    Daemon daemon;
    const char *folder;
    PrivatePostgres *postgres;
} Dev;

static void print_engine_settings(const char *uri)
{
    printf("Spark\n"
           "  spark-sql --packages org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:1.12.0 \\\n"
           "    --conf spark.sql.extensions="
           "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions \\\n"
           "    --conf spark.sql.catalog.icekeel=org.apache.iceberg.spark.SparkCatalog \\\n"
           "    --conf spark.sql.catalog.icekeel.type=rest \\\n"
           "    --conf spark.sql.catalog.icekeel.uri=%s \\\n"
           "    --conf spark.sql.defaultCatalog=icekeel\n\n",
           uri);
    printf("Trino (etc/catalog/icekeel.properties)\n"
           "  connector.name=iceberg\n"
           "  iceberg.catalog.type=rest\n"
           "  iceberg.rest-catalog.uri=%s\n"
           "  fs.hadoop.enabled=true\n\n",
           uri);
    printf("Flink\n"
           "  CREATE CATALOG icekeel WITH ('type' = 'iceberg', 'catalog-type' = 'rest', "
           "'uri' = '%s');\n\n",
           uri);
    printf("PyIceberg\n"
           "  from pyiceberg.catalog import load_catalog\n"
           "  catalog = load_catalog(\"icekeel\", type=\"rest\", uri=\"%s\")\n\n",
           uri);
}

static void announce(Task *task, void *context)
{
    const Dev *dev = context;
    const Options *options = dev->daemon.options;
    const char *uri = dev->daemon.listener.uri;
    if (options->json) {
        terminal_print_json(task, json_pack("{s:s, s:s, s:s}", "uri", uri, "warehouse",
                                            options->warehouse, "database",
                                            private_postgres_public_url(task, dev->postgres)));
        return;
    }
    printf("icekeel serves %s, with its data in %s\n\n", uri, quote_printable(task, dev->folder));
    print_engine_settings(uri);
    printf("The console is at %s/ui\nPress Ctrl-C to stop.\n", uri);
    fflush(stdout);
}

static bool check_postgres(Task *task, void *context)
{
    return private_postgres_check(task, ((Dev *)context)->postgres);
}

/* Returns its absolute path. The lock on it lasts as long as the process. */
static const char *take_data_folder(Task *task, const char *path)
{
    char *copy = arena_copy_text(&task->arena, span_of(task_format(task, "%s/", path)));
    if (!copy || !task_ok(task))
        return NULL;

    size_t untouched;
    char real[PATH_MAX];
    bool exists = folders_make_above(copy, &untouched) && realpath(path, real);
    int handle = exists ? open(real, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (handle < 0)
        fail(task, ERR_UNAVAILABLE, "Cannot create or open the data folder %s: %s", path,
             strerror(errno));
    else if (flock(handle, LOCK_EX | LOCK_NB) != 0)
        fail(task, ERR_UNAVAILABLE,
             "Another icekeel dev is already using %s; stop it, or choose another --data-dir",
             real);
    return task_ok(task) ? task_copy_text(task, span_of(real)) : NULL;
}

static bool is_under_nohup(void)
{
    struct sigaction action;
    return sigaction(SIGHUP, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

bool command_dev(Task *task, Options *options)
{
    daemon_hold_signals();
    Dev dev = {.daemon = {.options = options,
                          .announce = announce,
                          .check_child = check_postgres,
                          .context = &dev,
                          .stops_on_hangup = !is_under_nohup()}};
    if (!listener_open(task, options->listen, true, &dev.daemon.listener))
        return false;

    dev.folder = take_data_folder(task, options->data_dir);
    if (!dev.folder)
        return false;
    dev.postgres = private_postgres_start(task, task_format(task, "%s/postgres", dev.folder));
    if (!dev.postgres)
        return false;
    options->database = dev.postgres->url;
    options->warehouse = task_format(task, "file://%s/warehouse", dev.folder);
    options->auth = "none";
    options->migrates_itself = true;
    return daemon_run(task, &dev.daemon);
}
