"""A good request for each route, and the least that its caller must have been granted."""

from dataclasses import dataclass, field

from support import functions, mutations, scans
from support.auth import (
    CATALOG,
    GRANTS,
    PRINCIPALS,
    ROLES,
    TOKENS,
    WAREHOUSE,
    grant_body,
    on,
    unique,
)
from support.client import namespace_path
from support.lake import JOBS, WAREHOUSES
from support.tables import (
    append,
    create_table,
    create_view,
    file_of,
    metadata_of,
    table_path,
    view_path,
)
from support.tour import COMMIT_REPORT, READING
from support.undo import UNDO, subject

NAMESPACES = "/v1/{prefix}/namespaces"
NAMESPACE = NAMESPACES + "/{namespace}"
TABLE = NAMESPACE + "/tables/{table}"
VIEW = NAMESPACE + "/views/{view}"
FUNCTIONS = "/namespaces/{namespace}/functions"
FUNCTION = FUNCTIONS + "/{function}"
IN_WAREHOUSE = WAREHOUSES + "/{prefix}"
MODE = "/management/v1/read-only"
ADMIN = [("manage", CATALOG)]

CASES = {}


@dataclass
class Case:
    path: str
    # Each a privilege and its object. The first is the one that the route declares.
    needs: list = field(default_factory=list)
    body: dict | None = None
    status: int = 200
    # For a listing, which hides this text from a caller with too few grants.
    shows: str | None = None
    # For a route that declares less, because it also serves tables that are only staged.
    declares: str | None = None


def route(name):
    """Takes a function of a realm and an empty namespace."""
    return lambda function: CASES.setdefault(name, function)


def changing(name, mutation, needs):
    @route(name)
    def case(realm, ns):
        request = mutations.MUTATIONS[mutation](realm.admin.client, ns)
        return Case(request.path, needs(ns), request.body, request.status)


def plain(name, needs=(), body=None, status=200):
    route(name)(lambda realm, ns: Case(name.split()[1], list(needs), body, status))


def on_namespace(privilege):
    return lambda ns: [(privilege, on(ns))]


def on_each(privilege, *names):
    return lambda ns: [(privilege, on(ns, name)) for name in names]


def on_function(privilege):
    return lambda ns: [(privilege, on(ns, "f", kind="function"))]


def moving(name):
    return lambda ns: [("manage", on(ns, name)), ("create", on(ns))]


def reviving(ns):
    return [("create", on(ns)), ("write", on(ns))]


changing(f"POST {NAMESPACES}", "create_namespace", on_namespace("create"))
changing(f"POST {NAMESPACE}/properties", "change_namespace", on_namespace("manage"))
changing(f"DELETE {NAMESPACE}", "drop_namespace", on_namespace("manage"))
changing(f"POST {NAMESPACE}/tables", "create_table", on_namespace("create"))
changing(f"POST {TABLE}", "append", on_each("write", "t"))
changing("POST /v1/{prefix}/transactions/commit", "commit_to_two", on_each("write", "a", "b"))
changing("POST /v1/{prefix}/tables/rename", "rename_table", moving("t"))
changing(f"DELETE {TABLE}", "purge_table", on_each("manage", "t"))
changing(f"POST {TABLE}/unregister", "unregister_table", on_each("manage", "t"))
changing(f"POST {NAMESPACE}/register", "register_table", reviving)
changing(f"POST {NAMESPACE}/views", "create_view", on_namespace("create"))
changing(f"POST {VIEW}", "change_view", on_each("write", "v"))
changing("POST /v1/{prefix}/views/rename", "rename_view", moving("v"))
changing(f"DELETE {VIEW}", "drop_view", on_each("manage", "v"))
changing(f"POST {NAMESPACE}/register-view", "register_view", reviving)
changing(f"POST {IN_WAREHOUSE}/rollback", "roll_back_table", on_each("write", "t"))
changing(f"POST {IN_WAREHOUSE}/undrop", "undrop_table", on_namespace("manage"))
changing(f"POST {IN_WAREHOUSE}/rewind", "rewind_namespace_of_a_table", on_namespace("manage"))
changing(f"POST {IN_WAREHOUSE}{FUNCTIONS}", "register_function", on_namespace("create"))
changing(f"DELETE {IN_WAREHOUSE}{FUNCTION}", "drop_function", on_function("manage"))

plain("GET /healthz")
plain("GET /readyz")
plain(f"POST {TOKENS}", status=400)
plain("GET /v1/config")
plain("GET /metrics")
plain("GET /ui")
route("GET /ui/{file}")(lambda realm, ns: Case("/ui/console.css"))
plain("GET /management/v1/status", [("read", CATALOG)])
plain("GET /management/v1/routes")
plain(f"GET {MODE}")
plain(f"POST {MODE}", ADMIN, {"read-only": False})
plain(f"GET {JOBS}", [("read", CATALOG)])
plain(f"POST {JOBS}/pause", ADMIN)
plain(f"POST {JOBS}/resume", ADMIN)
plain(f"GET {PRINCIPALS}", ADMIN)
plain(f"GET {ROLES}", ADMIN)


def looking(name, path, privilege, relation=None, **details):
    """At a namespace that has the table t and the view v."""

    @route(name)
    def case(realm, ns):
        create_table(realm.admin.client, ns)
        create_view(realm.admin.client, ns)
        return Case(path(ns), [(privilege, on(ns, relation))], **details)


def of_table(rest=""):
    return lambda ns: table_path(ns, "t") + rest


def of_view(ns):
    return view_path(ns, "v")


looking(f"GET {TABLE}", of_table(), "read", "t")
looking(f"HEAD {TABLE}", of_table(), "see", "t", status=204)
looking(f"POST {TABLE}/metrics", of_table("/metrics"), "see", "t", body=COMMIT_REPORT, status=204)
looking(f"GET {VIEW}", of_view, "read", "v")
looking(f"HEAD {VIEW}", of_view, "see", "v", status=204)
looking(f"GET {NAMESPACE}", namespace_path, "see")
looking(f"HEAD {NAMESPACE}", namespace_path, "see", status=204)
looking(
    f"GET {NAMESPACE}/tables", lambda ns: f"{namespace_path(ns)}/tables", "see", "t", shows='"t"'
)
looking(f"GET {NAMESPACE}/views", lambda ns: f"{namespace_path(ns)}/views", "see", "v", shows='"v"')
looking(f"GET {IN_WAREHOUSE}/history", lambda ns: f"{UNDO}/history?namespace={ns}&name=t", "read")


looking(f"GET {TABLE}/credentials", of_table("/credentials"), "read", "t", declares="see")


looking(f"POST {TABLE}/plan", of_table("/plan"), "read", "t", body={})


def with_plan(name, status):
    @route(name)
    def case(realm, ns):
        path = create_table(realm.admin.client, ns)
        plan_id = realm.admin.client.post(f"{path}/plan").expect(200)["plan-id"]
        return Case(f"{path}/plan/{plan_id}", [("read", on(ns, "t"))], status=status)


with_plan(f"GET {TABLE}/plan/{{plan-id}}", 200)
with_plan(f"DELETE {TABLE}/plan/{{plan-id}}", 204)


@route(f"POST {TABLE}/tasks")
def redeem_plan_task(realm, ns):
    """The daemon needs TOUR_OPTIONS."""
    client = realm.admin.client
    path = create_table(client, ns, schema=scans.SCHEMA, **{"partition-spec": scans.BY_REGION})
    listing, _ = scans.write_snapshot(metadata_of(client, path)["location"])
    client.post(path, append(1, None, 1, fields={"manifest-list": listing})).expect(200)
    task = client.post(f"{path}/plan").expect(200)["plan-tasks"][0]
    return Case(f"{path}/tasks", [("read", on(ns, "t"))], {"plan-task": task})


@route("GET /v1/{prefix}" + FUNCTIONS)
def _(realm, ns):
    functions.put_function(realm.admin.client, ns)
    return Case(functions.catalog_path(ns), on_function("see")(ns), shows='"f"')


@route("GET /v1/{prefix}" + FUNCTION)
def _(realm, ns):
    functions.put_function(realm.admin.client, ns)
    return Case(functions.catalog_path(ns, "f"), on_function("read")(ns))


def caring(method, action, privilege, body=None):
    def path(ns):
        return f"{UNDO}/namespaces/{ns}/tables/t/{action}"

    name = f"{method} {IN_WAREHOUSE}/namespaces/{{namespace}}/tables/{{table}}/{action}"
    looking(name, path, privilege, "t", body=body)


for action in ["health", "conflicts", "engines", "orphans"]:
    caring("GET", action, "read")
for action in ["expire", "orphans"]:
    caring("POST", action, "write", {})
looking(
    f"GET {IN_WAREHOUSE}/health",
    lambda ns: f"{UNDO}/health?namespace={ns}",
    "read",
    "t",
    shows='"t"',
)


@route(f"GET {IN_WAREHOUSE}/search")
def _(realm, ns):
    create_table(realm.admin.client, ns, f"{ns}_found")
    return Case(f"{UNDO}/search?text={ns}", [("see", on(ns, f"{ns}_found"))], shows="_found")


@route(f"GET {IN_WAREHOUSE}/guardrails")
def _(realm, ns):
    name = create_warehouse(realm)
    return Case(f"{WAREHOUSES}/{name}/guardrails", [("see", WAREHOUSE | {"warehouse": name})])


@route(f"POST {IN_WAREHOUSE}/guardrails")
def _(realm, ns):
    name = create_warehouse(realm)
    needs = [("manage", WAREHOUSE | {"warehouse": name})]
    return Case(f"{WAREHOUSES}/{name}/guardrails", needs, {"max-format-version": 2})


def a_schedule(realm, ns):
    body = subject(ns) | {"action": "expire"}
    realm.admin.client.post(f"{UNDO}/schedules", body | {"every-seconds": 3600}).expect(200)
    return body


@route(f"GET {IN_WAREHOUSE}/schedules")
def _(realm, ns):
    a_schedule(realm, ns)
    return Case(f"{UNDO}/schedules", [("read", on(ns))], shows=ns)


@route(f"POST {IN_WAREHOUSE}/schedules")
def _(realm, ns):
    body = a_schedule(realm, ns) | {"every-seconds": 60}
    return Case(f"{UNDO}/schedules", [("manage", on(ns))], body)


@route(f"POST {IN_WAREHOUSE}/schedules/unset")
def _(realm, ns):
    return Case(f"{UNDO}/schedules/unset", [("manage", on(ns))], a_schedule(realm, ns))


@route(f"POST {TABLE}/sign")
def _(realm, ns):
    """The daemon needs TOUR_OPTIONS."""
    data = {"write.data.path": f"s3://tour/{ns}"}
    table = create_table(realm.admin.client, ns, properties=data)
    body = READING | {"uri": f"{READING['uri'].split('/tour/')[0]}/tour/{ns}/a.parquet"}
    return Case(f"{table}/sign", [("read", on(ns, "t"))], body, declares="see")


@route(f"GET {NAMESPACES}")
def _(realm, ns):
    return Case("/v1/namespaces", [("see", on(ns))], shows=ns)


@route(f"POST {IN_WAREHOUSE}/protection")
def _(realm, ns):
    return Case(f"{UNDO}/protection", [("manage", on(ns))], subject(ns) | {"protected": True})


@route(f"POST {IN_WAREHOUSE}/import")
def _(realm, ns):
    file = file_of(realm.admin.client, create_table(realm.admin.client, ns))
    body = subject(ns, "t") | {"kind": "table", "metadata-location": file}
    return Case(f"{UNDO}/import", [("manage", WAREHOUSE)], body)


@route(f"POST {JOBS}/{{job}}/cancel")
def _(realm, ns):
    admin = realm.admin.client
    admin.delete(f"{create_table(admin, ns)}?purgeRequested=true").expect(204)
    return Case(f"{JOBS}/{admin.get(JOBS).json['jobs'][0]['id']}/cancel", ADMIN, status=204)


def new_warehouse(realm):
    name = unique("warehouse")
    return {"name": name, "root": f"file://{realm.deployment.folder}/{name}"}


def create_warehouse(realm):
    return realm.admin.client.post(WAREHOUSES, new_warehouse(realm)).expect(200)["name"]


@route(f"POST {WAREHOUSES}")
def _(realm, ns):
    return Case(WAREHOUSES, ADMIN, new_warehouse(realm))


@route(f"GET {WAREHOUSES}")
def _(realm, ns):
    name = create_warehouse(realm)
    return Case(WAREHOUSES, [("read", WAREHOUSE | {"warehouse": name})], shows=name)


@route(f"GET {WAREHOUSES}/{{warehouse}}")
def _(realm, ns):
    name = create_warehouse(realm)
    return Case(f"{WAREHOUSES}/{name}", [("read", WAREHOUSE | {"warehouse": name})])


def administering(name, path, body=None, status=200):
    route(name)(lambda realm, ns: Case(path(realm), ADMIN, body, status))


def a_warehouse(realm):
    return f"{WAREHOUSES}/{create_warehouse(realm)}"


def a_principal(realm):
    return f"{PRINCIPALS}/{realm.user().name}"


def a_role(realm):
    return f"{ROLES}/{realm.role()}"


def a_role_of_the_admin(realm):
    path = a_role(realm)
    realm.admin.client.post(f"{path}/add", {"principal": "admin"}).expect(204)
    return path


MEMBER = {"principal": "admin"}
administering(f"POST {WAREHOUSES}/{{warehouse}}", a_warehouse, {})
administering(f"DELETE {WAREHOUSES}/{{warehouse}}", a_warehouse, status=204)
administering(f"POST {PRINCIPALS}", lambda realm: PRINCIPALS, {"name": unique("made")})
administering(f"GET {PRINCIPALS}/{{principal}}", a_principal)
administering(f"DELETE {PRINCIPALS}/{{principal}}", a_principal, status=204)
administering(f"POST {PRINCIPALS}/{{principal}}/rotate", lambda r: f"{a_principal(r)}/rotate", {})
administering(f"POST {ROLES}", lambda realm: ROLES, {"name": unique("made")})
administering(f"GET {ROLES}/{{role}}", a_role)
administering(f"DELETE {ROLES}/{{role}}", a_role, status=204)
administering(f"POST {ROLES}/{{role}}/add", lambda realm: f"{a_role(realm)}/add", MEMBER, 204)
administering(
    f"POST {ROLES}/{{role}}/remove", lambda r: f"{a_role_of_the_admin(r)}/remove", MEMBER, 204
)


@route(f"GET {GRANTS}")
def _(realm, ns):
    return Case(GRANTS, [("manage", on(ns))], shows=realm.role("read", on(ns)))


@route(f"POST {GRANTS}")
def _(realm, ns):
    return Case(GRANTS, [("manage", on(ns))], grant_body(realm.role(), "read", on(ns)))


@route(f"POST {GRANTS}/revoke")
def _(realm, ns):
    body = grant_body(realm.role("read", on(ns)), "read", on(ns))
    return Case(f"{GRANTS}/revoke", [("manage", on(ns))], body)


@route(f"POST {GRANTS}/explain")
def _(realm, ns):
    body = {"grantee": "admin", "privilege": "read", "on": on(ns)}
    return Case(f"{GRANTS}/explain", [("manage", on(ns))], body)
