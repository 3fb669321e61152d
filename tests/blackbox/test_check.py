"""`icekeel check`."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import backups
from support.backups import verdicts
from support.manifests import manifest, manifest_list
from support.recovery import SHOP, delete, files_under, finding
from support.tables import append, create_view, local_path, register, set_properties


def test_a_sound_catalog_passes_and_is_left_as_it_is(recovery):
    recovery.table()
    recovery.append()
    create_view(recovery.client, SHOP)
    before = recovery.rows(), files_under(recovery.deployment.warehouse)
    for options in [(), ("--deep",), ("--roll-forward",)]:
        assert verdicts(recovery.check(*options)) == {"shop.t": "intact", "shop.v": "intact"}
    assert (recovery.rows(), files_under(recovery.deployment.warehouse)) == before


def test_missing_and_edited_metadata_files_are_found(recovery):
    for name in ("missing", "edited", "sound"):
        recovery.table(name)
    missing, edited = recovery.touch("missing"), recovery.touch("edited", team="web")
    delete(missing)
    local_path(edited).write_text(local_path(edited).read_text().replace('"web"', '"app"'))

    report = recovery.check(status=1)
    assert verdicts(report) == {
        "shop.missing": "files-missing",
        "shop.edited": "edited",
        "shop.sound": "intact",
    }
    assert finding(report, "missing")["missing"] == [missing]
    assert "checksum" in finding(report, "edited")["problem"]
    assert not recovery.are_jobs_paused()

    register(recovery.client, SHOP, "edited", edited, overwrite=True).expect(200)
    assert finding(recovery.check(status=1), "edited")["verdict"] == "intact"


def test_locations_that_a_link_has_joined_overlap(recovery):
    for name in ("outer", "inner"):
        recovery.table(name)
    outer, inner = (local_path(recovery.metadata(name)["location"]) for name in ("outer", "inner"))
    inner.symlink_to(inner.rename(outer / "moved"))

    found = finding(recovery.check(status=1), "inner")
    assert found["verdict"] == "overlapping" and "shop.outer" in found["problem"]


def test_deep_finds_missing_and_unreadable_manifests_and_data_files(recovery):
    harmed = {}
    for role in ("list", "manifest", "data", "garbled"):
        recovery.table(role)
        first, second = recovery.append(role), recovery.append(role)
        harmed[role] = first["id"], second.get(role, second["manifest"])
        delete(harmed[role][1])
    recovery.storage.write(harmed["garbled"][1], b"no manifest")

    recovery.check()
    report = recovery.check("--deep", status=1)
    for role, (readable, file) in harmed.items():
        found = finding(report, role)
        assert (found["missing"], found["readable-snapshots"]) == ([file], [readable])


def test_deep_finds_files_that_were_cut_short(own_local):
    """A manifest that ends between two blocks is valid Avro."""
    data = own_local.written("data").scan().plan_files()[0].file.file_path
    table = own_local.written("manifest")
    (listed,) = table.current_snapshot().manifests(table.io)
    content = local_path(listed.manifest_path).read_bytes()
    own_local.storage.write(listed.manifest_path, content[: content.index(content[-16:]) + 16])
    own_local.storage.write(data, b"PAR1")

    report = backups.check(own_local.deployment, "--deep", status=1)
    assert [found["missing"] for found in report["tables"]] == [[data], [listed.manifest_path]]


def test_deep_counts_many_files_and_names_ten(recovery, tmp_path):
    path = recovery.table()
    folder, write = recovery.metadata()["location"], recovery.storage.write
    files = [write(f"{folder}/data/{number}") for number in range(300)]
    outside = f"file://{tmp_path}/outside.parquet"
    own = write(f"{folder}/metadata/many.avro", manifest([*files, outside]))
    listing = write(f"{folder}/metadata/snap.avro", manifest_list([own]))
    recovery.client.post(path, append(1, None, 1, fields={"manifest-list": listing})).expect(200)
    assert finding(recovery.check("--deep"))["outside"] == [outside]

    for file in files[::20]:
        delete(file)
    found = finding(recovery.check("--deep", status=1))
    assert (found["files-missing"], found["missing"]) == (15, files[:200:20])


def test_with_many_tables_only_the_faulty_ones_are_printed(recovery):
    for number in range(51):
        recovery.table(f"t{number}")
    delete(recovery.file("t7"))
    text = recovery.printed("check", status=1)
    assert "shop.t7" in text and "shop.t8" not in text
    assert "51 tables and views: 50 intact, 1 files-missing." in text


def test_a_warehouse_without_its_marker_is_reported(recovery):
    recovery.stop()
    (recovery.deployment.warehouse / ".icekeel-catalog").unlink()
    assert "is it mounted?" in recovery.check(status=1)["warnings"][0]


def test_a_warehouse_that_another_catalog_has_adopted_is_reported(recovery):
    ours = recovery.deployment.database
    recovery.lose_database()
    recovery.start("--adopt-warehouse")
    recovery.fall_back_to(ours)
    assert "belongs to another catalog" in recovery.check(status=1)["warnings"][0]


def test_an_empty_database_does_not_pass(deployment):
    backups.refusal(deployment, "check")
    assert backups.all_rows(deployment.database) == {}


@pytest.mark.concurrency
def test_a_table_that_is_being_written_is_not_behind(recovery):
    path = recovery.table()
    done = threading.Event()

    def write(client):
        for number in itertools.takewhile(lambda _: not done.is_set(), itertools.count()):
            client.post(path, set_properties({"number": str(number)})).expect(200)

    with ThreadPoolExecutor() as threads:
        writing = threads.submit(write, recovery.daemon.connect())
        try:
            reports = [recovery.check("--roll-forward") for _ in range(3)]
        finally:
            done.set()
    writing.result()
    assert not any(report["rolled-forward"] for report in reports)
    assert not recovery.are_jobs_paused()
