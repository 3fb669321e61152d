"""Functions' metadata, and the routes that take and give it."""

import uuid
from urllib.parse import quote

from support.client import namespace_path
from support.undo import UNDO

SOME_UUID = "0b1d7c52-6f0e-4a39-9c57-2f6de1a4b803"


def definition(sql="n + 1", fields=None):
    representation = {"type": "sql", "dialect": "spark", "sql": sql}
    return {
        "definition-id": "int",
        "parameters": [{"name": "n", "type": "int"}],
        "return-type": "int",
        "function-type": "udf",
        "current-version-id": 1,
        "versions": [{"version-id": 1, "timestamp-ms": 1000, "representations": [representation]}],
    } | (fields or {})


def metadata(sql="n + 1", fields=None):
    chosen = [{"definition-id": "int", "version-id": 1}]
    return {
        "function-uuid": SOME_UUID,
        "format-version": 1,
        "definitions": [definition(sql)],
        "definition-log": [{"timestamp-ms": 1000, "definition-versions": chosen}],
    } | (fields or {})


def unrelated(sql):
    """With a UUID of its own."""
    return metadata(sql, {"function-uuid": str(uuid.uuid4())})


def catalog_path(namespace, name=None):
    """The namespace has dots between its levels."""
    path = f"{namespace_path(*namespace.split('.'))}/functions"
    return path if name is None else f"{path}/{quote(name, safe='')}"


def management_path(namespace, name=None):
    return UNDO + catalog_path(namespace, name).removeprefix("/v1")


def post_function(client, namespace, name="f", given=None, **fields):
    body = {"name": name, "metadata": given or metadata()}
    body |= {key.replace("_", "-"): value for key, value in fields.items()}
    return client.post(management_path(namespace), body)


def put_function(client, namespace, name="f", given=None):
    return post_function(client, namespace, name, given, overwrite=True).expect(200)["action"]


def drop_function(client, namespace, name="f"):
    client.delete(management_path(namespace, name)).expect(204)


def function_names(client, namespace):
    return [name[-1] for name in client.get(catalog_path(namespace)).expect(200)["identifiers"]]


def bodies(client, namespace):
    """The SQL of each function, by its name."""

    def sql_of(name):
        [first, *_] = client.get(catalog_path(namespace, name)).expect(200)["metadata"][
            "definitions"
        ]
        return first["versions"][0]["representations"][0]["sql"]

    return {name: sql_of(name) for name in function_names(client, namespace)}
