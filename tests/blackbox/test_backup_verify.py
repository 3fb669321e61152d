"""`backup verify` names every damaged or missing file."""

import json
import random
import shutil

import pytest

from support.backups import attempt, backup, flip, prune, refusal, ship_journal, table_with_data
from support.daemon import run
from support.lake import Lake

TRAILER = 69
KINDS = ["index", "backups/*", "packs/*", "journal/*"]


@pytest.fixture(scope="module")
def original(local_deployment, tmp_path_factory):
    """Two backups, of which the second has data, and three segments after the first."""
    vault, lake = tmp_path_factory.mktemp("vault"), Lake(local_deployment)
    for name, options in [("a", []), ("b", ["--with-data"])]:
        table_with_data(lake, name)
        backup(local_deployment, "create", vault, *options)
        ship_journal(local_deployment, vault)
    lake.table("c")
    ship_journal(local_deployment, vault)
    return vault


@pytest.fixture
def vault(original, tmp_path):
    return shutil.copytree(original, tmp_path / "vault")


def verify(vault, *options, status=1):
    """It gets no database."""
    result = run("backup", "verify", vault, "--json", *options)
    assert result.returncode == status, result.stdout + result.stderr
    assert "Found" in result.stderr or status == 0, result.stderr
    return json.loads(result.stdout)


def files_of(vault, kind):
    files = sorted(vault.glob(kind))
    assert files
    return files


def assert_only_fault(vault, name):
    [fault] = verify(vault)["faults"]
    assert name in fault


def test_a_sound_destination_is_read_in_full(vault):
    files = sum(len(files_of(vault, kind)) for kind in KINDS)
    assert verify(vault, status=0) == {"backups": 2, "files": files, "faults": [], "damaged": []}


@pytest.mark.parametrize("kind", KINDS)
def test_a_flipped_bit_is_named(vault, kind):
    chance = random.Random(kind)
    for file in files_of(vault, kind):
        anywhere = [chance.randrange(file.stat().st_size) for _ in range(4)]
        for offset in [0, -TRAILER - 1, -1, *anywhere]:
            bit = chance.randrange(8)
            flip(file, offset, bit)
            assert_only_fault(vault, str(file))
            flip(file, offset, bit)


@pytest.mark.large
def test_no_byte_of_a_trailer_goes_unchecked(vault):
    chance, pack = random.Random(1), files_of(vault, "packs/*")[0]
    for offset in range(-TRAILER, 0):
        bit = chance.randrange(8)
        flip(pack, offset, bit)
        assert_only_fault(vault, str(pack))
        flip(pack, offset, bit)


@pytest.mark.parametrize("kind", KINDS)
def test_a_file_of_the_wrong_length_is_named(vault, kind):
    file = files_of(vault, kind)[0]
    whole = file.read_bytes()
    for content in [b"", whole[:-1], whole[1:], whole[-TRAILER:], whole + b"\n", whole + whole]:
        file.write_bytes(content)
        assert_only_fault(vault, str(file))


@pytest.mark.parametrize("kind", KINDS[1:])
def test_a_file_with_the_contents_of_another_is_named(vault, kind):
    first, second, *_ = files_of(vault, kind)
    shutil.copy(second, first)
    assert_only_fault(vault, str(first))


def test_each_of_many_files_is_read(vault):
    pack = files_of(vault, "packs/*")[0]
    strays = [pack.with_stem(f"{number:032x}") for number in range(150)]
    for stray in strays:
        shutil.copy(pack, stray)
    faults = verify(vault)["faults"]
    assert len(faults) == 150 and all(any(s.name in fault for fault in faults) for s in strays)


@pytest.mark.parametrize("kind", KINDS)
def test_a_missing_file_is_named(vault, tmp_path, kind):
    # Nothing names the newest segment.
    for file in files_of(vault, kind)[: -1 if kind == "journal/*" else None]:
        file.rename(tmp_path / "aside")
        assert_only_fault(vault, f"{file.parent}/{file.name.split('_')[0]}")
        (tmp_path / "aside").rename(file)


def test_it_says_which_backups_are_spoiled(vault):
    first, second = (file.stem for file in files_of(vault, "backups/*"))
    spoiled = []
    for pack in files_of(vault, "packs/*"):
        flip(pack, 0)
        spoiled.append(verify(vault)["damaged"])
        for backup_id in [first, second]:
            verify(vault, "--backup", backup_id, status=int(backup_id in spoiled[-1]))
        flip(pack, 0)
    assert [first, second] in spoiled and [second] in spoiled and [] not in spoiled


def test_a_damaged_manifest_is_listed_as_such(local_deployment, vault):
    first, second = files_of(vault, "backups/*")
    flip(first, 10)
    listed = backup(local_deployment, "list", vault, status=1)
    assert ([b["id"] for b in listed["backups"]], listed["damaged"]) == (
        [second.stem],
        [first.stem],
    )


def test_a_later_format_asks_for_a_newer_release(vault):
    manifest = files_of(vault, "backups/*")[0]
    manifest.write_bytes(manifest.read_bytes().replace(b"icekeel-backup 1", b"icekeel-backup 9"))
    assert_only_fault(vault, "needs a newer icekeel")


def test_files_that_other_systems_add_are_no_fault(vault):
    for kind in KINDS:
        file = files_of(vault, kind)[0]
        file.with_name(f"._{file.name}").write_text("attributes")
        file.with_name(".DS_Store").write_text("icons")
    assert verify(vault, status=0)["backups"] == 2


def test_what_is_no_backup_is_not_called_damaged(local_deployment, vault, tmp_path):
    for arguments in [[tmp_path / "mistyped"], [vault, "--backup", "mistyped"]]:
        said = refusal(local_deployment, "backup", "verify", *arguments)
        assert "There is no backup" in said and "mistyped" in said and "damaged" not in said


def test_the_remedy_that_it_prints_works(own_local, tmp_path):
    deployment, vault = own_local.deployment, tmp_path / "own"
    table_with_data(own_local)
    spoiled = backup(deployment, "create", vault, "--with-data")["id"]
    damaged = [vault / "index", *vault.glob("packs/*")]
    for file in damaged:
        flip(file, 5)

    printed = attempt(deployment, "backup", "verify", vault)
    assert "Delete the damaged files, and make a new backup" in printed.stderr
    assert f"This spoils the backup {spoiled}" in printed.stdout
    for file in damaged:
        assert f"{file} is damaged" in printed.stdout
        file.unlink()
    backup(deployment, "create", vault, "--with-data")
    prune(deployment, vault, "--backup", spoiled)
    assert verify(vault, status=0)["backups"] == 1
