"""What a rolling upgrade needs: a dry run, a schema that has grown, and a gentle stop."""

import json
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest

from support.client import create_namespace
from support.daemon import BINARY, REPOSITORY, run
from support.mutations import MUTATIONS, observe, prepare
from support.postgres import BLOCKED, query, wait_until
from support.tables import append, create_table

LATER = "INSERT INTO icekeel.migration (version, name, additive) VALUES (9999, '9999_later', %s)"


def test_a_dry_run_names_the_migrations_and_makes_none(deployment):
    def migrate(*options):
        return run("migrate", "--database", deployment.database, *options).stdout

    plan = json.loads(migrate("--dry-run", "--json"))
    assert (plan["from"], plan["migrations"][0], plan["dry-run"]) == (0, "0001_catalog", True)
    assert "Would migrate" in migrate("--dry-run")
    assert deployment.query("SELECT 1 FROM pg_namespace WHERE nspname = 'icekeel'") == []
    assert json.loads(migrate("--json")) == plan | {"dry-run": False}


def build_schema(database, version):
    for number, file in enumerate(sorted(REPOSITORY.glob("migrations/*.sql"))[:version], 1):
        query(database, file.read_text())
        query(database, "INSERT INTO icekeel.migration VALUES (%s, %s)", [number, file.stem])


@pytest.mark.parametrize(("version", "is_additive"), [(3, False), (4, True)])
def test_a_dry_run_says_whether_old_daemons_can_go_on(
    deployment, tmp_path, monkeypatch, version, is_additive
):
    """The latest migration is not additive, so a copy of the program is made to say that it is."""
    copy = Path(shutil.copy(BINARY, tmp_path / "copy"))
    copy.write_bytes(copy.read_bytes().replace(b"-- Not additive:", b"-- Additive:    "))
    build_schema(deployment.database, version)
    dry_run = ("migrate", "--dry-run", "--database", deployment.database)
    assert "must be stopped first" in run(*dry_run).stdout
    monkeypatch.setattr("support.daemon.BINARY", copy)
    said = run(*dry_run).stdout
    assert ("can go on serving" if is_additive else "must be stopped first") in said


def test_a_migration_that_waits_for_a_lock_lets_readers_pass(deployment):
    build_schema(deployment.database, 4)
    migrate = ("migrate", "--database", deployment.database, "--request-timeout", "1h")
    with ThreadPoolExecutor() as threads, psycopg.connect(deployment.database) as holder:
        holder.execute("LOCK icekeel.catalog IN ACCESS SHARE MODE")
        migration = threads.submit(run, *migrate)
        wait_until(lambda: deployment.query(BLOCKED), "the migration to begin")
        deployment.query("SET lock_timeout = '60s'; SELECT FROM icekeel.catalog")
    result = migration.result()
    assert result.returncode == 0, result.stderr
    assert "Waiting for a long transaction" in result.stderr


def migrate_unconfirmed(threads, pair, database, *options):
    """Holds a migration at a lock until the standby stalls, and returns its future."""
    build_schema(database, 4)
    with psycopg.connect(database) as holder:
        holder.execute("LOCK icekeel.catalog IN ACCESS SHARE MODE")
        migration = threads.submit(run, "migrate", "--database", database, *options)
        wait_until(lambda: query(database, BLOCKED), "the migration to begin")
        pair.stall_standby()
    wait_until(pair.waiting, "the migration to wait for the standby")
    return migration


def test_a_migration_whose_wait_is_cancelled_ends_only_once_the_standby_has_it(pair, replicated):
    with ThreadPoolExecutor() as threads:
        migration = migrate_unconfirmed(threads, pair, replicated.database, "--json")
        pair.cancel_waits()
        visible = "SELECT 1 FROM icekeel.migration WHERE version = 5"
        wait_until(lambda: replicated.query(visible), "the migration to be visible")
        wait_until(pair.waiting, "another try to wait")
        pair.crash_primary()
        time.sleep(3)  # a failover takes longer than a migration waits for a lock
        pair.fail_over()
    result = migration.result()
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["from"] == 4
    assert query(pair.on_standby, visible)


def test_a_migration_that_loses_the_database_says_that_it_may_have_been_made(pair, replicated):
    with ThreadPoolExecutor() as threads:
        migration = migrate_unconfirmed(threads, pair, replicated.database, "--request-timeout=10s")
        pair.crash_primary()
    result = migration.result()
    assert result.returncode == 1 and "may have been made" in result.stderr, result.stderr


def make_every_change(client):
    for name in MUTATIONS:
        namespace, request = prepare(name, client)
        before = observe(client, namespace)
        request.send(client).expect(request.status)
        assert observe(client, namespace) != before


def test_daemons_serve_a_schema_that_was_only_added_to(deployment):
    # Its one connection has prepared each statement before the tables change.
    running = deployment.start("--database-connections", "1").connect()
    make_every_change(running)
    for (table,) in deployment.query(
        "SELECT tablename FROM pg_tables WHERE schemaname = 'icekeel'"
    ):
        deployment.query(f"ALTER TABLE icekeel.{table} ADD later integer NOT NULL DEFAULT 7")
    deployment.query(LATER, [True])

    make_every_change(running)
    make_every_change(deployment.start().connect())
    assert "already" in run("migrate", "--database", deployment.database).stdout


def test_a_daemon_stops_changing_a_schema_that_it_does_not_know(deployment):
    client = deployment.start().connect()
    table = create_table(client, create_namespace(client))
    deployment.query(LATER, [False])
    wait_until(lambda: client.get("/readyz").status == 503, "the daemon to notice")
    client.post(table, append(11, None, 1)).expect_error(429, containing="upgrade icekeel")


def test_a_draining_daemon_serves_but_is_not_ready(deployment):
    daemon = deployment.start("--drain-time", "10m")
    client = daemon.connect()
    table = create_table(client, create_namespace(client))
    daemon.process.send_signal(signal.SIGTERM)
    wait_until(lambda: client.get("/readyz").status == 503, "the daemon to drain")

    response = client.post(table, append(11, None, 1))
    assert (response.status, response.headers["Connection"]) == (200, "close")
    daemon.stop()
