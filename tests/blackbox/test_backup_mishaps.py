"""Kills each command, or fills its disk, at every step in turn."""

import itertools
import shutil
import signal

import pytest

from support.backups import (
    all_rows,
    attempt,
    await_disconnection,
    backup,
    files_in,
    ids,
    lose_database,
    prune,
    recorded,
    restore,
    ship_journal,
    table_with_data,
    verdicts,
)
from support.disk import preload
from support.lake import Lake
from support.storage import Folder
from support.tables import set_properties


@pytest.fixture(params=["kill", "full"])
def mishaps(request, deployment):
    """Runs a command with a mishap at each step, and gives each outcome."""
    variables = preload(deployment.folder, "mishap") | {"MISHAP": request.param}

    def outcomes(*arguments):
        for step in itertools.count(1):
            await_disconnection(deployment)
            result = attempt(deployment, *arguments, MISHAP_AT=str(step), **variables)
            if "mishap!" not in result.stderr:
                assert result.returncode == 0 and step > 8, (step, result.stderr)
                return
            if request.param == "kill":
                assert result.returncode == -signal.SIGKILL
            else:
                assert result.returncode == 1 and "No space left on device" in result.stderr
            await_disconnection(deployment)
            yield result

    return outcomes


@pytest.fixture
def shop(deployment, vault):
    """A table with one data file, and a journal."""
    deployment.storage = Folder(deployment.warehouse)
    deployment.start()
    shop = Lake(deployment)
    shop.orders = table_with_data(shop)
    ship_journal(deployment, vault)
    return shop


def change(shop, vault, value):
    shop.client.post(shop.orders.path, set_properties({"k": value})).expect(200)
    ship_journal(shop.deployment, vault)


def reset(folder, files):
    shutil.rmtree(folder)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


@pytest.mark.large
def test_a_backup_is_whole_or_absent(deployment, shop, vault, mishaps):
    earlier = backup(deployment, "create", vault)["id"]
    change(shop, vault, "later")
    shop.daemon.stop()
    before, counts = files_in(vault), set()

    for _ in mishaps("backup", "create", vault, "--with-data"):
        present = ids(deployment, vault)
        assert present[0] == earlier
        assert backup(deployment, "verify", vault)["backups"] == len(present)
        assert set(present[1:]) <= set(recorded(deployment))
        counts.add(len(present))

        again = backup(deployment, "create", vault, "--with-data")["id"]
        assert recorded(deployment) == [*present, again]
        prune(deployment, vault, "--keep-last", 1)
        # No draft and no pack is left over, but for a few bytes that were to be the index.
        kept = [name for name in files_in(vault) if name == "index" or "/" in name]
        needed = backup(deployment, "verify", vault, "--backup", again)["files"]
        assert len(kept) == needed + len(["index", "its own segment"])
        reset(vault, before)
    assert counts == {1, 2}


def test_a_first_backup_can_be_run_again(deployment, shop, tmp_path, mishaps):
    shop.daemon.stop()
    fresh = tmp_path / "new" / "vault"
    for _ in mishaps("backup", "create", fresh):
        again = backup(deployment, "create", fresh)["id"]
        assert backup(deployment, "verify", fresh)["backups"] == len(recorded(deployment))
        assert recorded(deployment)[-1] == again
        shutil.rmtree(fresh.parent)
        deployment.query("DELETE FROM icekeel.backup")


def test_a_prune_spoils_no_backup_that_is_left(deployment, shop, vault, mishaps):
    for value in "abc":
        change(shop, vault, value)
        newest = backup(deployment, "create", vault, "--with-data")["id"]
    change(shop, vault, "in the journal")
    shop.daemon.stop()
    before, outcomes = files_in(vault), []

    for result in mishaps("backup", "prune", vault, "--keep-last", 1, "--yes"):
        present = ids(deployment, vault)
        assert present[-1] == newest
        for backup_id in present:
            backup(deployment, "verify", vault, "--backup", backup_id)
        if result.returncode == 1:
            assert present == [newest], "a full disk must not keep it from making room"
        else:
            backup(deployment, "verify", vault)

        prune(deployment, vault, "--keep-last", 1)
        assert backup(deployment, "verify", vault)["backups"] == 1
        assert recorded(deployment) == [newest]
        outcomes.append({name for name in files_in(vault) if "/" in name})
        reset(vault, before)
    assert all(names == {name for name in files_in(vault) if "/" in name} for names in outcomes)


@pytest.mark.large
def test_a_restore_leaves_the_database_empty_or_whole(deployment, postgres, shop, vault, mishaps):
    backup(deployment, "create", vault, "--with-data")
    relations = all_rows(lose_database(deployment, postgres))["relation"]
    files = files_in(deployment.warehouse)
    shutil.rmtree(deployment.warehouse)

    for _ in mishaps("restore", vault):
        # A file is whole if it has its name.
        assert all(files.get(k, v) == v for k, v in files_in(deployment.warehouse).items())
        if not all_rows(deployment.database):
            assert verdicts(restore(deployment, vault)) == {f"{shop.namespace}.t": "intact"}
        assert all_rows(deployment.database)["relation"] == relations
        assert files.items() <= files_in(deployment.warehouse).items()
        deployment.query("DROP SCHEMA icekeel CASCADE")
        shutil.rmtree(deployment.warehouse)
