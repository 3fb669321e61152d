"""openapi/catalog.yaml describes what is really served, and that is Iceberg's protocol."""

import json
import re
from contextlib import closing
from copy import deepcopy
from dataclasses import replace

import pytest
import yaml
from jsonschema import Draft202012Validator

from support.client import Client
from support.daemon import Deployment
from support.openapi import Document, faults, objects_in, read_document, unseen_statuses
from support.postgres import wait_until
from support.tour import TOUR_OPTIONS, Tour, valid_bodies, visit_everything

OURS = read_document("catalog")
PROBES = {"GET /healthz", "GET /readyz"}
COMMITS = {"commitTable", "commitTransaction", "commitView"}


@pytest.fixture(scope="module", params=["", "default"], ids=["no prefix", "prefix"])
def exchanges(request, postgres, tmp_path_factory):
    with (
        Deployment(postgres, tmp_path_factory.mktemp("openapi")) as deployment,
        closing(Client(deployment.start(*TOUR_OPTIONS).uri)) as client,
    ):
        tour = Tour(OURS, client, request.param)
        visit_everything(tour, valid_bodies(deployment.warehouse))
    return tour.exchanges


@pytest.fixture(params=["ours", "iceberg"])
def document(request):
    if request.param == "ours":
        return OURS
    text = (
        request.getfixturevalue("reference_dir") / "spec/rest-catalog-open-api.yaml"
    ).read_text()
    root = json.loads(json.dumps(yaml.load(text, yaml.CSafeLoader), default=str))
    make_strict_json_schema(root)
    allow_what_java_does(root)
    return Document(root)


def make_strict_json_schema(root):
    """Iceberg's file leans on habits of code generators that a validator does not share."""
    for node in list(objects_in(root)):
        if node.get("nullable") is True and "type" in node:
            node["type"] = [node["type"], "null"]
        if "oneOf" in node:  # its alternatives overlap: "variant" is also a primitive type
            node["anyOf"] = node.pop("oneOf")
    schemas = root["components"]["schemas"]
    kinds = schemas["TableRequirement"]["discriminator"]["mapping"].values()
    requirement = {"anyOf": [{"$ref": kind} for kind in kinds]}
    schemas["CommitTableRequest"]["properties"]["requirements"]["items"] = requirement


def allow_what_java_does(root):
    """Where Iceberg's file and Iceberg's Java library disagree, icekeel follows the library."""
    schemas = root["components"]["schemas"]
    # An empty table of format version 3 has null here.
    schemas["TableMetadata"]["properties"]["current-snapshot-id"]["type"] = ["integer", "null"]
    # The view routes leave the {"error": ...} wrapper out.
    for node in objects_in(root["paths"]):
        if node.get("$ref") == "#/components/schemas/ErrorModel":
            node["$ref"] = "#/components/schemas/IcebergErrorResponse"
    # The validator does not split a header into its items.
    root["components"]["parameters"]["data-access"]["schema"] = {"type": "string"}
    # Only the route of signing lists no answer for a table that is missing.
    sign = root["paths"]["/v1/{prefix}/namespaces/{namespace}/tables/{table}/sign"]
    sign["post"]["responses"]["404"] = sign["post"]["responses"]["400"]
    # It has no answer for a table whose manifests cannot be read.
    for path, item in root["paths"].items():
        if path.endswith(("/plan", "/plan/{plan-id}", "/tasks")):
            responses = item.get("post", item.get("get"))["responses"]
            responses["422"] = responses["400"]
    # Its catalogs may refuse a namespace whose parent or warehouse is missing.
    responses = root["paths"]["/v1/{prefix}/namespaces"]["post"]["responses"]
    responses["404"] = responses["409"]


def known_to(document, exchanges):
    """Iceberg has no probes, and names no Idempotency-Key for creating a view."""
    if document is OURS:
        return exchanges
    return [
        replace(exchange, headers={}) if exchange.route.endswith("/views") else exchange
        for exchange in exchanges
        if exchange.route not in PROBES
    ]


@pytest.mark.parametrize("name", ["catalog", "management", "access", "activity", "functions"])
def test_the_document_is_well_formed(name):
    root = read_document(name).root
    for schema in root["components"]["schemas"].values():
        Draft202012Validator.check_schema(schema)
    used = {node["$ref"] for node in objects_in(root) if "$ref" in node}
    used |= {f"#/components/securitySchemes/{name}" for name in root["security"][0]}
    components = root["components"].items()
    assert used == {f"#/components/{kind}/{name}" for kind, named in components for name in named}


def test_the_operations_are_the_advertised_endpoints(client):
    endpoints = client.get("/v1/config").expect(200)["endpoints"]
    assert sorted(OURS.operations) == sorted([*endpoints, *PROBES, "GET /v1/config"])


def test_real_exchanges_fit(document, exchanges):
    assert "\n".join(faults(document, known_to(document, exchanges))) == ""


def test_bodies_that_the_server_refuses_do_not_fit(document, exchanges):
    refused = [e for e in known_to(document, exchanges) if e.response.status == 400]
    assert {e.route for e in refused if any(document.request_faults(e))} == {
        route for route, operation in OURS.operations.items() if "requestBody" in operation
    }


def test_every_listed_status_is_seen(exchanges):
    assert unseen_statuses(OURS, exchanges) == set()


def test_every_listed_update_and_requirement_is_accepted(exchanges):
    schemas = OURS.root["components"]["schemas"]
    kinds = [schema for name, schema in schemas.items() if name.endswith(("Update", "Requirement"))]
    listed = {node["const"] for node in objects_in(kinds) if "const" in node}
    commits = [e.body for e in exchanges if e.response.status < 300 and e.body]
    changes = [
        c for body in commits for c in body.get("table-changes", [body]) if "requirements" in c
    ]
    accepted = {update["action"] for change in changes for update in change["updates"]}
    accepted |= {
        requirement["type"] for change in changes for requirement in change["requirements"]
    }
    assert accepted == listed


def test_answers_during_an_outage_fit(deployment):
    with closing(Client(deployment.start("--request-timeout", "100ms").uri)) as client:
        deployment.shut_database()
        wait_until(lambda: client.get("/readyz").status == 503, "the daemon to be unready")
        tour, bodies = Tour(OURS, client, "default"), valid_bodies(deployment.warehouse)
        statuses = {
            operation: tour.send(operation, bodies.get(operation)).status
            for operation in tour.routes
        }

    expected = dict.fromkeys(tour.routes, 503) | dict.fromkeys(COMMITS, 429)
    assert statuses == expected | {"checkHealth": 200, "getConfig": 200}
    assert faults(OURS, tour.exchanges) == []


def test_answers_about_a_damaged_file_fit(deployment):
    tour, bodies = Tour(OURS, deployment.start().connect(), "default"), valid_bodies("/unused")
    for operation in ("createNamespace", "createTable", "createView"):
        tour.call(200, operation, bodies[operation])
    deployment.query("UPDATE icekeel.relation SET metadata_checksum = md5('')")
    for operation in ("loadTable", "loadView", "unregisterTable"):
        tour.call(422, operation)
    tour.call(422, "commitTable", {"requirements": [], "updates": []})
    assert faults(OURS, tour.exchanges) == []


def test_answers_to_oversized_bodies_fit(deployment):
    daemon = deployment.start("--max-body-size", "1KiB")
    for operation, body in valid_bodies(deployment.warehouse).items():
        with closing(Client(daemon.uri)) as client:
            tour = Tour(OURS, client, "default")
            tour.call(413, operation, body | {"padding": "x" * 1024})
        assert faults(OURS, tour.exchanges) == []


def test_other_paths_and_methods_are_refused(client):
    client.get("/v1/default/namespaces/shop/indexes").expect_error(404)
    for path in OURS.root["paths"]:
        response = client.request("PUT", re.sub("{.+?}", "n", path.replace("{prefix}", "default")))
        response.expect_error(405)
        assert response.headers["X-Request-Id"]


# The checks above can fail


@pytest.fixture
def load(exchanges):
    """A real load of a table that has snapshots."""
    return deepcopy(next(e for e in exchanges if e.query == {"snapshots": "refs"}))


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (lambda metadata: metadata.pop("table-uuid"), "'table-uuid' is a required property"),
        (lambda metadata: metadata.update({"format-version": 4}), "format-version"),
        (lambda metadata: metadata["snapshots"][0].update({"snapshot-id": "1"}), "snapshots[0]"),
        (lambda metadata: metadata["refs"]["main"].update(type="twig"), "refs.main.type"),
        (lambda metadata: metadata["schemas"][1]["fields"][2]["type"].pop("element"), "fields[2]"),
    ],
)
def test_a_damaged_body_is_noticed(document, load, damage, fault):
    body = load.response.json
    damage(body["metadata"])
    load.response.body = json.dumps(body).encode()
    [found] = faults(document, [load])
    assert fault in found


@pytest.mark.parametrize("header", ["ETag", "X-Request-Id"])
def test_a_missing_header_is_noticed(load, header):
    del load.response.headers[header]
    assert list(OURS.response_faults(load)) == [f"header {header} is missing"]


def test_an_unlisted_status_or_parameter_is_noticed(document, load):
    load.response.status = 201
    load.query = {"snapshot": "refs"}
    assert list(document.response_faults(load)) == ["status 201 is not described"]
    assert list(document.request_faults(load)) == ["query parameter snapshot is not described"]
