"""Adds a backup of this build to tests/old-backups, which every later build must restore.

    PYTHONPATH=tests ~/.cache/icekeel/venv/bin/python -m support.old_backups

The warehouse and the destination are in a bucket, so the backup holds no local path.
"""

import tempfile
from contextlib import closing
from pathlib import Path

from support.auth import GRANTS, PRINCIPALS, ROLES, grant_body, on
from support.backups import backup, ship_journal
from support.client import new_key
from support.daemon import REPOSITORY
from support.functions import metadata, put_function
from support.lake import ROWS, Lake, deploy
from support.minio import Minio
from support.postgres import Postgres
from support.storage import Bucket
from support.tables import create_table, create_view, renaming
from support.undo import UNDO

FOLDER = REPOSITORY / "tests" / "old-backups"
BUCKET = "old-backup"
DAILY_EXPIRY = {"action": "expire", "namespace": ["sales"], "every-seconds": 86400}


def fill(lake):
    owned = {"namespace": ["sales"], "properties": {"owner": "Zoë"}}
    lake.client.post("/v1/namespaces", owned, new_key()).expect(200)
    lake.client.post("/v1/namespaces", {"namespace": ["sales", "eu"]}).expect(200)
    lake.catalog().create_table("sales.orders", ROWS.schema).append(ROWS)
    create_view(lake.client, "sales", "report")
    create_table(lake.client, "sales", "old_name")
    lake.client.post(ROLES, {"name": "analysts"}).expect(200)
    lake.client.post(PRINCIPALS, {"name": "alice"}).expect(200)
    lake.client.post(GRANTS, grant_body("analysts", "read", on("sales"))).expect(200)
    lake.client.post(f"{UNDO}/guardrails", {"max-format-version": 2}).expect(200)
    lake.client.post(f"{UNDO}/schedules", DAILY_EXPIRY).expect(200)
    put_function(lake.client, "sales", "orders")
    lake.run_a_later_job()


def make(postgres, minio, scratch):
    bucket = Bucket(minio, name=BUCKET)
    vault = f"s3://{BUCKET}/vault"
    with deploy(postgres, scratch, bucket) as deployment:
        lake = Lake(deployment)
        fill(lake)
        made = backup(deployment, "create", vault, "--with-data")
        rename = renaming("sales", "old_name", "new_name")
        lake.client.post("/v1/tables/rename", rename).expect(204)
        lake.client.post(f"{ROLES}/analysts/add", {"principal": "alice"}).expect(204)
        put_function(lake.client, "sales", "later", metadata("n + 2"))
        ship_journal(deployment, vault)

    trailer = bucket.read(f"{vault}/index").splitlines()[-1]
    folder = FOLDER / f"format-{int(trailer.split()[-3])}-schema-{made['schema-version']}"
    folder.mkdir(parents=True)
    for file in bucket.files(vault):
        path = folder / file.removeprefix(f"{vault}/")
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(bucket.read(file))
    return folder


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(Postgres()) as postgres,
        closing(Minio(Path(scratch) / "minio")) as minio,
    ):
        print(make(postgres, minio, Path(scratch)))
