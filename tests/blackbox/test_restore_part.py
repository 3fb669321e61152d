"""`icekeel restore --table` and `--namespace`, into a live catalog."""

import json
import shutil

import pytest

from support.backups import verdicts
from support.client import namespace_path
from support.lake import WAREHOUSES
from support.postgres import wait_until
from support.recovery import SHOP, commands_in, delete, files_under, finding
from support.tables import (
    ancestry,
    create_table,
    create_view,
    load,
    local_path,
    metadata_of,
    new_table,
    renaming,
    table_path,
    view_path,
)
from support.undo import contents, now, operations

TABLE = ("--table", "shop.t")


def drop(recovery, name="t"):
    recovery.client.delete(table_path(SHOP, name)).expect(204)


def forget_dropped(recovery):
    """As the daemon does once the retention is over."""
    for table in ("relation", "namespace"):
        recovery.deployment.query(f"DELETE FROM icekeel.{table} WHERE dropped_at IS NOT NULL")


def assert_refused(recovery, *options, saying, status=1):
    before = recovery.rows(), files_under(recovery.deployment.warehouse)
    assert saying in recovery.refuse_restore(*options, status=status)
    assert (recovery.rows(), files_under(recovery.deployment.warehouse)) == before


@pytest.mark.parametrize("is_forgotten", [False, True])
def test_a_dropped_table_comes_back_and_nothing_else_changes(recovery, is_forgotten):
    for name in ("t", "changed", "dropped"):
        recovery.table(name)
    saved = recovery.append()
    recovery.back_up()
    recovery.touch("changed")
    recovery.table("new")
    drop(recovery)
    drop(recovery, "dropped")
    if is_forgotten:
        forget_dropped(recovery)
    others = recovery.pointers()

    assert verdicts(recovery.restore(*TABLE)) == {"shop.t": "intact"}
    assert recovery.pointers() == others | {"shop.t": saved["metadata"]}
    assert not recovery.are_jobs_paused()
    assert operations(recovery.client, SHOP, "t")[-1] == "restore"
    recovery.append()


def test_control_characters_are_escaped_in_the_json_report(recovery):
    name = "a\x9b2J\u202e"
    recovery.table(name)
    recovery.back_up()
    drop(recovery, name)
    printed = recovery.printed("restore", recovery.destination, "--namespace", "shop", "--json")
    assert printed.isascii()
    assert name in [change.get("name") for change in json.loads(printed)["changes"]]


def test_a_table_that_exists_is_rewound_once_that_is_confirmed(recovery):
    recovery.table()
    saved = recovery.append()
    recovery.back_up()
    later = recovery.append()
    recovery.touch(spoiled="yes")
    spoiled = recovery.file()

    assert_refused(recovery, *TABLE, saying="pass --yes", status=2)
    assert verdicts(recovery.restore(*TABLE, "--yes")) == {"shop.t": "intact"}
    metadata = recovery.metadata()
    assert ancestry(metadata) == [saved["id"]] and "spoiled" not in metadata["properties"]
    assert metadata["metadata-log"][-1]["metadata-file"] == spoiled
    assert metadata["last-sequence-number"] == later["id"]


def test_the_plan_is_shown_and_the_printed_command_undoes_it(recovery):
    recovery.table()
    first = recovery.append()
    recovery.back_up()
    later = recovery.append()

    assert "rewind  table      shop.t" in recovery.refuse_restore(*TABLE, status=2)
    (undo,) = commands_in(recovery.printed("restore", recovery.destination, *TABLE, "--yes"))
    recovery.paste(f"{undo} --yes")
    assert sorted(ancestry(recovery.metadata())) == [first["id"], later["id"]]


def test_a_table_that_can_be_read_is_not_rewound_to_lost_files(recovery):
    recovery.table()
    saved = recovery.append()
    recovery.back_up()
    later = recovery.append()
    delete(saved["list"])  # as when the snapshot expires

    for option in ("--dry-run", "--yes"):
        assert_refused(recovery, *TABLE, option, saying="shop.t can be read as it is")
    delete(later["list"])
    assert verdicts(recovery.restore(*TABLE, "--yes", status=1)) == {"shop.t": "files-missing"}


def test_another_name_neither_doubles_nor_moves_a_table(recovery):
    recovery.table()
    recovery.back_up()
    file = recovery.file()
    for part in (*TABLE, "--as", "attic.copy"), ("--namespace", SHOP, "--as", "attic"):
        assert_refused(recovery, *part, "--yes", saying="shop.t still exists")

    drop(recovery)
    for _ in range(2):
        recovery.restore(*TABLE, "--as", "attic.old.copy")
    assert recovery.pointers() == {"attic.old.copy": file}
    assert_refused(recovery, *TABLE, saying="pass --yes", status=2)
    recovery.restore(*TABLE, "--yes")
    assert recovery.pointers() == {"shop.t": file}


def test_a_name_that_a_new_table_has_taken_stays_with_it(recovery):
    recovery.table()
    recovery.back_up()
    old = recovery.file()
    drop(recovery)
    recovery.table()
    new = recovery.file()

    assert_refused(recovery, *TABLE, "--yes", saying="has that name")
    recovery.restore(*TABLE, "--as", "shop.old")
    assert recovery.pointers() == {"shop.t": new, "shop.old": old}


@pytest.mark.parametrize("is_forgotten", [False, True])
def test_the_files_of_a_table_that_has_taken_the_location_are_left_alone(recovery, is_forgotten):
    recovery.table()
    saved = recovery.append()
    location = recovery.metadata()["location"]
    recovery.back_up("--with-data")
    drop(recovery)
    shutil.rmtree(local_path(location))
    if is_forgotten:
        forget_dropped(recovery)
    recovery.table("heir", location=location)
    recovery.storage.write(saved["data"], b"the rows of the heir")

    assert_refused(recovery, *TABLE, "--dry-run", saying="shop.heir")
    assert_refused(recovery, *TABLE, saying="shop.heir")


def test_a_purged_table_comes_back_from_a_backup_with_data(recovery):
    recovery.stop()
    recovery.start("--deletion-grace", "0s")
    path = recovery.table()
    saved = recovery.append()
    recovery.back_up("--with-data")
    recovery.client.delete(f"{path}?purgeRequested=true").expect(204)
    is_done = "SELECT 1 FROM icekeel.job WHERE state = 'done'"
    wait_until(lambda: recovery.deployment.query(is_done), "the purge")
    assert not local_path(saved["data"]).exists()
    before = recovery.rows(), files_under(recovery.deployment.warehouse)

    rehearsed = recovery.restore(*TABLE, "--dry-run")
    assert (recovery.rows(), files_under(recovery.deployment.warehouse)) == before
    done = recovery.restore(*TABLE)
    assert done.pop("undo-time") in done.pop("undo-command")
    assert rehearsed == done | {"dry-run": True}
    assert recovery.file() == saved["metadata"]
    assert verdicts(recovery.check("--deep")) == {"shop.t": "intact"}


def test_it_calls_off_a_queued_purge(recovery):
    path = recovery.table()
    metadata = recovery.metadata()
    recovery.back_up()
    recovery.client.delete(f"{path}?purgeRequested=true").expect(204)
    assert recovery.deployment.jobs(metadata)
    recovery.restore(*TABLE)
    assert not recovery.deployment.jobs(metadata)


def test_a_table_whose_files_are_gone_comes_back_all_the_same(recovery):
    recovery.table()
    saved = recovery.append()
    recovery.back_up()
    drop(recovery)
    delete(saved["list"])
    assert finding(recovery.restore(*TABLE, status=1))["missing"] == [saved["list"]]
    assert recovery.file() == saved["metadata"]


def test_a_table_whose_newest_file_is_lost_gets_the_saved_one(recovery):
    recovery.table()
    saved = recovery.file()
    recovery.back_up()
    delete(recovery.touch())
    assert verdicts(recovery.restore(*TABLE, "--roll-forward", "--yes")) == {"shop.t": "intact"}
    assert recovery.file() == saved


def test_with_roll_forward_a_table_keeps_its_version_and_gets_its_files(recovery):
    recovery.table()
    saved = recovery.append()
    recovery.back_up("--with-data")
    later = recovery.append()
    delete(saved["data"])
    assert verdicts(recovery.restore(*TABLE, "--roll-forward")) == {"shop.t": "intact"}
    assert recovery.file() == later["metadata"]


def test_a_forgotten_table_is_behind_until_it_is_rolled_forward(recovery):
    recovery.table()
    recovery.back_up()
    later = recovery.touch()
    drop(recovery)
    forget_dropped(recovery)
    recovery.stop()

    assert verdicts(recovery.restore(*TABLE, "--dry-run")) == {"shop.t": "behind"}
    assert recovery.restore(*TABLE, "--dry-run", "--roll-forward")["rolled-forward"] == 1
    assert verdicts(recovery.restore(*TABLE)) == {"shop.t": "behind"}
    assert recovery.are_jobs_paused()
    assert verdicts(recovery.restore(*TABLE, "--roll-forward")) == {"shop.t": "intact"}
    assert recovery.pointers() == {"shop.t": later}


@pytest.mark.parametrize("name", [SHOP, "attic"])
def test_a_namespace_comes_back_with_all_that_was_under_it(recovery, name):
    client = recovery.client
    inner = namespace_path(SHOP, "eu")
    client.post("/v1/namespaces", {"namespace": [SHOP, "eu"], "properties": {"a": "1"}}).expect(200)
    client.post(f"{inner}/tables", new_table("deep")).expect(200)
    client.post("/v1/namespaces", {"namespace": ["shopping"]}).expect(200)
    paths = [recovery.table(), create_view(client, SHOP), create_table(client, "shopping")]
    recovery.back_up()
    saved = recovery.pointers()
    for path in [*paths, f"{inner}/tables/deep", inner, namespace_path(SHOP)]:
        client.delete(path).expect(204)
    forget_dropped(recovery)

    recovery.restore("--namespace", SHOP, "--as", name)
    assert recovery.pointers() == {
        f"{name}.{rest}": saved[f"shop.{rest}"] for rest in ("t", "v", "eu.deep")
    }
    assert load(client, namespace_path(name, "eu"))["properties"]["a"] == "1"
    client.get(view_path(name, "v")).expect(200)


def test_a_namespace_keeps_its_new_tables_and_gets_old_names_back(recovery):
    for name in "ab":
        recovery.table(name)
    recovery.back_up()
    recovery.table("new")
    saved = recovery.pointers()
    for old, new in [("a", "x"), ("b", "a"), ("x", "b")]:
        recovery.client.post("/v1/tables/rename", renaming(SHOP, old, new)).expect(204)

    recovery.restore("--namespace", SHOP, "--yes")
    assert recovery.pointers() == saved


def test_a_namespace_comes_back_whole_or_not_at_all(recovery):
    for name in "ab":
        recovery.table(name)
    recovery.back_up()
    recovery.touch("a")
    drop(recovery, "b")
    recovery.table("b")
    assert_refused(recovery, "--namespace", SHOP, "--yes", saying="shop.b")


def test_what_is_not_in_the_backup_is_refused(recovery):
    recovery.back_up()
    recovery.table()
    assert_refused(recovery, *TABLE, saying="shop.t is not in the backup")
    assert_refused(recovery, "--namespace", "shop.eu", saying="shop.eu is not in the backup")
    assert_refused(recovery, *TABLE, "--warehouse", "nowhere", saying="nowhere")


def test_a_table_that_another_catalog_was_given_is_refused(recovery):
    path = recovery.table()
    recovery.back_up()
    recovery.client.post(f"{path}/unregister").expect(200)
    assert_refused(recovery, *TABLE, saying="unregistered")


def test_a_table_of_another_warehouse(recovery, tmp_path):
    client = recovery.client
    client.post(WAREHOUSES, {"name": "site", "root": f"file://{tmp_path}/site"}).expect(200)
    client.post("/v1/site/namespaces", {"namespace": [SHOP]}).expect(200)
    client.post("/v1/site/namespaces/shop/tables", new_table("t")).expect(200)
    far = "/v1/site/namespaces/shop/tables/t"
    saved = metadata_of(client, far)
    recovery.table()
    recovery.back_up()
    client.delete(far).expect(204)
    drop(recovery)

    recovery.restore(*TABLE, "--warehouse", "site")
    assert metadata_of(client, far) == saved and contents(client, SHOP) == []


def test_to_brings_back_a_table_that_only_the_journal_has(journaled):
    journaled.back_up()
    journaled.table()
    wanted = journaled.append()
    moment = now(journaled.deployment)
    journaled.append()
    drop(journaled)
    journaled.end_segment()

    assert "without their commits" in journaled.restore(*TABLE, "--to", moment)["warnings"][0]
    assert ancestry(journaled.metadata()) == [wanted["id"]]
