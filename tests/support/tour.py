"""Calls every operation of openapi/catalog.yaml, to succeed and to fail, and keeps the record."""

import uuid
from urllib.parse import quote, urlencode

from support import functions, scans
from support.openapi import Exchange
from support.tables import (
    SCHEMA,
    add_snapshot,
    append,
    closing_commit,
    commit,
    new_table,
    new_view,
    renaming,
    set_properties,
    set_ref,
    transaction,
    update,
    view_version,
)

NAMES = {"namespace": "shop", "table": "orders", "view": "totals", "function": "net"}
ABSENT = {"namespace": "absent", "table": "absent", "view": "absent", "function": "absent"}
TAGGING = set_properties({"team": "web"})

# Signing calls no store, and nor does a staged create, so this one need not exist.
STORE = "http://127.0.0.1:1"
TOUR_OPTIONS = [
    *("--access-delegation", "remote-signing", "--allow-location", "s3://tour"),
    *("--s3-endpoint", STORE, "--s3-access-key-id", "id", "--s3-secret-access-key", "secret"),
    # Plans have several pages, and each reads the manifests anew.
    *("--plan-page-size", "2", "--manifest-cache-size", "1"),
]
READING = {"region": "us-east-1", "method": "GET", "uri": f"{STORE}/tour/t/file", "headers": {}}

TAGS = {"type": "list", "element-id": 5, "element": "string", "element-required": False}
PLACE = {"type": "struct", "fields": [{"id": 8, "name": "x", "type": "int", "required": True}]}
PLACES = {
    "type": "map",
    "key-id": 6,
    "key": "string",
    "value-id": 7,
    "value": PLACE,
    "value-required": True,
}
WIDE_SCHEMA = SCHEMA | {
    "identifier-field-ids": [1],
    "fields": [
        *SCHEMA["fields"],
        {"id": 3, "name": "tags", "type": TAGS, "required": False, "doc": "free text"},
        {"id": 4, "name": "places", "type": PLACES, "required": False},
        {"id": 9, "name": "payload", "type": "variant", "required": False},
        {"id": 10, "name": "count", "type": "int", "required": True, "initial-default": 1},
    ],
}
SPEC = {"spec-id": 1, "fields": [{"name": "day", "source-id": 2, "transform": "day"}]}
BY_ID = {"source-id": 1, "transform": "identity", "direction": "asc", "null-order": "nulls-last"}
ORDER = {"order-id": 1, "fields": [BY_ID]}
STATISTICS_FILE = {"snapshot-id": 1, "statistics-path": "file:/nowhere/s", "file-size-in-bytes": 90}
BLOB = {
    "type": "apache-datasketches-theta-v1",
    "snapshot-id": 1,
    "sequence-number": 1,
    "fields": [1],
}
STATISTICS = STATISTICS_FILE | {"file-footer-size-in-bytes": 40, "blob-metadata": [BLOB]}
METRICS = {
    "attempts": {"unit": "count", "value": 1},
    "total-duration": {"time-unit": "nanoseconds", "count": 1, "total-duration": 5000},
}
REPORT = {"table-name": "shop.orders", "snapshot-id": 1, "metrics": METRICS}
COMMIT_REPORT = REPORT | {
    "report-type": "commit-report",
    "sequence-number": 1,
    "operation": "append",
}
SCAN_REPORT = REPORT | {
    "report-type": "scan-report",
    "schema-id": 0,
    "filter": {"type": "not-null", "term": "id"},
    "projected-field-ids": [1],
    "projected-field-names": ["id"],
}


class Tour:
    """Calls operations by their id, with or without the prefix."""

    def __init__(self, document, client, prefix):
        self.routes = {item["operationId"]: route for route, item in document.operations.items()}
        self.document = document
        self.client = client
        self.prefix = prefix
        self.exchanges = []

    def send(self, operation, body=None, query=None, headers=None, **names):
        route = self.routes[operation]
        method, template = route.split()
        query, headers = query or {}, headers or {}
        if ("header", "Idempotency-Key") in self.document.parameters(route):
            headers = {"Idempotency-Key": str(uuid.uuid4())} | headers
        names = {"prefix": self.prefix, "plan-id": "absent"} | NAMES | names
        path = template.format(**{key: quote(name, safe="") for key, name in names.items()})
        target = path.replace("//", "/") + (f"?{urlencode(query)}" if query else "")
        response = self.client.request(method, target, body, headers)
        self.exchanges.append(Exchange(route, query, headers, body, response))
        return response

    def call(self, status, operation, body=None, **details):
        return self.send(operation, body, **details).expect(status)


def rename(old, new):
    return renaming("shop", old, new)


def valid_bodies(folder):
    """A well-formed body for each operation that takes one. The file that it names is absent."""
    file = {"name": "found", "metadata-location": f"file://{folder}/lost/metadata/0.metadata.json"}
    return {
        "createNamespace": {"namespace": ["shop"]},
        "changeNamespace": {"updates": {"team": "web"}},
        "createTable": new_table("orders"),
        "commitTable": TAGGING,
        "commitTransaction": transaction("shop", orders=TAGGING),
        "reportMetrics": COMMIT_REPORT,
        "signRequest": READING,
        "planScan": {"filter": True},
        "redeemPlanTask": {"plan-task": "absent"},
        "registerTable": file,
        "renameTable": rename("orders", "sales"),
        "createView": new_view("totals"),
        "commitView": TAGGING,
        "registerView": file,
        "renameView": rename("totals", "sums"),
    }


def visit_service(tour):
    tour.call(200, "checkHealth")
    tour.call(200, "checkReadiness")
    tour.call(200, "getConfig")
    tour.call(200, "getConfig", query={"warehouse": "default"})
    tour.call(404, "getConfig", query={"warehouse": "absent"})


def visit_namespaces(tour):
    tour.call(200, "createNamespace", {"namespace": ["shop"], "properties": {"team": "web"}})
    tour.call(409, "createNamespace", {"namespace": ["shop"]})
    for child in ["eu", "us"]:
        tour.call(200, "createNamespace", {"namespace": ["shop", child]})
    tour.call(200, "listNamespaces")
    visit_pages(tour, "listNamespaces", {"parent": "shop"})
    tour.call(200, "loadNamespace")
    tour.call(204, "probeNamespace")
    tour.call(200, "changeNamespace", {"updates": {"tier": "1"}, "removals": ["team", "absent"]})
    tour.call(422, "changeNamespace", {"updates": {"tier": "2"}, "removals": ["tier"]})
    tour.call(409, "dropNamespace")
    tour.call(204, "dropNamespace", namespace="shop\x1feu")


def visit_pages(tour, operation, query=None):
    query = (query or {}) | {"pageSize": 1}
    token = tour.call(200, operation, query=query | {"pageToken": ""})["next-page-token"]
    tour.call(200, operation, query=query | {"pageToken": token})


def visit_tables(tour):
    tour.call(200, "createTable", new_table("orders"))
    tour.call(409, "createTable", new_table("orders"))
    for version in "13":
        fields = {
            "partition-spec": SPEC,
            "write-order": ORDER,
            "properties": {"format-version": version},
        }
        tour.call(200, "createTable", new_table(f"v{version}", fields))
    visit_pages(tour, "listTables")
    tour.call(204, "probeTable")
    tag = tour.send("loadTable").headers["ETag"]
    tour.call(304, "loadTable", headers={"If-None-Match": tag})
    tour.call(204, "reportMetrics", COMMIT_REPORT)
    tour.call(204, "reportMetrics", SCAN_REPORT)


def visit_staged_create(tour):
    staged = tour.call(200, "createTable", new_table("staged", {"stage-create": True}))["metadata"]
    tour.call(200, "commitTable", closing_commit(staged), table="staged")


def visit_storage_access(tour):
    staging = new_table("far", {"stage-create": True, "location": "s3://tour/t"})
    asking = {"X-Iceberg-Access-Delegation": "remote-signing"}
    staged = tour.call(200, "createTable", staging, headers=asking)["remote-signing-config"]
    tour.call(200, "signRequest", READING | staged, table="far")
    tour.call(403, "signRequest", READING)
    tour.call(200, "loadCredentials")


def visit_plans(tour):
    fields = {"schema": scans.SCHEMA, "partition-spec": scans.BY_REGION}
    location = tour.call(200, "createTable", new_table("sales", fields))["metadata"]["location"]
    listing, manifests = scans.write_snapshot(location)
    table = {"table": "sales"}
    tour.call(200, "commitTable", append(1, None, 1, fields={"manifest-list": listing}), **table)

    scan = {"filter": scans.where("gt", "id", 1), "stats-fields": ["id"], "select": ["id"]}
    plan = tour.call(200, "planScan", scan, **table)
    named, task = table | {"plan-id": plan["plan-id"]}, {"plan-task": plan["plan-tasks"][0]}
    tour.call(200, "loadPlan", **named)
    tour.call(200, "redeemPlanTask", task, **table)
    tour.call(204, "cancelPlan", **named)
    tour.call(404, "loadPlan", **table)
    tour.call(404, "redeemPlanTask", task)

    manifests[0].unlink()
    tour.call(422, "planScan", scan, **table)
    tour.call(422, "loadPlan", **named)
    tour.call(422, "redeemPlanTask", task, **table)


def visit_additions(tour):
    table_uuid = tour.call(200, "commitTable", append(1, None, 1))["metadata"]["table-uuid"]
    tour.call(409, "commitTable", append(2, None, 2))
    ids = {
        "current-schema-id": 0,
        "default-spec-id": 0,
        "default-sort-order-id": 0,
        "last-assigned-field-id": 2,
        "last-assigned-partition-id": 999,
    }
    requirements = [{"type": f"assert-{field}", field: value} for field, value in ids.items()]
    additions = commit(
        update("upgrade-format-version", "format-version", 3),
        update("add-schema", "schema", WIDE_SCHEMA),
        update("set-current-schema", "schema-id", -1),
        update("add-spec", "spec", SPEC),
        update("set-default-spec", "spec-id", -1),
        update(
            "add-encryption-key",
            "encryption-key",
            {"key-id": "k", "encrypted-key-metadata": "AAAA"},
        ),
        add_snapshot(2, 1, 2, {"first-row-id": 0, "added-rows": 5, "schema-id": 1}),
        set_ref("march", 2, "tag") | {"max-ref-age-ms": 1000},
        update("set-statistics", "statistics", STATISTICS),
        update("set-partition-statistics", "partition-statistics", STATISTICS_FILE),
        requirements=[*requirements, {"type": "assert-table-uuid", "uuid": table_uuid}],
    )
    tour.call(200, "commitTable", additions)
    tour.call(200, "loadTable", query={"snapshots": "refs"})


def visit_removals(tour):
    removals = commit(
        update("remove-snapshot-ref", "ref-name", "march"),
        update("remove-snapshots", "snapshot-ids", [2]),
        update("remove-statistics", "snapshot-id", 1),
        update("remove-partition-statistics", "snapshot-id", 1),
        update("remove-schemas", "schema-ids", [0]),
        update("remove-partition-specs", "spec-ids", [0]),
        update("remove-encryption-key", "key-id", "k"),
        update("remove-properties", "removals", ["team"]),
    )
    tour.call(200, "commitTable", removals)


def visit_transactions(tour):
    tour.call(204, "commitTransaction", transaction("shop", v1=TAGGING, v3=TAGGING))
    tour.call(409, "commitTransaction", transaction("shop", orders=append(3, None, 3)))


def visit_table_names(tour):
    tour.call(409, "renameTable", rename("v1", "v3"))
    tour.call(204, "renameTable", rename("v1", "old"))
    released = tour.call(200, "unregisterTable", table="old")
    file = {"metadata-location": released["metadata-location"]}
    tour.call(409, "registerTable", file | {"name": "v3"})
    tour.call(200, "registerTable", file | {"name": "back", "overwrite": True})
    tour.call(204, "dropTable", table="back", query={"purgeRequested": True})


def visit_views(tour):
    view_uuid = tour.call(200, "createView", new_view("totals"))["metadata"]["view-uuid"]
    tour.call(409, "createView", new_view("orders"))
    tour.call(200, "createView", new_view("other"))
    visit_pages(tour, "listViews")
    tour.call(204, "probeView")
    for status, expected in [(409, str(uuid.uuid4())), (200, view_uuid)]:
        replacement = commit(
            update("add-schema", "schema", SCHEMA | {"fields": SCHEMA["fields"][:1]}),
            update(
                "add-view-version", "view-version", view_version("SELECT 2") | {"schema-id": -1}
            ),
            update("set-current-view-version", "view-version-id", -1),
            requirements=[{"type": "assert-view-uuid", "uuid": expected}],
        )
        tour.call(status, "commitView", replacement)


def visit_view_names(tour):
    tour.call(409, "renameView", rename("totals", "other"))
    tour.call(204, "renameView", rename("totals", "sums"))
    file = {"metadata-location": tour.call(200, "loadView", view="sums")["metadata-location"]}
    tour.call(204, "dropView", view="sums")
    tour.call(409, "registerView", file | {"name": "other"})
    tour.call(200, "registerView", file | {"name": "totals"})


def visit_functions(tour):
    pairs = {"type": "map", "key": "string", "value": {"type": "list", "element": "decimal(9,2)"}}
    rows = {
        "definition-id": "map<string,list<decimal(9,2)>>",
        "parameters": [{"name": "prices", "type": pairs, "doc": None}],
        "function-type": "udtf",
        "return-type": PLACE,
    }
    overloaded = {"definitions": [functions.definition(), functions.definition("SELECT 1", rows)]}
    for name in ["net", "gross"]:
        functions.put_function(tour.client, "shop", name, functions.metadata(fields=overloaded))
    visit_pages(tour, "listFunctions")
    tour.call(200, "loadFunction")


def visit_what_is_absent(tour, bodies):
    for operation, route in tour.routes.items():
        if "{namespace}" in route:
            tour.call(404, operation, bodies.get(operation), **ABSENT)
        if "{prefix}" in route:
            tour.call(404, operation, bodies.get(operation), prefix="absent")


def visit_with_bad_bodies(tour, bodies):
    for operation, body in bodies.items():
        tour.call(400, operation, dict.fromkeys(body, 7))


def visit_everything(tour, bodies):
    """Needs an empty catalog, whose daemon has TOUR_OPTIONS."""
    visit_service(tour)
    visit_namespaces(tour)
    visit_tables(tour)
    visit_staged_create(tour)
    visit_storage_access(tour)
    visit_plans(tour)
    visit_additions(tour)
    visit_removals(tour)
    visit_transactions(tour)
    visit_table_names(tour)
    visit_views(tour)
    visit_view_names(tour)
    visit_functions(tour)
    visit_what_is_absent(tour, bodies)
    visit_with_bad_bodies(tour, bodies)
