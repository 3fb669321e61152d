"""`icekeel restore` of a whole catalog."""

import random
import shutil

import pytest

from support.backups import flip, verdicts
from support.daemon import run
from support.recovery import SHOP, delete, files_under, finding, spoil
from support.tables import create_view, local_path, post_table
from support.undo import now, send

MARKER = ".icekeel-catalog"


def test_the_catalog_comes_back_and_takes_commits(recovery):
    recovery.table()
    recovery.append()
    create_view(recovery.client, SHOP)
    recovery.back_up()
    before = recovery.state()

    report = recovery.lose_and_restore()
    assert verdicts(report) == {"shop.t": "intact", "shop.v": "intact"}
    assert recovery.state() == before and report["files-put-back"] == 0
    assert report["jobs-paused"] and recovery.are_jobs_paused()

    recovery.start()
    recovery.append()
    recovery.table("new")
    taken = recovery.metadata()["location"]
    post_table(recovery.client, SHOP, "inside", location=taken).expect(400)


def test_it_takes_the_newest_backup_unless_one_is_named(recovery):
    recovery.table()
    first, at_first = recovery.back_up(), recovery.pointers()
    newer = recovery.touch()
    second = recovery.back_up()

    assert recovery.lose_and_restore()["backup"] == second
    assert recovery.pointers() == {"shop.t": newer}
    found = finding(recovery.lose_and_restore("--backup", first))
    assert (found["verdict"], found["newer"]) == ("behind", newer)
    assert recovery.pointers() == at_first
    recovery.lose_database()
    assert "no backup 1999" in recovery.refuse_restore("--backup", "1999")


def test_a_named_backup_from_after_the_moment_is_refused(journaled):
    journaled.back_up()
    moment = now(journaled.deployment)
    later = journaled.back_up()
    journaled.lose_database()
    assert "after --to" in journaled.refuse_restore("--backup", later, "--to", moment)
    assert journaled.rows() == {}


def test_an_older_backup_is_not_taken_silently_for_a_damaged_one(recovery):
    first = recovery.back_up()
    second = recovery.back_up()
    spoil(recovery.destination / "backups" / f"{second}.manifest")
    recovery.lose_database()
    assert f"{second}.manifest is damaged" in recovery.refuse_restore()
    recovery.restore("--backup", first)


def test_it_refuses_a_database_that_holds_a_catalog(recovery):
    recovery.back_up()
    recovery.table()
    before = recovery.rows()
    for options in [(), ("--dry-run",)]:
        assert "holds a catalog already" in recovery.refuse_restore(*options)
    assert recovery.rows() == before


def test_it_takes_a_database_that_was_only_migrated(recovery):
    recovery.table()
    recovery.back_up()
    recovery.lose_database()
    assert run("migrate", "--database", recovery.deployment.database).returncode == 0
    assert verdicts(recovery.restore()) == {"shop.t": "intact"}


def test_damaged_rows_leave_the_database_empty(recovery):
    recovery.table()
    recovery.back_up()
    for pack in (recovery.destination / "packs").iterdir():
        pack.write_bytes(bytes(pack.stat().st_size))
    recovery.lose_database()
    assert "damaged" in recovery.refuse_restore()
    assert recovery.rows() == {}


def test_a_warehouse_that_another_catalog_has_marked_must_be_adopted(recovery):
    """The refusal comes after the rows are loaded, and takes them back."""
    recovery.table()
    recovery.back_up()
    recovery.lose_database()
    recovery.start("--adopt-warehouse")
    recovery.lose_database()

    assert "--adopt-warehouse" in recovery.refuse_restore()
    assert recovery.rows() == {}
    recovery.restore("--adopt-warehouse")
    recovery.start()
    recovery.touch()


def test_a_dry_run_changes_nothing_and_foretells_the_report(recovery):
    warehouse = recovery.deployment.warehouse
    for name in ("lost", "behind", "holed"):
        recovery.table(name)
    delete(recovery.append("holed")["data"])
    recovery.back_up()
    recovery.touch("behind")
    delete(recovery.file("lost"))
    (warehouse / MARKER).unlink()
    recovery.lose_database()
    before = files_under(warehouse) | files_under(recovery.destination)

    rehearsed = recovery.restore("--roll-forward", "--dry-run", status=1)
    assert recovery.rows() == {}
    assert files_under(warehouse) | files_under(recovery.destination) == before
    assert rehearsed == recovery.restore("--roll-forward", status=1) | {"dry-run": True}
    assert (rehearsed["files-put-back"], rehearsed["rolled-forward"]) == (1, 1)


def test_missing_and_damaged_metadata_files_are_put_back(recovery):
    for name in ("missing", "damaged"):
        recovery.table(name)
    view = create_view(recovery.client, SHOP)
    recovery.back_up()
    files = recovery.pointers()
    before = files_under(recovery.deployment.warehouse)
    delete(files["shop.missing"])
    delete(files["shop.v"])
    spoil(files["shop.damaged"])
    damaged = local_path(files["shop.damaged"]).read_bytes()

    report = recovery.lose_and_restore()
    assert report["files-put-back"] == 3 and set(verdicts(report).values()) == {"intact"}
    after = files_under(recovery.deployment.warehouse)
    (set_aside,) = after.keys() - before.keys()
    assert after.pop(set_aside) == damaged and after == before
    recovery.start()
    recovery.client.get(view).expect(200)


def test_an_emptied_file_is_put_back_and_leaves_nothing_beside_it(recovery):
    recovery.table()
    recovery.back_up()
    before = files_under(recovery.deployment.warehouse)
    local_path(recovery.file()).write_bytes(b"")
    assert recovery.lose_and_restore()["files-put-back"] == 1
    assert files_under(recovery.deployment.warehouse) == before


def test_a_damaged_copy_is_named_and_the_other_files_are_put_back(recovery):
    for name in ("sound", "spoiled"):
        recovery.table(name)
    data = recovery.append("spoiled")["data"]
    rows = random.Random(1).randbytes(100_000)
    local_path(data).write_bytes(rows)
    recovery.back_up("--with-data")
    [pack] = [p for p in (recovery.destination / "packs").iterdir() if rows[:64] in p.read_bytes()]
    flip(pack, pack.read_bytes().index(rows[:64]))
    shutil.rmtree(recovery.deployment.warehouse)

    report = recovery.lose_and_restore(status=1)
    assert any(f"Cannot put back {data}" in warning for warning in report["warnings"])
    assert verdicts(report)["shop.sound"] == "intact" != verdicts(report)["shop.spoiled"]
    assert not local_path(data).exists()


def test_a_table_that_lacks_files_is_restored_with_the_snapshots_that_can_be_read(recovery):
    for name in ("t", "sound"):
        recovery.table(name)
    first, second, third = (recovery.append() for _ in range(3))
    recovery.back_up()
    delete(second["data"])

    report = recovery.lose_and_restore(status=1)
    assert verdicts(report) == {"shop.t": "files-missing", "shop.sound": "intact"}
    found = finding(report)
    assert found["missing"] == [second["data"]] and not found["current-snapshot-readable"]
    assert found["readable-snapshots"] == [first["id"]]
    assert found["unreadable-snapshots"] == [second["id"], third["id"]]
    assert recovery.pointers()["shop.t"] == third["metadata"]

    recovery.lose_database()
    text = recovery.printed("restore", recovery.destination, status=1)
    assert "files-missing  shop.t" in text and "icekeel jobs resume" in text
    assert "1 of 3 snapshots can be read, but not the current one; newest first: 11" in text


def test_a_backup_with_data_is_named_when_files_are_missing(recovery):
    recovery.table()
    snapshot = recovery.append()
    with_data = recovery.back_up("--with-data")
    recovery.back_up()
    delete(snapshot["manifest"])

    assert with_data in recovery.lose_and_restore(status=1)["warnings"][0]
    assert verdicts(recovery.lose_and_restore("--backup", with_data)) == {"shop.t": "intact"}


def test_only_deep_compares_data_files_with_their_copies(recovery):
    recovery.table()
    data = recovery.append()["data"]
    recovery.back_up("--with-data")
    spoil(data)
    found = local_path(data).read_bytes()

    assert recovery.lose_and_restore()["files-put-back"] == 0
    assert recovery.lose_and_restore("--deep")["files-put-back"] == 1
    assert local_path(data).read_bytes() == b"rows"
    assert [file.read_bytes() for file in local_path(data).parent.glob("*.damaged-*")] == [found]


def test_a_purge_that_may_have_been_called_off_since_is_named(recovery):
    recovery.client.delete(f"{recovery.table()}?purgeRequested=true").expect(204)
    recovery.back_up()
    send(recovery.client, "undrop", SHOP, "t").expect(200)

    assert [job["relation"] for job in recovery.lose_and_restore()["queued-purges"]] == ["shop.t"]
    recovery.lose_database()
    assert "default: shop.t" in recovery.printed("restore", recovery.destination)


def test_a_time_in_the_future_gets_a_warning(recovery):
    recovery.back_up()
    assert "in the future" in recovery.lose_and_restore("--to", "2200-01-01 00:00")["warnings"][0]


def test_a_table_goes_back_to_the_newest_version_that_can_be_read(journaled):
    journaled.table()
    saved = journaled.append()
    journaled.back_up()
    delete(journaled.append()["data"])
    delete(journaled.touch())
    assert finding(journaled.lose_and_restore(status=1))["metadata-location"] == saved["metadata"]


def test_commits_that_went_with_the_warehouse_are_taken_back(journaled):
    for name in ("t", "quiet"):
        journaled.table(name)
    saved = journaled.append()
    journaled.back_up("--with-data")
    for _ in range(25):
        journaled.touch()
    lost = journaled.append()
    journaled.table("later")
    journaled.stop()
    shutil.rmtree(journaled.deployment.warehouse)

    report = journaled.lose_and_restore(status=1)
    assert verdicts(report) == {
        "shop.t": "files-missing",
        "shop.quiet": "intact",
        "shop.later": "files-missing",
    }
    assert finding(report)["went-back-from"] == lost["metadata"]
    assert finding(report)["readable-snapshots"] == [saved["id"]]
    journaled.start()
    assert journaled.file() == saved["metadata"]


@pytest.mark.parametrize(
    "options",
    [
        ("--table", "a.b", "--namespace", "a"),
        ("--as", "a"),
        ("--warehouse", "other"),
        ("--to", "1h", "--roll-forward"),
        ("--to", "soon"),
        ("--pick", "file"),
        ("second-destination",),
    ],
    ids=" ".join,
)
def test_wrong_usage(shared, tmp_path, options):
    result = run("restore", tmp_path, "--database", shared.database, *options)
    assert result.returncode == 2, result.stderr
