"""Each limit lets through what is within it, and names its option when it refuses."""

import json
import socket
from contextlib import suppress

import pytest

from support.client import create_namespace, namespace_path
from support.daemon import Deployment
from support.postgres import wait_until
from support.tables import (
    TRANSACTIONS,
    ancestry,
    append,
    commit,
    create_table,
    load,
    metadata_of,
    names_in,
    new_view,
    post_table,
    register,
    renaming,
    set_properties,
    stage_table,
    transaction,
    update,
    write_metadata,
)


@pytest.fixture(scope="module")
def strict(postgres, tmp_path_factory):
    with Deployment(postgres, tmp_path_factory.mktemp("limits")) as deployment:
        yield deployment.start(
            *("--max-body-size", "64KiB"),
            *("--max-metadata-size", "32KiB"),
            *("--max-transaction-tables", "2"),
            *("--cache-size", "32KiB"),
        )


def nested(depth):
    kind = "int"
    for id in range(depth, 0, -1):
        kind = {
            "type": "struct",
            "fields": [{"id": id, "name": "f", "type": kind, "required": True}],
        }
    return kind


def test_name_length_counts_bytes(client, namespace):
    longest = "é" * 512
    client.post("/v1/namespaces", {"namespace": [namespace, longest]}).expect(200)
    client.head(create_table(client, namespace, longest)).expect(204)
    for response in [
        client.post("/v1/namespaces", {"namespace": [namespace, f"{longest}x"]}),
        post_table(client, namespace, f"{longest}x"),
        client.post(f"{namespace_path(namespace)}/views", new_view(f"{longest}x")),
        client.post("/v1/tables/rename", renaming(namespace, longest, f"{longest}x")),
    ]:
        response.expect_error(400, containing="--max-name-length")


def test_namespace_depth(client, namespace):
    levels = [namespace, *(f"level{number}" for number in range(31))]
    client.post("/v1/namespaces", {"namespace": levels}).expect(200)
    client.head(create_table(client, "\x1f".join(levels))).expect(204)
    response = client.post("/v1/namespaces", {"namespace": [*levels, "more"]})
    response.expect_error(400, containing="--max-namespace-depth")


def test_the_levels_of_a_namespace_together(client, namespace):
    levels = [namespace, *["é" * 512] * 3, "é" * 500]
    client.post("/v1/namespaces", {"namespace": levels}).expect(200)
    table = create_table(client, "\x1f".join(levels), "é" * 512)
    client.post(table, append(11, None, 1)).expect(200)
    response = client.post("/v1/namespaces", {"namespace": [*levels, "one more"]})
    response.expect_error(400, containing="4096 bytes")


def test_type_depth(client, other_client, namespace):
    table = create_table(client, namespace, schema=nested(100))
    assert metadata_of(other_client, table)["last-column-id"] == 100
    for response in [
        post_table(client, namespace, "deeper", schema=nested(102)),
        client.post(table, commit(update("add-schema", "schema", nested(102)))),
    ]:
        response.expect_error(400, containing="--max-type-depth")


def test_json_depth(client, other_client, table):
    def add_nested(snapshot_id, depth):
        body = json.dumps(append(snapshot_id, None, 1, fields={"unknown": "@"}))
        return client.post(table, body.replace('"@"', "[" * depth + "]" * depth).encode())

    add_nested(11, 2045).expect_error(400, containing="2048 levels")
    assert (add_nested(11, 2044).status, other_client.get(table).status) == (200, 200)


def test_the_size_of_a_requests_head(client):
    client.get("/v1/config", {"X-Padding": "x" * 31_000}).expect(200)
    assert client.get("/v1/config", {"X-Padding": "x" * 33_000}).status == 431


@pytest.mark.parametrize("chunked", [False, True])
def test_body_size(strict, chunked):
    client = strict.connect()
    table = create_table(client, create_namespace(client))

    def post(size):
        body = json.dumps(commit()).encode().ljust(size)
        client.connection.request("POST", table, iter([body]) if chunked else body)
        return client.receive()

    post(65536).expect(200)
    post(65537).expect_error(413, containing="--max-body-size")


def test_a_body_announced_as_too_large_is_refused_before_it_is_sent(client):
    client.send("POST", "/v1/namespaces", headers={"Content-Length": str(2**40)})
    client.receive().expect_error(413, containing="--max-body-size")


def test_metadata_size(strict):
    client = strict.connect()
    namespace = create_namespace(client)
    table = create_table(client, namespace, properties={"a": "x" * 20_000})
    before = load(client, table)
    too_much = {"b": "x" * 40_000}
    foreign = stage_table(client, namespace, "foreign") | {"properties": too_much}
    for response in [
        client.post(table, set_properties({"b": "x" * 20_000})),
        post_table(client, namespace, "u", properties=too_much),
        register(client, namespace, "u", write_metadata(foreign)),
        register(client, namespace, "u", write_metadata(foreign, "small.gz.metadata.json")),
    ]:
        assert response.status in (400, 413)
        response.expect_error(response.status, containing="--max-metadata-size")
    assert (load(client, table), names_in(client, namespace)) == (before, ["t"])


def test_tables_in_a_transaction(strict):
    client = strict.connect()
    namespace = create_namespace(client)
    changes = dict.fromkeys("abc", set_properties({"a": "1"}))
    for name in changes:
        create_table(client, namespace, name)
    response = client.post(TRANSACTIONS, transaction(namespace, **changes))
    response.expect_error(400, containing="--max-transaction-tables")
    changes.popitem()
    client.post(TRANSACTIONS, transaction(namespace, **changes)).expect(204)


def test_a_small_cache_only_costs_time(strict):
    client = strict.connect()
    namespace = create_namespace(client)
    sizes = [*range(0, 8000, 500), 30_000]
    tables = [create_table(client, namespace, str(n), properties={"a": "x" * n}) for n in sizes]
    for body in [append(11, None, 1), append(22, 11, 2)]:
        for table in tables:
            client.post(table, body).expect(200)
    assert [ancestry(metadata_of(client, table)) for table in tables] == [[11, 22]] * len(tables)


def test_a_namespaces_properties_cannot_grow_without_end(strict):
    client = strict.connect()
    path = f"{namespace_path(create_namespace(client))}/properties"
    client.post(path, {"updates": {"a": "x" * 40_000}}).expect(200)
    response = client.post(path, {"updates": {"b": "x" * 40_000}})
    response.expect_error(413, containing="--max-body-size")


def test_request_memory(deployment):
    client = deployment.start("--request-memory", "8MiB").connect()
    table = create_table(client, create_namespace(client))
    # Small as text, and large once parsed. Each refusal must give its memory back.
    for _ in range(5):
        response = client.post(table, commit() | {"padding": [{}] * 200_000})
        response.expect_error(413, containing="--request-memory")
    client.post(table, commit() | {"padding": [{}] * 1000}).expect(200)


def test_requests_at_work(deployment, disk):
    witness = deployment.start().connect()
    namespace = create_namespace(witness)
    a, b = (create_table(witness, namespace, name) for name in "ab")
    daemon = deployment.start("--max-requests", "1", **disk.variables)
    first, second = daemon.connect(), daemon.connect()

    disk.hold(first, a, append(11, None, 1))
    refusal = second.post(b, append(11, None, 1))
    refusal.expect_error(429, containing="--max-requests")
    assert int(refusal.headers["Retry-After"]) > 0
    daemon.connect().get("/healthz").expect(200)
    disk.resume()
    first.receive().expect(200)
    assert ancestry(metadata_of(witness, b)) == []
    wait_until(lambda: second.get(b).status == 200, "the place to be free")


def test_database_connections(deployment):
    daemon = deployment.start("--database-connections", "2")
    clients = [daemon.connect() for _ in range(20)]
    for number, client in enumerate(clients):
        client.send("POST", "/v1/namespaces", {"namespace": [str(number)]})
    assert {client.receive().status for client in clients} == {200}
    others = (
        "SELECT pid FROM pg_stat_activity WHERE datname = current_database()"
        " AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
    )
    assert 2 <= len(deployment.query(others)) <= 3  # one watches the primary


def test_client_connections(deployment):
    daemon = deployment.start("--max-connections", "2")
    first, second = daemon.connect(), daemon.connect()
    for client in [first, second]:
        client.get("/healthz").expect(200)

    third = daemon.connect()
    with suppress(ConnectionError):  # it is either turned away or left waiting
        third.send("GET", "/healthz")
        for _ in range(50):
            second.get("/healthz").expect(200)
        assert not (third.has_answer() and third.receive().status == 200)
    third.close()

    def is_served():
        with suppress(ConnectionError):
            return daemon.connect().get("/healthz").status == 200

    first.close()
    wait_until(is_served, "the place to be free")


def test_a_silent_connection_is_closed(deployment):
    connection = deployment.start("--idle-timeout", "1s").connect().connection
    with socket.create_connection((connection.host, connection.port), 60) as silent:
        assert silent.recv(1) == b""
