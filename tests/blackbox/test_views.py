"""Views, and the name space that they share with tables."""

import gzip
import json
import uuid

from support.client import namespace_path
from support.tables import (
    add_snapshot,
    commit,
    create_view,
    load,
    local_path,
    names_in,
    new_view,
    post_table,
    renaming,
    result_of,
    table_path,
    update,
    view_path,
    view_version,
)


def replace_with(version):
    return commit(
        update("add-view-version", "view-version", version),
        update("set-current-view-version", "view-version-id", -1),
    )


def test_create_replace_rename_drop_and_register(client, other_client, namespace):
    view = create_view(client, namespace)
    result = result_of(other_client.post(view, replace_with(view_version("SELECT 2"))))
    metadata, file = result["metadata"], result["metadata-location"]
    assert [entry["version-id"] for entry in metadata["version-log"]] == [1, 2]
    assert metadata["versions"][1]["representations"][0]["sql"] == "SELECT 2"
    assert json.loads(gzip.decompress(local_path(file).read_bytes())) == metadata

    client.post("/v1/views/rename", renaming(namespace, "v", "w")).expect(204)
    assert load(client, view_path(namespace, "w")) == result
    client.delete(view_path(namespace, "w")).expect(204)
    assert names_in(other_client, namespace, "views") == []

    body = {"name": "v", "metadata-location": file}
    assert result_of(client.post(f"{namespace_path(namespace)}/register-view", body)) == result
    client.head(view).expect(204)


def test_a_null_member_does_not_make_a_version_new(client, other_client, namespace):
    view = create_view(client, namespace)
    version = view_version("SELECT 2")
    version["representations"][0]["note"] = None
    first = result_of(client.post(view, replace_with(version)))
    assert result_of(other_client.post(view, replace_with(version))) == first
    assert "note" not in first["metadata"]["versions"][1]["representations"][0]


def test_a_name_of_the_other_kind_is_taken_but_not_found(client, namespace, table):
    create_view(client, namespace)
    assert (names_in(client, namespace), names_in(client, namespace, "views")) == (["t"], ["v"])
    for path, kind in [(table_path(namespace, "v"), "Table"), (view_path(namespace, "t"), "View")]:
        client.head(path).expect(404)
        for response in [client.get(path), client.post(path, commit()), client.delete(path)]:
            response.expect_error(404, f"NoSuch{kind}Exception", f"{kind} does not exist")

    views = f"{namespace_path(namespace)}/views"
    for response, text in [
        (post_table(client, namespace, "v"), f"View with same name already exists: {namespace}.v"),
        (client.post(views, new_view("t")), f"Table with same name already exists: {namespace}.t"),
        (client.post(views, new_view("v")), f"View already exists: {namespace}.v"),
    ]:
        response.expect_error(409, "AlreadyExistsException", text)


def test_refused_commits_leave_the_view_alone(client, namespace):
    view = create_view(client, namespace)
    before = load(client, view)
    another_view = {"type": "assert-view-uuid", "uuid": str(uuid.uuid4())}
    twice = view_version("SELECT 2")
    twice["representations"] *= 2
    for body, *error in [
        (commit(requirements=[another_view]), 409, "CommitFailedException", "view UUID does not"),
        (replace_with(twice), 400, "IllegalArgumentException", "multiple queries for dialect"),
        (commit(add_snapshot(11, None, 1)), 400, None, "add-snapshot"),
        (commit(update("set-current-view-version", "view-version-id", 9)), 400, None, "9"),
    ]:
        client.post(view, body).expect_error(*error)
    assert load(client, view) == before


def test_a_view_follows_its_metadata_path_and_codec(client, namespace, place):
    properties = {
        "write.metadata.path": f"file:{place}",
        "write.metadata.compression-codec": "none",
    }
    result = load(client, create_view(client, namespace, properties=properties))
    assert result["metadata-location"].startswith(f"file:{place}/00000-")
    assert json.loads(local_path(result["metadata-location"]).read_text()) == result["metadata"]
