"""Very much of one thing, on a daemon whose memory and processor time are capped.

Work that grew with the square of the input would take several times the cap, which ends the daemon.
"""

import gzip
import json
import resource

import pytest

from support.client import create_namespace, namespace_path
from support.daemon import is_sanitized
from support.tables import (
    add_snapshot,
    commit,
    create_table,
    local_path,
    new_table,
    register,
    set_properties,
    set_ref,
    stage_table,
    update,
    write_metadata,
)

pytestmark = pytest.mark.large


@pytest.fixture
def capped(deployment):
    daemon = deployment.start("--request-timeout", "10m", "--max-metadata-size", "32MiB")
    if not is_sanitized():  # a sanitizer is slow, and maps terabytes
        resource.prlimit(daemon.process.pid, resource.RLIMIT_AS, (4 << 30, 4 << 30))
        resource.prlimit(daemon.process.pid, resource.RLIMIT_CPU, (10, 10))
    client = daemon.connect()
    return client, create_namespace(client)


def numbers(count):
    return range(1, count + 1)


def test_many_properties(capped):
    client, namespace = capped
    table, names = create_table(client, namespace), [f"name{n}" for n in numbers(100_000)]
    path = f"{namespace_path(namespace)}/properties"
    client.post(table, set_properties(dict.fromkeys(names, ""))).expect(200)
    client.post(table, commit(update("remove-properties", "removals", names))).expect(200)
    client.post(path, {"updates": dict.fromkeys(names, "")}).expect(200)
    assert len(client.post(path, {"removals": names}).expect(200)["removed"]) == len(names)


def test_many_refs_with_a_requirement_each(capped):
    client, namespace = capped
    table, tags = create_table(client, namespace), [f"tag{n}" for n in numbers(60_000)]
    tagging = commit(add_snapshot(1, None, 1), *[set_ref(tag, 1, "tag") for tag in tags])
    assert client.post(table, tagging).status == 200
    held = [{"type": "assert-ref-snapshot-id", "ref": tag, "snapshot-id": 1} for tag in tags]
    held[-1]["snapshot-id"] = 2
    client.post(table, commit(requirements=held)).expect_error(409, containing="tag60000")


def test_far_past_each_limit(capped):
    client, namespace = capped
    tables = f"{namespace_path(namespace)}/tables"
    for path, body, cause in [
        ("/v1/namespaces", {"namespace": ["a"] * 200_000}, "--max-namespace-depth"),
        (tables, new_table("x" * 5_000_000), "--max-name-length"),
        (tables, new_table("t", {"location": "/a" * 1_000_000}), "2000 bytes"),
        (tables, b'{"schema":' * 1_000_000, "2048 levels"),
    ]:
        client.post(path, body).expect_error(400, containing=cause)

    file = write_metadata(stage_table(client, namespace), "bomb.gz.metadata.json")
    local_path(file).write_bytes(gzip.compress(b" " * 2**20) * 2**14)
    register(client, namespace, "t", file).expect_error(413, containing="--max-metadata-size")


@pytest.mark.parametrize(("storage", "codec"), [("local", "gzip"), ("s3", "none")])
def test_the_largest_table_that_commits_can_make_can_be_read_again(request, storage, codec):
    """The two limits are in the proportion of their defaults."""
    lake = request.getfixturevalue(storage)
    limits = ["--max-metadata-size", "4MiB", "--request-memory", "16MiB", "--cache-size", "1"]
    daemon = lake.deployment.start(*limits)
    client = daemon.connect()
    table = lake.table(properties={"write.metadata.compression-codec": codec}).path
    padding = {"summary": {"operation": "append", "note": "x" * 1000}}
    snapshots = [add_snapshot(n, None, n, padding) for n in numbers(3500)]
    assert lake.client.post(table, commit(*snapshots)).status == 200

    response = client.post(table, set_properties({"a": "1"}))
    assert response.status == 200, response.body
    assert 0.97 < len(json.dumps(response.json, separators=",:")) / 2**22 < 1
    daemon.stop()
