"""Functions come back with undrop, rewind and restore."""

import shutil

from support.auth import GRANTS, ROLES, grant_body, on
from support.backups import backup
from support.client import namespace_path
from support.functions import bodies, drop_function, metadata, put_function, unrelated
from support.openapi import faults, read_document
from support.postgres import wait_until
from support.recovery import SHOP
from support.tables import create_table, load, names_in
from support.tour import Tour
from support.undo import actions, now, send, subject


def add_namespace(client, dotted):
    client.post("/v1/namespaces", subject(dotted)).expect(200)
    return dotted


def changes(report):
    return sorted(
        (change["action"], change["kind"], change.get("name")) for change in report["changes"]
    )


def test_an_undrop_brings_back_the_last_of_a_name(client, namespace):
    for given in [metadata("1"), unrelated("2")]:
        put_function(client, namespace, "f", given)
        drop_function(client, namespace)
    client.delete(create_table(client, namespace, "f")).expect(204)

    def undrop(name="f", **fields):
        return send(client, "undrop", namespace, name, function=True, **fields)

    assert actions(undrop(dry_run=True)) == [("undrop", "f")]
    assert bodies(client, namespace) == {}
    assert actions(undrop()) == [("undrop", "f")]
    assert (bodies(client, namespace), names_in(client, namespace)) == ({"f": "2"}, [])
    undrop().expect_error(409, containing="has that name")
    assert actions(undrop(**{"as": subject(namespace, "old")})) == [("create", "old")]
    assert bodies(client, namespace) == {"f": "2", "old": "1"}
    undrop("old").expect_error(404, "NoSuchFunctionException", "Nothing named")
    undrop("absent").expect_error(404, "NoSuchFunctionException")
    undrop(None).expect_error(400, containing="needs a name")


def test_a_namespace_comes_back_with_its_functions(client, namespace):
    nested = add_namespace(client, f"{namespace}.eu")
    put_function(client, namespace, "long-gone")
    drop_function(client, namespace, "long-gone")
    for home in [namespace, nested]:
        put_function(client, home, "t", metadata(home))
    client.delete(create_table(client, namespace)).expect(204)
    for home in [nested, namespace]:
        drop_function(client, home, "t")
        client.delete(namespace_path(*home.split("."))).expect(204)

    send(client, "undrop", namespace).expect(200)
    assert [bodies(client, home) for home in [namespace, nested]] == [
        {"t": namespace},
        {"t": nested},
    ]
    assert names_in(client, namespace) == ["t"]


def test_a_rewind_puts_functions_back_and_can_be_undone(shared, client, namespace):
    nested = add_namespace(client, f"{namespace}.gone")
    before = {name: name for name in ["kept", "changed", "swapped", "dropped"]}
    for name in before:
        put_function(client, namespace, name, metadata(name))
    put_function(client, nested)
    time = now(shared)
    put_function(client, namespace, "changed", metadata("2"))
    put_function(client, namespace, "swapped", unrelated("3"))
    drop_function(client, namespace, "dropped")
    drop_function(client, nested)
    client.delete(namespace_path(namespace, "gone")).expect(204)
    put_function(client, add_namespace(client, f"{namespace}.new"))
    after = bodies(client, namespace)

    document = read_document("management")
    tour = Tour(document, client, "")
    request = subject(namespace) | {"time": time}
    tour.call(200, "rewind", request | {"dry-run": True}, warehouse="default")
    assert bodies(client, namespace) == after
    rewound = tour.send("rewind", request, warehouse="default")
    assert actions(rewound) == [
        *[("drop", name) for name in ["new.", "new.f", "swapped"]],
        ("rewind", "changed"),
        *[("undrop", name) for name in ["dropped", "gone.", "gone.f", "swapped"]],
    ]
    assert (bodies(client, namespace), bodies(client, nested)) == (before, {"f": "n + 1"})
    assert actions(send(client, "rewind", namespace, time=time)) == []

    one = subject(namespace, "changed") | {"function": True, "time": rewound.json["undo-time"]}
    tour.call(200, "rewind", one, warehouse="default")
    assert bodies(client, namespace) == before | {"changed": "2"}
    send(client, "rewind", namespace, time=rewound.json["undo-time"]).expect(200)
    assert bodies(client, namespace) == after
    query = {"namespace": namespace, "name": "swapped", "function": True}
    assert len(tour.call(200, "listHistory", query=query, warehouse="default")["changes"]) == 7
    assert faults(document, tour.exchanges) == []


def test_a_rewind_spares_a_namesake_and_what_is_protected(shared, client, namespace):
    time = now(shared)
    put_function(client, namespace, "t")
    create_table(client, namespace)
    assert actions(send(client, "rewind", namespace, "t", time=time)) == [("drop", "t")]
    send(client, "protection", namespace, protected=True).expect(200)
    send(client, "rewind", namespace, time=time).expect_error(403, containing="The function")
    assert bodies(client, namespace) == {"t": "n + 1"}


def test_functions_and_their_grants_outlive_database_and_warehouse(journaled):
    client = journaled.client
    client.post(ROLES, {"name": "analysts"}).expect(200)
    for name in ["kept", "changed", "dropped"]:
        put_function(client, SHOP, name, metadata(name))
    journaled.back_up()
    put_function(client, SHOP, "changed", metadata("2"))
    drop_function(client, SHOP, "dropped")
    put_function(client, SHOP, "later", metadata("3"))
    grant = grant_body("analysts", "read", on(SHOP, "later", kind="function"))
    granted = client.post(GRANTS, grant).expect(200)

    journaled.lose_database()
    shutil.rmtree(journaled.deployment.warehouse)
    assert backup(journaled.deployment, "verify", journaled.destination)["backups"] == 1
    journaled.restore()
    journaled.check("--deep")
    journaled.start()
    client = journaled.client
    assert load(client, GRANTS) == granted
    send(client, "undrop", SHOP, "dropped", function=True).expect(200)
    put_function(client, SHOP, "new", metadata("4"))
    expected = {"kept": "kept", "changed": "2", "dropped": "dropped", "later": "3", "new": "4"}
    assert bodies(client, SHOP) == expected


def test_large_functions_are_shipped_in_segments_of_the_usual_size(recovery):
    recovery.back_up()
    for number in range(6):
        put_function(recovery.client, SHOP, "f", metadata(str(number) * 1_000_000))
    recovery.start("--journal", recovery.destination)
    recovery.lose_and_restore()
    assert ["_more" in segment.name for segment in recovery.segments()] == [True, False]
    recovery.start()
    assert bodies(recovery.client, SHOP) == {"f": "5" * 1_000_000}


def test_a_namespace_is_restored_with_its_functions(journaled):
    client = journaled.client
    nested, beside = add_namespace(client, f"{SHOP}.eu"), add_namespace(client, f"{SHOP}s")
    for home, name in [(SHOP, "changed"), (SHOP, "dropped"), (nested, "f"), (beside, "f")]:
        put_function(client, home, name, metadata("1"))
    journaled.back_up()
    for name in ["changed", "dropped", "later"]:
        put_function(client, SHOP, name, metadata("2"))
    time = now(journaled.deployment)
    for home, name in [(SHOP, "dropped"), (nested, "f"), (beside, "f")]:
        drop_function(client, home, name)
    journaled.deployment.query("DELETE FROM icekeel.function WHERE name = 'f'")
    part = ("--namespace", SHOP)

    assert "--yes" in journaled.refuse_restore(*part, status=2)
    report = journaled.restore(*part, "--roll-forward")
    assert changes(report) == [("create", "function", "f"), ("undrop", "function", "dropped")]
    assert bodies(client, SHOP) == {"changed": "2", "dropped": "2", "later": "2"}
    printed = journaled.printed("restore", journaled.destination, *part, "--yes")
    assert "\n2 functions, and 0 tables and views.\n" in printed
    assert bodies(client, SHOP) == {"changed": "1", "dropped": "1", "later": "2"}
    assert (bodies(client, nested), bodies(client, beside)) == ({"f": "1"}, {})

    put_function(client, nested, "f", unrelated("3"))
    assert "has that name" in journaled.refuse_restore(*part, "--yes")
    journaled.end_segment()
    journaled.restore(*part, "--to", time, "--as", "copy")
    assert bodies(journaled.client, "copy") == {"changed": "2", "dropped": "2", "later": "2"}
    assert bodies(journaled.client, "copy.eu") == {"f": "1"}


def test_only_dropped_functions_are_pruned(recovery):
    client, deployment = recovery.client, recovery.deployment
    put_function(client, SHOP)
    put_function(client, add_namespace(client, "gone"))
    drop_function(client, "gone")
    client.delete(namespace_path("gone")).expect(204)
    recovery.stop()
    for table in ["function", "namespace"]:
        deployment.query(f"UPDATE icekeel.{table} SET dropped_at = dropped_at - interval '40 days'")
    recovery.start("--idempotency-lifetime", "100ms")  # which makes it prune that often
    paths = "SELECT path FROM icekeel.namespace"
    wait_until(lambda: deployment.query(paths) == [(SHOP,)], "the dropped rows to go")
    assert bodies(recovery.client, SHOP) == {"f": "n + 1"}
