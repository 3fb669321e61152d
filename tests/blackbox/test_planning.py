"""Scan planning through its routes. tests/engines holds it against Java's own planner."""

import io
import json
import struct

import fastavro
import pytest

from support.manifests import SYNC, avro, block
from support.metrics import Scrape
from support.scans import (
    BY_REGION,
    COLUMNS,
    DELETED,
    DELETED_PATH,
    EXISTING,
    LIST_SCHEMA,
    ScanTable,
    bounds,
    data,
    entry_schema,
    equality,
    names,
    optional,
    pairs,
    positions,
    vector,
    where,
)
from support.tables import add_snapshot, local_path, set_ref, update

V3 = {"properties": {"format-version": "3"}}
ROW_IDS = {"first-row-id": 0, "added-rows": 0}


@pytest.fixture
def sales(local):
    return ScanTable(local)


def test_files_are_pruned_by_partition_and_by_statistics(lake):
    sales = ScanTable(lake)
    north = [data("n1", "north", ids=(1, 10)), data("n2", "north", ids=(11, 20))]
    gone = data("gone", "south", entry={"status": DELETED})
    sales.commit(north, [data("s1", "south", ids=(5, 15)), data("bare", "south"), gone])

    assert sales.files() == ["bare", "n1", "n2", "s1"]
    assert sales.files(where("eq", "region", "north")) == ["n1", "n2"]
    assert sales.files(where("gt", "id", 15)) == ["bare", "n2"]
    assert sales.files(where("lt", "ID", 5), case_sensitive=False) == ["bare", "n1"]
    assert sales.files(False) == []


def test_a_task_describes_its_file_and_repeats_the_filter(sales):
    sales.commit([data("f", ids=(1, 258), split_offsets=[4, 500], key_metadata=b"\x00\xfe")])
    condition = where("gt", "id", 0)
    file = {
        "content": "data",
        "file-path": "f",
        "file-format": "parquet",
        "spec-id": 0,
        "partition": ["north"],
        "file-size-in-bytes": 1000,
        "record-count": 10,
        "key-metadata": "00FE",
        "split-offsets": [4, 500],
    }
    assert sales.tasks(condition) == [
        {"data-file": file, "residual-filter": condition, "deletes": []}
    ]

    [task] = sales.tasks(stats_fields=["amount", "id"])
    assert task["residual-filter"] is True
    assert task["data-file"]["value-counts"] == {"keys": [1], "values": [10]}
    assert task["data-file"]["upper-bounds"] == {"keys": [1], "values": ["0201000000000000"]}


def test_a_file_without_a_key_has_no_key_metadata(sales):
    sales.commit([data("plain")])
    assert "key-metadata" not in sales.tasks()[0]["data-file"]


def test_an_empty_table_and_an_empty_body(sales):
    plan = sales.client.post(f"{sales.path}/plan").expect(200)
    assert (plan["status"], plan["file-scan-tasks"], plan["plan-tasks"]) == ("completed", [], [])
    sales.commit([data("later")])
    again = sales.client.get(f"{sales.path}/plan/{plan['plan-id']}").expect(200)
    assert again["file-scan-tasks"] == []


def test_a_manifest_that_its_summary_rules_out_is_not_read(sales):
    south = sales.manifest(data("s", "south"))
    sales.commit([data("n")])
    local_path(south["manifest_path"]).unlink()
    assert sales.files(where("lt", "region", "o")) == ["n"]
    sales.post().expect_error(422, containing=f"{south['manifest_path']}: it is missing")


def test_deletes_go_by_sequence_number_and_partition(sales):
    sales.commit([data("old"), data("far", "south")])
    sales.commit([data("same")], [positions("pos"), equality("eq")])
    sales.commit([data("new")])
    sales.unpartition()
    sales.commit([data("flat")], [equality("global"), positions("flat-pos")])
    assert sales.deletes() == {
        "old": ["eq", "global", "pos"],
        "far": ["global"],
        "same": ["global", "pos"],
        "new": ["global"],
        "flat": ["flat-pos"],
    }


def test_many_deletes_of_one_partition_or_file_are_all_attached(sales):
    regions = ["north", "south", "east"]
    sales.commit([data(region, region) for region in regions])
    deletes = [equality(f"eq-{n}", regions[n % 3]) for n in range(9)]
    deletes += [positions(f"pos-{n}", referenced_data_file="north") for n in range(2)]
    sales.commit(deletes)
    assert sales.deletes() == {
        "north": ["eq-0", "eq-3", "eq-6", "pos-0", "pos-1"],
        "south": ["eq-1", "eq-4", "eq-7"],
        "east": ["eq-2", "eq-5", "eq-8"],
    }


def test_a_file_that_is_carried_over_keeps_its_sequence_number(sales):
    sales.commit()
    sales.commit([equality("eq")])
    sales.commit([data("kept", entry={"status": EXISTING, "sequence_number": 1}), data("new")])
    assert sales.deletes() == {"kept": ["eq"], "new": []}


def test_a_vector_replaces_position_deletes_but_not_equality_deletes(sales):
    sales.commit([data("a"), data("b"), data("c")])
    by_bounds = positions("for-b", **bounds(DELETED_PATH, b"b", b"b"))
    by_name = positions("for-a", referenced_data_file="a")
    sales.commit([by_name, by_bounds, positions("any"), equality("eq")], [vector("dv", "a")])
    assert sales.deletes() == {"a": ["dv", "eq"], "b": ["any", "eq", "for-b"], "c": ["any", "eq"]}

    listed = {file["file-path"]: file for file in sales.post().expect(200)["delete-files"]}
    assert sorted(listed) == ["any", "dv", "eq", "for-b"]
    place = {"referenced-data-file": "a", "content-offset": 4, "content-size-in-bytes": 40}
    assert place.items() <= listed["dv"].items()
    assert listed["for-b"]["lower-bounds"] == {"keys": [DELETED_PATH], "values": ["62"]}

    sales.commit([vector("second", "a")])
    sales.post().expect_error(422, containing="two deletion vectors for a")


def test_equality_deletes_are_judged_by_their_key_columns_alone(sales):
    sales.commit([data("low", ids=(1, 10)), data("high", ids=(11, 20))])
    amount = struct.pack("<d", 1)
    stats = {1: struct.pack("<q", 3), 3: amount}
    sales.commit([equality("eq", lower_bounds=pairs(stats), upper_bounds=pairs(stats))])
    assert sales.deletes(where("gt", "amount", 5)) == {"low": ["eq"], "high": []}
    assert sales.deletes(where("gt", "id", 5)) == {"low": [], "high": []}


def test_what_duckdb_writes_loses_no_file_and_no_delete(sales):
    without_bounds = {"partitions": [{"contains_null": True}]}
    sales.manifest(data("a", referenced_data_file=""), data("b", None), **without_bounds)
    sales.commit()
    sales.manifest(positions("for-north"), **without_bounds)
    sales.commit()
    assert sales.deletes(where("eq", "region", "north")) == {"a": ["for-north"]}

    by_both = BY_REGION["fields"] + [{"name": "b", "source-id": 1, "transform": "bucket[2]"}]
    sales.change(update("add-spec", "spec", {"fields": by_both}))
    sales.spec_id, sales.partition = 1, [*sales.partition, optional("b", "int", 1001)]
    under_new_spec = positions("for-a", "south", **bounds(2147483646, b"a", b"a"))
    sales.commit([under_new_spec, vector("for-b", "b", "south")])
    assert sales.deletes() == {"a": ["for-a", "for-north"], "b": ["for-b"]}


def test_many_deletes_make_short_pages(sales):
    files = [f"{number:03}" for number in range(900)]
    sales.commit(*[[data(name) for name in files[start : start + 450]] for start in (0, 450)])
    sales.commit(*[[equality(f"{half}-{number}") for number in range(500)] for half in "ab"])
    pages = sales.pages(sales.post().expect(200))
    assert len(pages[0]["file-scan-tasks"]) == 501
    tasks = [task for page in pages for task in page["file-scan-tasks"]]
    assert names(tasks) == files
    assert {len(task["delete-file-references"]) for task in tasks} == {1000}


def test_row_ids_are_inherited(local):
    sales = ScanTable(local, **V3)
    gone = data("gone", entry={"status": DELETED})
    sales.manifest(data("a"), gone, data("own", first_row_id=7), data("b"), first_row_id=100)
    sales.commit([data("unassigned")], **ROW_IDS)
    found = {t["data-file"]["file-path"]: t["data-file"].get("first-row-id") for t in sales.tasks()}
    assert found == {"a": 100, "own": 7, "b": 110, "unassigned": None}


def test_time_travel_binds_names_in_the_schema_that_is_asked_for(sales):
    first = sales.commit([data("a", ids=(1, 1)), data("b", ids=(2, 2))], **{"schema-id": 0})
    sales.set_columns(COLUMNS[0] | {"name": "key"}, COLUMNS[1], COLUMNS[2] | {"name": "id"})
    sales.commit([data("c", ids=(1, 1))], **{"schema-id": 1})

    assert sales.files(where("eq", "key", 1)) == ["a", "c"]
    assert sales.files(where("eq", "key", 1), snapshot_id=first) == ["a"]
    assert sales.files(where("eq", "id", 1), snapshot_id=first) == ["a", "b"]
    assert sales.files(where("eq", "id", 1), snapshot_id=first, use_snapshot_schema=True) == ["a"]


def test_the_current_snapshot_takes_the_current_names_first(sales):
    last = sales.commit([data("a", ids=(1, 1)), data("b", ids=(2, 2))], **{"schema-id": 0})
    pinned = {"snapshot_id": last, "use_snapshot_schema": True}
    sales.set_columns(COLUMNS[0] | {"name": "key"}, *COLUMNS[1:])
    assert sales.files(where("eq", "key", 1), **pinned) == ["a"]
    assert sales.files(where("eq", "id", 1), **pinned) == ["a"]

    sales.set_columns(*COLUMNS[1:], COLUMNS[0] | {"id": 4, "required": False})
    assert sales.files(where("is-null", "id"), **pinned) == ["a", "b"]


def test_a_name_of_both_schemas_of_the_current_snapshot_may_mean_either(sales):
    def file(name, key, amount):
        stats = pairs({1: struct.pack("<q", key), 3: struct.pack("<d", amount)})
        return data(name, lower_bounds=stats, upper_bounds=stats)

    sales.commit([file("a", 1, 5), file("b", 5, 1), file("c", 2, 2)], **{"schema-id": 0})
    sales.set_columns(COLUMNS[0] | {"name": "key"}, COLUMNS[1], COLUMNS[2] | {"name": "id"})
    pinned = {"snapshot_id": 1, "use_snapshot_schema": True}
    assert sales.files(where("eq", "id", 5), **pinned) == ["a", "b"]
    assert sales.files(where("eq", "key", 1), **pinned) == ["a"]
    assert sales.files(where("gt", "amount", 2), **pinned) == ["a"]


def test_a_column_that_a_replace_has_retyped_prunes_nothing_in_older_snapshots(sales):
    first = sales.commit([data("a", ids=(5, 5))], **{"schema-id": 0})
    sales.set_columns(COLUMNS[0] | {"type": "double"}, *COLUMNS[1:])
    assert sales.files(where("eq", "id", 5), snapshot_id=first) == ["a"]


def test_a_partition_that_was_a_date_is_its_midnight(local):
    columns = [COLUMNS[0], COLUMNS[1] | {"type": "timestamp"}]
    sales = ScanTable(local, schema={"type": "struct", "fields": columns})
    sales.partition = [optional("region", "int", 1000)]
    sales.commit([data("a", 1), data("b", 2)])
    [task] = sales.tasks(where("eq", "region", "1970-01-02T00:00:00"))
    assert task["data-file"]["partition"] == ["1970-01-02T00:00:00.000000"]


@pytest.mark.parametrize(("transform", "value"), [("identity", 17486), ("bucket[1000]", 226)])
def test_partitions_of_a_date_that_a_replace_has_made_a_timestamp_are_kept(local, transform, value):
    """The day and its hash are the specification's example."""
    spec = {"fields": [{"name": "part", "source-id": 2, "transform": transform}]}
    schema = {"type": "struct", "fields": [COLUMNS[0], COLUMNS[1] | {"type": "date"}]}
    sales = ScanTable(local, schema=schema, **{"partition-spec": spec})
    sales.partition = [optional("region", "int", 1000)]
    first = sales.commit([data("a", value)], **{"schema-id": 0})
    assert sales.files(where("eq", "region", "2017-11-16")) == ["a"]
    schema["fields"][1]["type"] = "timestamp"
    sales.change(
        update("remove-snapshot-ref", "ref-name", "main"),
        update("add-schema", "schema", schema),
        update("set-current-schema", "schema-id", -1),
    )
    assert sales.files(where("eq", "region", "2017-11-16T00:00:00"), snapshot_id=first) == ["a"]


def test_the_partition_value_of_a_dropped_column_is_null(sales):
    first = sales.commit([data("a"), data("b", "south")], **{"schema-id": 0})
    sales.commit([positions("pos")])
    sales.unpartition()
    sales.set_columns(COLUMNS[0], COLUMNS[2])
    assert sales.deletes() == {"a": ["pos"], "b": []}
    assert [task["data-file"]["partition"] for task in sales.tasks()] == [[None], [None]]
    then = sales.tasks(snapshot_id=first, use_snapshot_schema=True)
    assert [task["data-file"]["partition"] for task in then] == [["north"], ["south"]]


def test_a_key_that_only_an_older_schema_has_still_rules_out_deletes(sales):
    sales.commit([data("low", ids=(1, 10)), data("high", ids=(11, 20))])
    sales.commit([equality("eq", ids=(3, 3))])
    sales.set_columns(*COLUMNS[1:])
    sales.set_columns(COLUMNS[1])
    sales.commit([equality("unknown-key", equality_ids=[99])], **{"schema-id": 2})
    assert sales.deletes() == {"low": ["eq", "unknown-key"], "high": ["unknown-key"]}


def test_a_dropped_column_that_is_selected_keeps_its_partition_value(sales):
    last = sales.commit([data("a")], **{"schema-id": 0})
    sales.unpartition()
    sales.set_columns(COLUMNS[0], COLUMNS[2])
    for select, partition in [(["id", "_file"], [None]), (["id", "region"], ["north"])]:
        [task] = sales.tasks(snapshot_id=last, use_snapshot_schema=True, select=select)
        assert task["data-file"]["partition"] == partition


@pytest.mark.parametrize(("by_java", "with_length"), [(True, True), (True, False), (False, False)])
def test_a_fixed_partition_value_may_have_java_s_length_before_it(local, by_java, with_length):
    columns = [COLUMNS[0], COLUMNS[1] | {"type": "fixed[3]"}]
    sales = ScanTable(local, schema={"type": "struct", "fields": columns})
    fixed = [optional("region", {"type": "fixed", "name": "fixed_3", "size": 3}, 1000)]
    entries = [data("a", b"\xff\x80\xff"), data("b", b"\x06\x00\x00")]
    records = io.BytesIO()
    written_as = entry_schema([optional("region", "bytes", 1000)] if with_length else fixed)
    for entry in entries:
        fastavro.schemaless_writer(records, written_as, entry)
    header = avro(
        entry_schema(fixed),
        [],
        "null",
        sync_marker=SYNC,
        metadata={"iceberg.schema": "{}"} if by_java else {},
    )
    location = local.put(sales.table, header + block(2, records.getvalue()))
    sales.partition = fixed
    sales.manifest(*entries, manifest_path=location, manifest_length=0)
    sales.commit()
    found = {t["data-file"]["file-path"]: t["data-file"]["partition"] for t in sales.tasks()}
    assert found == {"a": ["FF80FF"], "b": ["060000"]}


def test_an_incremental_scan_has_only_what_appends_added(sales):
    start = sales.commit([data("before")])
    carried = data("carried", entry={"status": EXISTING, "sequence_number": 1, "snapshot_id": 1})
    sales.commit([data("second"), carried])
    sales.commit([data("rewritten")], [positions("pos")], operation="overwrite")
    end = sales.commit([data("fourth")])
    sales.commit([data("after")])

    between = {"start_snapshot_id": start, "end_snapshot_id": end}
    assert sales.deletes(**between) == {"second": [], "fourth": []}
    sales.change(update("remove-snapshots", "snapshot-ids", [start]))
    assert sales.files(**between) == ["fourth", "second"]
    assert sales.files(start_snapshot_id=end, end_snapshot_id=end) == []
    sales.post(start_snapshot_id=5, end_snapshot_id=4).expect_error(400, containing="ancestor")
    sales.change(update("remove-snapshots", "snapshot-ids", [3]))
    sales.post(**between).expect_error(400, containing="between them has expired")


def test_a_snapshot_of_version_1_may_name_its_manifests(local):
    sales = ScanTable(local, properties={"format-version": "1"})
    manifests = [sales.manifest(data("a"), data("b", "south"))["manifest_path"]]
    fields = {"manifest-list": None, "manifests": manifests}
    sales.change(add_snapshot(1, None, 0, fields), set_ref("main", 1))
    assert sales.files(where("eq", "region", "south")) == ["b"]
    sales.unpartition()
    sales.post().expect_error(422, containing="has no manifest list")


@pytest.mark.parametrize(
    ("request_body", "cause"),
    [
        ({"snapshot-id": 9}, "snapshot-id: the table has no snapshot 9"),
        ({"start-snapshot-id": 1}, "end-snapshot-id: is missing"),
        ({"end-snapshot-id": 1}, "start-snapshot-id: is missing"),
        ({"snapshot-id": 1, "end-snapshot-id": 1}, "cannot go with"),
        ({"filter": where("eq", "ID", 1)}, "filter.term: schema 0 has no column 'ID'"),
        ({"filter": where("eq", "id", "one")}, '"one" is not a constant of the type long'),
        ({"stats-fields": ["nope"]}, "stats-fields[0]: schema 0 has no column 'nope'"),
        ({"select": "id"}, "select: "),
    ],
)
def test_a_bad_request_names_the_cause(sales, request_body, cause):
    sales.commit()
    sales.client.post(f"{sales.path}/plan", request_body).expect_error(400, containing=cause)


def test_a_damaged_file_fails_the_plan_and_never_shortens_it(sales):
    listed = sales.manifest(data("a"))
    sales.commit()
    sales.commit(summary={"operation": "append", "total-data-files": "1"})
    file, listing = local_path(listed["manifest_path"]), local_path(sales.listing)
    whole_list = listing.read_bytes()
    listing.write_bytes(avro(LIST_SCHEMA, []))
    sales.post().expect_error(422, containing="it is cut short")
    sales.post(start_snapshot_id=1, end_snapshot_id=2).expect_error(422, containing="cut short")

    listing.write_bytes(whole_list)
    whole = file.read_bytes()
    header_size = whole.index(whole[-16:]) + 16
    for size in (header_size, len(whole) - 1):
        file.write_bytes(whole[:size])
        sales.post().expect_error(422, containing="it is cut short")
    file.write_bytes(whole)
    assert sales.files() == ["a"]


@pytest.mark.parametrize(
    ("partition", "entry", "cause"),
    [
        (optional("region", "string", 1001), data("a"), "field 1000, region, is missing"),
        (optional("region", "int", 1000), data("a", 7), "of another type"),
        (None, data("a", file_format="CSV"), "unknown file format 'CSV'"),
        (None, data("a", entry={"status": EXISTING}), "has no sequence number"),
        (None, positions("v", file_format="PUFFIN"), "a deletion vector lacks"),
        (None, equality("e", equality_ids=None), "names no columns"),
    ],
)
def test_an_entry_that_cannot_be_trusted_fails_the_plan(sales, partition, entry, cause):
    sales.manifest(data("sound"))
    sales.partition = [partition] if partition else sales.partition
    sales.commit([entry])
    sales.post().expect_error(422, containing=cause)


def test_another_table_s_manifests_are_not_read_even_from_the_cache(local):
    secret, mine = ScanTable(local, "secret"), ScanTable(local, "mine")
    secret.commit([data("hidden")])
    assert secret.files() == ["hidden"]
    mine.listed = secret.listed
    mine.commit()
    mine.post().expect_error(422, containing="outside the table's locations")
    mine.commit(**{"manifest-list": secret.listing})
    mine.post().expect_error(422, containing="outside the table's locations")


def test_an_allowed_location_opens_only_what_no_other_table_has(own_local, tmp_path):
    allowed = f"file://{tmp_path}/allowed"
    own_local.use(own_local.deployment.start("--allow-location", allowed))
    secret = ScanTable(own_local, "secret", location=f"{allowed}/secret")
    secret.commit([data("hidden")])
    mine = ScanTable(own_local, "mine")
    mine.commit(**{"manifest-list": secret.listing})
    mine.post().expect_error(422, containing="is another table's")

    mine.table.location = f"{allowed}/free"
    mine.commit([data("a")])
    assert mine.files() == ["a"]


@pytest.fixture
def paged(own_local):
    """Pages of 7 files, of 100 in 20 manifests. Each has a vector."""
    own_local.use(own_local.deployment.start("--plan-page-size", "7"))
    sales = ScanTable(own_local)
    groups = [[data(f"{m:02}-{f}", ids=(f, f)) for f in range(5)] for m in range(20)]
    sales.all = [entry["data_file"]["file_path"] for group in groups for entry in group]
    sales.commit(*groups, [vector(f"dv-{name}", name) for name in sales.all])
    return sales


def test_any_daemon_redeems_the_tasks_of_a_plan_whatever_is_committed_meanwhile(paged):
    first = paged.post(where("lt", "id", 4)).expect(200)
    assert (len(first["file-scan-tasks"]), len(first["plan-tasks"])) == (7, 8)
    paged.listed.reverse()
    paged.commit([data("later")])
    paged.set_columns(COLUMNS[0] | {"name": "key"}, *COLUMNS[1:])
    wanted = [name for name in paged.all if not name.endswith("4")]

    for options in [("--plan-page-size", "3"), ("--manifest-cache-size", "1")]:
        other = paged.lake.deployment.start(*options).connect()
        again = other.get(f"{paged.path}/plan/{first['plan-id']}").expect(200)
        for start in (first, again):
            pages = paged.pages(start, other)
            assert names(task for page in pages for task in page["file-scan-tasks"]) == wanted
            for page in pages:
                targets = [file["referenced-data-file"] for file in page["delete-files"]]
                assert targets == names(page["file-scan-tasks"])


def test_a_ticket_that_no_longer_holds_is_404(paged):
    plan = paged.post().expect(200)
    plan_path, task = f"/plan/{plan['plan-id']}", plan["plan-tasks"][0]
    paged.client.delete(paged.path + plan_path).expect(204)

    other = ScanTable(paged.lake, "other")
    other.redeem(task).expect_error(404, "NoSuchPlanTaskException", "another table")
    other.client.delete(other.path + plan_path).expect_error(404, "NoSuchPlanIdException")
    for wrong in ["", "7", "{}", task[:-1]]:
        paged.redeem(wrong).expect_error(404, "NoSuchPlanTaskException", "did not give it out")
    paged.client.get(f"{paged.path}/plan/nonsense").expect_error(404, "NoSuchPlanIdException")

    paged.commit()
    paged.change(update("remove-snapshots", "snapshot-ids", [1]))
    paged.redeem(task).expect_error(404, "NoSuchPlanTaskException", "has no snapshot 1")
    paged.change(add_snapshot(1, 2, 3, {"manifest-list": paged.listing}))
    paged.client.get(paged.path + plan_path).expect_error(404, containing="have been replaced")


def test_a_long_filter_makes_short_pages_and_a_short_id(sales):
    sales.commit([data(f"f{number}") for number in range(20)])
    condition = {"type": "not-in", "term": "region", "values": ["x" * 1_000_000]}
    plan = sales.post(condition).expect(200)
    assert [len(page["file-scan-tasks"]) for page in sales.pages(plan)] == [9, 9, 2]
    path = f"{sales.path}/plan/{plan['plan-id']}"
    sales.client.get(path).expect_error(404, containing="is given only once")
    sales.client.delete(path).expect(204)


def test_a_filter_that_plans_can_be_redeemed(paged):
    deep = where("gt-eq", "id", 0)
    for _ in range(2044):
        deep = f'{{"type":"not","child":{deep}}}'.replace("'", '"')
    body = f'{{"filter":{deep}}}'.encode()
    answer = paged.client.post(f"{paged.path}/plan", body)
    assert answer.status == 200
    task = json.loads(b"[" + answer.body.rpartition(b'"plan-tasks":[')[2][:-1])[0]
    assert paged.redeem(task).status == 200

    options = ["--plan-page-size", "7", "--max-body-size", "1KiB"]
    paged.client = paged.lake.deployment.start(*options).connect()
    long = {"type": "not-in", "term": "region", "values": ["x"] * 180}
    paged.post(long).expect_error(413, containing="The filter is too long")


def test_the_cache_saves_reads_and_keeps_to_its_budget(paged):
    paged.files()
    before = Scrape(paged.client)
    assert before("manifest_cache_misses_total") == 22
    paged.files()
    assert Scrape(paged.client)("manifest_cache_misses_total") == 22

    budget = int(before("manifest_cache_bytes")) // 2
    paged.client = paged.lake.deployment.start("--manifest-cache-size", str(budget)).connect()
    assert paged.files() == paged.all
    after = Scrape(paged.client)
    assert 0 < after("manifest_cache_bytes") <= budget == after("manifest_cache_limit_bytes")
    assert after("request_memory_bytes") == 0
