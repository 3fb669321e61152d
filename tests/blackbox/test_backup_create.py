"""What `backup create` saves, what it copies, and what it refuses."""

import base64
import random
import shutil

import pytest
from pyiceberg.catalog.rest import RestCatalog

from support.auth import GRANTS, PRINCIPALS, grant_body, on
from support.backups import (
    all_rows,
    attempt,
    await_disconnection,
    backup,
    check,
    files_in,
    flip,
    ids,
    lose_database,
    recorded,
    refusal,
    restore,
    ship_journal,
    steady_rows,
    table_with_data,
    verdicts,
)
from support.clean_up import DAY, SCHEDULES
from support.client import namespace_path, new_key
from support.daemon import Deployment, run
from support.disk import Disk
from support.functions import metadata, put_function
from support.lake import WAREHOUSES
from support.s3_proxy import refuse
from support.storage import Bucket
from support.tables import (
    TRANSACTIONS,
    create_view,
    file_of,
    local_path,
    renaming,
    set_properties,
    transaction,
)

MIB = 1 << 20
AWKWARD = 'a "b" \\n \n\t é 🧊 \u2028'
PAUSE_IS_LEFT_OUT = (
    "UPDATE icekeel.catalog SET jobs_paused = false;"
    "DELETE FROM icekeel.change_log WHERE operation = 'pause-jobs'"
)


def saved_rows(deployment):
    """Those that a restore must bring back unchanged."""
    rows = steady_rows(deployment.database)
    return {name: rows[name] for name in rows.keys() - {"migration", "backup", "policy", "token"}}


def rows_after_restore(deployment, postgres, vault):
    lose_database(deployment, postgres)
    restore(deployment, vault)
    deployment.query(PAUSE_IS_LEFT_OUT)
    return saved_rows(deployment)


def test_every_database_table_is_saved_or_declared_transient(own_local, vault):
    """A new table belongs in one of the two lists of server/metastore/dump.c."""
    made = backup(own_local.deployment, "create", vault)
    assert sorted([*made["rows"], *made["transient"]]) == sorted(
        all_rows(own_local.deployment.database)
    )


def test_every_row_comes_back_as_it_was(own_local, postgres, vault):
    lake, deployment = own_local, own_local.deployment
    nested = {"namespace": [lake.namespace, "é 🧊"], "properties": {AWKWARD: AWKWARD}}
    lake.client.post("/v1/namespaces", nested, new_key()).expect(200)
    lake.client.post("/v1/namespaces", nested, new_key()).expect(409)
    table_with_data(lake, 'a "b" \\ c')
    create_view(lake.client, lake.namespace)
    put_function(lake.client, lake.namespace, "é", metadata(AWKWARD))
    lake.run_a_later_job()
    lake.client.post(PRINCIPALS, {"name": "etl"}).expect(200)
    lake.client.post(f"{PRINCIPALS}/etl/rotate", {}).expect(200)
    lake.client.post(GRANTS, grant_body("etl", "read", on(lake.namespace))).expect(200)
    daily = {"action": "expire", "namespace": [lake.namespace], "every-seconds": DAY}
    lake.client.post(SCHEDULES, daily).expect(200)
    # More than one fetch, and more than one piece.
    deployment.query(
        "INSERT INTO icekeel.idempotency (key, request_hash)"
        " SELECT md5(n::text)::uuid, '\\x005c0a' FROM generate_series(1, 2500) n"
    )
    lake.daemon.stop()
    ship_journal(deployment, vault)

    before = saved_rows(deployment)
    assert [name for name, rows in before.items() if not rows] == [], "give each table a row"
    backup(deployment, "create", vault, PGTZ="Asia/Kathmandu", PGDATESTYLE="SQL, DMY")
    assert rows_after_restore(deployment, postgres, vault) == before


def test_it_is_of_one_moment_and_blocks_no_change(own_local, postgres, vault):
    lake, deployment, client = own_local, own_local.deployment, own_local.client
    for name in ["a", "b", "old", "dropped"]:
        lake.table(name)
    # This fills a pack, which is then written after the namespaces are read and before the rest.
    ballast = base64.b64encode(random.Random(1).randbytes(9 * MIB)).decode()
    deployment.query(
        "INSERT INTO icekeel.namespace (warehouse_id, name, path, properties, location_prefix)"
        " VALUES (1, 'ballast', 'ballast', jsonb_build_object('k', %s::text), 'file:/ballast/')",
        [ballast],
    )
    before = saved_rows(deployment)

    disk = Disk(deployment.folder, only=".pack")
    with disk.stalling(lambda: backup(deployment, "create", vault, **disk.variables)) as made:
        assert deployment.query(
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database()"
            " AND state = 'idle in transaction' AND query LIKE 'FETCH%'"
        )
        change = set_properties({"k": "v"})
        client.post(TRANSACTIONS, transaction(lake.namespace, a=change, b=change)).expect(204)
        client.post("/v1/tables/rename", renaming(lake.namespace, "old", "new")).expect(204)
        properties = f"{namespace_path(lake.namespace)}/properties"
        client.post(properties, {"updates": {"k": "v"}}, new_key()).expect(200)
        lake.table("created")
        lake.drop("dropped")
    assert (made.result()["tables"], made.result()["files"]) == (4, 4)
    assert rows_after_restore(deployment, postgres, vault) == before


def test_it_is_recorded_first_and_exists_only_with_its_manifest(own_local, vault):
    deployment = own_local.deployment
    own_local.table()
    finished = "SELECT id, finished_at IS NOT NULL FROM icekeel.backup"
    disk = Disk(deployment.folder, only=".manifest")
    with disk.stalling(lambda: backup(deployment, "create", vault, **disk.variables)) as made:
        during = deployment.query(finished)
        assert list(vault.glob("packs/*.pack")) and ids(deployment, vault) == []
        assert "There is no backup" in refusal(deployment, "restore", vault)
    backup_id = made.result()["id"]
    assert (during, deployment.query(finished)) == ([(backup_id, False)], [(backup_id, True)])
    [listed] = backup(deployment, "list", vault)["backups"]
    assert listed | {"warnings": []} == made.result()


@pytest.mark.parametrize(("stalled", "backups"), [(".pack", 0), (".manifest", 1)])
def test_one_that_lost_its_lock_does_not_report_success(own_local, vault, stalled, backups):
    deployment = own_local.deployment
    own_local.table()
    own_local.daemon.stop()
    disk = Disk(deployment.folder, only=stalled)
    create = ("backup", "create", vault)
    with disk.stalling(lambda: refusal(deployment, *create, **disk.variables)) as said:
        deployment.query(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
            " WHERE datname = current_database() AND pid <> pg_backend_pid()"
        )
        await_disconnection(deployment)
    assert "connection to the database broke" in said.result()
    assert len(ids(deployment, vault)) == backups
    assert ("backup verify" in said.result()) == (backups == 1)


def test_a_second_backup_copies_only_what_changed(own_local, vault):
    lake, deployment = own_local, own_local.deployment
    tables = [table_with_data(lake, name) for name in "abc"]

    def copied(*options):
        before = files_in(vault) if vault.exists() else {}
        made = backup(deployment, "create", vault, *options)
        assert before.items() - files_in(vault).items() <= {("index", before.get("index"))}
        return made["files-copied"], made["files"]

    assert copied() == (3, 3)
    assert copied() == (0, 3)
    lake.client.post(tables[0].path, set_properties({"k": "v"})).expect(200)
    assert copied() == (1, 3)
    # A data file, a manifest and their list for each table, and four earlier metadata files.
    assert copied("--with-data") == (13, 16)
    assert copied("--with-data") == (0, 16)


def test_rows_that_have_not_changed_are_not_written_again(own_local, vault):
    deployment = own_local.deployment
    deployment.query(
        "INSERT INTO icekeel.idempotency (key, request_hash, created_at)"
        " SELECT md5(n::text)::uuid, sha256(n::text::bytea), '2999-01-01'"
        " FROM generate_series(1, 20000) n"
    )
    first = backup(deployment, "create", vault)["bytes-written"]
    deployment.query("DELETE FROM icekeel.idempotency WHERE key = md5('1')::uuid")
    assert backup(deployment, "create", vault)["bytes-written"] < first / 5


def test_an_interrupted_backup_resumes(own_local, postgres, minio, store):
    lake, deployment = own_local, own_local.deployment
    table = lake.table()
    content = random.Random(1).randbytes(17 * MIB)
    lake.fill(table, [lake.storage.write(table.file("data/large"), content)])
    bucket = Bucket(minio, store.endpoint)
    create = ("create", bucket.root, "--with-data", *bucket.options)

    # The index and two packs get through.
    store.on("write", lambda call: call.forward(), times=3)
    store.on("write", refuse(403, "AccessDenied"))
    assert "AccessDenied" in refusal(deployment, "backup", *create)
    assert ids(deployment, bucket.root, *bucket.options) == recorded(deployment) == []

    store.heal()
    assert MIB < backup(deployment, *create)["bytes-written"] < 2 * MIB
    lose_database(deployment, postgres)
    shutil.rmtree(deployment.warehouse)
    restore(deployment, bucket.root, *bucket.options)
    assert local_path(table.file("data/large")).read_bytes() == content


def test_a_pack_that_has_lost_its_contents_is_not_relied_on(own_local, vault):
    deployment = own_local.deployment
    own_local.table()
    backup(deployment, "create", vault)
    for pack in vault.glob("packs/*"):
        flip(pack, -80)
    again = backup(deployment, "create", vault)
    assert again["files-copied"] == 1
    backup(deployment, "verify", vault, "--backup", again["id"])


def test_files_that_cannot_be_copied_are_named_and_the_rest_is_saved(own_local, postgres, vault):
    lake, deployment = own_local, own_local.deployment
    tables = {name: table_with_data(lake, name) for name in ["sound", "no-data", "gone", "edited"]}
    gone, edited = (file_of(lake.client, tables[name].path) for name in ["gone", "edited"])
    lake.storage.delete(tables["no-data"].file("data/a"))
    lake.storage.delete(gone)
    lake.storage.write(edited, local_path(edited).read_bytes() + b"\n")

    assert backup(deployment, "create", vault, status=1)["missing"] == [
        f"{gone}: it is missing",
        f"{edited}: it has changed since it was committed",
    ]
    result = attempt(deployment, "backup", "create", vault, "--with-data")
    assert result.returncode == 1 and "incomplete" in result.stderr
    assert f"{tables['no-data'].file('data/a')}: it is missing" in result.stdout
    assert "lacks 2 files" in attempt(deployment, "backup", "list", vault).stdout

    lose_database(deployment, postgres)
    shutil.rmtree(deployment.warehouse)
    found = verdicts(restore(deployment, vault, status=1))
    assert [name for name in tables if found[f"{lake.namespace}.{name}"] == "intact"] == ["sound"]


def test_manifests_that_cannot_be_followed_are_named(own_local, vault):
    lake = own_local
    gone, garbled = lake.fill(lake.table(), [], [])
    lake.storage.delete(gone)
    lake.storage.write(garbled, b"no manifest")
    made = backup(lake.deployment, "create", vault, "--with-data", status=1)
    assert set(made["missing"]) == {f"{gone}: it is missing", f"{garbled}: it cannot be understood"}


def test_a_data_file_that_was_cut_short_does_not_stand_in_for_the_whole(own_local, vault):
    [task] = own_local.written().scan().plan_files()
    path = local_path(task.file.file_path)
    content = path.read_bytes()
    path.write_bytes(content[:-1])
    [missing] = backup(own_local.deployment, "create", vault, "--with-data", status=1)["missing"]
    assert path.name in missing and "shorter" in missing
    path.write_bytes(content)
    assert backup(own_local.deployment, "create", vault, "--with-data")["files-copied"] == 1


def test_files_outside_a_tables_places_are_copied_only_if_allowed(own_local, tmp_path, vault):
    lake, elsewhere = own_local, f"file://{tmp_path}/elsewhere"
    table = lake.table()
    outside, link = lake.storage.write(f"{elsewhere}/a"), table.file("link")
    local_path(link).symlink_to(local_path(outside))
    lake.fill(table, [outside, link])

    incomplete = backup(lake.deployment, "create", vault, "--with-data", status=1)
    assert incomplete["outside"] == [outside, link]
    assert check(lake.deployment, "--deep")["partly-checked"] == 1
    allowed = backup(lake.deployment, "create", vault, "--with-data", "--allow-location", elsewhere)
    assert (allowed["outside"], allowed["files-copied"]) == ([], 2)


def test_a_destination_in_the_warehouse_gets_a_warning(own_local, vault):
    deployment = own_local.deployment
    assert backup(deployment, "create", vault)["warnings"] == []
    [warning] = backup(deployment, "create", deployment.warehouse / "backups")["warnings"]
    assert "would be lost with it" in warning


def test_it_holds_every_warehouse(own_local, postgres, tmp_path, vault):
    lake, deployment, root = own_local, own_local.deployment, tmp_path / "second"
    lake.client.post(WAREHOUSES, {"name": "second", "root": f"file://{root}"}).expect(200)
    catalog = RestCatalog("second", uri=lake.daemon.uri, warehouse="second")
    catalog.create_namespace("sales")
    catalog.create_table("sales.orders", lake.written().schema())
    files = files_in(root)

    assert backup(deployment, "create", vault)["tables"] == 2
    lose_database(deployment, postgres)
    shutil.rmtree(root)
    restore(deployment, vault)
    assert files_in(root) == files


def test_a_destination_may_be_relative_and_may_move(own_local, tmp_path, monkeypatch):
    deployment = own_local.deployment
    own_local.table()
    monkeypatch.chdir(tmp_path)
    first = backup(deployment, "create", "s3 é")["id"]
    (tmp_path / "s3 é").rename(tmp_path / "moved")
    second = backup(deployment, "create", f"file://{tmp_path}/moved/")
    assert second["files-copied"] == 0
    assert ids(deployment, "./moved") == recorded(deployment) == [first, second["id"]]


def test_another_catalogs_destination_is_left_alone(own_local, postgres, tmp_path, vault):
    backup(own_local.deployment, "create", vault)
    before = files_in(vault)
    (tmp_path / "other").mkdir()
    with Deployment(postgres, tmp_path / "other") as other:
        other.start()
        for action, *options in [["create"], ["prune", "--keep-last", 1]]:
            assert "another catalog" in refusal(other, "backup", action, vault, *options)
    assert files_in(vault) == before


def test_a_file_that_happens_to_be_named_index_is_not_overwritten(own_local, vault):
    vault.mkdir()
    (vault / "index").write_text("someone's notes")
    assert f"{vault}/index" in refusal(own_local.deployment, "backup", "create", vault)
    assert files_in(vault) == {"index": b"someone's notes"}


def test_it_needs_a_catalog(deployment, vault):
    assert "holds no catalog" in refusal(deployment, "backup", "create", vault)
    assert "--database is required" in run("backup", "create", vault).stderr
    assert not vault.exists()


def test_a_bucket_that_does_not_exist_is_named(shared, minio):
    for action in ["create", "list", "verify"]:
        said = refusal(shared, "backup", action, "s3://no-such-bucket/x", *minio.serve_options())
        assert "s3://no-such-bucket" in said and "NoSuchBucket" in said


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "expected: create DEST"),
        ("create", "expected: create DEST"),
        ("list a b", "expected: list DEST"),
        ("make a", "unknown action 'make'"),
        ("create gs://bucket/a", "must be an s3:// or a file: URI"),
        ("create file://host/a", "no host"),
        ("create file/a", "Not a directory"),
        ("create a --dry-run", "--dry-run is not for backup create"),
        ("create a --keep-last 3", "--keep-last is not for backup create"),
        ("list a --backup b", "--backup is not for backup list"),
        ("verify a --with-data", "--with-data is not for backup verify"),
        ("verify a --older-than 1d", "--older-than is not for backup verify"),
        ("prune a", "give --keep-last N or --older-than TIME"),
        ("prune a --keep-last 0", "--keep-last"),
        ("prune a --older-than soon", "--older-than"),
        ("prune a --keep-last 1 --backup b", "or else --backup ID"),
        ("prune a --keep-last 1 --with-data", "--with-data is not for backup prune"),
    ],
)
def test_wrong_usage(shared, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    assert message in refusal(shared, "backup", *arguments.split(), status=2)
    assert list(files_in(tmp_path)) == ["file"]
