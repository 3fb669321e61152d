"""Registering, listing, loading and dropping functions, by route and by command."""

import gzip
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.auth import GRANTS, grant_body, on
from support.client import create_namespace, namespace_path
from support.daemon import REPOSITORY, run
from support.functions import (
    SOME_UUID,
    bodies,
    catalog_path,
    drop_function,
    function_names,
    management_path,
    metadata,
    post_function,
    put_function,
    unrelated,
)
from support.openapi import faults, read_document, unseen_statuses
from support.tables import create_table, load, names_in, table_path
from support.tour import Tour
from support.undo import UNDO, get_history, operations, send

RICH = metadata("'Zoë' || \"n\" -- \\", {"doc": "€", "vendor": {"a": [None, 1.5, 2**62, "\0"]}})
SAVED_FORMS = {
    "pretty, with a mark and CRLF": lambda text: ("\ufeff" + text).replace("\n", "\r\n").encode(),
    "trailing spaces": lambda text: (text.replace("\n", "  \n") + "\n\n").encode(),
    "gzip": lambda text: gzip.compress(("\ufeff" + text).encode()),
}


@pytest.fixture
def command(client):
    def command(*arguments, status=0):
        result = run(*arguments, "--uri", client.uri)
        assert result.returncode == status, result
        return result.stderr if status else result.stdout

    return command


@pytest.fixture
def file(tmp_path):
    (tmp_path / "f.json").write_text(json.dumps(metadata()))
    return tmp_path / "f.json"


def test_every_daemon_gives_back_what_was_registered(client, other_client, namespace):
    name = "a/b 'c' %41 \u00e9"
    assert put_function(client, namespace, name, RICH) == "create"
    loaded = load(other_client, catalog_path(namespace, name))
    assert json.dumps(loaded) == json.dumps({"metadata": RICH})
    assert load(other_client, catalog_path(namespace))["identifiers"] == [[namespace, name]]


def test_a_listing_has_pages_and_whole_identifiers(client, namespace):
    client.post("/v1/namespaces", {"namespace": [namespace, 'e"]u']}).expect(200)
    nested = f'{namespace}.e"]u'
    for name in "cabd":
        put_function(client, nested, name)
    drop_function(client, nested, "b")
    first = load(client, f"{catalog_path(nested)}?pageSize=2&pageToken=")
    rest = load(client, f"{catalog_path(nested)}?pageSize=2&pageToken={first['next-page-token']}")
    assert first["identifiers"] == [[namespace, 'e"]u', name] for name in "ac"]
    assert rest == {"identifiers": [[namespace, 'e"]u', "d"]], "next-page-token": None}
    assert function_names(client, namespace) == []


def test_a_function_and_a_table_may_have_one_name(client, namespace, table):
    client.get(catalog_path(namespace, "t")).expect_error(404, "NoSuchFunctionException")
    put_function(client, namespace, "t")
    assert names_in(client, namespace) == function_names(client, namespace) == ["t"]
    client.delete(table).expect(204)
    assert operations(client, namespace, "t") == ["create", "drop"]
    assert operations(client, namespace, "t", function="true") == ["register"]

    client.delete(namespace_path(namespace)).expect_error(409, containing="holds a function")
    drop_function(client, namespace, "t")
    client.delete(namespace_path(namespace)).expect(204)


def test_a_name_is_replaced_only_with_overwrite(client, namespace):
    put_function(client, namespace)
    post_function(client, namespace, "f", metadata("2")).expect_error(409, containing=".f")
    assert put_function(client, namespace) == "none"
    assert put_function(client, namespace, "f", metadata("2")) == "replace"
    assert put_function(client, namespace, "f", unrelated("3")) == "replace"
    assert bodies(client, namespace) == {"f": "3"}
    assert operations(client, namespace) == ["create", "register", "register", "drop", "register"]


@pytest.mark.concurrency
def test_one_of_many_gets_a_name(shared, client, namespace):
    def register(number):
        own = shared.daemons[number % 2].connect()
        return post_function(own, namespace, "f", unrelated(str(number))).status

    with ThreadPoolExecutor(6) as threads:
        statuses = list(threads.map(register, range(6)))
    assert sorted(statuses) == [200] + [409] * 5
    assert bodies(client, namespace) == {"f": str(statuses.index(200))}


def test_what_is_refused_leaves_nothing(client, namespace):
    def refused(status, cause, *arguments, **fields):
        post_function(client, namespace, *arguments, **fields).expect_error(status, None, cause)

    refused(400, "format-version: must be 1, not 2", "f", metadata("", {"format-version": 2}))
    refused(400, "must be an object, not a string", "f", "text")
    refused(400, "must not be empty", "")
    refused(400, "--max-name-length", "f" * 1025)
    refused(400, "exactly one of", metadata_location="file:/a")
    room = 2**20 - len(json.dumps(metadata(""), separators=(",", ":")))
    refused(413, "--max-function-size", "f", metadata("x" * (room + 1)))
    assert operations(client, namespace) == ["create"]
    put_function(client, namespace, "f", metadata("x" * room))


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_a_file_as_people_save_it(client, namespace, place, command, form):
    place.mkdir()
    file = place / "f.metadata.json"
    file.write_bytes(SAVED_FORMS[form](json.dumps(RICH, indent=4, ensure_ascii=False)))
    command("function", "register", f"{namespace}.sent", file)
    command("function", "register", f"{namespace}.read", f"file://{file}")
    file.unlink()
    assert load(client, catalog_path(namespace, "sent")) == {"metadata": RICH}
    where = {"metadata-location": f"file://{file}"}
    assert load(client, catalog_path(namespace, "read")) == where | {"metadata": RICH}


@pytest.mark.parametrize("scheme", ["", "file://"])
def test_a_bad_file_is_named_with_the_cause(client, namespace, place, command, scheme):
    place.mkdir()
    file = place / "f.json"
    for content, cause in [
        (b"", "not valid JSON"),
        (b'{\n"a": 1,\n}', "line 3"),
        ("{}".encode("utf-16"), "looks like UTF-16"),
        (gzip.compress(b"{}")[:-3], "not complete gzip"),
        (gzip.compress(b" " * 2**21), "--max-function-size"),
        (b" " * 2**21, "--max-function-size"),
    ]:
        file.write_bytes(content)
        said = command("function", "register", f"{namespace}.f", f"{scheme}{file}", status=1)
        assert cause in said and str(file) in said
    file.unlink()
    assert str(file) in command(
        "function", "register", f"{namespace}.f", f"{scheme}{file}", status=1
    )
    assert function_names(client, namespace) == []


def test_the_daemon_reads_no_file_outside_the_warehouse(client, namespace, command, file):
    command("function", "register", f"{namespace}.f", f"file://{file}", status=1)
    assert function_names(client, namespace) == []


def test_the_manual_is_true(client, namespace, command, file):
    manual = (REPOSITORY / "docs/functions.md").read_text().replace("sales", namespace)
    file.write_text(re.search(r"```json\n(.*?)```", manual, re.S)[1])
    session = re.search(r"```console\n(.*?)```", manual, re.S)[1].replace("add_one.json", str(file))
    for step in session.split("$ icekeel ")[1:]:
        typed, printed = step.split("\n", 1)
        assert command(*typed.split()) == printed
    assert function_names(client, namespace) == ["add_one"]


def test_the_command_asks_before_it_replaces(client, namespace, command, file):
    register = ("function", "register", f"{namespace}.f", file)
    assert command(*register, "--dry-run") == f"Would register the function {namespace}.f.\n"
    assert function_names(client, namespace) == []
    command(*register)
    assert "already" in command(*register)

    file.write_text(json.dumps(metadata("2")))
    assert "--yes" in command(*register, status=2)
    assert "Would replace" in command(*register, "--dry-run", "--yes")
    assert bodies(client, namespace) == {"f": "n + 1"}
    assert json.loads(command(*register, "--yes", "--json")) == {
        "action": "replace",
        "namespace": [namespace],
        "name": "f",
        "function-uuid": SOME_UUID,
        "dry-run": False,
    }
    assert bodies(client, namespace) == {"f": "2"}


def test_the_command_lists_shows_and_drops(client, namespace, command):
    given = metadata("a\x1b[2J\r\nb")
    put_function(client, namespace, "v1.2", given)
    name = f"{namespace}.`v1.2`"
    assert command("function", "list", namespace) == f"{name}\n"
    listed = json.loads(command("function", "list", namespace, "--json"))
    assert listed == {"functions": [{"namespace": [namespace], "name": "v1.2"}]}
    assert command("function", "show", name).endswith("    a?[2J\n    b\n")
    assert json.loads(command("function", "show", name, "--json")) == {"metadata": given}

    assert "--yes" in command("function", "drop", name, status=2)
    assert "Would drop" in command("function", "drop", name, "--dry-run", "--yes")
    dropped = json.loads(command("function", "drop", name, "--yes", "--json"))
    assert dropped["undo-command"] == f"icekeel undrop --function '{name}' --uri {client.uri}"
    assert "Function does not exist" in command("function", "show", name, status=1)
    command("undrop", "--function", name)
    changes = json.loads(command("history", name, "--function", "--json"))["changes"]
    assert [change["operation"] for change in changes] == ["undrop", "drop", "register"]
    assert "--function" in command("rewind", name, "--function", "--to", changes[1]["at"], "--yes")
    assert function_names(client, namespace) == []
    for wrong in [(), ("list",), ("show", namespace), ("register", name), ("make", name)]:
        command("function", *wrong, status=2)


def test_a_function_that_is_named_as_a_table_gets_a_hint(client, namespace, command):
    put_function(client, namespace)
    drop_function(client, namespace)
    for arguments in [("history",), ("undrop",), ("rewind", "--to", "1s", "--yes")]:
        assert "a function is; add --function" in command(*arguments, f"{namespace}.f", status=1)
    assert "only its namespace" in command("protect", f"{namespace}.f", status=1)
    assert "function" not in command("history", f"{namespace}.g", status=1)


def test_real_exchanges_fit_the_document(client, namespace):
    document = read_document("functions")
    tour = Tour(document, client, "")
    names = {"warehouse": "default", "namespace": namespace, "function": "f"}
    body = {"name": "f", "metadata": metadata()}
    tour.call(200, "registerFunction", body, **names)
    tour.call(409, "registerFunction", body, **names)
    tour.call(400, "registerFunction", {"name": "f"}, **names)
    tour.call(404, "registerFunction", body, **names | {"namespace": "absent"})

    send(client, "protection", namespace, protected=True).expect(200)
    for status, given in [(200, metadata("2")), (403, unrelated("3"))]:
        tour.call(
            status, "registerFunction", body | {"metadata": given, "overwrite": True}, **names
        )
    tour.call(403, "dropFunction", **names)
    send(client, "protection", namespace, protected=False).expect(200)
    for status in [204, 404]:
        tour.call(status, "dropFunction", **names)
    assert faults(document, tour.exchanges) == []
    assert unseen_statuses(document, tour.exchanges) == set()


# Grants


def test_a_grant_on_a_function_reaches_nothing_else(realm):
    admin = realm.admin.client
    ns = create_namespace(admin)
    for name in "fg":
        put_function(admin, ns, name)
        create_table(admin, ns, name)
    user = realm.user()
    assert realm.run("grant", user.name, "manage", f"{ns}.f", "--on", "function").returncode == 0

    assert load(user.client, "/v1/namespaces")["namespaces"] == [[ns]]
    assert load(user.client, f"/v1/namespaces?parent={ns}")["namespaces"] == []
    assert bodies(user.client, ns) == {"f": "n + 1"}
    assert names_in(user.client, ns) == []
    assert load(user.client, f"{UNDO}/search?text=g")["matches"] == []
    user.client.get(table_path(ns, "f")).expect_error(404)
    user.client.get(catalog_path(ns, "g")).expect_error(404, "NoSuchFunctionException")
    user.client.get("/management/v1/roles").expect_error(403)
    get_history(user.client, ns, "f", function="true").expect_error(403)
    for kind, count in [("function", 1), ("table", 0)]:
        question = {"privilege": "read", "on": on(ns, "f", kind=kind)}
        answer = user.client.post(f"{GRANTS}/explain", question).expect(200)
        assert (answer["allowed"], len(answer["because"])) == (count == 1, count)


def test_a_grant_on_a_table_is_not_one_on_its_namesake(realm):
    admin = realm.admin.client
    ns = create_namespace(admin)
    put_function(admin, ns)
    create_table(admin, ns, "f")
    function = on(ns, "f", kind="function")
    user = realm.user("read", on(ns, "f"))
    assert function_names(user.client, ns) == []
    user.client.get(catalog_path(ns, "f")).expect_error(404)

    realm.grant(user.name, "read", function)
    user.client.delete(management_path(ns, "f")).expect_error(403, None, "manage on the function")
    realm.revoke(user.name, "read", on(ns, "f"))
    [left] = load(admin, f"{GRANTS}?grantee={user.name}")["grants"]
    assert left["on"] == function | {"warehouse": "default"}
    admin.post(GRANTS, grant_body(user.name, "create", function)).expect_error(400)
    absent = grant_body(user.name, "read", function | {"name": "absent"})
    admin.post(GRANTS, absent).expect_error(404, "NoSuchFunctionException")


def test_a_grant_without_its_kind_hints_at_a_function_that_the_caller_sees(realm):
    admin = realm.admin.client
    ns = create_namespace(admin)
    put_function(admin, ns)
    user = realm.user()
    for verb in ["grant", "revoke", "explain"]:
        assert "add --on function" in realm.run(verb, user.name, "read", f"{ns}.f").stderr
    question = {"privilege": "read", "on": on(ns, "f")}
    assert not user.client.post(f"{GRANTS}/explain", question).expect(200)["allowed"]
    realm.grant(user.name, "read", on(ns, "f", kind="function"))
    user.client.post(f"{GRANTS}/explain", question).expect_error(404, containing="--on function")


def test_a_grant_stays_with_its_function(realm):
    admin = realm.admin.client
    ns = create_namespace(admin)
    put_function(admin, ns)
    user = realm.user("read", on(ns, "f", kind="function"))
    put_function(admin, ns, "f", metadata("2"))
    assert bodies(user.client, ns) == {"f": "2"}

    put_function(admin, ns, "f", unrelated("3"))
    user.client.get(catalog_path(ns, "f")).expect_error(404)
    assert load(admin, f"{GRANTS}?grantee={user.name}")["grants"][0]["dormant"]
    time = get_history(admin, ns).expect(200)["changes"][2]["at"]
    send(admin, "rewind", ns, time=time).expect(200)
    assert bodies(user.client, ns) == {"f": "2"}


def test_create_neither_replaces_nor_reads_elsewhere(realm):
    admin = realm.admin.client
    ns = create_namespace(admin)
    user = realm.user("create", on(ns))
    put_function(user.client, ns)
    user.client.get(catalog_path(ns, "f")).expect_error(403)
    post_function(user.client, ns, overwrite=True).expect_error(403, None, "manage")
    file = realm.deployment.warehouse / f"beside-{ns}.json"
    file.write_text(json.dumps(metadata()))
    body = {"name": "g", "metadata-location": f"file://{file}"}
    user.client.post(management_path(ns), body).expect_error(403, None, "outside")
    admin.post(management_path(ns), body).expect(200)
