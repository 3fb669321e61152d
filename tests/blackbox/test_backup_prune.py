"""`backup prune`, and the deletion jobs that wait for it."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import backups
from support.backups import (
    attempt,
    await_backup_locks,
    backup,
    files_in,
    flip,
    ids,
    lose_database,
    recorded,
    refusal,
    restore,
    ship_journal,
    table_with_data,
    verdicts,
)
from support.disk import Disk
from support.postgres import wait_until
from support.s3_proxy import hold
from support.storage import Bucket
from support.tables import DELETE_AFTER_COMMIT, file_of, local_path, set_properties


def create(lake, vault, *options, **how):
    """Returns the id, once the backup has let go of its lock."""
    made = backup(lake.deployment, "create", vault, *options, **how)
    await_backup_locks(lake.deployment)
    return made["id"]


def prune(lake, vault, *options):
    return backups.prune(lake.deployment, vault, *options)


def touch(lake, table, value):
    lake.client.post(table.path, set_properties({"k": value})).expect(200)


@pytest.fixture
def three(own_local, vault):
    """The ids of three backups, each of another version of one table."""
    table, made = own_local.table(), []
    for value in "abc":
        touch(own_local, table, value)
        made.append(create(own_local, vault))
    return made


def test_by_count(own_local, vault, three):
    assert prune(own_local, vault, "--keep-last", 3)["deleted"] == []
    before = files_in(vault)
    pruned = prune(own_local, vault, "--keep-last", 2)
    assert pruned["deleted"] == three[:1]
    assert ids(own_local.deployment, vault) == recorded(own_local.deployment) == three[1:]
    packs = [name for name in before.keys() - files_in(vault).keys() if name.startswith("packs")]
    assert pruned["bytes-freed"] == sum(len(before[name]) for name in packs) > 0
    assert backup(own_local.deployment, "verify", vault)["backups"] == 2


def test_by_age(own_local, vault, three):
    assert prune(own_local, vault, "--older-than", "1d")["deleted"] == []
    assert prune(own_local, vault, "--older-than", "1d", "--keep-last", 1)["deleted"] == []
    assert prune(own_local, vault, "--older-than", "1ms", "--keep-last", 2)["deleted"] == three[:1]
    pruned = prune(own_local, vault, "--older-than", "1ms")
    assert (pruned["deleted"], pruned["spared"]) == (three[1:2], three[2:])


def test_nothing_is_deleted_without_consent(own_local, vault, three):
    deployment, before = own_local.deployment, files_in(vault)
    arguments = ("backup", "prune", vault, "--keep-last", 2)
    dry = attempt(deployment, *arguments, "--dry-run")
    assert (dry.returncode, dry.stdout) == (0, f"Would delete the backup {three[0]}\n")
    assert "--yes" in attempt(deployment, *arguments).stderr
    assert "There is no backup b" in refusal(deployment, *arguments[:3], "--backup", "b", "--yes")
    assert (files_in(vault), recorded(deployment)) == (before, three)


def test_the_last_backup_that_holds_the_most_stays(own_local, vault):
    lake = own_local
    table = table_with_data(lake)
    older, with_data = create(lake, vault, "--with-data"), create(lake, vault, "--with-data")
    complete = create(lake, vault)
    touch(lake, table, "lost")
    shutil.rmtree(local_path(table.location))
    incomplete = [create(lake, vault, "--with-data", status=1) for _ in range(2)]

    pruned = prune(lake, vault, "--keep-last", 1)
    assert (pruned["deleted"], pruned["spared"]) == ([older, incomplete[0]], [with_data, complete])
    backup(lake.deployment, "verify", vault)


def test_a_damaged_manifest_must_be_deleted_by_its_id(own_local, vault, three):
    flip(vault / f"backups/{three[1]}.manifest", 10)
    before = files_in(vault)
    said = refusal(own_local.deployment, "backup", "prune", vault, "--keep-last", 1, "--yes")
    assert f"--backup {three[1]}" in said and files_in(vault) == before
    prune(own_local, vault, "--backup", three[1])
    assert backup(own_local.deployment, "verify", vault)["backups"] == 2


def test_a_missing_manifest_is_remembered_until_a_prune(own_local, vault, three):
    (vault / f"backups/{three[0]}.manifest").unlink()
    create(own_local, vault)
    assert backup(own_local.deployment, "verify", vault, status=1)["damaged"] == three[:1]
    prune(own_local, vault, "--backup", three[0])
    backup(own_local.deployment, "verify", vault)


def test_it_deletes_only_files_of_its_own(own_local, vault):
    ship_journal(own_local.deployment, vault)
    [segment] = vault.glob("journal/*")
    draft = segment.with_name(segment.name + "00000000-0000-4000-8000-000000000000")
    draft.write_text("what a killed daemon left")
    own_local.table()
    ship_journal(own_local.deployment, vault)
    create(own_local, vault)
    foreign = ["notes", "packs/a.pack", "packs/a/b", "backups/notes", "journal/0.segment"]
    for name in foreign:
        (vault / name).parent.mkdir(exist_ok=True)
        (vault / name).write_text("someone's")

    prune(own_local, vault, "--keep-last", 1)
    assert not segment.exists() and not draft.exists()
    assert set(foreign) <= files_in(vault).keys()


def test_the_journal_stays_from_the_oldest_backup_on(own_local, postgres, vault):
    lake, deployment, made = own_local, own_local.deployment, []
    for name in "abcd":
        made.append(create(lake, vault))
        lake.table(name)
        ship_journal(deployment, vault)
    segments = sorted(vault.glob("journal/*"))
    prune(lake, vault, "--keep-last", 2)
    assert sorted(vault.glob("journal/*")) == segments[1:]

    lose_database(deployment, postgres)
    restored = verdicts(restore(deployment, vault, "--backup", made[2]))
    assert restored == {f"{lake.namespace}.{name}": "intact" for name in "abcd"}


@pytest.mark.parametrize("stalled", [".pack", ".manifest"])
def test_it_spares_what_a_running_backup_has_written_or_reuses(own_local, vault, stalled):
    lake, deployment = own_local, own_local.deployment
    table_with_data(lake)
    only = create(lake, vault, "--with-data")
    lake.table("new")
    disk = Disk(deployment.folder, only=stalled)
    with disk.stalling(lambda: create(lake, vault, "--with-data", **disk.variables)) as made:
        pruned = backup(deployment, "prune", vault, "--backup", only, "--yes")
        assert (pruned["deleted"], pruned["held-up"]) == ([only], True)
        still_recorded = recorded(deployment)
    assert ids(deployment, vault) == still_recorded == [made.result()]
    assert not prune(lake, vault, "--keep-last", 1)["held-up"]
    backup(deployment, "verify", vault)


def test_two_backups_may_run_at_once(own_local, vault):
    deployment = own_local.deployment
    own_local.table()
    disk = Disk(deployment.folder, only=".manifest")
    with disk.stalling(lambda: create(own_local, vault, **disk.variables)) as slow:
        quick = backup(deployment, "create", vault)["id"]
        during = recorded(deployment)
    assert ids(deployment, vault) == recorded(deployment) == during == [slow.result(), quick]
    assert backup(deployment, "verify", vault)["backups"] == 2


def test_a_backup_waits_for_a_prune_that_is_deleting(own_local, bucket, store):
    lake, deployment, vault = own_local, own_local.deployment, bucket.root
    deployment.options = bucket.options
    lake.table()
    only = create(lake, vault)
    lake.daemon.stop()
    store.on("delete", lambda call: call.forward(), times=1)
    store.on("delete", hold)
    is_asking = "SELECT 1 FROM pg_stat_activity WHERE query LIKE 'SELECT pg_try_%lock_shared%'"

    with ThreadPoolExecutor(2) as pool:
        try:
            pruned = pool.submit(prune, lake, vault, "--backup", only)
            wait_until(lambda: len(store.seen("delete")) == 2, "the deletion of the packs")
            made = pool.submit(backup, deployment, "create", vault)
            wait_until(lambda: made.done() or deployment.query(is_asking), "the backup to wait")
        finally:
            store.heal()
    assert (pruned.result()["files-deleted"], made.result()["files-copied"]) == (2, 1)
    assert backup(deployment, "verify", vault)["backups"] == 1


def test_a_backup_that_is_pruned_while_it_is_listed_is_not_damaged(own_local, minio, store):
    bucket = Bucket(minio, store.endpoint)
    own_local.deployment.options = bucket.options
    made = [create(own_local, bucket.root) for _ in range(2)]

    def delete_first(call):
        bucket.delete(call.location)
        return call.forward()

    store.on("read", delete_first, times=1)
    assert ids(own_local.deployment, bucket.root) == made[1:]


# Deletion jobs


def test_a_purge_waits_until_the_backup_that_needs_its_files_is_pruned(own_local, vault):
    lake = own_local
    table = table_with_data(lake)
    lake.table("earlier")
    files = lake.storage.files(table.location)
    with lake.paused():
        lake.drop("earlier")
        needing = create(lake, vault)
        lake.drop()
    # The one job may run, and the runner has looked for more once it has ended.
    lake.ended("earlier")
    create(lake, vault)
    [job] = lake.jobs()
    assert (job["state"], job["held-by-backup"]) == ("queued", needing)
    assert lake.storage.files(table.location) == files

    prune(lake, vault, "--keep-last", 1)
    lake.ended()
    assert lake.storage.files(table.location) == set()


def test_a_backup_with_data_holds_jobs_only_while_it_runs(own_local, postgres, vault):
    lake, deployment = own_local, own_local.deployment
    table = table_with_data(lake)
    files = lake.storage.files(table.location)
    disk = Disk(deployment.folder, only=".pack")
    with disk.stalling(lambda: create(lake, vault, "--with-data", **disk.variables)) as made:
        lake.drop()
        [job] = lake.jobs()
    assert job["held-by-backup"] == made.result()
    lake.ended()
    assert lake.storage.files(table.location) == set()

    lose_database(deployment, postgres)
    restore(deployment, vault)
    assert lake.storage.files(table.location) == files


def test_old_metadata_files_wait_too(own_local, vault):
    lake = own_local
    table = lake.table(properties=DELETE_AFTER_COMMIT)
    saved = local_path(file_of(lake.client, table.path))
    needing = create(lake, vault)
    touch(lake, table, "a")
    touch(lake, table, "b")
    assert [job["held-by-backup"] for job in lake.jobs()] == [needing] and saved.exists()
    prune(lake, vault, "--backup", needing)
    lake.ended()
    assert not saved.exists()


def test_the_backups_of_a_destination_that_is_away_hold_jobs_until_they_are_forgotten(
    own_local, tmp_path, vault
):
    lake, deployment = own_local, own_local.deployment
    lake.table()
    away = create(lake, vault)
    lake.drop()
    shutil.rmtree(vault)
    mistyped = ("backup", "prune", tmp_path / "mistyped", "--keep-last", 1)
    assert "There is no backup in" in refusal(deployment, *mistyped)

    assert "Is the destination mounted?" in backup(deployment, "create", vault)["warnings"][0]
    assert prune(lake, vault, "--keep-last", 1)["missing"] == [away]
    assert lake.jobs()[0]["held-by-backup"] == away
    assert "--yes" in refusal(deployment, "backup", "prune", vault, "--forget-missing", status=2)
    assert prune(lake, vault, "--forget-missing")["deleted"] == []
    lake.ended()
