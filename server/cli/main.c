#include <signal.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/quote.h"
#include "bench/bench.h"
#include "cli/commands.h"

enum {
    EXIT_DONE,
    EXIT_FAILED,
    EXIT_WRONG_USAGE
};

typedef struct {
    const char *name;
    bool (*run)(Task *, Options *);
    CommandSet options;
    const char *summary;
    const char *example;
    const char *operands;
} Command;

static const Command commands[] = {
    {"dev", command_dev, FOR_DEV,
     "Run a catalog for trying things out, with a private PostgreSQL and a local warehouse",
     "icekeel dev --data-dir ~/icekeel-data", ""},
    {"serve", command_serve, FOR_SERVE, "Serve the Iceberg REST catalog",
     "icekeel serve --database postgresql://icekeel@localhost/catalog \\\n"
     "      --warehouse file:///srv/warehouse",
     ""},
    {"migrate", command_migrate, FOR_MIGRATE, "Bring the database's schema up to this release",
     "icekeel migrate --database postgresql://icekeel@localhost/catalog", ""},
    {"bootstrap", command_bootstrap, FOR_BOOTSTRAP,
     "Make the first admin, and show its secret once",
     "icekeel bootstrap --database postgresql://icekeel@localhost/catalog", ""},
    {"status", command_status, FOR_STATUS,
     "Show the database, the daemons, and whether a commit can be lost",
     "icekeel status --database postgresql://icekeel@db1,db2,db3/catalog --max-backup-age 26h", ""},
    {"read-only", command_read_only, FOR_READ_ONLY,
     "Make a running catalog refuse changes, or take them again", "icekeel read-only on",
     " show | on | off"},
    {"warehouse", command_warehouse, FOR_WAREHOUSE, "Manage the warehouses of a running catalog",
     "icekeel warehouse create sales s3://lake/sales --s3-region eu-west-1 --profile lake",
     " list | show NAME | create NAME ROOT | set NAME | drop NAME"},
    {"principal", command_principal, FOR_PRINCIPAL,
     "Manage those who may log in, and their secrets", "icekeel principal create nightly-etl",
     " list | show NAME | create NAME | rotate NAME | drop NAME"},
    {"role", command_role, FOR_ROLE, "Manage roles and their members",
     "icekeel role add analysts alice",
     " list | show|create|drop ROLE | add|remove ROLE PRINCIPAL"},
    {"grant", command_grant, FOR_GRANT, "Give a principal or a role read, write, create or manage",
     "icekeel grant nightly-etl write,create sales",
     " WHO PRIVILEGE[,...] NS[.TABLE] | --on warehouse|catalog"},
    {"revoke", command_revoke, FOR_GRANT, "Take grants back",
     "icekeel revoke analysts all sales.orders",
     " WHO PRIVILEGE[,...]|all NS[.TABLE] | --on warehouse|catalog"},
    {"grants", command_grants, FOR_GRANT_LIST, "List the grants on all that you manage",
     "icekeel grants analysts", " [WHO]"},
    {"explain", command_explain, FOR_GRANT,
     "Say why you, or someone else, may or may not do something",
     "icekeel explain alice write sales.orders",
     " [WHO] PRIVILEGE NS[.TABLE] | --on warehouse|catalog"},
    {"jobs", command_jobs, FOR_JOBS, "List, pause or cancel the jobs that delete files",
     "icekeel jobs list --state failed", " list | pause | resume | cancel ID"},
    {"backup", command_backup, FOR_BACKUP, "Make, list, verify and prune backups",
     "icekeel backup create s3://vault/catalog --database postgresql://icekeel@localhost/catalog",
     " create|list|verify|prune DEST"},
    {"restore", command_restore, FOR_RESTORE,
     "Bring the catalog, a namespace or a table back from a backup",
     "icekeel restore s3://vault/catalog --database postgresql://localhost/empty --roll-forward",
     " DEST"},
    {"check", command_check, FOR_CHECK, "Compare the database with the warehouses",
     "icekeel check --database postgresql://icekeel@localhost/catalog --deep", ""},
    {"register", command_register, FOR_REGISTER, "Give a name to an existing metadata file",
     "icekeel register sales.orders s3://lake/orders/metadata/00007-5f1c.metadata.json",
     " NS.TABLE FILE"},
    {"function", command_function, FOR_FUNCTION, "Register, list, show and drop SQL functions",
     "icekeel function register sales.net_price net_price.metadata.json",
     " list NS | show|drop NS.FUNCTION | register NS.FUNCTION FILE"},
    {"history", command_history, FOR_HISTORY,
     "Show who changed a table, a view, a function or a namespace, and when",
     "icekeel history sales.orders --limit 10", " NS[.TABLE]"},
    {"rollback", command_rollback, FOR_ROLLBACK, "Move a table back to a snapshot, a tag or a time",
     "icekeel rollback sales.orders --to '2 hours ago'",
     " NS.TABLE --snapshot ID | --tag NAME | --to TIME"},
    {"undrop", command_undrop, FOR_UNDROP,
     "Bring back a dropped table, view, function or namespace",
     "icekeel undrop sales.orders --as sales.old_orders", " NS[.TABLE]"},
    {"rewind", command_rewind, FOR_REWIND,
     "Put a namespace or a table back as it was at one moment",
     "icekeel rewind sales --to 2026-03-01T12:00Z --dry-run", " NS[.TABLE] --to TIME"},
    {"protect", command_protect, FOR_PROTECT,
     "Protect a table, a view or a whole namespace against drop", "icekeel protect sales",
     " NS[.TABLE]"},
    {"unprotect", command_unprotect, FOR_PROTECT, "Lift a protection against drop",
     "icekeel unprotect sales", " NS[.TABLE]"},
    {"health", command_health, FOR_HEALTH,
     "Say what ails a table, or rank tables by that, and how to mend it",
     "icekeel health sales.orders", " [NS[.TABLE]]"},
    {"conflicts", command_conflicts, FOR_ACTIVITY,
     "Name the writers whose commits to a table keep conflicting", "icekeel conflicts sales.orders",
     " NS.TABLE"},
    {"engines", command_engines, FOR_ACTIVITY, "List the engines that read and write a table",
     "icekeel engines sales.orders", " NS.TABLE"},
    {"guardrails", command_guardrails, FOR_GUARDRAILS,
     "Show or set what a warehouse's tables may not do",
     "icekeel guardrails set --max-format-version 2 --strict-schema on", " show | set"},
    {"expire", command_expire, FOR_EXPIRE,
     "Expire a table's old snapshots, and later delete their files",
     "icekeel expire sales.orders --older-than 7d --retain-last 10", " NS.TABLE"},
    {"orphans", command_orphans, FOR_ORPHANS,
     "List or delete the files in a table's location that it does not reach",
     "icekeel orphans sales.orders --delete", " NS.TABLE"},
    {"schedule", command_schedule, FOR_SCHEDULE,
     "Run expire or orphans regularly on a warehouse, a namespace or a table",
     "icekeel schedule set expire sales --every 1d --older-than 7d",
     " list | set|off|unset expire|orphans NS[.TABLE]|--on warehouse"},
    {"import", command_import, FOR_IMPORT,
     "Move in from another REST catalog or a JDBC catalog, copying no data",
     "icekeel import --from https://old.example.com/catalog --from-warehouse lake --dry-run", ""},
    {"bench", command_bench, FOR_BENCH, "Load-test any Iceberg REST catalog, and check its answers",
     "icekeel bench --uri http://127.0.0.1:8181 --workload append,contend,load", ""},
};

static void print_overview(FILE *output)
{
    fputs("icekeel is an Apache Iceberg REST catalog.\n\n"
          "Usage: icekeel COMMAND [OPTION]...\n\nCommands:\n",
          output);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(output, "  %-11s%s\n", commands[i].name, commands[i].summary);
    fputs("\nExample:\n  icekeel dev\n\n"
          "Run icekeel COMMAND --help for its options, and icekeel --version for the version.\n",
          output);
}

static void print_help(const Command *command)
{
    printf("%s.\n\nUsage: icekeel %s%s [OPTION]...\n\nExample:\n  %s\n\nOptions:\n",
           command->summary, command->name, command->operands, command->example);
    options_print_help(stdout, command->options);
    if (command->options == FOR_BENCH)
        bench_print_workloads(stdout);
    puts(
        "\nAn option can also be a variable (--config is ICEKEEL_CONFIG), or a line of that file.");
}

static bool asks_for_help(const char *argument)
{
    return text_equal(argument, "--help") || text_equal(argument, "-h");
}

static const Command *find_command(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (text_equal(commands[i].name, name))
            return &commands[i];
    }
    return NULL;
}

static bool run_command(Task *task, const Command *command, TextList arguments)
{
    for (size_t i = 0; i < arguments.count && !text_equal(arguments.items[i], "--"); i++) {
        if (asks_for_help(arguments.items[i])) {
            print_help(command);
            return true;
        }
    }
    Options *options = task_alloc(task, 1, sizeof *options);
    return options && options_load(task, command->options, arguments, options) &&
           command->run(task, options);
}

static int report_failure(Task *task, const Command *command)
{
    Error error = task_take_error(task);
    fprintf(stderr, "icekeel: %s\n", quote_printable(task, error.message));
    if (error.kind != ERR_BAD_REQUEST)
        return EXIT_FAILED;
    fprintf(stderr, "See icekeel %s%s--help.\n", command ? command->name : "", command ? " " : "");
    return EXIT_WRONG_USAGE;
}

static int run(Task *task, const char *name, TextList arguments)
{
    const Command *command = find_command(name);
    const Command *topic = arguments.count > 0 ? find_command(arguments.items[0]) : NULL;
    bool wants_help = asks_for_help(name) || text_equal(name, "help");
    if (wants_help && topic)
        print_help(topic);
    else if (wants_help)
        print_overview(stdout);
    else if (text_equal(name, "--version"))
        puts("icekeel " ICEKEEL_VERSION);
    else if (!command)
        fail(task, ERR_BAD_REQUEST, "unknown command '%s'", name);
    else
        run_command(task, command, arguments);
    return task_ok(task) ? EXIT_DONE : report_failure(task, command);
}

int main(int count, char **arguments)
{
    if (count < 2) {
        print_overview(stderr);
        return EXIT_WRONG_USAGE;
    }
    signal(SIGPIPE, SIG_IGN);
    json_use_tasks();

    Task task;
    task_begin(&task, NULL, NO_DEADLINE);
    int status = run(&task, arguments[1], (TextList){(const char **)arguments + 2, count - 2});
    task_end(&task);
    return status;
}
