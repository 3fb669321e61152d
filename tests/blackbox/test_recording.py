"""How conflicts and engines are recorded: for whom, for how long, and at no cost to a request."""

import psycopg

from support.activity import (
    SPARK,
    TRINO,
    agent,
    care_path,
    commit_report,
    conflicts,
    engines_of,
    java,
    refusals,
    signature,
    signed_append,
)
from support.auth import on
from support.client import create_namespace
from support.daemon import run
from support.openapi import faults, read_document, unseen_statuses
from support.postgres import wait_until
from support.tables import create_table, create_view, renaming, table_path
from support.tour import Tour
from support.undo import send

FIRST, STALE = signed_append(1, None, SPARK), signed_append(2, None, TRINO)
ROUTES = ["conflicts", "engines"]


def compete(client, table):
    client.post(table, FIRST, java()).expect(200)
    client.post(table, STALE, java("1.9.1")).expect(409)


def record_of(client, table):
    return list(engines_of(client, table)), len(refusals(client, table))


def switch_read_only(client, action):
    result = run("read-only", action, "--uri", client.uri)
    assert result.returncode == 0, result.stderr


def test_readers_of_the_table_see_its_principals_and_others_see_nothing(realm):
    namespace = create_namespace(realm.admin.client)
    table, beside = [create_table(realm.admin.client, namespace, name) for name in ["t", "beside"]]
    winner, loser = [realm.user("write", on(namespace, "t")) for _ in range(2)]
    winner.client.post(table, FIRST, java()).expect(200)
    loser.client.post(table, STALE).expect(409)
    reader, stranger = realm.user("read", on(namespace, "t")), realm.user()
    reader.client.post(table, STALE, agent("denied/1")).expect(403)
    stranger.client.get(table, agent("stranger/1")).expect(404)

    [pair] = conflicts(reader.client, table)["pairs"]
    assert (pair["loser"]["principal"], pair["winner"]["principal"]) == (loser.name, winner.name)
    seen = engines_of(reader.client, table)
    assert {title: seen[title]["principal"] for title in seen} == {"spark 4.1.4": winner.name}
    shown = realm.run("conflicts", f"{namespace}.t", user=reader).stdout
    assert f"{loser.name} with trino 476 lost to {winner.name} with spark 4.1.4" in shown
    for route in ROUTES:
        reader.client.get(care_path(beside, route)).expect(404)
        stranger.client.get(care_path(table, route)).expect(404)
        realm.connect().get(care_path(table, route)).expect(401)


def test_what_clients_say_stays_text(client, namespace, table):
    odd = "x'); DROP TABLE icekeel.relation; -- %s%n \"\\ <script> $(id) \x1b[2J\x9b"
    signed = signature(odd + "\n\u202e", "€" * 1000)
    client.post(table, signed_append(1, None, signed, odd), agent(odd.encode())).expect(200)
    client.post(table, signed_append(2, None, signed, odd), agent(b"\xff" * 5000)).expect(409)
    for not_utf8 in [b"bytes/1 \xfe", b"bytes/1 \xff"]:
        client.get(table, agent(not_utf8)).expect(200)

    [refusal] = refusals(client, table)
    assert (refusal["ref"], refusal["winner"]["client"]) == (odd, odd)
    assert refusal["loser"]["engine"] == signed["engine-name"]
    assert refusal["loser"]["engine-version"].rstrip("\ufffd") == "€" * 66
    assert refusal["loser"]["client"] == "\ufffd" * 200
    clients = {engine["client"] for engine in engines_of(client, table).values()}
    assert clients == {odd, "bytes/1 \ufffd"}
    for command in ROUTES:
        shown = run(command, f"{namespace}.t", "--uri", client.uri).stdout
        assert "x'); DROP TABLE icekeel.relation; -- %s%n \"\\ <script> $(id) ?[2J??" in shown
        assert not {"\x1b", "\x9b"} & set(shown)


def test_the_record_follows_the_table_and_not_its_name(client, namespace, table):
    compete(client, table)
    client.post("/v1/tables/rename", renaming(namespace, "t", "moved")).expect(204)
    moved = table_path(namespace, "moved")
    create_table(client, namespace)
    assert record_of(client, table) == ([], 0)
    assert record_of(client, moved) == (["spark 4.1.4"], 1)

    client.delete(moved).expect(204)
    client.get(care_path(moved, "conflicts")).expect_error(404, "NoSuchTableException")
    send(client, "undrop", namespace, "moved").expect(200)
    assert record_of(client, moved) == (["spark 4.1.4"], 1)


def test_a_daemon_stores_its_notes_unasked_and_as_it_stops(deployment):
    first, second = deployment.start(), deployment.start()
    writer, asker = first.connect(), second.connect()
    table = create_table(writer, create_namespace(writer))
    compete(writer, table)
    wait_until(lambda: refusals(asker, table), "the other daemon's notes", interval=0.2)
    writer.get(table, agent("last/1")).expect(200)
    first.stop()
    assert engines_of(asker, table).keys() == {"spark 4.1.4", "last 1"}


def test_the_record_is_pruned_with_a_dropped_table(deployment):
    def counts():
        both = "(SELECT count(*) FROM icekeel.sighting), (SELECT count(*) FROM icekeel.refusal)"
        return deployment.query(f"SELECT {both}")[0]

    client = deployment.start().connect()
    namespace = create_namespace(client)
    kept, dropped, unrecorded = [create_table(client, namespace, name) for name in "abc"]
    for table in [kept, dropped]:
        compete(client, table)
        refusals(client, table)
    compete(client, unrecorded)
    for table in [dropped, unrecorded]:
        client.delete(table).expect(204)
    assert record_of(client, kept) == (["spark 4.1.4"], 1)
    deployment.query("UPDATE icekeel.relation SET dropped_at = dropped_at - interval '10 years'")
    assert min(counts()) >= 2
    deployment.start("--idempotency-lifetime", "100ms")
    wait_until(lambda: counts() == (2, 1), "the pruning")


def test_requests_go_on_while_notes_cannot_be_stored(deployment):
    daemon = deployment.start()
    client, asker = daemon.connect(), daemon.connect()
    table = create_table(client, create_namespace(client))
    waiting = (
        "SELECT pid FROM pg_locks WHERE relation = 'icekeel.sighting'::regclass AND NOT granted"
    )
    with psycopg.connect(deployment.database) as holder:
        holder.execute("LOCK TABLE icekeel.sighting")
        client.get(table).expect(200)
        asker.send("GET", care_path(table, "conflicts"))
        wait_until(lambda: deployment.query(waiting), "the notes to wait for the lock")
        compete(client, table)
        client.get(table).expect(200)
        deployment.query(f"SELECT pg_cancel_backend(pid) FROM ({waiting}) waiting")
        daemon.logged(event="recording-failed")
    asker.receive().expect(200)
    assert record_of(client, table) == (["spark 4.1.4"], 1)


def test_notes_wait_in_memory_while_the_catalog_is_read_only(deployment):
    client = deployment.start().connect()
    table = create_table(client, create_namespace(client))
    switch_read_only(client, "on")
    client = deployment.start().connect()
    client.get(table, agent("reader/1")).expect(200)
    assert engines_of(client, table) == {}
    switch_read_only(client, "off")
    wait_until(lambda: "reader 1" in engines_of(client, table), "the notes")


def test_a_standby_site_shows_the_record_and_adds_its_own_after_a_failover(pair, replicated):
    pair.configure("synchronous_commit", "remote_apply")  # or the standby may lack the catalog
    main = replicated.start()
    client = main.connect()
    table = create_table(client, create_namespace(client))
    compete(client, table)
    refusals(client, table)
    site = replicated.start("--read-only", database=pair.on_standby)
    remote = site.connect()
    remote.get(table, agent("remote/1")).expect(200)
    wait_until(lambda: record_of(remote, table) == (["spark 4.1.4"], 1), "the standby's record")

    pair.stall_standby()
    client.get(table, agent("unreplicated/1")).expect(200)
    assert "unreplicated 1" in engines_of(client, table)
    assert pair.waiting() == 0

    pair.fail_over()
    client.post(table, STALE).expect(409)
    wait_until(lambda: len(refusals(client, table)) == 2, "the notes to reach the new primary")
    switch_read_only(remote, "off")
    wait_until(lambda: "remote 1" in engines_of(remote, table), "the site's notes")
    assert [line for line in site.log() if line["event"] == "recording-failed"] == []


def test_real_answers_fit_their_description(client, namespace, table):
    compete(client, table)
    client.get(table, agent("reader/1")).expect(200)
    client.post(f"{table}/metrics", commit_report(SPARK, 2), java()).expect(204)
    create_view(client, namespace, "v")
    document = read_document("activity")
    tour = Tour(document, client, "")
    names = {"warehouse": "default", "namespace": namespace}
    for operation in tour.routes:
        tour.call(200, operation, table="t", **names)
        tour.call(404, operation, table="v", **names)
    for status, version in [(200, 3), (400, 4), (400, 0), (400, "three")]:
        tour.call(status, "listEngines", query={"upgrade-to": version}, table="t", **names)
    assert faults(document, tour.exchanges) == []
    assert unseen_statuses(document, tour.exchanges) == set()
