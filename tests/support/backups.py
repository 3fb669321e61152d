"""Runs `backup`, `restore` and `check` against a Deployment."""

import json

import psycopg

from support.daemon import run
from support.postgres import wait_until

# A sanitizer exits with 1 by default, and so would pass for a command that found faults.
SANITIZER_MARKS = ("Sanitizer", "runtime error:")


def storage_options(deployment):
    """The daemons' options that a command needs too, to reach the warehouse."""
    pairs = zip(deployment.options[::2], deployment.options[1::2], strict=True)
    wanted = ("--s3-", "--allow-location")
    return [word for pair in pairs if pair[0].startswith(wanted) for word in pair]


def attempt(deployment, *arguments, **variables):
    """Returns the finished process, whatever its exit status. Later options override earlier."""
    variables = {"ICEKEEL_DATABASE": deployment.database} | variables
    result = run(arguments[0], *storage_options(deployment), *arguments[1:], **variables)
    assert not any(mark in result.stderr for mark in SANITIZER_MARKS), result.stderr
    return result


def command(deployment, *arguments, status=0, **variables):
    """Returns what the command prints with --json."""
    result = attempt(deployment, *arguments, "--json", **variables)
    assert result.returncode == status and result.stdout, (result.stdout, result.stderr)
    return json.loads(result.stdout)


def refusal(deployment, *arguments, status=1, **variables):
    """Returns what a command says that fails."""
    result = attempt(deployment, *arguments, **variables)
    assert result.returncode == status, (result.stdout, result.stderr)
    return result.stderr


def backup(deployment, action, destination, *options, **how):
    return command(deployment, "backup", action, destination, *options, **how)


def prune(deployment, destination, *options):
    """One that no earlier command holds up."""
    await_backup_locks(deployment)
    return backup(deployment, "prune", destination, "--yes", *options)


def restore(deployment, destination, *options, **how):
    return command(deployment, "restore", destination, *options, **how)


def check(deployment, *options, **how):
    return command(deployment, "check", *options, **how)


def verdicts(report):
    return {table["name"]: table["verdict"] for table in report["tables"]}


def lose_database(deployment, postgres):
    """Kills the daemons, and gives the deployment an empty database. Returns the old one's URL."""
    for daemon in deployment.daemons:
        daemon.kill()
    old, deployment.database = deployment.database, postgres.create_database()
    return old


def steady_rows(database):
    """Without what a daemon records by the clock, and backups leave out."""
    rows = all_rows(database)
    return {name: rows[name] for name in rows.keys() - {"sighting", "refusal"}}


def all_rows(database):
    """Every row as text, by table. An empty database has no tables."""
    with psycopg.connect(database, autocommit=True) as connection:

        def column(statement):
            return [value for (value,) in connection.execute(statement)]

        tables = column("SELECT tablename FROM pg_tables WHERE schemaname = 'icekeel'")
        return {name: column(f"SELECT t::text FROM icekeel.{name} t ORDER BY 1") for name in tables}


def ids(deployment, destination, *options):
    """Of the backups there, oldest first."""
    return [entry["id"] for entry in backup(deployment, "list", destination, *options)["backups"]]


def recorded(deployment):
    """The ids in the database."""
    return [row[0] for row in deployment.query("SELECT id FROM icekeel.backup ORDER BY id")]


def table_with_data(lake, name="t"):
    """Its one data file is `data/a`."""
    table = lake.table(name)
    lake.fill(table, [lake.storage.write(table.file("data/a"), f"rows of {name}".encode())])
    return table


def ship_journal(deployment, destination):
    """A daemon ships what is left when it stops."""
    deployment.start("--journal", destination).stop()


def flip(path, offset, bit=0):
    content = bytearray(path.read_bytes())
    content[offset] ^= 1 << bit
    path.write_bytes(content)


def files_in(folder):
    """The contents of each file, by its path from there."""
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def await_backup_locks(deployment):
    """The lock of a backup or a prune outlasts its process by a moment."""
    locks = (
        "SELECT 1 FROM pg_locks WHERE locktype = 'advisory'"
        " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
        " AND pid NOT IN (SELECT pid FROM pg_stat_activity WHERE xact_start IS NOT NULL)"
    )
    wait_until(lambda: not deployment.query(locks), "the lock of an earlier command")


def await_disconnection(deployment):
    """PostgreSQL takes a moment to free the locks of a process that has ended."""
    others = (
        "SELECT 1 FROM pg_stat_activity WHERE datname = current_database()"
        " AND pid <> pg_backend_pid() AND backend_type = 'client backend'"
    )
    wait_until(lambda: not deployment.query(others), "the connections to end")
