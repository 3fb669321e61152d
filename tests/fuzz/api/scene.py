"""A catalog with something of every kind in it, and the names that lead a request there."""

import itertools
import random
from datetime import UTC, datetime
from types import SimpleNamespace

from support.auth import GRANTS, PRINCIPALS, ROLES, grant_body, on
from support.client import namespace_path
from support.functions import metadata as function_metadata
from support.functions import post_function
from support.scans import SCHEMA, ScanTable, data, equality, where
from support.storage import Folder
from support.tables import (
    create_table,
    create_view,
    file_of,
    metadata_of,
    new_view,
    set_ref,
    table_path,
    view_path,
)

WAREHOUSES = "/management/v1/warehouses"
NAMESPACE = "sales"
GRANT = grant_body("alice", "read", on(NAMESPACE))
WEEKLY_EXPIRY = {"action": "expire", "every-seconds": 7 * 86400}

# Signing for a staged table calls no store, so this one need not exist.
STORE = "http://127.0.0.1:1"
OPTIONS = [
    *("--plan-page-size", "1"),
    *("--access-delegation", "remote-signing", "--allow-location", "s3://lake"),
    *("--s3-endpoint", STORE, "--s3-access-key-id", "id", "--s3-secret-access-key", "secret"),
]
STAGED = b'["s3://lake/staged/"]'.hex()
SIGNABLE = {
    "region": "us-east-1",
    "method": "GET",
    "uri": f"{STORE}/lake/staged/file",
    "properties": {"staged": STAGED},
}

# How often a generated value gives way to a real one.
REAL_IN_PATHS = 0.9
REAL_ELSEWHERE = 0.7

# One bad item spoils a whole request, so these lists are mostly cut to so many items.
SHORT_LISTS = {"requirements": 0, "updates": 1, "table-changes": 1, "fields": 1}


class Scene:
    def __init__(self, realm, seed):
        self.client = realm.admin.client
        self.secret = realm.admin.secret
        self.folder = realm.deployment.folder
        self.storage = Folder(realm.deployment.warehouse)
        self.random = random.Random(seed)
        self.numbers = itertools.count()
        self.restore()
        self.loose_files = [self._loose_table(), self._loose_view()]
        self._spoil_files(realm.deployment)
        self.plan = self.client.post(table_path(NAMESPACE, "orders") + "/plan", {}).expect(200)
        self.began = datetime.now(UTC).isoformat()

    def restore(self):
        """Brings back whatever a request has taken away. What is still there answers 409."""
        post = self.client.post
        post("/management/v1/read-only", {"read-only": False}).expect(200)
        post(f"{WAREHOUSES}/default/guardrails", {"max-format-version": None}).expect(200)
        post(WAREHOUSES, {"name": "spare", "root": self._new_root()})
        post("/v1/namespaces", {"namespace": ["empty"]})
        post("/v1/namespaces", {"namespace": [NAMESPACE]})
        post(PRINCIPALS, {"name": "alice"})
        post(ROLES, {"name": "analysts"})
        post(f"{ROLES}/analysts/add", {"principal": "alice"})
        post(f"{WAREHOUSES}/default/schedules", on(NAMESPACE) | WEEKLY_EXPIRY)
        post(GRANTS, GRANT)
        post(f"{namespace_path(NAMESPACE)}/views", new_view("recent"))
        self._create_with_history("orders")
        post_function(self.client, NAMESPACE, "plus")
        self._create_with_history("dropped")
        self.client.delete(table_path(NAMESPACE, "dropped") + "?purgeRequested=true")

    def _new_root(self):
        return f"file://{self.folder}/root-{next(self.numbers)}"

    # What a ScanTable asks of its lake

    def table(self, name, **fields):
        path = create_table(self.client, NAMESPACE, name, **fields)
        return SimpleNamespace(path=path, location=metadata_of(self.client, path)["location"])

    def put(self, table, content):
        return self.storage.write(f"{table.location}/metadata/{next(self.numbers)}.avro", content)

    def _create_with_history(self, name):
        if self.client.head(table_path(NAMESPACE, name)).status != 404:
            return
        self.client.delete(view_path(NAMESPACE, name))
        made = ScanTable(self, name, properties={"format-version": "2"})
        self.storage.write(f"{made.table.location}/data/orphan")
        for entry in (data, data, equality):
            made.commit([entry(self.put(made.table, bytes(1000)))])
        made.change(set_ref("kept", 2, "tag"))

    def _loose_table(self):
        self._create_with_history("loose")
        released = self.client.post(table_path(NAMESPACE, "loose") + "/unregister")
        return released.expect(200)["metadata-location"]

    def _loose_view(self):
        path = create_view(self.client, NAMESPACE, "loose")
        file = file_of(self.client, path)
        self.client.delete(path).expect(204)
        return file

    def _spoil_files(self, deployment):
        self._create_with_history("lost")
        self.storage.delete(file_of(self.client, table_path(NAMESPACE, "lost")))
        self._create_with_history("damaged")
        create_view(self.client, NAMESPACE, "damaged-view")
        deployment.query(
            "UPDATE icekeel.relation SET metadata_checksum = md5('') WHERE name ~ '^damaged'"
        )

    def path_values(self, operation):
        changes_warehouse = operation in ("changeWarehouse", "dropWarehouse")
        tables = ["orders"] * 6 + ["lost", "damaged"]
        return {
            "prefix": ["default"],
            "warehouse": ["spare" if changes_warehouse else "default"],
            "namespace": [NAMESPACE, "empty"] if operation == "dropNamespace" else [NAMESPACE],
            "table": ["staged", "orders"] if operation == "signRequest" else tables,
            "view": ["recent"] * 6 + ["damaged-view"],
            "principal": ["alice"],
            "role": ["analysts"],
            "function": ["plus"],
            "plan-id": [self.plan["plan-id"]],
            "job": ["1", "2"],
            "file": ["index.html"],
        }

    def values(self):
        """By the name of a parameter or a member. Each can only replace a value of its own type."""
        identifier = {"namespace": [NAMESPACE], "name": "orders"}
        return {
            "namespace": [NAMESPACE, [NAMESPACE]],
            "parent": [NAMESPACE],
            "warehouse": ["default"],
            "name": [
                "orders",
                "recent",
                "dropped",
                "lost",
                "damaged",
                "plus",
                f"new-{next(self.numbers)}",
            ],
            "identifier": [identifier],
            "source": [identifier, identifier | {"name": "recent"}],
            "grantee": ["alice", "analysts"],
            "principal": ["alice"],
            "on": [{"kind": "catalog"}, on(NAMESPACE), identifier],
            "client_id": ["admin"],
            "client_secret": [self.secret],
            "metadata-location": self.loose_files,
            "location": [f"{self.storage.root}/place-{next(self.numbers)}"],
            "root": [self._new_root()],
            "snapshot-id": [1, 2, 3],
            "snapshot": [2],
            "schema": [SCHEMA],
            "source-id": [1, 2],
            "transform": ["identity", "bucket[4]", "void"],
            "tag": ["kept"],
            "staged": [STAGED],
            "plan-task": self.plan["plan-tasks"],
            "filter": [where("lt", "id", 5), where("eq", "region", "north")],
            "stats-fields": [["id"]],
            "start-snapshot-id": [1],
            "end-snapshot-id": [2],
            "metadata": [function_metadata()],
            "destination": [identifier | {"name": f"new-{next(self.numbers)}"}],
            "version-id": [1],
            "schema-id": [0],
            "time": [self.began],
            "text": ["r"],
            "older-than-seconds": [0, 86400],
            "pageToken": [""],
        }

    def completed(self, operation, body):
        """Some bodies work only if several members fit together, which chance seldom gives."""
        members = {
            "grant": GRANT,
            "revoke": GRANT,
            "createView": new_view(f"new-{next(self.numbers)}"),
            "rollBackTable": on(NAMESPACE, "orders"),
            "signRequest": SIGNABLE,
            "undrop": on(NAMESPACE, "dropped"),
        }.get(operation)
        if not members or not isinstance(body, dict):
            return body
        return body | {k: v for k, v in members.items() if self.random.random() < REAL_ELSEWHERE}

    def pinned(self, generated, values, share=REAL_ELSEWHERE):
        """A copy in which real values have taken the places of most generated ones."""
        if isinstance(generated, list):
            return [self.pinned(item, values, share) for item in generated]
        if not isinstance(generated, dict):
            return generated
        result = {}
        for name, value in generated.items():
            if name in SHORT_LISTS and isinstance(value, list) and self.random.random() < share:
                value = value[: SHORT_LISTS[name]]
            fitting = [real for real in values.get(name, []) if type(real) is type(value)]
            is_real = fitting and self.random.random() < share
            result[name] = self.random.choice(fitting) if is_real else self.pinned(value, values)
        return result
