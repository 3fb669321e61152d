"""Putting a namespace back as it was."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from pyiceberg.transforms import IdentityTransform
from pyiceberg.types import StringType

from support.client import create_namespace, namespace_path, new_key
from support.lake import ROWS, rows
from support.mutations import prepare
from support.postgres import wait_until
from support.proxy import Cut
from support.tables import (
    SCHEMA,
    TRANSACTIONS,
    append,
    commit,
    create_table,
    create_view,
    file_of,
    files_beside,
    load,
    local_path,
    metadata_of,
    register,
    renaming,
    set_properties,
    set_ref,
    table_path,
    transaction,
    update,
    view_version,
)
from support.undo import UNDO, actions, contents, history, now, operations, send, subject

COUNTERS = "format-version last-column-id last-partition-id last-sequence-number next-row-id"
SHOWN = "refs current-schema-id default-spec-id default-sort-order-id properties location"


def rewind(client, namespace, time, name=None, **fields):
    return send(client, "rewind", namespace, name, time=time, **fields)


def part(metadata, fields):
    return {field: metadata.get(field) for field in fields.split()}


def snapshot_ids(metadata):
    return [snapshot["snapshot-id"] for snapshot in metadata["snapshots"]]


def rename(client, *names):
    client.post("/v1/tables/rename", renaming(*names)).expect(204)


def uuids(client, namespace):
    names = contents(client, namespace)
    return {name: metadata_of(client, table_path(namespace, name))["table-uuid"] for name in names}


def with_column(kind):
    column = {"id": 3, "name": "extra", "type": kind, "required": False}
    return [
        update("add-schema", "schema", SCHEMA | {"fields": [*SCHEMA["fields"], column]}),
        update("set-current-schema", "schema-id", -1),
    ]


def partitioned_by(source_id):
    field = {"name": "part", "source-id": source_id, "transform": "identity", "field-id": 1000}
    spec = {"spec-id": 1, "fields": [field]}
    return [update("add-spec", "spec", spec), update("set-default-spec", "spec-id", -1)]


def test_pyiceberg_sees_the_old_namespace_and_then_the_new_one_again(lake):
    client, namespace = lake.client, lake.namespace
    changed, dropped, _ = (lake.written(name) for name in ["changed", "dropped", "same"])
    time = now(lake.deployment)
    changed.update_schema().add_column("note", StringType()).commit()
    changed.update_spec().add_field("note", IdentityTransform()).commit()
    changed.delete("id > 1")
    after = rows(changed)
    created = lake.written("created")
    with lake.paused():
        lake.drop("dropped")
        response = rewind(client, namespace, time)

    assert actions(response) == [("drop", "created"), ("rewind", "changed"), ("undrop", "dropped")]
    lake.ended("dropped", "cancelled")
    assert (rows(changed), rows(dropped)) == (ROWS, ROWS)
    changed.append(ROWS)
    assert len(rows(changed)) == 6

    rewind(client, namespace, response.json["undo-time"]).expect(200)
    assert contents(client, namespace) == ["changed", "created", "same"]
    assert (rows(changed), rows(created)) == (after, ROWS)


def test_the_child_has_the_old_defaults_and_the_new_counters(
    shared, client, other_client, namespace, at_11, place
):
    client.post(at_11, commit(set_ref("gone", 11, "tag"))).expect(200)
    before, time = metadata_of(other_client, at_11), now(shared)
    by_id = {"source-id": 1, "transform": "identity", "direction": "asc"}
    order = {"order-id": 1, "fields": [by_id | {"null-order": "nulls-last"}]}
    changes = commit(
        update("upgrade-format-version", "format-version", 3),
        *with_column("string"),
        *partitioned_by(1),
        update("add-sort-order", "sort-order", order),
        update("set-default-sort-order", "sort-order-id", -1),
        update("set-properties", "updates", {"team": "web"}),
        update("set-location", "location", f"file:{place}"),
        *append(22, 11, 2, fields={"first-row-id": 0, "added-rows": 5})["updates"],
        update("remove-snapshot-ref", "ref-name", "gone"),
        set_ref("new", 22),
    )
    after = client.post(at_11, changes).expect(200)

    [change] = rewind(client, namespace, time).expect(200)["changes"]
    loaded = load(other_client, at_11)
    metadata = loaded["metadata"]
    assert change["metadata-location"] == loaded["metadata-location"]
    assert part(metadata, SHOWN) == part(before, SHOWN)
    assert part(metadata, COUNTERS) == part(after["metadata"], COUNTERS)
    assert metadata["metadata-log"][-1]["metadata-file"] == after["metadata-location"]
    assert [entry["snapshot-id"] for entry in metadata["snapshot-log"]] == [11, 22, 11]
    assert snapshot_ids(metadata) == [11, 22]
    assert actions(rewind(client, namespace, time)) == []


@pytest.mark.parametrize(
    ("member", "removal"),
    [
        ("encryption-keys", update("remove-encryption-key", "key-id", "k")),
        ("partition-specs", update("remove-partition-specs", "spec-ids", [0])),
        ("schemas", update("remove-schemas", "schema-ids", [0])),
    ],
)
def test_what_old_snapshots_may_need_comes_back(shared, client, namespace, member, removal):
    table = create_table(client, namespace, properties={"format-version": "3"})
    key = {"key-id": "k", "encrypted-key-metadata": "a2V5"}
    keying = update("add-encryption-key", "encryption-key", key)
    client.post(table, commit(keying, *with_column("string"), *partitioned_by(1))).expect(200)
    before, time = metadata_of(client, table)[member], now(shared)
    assert client.post(table, commit(removal)).expect(200)["metadata"].get(member) != before

    rewind(client, namespace, time).expect(200)
    assert sorted(metadata_of(client, table)[member], key=str) == sorted(before, key=str)
    assert actions(rewind(client, namespace, time)) == []


def test_a_table_becomes_empty_again(shared, client, namespace, table):
    time = now(shared)
    client.post(table, append(11, None, 1)).expect(200)
    rewind(client, namespace, time, "t").expect(200)
    assert metadata_of(client, table)["refs"] == {}
    client.post(table, append(22, None, 2)).expect(200)


def test_a_spec_on_a_later_column_goes_with_the_later_snapshots(shared, client, namespace, at_11):
    time = now(shared)
    changes = commit(*with_column("string"), *partitioned_by(3), *append(22, 11, 2)["updates"])
    after = client.post(at_11, changes).expect(200)["metadata"]
    undo_time = rewind(client, namespace, time).expect(200)["undo-time"]
    metadata = metadata_of(client, at_11)
    assert (len(metadata["partition-specs"]), snapshot_ids(metadata)) == (1, [11])

    rewind(client, namespace, undo_time).expect(200)
    shown = f"{SHOWN} schemas partition-specs snapshots"
    assert part(metadata_of(client, at_11), shown) == part(after, shown)


def test_a_schema_id_that_was_given_out_again_gets_its_old_meaning(
    shared, client, namespace, table
):
    first_file = file_of(client, table)
    before = client.post(table, commit(*with_column("string"))).expect(200)["metadata"]
    time = now(shared)
    register(client, namespace, "t", first_file, overwrite=True).expect(200)
    client.post(table, commit(*with_column("int"), *append(11, None, 1)["updates"])).expect(200)
    rewind(client, namespace, time).expect(200)
    shown = f"{SHOWN} schemas snapshots"
    assert part(metadata_of(client, table), shown) == part(before, shown)


def test_expired_snapshots_come_back_if_their_files_exist(local):
    table = local.written()
    for _ in range(3):
        table.append(ROWS)
    lost, *kept = table.snapshots()
    ids, time = [snapshot.snapshot_id for snapshot in kept], now(local.deployment)
    path = table_path(local.namespace, "t")
    expiry = commit(update("remove-snapshots", "snapshot-ids", [lost.snapshot_id, *ids[:2]]))
    local.storage.delete(lost.manifest_list)

    for _ in range(2):
        local.client.post(path, expiry).expect(200)
        rewind(local.client, local.namespace, time).expect(200)
        metadata = metadata_of(local.client, path)
        assert snapshot_ids(metadata) == [e["snapshot-id"] for e in metadata["snapshot-log"]] == ids
    assert history(local.client, local.namespace, "t")[0]["snapshots-added"] == ids[:2]
    assert len(table.refresh().scan(snapshot_id=ids[0]).to_arrow()) == 6


@pytest.mark.parametrize("what", ["data", "metadata"])
def test_a_missing_file_is_named_and_nothing_changes(local, what):
    tables = [local.written(name) for name in "ab"]
    [data] = [task.file.file_path for task in tables[1].scan().plan_files()]
    file = data if what == "data" else tables[1].metadata_location
    time = now(local.deployment)
    for table in tables:
        table.overwrite(ROWS.slice(0, 1))
    local.storage.delete(file)
    files = local.storage.files(local.storage.root)

    rewind(local.client, local.namespace, time).expect_error(422, containing=file)
    assert [len(rows(table)) for table in tables] == [1, 1]
    assert local.storage.files(local.storage.root) == files


@pytest.mark.parametrize("harm", ["gone", "damaged"])
def test_without_a_sound_current_file_the_old_one_is_taken(shared, client, namespace, at_11, harm):
    before, time = load(client, at_11), now(shared)
    file = local_path(client.post(at_11, append(22, 11, 2)).expect(200)["metadata-location"])
    file.unlink() if harm == "gone" else file.write_text("{}")
    assert actions(rewind(client, namespace, time)) == [("rewind", "t")]
    assert load(client, at_11) == before


@pytest.mark.parametrize("versions_kept", ["1", "10"])
def test_a_view_gets_its_old_version_with_a_new_log_entry(shared, client, namespace, versions_kept):
    view = create_view(client, namespace, properties={"version.history.num-entries": versions_kept})
    before, time = metadata_of(client, view), now(shared)
    version = view_version("SELECT 2") | {"schema-id": -1}
    version["representations"].append({"type": "sql", "dialect": "trino", "sql": "SELECT 2"})
    replacement = commit(
        with_column("int")[0],
        update("add-view-version", "view-version", version),
        update("set-current-view-version", "view-version-id", -1),
    )
    client.post(view, replacement).expect(200)

    assert actions(rewind(client, namespace, time)) == [("rewind", "v")]
    metadata = metadata_of(client, view)
    [current] = [
        v for v in metadata["versions"] if v["version-id"] == metadata["current-version-id"]
    ]
    assert current | {"version-id": 1} == before["versions"][0]
    assert metadata["version-log"][-1]["version-id"] == current["version-id"]
    assert metadata["version-log"][-1]["timestamp-ms"] >= version["timestamp-ms"]
    assert actions(rewind(client, namespace, time)) == []


def test_swaps_and_moves_are_taken_back(shared, client, other_client, namespace):
    other = create_namespace(client)
    for name in ["a", "b", "leaves"]:
        create_table(client, namespace, name)
    create_table(client, other, "arrives")
    send(client, "protection", namespace, "a", protected=True).expect(200)
    before, time = [uuids(other_client, n) for n in (namespace, other)], now(shared)
    for old, new in [("a", "x"), ("b", "a"), ("x", "b")]:
        rename(client, namespace, old, new)
    rename(client, namespace, "leaves", "left", other)
    rename(client, other, "arrives", "leaves", namespace)
    client.post(table_path(namespace, "a"), append(11, None, 1)).expect(200)
    after = [uuids(other_client, n) for n in (namespace, other)]

    response = rewind(client, namespace, time)
    renamed = [("rename", name) for name in ["a", "arrives", "b", "leaves"]]
    assert actions(response) == [*renamed, ("rewind", "b")]
    assert [uuids(other_client, n) for n in (namespace, other)] == before
    rewind(client, namespace, response.json["undo-time"]).expect(200)
    assert [uuids(other_client, n) for n in (namespace, other)] == after


def test_a_name_outside_that_has_been_taken_is_refused(shared, client, namespace):
    other = create_namespace(client)
    create_table(client, other)
    time = now(shared)
    rename(client, other, "t", "t", namespace)
    create_table(client, other)
    rewind(client, namespace, time).expect_error(409, "AlreadyExistsException", f"{other}.t")


def test_one_name_gets_its_old_table(shared, client, namespace, at_11):
    before, time = load(client, at_11), now(shared)
    client.delete(at_11).expect(204)
    create_table(client, namespace)
    create_table(client, namespace, "bystander")
    assert actions(rewind(client, namespace, time, "t")) == [("drop", "t"), ("undrop", "t")]
    assert load(client, at_11) == before


def test_a_table_that_was_registered_again_is_still_the_same_one(shared, client, namespace, at_11):
    time = now(shared)
    client.post(at_11, append(22, 11, 2)).expect(200)
    file = client.post(f"{at_11}/unregister").expect(200)["metadata-location"]
    rewind(client, namespace, time).expect_error(409, containing="unregistered")
    register(client, namespace, "u", file).expect(200)
    assert actions(rewind(client, namespace, time)) == [("rename", "t"), ("rewind", "t")]
    assert metadata_of(client, at_11)["current-snapshot-id"] == 11


def test_nested_namespaces_come_and_go(shared, client, namespace):
    old, new = (f"{namespace}\x1f{level}" for level in ["old", "new\x1fdeep"])
    client.post("/v1/namespaces", {"namespace": old.split("\x1f")}).expect(200)
    table, time = create_table(client, old), now(shared)
    for path in [table, namespace_path(old), namespace_path(namespace)]:
        client.delete(path).expect(204)
    client.post("/v1/namespaces", {"namespace": new.split("\x1f")}).expect(200)
    create_view(client, new)
    client.post("/v1/namespaces", {"namespace": [f"{namespace}x"]}).expect(200)

    response = rewind(client, namespace, time)
    came, went = ["old.", "old.t"], ["new.", "new.deep.", "new.deep.v"]
    assert actions(response) == [("drop", n) for n in went] + [("undrop", n) for n in came]
    assert load(client, f"/v1/namespaces?parent={namespace}")["namespaces"] == [[namespace, "old"]]
    undone = rewind(client, namespace, response.json["undo-time"])
    assert actions(undone) == [("drop", n) for n in came] + [("undrop", n) for n in went]


def test_a_transaction_is_never_split(shared, client, namespace):
    for name in "ab":
        create_table(client, namespace, name)
    body = transaction(namespace, a=append(1, None, 1), b=append(2, None, 1))
    first, _ = shared.changes(client.post(TRANSACTIONS, body))
    assert actions(rewind(client, namespace, first["changed_at"])) == []


def test_a_dry_run_tells_the_same_and_changes_nothing(shared, client, namespace, at_11):
    time = now(shared)
    file = client.post(at_11, append(22, 11, 2)).expect(200)["metadata-location"]
    create_view(client, namespace)
    files = files_beside(file)
    response = rewind(client, namespace, time, dry_run=True)
    assert (shared.changes(response), files_beside(file)) == ([], files)
    assert actions(response) == actions(rewind(client, namespace, time)) != []


def test_a_resend_gets_the_first_answer(shared, client, other_client, namespace, at_11):
    key, time = new_key(), now(shared)
    client.post(at_11, append(22, 11, 2)).expect(200)
    first = rewind(client, namespace, time, headers=key).expect(200)
    file = client.post(at_11, append(33, 11, 3)).expect(200)["metadata-location"]
    files = files_beside(file)
    assert rewind(other_client, namespace, time, headers=key).expect(200) == first
    assert (file_of(client, at_11), files_beside(file)) == (file, files)


def test_times_that_the_log_does_not_cover_are_refused(client, namespace):
    rewind(client, namespace, "2999-01-01T00:00:00Z").expect_error(400, containing="future")
    rewind(client, namespace, "2001-01-01T00:00:00Z").expect_error(400, containing="retention")


def test_a_longer_retention_does_not_bring_pruned_changes_back(deployment):
    daemon = deployment.start("--log-retention", "1h", "--idempotency-lifetime", "1s")
    namespace = create_namespace(daemon.connect())
    deployment.query("UPDATE icekeel.change_log SET changed_at = now() - interval '2 hours'")
    wait_until(lambda: not deployment.query("SELECT 1 FROM icekeel.change_log"), "pruning")
    client = deployment.start().connect()
    rewind(client, namespace, "3h").expect_error(400, containing="reaches back only")
    assert actions(rewind(client, namespace, "90m")) == []


def test_what_lands_while_it_writes_is_rewound_too(deployment, disk):
    stalled, client = deployment.start(**disk.variables).connect(), deployment.start().connect()
    namespace = create_namespace(client)
    changed, quiet = (create_table(client, namespace, name) for name in ["changed", "quiet"])
    time = now(deployment)
    client.post(changed, append(11, None, 1)).expect(200)

    disk.hold(stalled, f"{UNDO}/rewind", subject(namespace) | {"time": time})
    last = client.post(changed, append(22, 11, 2)).expect(200)["metadata-location"]
    client.post(quiet, append(33, None, 1)).expect(200)
    create_table(client, namespace, "new")
    disk.resume()

    response = stalled.receive()
    assert actions(response) == [("drop", "new"), ("rewind", "changed"), ("rewind", "quiet")]
    assert metadata_of(client, changed)["metadata-log"][-1]["metadata-file"] == last
    assert len(files_beside(last)) == 4
    rewind(client, namespace, response.json["undo-time"]).expect(200)
    assert [metadata_of(client, t)["current-snapshot-id"] for t in (changed, quiet)] == [22, 33]


def test_its_file_is_kept_while_the_outcome_is_unknown(proxy, deployment):
    witness = deployment.start().connect()
    daemon = deployment.start("--request-timeout", "1s", database=proxy.url(deployment.database))
    victim = daemon.connect()

    def rewind_and_lose_the_database(number):
        namespace, request = prepare("rewind_namespace_of_a_table", witness)

        def go_down_if_landed():
            if contents(witness, namespace) == ["t"]:
                proxy.go_down()

        with proxy.cutting(Cut(number, "after", meanwhile=go_down_if_landed)):
            return namespace, request.send(victim)

    attempts = map(rewind_and_lose_the_database, itertools.cycle(range(1, 40)))
    namespace, response = next(a for a in itertools.islice(attempts, 400) if proxy.refusing)
    response.expect_error(500, "CommitStateUnknownException")
    assert metadata_of(witness, table_path(namespace, "t"))["refs"] == {}


@pytest.mark.concurrency
def test_it_gets_through_busy_writers_and_loses_no_commit(shared, client, namespace):
    tables = [create_table(client, namespace, name) for name in "ab"]
    time, done = now(shared), threading.Event()

    def write(daemon, key):
        writer, count = daemon.connect(), 0
        while not done.is_set():
            change = set_properties({key: str(count := count + 1)})
            writer.post(TRANSACTIONS, transaction(namespace, a=change, b=change)).expect(204)
        return count

    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(write, *pair) for pair in zip(shared.daemons, "xy", strict=True)]
        try:
            wait_until(lambda: "commit" in operations(client, namespace), "a commit")
            answers = [rewind(client, namespace, time).expect(200) for _ in range(10)]
        finally:
            done.set()
        commits = sum(writer.result() for writer in writers)

    sizes = [len(answer["changes"]) for answer in answers]
    assert set(sizes) <= {0, 2}
    a, b = (load(client, table) for table in tables)
    assert a["metadata"]["properties"] == b["metadata"]["properties"]
    assert len(files_beside(a["metadata-location"])) == 1 + commits + sizes.count(2)
