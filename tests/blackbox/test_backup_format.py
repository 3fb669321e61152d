"""Backups of earlier builds still open, and the files are as docs/backup-format.md says."""

import json
import re
import sys

import pytest
from pyiceberg.catalog.rest import RestCatalog

from support.auth import GRANTS, on
from support.backups import backup, files_in, restore, table_with_data, verdicts
from support.client import namespace_path
from support.functions import bodies
from support.lake import ROWS, rows
from support.old_backups import BUCKET, DAILY_EXPIRY, FOLDER
from support.storage import Bucket
from support.tables import load, local_path, view_path
from support.undo import UNDO

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


@pytest.fixture
def empty_bucket(minio):
    bucket = Bucket(minio, name=BUCKET)
    yield bucket
    for file in bucket.files(bucket.root):
        bucket.delete(file)
    bucket.s3.delete_bucket(Bucket=BUCKET)


@pytest.mark.parametrize("name", sorted(folder.name for folder in FOLDER.iterdir()))
def test_an_old_backup_is_restored(deployment, empty_bucket, name):
    deployment.root, deployment.options = empty_bucket.root, empty_bucket.options
    assert backup(deployment, "verify", FOLDER / name)["backups"] == 1
    # The rename is only in the journal.
    restored = verdicts(restore(deployment, FOLDER / name))
    assert restored == {f"sales.{table}": "intact" for table in ["orders", "report", "new_name"]}

    daemon = deployment.start()
    client = daemon.connect()
    assert load(client, namespace_path("sales"))["properties"]["owner"] == "Zoë"
    client.get(namespace_path("sales", "eu")).expect(200)
    client.get(view_path("sales", "report")).expect(200)
    question = {"grantee": "alice", "privilege": "read", "on": on("sales", "orders")}
    schema = int(name.split("-")[-1])
    if schema >= 6:
        assert client.post(f"{GRANTS}/explain", question).expect(200)["allowed"]
    if schema >= 9:
        assert client.get(f"{UNDO}/guardrails").expect(200)["max-format-version"] == 2
        [schedule] = client.get(f"{UNDO}/schedules").expect(200)["schedules"]
        assert schedule.items() >= DAILY_EXPIRY.items()
    assert bodies(client, "sales") == (
        {"later": "n + 2", "orders": "n + 1"} if schema >= 10 else {}
    )
    catalog = RestCatalog("icekeel", uri=daemon.uri, **empty_bucket.client_properties)
    orders = catalog.load_table("sales.orders")
    orders.append(ROWS)
    assert rows(orders)["id"].to_pylist() == [1, 1, 2, 2, 3, 3]
    catalog.create_table("sales.new", ROWS.schema)


def test_a_file_can_be_got_out_with_zstd_alone(own_local, vault):
    data = table_with_data(own_local).file("data/a")
    backup_id = backup(own_local.deployment, "create", vault, "--with-data")["id"]
    held = files_in(vault)
    for content in held.values():
        assert re.fullmatch(rb"icekeel-backup 1 \d{10} [0-9a-f]{32}\n", content[-61:])
        assert zstd.decompress(content)

    def lines(content):
        return [json.loads(line) for line in content.splitlines()]

    def piece(pack, offset, stored_size, _size, _checksum):
        return zstd.decompress(held[f"packs/{pack}.pack"][offset : offset + stored_size])

    manifest = lines(zstd.decompress(held[f"backups/{backup_id}.manifest"]))
    listed = b"".join(piece(*line["piece"]) for line in manifest if line.get("list") == "files")
    [file] = [line for line in lines(listed) if line["location"] == data]
    assert b"".join(piece(*each) for each in file["pieces"]) == local_path(data).read_bytes()
