"""One request for each kind of change, for tests that hold for all of them."""

from dataclasses import dataclass

from support import functions
from support.clean_up import care_path, with_two_snapshots
from support.client import create_namespace, namespace_path
from support.tables import (
    TRANSACTIONS,
    append,
    closing_commit,
    create_table,
    create_view,
    file_of,
    load,
    names_in,
    new_table,
    new_view,
    renaming,
    set_properties,
    stage_table,
    table_path,
    transaction,
    view_path,
)
from support.undo import UNDO, history, subject

MUTATIONS = {}
COMMITS = {"append", "change_table", "finish_staged_create", "commit_to_two", "change_view"}


@dataclass
class Mutation:
    status: int
    method: str
    path: str
    body: dict | None = None
    log_rows: int = 1

    def send(self, client, headers=None):
        return client.request(self.method, self.path, self.body, headers)


def prepare(name, client):
    """Returns a new namespace with what the request needs, and the request."""
    namespace = create_namespace(client)
    return namespace, MUTATIONS[name](client, namespace)


def observe(client, namespace):
    """Whatever a client can see in a namespace. Each of the requests here changes it."""
    found = client.get(namespace_path(namespace))
    if found.status == 404:
        return None
    paths = [table_path(namespace, name) for name in names_in(client, namespace)]
    paths += [view_path(namespace, name) for name in names_in(client, namespace, "views")]
    paths += [
        functions.catalog_path(namespace, name)
        for name in functions.function_names(client, namespace)
    ]
    children = load(client, f"/v1/namespaces?parent={namespace}")
    return found.expect(200), children, {path: load(client, path) for path in paths}


def mutation(function):
    MUTATIONS[function.__name__.strip("_")] = function


def _dropped(client, path):
    file = file_of(client, path)
    client.delete(path).expect(204)
    return {"name": "back", "metadata-location": file}


@mutation
def _create_namespace(client, ns):
    return Mutation(200, "POST", "/v1/namespaces", {"namespace": [ns, "child"]})


@mutation
def _change_namespace(client, ns):
    client.post(f"{namespace_path(ns)}/properties", {"updates": {"old": "1"}}).expect(200)
    body = {"updates": {"new": "2"}, "removals": ["old"]}
    return Mutation(200, "POST", f"{namespace_path(ns)}/properties", body)


@mutation
def _drop_namespace(client, ns):
    return Mutation(204, "DELETE", namespace_path(ns))


@mutation
def _create_table(client, ns):
    return Mutation(200, "POST", f"{namespace_path(ns)}/tables", new_table("t"))


@mutation
def _finish_staged_create(client, ns):
    return Mutation(200, "POST", table_path(ns, "t"), closing_commit(stage_table(client, ns)))


@mutation
def _append(client, ns):
    table = create_table(client, ns)
    client.post(table, append(11, None, 1)).expect(200)
    return Mutation(200, "POST", table, append(22, 11, 2))


@mutation
def _change_table(client, ns):
    return Mutation(200, "POST", create_table(client, ns), set_properties({"team": "web"}))


@mutation
def _commit_to_two(client, ns):
    for name in "ab":
        create_table(client, ns, name)
    body = transaction(ns, a=append(11, None, 1), b=append(12, None, 1))
    return Mutation(204, "POST", TRANSACTIONS, body, log_rows=2)


@mutation
def _rename_table(client, ns):
    create_table(client, ns)
    return Mutation(204, "POST", "/v1/tables/rename", renaming(ns, "t", "u"))


@mutation
def _purge_table(client, ns):
    return Mutation(204, "DELETE", f"{create_table(client, ns)}?purgeRequested=true")


@mutation
def _unregister_table(client, ns):
    return Mutation(200, "POST", f"{create_table(client, ns)}/unregister")


@mutation
def _register_table(client, ns):
    body = _dropped(client, create_table(client, ns))
    return Mutation(200, "POST", f"{namespace_path(ns)}/register", body)


@mutation
def _overwrite_table(client, ns):
    table = create_table(client, ns)
    body = {"name": "t", "metadata-location": file_of(client, table), "overwrite": True}
    client.post(table, append(11, None, 1)).expect(200)
    return Mutation(200, "POST", f"{namespace_path(ns)}/register", body)


@mutation
def _roll_back_table(client, ns):
    table = create_table(client, ns)
    for request in [append(11, None, 1), append(22, 11, 2)]:
        client.post(table, request).expect(200)
    return Mutation(200, "POST", f"{UNDO}/rollback", subject(ns, "t") | {"snapshot-id": 11})


@mutation
def _expire_table(client, ns):
    table = with_two_snapshots(client, create_table(client, ns))
    return Mutation(200, "POST", care_path(table, "expire"), {})


@mutation
def _undrop_table(client, ns):
    _dropped(client, create_table(client, ns))
    return Mutation(200, "POST", f"{UNDO}/undrop", subject(ns, "t"))


@mutation
def _rewind_namespace_of_a_table(client, ns):
    table = create_table(client, ns)
    body = subject(ns) | {"time": history(client, ns)[0]["at"]}
    client.post(table, append(11, None, 1)).expect(200)
    create_table(client, ns, "later")
    return Mutation(200, "POST", f"{UNDO}/rewind", body, log_rows=2)


@mutation
def _create_view(client, ns):
    return Mutation(200, "POST", f"{namespace_path(ns)}/views", new_view("v"))


@mutation
def _change_view(client, ns):
    return Mutation(200, "POST", create_view(client, ns), set_properties({"team": "web"}))


@mutation
def _rename_view(client, ns):
    create_view(client, ns)
    return Mutation(204, "POST", "/v1/views/rename", renaming(ns, "v", "w"))


@mutation
def _drop_view(client, ns):
    return Mutation(204, "DELETE", create_view(client, ns))


@mutation
def _register_view(client, ns):
    body = _dropped(client, create_view(client, ns))
    return Mutation(200, "POST", f"{namespace_path(ns)}/register-view", body)


@mutation
def _register_function(client, ns):
    body = {"name": "f", "metadata": functions.metadata()}
    return Mutation(200, "POST", functions.management_path(ns), body)


@mutation
def _drop_function(client, ns):
    functions.put_function(client, ns)
    return Mutation(204, "DELETE", functions.management_path(ns, "f"))
