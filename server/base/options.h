/* Every option, declared once. Each is a flag, an ICEKEEL_* variable and a key of the --config
 * file, in that order of precedence. */
#pragma once

#include <stdio.h>

#include "base/task.h"
#include "base/text.h"

/* The commands that take an option. Commands with the same options share a bit. */
typedef uint64_t CommandSet;
#define COMMAND_BIT(place) ((CommandSet)1 << (place))

#define FOR_DEV COMMAND_BIT(0)
#define FOR_SERVE COMMAND_BIT(1)
#define FOR_MIGRATE COMMAND_BIT(2)
#define FOR_BENCH COMMAND_BIT(3)
#define FOR_WAREHOUSE COMMAND_BIT(4)
#define FOR_JOBS COMMAND_BIT(5)
#define FOR_IMPORT COMMAND_BIT(6)
#define FOR_HISTORY COMMAND_BIT(7)
#define FOR_ROLLBACK COMMAND_BIT(8)
#define FOR_UNDROP COMMAND_BIT(9)
#define FOR_REWIND COMMAND_BIT(10)
#define FOR_PROTECT COMMAND_BIT(11)
#define FOR_REGISTER COMMAND_BIT(12)
#define FOR_BACKUP COMMAND_BIT(13)
#define FOR_RESTORE COMMAND_BIT(14)
#define FOR_CHECK COMMAND_BIT(15)
#define FOR_STATUS COMMAND_BIT(16)
#define FOR_READ_ONLY COMMAND_BIT(17)
#define FOR_BOOTSTRAP COMMAND_BIT(18)
#define FOR_PRINCIPAL COMMAND_BIT(19)
#define FOR_ROLE COMMAND_BIT(20)
#define FOR_GRANT COMMAND_BIT(21)
#define FOR_GRANT_LIST COMMAND_BIT(22)
#define FOR_HEALTH COMMAND_BIT(23)
#define FOR_FUNCTION COMMAND_BIT(24)
#define FOR_GUARDRAILS COMMAND_BIT(25)
#define FOR_EXPIRE COMMAND_BIT(26)
#define FOR_ORPHANS COMMAND_BIT(27)
#define FOR_SCHEDULE COMMAND_BIT(28)
#define FOR_ACTIVITY COMMAND_BIT(29) /* conflicts and engines */

/* The two highest bits are not commands, but traits of an option. */
#define IN_PROFILES COMMAND_BIT(62) /* also a key of a [profile NAME] section */
#define MAY_BE_ZERO COMMAND_BIT(63) /* other numbers must be above 0 */

#define FOR_CLEAN_UP (FOR_EXPIRE | FOR_ORPHANS)
#define FOR_CARE (FOR_HEALTH | FOR_ACTIVITY | FOR_GUARDRAILS | FOR_CLEAN_UP | FOR_SCHEDULE)
#define FOR_DAEMONS (FOR_DEV | FOR_SERVE)
#define FOR_RECOVERY (FOR_BACKUP | FOR_RESTORE | FOR_CHECK)
#define FOR_UNDO (FOR_ROLLBACK | FOR_UNDROP | FOR_REWIND)
#define FOR_ONE_WAREHOUSE                                                                          \
    (FOR_IMPORT | FOR_HISTORY | FOR_UNDO | FOR_PROTECT | FOR_FUNCTION | FOR_REGISTER | FOR_GRANT | \
     FOR_CARE)
#define FOR_MANAGEMENT                                                                      \
    (FOR_WAREHOUSE | FOR_JOBS | FOR_READ_ONLY | FOR_PRINCIPAL | FOR_ROLE | FOR_GRANT_LIST | \
     FOR_ONE_WAREHOUSE)
#define FOR_CLIENTS (FOR_BENCH | FOR_MANAGEMENT)
#define FOR_DATABASE (FOR_MIGRATE | FOR_STATUS | FOR_BOOTSTRAP)
#define FOR_ALL (FOR_DAEMONS | FOR_DATABASE | FOR_RECOVERY | FOR_CLIENTS)
#define TAKING_OPERANDS (FOR_MANAGEMENT | FOR_BACKUP | FOR_RESTORE)

#define FOR_FILES (FOR_DAEMONS | FOR_RECOVERY) /* those that reach storage themselves */
#define FOR_DESTINATIONS (FOR_DAEMONS | FOR_BACKUP | FOR_RESTORE)
#define FOR_STORAGE (FOR_FILES | FOR_WAREHOUSE)
#define FOR_DELEGATION (FOR_DAEMONS | FOR_WAREHOUSE)
#define FOR_PROFILES (FOR_FILES | IN_PROFILES)

typedef const char *OptionText;
typedef TextList OptionList;
typedef bool OptionSwitch;
typedef int64_t OptionCount;
typedef int64_t OptionSize;     /* bytes */
typedef int64_t OptionDuration; /* clock ticks */

/* Type, field, commands, placeholder, default, highest value, help. */
#define OPTIONS(X)                                                                                 \
    X(Text, database, FOR_SERVE | FOR_DATABASE | FOR_RECOVERY, "URL", NULL, NULL,                  \
      "PostgreSQL connection URL; required")                                                       \
    X(Text, warehouse, FOR_SERVE | FOR_BENCH | FOR_RESTORE | FOR_ONE_WAREHOUSE, "URI", NULL, NULL, \
      "for serve, the root of the default warehouse; for a client, the warehouse to use")          \
    X(Text, auth, FOR_SERVE, "MODE", "oauth", NULL,                                                \
      "oauth, or none to let every caller do anything")                                            \
    X(Duration, token_lifetime, FOR_DAEMONS, "TIME", "1h", "30d", "how long a token lasts")        \
    X(Text, oidc_issuer, FOR_SERVE, "URL", NULL, NULL,                                             \
      "also accept the access tokens of this OpenID Connect provider")                             \
    X(Text, oidc_audience, FOR_SERVE, "NAME", NULL, NULL,                                          \
      "the audience that those must have; required with --oidc-issuer")                            \
    X(Text, oidc_roles_claim, FOR_SERVE, "CLAIM", "roles", NULL,                                   \
      "their claim that names roles, such as groups or realm_access.roles")                        \
    X(Text, oidc_name_claim, FOR_SERVE, "CLAIM", "sub", NULL, "their claim that names the caller") \
    X(Text, oidc_ca_file, FOR_SERVE, "FILE", NULL, NULL, "certificates to trust for the provider") \
    X(Duration, oidc_key_refresh, FOR_SERVE, "TIME", "5m", "1d",                                   \
      "how often the provider's keys are fetched again")                                           \
    X(Text, tls_cert, FOR_SERVE, "FILE", NULL, NULL,                                               \
      "serve HTTPS with this certificate chain; SIGHUP reads it and the key again")                \
    X(Text, tls_key, FOR_SERVE, "FILE", NULL, NULL, "its private key")                             \
    X(Switch, adopt_warehouse, FOR_DAEMONS | FOR_RESTORE, NULL, "false", NULL,                     \
      "go on even if the warehouse's marker is missing or another catalog's, and rewrite it")      \
    X(Switch, require_synchronous, FOR_SERVE, NULL, "false", NULL,                                 \
      "refuse changes while an acknowledged one could be lost")                                    \
    X(Switch, read_only, FOR_SERVE, NULL, "false", NULL,                                           \
      "refuse changes, and accept a standby as the database, until icekeel read-only off")         \
    X(Duration, drain_time, FOR_DAEMONS | MAY_BE_ZERO, "TIME", "0s", "1h",                         \
      "how long to go on serving, but not be ready, before a stop")                                \
    X(Duration, max_backup_age, FOR_STATUS, "TIME", NULL, NULL,                                    \
      "also fail if the last backup is older than this")                                           \
    X(Text, data_dir, FOR_DEV, "DIR", "icekeel-data", NULL,                                        \
      "folder for the private PostgreSQL and the warehouse")                                       \
    X(Text, listen, FOR_DAEMONS, "HOST:PORT", "127.0.0.1:8181", NULL,                              \
      "address to serve on; port 0 picks a free one")                                              \
    X(List, allow_location, FOR_STORAGE, "URI", NULL, NULL,                                        \
      "a place outside the warehouse where tables may lie; repeatable")                            \
    X(Text, s3_endpoint, FOR_STORAGE, "URL", NULL, NULL, "where S3 is, if not at AWS")             \
    X(Text, s3_client_endpoint, FOR_STORAGE, "URL", NULL, NULL,                                    \
      "where engines find S3, if not at --s3-endpoint")                                            \
    X(Text, s3_region, FOR_STORAGE, "NAME", NULL, NULL,                                            \
      "region of the bucket; us-east-1 if not given")                                              \
    X(Switch, s3_path_style, FOR_STORAGE, NULL, NULL, NULL,                                        \
      "put the bucket in the path, not in the host name; on by default with --s3-endpoint")        \
    X(Text, s3_encryption, FOR_STORAGE, "KIND", NULL, NULL,                                        \
      "server-side encryption: AES256 or aws:kms")                                                 \
    X(Text, s3_kms_key, FOR_STORAGE, "ID", NULL, NULL, "the key for aws:kms")                      \
    X(Text, access_delegation, FOR_DELEGATION, "WAYS", NULL, NULL,                                 \
      "for engines without keys, offer vended-credentials, remote-signing, or both with a comma")  \
    X(Text, s3_vending_role, FOR_DELEGATION, "ARN", NULL, NULL,                                    \
      "the role that vended credentials are a part of; required at AWS")                           \
    X(Text, s3_vending_lifetime, FOR_DELEGATION, "TIME", NULL, NULL,                               \
      "how long vended credentials last, from 15m to 12h; 1h if not given")                        \
    X(Text, profile, FOR_STORAGE, "NAME", NULL, NULL,                                              \
      "section of the daemons' --config file that has the warehouse's credentials")                \
    X(Text, s3_access_key_id, FOR_PROFILES, "ID", NULL, NULL, "fixed credentials")                 \
    X(Text, s3_secret_access_key, FOR_PROFILES, "KEY", NULL, NULL,                                 \
      "their secret; safer in a variable or the --config file")                                    \
    X(Text, s3_session_token, FOR_PROFILES, "TOKEN", NULL, NULL, "their token, if they have one")  \
    X(Text, s3_web_identity_token_file, FOR_PROFILES, "FILE", NULL, NULL,                          \
      "a token to exchange for temporary credentials")                                             \
    X(Text, s3_role_arn, FOR_PROFILES, "ARN", NULL, NULL, "the role to exchange it for")           \
    X(Text, s3_sts_endpoint, FOR_PROFILES, "URL", NULL, NULL,                                      \
      "where to exchange it, and to get credentials to vend, if not at the usual address")         \
    X(Text, s3_machine_role, FOR_PROFILES, "KIND", NULL, NULL,                                     \
      "use the role of this container or instance")                                                \
    X(Text, s3_machine_role_endpoint, FOR_PROFILES, "URL", NULL, NULL,                             \
      "where to ask for that, if not at the usual address")                                        \
    X(Text, s3_ca_file, FOR_PROFILES, "FILE", NULL, NULL, "certificates to trust for S3 and STS")  \
    X(Size, s3_part_size, FOR_FILES, "SIZE", "16MiB", "1GiB",                                      \
      "larger files are sent to S3 in parts of this size; at least 5MiB")                          \
    X(Text, journal, FOR_DAEMONS, "DEST", NULL, NULL,                                              \
      "ship the change log to this backup destination, about once a second")                       \
    X(Text, backup_s3_endpoint, FOR_DESTINATIONS, "URL", NULL, NULL,                               \
      "where the backups' S3 is, if not at --s3-endpoint")                                         \
    X(Text, backup_s3_region, FOR_DESTINATIONS, "NAME", NULL, NULL,                                \
      "region of the backups' bucket, if not --s3-region")                                         \
    X(Text, backup_profile, FOR_DESTINATIONS, "NAME", NULL, NULL,                                  \
      "section of the --config file with the backups' credentials, if not --profile")              \
    X(Duration, deletion_grace, FOR_DAEMONS | MAY_BE_ZERO, "TIME", "1d", "3650d",                  \
      "how long files stay after a purge, or after a commit that asks for their deletion")         \
    X(Size, cache_size, FOR_DAEMONS, "SIZE", "256MiB", NULL, "memory for cached metadata")         \
    X(Size, manifest_cache_size, FOR_DAEMONS, "SIZE", "256MiB", NULL,                              \
      "memory for the manifests that scan planning has decoded")                                   \
    X(Count, plan_page_size, FOR_DAEMONS, "N", "1000", "100000",                                   \
      "most data files in one answer of scan planning")                                            \
    X(Size, request_memory, FOR_DAEMONS, "SIZE", "2GiB", NULL,                                     \
      "memory that requests in flight share; one request may use half")                            \
    X(Count, database_connections, FOR_DAEMONS, "N", "16", "1000",                                 \
      "most connections to PostgreSQL for requests")                                               \
    X(Duration, request_timeout, FOR_FILES | FOR_DATABASE, "TIME", "30s", "1h",                    \
      "how long a request may wait; settling a commit in doubt may take as long again")            \
    X(Duration, idle_timeout, FOR_DAEMONS, "TIME", "10m", "1d",                                    \
      "how long a silent client connection stays open")                                            \
    X(Duration, idempotency_lifetime, FOR_DAEMONS, "TIME", "1h", "365d",                           \
      "how long clients may resend an Idempotency-Key; records are kept twice as long")            \
    X(Duration, log_retention, FOR_DAEMONS, "TIME", "30d", "36500d",                               \
      "how long the change log, finished jobs and dropped rows are kept")                          \
    X(Count, max_connections, FOR_DAEMONS, "N", "10000", "1000000", "most client connections")     \
    X(Count, max_requests, FOR_DAEMONS, "N", "1024", NULL, "most requests at work at once")        \
    X(Count, max_table_queue, FOR_DAEMONS, "N", "256", NULL, "most requests waiting on one table") \
    X(Size, max_body_size, FOR_DAEMONS | FOR_RESTORE, "SIZE", "64MiB", "1GiB",                     \
      "largest request body")                                                                      \
    X(Size, max_metadata_size, FOR_FILES, "SIZE", "512MiB", "2GiB",                                \
      "largest metadata file, after decompression")                                                \
    X(Size, max_function_size, FOR_DAEMONS | FOR_FUNCTION, "SIZE", "1MiB", "16MiB",                \
      "largest metadata of a function, after decompression")                                       \
    X(Count, max_type_depth, FOR_FILES, "N", "100", "300", "deepest nesting of types")             \
    X(Count, max_name_length, FOR_DAEMONS | FOR_RESTORE, "BYTES", "1024", "2048",                  \
      "longest name of a table, a view, a function or a namespace level")                          \
    X(Count, max_namespace_depth, FOR_DAEMONS | FOR_RESTORE, "N", "32", "256",                     \
      "most levels of a namespace")                                                                \
    X(Count, max_transaction_tables, FOR_DAEMONS, "N", "1000", NULL,                               \
      "most tables in one transaction")                                                            \
    X(List, uri, FOR_CLIENTS, "URL", NULL, NULL,                                                   \
      "a daemon of the catalog, such as http://127.0.0.1:8181")                                    \
    X(Text, token, FOR_CLIENTS, "TOKEN", NULL, NULL, "bearer token; safer as ICEKEEL_TOKEN")       \
    X(Text, credential, FOR_CLIENTS, "ID:SECRET", NULL, NULL,                                      \
      "a principal to log in as; safer as ICEKEEL_CREDENTIAL")                                     \
    X(Text, oauth_uri, FOR_CLIENTS, "URL", NULL, NULL,                                             \
      "where to log in, if not at the catalog's /v1/oauth/tokens")                                 \
    X(Text, scope, FOR_CLIENTS, "SCOPE", "catalog", NULL, "the scope to ask that for")             \
    X(Text, ca_file, FOR_CLIENTS, "FILE", NULL, NULL,                                              \
      "certificates to trust for an https:// catalog")                                             \
    X(Text, prefix, FOR_BENCH, "TEXT", NULL, NULL,                                                 \
      "route prefix, for a catalog that does not announce its own")                                \
    X(List, workload, FOR_BENCH, "NAME", "mix", NULL,                                              \
      "what to run; several run one after another")                                                \
    X(Count, clients, FOR_BENCH, "N", "16", "10000", "clients at work at once")                    \
    X(Count, tables, FOR_BENCH, "N", NULL, "10000000",                                             \
      "tables to spread the work over; by default, as few as the clients need")                    \
    X(Count, snapshots, FOR_BENCH | MAY_BE_ZERO, "N", "10", "1000000",                             \
      "snapshots that each table starts with and is held at")                                      \
    X(Duration, duration, FOR_BENCH, "TIME", "10s", "7d", "how long each workload is measured")    \
    X(Duration, warm_up, FOR_BENCH | MAY_BE_ZERO, "TIME", "1s", "1d",                              \
      "how long each workload runs before that")                                                   \
    X(Count, rate, FOR_BENCH, "N", NULL, "1000000",                                                \
      "operations to begin each second, whatever the answers; by default, as many as possible")    \
    X(Duration, timeout, FOR_CLIENTS, "TIME", "60s", "1h",                                         \
      "how long a request may take, with its resends")                                             \
    X(List, table_property, FOR_BENCH, "NAME=VALUE", NULL, NULL,                                   \
      "a property of every table; repeatable")                                                     \
    X(Switch, unchecked, FOR_BENCH, NULL, "false", NULL,                                           \
      "take the catalog's word for every answer")                                                  \
    X(Switch, keep, FOR_BENCH, NULL, "false", NULL, "leave the namespace and its tables in place") \
    X(Text, state, FOR_JOBS, "STATE", NULL, NULL,                                                  \
      "list only jobs that are queued, running, done, cancelled, skipped or failed")               \
    X(Text, from, FOR_IMPORT, "URL", NULL, NULL,                                                   \
      "the source: a REST catalog's http(s):// or a JDBC catalog's postgresql://; required")       \
    X(Text, from_warehouse, FOR_IMPORT, "NAME", NULL, NULL, "the warehouse of a REST source")      \
    X(Text, from_token, FOR_IMPORT, "TOKEN", NULL, NULL,                                           \
      "bearer token for a REST source; safer as ICEKEEL_FROM_TOKEN")                               \
    X(Text, from_credential, FOR_IMPORT, "ID:SECRET", NULL, NULL,                                  \
      "OAuth client of a REST source; safer as ICEKEEL_FROM_CREDENTIAL")                           \
    X(Text, from_oauth_uri, FOR_IMPORT, "URL", NULL, NULL,                                         \
      "its token endpoint, if not the source's /v1/oauth/tokens")                                  \
    X(Text, from_scope, FOR_IMPORT, "SCOPE", "catalog", NULL, "the scope to ask that for")         \
    X(Text, from_catalog, FOR_IMPORT, "NAME", NULL, NULL,                                          \
      "the catalog_name of a JDBC source whose database has several")                              \
    X(Switch, with_data, FOR_BACKUP, NULL, "false", NULL,                                          \
      "for create, also copy every file that the tables reach")                                    \
    X(Count, keep_last, FOR_BACKUP, "N", NULL, NULL, "for prune, keep this many of the newest")    \
    X(Duration, older_than, FOR_BACKUP | FOR_CLEAN_UP | FOR_SCHEDULE | MAY_BE_ZERO, "TIME", NULL,  \
      NULL, "remove only backups, snapshots or orphan files of at least this age")                 \
    X(Count, retain_last, FOR_EXPIRE | FOR_SCHEDULE, "N", NULL, NULL,                              \
      "snapshots that each branch keeps whatever their age")                                       \
    X(Switch, delete, FOR_ORPHANS, NULL, "false", NULL, "queue a job that deletes them")           \
    X(Duration, every, FOR_SCHEDULE, "TIME", NULL, "365d", "for set, how often it runs")           \
    X(Switch, manifests, FOR_HEALTH, NULL, "false", NULL,                                          \
      "read each table's manifests, as is done for a single table")                                \
    X(Count, upgrade_to, FOR_HEALTH, "VERSION", NULL, NULL,                                        \
      "say which of the table's engines can read this format version")                             \
    X(Text, engine_catalog, FOR_HEALTH, "NAME", "icekeel", NULL,                                   \
      "the catalog's name in Spark and Trino, for the commands that are printed")                  \
    X(Text, default_format_version, FOR_GUARDRAILS, "VERSION", NULL, NULL,                         \
      "for set, that of new tables that name none; empty to lift the rule")                        \
    X(Text, max_format_version, FOR_GUARDRAILS, "VERSION", NULL, NULL,                             \
      "for set, the highest that a table may get; empty to lift the rule")                         \
    X(Text, strict_schema, FOR_GUARDRAILS, "on|off", NULL, NULL,                                   \
      "for set, whether to refuse reused field ids and illegal type changes")                      \
    X(Switch, forget_missing, FOR_BACKUP, NULL, "false", NULL,                                     \
      "for prune, stop sparing files for the backups of a destination that was emptied")           \
    X(Text, backup, FOR_BACKUP | FOR_RESTORE, "ID", NULL, NULL,                                    \
      "this one backup, as backup list names it")                                                  \
    X(Switch, roll_forward, FOR_RESTORE | FOR_CHECK, NULL, "false", NULL,                          \
      "recover later commits from the metadata files in the warehouse")                            \
    X(List, pick, FOR_RESTORE | FOR_CHECK, "FILE", NULL, NULL,                                     \
      "with --roll-forward, the candidate to take; repeatable")                                    \
    X(Switch, deep, FOR_RESTORE | FOR_CHECK, NULL, "false", NULL,                                  \
      "for check, look for every manifest and data file; for restore, compare each with its copy") \
    X(Text, table, FOR_RESTORE, "NS.TABLE", NULL, NULL, "only this table or view")                 \
    X(Switch, view, FOR_REGISTER, NULL, "false", NULL, "the file is a view's")                     \
    X(Switch, function, FOR_HISTORY | FOR_UNDROP | FOR_REWIND, NULL, "false", NULL,                \
      "the name is a function's")                                                                  \
    X(Text, namespace, FOR_IMPORT | FOR_RESTORE, "NS", NULL, NULL,                                 \
      "only this namespace, with all that is in it")                                               \
    X(Text, snapshot, FOR_HISTORY | FOR_ROLLBACK, "ID", NULL, NULL,                                \
      "for history, only what added or removed this snapshot; for rollback, where to go")          \
    X(Count, limit, FOR_HISTORY | FOR_HEALTH, "N", "50", "1000000",                                \
      "most changes or tables to show")                                                            \
    X(Text, tag, FOR_ROLLBACK, "NAME", NULL, NULL, "go back to the snapshot of this tag")          \
    X(Text, to, FOR_ROLLBACK | FOR_REWIND | FOR_RESTORE, "TIME", NULL, NULL,                       \
      "go back to this time, such as 2026-03-01T12:00Z, or this long ago, such as 90m")            \
    X(Text, as, FOR_UNDROP | FOR_RESTORE, "NAME", NULL, NULL,                                      \
      "bring it back under this full name")                                                        \
    X(Switch, reset, FOR_BOOTSTRAP, NULL, "false", NULL,                                           \
      "give the principal admin a new secret and all rights, whatever has become of it")           \
    X(Duration, overlap, FOR_PRINCIPAL | MAY_BE_ZERO, "TIME", "1h", "365d",                        \
      "for rotate, how long the old secret and its tokens go on working")                          \
    X(Text, on, FOR_GRANT | FOR_SCHEDULE, "KIND", NULL, NULL,                                      \
      "catalog or warehouse, in place of a name; or namespace, table or view, if a name is "       \
      "ambiguous; or, for a grant, function")                                                      \
    X(Switch, dry_run,                                                                             \
      FOR_MIGRATE | FOR_WAREHOUSE | FOR_IMPORT | FOR_UNDO | FOR_CLEAN_UP | FOR_RECOVERY |          \
          FOR_PRINCIPAL | FOR_ROLE | FOR_FUNCTION,                                                 \
      NULL, "false", NULL, "say what would be done, and change nothing")                           \
    X(Switch, yes,                                                                                 \
      FOR_WAREHOUSE | FOR_ROLLBACK | FOR_REWIND | FOR_CLEAN_UP | FOR_RECOVERY | FOR_PRINCIPAL |    \
          FOR_ROLE | FOR_FUNCTION,                                                                 \
      NULL, "false", NULL, "go ahead without asking")                                              \
    X(Text, config, FOR_ALL, "FILE", NULL, NULL, "file of name = value lines")                     \
    X(Switch, json, FOR_ALL, NULL, "false", NULL, "print the result as JSON")

#define AS_PLACE(type, field, ...) OPTION_PLACE_##field,
enum {
    OPTIONS(AS_PLACE) OPTION_COUNT
};
#undef AS_PLACE

/* In order of precedence, which is also the order of reading. */
typedef enum {
    FROM_NOWHERE,
    FROM_FLAG,
    FROM_VARIABLE,
    FROM_FILE,
    FROM_DEFAULT
} OptionSource;

#define AS_FIELD(type, field, ...) Option##type field;
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order of --help */
typedef struct Options {
    OPTIONS(AS_FIELD)
    TextList operands;    /* the arguments that are not options */
    bool migrates_itself; /* set by dev, whose database no one else uses */

    /* The file's [profile NAME] sections follow the top level, as a list. */
    const char *section;
    struct Options *next_section;

    OptionSource sources[OPTION_COUNT];
} Options;
#undef AS_FIELD

/* Reads the arguments after the command's name. The values live in `task`. */
bool options_load(Task *task, CommandSet command, TextList arguments, Options *options);

/* `field` points into the options. */
OptionSource options_source(const Options *options, const void *field);

/* Fails if the value is missing or empty. `flag` is without its dashes. */
bool require_option(Task *task, const char *value, const char *flag);

void options_print_help(FILE *output, CommandSet command);
