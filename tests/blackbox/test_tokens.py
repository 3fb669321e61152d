"""Secrets, and the tokens that they buy."""

import hashlib
import json
import re

import psycopg
import pytest

from support import backups
from support.auth import (
    CATALOG,
    EXCHANGE,
    GRANTS,
    PRINCIPALS,
    TOKENS,
    WAREHOUSE,
    Realm,
    basic,
    bearer,
    bootstrap,
    grant_body,
    log_in,
    post_form,
    unique,
)
from support.client import create_namespace, new_key
from support.daemon import run
from support.postgres import wait_until
from support.tables import ancestry, append, create_table, metadata_of, set_properties

LISTING = "/v1/namespaces"
ACCESS_TOKEN = "urn:ietf:params:oauth:token-type:access_token"


def exchange(client, headers, token, **more):
    form = {"grant_type": EXCHANGE, "subject_token": token, "subject_token_type": ACCESS_TOKEN}
    return post_form(client, headers, scope="catalog", **form | more)


def expect_oauth_error(response, status, code):
    body = response.expect(status)
    assert (set(body), body["error"]) == ({"error", "error_description"}, code)


def expect_unauthorised(response, containing=""):
    response.expect_error(401, "NotAuthorizedException", containing)
    assert response.headers["WWW-Authenticate"].startswith("Bearer")


def await_refusal(client):
    wait_until(lambda: client.get(LISTING).status == 401, "the token to stop working")


def rotate(realm, user, **body):
    path = f"{PRINCIPALS}/{user.name}/rotate"
    return realm.admin.client.post(path, {"overlap-seconds": 3600} | body).expect(200)


def test_serve_lets_no_one_in_by_default(deployment):
    deployment.auth = None
    client = deployment.start().connect()
    expect_unauthorised(client.get("/v1/config"), "A bearer token is needed")
    client.get("/readyz").expect(200)

    token = log_in(client, "admin", bootstrap(deployment.database)).expect(200)["access_token"]
    client.get("/v1/config", bearer(token)).expect(200)


def test_auth_none_warns_and_still_gives_tokens_that_count_later(deployment):
    daemon = deployment.start()
    assert daemon.logged(event="open-to-all")["level"] == "warning"
    answer = log_in(daemon.connect(), "admin", bootstrap(deployment.database)).expect(200)
    deployment.auth = "oauth"
    deployment.start().connect().get(LISTING, bearer(answer["access_token"])).expect(200)


def test_bootstrap_shows_a_secret_once_and_only_a_reset_makes_another(deployment):
    first = run("bootstrap", "--database", deployment.database)
    assert re.fullmatch("admin:iks_[0-9a-f]{64}\n", first.stdout), first
    again = run("bootstrap", "--database", deployment.database)
    assert (again.returncode, again.stdout, "--reset" in again.stderr) == (1, "", True)

    deployment.auth = None
    client = deployment.start().connect()
    old = first.stdout.strip().split(":")[1]
    client.headers = bearer(log_in(client, "admin", old).expect(200)["access_token"])
    new = bootstrap(deployment.database, "--reset")
    await_refusal(client)
    log_in(client, "admin", old).expect(401)

    # A reset also brings back an admin that was dropped.
    client.headers = bearer(log_in(client, "admin", new).expect(200)["access_token"])
    client.post(PRINCIPALS, {"name": "heir"}).expect(200)
    client.post(GRANTS, grant_body("heir", "manage", CATALOG)).expect(200)
    client.delete(f"{PRINCIPALS}/admin").expect(204)
    newest = bootstrap(deployment.database, "--reset")
    client.headers = bearer(log_in(client, "admin", newest).expect(200)["access_token"])
    client.delete(f"{PRINCIPALS}/heir").expect(204)
    assert client.get(PRINCIPALS).expect(200) == {"principals": [{"name": "admin", "roles": []}]}


def test_bootstrap_gives_no_privilege_to_a_namesake_without_a_reset(deployment):
    deployment.start().connect().post(PRINCIPALS, {"name": "admin"}).expect(200)
    result = run("bootstrap", "--database", deployment.database)
    assert (result.returncode, result.stdout, "is taken" in result.stderr) == (1, "", True)


def test_each_way_that_clients_get_a_token_works_on_another_daemon(realm):
    user = realm.user()
    client = realm.connect()
    secret = basic(user.name, user.secret)
    answers = [
        log_in(client, user.name, user.secret),
        post_form(client, secret, grant_type="client_credentials", scope="PRINCIPAL_ROLE:ALL"),
        exchange(client, bearer(user.token), user.token),
        exchange(client, secret, "expired and forgotten", requested_token_type=ACCESS_TOKEN),
    ]
    tokens = set()
    for answer in answers:
        body = answer.expect(200)
        tokens.add(body.pop("access_token"))
        usual = {"token_type": "bearer", "expires_in": 3600, "issued_token_type": ACCESS_TOKEN}
        assert (body, answer.headers["Cache-Control"]) == (usual, "no-store")
    assert len(tokens) == 4
    for token in [*tokens, user.token]:
        realm.connect(token, realm.other_daemon).get(LISTING).expect(200)


def test_a_token_outlives_a_restart(deployment):
    realm = Realm(deployment)
    realm.daemon.stop()
    realm.connect(realm.admin.token, deployment.start()).get(LISTING).expect(200)


def test_a_token_outlives_a_failover(pair, replicated):
    realm = Realm(replicated)
    pair.fail_over()
    realm.connect(realm.admin.token, replicated.start()).get(LISTING).expect(200)


def test_a_daemon_on_a_standby_gives_tokens_of_its_own(pair, replicated):
    pair.configure("synchronous_commit", "remote_apply")  # or the standby may lack the catalog
    realm = Realm(replicated)
    client = replicated.start("--read-only", database=pair.on_standby).connect()
    token = log_in(client, "admin", realm.admin.secret).expect(200)["access_token"]
    client.get(LISTING, bearer(token)).expect(200)


def test_an_expired_token_gets_401_and_is_renewed_only_with_the_secret(deployment):
    realm = Realm(deployment)
    client = deployment.start("--token-lifetime", "1ms").connect()
    token = log_in(client, "admin", realm.admin.secret).expect(200)["access_token"]
    await_refusal(realm.connect(token))

    expect_unauthorised(realm.connect(token).get(LISTING), "expired")
    expect_oauth_error(exchange(realm.connect(), bearer(token), token), 401, "invalid_client")
    renewed = exchange(realm.connect(), basic("admin", realm.admin.secret), token).expect(200)
    realm.connect(renewed["access_token"]).get(LISTING).expect(200)


def test_errors_of_the_token_route_have_the_shape_of_oauth(realm):
    user, other = realm.user(), realm.user()
    client = realm.connect()
    own = bearer(user.token)
    for response, status, code in [
        (log_in(client, user.name, other.secret), 401, "invalid_client"),
        (log_in(client, "nobody", user.secret), 401, "invalid_client"),
        (log_in(client, realm.role(), ""), 401, "invalid_client"),
        (post_form(client, own, grant_type="client_credentials"), 401, "invalid_client"),
        (post_form(client, grant_type="password"), 400, "unsupported_grant_type"),
        (client.post(TOKENS, {"grant_type": "client_credentials"}), 400, "invalid_request"),
        (client.post(TOKENS, b"grant_type=%zz"), 400, "invalid_request"),
        (post_form(client, own, grant_type=EXCHANGE), 400, "invalid_request"),
        (exchange(client, {}, user.token), 401, "invalid_client"),
        (exchange(client, own, other.token), 401, "invalid_client"),
        (exchange(client, own, "a user", actor_token=user.token), 400, "invalid_request"),
        (exchange(client, {"Authorization": "Basic !"}, user.token), 401, "invalid_client"),
    ]:
        expect_oauth_error(response, status, code)


def test_an_outage_of_the_database_is_never_a_401_or_a_404(proxy, deployment):
    realm = Realm(deployment)
    table = create_table(realm.admin.client, create_namespace(realm.admin.client))
    unseen = realm.log_in("admin", realm.admin.secret)
    daemon = deployment.start("--request-timeout", "300ms", database=proxy.url(deployment.database))
    seen = realm.connect(realm.admin.token, daemon)
    wait_until(lambda: seen.get(table).status == 200, "a first load")

    proxy.go_down()
    for client in [seen, realm.connect(unseen.token, daemon)]:
        client.get(table).expect_error(503)
        client.post(table, append(11, None, 1)).expect_error(429)
    expect_oauth_error(log_in(seen, "admin", realm.admin.secret), 503, "temporarily_unavailable")


def test_both_secrets_work_during_an_overlap_and_the_old_tokens_end_with_it(realm):
    user = realm.user()
    second = realm.log_in(user.name, rotate(realm, user)["client-secret"])
    refreshed = exchange(user.client, {}, user.token).expect(200)["access_token"]
    for client in [user.client, second.client, realm.log_in(user.name, user.secret).client]:
        client.get(LISTING).expect(200)

    realm.deployment.query(
        "UPDATE icekeel.principal SET old_secret_until = now() WHERE name = %s", [user.name]
    )
    for token in [user.token, refreshed]:
        await_refusal(realm.connect(token))
    log_in(realm.connect(), user.name, user.secret).expect(401)
    second.client.get(LISTING).expect(200)

    rotate(realm, user, **{"overlap-seconds": 0})
    expect_unauthorised(second.client.get(LISTING), "revoked")


@pytest.mark.parametrize("seconds", [-1, 2**62])
def test_an_impossible_overlap_is_refused(realm, seconds):
    user = realm.user()
    answer = realm.admin.client.post(
        f"{PRINCIPALS}/{user.name}/rotate", {"overlap-seconds": seconds}
    )
    answer.expect_error(400, containing="overlap-seconds")
    realm.log_in(user.name, user.secret)


def test_a_new_principal_of_an_old_name_inherits_nothing(realm):
    user = realm.user("manage", WAREHOUSE)
    realm.admin.client.delete(f"{PRINCIPALS}/{user.name}").expect(204)
    made = realm.admin.client.post(PRINCIPALS, {"name": user.name}).expect(200)
    expect_unauthorised(user.client.get(LISTING))
    await_refusal(realm.connect(user.token, realm.other_daemon))
    heir = realm.log_in(user.name, made["client-secret"])
    heir.client.post(LISTING, {"namespace": ["mine"]}).expect_error(403)


def test_no_secret_is_kept_and_nothing_that_is_kept_logs_in(deployment):
    realm = Realm(deployment)
    key = new_key()
    made = realm.admin.client.post(PRINCIPALS, {"name": "etl"}, key).expect(200)
    resent = realm.admin.client.post(PRINCIPALS, {"name": "etl"}, key).expect(200)
    assert resent == {"name": "etl", "client-id": "etl"}
    user = realm.log_in("etl", made["client-secret"])
    rotated = rotate(realm, user)["client-secret"]

    client = realm.connect()
    mistakes = [
        log_in(client, user.secret, user.name),
        log_in(client, user.credential, user.secret),
        client.post(TOKENS, f"grant_type=client_credentials&client_secret={rotated}%".encode()),
        post_form(client, grant_type=user.secret),
        client.get(LISTING, bearer(user.secret)),
        client.get(LISTING, bearer(user.token + "0")),
        client.get(LISTING, basic(user.name, user.secret)),
    ]
    assert {response.status for response in mistakes} == {400, 401}
    kept = deployment.everything_kept() + repr([response.body for response in mistakes])
    for secret in [realm.admin.secret, realm.admin.token, user.secret, user.token, rotated]:
        assert secret[4:] not in kept

    assert hashlib.sha256(user.token.encode()).hexdigest() in kept
    stored = "SELECT hash FROM icekeel.token UNION SELECT secret_hash FROM icekeel.principal"
    for (digest,) in deployment.query(stored):
        for guess in [digest, f"ikt_{digest}", f"iks_{digest}"]:
            client.get(LISTING, bearer(guess)).expect(401)
            assert log_in(client, "admin", guess).status in (401, 429)


def test_failures_are_throttled_while_valid_callers_at_that_address_get_in(deployment):
    realm = Realm(deployment)
    client = realm.connect()
    assert [log_in(client, "admin", "wrong").status for _ in range(20)] == [401] * 20
    throttled = wait_until(
        lambda: (answer := log_in(client, "admin", "wrong")).status == 429 and answer, "a 429"
    )
    expect_oauth_error(throttled, 429, "invalid_client")
    assert throttled.headers["Retry-After"] == "1"
    assert realm.daemon.logged(event="login-throttled")["address"] == "127.0.0.1"

    realm.log_in("admin", realm.admin.secret).client.get(LISTING).expect(200)
    # A client logs in again only after a 401.
    assert {client.get(LISTING, bearer("ikt_forgotten")).status for _ in range(3)} == {401}


def test_throttled_logins_leave_room_for_other_requests(deployment):
    realm = Realm(deployment, "--max-requests", "2")
    clients = [realm.connect() for _ in range(2)]
    wait_until(lambda: log_in(clients[0], "admin", "wrong").status == 429, "a 429")
    form = b"grant_type=client_credentials&client_id=admin&client_secret=wrong"
    for client in clients:
        before = len(realm.daemon.log())
        client.send("POST", TOKENS, form)
        wait_until(lambda before=before: len(realm.daemon.log()) > before, "the failure")
    realm.admin.client.get(LISTING).expect(200)


def test_a_token_never_passes_to_a_principal_that_gets_the_same_id(deployment, vault):
    realm = Realm(deployment)
    backups.backup(deployment, "create", vault)
    forgotten = realm.user()
    ids = "SELECT id FROM icekeel.principal ORDER BY id"
    before = deployment.query(ids)
    deployment.query("DROP SCHEMA icekeel CASCADE")
    backups.restore(deployment, vault)
    realm.user("manage", CATALOG)
    assert deployment.query(ids) == before
    expect_unauthorised(forgotten.client.get(PRINCIPALS))


def test_a_stranger_gets_no_memory_for_a_large_body(deployment):
    realm = Realm(deployment)
    before = realm.daemon.peak_memory()
    for path in [LISTING, TOKENS]:
        realm.connect().post(path, b" " * (60 << 20)).expect(401)
    assert realm.daemon.peak_memory() - before < 30 << 20

    table = create_table(realm.admin.client, create_namespace(realm.admin.client))
    realm.admin.client.post(table, set_properties({"large": "x" * (1 << 20)})).expect(200)


def after_loss(realm, user, loss, table):
    """Returns a client of the user's, on another daemon that knows of the loss."""
    if loss == "grant":
        realm.revoke(user.name, "write", WAREHOUSE)
    elif loss == "secret":
        rotate(realm, user, **{"overlap-seconds": 0})
    elif loss == "principal":
        realm.admin.client.delete(f"{PRINCIPALS}/{user.name}").expect(204)
    else:
        digest = hashlib.sha256(user.token.encode()).hexdigest()
        expire = "UPDATE icekeel.token SET expires_at = now() - interval '1s' WHERE hash = %s"
        realm.deployment.query(expire, [digest])
    client = realm.connect(user.token, realm.other_daemon)
    wait_until(lambda: client.get(table).status != 200, "the loss to show")
    return client


@pytest.mark.parametrize("loss", ["grant", "time"])
def test_a_first_try_cannot_land_after_its_resend_was_denied(realm, loss):
    admin = realm.admin.client
    table = create_table(admin, create_namespace(admin))
    user, request = realm.user("write", WAREHOUSE), (table, append(11, None, 1), new_key())
    uuid = metadata_of(admin, table)["table-uuid"]
    with psycopg.connect(realm.deployment.database) as blocker:
        blocker.execute("SELECT FROM icekeel.relation WHERE uuid = %s FOR UPDATE", [uuid])
        user.client.send("POST", *request)
        waiting = "SELECT pid FROM pg_stat_activity WHERE %s = ANY (pg_blocking_pids(pid))"
        wait_until(lambda: realm.deployment.query(waiting, [blocker.info.backend_pid]), "the swap")
        resend = after_loss(realm, user, loss, table).post(*request)
        resend.expect_error(404 if loss == "grant" else 401)
    user.client.receive().expect_error(429)
    assert ancestry(metadata_of(admin, table)) == []


@pytest.mark.parametrize("loss", ["grant", "secret", "principal", "time"])
@pytest.mark.parametrize("headers", [dict, new_key], ids=["no key", "key"])
def test_the_resend_of_a_commit_that_landed_is_not_refused_after_a_loss(realm, loss, headers):
    """After a 401, 403 or 404 the engine would delete the files of a live snapshot."""
    admin = realm.admin.client
    table = create_table(admin, create_namespace(admin))
    user = realm.user("write", WAREHOUSE)
    landed, key = json.dumps(append(11, None, 1)).encode(), headers()
    user.client.post(table, landed, key).expect(200)

    client = after_loss(realm, user, loss, table)
    error = client.post(table, landed, key).expect_error(500, "CommitStateUnknownException")
    assert "The change was made" in error["message"]
    client.post(table, append(22, 11, 2), headers()).expect_error(404 if loss == "grant" else 401)
    assert ancestry(metadata_of(admin, table)) == [11]


def test_one_caller_cannot_replay_the_request_of_another(realm):
    body, key = {"namespace": [unique("keyed")]}, new_key()
    realm.admin.client.post(LISTING, body, key).expect(200)
    other = realm.user("create", WAREHOUSE)
    other.client.post(LISTING, body, key).expect_error(400, containing="different request")


def test_expired_tokens_are_pruned(deployment):
    realm = Realm(deployment, "--idempotency-lifetime", "50ms")
    brief = deployment.start("--token-lifetime", "1ms").connect()
    log_in(brief, "admin", realm.admin.secret).expect(200)
    count = "SELECT count(*) FROM icekeel.token"
    wait_until(lambda: deployment.query(count) == [(1,)], "the pruning")
    realm.admin.client.get(LISTING).expect(200)
