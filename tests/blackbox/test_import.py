"""`icekeel import` from a REST catalog, which is a second icekeel."""

import json
import re
from contextlib import ExitStack, closing
from urllib.parse import parse_qs

import psycopg
import pytest
from pyiceberg.catalog.rest import RestCatalog

from support.client import Client, Response, namespace_path
from support.daemon import run
from support.front import Front, error
from support.importing import name_of, target_beside
from support.lake import ROWS, WAREHOUSES, rows
from support.postgres import BLOCKED, free_port, wait_until
from support.tables import (
    create_table,
    create_view,
    file_of,
    load,
    local_path,
    metadata_of,
    names_in,
    register,
    set_properties,
    table_path,
)

SHORT_LOG = {"write.metadata.previous-versions-max": "1"}


@pytest.fixture
def source(deployment):
    """A client of the source, which has the namespace `shop`."""
    client = deployment.start("--allow-location", f"file://{deployment.folder}/far").connect()
    client.post("/v1/namespaces", {"namespace": ["shop"]}).expect(200)
    return client


@pytest.fixture
def target(postgres, deployment, source):
    with target_beside(postgres, deployment.folder / "target", deployment.warehouse) as target:
        yield target


@pytest.fixture
def front():
    """Gives the URI of a front that bends a server's answers."""
    with ExitStack() as stack:
        yield lambda uri, bend: stack.enter_context(closing(Front(uri, bend))).uri


def ok(body):
    return Response(200, {}, json.dumps(body).encode())


def change(client, path, times=1):
    for _ in range(times):
        client.post(path, set_properties({"after": file_of(client, path)})).expect(200)


def test_namespaces_tables_and_views_arrive_with_their_rows(source, target):
    old = RestCatalog("source", uri=source.uri)
    odd = ("shop", "é.u/ +%", "deep")
    old.create_namespace(odd, {"owner": "ann"})
    old.create_table((*odd, "a b?"), ROWS.schema).append(ROWS)
    view = create_view(source, "shop")

    result = target.run(source.uri)
    assert "added       table      shop.`é.u/ +%`.deep.a b?\n" in result.stdout
    assert "Of 5 namespaces, tables and views: 5 added.\n" in result.stdout
    assert "The source has not changed" in result.stdout
    assert rows(target.catalog().load_table((*odd, "a b?"))) == ROWS
    for path in [view, namespace_path(*odd), namespace_path("shop")]:
        assert load(target.client, path) == load(source, path)
    assert not list(target.deployment.warehouse.rglob("*.*json"))
    clients = target.deployment.query("SELECT DISTINCT client FROM icekeel.change_log")
    assert run("--version").stdout.strip().replace(" ", "/") in [name for (name,) in clients]
    assert set(target.outcomes(source.uri).values()) == {"unchanged"}


def test_control_characters_are_escaped_in_the_json_report(source, target):
    name = "a\x9b2J\u202e"
    source.post("/v1/namespaces", {"namespace": [name]}).expect(200)
    printed = target.run(source.uri, "--json").stdout
    assert printed.isascii()
    assert [name] in [item["namespace"] for item in json.loads(printed)["items"]]


def test_listings_are_read_to_their_last_page(source, target, front):
    names = [f"t{number:02}" for number in range(70)]
    for name in names:
        create_table(source, "shop", name)
    for number in range(5):
        source.post("/v1/namespaces", {"namespace": ["shop", f"n{number}"]}).expect(200)

    def small_pages(request):
        request.path = re.sub(r"pageSize=\d+", "pageSize=2", request.path)
        return request.forward()

    assert len(target.outcomes(front(source.uri, small_pages))) == 76
    assert names_in(target.client, "shop") == names


def test_one_namespace_comes_with_its_children_and_its_parents(source, target):
    for levels in [["shop", "eu", "fr"], ["shop", "europe"], ["other"]]:
        source.post("/v1/namespaces", {"namespace": levels}).expect(200)
    create_table(source, "shop")
    create_table(source, "shop\x1feu")
    outcomes = target.outcomes(source.uri, "--namespace", "shop.eu")
    assert outcomes == dict.fromkeys(["shop", "shop.eu", "shop.eu.t", "shop.eu.fr"], "added")
    assert "absent" in target.run(source.uri, "--namespace", "absent", status=1).stderr
    target.client.get(namespace_path("absent")).expect(404)


def test_each_side_has_its_own_warehouse(deployment, source, target):
    root = f"file://{deployment.folder}/sales"
    source.post(WAREHOUSES, {"name": "old", "root": root}).expect(200)
    new = {"name": "new", "root": f"{root}-new", "settings": {"allow-location": [root]}}
    target.client.post(WAREHOUSES, new).expect(200)
    old = RestCatalog("source", uri=source.uri, warehouse="old")
    old.create_namespace("sales")
    old.create_table("sales.t", ROWS.schema)

    target.run(source.uri, "--from-warehouse", "old", "--warehouse", "new")
    target.client.get("/v1/new/namespaces/sales/tables/t").expect(200)
    assert target.client.get("/v1/namespaces").expect(200)["namespaces"] == []


def test_a_dry_run_finds_what_would_fail_and_changes_nothing(deployment, source, target):
    create_table(source, "shop")
    create_table(source, "shop", "far", location=f"file://{deployment.folder}/far/t")
    planned = target.outcomes(source.uri, "--dry-run", status=1)
    assert target.client.get("/v1/namespaces").expect(200)["namespaces"] == []
    assert planned == target.outcomes(source.uri, status=1)
    assert "--allow-location" in planned["shop.far"]
    assert names_in(target.client, "shop") == ["t"]

    before = file_of(source, table_path("shop", "t"))
    change(source, table_path("shop", "t"))
    assert target.outcomes(source.uri, "--dry-run", status=1)["shop.t"] == "updated"
    assert file_of(target.client, table_path("shop", "t")) == before


def test_a_namespace_that_fails_holds_back_only_its_contents(deployment, source, target):
    far = {"namespace": ["far"], "properties": {"location": f"file://{deployment.folder}/far"}}
    source.post("/v1/namespaces", far).expect(200)
    create_table(source, "far", location=f"file://{deployment.warehouse}/near")
    create_table(source, "shop")
    outcomes = target.outcomes(source.uri, status=1)
    assert "--allow-location" in outcomes["far"]
    assert outcomes["far.t"] == "failed: Its namespace could not be imported"
    assert outcomes["shop.t"] == "added"

    target.client.post("/v1/namespaces", {"namespace": ["far"]}).expect(200)
    outcomes = target.outcomes(source.uri)
    assert outcomes["far"].endswith("are kept: location") and outcomes["far.t"] == "added"


def test_a_second_run_adds_properties_and_keeps_those_set_here(source, target):
    path = namespace_path("shop")
    target.run(source.uri)
    source.post(f"{path}/properties", {"updates": {"a": "old", "b": "old"}}).expect(200)
    target.client.post(f"{path}/properties", {"updates": {"a": "new"}}).expect(200)
    assert target.outcomes(source.uri)["shop"].startswith("updated")
    assert {"a": "new", "b": "old"}.items() <= load(target.client, path)["properties"].items()


@pytest.mark.parametrize(
    ("create", "properties"), [(create_table, {}), (create_table, SHORT_LOG), (create_view, {})]
)
def test_a_pointer_follows_the_source_until_it_is_committed_to(source, target, create, properties):
    path = create(source, "shop", "r", properties=properties)
    target.run(source.uri)
    for _ in range(2):
        change(source, path, times=3)
        assert target.outcomes(source.uri)["shop.r"] == "updated"
        assert file_of(target.client, path) == file_of(source, path)

    change(target.client, path, times=3)
    own = file_of(target.client, path)
    assert target.outcomes(source.uri)["shop.r"] == "ahead"
    change(source, path)
    assert "commits of its own" in target.outcomes(source.uri, status=1)["shop.r"]
    assert file_of(target.client, path) == own


def test_without_its_history_only_a_proven_descendant_is_followed(source, target):
    paths = [create_table(source, "shop"), create_table(source, "shop", "u", properties=SHORT_LOG)]
    target.run(source.uri)
    target.deployment.query("DELETE FROM icekeel.change_log")
    for path in paths:
        change(source, path, times=3)
    outcomes = target.outcomes(source.uri, status=1)
    assert (outcomes["shop.t"], outcomes["shop.u"][:6]) == ("updated", "failed")


def test_a_pointer_never_moves_back_or_sideways(source, target):
    path = create_table(source, "shop")
    first = file_of(source, path)
    stamp = metadata_of(source, path)["last-updated-ms"]
    while metadata_of(source, path)["last-updated-ms"] == stamp:
        change(source, path)
    target.run(source.uri)
    imported = file_of(source, path)

    register(source, "shop", "t", first, overwrite=True).expect(200)
    assert "does not descend" in target.outcomes(source.uri, status=1)["shop.t"]
    change(source, path)
    assert "does not descend" in target.outcomes(source.uri, status=1)["shop.t"]
    assert file_of(target.client, path) == imported


def test_another_table_of_the_same_name_is_kept(source, target):
    target.run(source.uri)
    paths = [create_table(target.client, "shop"), create_view(target.client, "shop", "u")]
    own = [file_of(target.client, path) for path in paths]
    create_table(source, "shop")
    create_table(source, "shop", "u")
    outcomes = target.outcomes(source.uri, status=1)
    assert "Another table" in outcomes["shop.t"] and "View with same name" in outcomes["shop.u"]
    assert [file_of(target.client, path) for path in paths] == own


@pytest.mark.concurrency
def test_a_commit_that_lands_during_the_import_is_not_lost(source, target):
    path = create_table(source, "shop")
    target.run(source.uri)
    change(source, path)
    request = {"kind": "table", "namespace": ["shop"], "name": "t"}
    request["metadata-location"] = file_of(source, path)

    with closing(Client(target.uri)) as importer:
        with psycopg.connect(target.deployment.database) as holder:
            holder.execute("SELECT FROM icekeel.relation FOR UPDATE")
            target.client.send("POST", path, set_properties({"own": "yes"}))
            wait_until(lambda: len(target.deployment.query(BLOCKED)) == 1, "the commit")
            importer.send("POST", f"{WAREHOUSES}/default/import", request)
            wait_until(lambda: len(target.deployment.query(BLOCKED)) == 2, "the import")
        target.client.receive().expect(200)
        importer.receive().expect_error(409, containing="has just changed")
    assert metadata_of(target.client, path)["properties"]["own"] == "yes"


def test_changes_to_the_source_during_the_import_are_named(source, target, front):
    for name in ["moves", "vanishes", "stays"]:
        create_table(source, "shop", name)

    def meddle(request):
        if b'"stays"' in request.body:
            change(source, table_path("shop", "moves"))
            source.delete(table_path("shop", "vanishes")).expect(204)
            create_view(source, "shop", "appears")
        return request.forward()

    target.uri = front(target.uri, meddle)
    report = target.report(source.uri, status=1)
    assert {name_of(item): item["change"] for item in report["source-changes"]} == {
        "shop.moves": "moved",
        "shop.vanishes": "vanished",
        "shop.appears": "appeared",
    }


def test_what_cannot_be_read_does_not_stop_the_rest(source, target, front):
    source.post("/v1/namespaces", {"namespace": ["closed"]}).expect(200)
    paths = {name: create_table(source, "shop", name) for name in ["damaged", "secret", "t"]}
    damaged = load(source, paths["damaged"])
    local_path(damaged["metadata-location"]).write_text("{")

    def forbid(request):
        if "/secret" in request.path or "/closed/tables" in request.path:
            return error(403, "not for you\x1b[2J")
        return ok(damaged) if "/damaged" in request.path else request.forward()

    result = target.run(front(source.uri, forbid), status=1)
    failed = re.findall(r"^failed +\w+ +(.*)", result.stdout, re.M)
    assert failed == ["closed", "shop.damaged", "shop.secret"]
    assert "not for you?[2J" in result.stdout and "3 of 5 failed" in result.stderr
    assert names_in(target.client, "shop") == ["t"]


def test_lost_and_busy_answers_are_asked_for_again(source, target, front):
    create_table(source, "shop")
    seen = set()

    def every_other(request):
        is_new = (request.method, request.path) not in seen
        seen.add((request.method, request.path))
        response = request.forward()
        if is_new:
            return None if request.method == "POST" else error(429, "later")
        return response

    target.uri = front(target.uri, every_other)
    assert target.outcomes(front(source.uri, every_other)) == {"shop": "added", "shop.t": "added"}


def test_an_import_that_is_cut_off_stops_and_resumes(source, target, front):
    for number in range(20):
        create_table(source, "shop", f"t{number:02}")

    def expire(request):
        is_late = request.path.endswith("/import") and json.loads(request.body)["name"] >= "t03"
        return error(401, "expired") if is_late else request.forward()

    daemon, target.uri = target.uri, front(target.uri, expire)
    assert target.outcomes(source.uri, status=1)["shop.t19"] == "not-tried"
    target.uri = daemon
    assert "17 added, 4 unchanged." in target.run(source.uri).stdout


@pytest.mark.parametrize("nesting", ["refused", "ignored"])
def test_a_flat_catalog_without_views(source, target, front, nesting):
    create_table(source, "shop")

    def plain(request):
        if request.path == "/v1/config":
            return ok({"defaults": {}, "overrides": {}})
        if "/views" in request.path:
            return Response(404, {}, b"<html>")
        if "parent=" in request.path:
            return error(400, "flat") if nesting == "refused" else ok({"namespaces": [["shop"]]})
        return request.forward()

    assert target.outcomes(front(source.uri, plain)) == {"shop": "added", "shop.t": "added"}


def test_the_sources_own_namespace_separator_is_used(source, target, front):
    source.post("/v1/namespaces", {"namespace": ["shop", "eu"]}).expect(200)
    create_table(source, "shop\x1feu")

    def dotted(request):
        if request.path == "/v1/config":
            return ok({"defaults": {}, "overrides": {"namespace-separator": "%2E"}})
        request.path = request.path.replace("%1F", "wrong").replace("%2E", "%1F")
        return request.forward()

    assert target.outcomes(front(source.uri, dotted))["shop.eu.t"] == "added"


def test_pages_without_an_end_are_refused(source, target, front):
    endless = front(source.uri, lambda _: ok({"namespaces": [], "next-page-token": "again"}))
    assert "circle" in target.run(endless, status=1).stderr


@pytest.mark.parametrize("tokens", [("old", "new"), ("old", None), (None, "new")])
def test_each_side_gets_only_its_own_token(source, target, front, tokens):
    create_table(source, "shop")
    seen = [set(), set()]

    def recorder(side):
        return lambda r: seen[side].add(r.headers.get("Authorization")) or r.forward()

    target.uri = front(target.uri, recorder(1))
    variables = {"ICEKEEL_FROM_TOKEN": tokens[0] or "", "ICEKEEL_TOKEN": tokens[1] or ""}
    target.run(front(source.uri, recorder(0)), **variables)
    assert seen == [{token and f"Bearer {token}"} for token in tokens]


@pytest.mark.parametrize("endpoint", ["/v1/oauth/tokens", "/realm/token"])
def test_a_credential_is_exchanged_again_when_its_token_expires(source, target, front, endpoint):
    create_table(source, "shop")
    uses = {}

    def guard(request):
        if request.path == endpoint:
            form = {name: value for name, (value,) in parse_qs(request.body.decode()).items()}
            wanted = {"client_id": "ann", "client_secret": "s3cret:&=", "scope": "all of it"}
            if form != wanted | {"grant_type": "client_credentials"}:
                refusal = {"error": "invalid_client", "error_description": str(form)}
                return Response(401, {}, json.dumps(refusal).encode())
            token = f"token-{len(uses)}"
            uses[f"Bearer {token}"] = 2
            return ok({"access_token": token, "token_type": "bearer"})
        uses[request.headers["Authorization"]] -= 1
        is_valid = uses[request.headers["Authorization"]] >= 0
        return request.forward() if is_valid else error(401, "expired")

    uri = front(source.uri, guard)
    options = ["--from-scope", "all of it"]
    options += ["--from-oauth-uri", uri + endpoint] if "realm" in endpoint else []
    refused = target.run(uri, *options, "--from-credential", "bob:s3cret", status=1).stderr
    assert "invalid_client" in refused and "s3cret" not in refused
    assert target.outcomes(uri, *options, "--from-credential", "ann:s3cret:&=")["shop.t"] == "added"


def test_no_message_has_a_password(source, target, front):
    closed = f"127.0.0.1:{free_port()}"
    echo = front(source.uri, lambda request: error(401, request.headers["Authorization"]))
    for arguments, status in [
        ([f"http://ann:s3cret@{closed}"], 1),
        ([f"http://ann:s3cret@{closed}", "--from-credential", "ann:s3cret"], 1),
        ([echo, "--from-token", "s3cret"], 1),
        ([f"postgresql://ann:s3cret@{closed}/old"], 1),
        ([f"postgresql://ann:s3cret%zz@{closed}/old"], 1),
        ([f"postgresql://ann:a@s3cret@{closed}/old"], 1),
        ([f"postgresql://ann:s3cret/a@{closed}/old"], 1),
        ([f"jdbc:postgresql://{closed}/old?password=s3cret&currentSchema=a"], 1),
        ([f"mysql://ann:s3cret@{closed}/old"], 2),
        ([source.uri, f"postgresql://ann:s3cret@{closed}/old"], 2),
    ]:
        result = target.run(*arguments, status=status)
        assert "s3cret" not in result.stdout + result.stderr, arguments
