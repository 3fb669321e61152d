"""What grants give, what they hide, and how they follow their objects."""

import itertools
import json
import time

import pytest

from support.auth import CATALOG, GRANTS, ROLES, WAREHOUSE, Realm, grant_body, on, unique
from support.client import create_namespace, namespace_path, new_key
from support.postgres import wait_until
from support.route_cases import create_warehouse
from support.tables import (
    TRANSACTIONS,
    ancestry,
    append,
    closing_commit,
    commit,
    create_table,
    create_view,
    file_of,
    load,
    metadata_of,
    names_in,
    new_table,
    post_table,
    register,
    renaming,
    set_properties,
    stage_table,
    table_path,
    transaction,
    update,
)
from support.undo import get_history, history, now, send, subject

RENAME = "/v1/tables/rename"


@pytest.fixture
def admin(realm):
    return realm.admin.client


@pytest.fixture
def ns(admin):
    return create_namespace(admin)


def location_of(client, namespace):
    return load(client, namespace_path(namespace))["properties"]["location"]


def children(client, parent=""):
    return [levels[-1] for levels in load(client, f"/v1/namespaces?parent={parent}")["namespaces"]]


def send_until_taken(client, *request):
    answers = iter(lambda: client.post(*request), None)
    return next(answer for answer in itertools.islice(answers, 100) if answer.status != 429)


def nested(client, *levels):
    """Returns the path of a new table in a new namespace."""
    client.post("/v1/namespaces", {"namespace": levels}).expect(200)
    client.post(f"{namespace_path(*levels)}/tables", new_table("t")).expect(200)
    return f"{namespace_path(*levels)}/tables/t"


def test_a_grant_reaches_down_and_neither_up_nor_sideways(realm, admin, ns):
    above = create_table(admin, ns)
    inside, deeper = nested(admin, ns, "pears"), nested(admin, ns, "pears", "ripe")
    beside = nested(admin, ns, "pears2")
    client = realm.user("read", on(f"{ns}.pears")).client
    statuses = [client.get(table).status for table in [inside, deeper, above, beside]]
    assert statuses == [200, 200, 404, 404]


def test_a_table_and_a_namespace_of_one_name_are_told_apart(realm, admin, ns):
    table, inside = create_table(admin, ns, "both"), nested(admin, ns, "both")
    vague = admin.post(GRANTS, grant_body("admin", "read", on(ns, "both")))
    vague.expect_error(400, containing="both a table and a namespace")
    for kind, statuses in [("table", [200, 404]), ("namespace", [404, 200])]:
        client = realm.user("read", on(ns, "both", kind=kind)).client
        assert [client.get(path).status for path in [table, inside]] == statuses


def test_roles_add_up_and_end_with_the_membership_or_the_role(realm, admin, ns):
    table, user = create_table(admin, ns), realm.user()
    readers, writers = realm.role("read", on(ns)), realm.role("write", on(ns, "t"))
    for role in [readers, writers]:
        admin.post(f"{ROLES}/{role}/add", {"principal": user.name}).expect(204)
    user.client.post(table, append(11, None, 1)).expect(200)
    admin.post(f"{ROLES}/{writers}/remove", {"principal": user.name}).expect(204)
    user.client.post(table, append(22, 11, 2)).expect_error(403, "ForbiddenException")
    admin.delete(f"{ROLES}/{readers}").expect(204)
    realm.role("read", on(ns), name=readers)
    user.client.get(table).expect_error(404)


def test_listings_show_only_the_way_to_what_is_granted(realm, admin, ns):
    for name in "abcde":
        create_table(admin, ns, name)
    create_view(admin, ns), create_view(admin, ns, "w")
    nested(admin, ns, "open"), nested(admin, ns, "shut")
    admin.post(f"{namespace_path(ns)}/properties", {"updates": {"owner": "x"}}).expect(200)
    user = realm.user("read", on(f"{ns}.open", "t"))
    for name in "bdv":
        realm.grant(user.name, "read", on(ns, name))

    client = realm.connect(user.token, realm.other_daemon)
    assert (children(client), children(client, ns)) == ([ns], ["open"])
    assert (names_in(client, ns), names_in(client, ns, "views")) == (["b", "d"], ["v"])
    assert load(client, namespace_path(ns))["properties"] == {}
    first = load(client, f"{namespace_path(ns)}/tables?pageSize=1&pageToken=")
    second = load(
        client, f"{namespace_path(ns)}/tables?pageSize=1&pageToken={first['next-page-token']}"
    )
    assert [page["identifiers"][0]["name"] for page in [first, second]] == ["b", "d"]
    assert second["next-page-token"] is None


def test_no_answer_tells_what_is_hidden_from_what_is_absent(realm, admin, ns):
    create_table(admin, ns, "own")
    user = realm.user("manage", on(ns, "own"))

    def answers(name):
        """About `name` as a warehouse, a namespace and a table."""
        space, table = namespace_path(name), table_path(ns, name)
        responses = [
            user.client.get(f"/v1/config?warehouse={name}"),
            user.client.get(f"/v1/{name}/namespaces"),
            user.client.post(f"/v1/{name}/namespaces", {}, {"Idempotency-Key": "malformed"}),
            user.client.get(f"/management/v1/warehouses/{name}"),
            user.client.get(f"/v1/namespaces?parent={name}"),
            user.client.get(space),
            user.client.delete(space),
            user.client.post("/v1/namespaces", {"namespace": [name]}),
            user.client.post("/v1/namespaces", {"namespace": [name, "child"]}),
            post_table(user.client, name),
            post_table(user.client, ns, name),
            user.client.get(table),
            user.client.delete(table),
            user.client.post(table, append(11, None, 1)),
            user.client.post(RENAME, renaming(ns, "own", name)),
            user.client.post(RENAME, renaming(ns, "own", "t", name)),
            user.client.post(TRANSACTIONS, transaction(ns, **{name: commit()})),
            user.client.post(GRANTS, grant_body(user.name, "read", on(ns, name))),
            user.client.post(f"{GRANTS}/explain", {"privilege": "read", "on": on(ns, name)}),
            get_history(user.client, name),
            send(user.client, "undrop", ns, name),
            send(user.client, "protection", name, protected=True),
        ]
        return [(r.status, r.body.decode().replace(name, "NAME")) for r in responses]

    hidden = create_warehouse(realm)
    admin.post("/v1/namespaces", {"namespace": [hidden]}).expect(200)
    create_table(admin, ns, hidden)
    assert answers(hidden) == answers(unique("warehouse"))


def test_a_metadata_table_is_reported_missing_so_that_java_falls_back(realm, admin, ns):
    create_table(admin, ns)
    client = realm.user("read", on(ns, "t")).client
    client.get(f"{namespace_path(ns, 't')}/tables/files").expect_error(404, "NoSuchTableException")


def test_create_alone_is_enough_for_create_table_as_select(realm, ns):
    client = realm.user("create", on(ns)).client
    table = table_path(ns, "t")
    client.get(table).expect_error(404, "NoSuchTableException")
    client.post("/v1/namespaces", {"namespace": [ns]}).expect_error(409)
    closing = closing_commit(stage_table(client, ns))
    realm.user("write", on(ns)).client.post(table, closing).expect_error(403, containing="create")
    client.post(table, closing).expect(200)
    client.get(table).expect_error(403, containing=f"the privilege read on the table {ns}.t")


def test_a_grant_counts_at_once_on_every_daemon(realm, admin, ns):
    user = realm.user()
    client = realm.connect(user.token, realm.other_daemon)
    for name in "abc":
        table = create_table(admin, ns, name)
        client.get(table).expect(404)
        realm.grant(user.name, "write", on(ns, name))
        client.post(table, append(11, None, 1)).expect(200)


def test_a_revocation_counts_at_once_here_and_after_a_second_everywhere(realm, admin, ns):
    table, user = create_table(admin, ns), realm.user("read", on(ns))
    elsewhere = realm.connect(user.token, realm.other_daemon)
    elsewhere.get(table).expect(200)
    realm.revoke(user.name, "read", on(ns))
    promised = time.monotonic() + 1
    user.client.get(table).expect(404)
    # A slow machine only makes the last request later, so this cannot fail by chance.
    while time.monotonic() < promised:
        elsewhere.get(table)
    elsewhere.get(table).expect(404)


@pytest.mark.parametrize("attempt", ["load", "commit", "transaction", "drop"])
def test_a_grant_follows_its_table_and_never_passes_to_the_heir_of_the_name(
    realm, admin, ns, attempt
):
    table = create_table(admin, ns)
    create_table(admin, ns, "secret")
    client = realm.connect(realm.user("manage", on(ns, "t")).token, realm.other_daemon)
    client.get(table).expect(200)
    for old, new in [("t", "moved"), ("secret", "t")]:
        admin.post(RENAME, renaming(ns, old, new)).expect(204)

    change = set_properties({"a": "1"})
    client.request(
        *{
            "load": ("GET", table),
            "commit": ("POST", table, change),
            "transaction": ("POST", TRANSACTIONS, transaction(ns, t=change)),
            "drop": ("DELETE", table),
        }[attempt]
    ).expect_error(404)
    assert "a" not in metadata_of(client, table_path(ns, "moved"))["properties"]
    assert "a" not in metadata_of(admin, table)["properties"]


def test_a_grant_ends_with_a_drop_and_returns_with_an_undrop_unless_revoked(realm, admin, ns):
    table = create_table(admin, ns)
    kept, revoked = realm.user("read", on(ns, "t")), realm.user("read", on(ns, "t"))
    admin.delete(table).expect(204)
    realm.revoke(revoked.name, "read", on(ns, "t"))
    send(admin, "undrop", ns, "t", **{"as": subject(ns, "back")}).expect(200)
    create_table(admin, ns)
    kept.client.get(table).expect(404)
    kept.client.get(table_path(ns, "back")).expect(200)
    revoked.client.get(table_path(ns, "back")).expect(404)


def test_the_resend_of_a_drop_that_ended_its_own_grant_gets_its_first_answer(realm, admin, ns):
    table, key = create_table(admin, ns), new_key()
    client = realm.user("manage", on(ns, "t")).client
    client.delete(table, key).expect(204)
    client.post("/v1/namespaces", {"namespace": ["x"]}).expect(403)  # the daemon catches up
    client.delete(table, key).expect(204)
    client.delete(table, new_key()).expect(404)


def test_a_denial_is_logged_and_is_not_stored_under_its_key(realm, admin, ns):
    table, key, request = create_table(admin, ns), new_key(), append(11, None, 1)
    user = realm.user("read", on(ns))
    denied = user.client.post(table, request, key)
    line = realm.daemon.logged(event="denied", request_id=denied.headers["X-Request-Id"])
    assert (line["principal"], line["needs"]) == (user.name, f"write on the table {ns}.t")

    realm.grant(user.name, "write", on(ns))
    send_until_taken(user.client, table, request, key).expect(200)
    assert [change["principal"] for change in history(admin, ns, "t")] == [user.name, "admin"]


def test_a_transaction_with_one_forbidden_table_changes_none(realm, admin, ns):
    mine, _ = create_table(admin, ns, "a"), create_table(admin, ns, "b")
    body = transaction(ns, a=append(11, None, 1), b=commit())
    realm.user("write", on(ns, "a")).client.post(TRANSACTIONS, body).expect_error(404)
    assert ancestry(metadata_of(admin, mine)) == []


def test_a_manager_grants_only_on_what_it_manages(realm, admin, ns):
    create_table(admin, ns)
    manager, friend = realm.user("manage", on(ns)), realm.user()
    manager.client.post(GRANTS, grant_body(friend.name, "read", on(ns, "t"))).expect(200)
    for wider in [WAREHOUSE, CATALOG, on(create_namespace(admin))]:
        manager.client.post(GRANTS, grant_body(manager.name, "read", wider)).expect_error(403)
    listed = manager.client.get(GRANTS).expect(200)["grants"]
    assert sorted(grant["grantee"] for grant in listed) == sorted([manager.name, friend.name])


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ({}, "on.namespace"),
        (WAREHOUSE | {"namespace": ["a"]}, "names more than a warehouse"),
        (CATALOG | {"warehouse": "default"}, "names more than a catalog"),
        (on("a", kind="table"), "must have the name of a table"),
        (on("a", kind="schema"), "on.kind"),
    ],
)
def test_a_vague_object_is_refused_and_not_taken_for_a_wider_one(admin, target, cause):
    admin.post(GRANTS, grant_body("admin", "read", target)).expect_error(400, containing=cause)


def test_a_grant_in_one_warehouse_gives_nothing_in_another(realm, admin, ns):
    other = create_warehouse(realm)
    admin.post(f"/v1/{other}/namespaces", {"namespace": [ns]}).expect(200)
    client = realm.user("read", on(ns, warehouse=other)).client
    assert load(client, f"/v1/config?warehouse={other}")["overrides"] == {"prefix": other}
    client.get(f"/v1/{other}/namespaces/{ns}").expect(200)
    client.get(namespace_path(ns)).expect(404)


# Places. An engine gets keys for its table's places, so choosing one must give no one else's files.


def test_a_place_must_lie_in_the_namespace_unless_the_caller_manages_the_warehouse(
    realm, admin, ns
):
    client = realm.user("manage", on(ns)).client
    home, away = location_of(admin, ns), f"{location_of(admin, create_namespace(admin))}/free"
    table = create_table(client, ns, location=f"{home}/chosen")
    for response in [
        post_table(client, ns, "u", location=away),
        post_table(client, ns, "u", location=f"{home}2/free"),
        post_table(client, ns, "u", location=away, **{"stage-create": True}),
        client.post(table, commit(update("set-location", "location", away))),
        client.post(table, set_properties({"write.data.path": away})),
        client.post(table, set_properties({"write.metadata.path": away})),
        client.post("/v1/namespaces", {"namespace": [ns, "c"], "properties": {"location": away}}),
        register(client, ns, "u", f"{away}/absent.metadata.json"),
    ]:
        response.expect_error(403, containing="is outside that of the namespace")

    relocation = client.post(f"{namespace_path(ns)}/properties", {"updates": {"location": away}})
    relocation.expect_error(403, containing="create on the warehouse")

    moved = create_table(realm.user("manage", WAREHOUSE).client, ns, "u", location=away)
    client.post(moved, set_properties({"write.data.path": f"{away}/other"})).expect(200)


def test_the_files_of_another_table_cannot_be_taken_over(realm, admin, ns):
    home = location_of(admin, ns)
    create_table(
        admin, ns, "live", location=f"{home}/live", properties={"write.data.path": f"{home}/data"}
    )
    dropped = create_table(admin, ns, "dropped", location=f"{home}/old/t")
    file = file_of(admin, dropped)
    admin.delete(dropped).expect(204)

    user = realm.user("create", on(ns))
    for response in [
        post_table(user.client, ns, location=f"{home}/old/t"),
        post_table(user.client, ns, location=f"{home}/old"),
        post_table(user.client, ns, location=f"{home}/live/inner"),
        post_table(user.client, ns, properties={"write.data.path": f"{home}/data"}),
        register(user.client, ns, "t", file),
        register(user.client, ns, "t", file_of(admin, table_path(ns, "live"))),
    ]:
        response.expect_error(403, containing="is or was in use")
    realm.grant(user.name, "write", on(ns))
    register(user.client, ns, "t", file).expect(200)
    register(user.client, ns, "t", file, overwrite=True).expect_error(403, containing="manage")


def test_what_is_in_the_way_is_named_only_to_one_who_sees_everything(realm, admin, ns):
    metadata = metadata_of(admin, create_table(admin, ns, "payroll"))
    other = create_namespace(admin)
    same_uuid = closing_commit(stage_table(admin, other) | {"table-uuid": metadata["table-uuid"]})
    inside = {
        "namespace": [unique("inner")],
        "properties": {"location": f"{metadata['location']}/x"},
    }
    for client, is_named in [(admin, True), (realm.user("manage", WAREHOUSE).client, False)]:
        for response in [
            post_table(client, other, location=metadata["location"]),
            client.post(table_path(other, "t"), same_uuid),
            client.post("/v1/namespaces", inside),
        ]:
            assert (f"{ns}.payroll" in response.expect_error(400)["message"]) == is_named


def test_a_manager_of_a_nested_namespace_can_name_it_like_a_table(realm, admin, ns):
    admin.post("/v1/namespaces", {"namespace": [ns, "eu"]}).expect(200)
    before = now(realm.deployment)
    create_table(admin, ns, "eu")
    create_table(admin, f"{ns}\x1feu", "inner")

    user = realm.user("manage", on(f"{ns}.eu"))
    send(user.client, "rewind", ns, "eu", time=before).expect(200)
    assert (names_in(admin, ns), names_in(admin, f"{ns}\x1feu")) == (["eu"], [])


def test_undo_reaches_no_further_than_the_grants(realm, admin, ns):
    vault = create_namespace(admin)
    create_table(admin, ns), create_table(admin, ns, "dropped")
    before = now(realm.deployment)
    admin.post(RENAME, renaming(ns, "t", "t", vault)).expect(204)
    admin.delete(table_path(ns, "dropped")).expect(204)

    user = realm.user("manage", on(ns))
    refusal = send(user.client, "rewind", ns, time=before).expect_error(403)
    assert vault not in json.dumps(refusal)
    send(user.client, "undrop", ns, "dropped", **{"as": subject(vault, "u")}).expect_error(403)
    assert (names_in(admin, ns), names_in(admin, vault)) == ([], ["t"])
    realm.grant(user.name, "manage", on(vault))
    send(user.client, "rewind", ns, time=before).expect(200)
    assert names_in(admin, ns) == ["dropped", "t"]


@pytest.mark.parametrize("was_there", [True, False])
def test_a_rewind_does_not_follow_a_uuid_out_of_reach(realm, admin, ns, was_there):
    vault, before = create_namespace(admin), now(realm.deployment)
    table = create_table(admin, ns)
    file, moment = file_of(admin, table), now(realm.deployment) if was_there else before
    admin.delete(table).expect(204)
    register(admin, vault, "secret", file).expect(200)

    user = realm.user("manage", on(ns))
    rewound = send(user.client, "rewind", ns, time=moment)
    undropped = send(user.client, "undrop", ns, "t")
    assert (rewound.status, undropped.status) == (403 if was_there else 200, 403)
    assert vault.encode() not in rewound.body + undropped.body
    assert (names_in(admin, ns), names_in(admin, vault)) == ([], ["secret"])


def test_the_uuid_of_a_dropped_table_is_only_for_its_writers(realm, admin, ns):
    vault = create_namespace(admin)
    table = create_table(admin, vault)
    uuid = metadata_of(admin, table)["table-uuid"]
    admin.delete(table).expect(204)

    user = realm.user("manage", on(ns))
    closing = closing_commit(stage_table(user.client, ns, "x") | {"table-uuid": uuid})
    refusal = user.client.post(table_path(ns, "x"), closing).expect_error(403, containing=uuid)
    assert vault not in refusal["message"]
    realm.grant(user.name, "write", on(vault))
    user.client.post(table_path(ns, "x"), closing).expect(200)


def test_an_undrop_under_another_name_wakes_no_grant_of_that_name(realm, admin, ns):
    old = create_namespace(admin)
    user, table = realm.user("read", on(old)), create_table(admin, ns)
    for path in [namespace_path(old), table, namespace_path(ns)]:
        admin.delete(path).expect(204)
    send(admin, "undrop", ns, **{"as": subject(old)}).expect(200)
    assert names_in(admin, old) == ["t"]
    wait_until(lambda: user.client.get(table_path(old, "t")).status == 404, "the grant to end")


def test_a_resend_does_not_show_a_table_that_has_moved_out_of_reach(realm, admin, ns):
    vault, table = create_namespace(admin), create_table(admin, ns)
    user, request = realm.user("write", on(ns)), json.dumps(append(11, None, 1)).encode()
    user.client.post(table, request).expect(200)
    admin.post(RENAME, renaming(ns, "t", "t", vault)).expect(204)
    error = user.client.post(table, request).expect_error(500, containing="The change was made")
    assert vault not in error["message"]


def test_a_resent_create_shows_its_table_only_until_that_changes(realm, admin, ns):
    user = realm.user("create", on(ns))
    request = (f"{namespace_path(ns)}/tables", new_table("t"), new_key())
    first = user.client.post(*request).expect(200)
    assert user.client.post(*request).expect(200) == first
    admin.post(table_path(ns, "t"), set_properties({"later": "private"})).expect(200)
    user.client.post(*request).expect_error(500, containing="The change was made")


def test_removing_the_location_of_a_namespace_needs_room_in_its_parent(realm, ns):
    user = realm.user("manage", on(ns))
    removal = (f"{namespace_path(ns)}/properties", {"removals": ["location"]})
    user.client.post(*removal).expect_error(403, containing="create on the warehouse")
    realm.grant(user.name, "create", WAREHOUSE)
    user.client.post(*removal).expect(200)


def test_a_caller_can_be_shut_out_of_a_read_only_catalog(deployment):
    realm = Realm(deployment)
    user = realm.user("read", WAREHOUSE)
    realm.admin.client.post("/management/v1/read-only", {"read-only": True}).expect(200)
    realm.log_in(user.name, user.secret)
    realm.admin.client.post(GRANTS, grant_body(user.name, "write", WAREHOUSE)).expect(503)
    realm.revoke(user.name, "read", WAREHOUSE)
    user.client.get("/management/v1/warehouses/default").expect(403)
