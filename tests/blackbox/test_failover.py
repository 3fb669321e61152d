"""A real standby stalls or takes over, and no answer rests on what it lacks."""

import signal
from contextlib import ExitStack

import psycopg
import pytest

from support.client import create_namespace, namespace_path, new_key
from support.daemon import run
from support.mutations import MUTATIONS, observe, prepare
from support.postgres import query, wait_until
from support.tables import (
    ancestry,
    append,
    commit,
    create_table,
    file_of,
    local_path,
    metadata_of,
    set_properties,
)

IMPATIENT = ("--request-timeout", "1s")
FIRST = append(11, None, 1)


def send_and_await_its_wait(pair, client, *request):
    client.send(*request)
    wait_until(pair.waiting, "the commit to wait for the standby")


def send_and_cancel_its_wait(pair, client, *request):
    """The change becomes visible on the primary alone."""
    send_and_await_its_wait(pair, client, *request)
    pair.cancel_waits()


def expect_no_load_without_the_standby(client, path):
    """An impatient daemon's time may run out before it gets that far. It refuses all the same."""
    wait_until(lambda: "standby" in client.get(path).expect_error(503)["message"], "the cause")


def logged(deployment, operation):
    return deployment.query("SELECT 1 FROM icekeel.change_log WHERE operation = %s", [operation])


@pytest.mark.concurrency
@pytest.mark.parametrize("how", ["cancelled", "restarted"])
def test_a_row_that_the_standby_lacks_is_the_ground_of_no_200(pair, replicated, how):
    writer = replicated.start().connect()
    other = replicated.start(*IMPATIENT).connect()
    table, key = create_table(writer, create_namespace(writer)), new_key()

    pair.stall_standby()
    send_and_await_its_wait(pair, writer, "POST", table, FIRST, key)
    if how == "cancelled":
        pair.cancel_waits()
    else:
        pair.crash_primary()
        pair.primary.start()
    wait_until(lambda: logged(replicated, "commit"), "the row to be visible")

    expect_no_load_without_the_standby(other, table)
    assert other.head(table).status == 503
    for body, headers in [(FIRST, key), (FIRST, None), (commit(), None)]:
        assert other.post(table, body, headers).status in (429, 500)
    assert not writer.has_answer()

    pair.thaw()
    assert ancestry(writer.receive().expect(200)["metadata"]) == [11]
    wait_until(lambda: other.post(table, FIRST, key).status == 200, "the replay")
    assert len(logged(replicated, "commit")) == 1


def test_a_proof_among_many_open_transactions_vouches_for_none_of_them(pair, replicated):
    """A proof names the first 64. The change that the standby will lack comes after those."""
    writer = replicated.start().connect()
    other = replicated.start(*IMPATIENT).connect()
    namespace = create_namespace(writer)
    table = create_table(writer, namespace)
    with ExitStack() as stack:
        sessions = [stack.enter_context(psycopg.connect(replicated.database)) for _ in range(70)]
        for session in sessions:
            session.execute("SELECT pg_current_xact_id()")
        last = sessions[-1]
        last.execute("SET LOCAL synchronous_commit = local")
        last.execute("UPDATE icekeel.relation SET name = name")
        later = create_table(writer, namespace, "later")
        wait_until(lambda: other.get(later).status == 200, "a proof")

        pair.stall_standby()
        last.commit()
        expect_no_load_without_the_standby(other, table)
        pair.thaw()


def test_a_namespace_that_the_standby_lacks_is_not_loaded(pair, replicated):
    writer = replicated.start().connect()
    other = replicated.start(*IMPATIENT).connect()
    pair.stall_standby()
    send_and_cancel_its_wait(pair, writer, "POST", "/v1/namespaces", {"namespace": ["new"]})
    wait_until(lambda: replicated.query("SELECT 1 FROM icekeel.namespace"), "the row")

    expect_no_load_without_the_standby(other, namespace_path("new"))
    pair.thaw()
    writer.receive().expect(200)


def test_what_is_proved_is_loaded_while_the_standby_stalls(pair, replicated):
    writer, reader = replicated.start().connect(), replicated.start().connect()
    namespace = create_namespace(writer)
    tables = [create_table(writer, namespace, name) for name in "abc"]
    reader.get(tables[-1]).expect(200)

    pair.stall_standby()
    assert [reader.get(table).status for table in tables] == [200] * 3


@pytest.mark.concurrency
def test_a_load_that_waited_for_a_lost_row_does_not_show_it(pair, replicated):
    doomed = replicated.start()
    writer, reader = doomed.connect(), replicated.start().connect()
    table = create_table(writer, create_namespace(writer))
    pair.stall_standby()
    send_and_cancel_its_wait(pair, writer, "POST", table, FIRST)
    wait_until(lambda: logged(replicated, "commit"), "the row to be visible")
    doomed.kill()

    reader.send("GET", table)
    proving = (
        "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'SyncRep' AND query ~ 'emit_message'"
    )
    wait_until(lambda: pair.ask(proving), "a proof to wait")
    pair.fail_over()
    assert ancestry(reader.receive().expect(200)["metadata"]) == []


@pytest.mark.concurrency
@pytest.mark.parametrize("cancelled", [False, True])
def test_every_mutation_outlasts_a_failover_that_loses_it(pair, replicated, cancelled):
    daemon = replicated.start("--database-connections", "50")
    witness = daemon.connect()
    prepared = [(daemon.connect(), *prepare(name, witness)) for name in MUTATIONS]
    before = [observe(witness, namespace) for _, namespace, _ in prepared]

    pair.stall_standby()
    for client, _, request in prepared:
        client.send(request.method, request.path, request.body)
    wait_until(lambda: pair.waiting() >= 3, "commits to wait for the standby")
    if cancelled:
        pair.cancel_waits()
    assert not any(client.has_answer() for client, _, _ in prepared)
    pair.fail_over()

    for (client, namespace, request), old in zip(prepared, before, strict=True):
        response = client.receive()
        response.expect(request.status)
        assert len(replicated.changes(response)) == request.log_rows
        assert observe(witness, namespace) != old
    daemon.logged(event="settling", outcome="not-landed")


def test_a_commit_that_reached_the_standby_is_not_made_twice(pair, replicated):
    daemon = replicated.start()
    client = daemon.connect()
    table = create_table(client, create_namespace(client))
    pair.wait_for("2 (standby, absent)")
    client.send("POST", table, set_properties({"team": "web"}))
    has_it = "SELECT 1 FROM icekeel.change_log WHERE operation = 'commit'"
    wait_until(lambda: query(pair.on_standby, has_it), "the standby to have it")
    pair.fail_over()

    assert client.receive().expect(200)["metadata"]["properties"]["team"] == "web"
    assert len(logged(replicated, "commit")) == 1
    daemon.logged(event="settling", outcome="landed")


def test_requests_wait_and_the_daemon_stays_ready_without_a_primary(pair, replicated):
    daemon = replicated.start()
    writer, reader, probe = (daemon.connect() for _ in range(3))
    table = create_table(writer, create_namespace(writer))
    pair.crash_primary()
    daemon.logged(event="database-unreachable")

    writer.send("POST", table, FIRST)
    reader.send("GET", table)
    probe.get("/readyz").expect(200)
    assert not writer.has_answer() and not reader.has_answer()
    pair.promote()
    writer.receive().expect(200)
    reader.receive().expect(200)
    daemon.logged(event="database-reachable")


@pytest.mark.concurrency
def test_a_frozen_primary_is_left_for_its_successor(pair, replicated):
    client = replicated.start("--request-timeout", "100s").connect()
    table = create_table(client, create_namespace(client))
    pair.freeze_primary()
    client.send("POST", table, FIRST)
    pair.promote()
    assert ancestry(client.receive().expect(200)["metadata"]) == [11]

    assert ancestry(metadata_of(client, table)) == [11]


def test_a_primary_that_stops_taking_writes_is_left_for_its_successor(pair, replicated):
    daemon = replicated.start()
    client = daemon.connect()
    table = create_table(client, create_namespace(client))
    pair.configure("default_transaction_read_only", "on")
    daemon.logged(event="database-unreachable")
    pair.promote()
    assert ancestry(client.post(table, FIRST).expect(200)["metadata"]) == [11]


def test_a_commit_that_the_standby_never_confirms_is_unknown(pair, replicated):
    witness = replicated.start().connect()
    namespace = create_namespace(witness)
    tables = [create_table(witness, namespace, name) for name in "abcd"]
    victim = replicated.start(*IMPATIENT).connect()

    def commit_during_a_stall():
        """Its time may run out before it reaches the database. Then all begins again."""
        pair.thaw()
        wait_until(lambda: victim.get(tables[0]).status == 200, "the standby to catch up")
        pair.stall_standby()
        return victim.post(tables[0], FIRST).status == 500 and pair.waiting()

    wait_until(commit_during_a_stall, "a commit to be in doubt")
    # Each further one would hold a server process, and be in doubt too.
    for table in tables[1:]:
        victim.post(table, FIRST).expect_error(429)

    pair.thaw()
    wait_until(lambda: ancestry(metadata_of(witness, tables[0])) == [11], "it to land")
    assert local_path(file_of(witness, tables[0])).exists()
    assert len(logged(replicated, "commit")) == 1


def test_no_commit_is_sent_while_there_is_no_standby(pair, replicated):
    witness = replicated.start().connect()
    table = create_table(witness, create_namespace(witness))
    pair.standby.stop(signal.SIGQUIT)
    wait_until(
        lambda: not pair.ask("SELECT 1 FROM pg_stat_replication"), "the standby to be missed"
    )

    daemon = replicated.start(*IMPATIENT)
    assert daemon.connect().post(table, FIRST).status == 429
    pair.standby.start()
    assert ancestry(metadata_of(witness, table)) == []
    witness.post(table, FIRST).expect(200)


def test_no_commit_is_sent_while_the_only_standby_is_asynchronous(pair, replicated):
    witness = replicated.start().connect()
    table = create_table(witness, create_namespace(witness))
    pair.wait_for("absent")
    wait_until(
        lambda: pair.ask("SELECT sync_state FROM pg_stat_replication") == [("async",)], "the reload"
    )
    replicated.start(*IMPATIENT).connect().post(table, FIRST).expect_error(429)


def test_a_reload_of_the_server_does_not_end_the_wait_for_the_standby(pair, replicated):
    pair.configure("synchronous_commit", "remote_apply")
    client = replicated.start("--database-connections", "1").connect()
    table = create_table(client, create_namespace(client))
    pair.configure("synchronous_commit", "local")

    pair.stall_standby()
    send_and_await_its_wait(pair, client, "POST", table, FIRST)
    assert not client.has_answer()
    pair.thaw()
    client.receive().expect(200)


@pytest.mark.parametrize(
    "command",
    ["migrate", "backup create DEST", "backup prune DEST --keep-last 1 --yes", "restore DEST"]
    + ["check --roll-forward"],
)
def test_a_command_that_would_wait_for_the_standby_says_so(pair, replicated, tmp_path, command):
    replicated.start().stop()
    pair.stall_standby()
    arguments = [tmp_path / "b" if word == "DEST" else word for word in command.split()]

    def names_the_standby():
        """Its time may run out before it gets as far as the standby."""
        result = run(*arguments, "--database", replicated.database, *IMPATIENT)
        assert result.returncode == 1, result.stderr
        return "synchronous standby" in result.stderr

    wait_until(names_the_standby, "the standby to be named")
