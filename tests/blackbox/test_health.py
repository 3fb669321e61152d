"""The figures and findings of one table, on either side of each threshold."""

import random

import pytest

from support.health import (
    DAY_MS,
    DELETED,
    EQUALITY,
    MIB,
    POSITIONS,
    File,
    Patient,
    ask,
    ask_about_many,
    commands,
    diagnosis,
    health,
    paste,
    severities,
    spec,
)
from support.lake import ROWS, Lake
from support.tables import (
    SCHEMA,
    add_snapshot,
    commit,
    create_view,
    file_of,
    local_path,
    register,
    set_properties,
    set_ref,
    update,
    write_metadata,
)

FULL = File(size=512 * MIB)
ID, TIME = SCHEMA["fields"]
BY_ID, BY_DAY, BY_HOUR = ("id", "identity", 1), ("day", "day", 2), ("hour", "hour", 2)
MARCH_1 = 20513


def partitioned(lake, *fields, **details):
    return Patient(lake, **{"partition-spec": spec(*fields)}, **details)


def column(id, name, kind="string"):
    return {"id": id, "name": name, "type": kind, "required": False}


def in_sql(lake, text):
    """Fills in the table `t`, as Spark and Trino name it."""
    return text.format(
        spark=f"`icekeel`.`{lake.namespace}`.`t`", trino=f'"icekeel"."{lake.namespace}"."t"'
    )


# Figures


def test_an_empty_table_has_no_findings(local):
    report = Patient(local).report()
    assert (report["score"], report["findings"]) == (0, [])
    assert report["statistics"].keys() == {"snapshots", "metadata", "target-file-size-bytes"}


def test_the_figures_agree_with_pyiceberg(lake):
    table = lake.written()
    with table.update_spec() as change:
        change.add_identity("kind")
    table.append(ROWS)
    table.append(ROWS.slice(0, 1))
    table.delete("id = 2")

    report = ask(lake.client, [lake.namespace], "t").expect(200)
    figures, files = report["statistics"], [task.file for task in table.scan().plan_files()]
    assert report["findings"] == []
    assert figures["snapshots"]["count"] == len(table.snapshots())
    assert figures["manifests"]["count"] == len(table.current_snapshot().manifests(table.io))
    assert figures["files"]["data-files"] == len(files)
    assert figures["files"]["data-bytes"] == sum(file.file_size_in_bytes for file in files)
    assert figures["files"]["rows"] == len(table.scan().to_arrow())
    listed = {p["partition"]: p["data-files"] for p in figures["partitions"]["fullest"]}
    assert listed == {
        f'kind="{kind}"': sum(file.partition[0] == kind for file in files)
        for kind in ["view", "a b&<é>"]
    }


def test_sizes_are_held_against_the_target_of_the_table(local):
    patient = Patient(local, properties={"write.target-file-size-bytes": "1000"})
    sizes = [0, 9, 10, 99, 100, 250, 749, 750, 1249, 1250, 1800, 5000]
    patient.add([*(File(size) for size in sizes), File(status=DELETED)])
    classes = patient.report()["statistics"]["file-sizes"]
    counted = {c["from-percent"]: c["data-files"] for c in classes}
    assert counted == {0: 2, 1: 2, 10: 1, 25: 1, 50: 1, 75: 2, 125: 1, 180: 2}
    assert sum(c["data-bytes"] for c in classes) == sum(sizes)


@pytest.mark.parametrize("target", ["", "0", "-5", "big", "1e9", str(2**64)])
def test_a_senseless_target_counts_as_the_default(local, target):
    patient = Patient(local, properties={"write.target-file-size-bytes": target})
    assert patient.report()["statistics"]["target-file-size-bytes"] == 512 * MIB


def test_senseless_sizes_do_not_overflow(local):
    patient = Patient(local, properties={"write.target-file-size-bytes": str(2**63 - 1)})
    patient.add([File(2**63 - 1, rows=2**63 - 1), File(-(2**63), rows=-1)] * 20)
    files = patient.report()["statistics"]["files"]
    assert (files["data-bytes"], files["rows"]) == (2**53, 2**53)


def test_growth_is_counted_by_day_and_week(local):
    figures = Patient(local).age(4, 8 * DAY_MS).age(3, 2 * DAY_MS).age(2, 0).report()["statistics"]
    assert figures["snapshots"] == {"count": 9, "last-day": 2, "last-week": 5, "expirable": 4}
    sizes = figures["metadata"]
    assert 0 < sizes["snapshot-bytes-last-day"] < sizes["snapshot-bytes"] / 4 < sizes["bytes"] / 4


@pytest.mark.parametrize(
    ("transform", "kind", "value", "shown"),
    [
        ("year", "date", -1, "1969"),
        ("month", "date", -1, "1969-12"),
        ("day", "timestamp", MARCH_1, "2026-03-01"),
        ("hour", "timestamp", MARCH_1 * 24 + 7, "2026-03-01-07"),
        ("identity", "date", -1, "1969-12-31"),
        ("identity", "boolean", True, "true"),
        ("identity", "string", None, "null"),
        ("identity", "string", 'null/"x"', r'"null/\"x\""'),
        ("identity", "binary", b"\0\xff", "0x00ff"),
        ("bucket[4]", "string", 3, "3"),
    ],
)
def test_partitions_are_named_by_their_values(local, transform, kind, value, shown):
    schema = {"type": "struct", "fields": [column(1, "c", kind)]}
    patient = partitioned(local, ("p", transform, 1), schema=schema)
    [partition] = patient.add([File(partition=(value,))]).report()["statistics"]["partitions"][
        "fullest"
    ]
    assert partition["partition"] == f"p={shown}"


# Files


def test_small_files(local):
    patient = Patient(local).add([File()] * 19 + [File(52 * MIB)] * 30)
    assert patient.found() == {}
    finding = patient.add([File()]).finding()
    assert (finding["id"], finding["severity"]) == ("small-files", "warning")
    assert finding["summary"].startswith("20 of 50 data files")
    assert [command["text"] for command in finding["commands"]] == [
        in_sql(local, "CALL `icekeel`.system.rewrite_data_files(table => '{spark}')"),
        in_sql(local, "ALTER TABLE {trino} EXECUTE optimize(file_size_threshold => '384MB')"),
    ]
    assert patient.add([File()] * 980).found() == {"small-files": "critical"}


def test_small_files_that_no_compaction_would_merge_are_no_finding(local):
    patient = partitioned(local, BY_ID).add([File(partition=(id,)) for id in range(50)] * 4)
    assert patient.found() == {}


def test_a_few_small_files_of_a_large_table_are_no_finding(local):
    patient = Patient(local).add([FULL] * 1000 + [File()] * 99)
    assert patient.found() == {}
    assert patient.add([File()]).found() == {"small-files": "warning"}


@pytest.mark.parametrize(("content", "calls"), [(POSITIONS, 2), (EQUALITY, 1)])
def test_delete_files(local, content, calls):
    patient = Patient(local).add([FULL] * 100).add([File(content=content)] * 9)
    assert patient.found() == {}
    finding = patient.add([File(content=content)]).finding()
    assert (finding["id"], len(commands(finding, "spark"))) == ("delete-files", calls)
    assert patient.add([FULL]).found() == {}


def test_deletion_vectors_count_by_their_rows_alone(local):
    patient = Patient(local).add([File(512 * MIB, rows=50_000)] * 20)
    vector = {"content": POSITIONS, "format": "PUFFIN", "vector_size": 9}
    assert patient.add([File(rows=4999, **vector)] * 20).found() == {}
    patient.add([File(rows=20, **vector)])
    assert patient.found() == {"delete-files": "warning"}
    assert patient.report()["statistics"]["files"]["deletion-vectors"] == 21


def test_a_deletion_vector_is_known_by_its_format(local):
    patient = Patient(local).add([FULL])
    patient.add([File(content=POSITIONS, vector_size=size) for size in [0, 9]])
    patient.add([File(content=POSITIONS, format="puffin", vector_size=9)])
    assert patient.report()["statistics"]["files"]["deletion-vectors"] == 1


def test_deletes_that_apply_to_no_data_file_are_not_counted(local):
    patient = partitioned(local, BY_ID)
    patient.add([File(partition=(1,), content=kind) for kind in [POSITIONS, EQUALITY]] * 10)
    patient.add([File(partition=(1,))]).add([File(partition=(2,), content=POSITIONS)] * 10)
    report = patient.report()
    assert (report["findings"], report["statistics"]["files"]["delete-files"]) == ([], 0)


def test_equality_deletes_under_a_spec_of_void_fields_apply_to_every_partition(local):
    patient = partitioned(local, BY_ID).add([File(partition=(1,))])
    patient.repartition(("gone", "void", 1)).add([File(partition=(None,), content=EQUALITY)])
    assert patient.report()["statistics"]["files"]["delete-files"] == 1


# Partitions


def test_hours_with_little_data_become_days(local):
    patient = partitioned(local, BY_HOUR).add([File(partition=(hour,)) for hour in range(99)])
    assert patient.found() == {}
    finding = patient.add([File(partition=(99,))]).finding()
    assert (finding["id"], finding["severity"]) == ("over-partitioned", "warning")
    assert finding["summary"].endswith("A coarser spec would leave 5.")
    assert [command["text"] for command in finding["commands"]] == [
        in_sql(local, text)
        for text in [
            "ALTER TABLE {spark} REPLACE PARTITION FIELD `hour` WITH days(`event_time`)",
            "CALL `icekeel`.system.rewrite_data_files(table => '{spark}')",
            """ALTER TABLE {trino} SET PROPERTIES partitioning = ARRAY['day("event_time")']""",
            "ALTER TABLE {trino} EXECUTE optimize(file_size_threshold => '1MB')",
        ]
    ]


def test_the_field_with_the_most_values_is_given_up(local):
    patient = partitioned(local, ("shard", "bucket[2]", 2), BY_ID)
    finding = patient.add([File(partition=(id % 2, id)) for id in range(200)]).finding()
    assert commands(finding, "spark")[0].endswith(" DROP PARTITION FIELD `id`")
    assert commands(finding, "trino")[0].endswith(""" = ARRAY['bucket("event_time", 2)']""")


def test_nested_identity_fields_are_given_up_from_the_last(local):
    names = ["year", "month", "day", "hour"]
    schema = {"type": "struct", "fields": [column(id, n, "int") for id, n in enumerate(names, 1)]}
    patient = partitioned(
        local, *[(n, "identity", id) for id, n in enumerate(names, 1)], schema=schema
    )
    hours = [(2026, 3, day, hour) for day in range(1, 32) for hour in range(24)]
    finding = patient.add([File(partition=hour) for hour in hours]).finding()
    assert commands(finding, "spark")[:-1] == [
        in_sql(local, "ALTER TABLE {spark} DROP PARTITION FIELD `hour`")
    ]
    assert "dynamic INSERT OVERWRITE" in finding["why"]


def test_many_full_partitions_are_no_finding(local):
    patient = partitioned(local, BY_DAY).add([File(6 * MIB, (day,)) for day in range(1000)])
    assert patient.found() == {}


def test_data_in_an_earlier_spec(local):
    patient = Patient(local).add([FULL] * 5)
    assert patient.found() == {}
    finding = patient.repartition(BY_DAY).add([File(partition=(MARCH_1,))]).finding()
    assert (finding["id"], finding["severity"]) == ("old-partition-specs", "notice")
    assert "'rewrite-all', 'true'" in commands(finding, "spark")[0]
    assert "'513MB'" in commands(finding, "trino")[0]
    specs = patient.report()["statistics"]["specs"]
    assert [(s["is-current"], s["data-files"]) for s in specs] == [(False, 5), (True, 1)]


# Manifests


def test_many_manifests(local):
    patient = Patient(local).add([FULL], manifests=99).add([File(status=DELETED)])
    assert patient.found() == {}
    finding = patient.add([FULL]).finding()
    assert finding["id"] == "many-manifests"
    assert [command["text"] for command in finding["commands"]] == [
        in_sql(local, "CALL `icekeel`.system.rewrite_manifests(table => '{spark}')"),
        in_sql(local, "ALTER TABLE {trino} EXECUTE optimize_manifests"),
    ]
    patient.post(set_properties({"commit.manifest.target-size-bytes": "1000"}))
    assert patient.found() == {}


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda file: file.unlink(), "it is missing"),
        (lambda file: file.write_bytes(file.read_bytes()[:-30]), "it is cut short"),
        (lambda file: file.write_bytes(random.Random(1).randbytes(5000)), "Avro"),
    ],
)
def test_a_rollback_escapes_an_unreadable_manifest(local, damage, cause):
    patient = Patient(local).add([FULL]).add([FULL]).add([FULL])
    file = patient.manifests[1]["manifest_path"]
    damage(local_path(file))
    [finding] = diagnosis(local.daemon.uri, patient.typed)["findings"]
    assert (finding["id"], finding["severity"]) == ("unreadable-manifests", "critical")
    assert file in finding["summary"] and cause in finding["summary"]
    assert "file-sizes" not in patient.report()["statistics"]

    [rollback] = commands(finding, "icekeel")
    paste(f"{rollback} --yes")
    assert (patient.found(), patient.metadata()["current-snapshot-id"]) == ({}, 1)


@pytest.mark.parametrize(("lost", "goals"), [(2, [10]), (10, [2]), (11, [])])
def test_a_rollback_goes_past_other_lost_manifest_lists(local, lost, goals):
    patient = Patient(local).add([FULL])
    for _ in range(11):
        patient.snapshot()
    for snapshot in patient.metadata()["snapshots"][-lost:]:
        local_path(snapshot["manifest-list"]).unlink()
    assert "Manifests   unknown" in health(local.daemon.uri, patient.typed, status=1).stdout
    [finding] = diagnosis(local.daemon.uri, patient.typed)["findings"]
    for rollback, goal in zip(commands(finding, "icekeel"), goals, strict=True):
        paste(f"{rollback} --yes")
        assert (patient.found(), patient.metadata()["current-snapshot-id"]) == ({}, goal)


def test_a_manifest_of_another_table_is_not_read(local):
    other, patient = Patient(local, "other").add([File()] * 20), Patient(local)
    patient.manifests = other.manifests
    assert patient.snapshot().found() == {"outside-manifests": "notice"}
    assert "files" not in patient.report()["statistics"]


def test_a_manifest_that_is_listed_twice_counts_once(local):
    patient = Patient(local).add([FULL])
    patient.manifests *= 2
    assert patient.snapshot().report()["statistics"]["files"]["data-files"] == 1


def test_manifests_are_read_only_if_wanted(s3, store):
    patient = Patient(s3).add([FULL], manifests=2)
    store.calls.clear()
    assert "manifests" not in patient.report(manifests="false")["statistics"]
    assert ".avro" not in repr(store.calls)
    assert patient.report()["statistics"]["manifests"]["count"] == 2
    assert repr(store.calls).count(".avro") >= 3


# Estimates


def test_summaries_give_estimates(local):
    patient = Patient(local).summarize(total_data_files=20, total_files_size=20 * 26 * MIB)
    assert patient.found(manifests="false") == {}
    patient.summarize(total_data_files=20, total_files_size=20 * MIB, total_delete_files=10)
    findings = patient.report(manifests="false")["findings"]
    found = [(finding["id"], finding["is-estimate"]) for finding in findings]
    assert found == [("small-files", True), ("delete-files", True)]


def test_a_compaction_ends_the_estimates_of_a_partitioned_table(local):
    totals = {"total_data_files": 1000, "total_files_size": MIB, "total_delete_files": 100}
    patient = partitioned(local, BY_DAY).summarize(**totals)
    assert patient.found(manifests="false") == {"small-files": "warning", "delete-files": "warning"}
    patient.summarize("replace", deleted_data_files=5, **totals)
    assert patient.found(manifests="false") == {}
    patient.summarize(added_data_files=100, **totals)
    assert patient.found(manifests="false") == {"small-files": "notice"}


# Snapshots and metadata


def test_the_printed_expiry_clears_old_snapshots(local):
    patient = Patient(local).age(49, 6 * DAY_MS).age(1, 0)
    assert patient.found() == {}
    patient = Patient(local, "u").age(51, 6 * DAY_MS).age(2, 0)
    patient.post(
        commit(set_ref("audit", 7, "tag"), set_ref("trial", 8) | {"max-ref-age-ms": DAY_MS})
    )
    [finding] = diagnosis(local.daemon.uri, patient.typed)["findings"]
    assert finding["id"] == "old-snapshots" and finding["summary"].startswith("50 of 53")
    assert finding["summary"].endswith("these go too: the branch trial.")
    [expire] = commands(finding, "icekeel")
    paste(expire)
    assert patient.found() == {}
    assert [snapshot["snapshot-id"] for snapshot in patient.metadata()["snapshots"]] == [7, 52, 53]


@pytest.mark.parametrize(
    "keeping",
    [
        set_properties({"history.expire.max-snapshot-age-ms": str(7 * DAY_MS)}),
        set_properties({"history.expire.min-snapshots-to-keep": "20"}),
        set_properties({"gc.enabled": "false"}),
        commit(set_ref("audit", 30) | {"min-snapshots-to-keep": 20}),
    ],
)
def test_snapshots_that_the_table_wants_kept_are_no_finding(local, keeping):
    patient = Patient(local).age(60, 6 * DAY_MS)
    assert patient.found() == {"old-snapshots": "warning"}
    patient.post(keeping)
    assert patient.found() == {}


@pytest.mark.large
def test_a_flood_of_young_snapshots_is_not_expired_unasked_nor_on_a_mistyped_retention(local):
    patient = Patient(local).age(11_000, DAY_MS)
    [finding] = diagnosis(local.daemon.uri, patient.typed)["findings"]
    assert (finding["id"], finding["severity"]) == ("many-snapshots", "critical")
    [expire] = commands(finding, "icekeel")
    assert "--yes" not in expire

    for name, value in [
        ("max-snapshot-age-ms", "30d"),
        ("min-snapshots-to-keep", "20,000"),
        ("max-ref-age-ms", "-1"),
        ("max-snapshot-age", str(30 * DAY_MS)),
    ]:
        mistyped = f"history.expire.{name}"
        patient.post(set_properties({mistyped: value}))
        finding = patient.finding()
        assert (finding["id"], finding["commands"]) == ("invalid-retention", [])
        assert mistyped in finding["summary"]
        patient.post(commit(update("remove-properties", "removals", [mistyped])))

    paste(f"{expire} --yes")
    assert (patient.found(), len(patient.metadata()["snapshots"])) == ({}, 1000)


def test_parents_in_a_circle_end_no_search(local):
    patient = Patient(local)
    patient.post(commit(add_snapshot(1, 2, 1), add_snapshot(2, 1, 2), set_ref("main", 2)))
    assert patient.report(manifests="false")["statistics"]["snapshots"]["count"] == 2


def test_large_metadata_names_its_largest_part(local):
    patient = Patient(local)
    for id in range(3, 7):
        assert patient.found() == {}
        patient.reshape(ID, column(id, f"c{id}") | {"doc": "x" * MIB})
    finding = patient.finding()
    assert finding["id"] == "large-metadata" and "in schemas, 5 in number" in finding["summary"]
    assert "clean_expired_metadata => true" in commands(finding, "spark")[0]
    patient.post(commit(update("remove-schemas", "schema-ids", [1, 2, 3])))
    assert patient.found() == {}


@pytest.mark.parametrize(
    "obstacle",
    [
        lambda patient: patient.post(set_properties({"gc.enabled": "false"})),
        lambda patient: patient.post(set_properties({"history.expire.max-ref-age-ms": "soon"})),
        lambda patient: patient.post(commit(set_ref("main", 2) | {"max-snapshot-age-ms": 1})),
        lambda patient: patient.post(commit(set_ref("old", 2, "tag") | {"max-ref-age-ms": 1})),
        lambda patient: patient.snapshot({"schema-id": 1}),
    ],
    ids=["no deletion", "mistyped", "overdue snapshot", "overdue tag", "schema in use"],
)
def test_sparks_expiry_is_advised_only_if_it_removes_schemas_and_nothing_else(local, obstacle):
    patient = Patient(local).age(2, DAY_MS)
    patient.reshape(ID, column(3, "c") | {"doc": "x" * 4 * MIB}).reshape(ID)
    assert len(patient.finding()["commands"]) == 1
    obstacle(patient)
    finding = patient.report()["findings"][-1]
    assert (finding["id"], finding["commands"]) == ("large-metadata", [])


def test_the_printed_property_shortens_a_long_metadata_log(local):
    patient = Patient(local, properties={"write.metadata.previous-versions-max": "100000"})
    metadata = patient.metadata()
    metadata["metadata-log"] = [
        {"timestamp-ms": n, "metadata-file": f"{metadata['location']}/{n:0200}.metadata.json"}
        for n in range(1, 20_000)
    ]
    register(local.client, local.namespace, "t", write_metadata(metadata), overwrite=True).expect(
        200
    )
    [statement] = commands(patient.finding(), "spark")
    start, name, _, value, _ = statement.split("'")
    assert start == in_sql(local, "ALTER TABLE {spark} SET TBLPROPERTIES (")
    patient.post(set_properties({name: value}))
    assert (patient.found(), len(patient.metadata()["metadata-log"])) == ({}, 100)


# Columns


def test_a_column_that_is_dropped_and_added_again(local):
    patient = Patient(local).reshape(ID, column(3, "kind")).add([FULL]).reshape(ID).add([FULL])
    assert patient.found() == {}
    finding = patient.reshape(ID, column(4, "kind")).finding()
    assert (finding["id"], finding["severity"]) == ("readded-column", "warning")
    assert "The column kind " in finding["summary"] and "in the snapshot 1." in finding["summary"]

    assert "('icekeel.health.accepted-field-id' = '4')" in commands(finding, "spark")[0]
    patient.post(set_properties({"icekeel.health.accepted-field-id": "4"}))
    assert patient.found() == {}
    patient.add([FULL]).reshape(ID).reshape(ID, column(5, "kind"))
    assert "in the snapshot 3." in patient.finding()["summary"]


def test_a_struct_that_is_added_again_is_named_without_its_fields(local):
    def place(id):
        return column(id, "place", {"type": "struct", "fields": [column(id + 1, "city")]})

    patient = Patient(local).reshape(ID, place(3)).add([FULL]).reshape(ID).reshape(ID, place(5))
    assert patient.finding()["summary"].count("The column place") == 1


def test_a_column_that_lost_no_values_is_no_finding(local):
    unused = Patient(local).reshape(ID).add([FULL]).reshape(ID, column(3, TIME["name"]))
    assert unused.found() == {}
    migrated = Patient(local, "u").add([FULL]).reshape(ID, TIME, column(3, "new")).add([FULL])
    assert migrated.reshape(ID, column(3, TIME["name"])).found() == {}


# Refusals and limits


@pytest.mark.parametrize(
    "query",
    [
        {"manifests": "perhaps"},
        {"engineCatalog": "a\nb"},
        {"engineCatalog": "${env:HOME}"},
        {"engineCatalog": "x" * 256},
    ],
)
def test_a_bad_query_is_named(local, query):
    local.table()
    ask(local.client, [local.namespace], "t", **query).expect_error(
        400, containing=next(iter(query))
    )


def test_what_is_no_table_is_not_found(local):
    create_view(local.client, local.namespace)
    for name in ["v", "absent"]:
        ask(local.client, [local.namespace], name).expect_error(404, "NoSuchTableException")
    ask(local.client, [local.namespace], "v", warehouse="absent").expect_error(404)


@pytest.mark.large
def test_memory_grows_with_partitions_and_not_with_files(local_deployment):
    lake = Lake(local_deployment)
    crowded = Patient(lake).add([File()] * 5000, manifests=80)
    scattered = partitioned(lake, BY_ID, name="u")
    scattered.add([File(partition=(f"{id:02000}",)) for id in range(10_000)])
    assert scattered.found() == {"over-partitioned": "critical"}

    lake.use(local_deployment.start("--request-memory", "32MiB", "--max-body-size", "1MiB"))
    assert crowded.report()["statistics"]["files"]["data-files"] == 400_000
    ask(lake.client, [lake.namespace], "u").expect_error(413, containing="--request-memory")
    Patient(lake, "v")
    # A page ends after a few seconds.
    ranking, query = [], {"namespace": lake.namespace, "manifests": "true", "pageToken": ""}
    while query["pageToken"] is not None:
        page = ask_about_many(lake.client, **query).expect(200)
        ranking += page["tables"]
        query["pageToken"] = page["next-page-token"]
    assert [list(severities(report)) for report in ranking] == [
        ["small-files"],
        ["not-examined"],
        [],
    ]


def test_metadata_over_the_limit_is_not_called_damaged(local_deployment):
    lake = Lake(local_deployment)
    Patient(lake, properties={"large": "x" * 2 * MIB})
    Patient(lake, "u")
    client = local_deployment.start("--max-metadata-size", "1MiB").connect()
    ranking = ask_about_many(client, namespace=lake.namespace).expect(200)["tables"]
    assert list(map(severities, ranking)) == [{"oversized-metadata": "critical"}, {}]
    refusal = health(client.uri, f"{lake.namespace}.t", status=1).stderr
    assert "--max-metadata-size" in refusal and "icekeel check" not in refusal


def test_a_lost_metadata_file_is_refused_as_a_load_is(local_deployment):
    lake = Lake(local_deployment)
    lake.storage.delete(file_of(lake.client, lake.table().path))
    client = local_deployment.start().connect()
    ask(client, [lake.namespace], "t").expect_error(404, "NotFoundException")
    assert "icekeel check" in health(client.uri, f"{lake.namespace}.t", status=1).stderr
