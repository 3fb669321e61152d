"""A test's own way to a warehouse's files, local or on MinIO. Files go by their full URI."""

import functools
import os
import uuid

from support.tables import local_path


@functools.cache
def client_of(minio):
    """Making one takes longer than most tests do."""
    return minio.client()


class Folder:
    options = ()
    client_properties = {}

    def __init__(self, path):
        self.root = f"file://{path}"

    def write(self, location, content=b"rows"):
        local_path(location).parent.mkdir(parents=True, exist_ok=True)
        local_path(location).write_bytes(content)
        return location

    def files(self, under):
        """A job may be removing folders meanwhile, which os.walk() passes over."""
        paths = [
            f"{folder}/{name}" for folder, _, names in os.walk(local_path(under)) for name in names
        ]
        return {f"file://{path}" for path in paths if os.path.isfile(path)}

    def delete(self, location):
        local_path(location).unlink()


class Bucket:
    def __init__(self, minio, endpoint=None, name=None):
        """Daemons reach it through `endpoint`, if there is one."""
        self.s3 = client_of(minio)
        self.name = name or f"lake-{uuid.uuid4().hex[:12]}"
        self.s3.create_bucket(Bucket=self.name)
        self.root = f"s3://{self.name}/lake"
        self.endpoint = endpoint or minio.endpoint
        self.settings = {"s3-endpoint": self.endpoint, "s3-region": minio.region}
        self.address = ["--s3-endpoint", self.endpoint, "--s3-region", minio.region]
        self.options = [*minio.serve_options(), *self.address]
        self.client_properties = {
            "s3.endpoint": minio.endpoint,
            "s3.region": minio.region,
            "s3.access-key-id": minio.access_key,
            "s3.secret-access-key": minio.secret_key,
        }

    def object(self, location):
        """As boto3 takes it."""
        _, _, bucket, key = location.split("/", 3)
        return {"Bucket": bucket, "Key": key}

    def write(self, location, content=b"rows"):
        self.s3.put_object(**self.object(location), Body=content)
        return location

    def read(self, location):
        return self.s3.get_object(**self.object(location))["Body"].read()

    def files(self, under):
        prefix = self.object(f"{under}/")["Key"]
        pages = self.s3.get_paginator("list_objects_v2").paginate(Bucket=self.name, Prefix=prefix)
        return {f"s3://{self.name}/{o['Key']}" for page in pages for o in page.get("Contents", [])}

    def delete(self, location):
        self.s3.delete_object(**self.object(location))
