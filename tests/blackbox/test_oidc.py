"""The access tokens of an OpenID Connect provider, which a mock plays."""

import json
import time
import uuid
from contextlib import closing

import jwt
import pytest
from pyiceberg.catalog.rest import RestCatalog

from support.auth import EXCHANGE, WAREHOUSE, Realm, bearer, bootstrap, post_form
from support.certificates import Authority
from support.client import Response
from support.daemon import run
from support.oidc import Key, Provider, base64url
from support.postgres import wait_until

OFTEN = ("--oidc-key-refresh", "100ms")
AWAY = Response(503, {}, b"")


def present(daemon, token):
    """Asks for what any known caller may have."""
    with closing(daemon.connect()) as client:
        return client.get("/v1/config", bearer(token))


def await_status(daemon, token, status):
    wait_until(lambda: present(daemon, token).status == status, status, interval=0.1)


def await_whole_fetch(provider):
    """Fetches go one at a time, so the first has had its effect when the second has begun."""
    enough = provider.key_fetches + 2
    wait_until(lambda: provider.key_fetches >= enough, "the keys to be fetched")


@pytest.fixture
def secured(deployment):
    """A deployment whose daemons check their callers. It has none yet."""
    deployment.auth = None
    bootstrap(deployment.database)
    return deployment


@pytest.fixture
def provider():
    with closing(Provider()) as provider:
        yield provider


@pytest.fixture
def stranger():
    """A provider that no daemon trusts."""
    with closing(Provider()) as provider:
        yield provider


def test_both_algorithms_pass(secured, provider):
    provider.rotate("ES256")
    daemon = secured.start(*provider.options)
    for key in provider.keys:
        present(daemon, provider.token(key)).expect(200)
        present(daemon, provider.token(key, header={"kid": None})).expect(200)
    assert daemon.logged(event="oidc-keys")["usable"].split() == [k.id for k in provider.keys]
    assert provider.key_fetches == 1


def test_claims_may_take_every_lawful_form(secured, provider):
    daemon = secured.start(*provider.options)
    now = time.time()
    for claims in [
        {"aud": ["account", provider.claims()["aud"]]},
        {"exp": now + 3600.5, "nbf": now + 30.5},
        {"exp": 10**30},
        {"roles": [str(uuid.uuid4()) for _ in range(400)]},
    ]:
        present(daemon, provider.token(**claims)).expect(200)


@pytest.mark.parametrize(
    ("claim", "holding"),
    [
        ("roles", lambda names: {"roles": names}),
        ("scope", lambda names: {"scope": " ".join(names)}),
        ("realm_access.roles", lambda names: {"realm_access": {"roles": names}}),
        ("https://example.com/roles", lambda names: {"https://example.com/roles": names}),
    ],
)
def test_the_roles_claim_gives_the_roles_grants(deployment, provider, claim, holding):
    def create(token):
        return realm.connect(token).post("/v1/namespaces", {"namespace": ["sales"]})

    realm = Realm(deployment, *provider.options, "--oidc-roles-claim", claim)
    role = realm.role("create", WAREHOUSE)
    create(provider.token(groups=[role])).expect_error(403)
    create(provider.token(**holding(["unknown"]))).expect_error(403)
    create(provider.token(**holding(["unknown", role]))).expect(200)


def test_a_token_cannot_pass_for_a_principal(deployment, provider):
    realm = Realm(deployment, *provider.options)
    name = realm.user("create", WAREHOUSE).name
    client = realm.connect(provider.token(sub=name, roles=[name]))
    client.post("/v1/namespaces", {"namespace": ["sales"]}).expect_error(403)


def test_a_token_cannot_be_exchanged_for_one_that_outlives_it(secured, provider):
    client, token = secured.start(*provider.options).connect(), provider.token()
    answer = post_form(client, bearer(token), grant_type=EXCHANGE, subject_token=token)
    assert answer.expect(400)["error"] == "invalid_grant"


def test_the_change_log_has_the_name_claim(deployment, provider):
    realm = Realm(deployment, *provider.options, "--oidc-name-claim", "email")
    token = provider.token(email="zoë@example.com", roles=[realm.role("create", WAREHOUSE)])
    response = realm.connect(token).post("/v1/namespaces", {"namespace": ["sales"]})
    response.expect(200)
    assert {row["principal"] for row in deployment.changes(response)} == {"oidc:zoë@example.com"}


def test_pyiceberg_logs_in_at_the_provider(deployment, provider):
    realm = Realm(deployment, *provider.options)
    provider.login_roles = [realm.role("read,create", WAREHOUSE)]
    login = {"oauth2-server-uri": f"{provider.uri}/token", "credential": "client:secret"}
    catalog = RestCatalog("lake", uri=realm.daemon.uri, **login)
    catalog.create_namespace("sales")
    assert catalog.list_namespaces() == [("sales",)]


REFUSED = {
    "expired": (Provider.expired_token, "expired"),
    "forged": (Provider.forged_token, "signature is wrong"),
    "audience": (Provider.wrong_audience_token, "audience"),
    "issuer": (lambda p: p.token(iss=p.issuer + "/"), "issuer"),
    "early": (lambda p: p.token(nbf=time.time() + 3600), "not valid yet"),
    "endless": (lambda p: p.token(exp=None), "exp"),
    "nameless": (lambda p: p.token(sub=None), "sub"),
    "none": (lambda p: jwt.encode(p.claims(), None, "none"), "RS256 or ES256"),
    "hmac": (lambda p: jwt.encode(p.claims(), p.keys[0].jwk["n"], "HS256"), "RS256 or ES256"),
    "mislabelled": (lambda p: p.token(header={"alg": "ES256"}), "any ES256 key"),
    "crit": (lambda p: p.token(header={"crit": ["x"], "x": 1}), "crit"),
    "padded": (lambda p: p.token() + "==", "base64url"),
    "large": (lambda p: p.token(filler="x" * 19000), "over 24576 bytes"),
    "twice": (
        lambda p: p.keys[0].sign('{"alg":"RS256"}', json.dumps(p.claims())[:-1] + ',"sub":"bob"}'),
        "unique members",
    ),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_bad_token_is_refused_and_not_repeated(secured, provider, case):
    mint, reason = REFUSED[case]
    daemon = secured.start(*provider.options)
    token = mint(provider)
    response = present(daemon, token)
    response.expect_error(401, "NotAuthorizedException", reason)
    daemon.stop()
    told = response.body.decode() + daemon.log_path.read_text()
    assert not [part for part in token.split(".") if part and part in told]


def test_a_payload_cannot_be_swapped(secured, provider):
    daemon = secured.start(*provider.options)
    token = provider.token()
    present(daemon, token).expect(200)
    header, _, signature = token.split(".")
    payload = base64url(json.dumps(provider.claims(sub="bob")).encode())
    present(daemon, f"{header}.{payload}.{signature}").expect_error(401, containing="signature")


def test_a_token_cannot_bring_its_own_key(secured, provider, stranger):
    daemon = secured.start(*provider.options)
    [key] = stranger.keys
    place = f"{stranger.uri}/keys"
    for header in [{"jwk": key.jwk}, {"jku": place}, {"x5u": place}, {"kid": place}]:
        present(daemon, provider.token(key, header)).expect_error(401, containing="any RS256 key")
    present(daemon, stranger.token()).expect_error(401)
    assert stranger.requests == []


@pytest.mark.filterwarnings("ignore:.*RSA key")
def test_unfit_keys_are_skipped(secured, provider):
    [good] = provider.keys
    unfit = [Key(bits=1024), Key(use="enc"), Key(alg="RSA-OAEP"), Key("ES256", crv="P-384")]
    provider.keys = [*unfit, good]
    daemon = secured.start(*provider.options)
    present(daemon, provider.token(good)).expect(200)
    for key in unfit:
        present(daemon, provider.token(key)).expect_error(401, containing="key of the provider")


@pytest.mark.parametrize("header", [{}, {"kid": None}])
def test_a_new_key_works_at_once(secured, provider, header):
    daemon = secured.start(*provider.options)
    [old] = provider.keys
    provider.rotate()
    present(daemon, provider.token(header=header)).expect(200)
    present(daemon, provider.token(old)).expect(200)
    assert provider.key_fetches == 2


@pytest.mark.parametrize("replaced", [True, False])
def test_a_withdrawn_key_stops_working(secured, provider, replaced):
    daemon = secured.start(*provider.options, *OFTEN)
    used, unused = provider.token(), provider.token()
    present(daemon, used).expect(200)
    provider.keys = [Key()] if replaced else []
    await_whole_fetch(provider)
    present(daemon, unused).expect_error(401, containing="key of the provider")
    await_status(daemon, used, 401)


def test_unknown_keys_do_not_hammer_the_provider(secured, provider):
    daemon = secured.start(*provider.options)
    began = time.monotonic()
    for number in range(10):
        present(daemon, provider.token(header={"kid": f"k{number}"})).expect_error(401)
    pauses = (time.monotonic() - began) // 5
    assert 2 <= provider.key_fetches <= 2 + pauses

    provider.rotate()
    await_status(daemon, provider.token(), 200)


def test_a_slow_fetch_is_shared_and_holds_up_no_known_key(secured, provider):
    daemon = secured.start(*provider.options)
    known = provider.token()
    provider.rotate()
    provider.answering.clear()
    clients = [daemon.connect() for _ in range(20)]
    for client in clients:
        client.send("GET", "/v1/config", headers=bearer(provider.token()))

    # One fetches and 16 wait, so three are turned away.
    wait_until(lambda: sum(client.has_answer() for client in clients) >= 3, "refusals")
    present(daemon, known).expect(200)
    provider.answering.set()
    assert sorted(client.receive().status for client in clients) == [200] * 17 + [503] * 3
    assert provider.key_fetches == 2


def test_a_provider_that_never_answers_is_given_up(secured, provider):
    daemon = secured.start(*provider.options)
    provider.answering.clear()
    present(daemon, provider.token(Key())).expect_error(503, containing="identity provider")
    assert "timed out" in daemon.logged(event="oidc-keys-unavailable")["error"]


@pytest.mark.parametrize(
    ("answer", "complaint"),
    [
        (AWAY, "status is 503"),
        (Response(302, {"Location": "/elsewhere"}, b""), "status is 302"),
        (Response(200, {}, b"<html>"), "not valid JSON"),
        (Response(200, {}, b'{"error": "busy"}'), "no array of keys"),
        (Response(200, {}, b'{"keys": []}' + b" " * 300_000), "over 262144 bytes"),
    ],
)
def test_the_last_keys_outlast_an_outage(secured, provider, answer, complaint):
    daemon = secured.start(*provider.options, *OFTEN)
    provider.key_response = answer
    await_whole_fetch(provider)
    assert complaint in daemon.logged(event="oidc-keys-unavailable")["error"]
    present(daemon, provider.token()).expect(200)
    present(daemon, provider.forged_token()).expect_error(401)

    provider.rotate()
    present(daemon, provider.token()).expect_error(503, containing="identity provider")
    provider.key_response = None
    await_status(daemon, provider.token(), 200)
    assert "/elsewhere" not in provider.requests


def test_a_daemon_starts_while_the_provider_is_away(secured, provider):
    provider.outage = AWAY
    daemon = secured.start(*provider.options, *OFTEN)
    present(daemon, provider.token()).expect_error(503, "ServiceUnavailableException")
    provider.outage = None
    daemon.logged(event="oidc-keys", usable=provider.keys[0].id)
    present(daemon, provider.token()).expect(200)


@pytest.mark.parametrize("path", ["", "/", "/tenant/", "/tenant/v2.0"])
def test_an_issuer_may_end_in_a_slash(secured, path):
    with closing(Provider(path)) as provider:
        present(secured.start(*provider.options), provider.token()).expect(200)


def test_a_provider_on_https_must_be_trusted(secured, tmp_path):
    authority = Authority(tmp_path)
    trusting = ("--oidc-ca-file", authority.ca_file)
    for names, options, status in [
        ("IP:127.0.0.1", trusting, 200),
        ("IP:127.0.0.1", (), 503),
        ("DNS:other.example", trusting, 503),
    ]:
        with closing(Provider(tls=authority.issue(names).server_context())) as provider:
            present(secured.start(*provider.options, *options), provider.token()).expect(status)
            assert bool(provider.requests) == (status == 200)


def test_a_wrong_set_up_is_refused(secured, provider, tmp_path):
    def refusal(issuer, *more, audience=("--oidc-audience", "lake")):
        options = ["--listen", "127.0.0.1:0", "--oidc-issuer", issuer, *audience, *more]
        result = run(*secured.serve_arguments(), *options)
        assert result.returncode == 2, result.stderr
        return result.stderr

    # This is still the mock, in a spelling that does not count as loopback.
    elsewhere = provider.uri.replace("127.0.0.1", "127.1")
    assert "needs --oidc-audience" in refusal(provider.issuer, audience=())
    assert "must start with https://" in refusal(elsewhere)
    assert "--oidc-ca-file" in refusal(provider.issuer, "--oidc-ca-file", tmp_path / "absent")
    assert provider.requests == []

    assert f"calls itself '{provider.issuer}'" in refusal(provider.issuer + "/")
    provider.discovery = {"jwks_uri": f"{elsewhere}/keys"}
    assert "jwks_uri must start with https://" in refusal(provider.issuer)
    assert provider.key_fetches == 0
