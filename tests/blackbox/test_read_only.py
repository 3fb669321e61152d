"""The switches that make a daemon refuse changes."""

import json
from contextlib import closing

import psycopg
import pytest

from support.client import create_namespace
from support.daemon import Deployment, run
from support.mutations import COMMITS, MUTATIONS, observe, prepare
from support.postgres import query, wait_until
from support.replication import Pair
from support.tables import ancestry, append, create_table, file_of, local_path, metadata_of

FIRST = append(11, None, 1)


def read_only(daemon, action):
    result = run("read-only", action, "--uri", daemon.uri, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def assert_every_mutation_is_refused(client, refuse, allow, cause):
    prepared = {name: prepare(name, client) for name in MUTATIONS}
    before = {name: observe(client, namespace) for name, (namespace, _) in prepared.items()}
    refuse()
    for name, (namespace, request) in prepared.items():
        request.send(client).expect_error(429 if name in COMMITS else 503, containing=cause)
        assert observe(client, namespace) == before[name]
    allow()
    for _, request in prepared.values():
        request.send(client).expect(request.status)


def test_the_switch_holds_at_once_on_every_daemon(deployment):
    first, second = deployment.start(), deployment.start()
    assert_every_mutation_is_refused(
        second.connect(),
        refuse=lambda: read_only(first, "on"),
        allow=lambda: read_only(first, "off"),
        cause="read-only",
    )


def test_the_switch_outlasts_a_restart_and_holds_deletions(deployment):
    daemon = deployment.start()
    client = daemon.connect()
    table = create_table(client, create_namespace(client))
    file = local_path(file_of(client, table))
    client.delete(f"{table}?purgeRequested=true").expect(204)
    read_only(daemon, "on")
    daemon.stop()

    daemon = deployment.start("--deletion-grace", "0s")
    assert read_only(daemon, "show") == {"read-only": True, "catalog": True, "daemon": False}
    assert "every daemon" in run("read-only", "show", "--uri", daemon.uri).stdout
    daemon.stop()
    assert file.exists()

    read_only(deployment.start("--deletion-grace", "0s"), "off")
    wait_until(lambda: not file.exists(), "the purge")


def test_a_commit_under_way_does_not_land_after_the_switch(deployment, disk):
    other = deployment.start()
    witness, stalled = other.connect(), deployment.start(**disk.variables).connect()
    table = create_table(witness, create_namespace(witness))
    disk.hold(stalled, table, FIRST)
    read_only(other, "on")
    disk.resume()
    stalled.receive().expect_error(429, containing="read-only")
    assert ancestry(metadata_of(witness, table)) == []


def test_a_standby_site_serves_loads_and_takes_over(pair, replicated, tmp_path):
    pair.configure("synchronous_commit", "remote_apply")  # or the standby may lack the catalog
    journal = ("--journal", tmp_path / "backups")
    main = replicated.start(*journal)
    table = create_table(main.connect(), create_namespace(main.connect()))
    site = replicated.start("--read-only", *journal, database=pair.on_standby)
    client = site.connect()
    client.get(table).expect(200)
    client.post(table, FIRST).expect_error(429, containing="--read-only")
    assert read_only(site, "show") == {"read-only": True, "catalog": False, "daemon": True}
    refused = run("read-only", "off", "--uri", site.uri)
    assert (refused.returncode, "promote" in refused.stderr) == (1, True), refused.stderr
    assert [line for line in site.log() if line["event"].endswith(("delayed", "failed"))] == []

    main.kill()
    pair.fail_over()
    client.post(table, FIRST).expect_error(429, containing="--read-only")
    assert read_only(site, "off")["read-only"] is False
    client.post(table, FIRST).expect(200)
    shipped = (
        "SELECT 1 FROM icekeel.journal WHERE last_id = (SELECT max(id) FROM icekeel.change_log)"
    )
    wait_until(lambda: query(replicated.database, shipped), "the journal")


def test_a_switch_that_has_landed_is_not_refused(deployment):
    daemon = deployment.start()
    client = daemon.connect()
    end_the_wait = (
        "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE datname = current_database()"
        " AND wait_event_type = 'Lock' AND query LIKE 'LOCK TABLE%'"
    )
    with psycopg.connect(deployment.database) as under_way:
        under_way.execute("LOCK icekeel.change_log IN ROW EXCLUSIVE MODE")
        client.send("POST", "/management/v1/read-only", {"read-only": True})
        wait_until(lambda: deployment.query(end_the_wait), "it to wait for the change under way")
        client.receive().expect_error(500, containing="The change was made")
    assert read_only(daemon, "show")["catalog"]


def test_a_daemon_stays_read_only_if_the_switch_fails(pair, replicated):
    replicated.start().stop()
    pair.wait_for("absent")
    site = replicated.start("--read-only", "--request-timeout", "1s")
    assert site.connect().post("/management/v1/read-only", {"read-only": False}).status >= 500
    assert read_only(site, "show")["daemon"]


def test_a_read_only_daemon_sets_nothing_up(deployment):
    assert "holds no catalog" in deployment.refusal("--read-only")
    assert deployment.query("SELECT 1 FROM pg_namespace WHERE nspname = 'icekeel'") == []


def test_changes_are_refused_while_no_standby_is_synchronous(tmp_path):
    with closing(Pair(fsync=True)) as pair, Deployment(pair, tmp_path) as deployment:
        assert_every_mutation_is_refused(
            deployment.start("--require-synchronous").connect(),
            refuse=lambda: pair.wait_for(""),
            allow=lambda: pair.wait_for("standby"),
            cause="--require-synchronous",
        )


@pytest.mark.parametrize(("options", "status"), [([], 200), (["--require-synchronous"], 503)])
def test_changes_are_refused_without_fsync(replicated, options, status):
    replicated.start(*options).connect().post("/v1/namespaces", {"namespace": ["a"]}).expect(status)
