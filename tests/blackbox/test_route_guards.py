"""Every route of the daemon's own table, tried with every kind of bad token and too few grants."""

import re
from contextlib import closing

import pytest

from support.auth import CATALOG, TOKENS, WAREHOUSE, bearer, log_in, on, secured
from support.client import create_namespace
from support.oidc import Provider
from support.postgres import wait_until
from support.route_cases import CASES
from support.tour import TOUR_OPTIONS

OPEN_ROUTES = {"GET /healthz", "GET /readyz", "GET /ui", "GET /ui/{file}", f"POST {TOKENS}"}
FALLING_SHORT = {
    "see": None,
    "read": "create",
    "write": "read,create",
    "create": "read,write",
    "manage": "read,write,create",
}


@pytest.fixture(scope="module")
def provider():
    with closing(Provider()) as provider:
        yield provider


@pytest.fixture(scope="module")
def realm(postgres, tmp_path_factory, provider):
    options = [*provider.options, *TOUR_OPTIONS]
    with secured(postgres, tmp_path_factory.mktemp("guards"), *options) as realm:
        yield realm


@pytest.fixture(scope="module")
def routes(realm):
    listed = realm.admin.client.get("/management/v1/routes").expect(200)["routes"]
    return {f"{route['method']} {route['path']}": route for route in listed}


@pytest.fixture(scope="module")
def bad_tokens(realm, provider, postgres, tmp_path_factory):
    """Each would be an admin's, but for its one fault."""
    roles = [realm.role("manage", CATALOG)]
    realm.connect(provider.token(roles=roles)).get("/management/v1/roles").expect(200)
    brief = realm.deployment.start("--token-lifetime", "1ms").connect()
    expired = log_in(brief, "admin", realm.admin.secret).expect(200)["access_token"]
    wait_until(lambda: brief.get("/v1/config", bearer(expired)).status == 401, "the expiry")
    good = realm.admin.token
    with secured(postgres, tmp_path_factory.mktemp("elsewhere")) as elsewhere:
        return {
            "anonymous": None,
            "expired": expired,
            "forged": good[:-1] + ("1" if good.endswith("0") else "0"),
            "of another catalog": elsewhere.admin.token,
            "external, expired": provider.expired_token(roles=roles),
            "external, forged": provider.forged_token(roles=roles),
            "external, wrong audience": provider.wrong_audience_token(roles=roles),
        }


def changes(realm):
    return realm.deployment.query("SELECT count(*) FROM icekeel.change_log")


def test_every_route_has_a_case(routes):
    assert routes.keys() == CASES.keys()
    assert {name for name, route in routes.items() if route["on"] == "anyone"} == OPEN_ROUTES


def test_no_route_takes_a_bad_token(realm, routes, bad_tokens):
    before, statuses = changes(realm), {}
    for number, name in enumerate(routes.keys() - OPEN_ROUTES, 2):
        client = realm.connect()
        client.connection.source_address = (f"127.0.0.{number}", 0)  # or it would be slowed down
        path = re.sub("{.*?}", "default", routes[name]["path"])
        for fault, token in bad_tokens.items():
            response = client.request(routes[name]["method"], path, {}, token and bearer(token))
            statuses[name, fault] = response.status
    assert statuses == dict.fromkeys(statuses, 401)
    assert changes(realm) == before


def user_with(realm, grants):
    user = realm.user()
    for privileges, target in grants:
        grantable = set(privileges.replace("see", "read").split(",") if privileges else [])
        if "name" in target:
            grantable -= {"create"}
        if grantable:
            realm.grant(user.name, ",".join(grantable), target)
    return user


def too_few(needs):
    """None at all; and for each need, all the others and the most that falls short of it."""
    yield []
    for index, (privilege, target) in enumerate(needs):
        others = needs[:index] + needs[index + 1 :]
        yield [*others, (FALLING_SHORT[privilege], target)]
        if target == CATALOG:
            yield [("manage", WAREHOUSE)]


@pytest.mark.parametrize("name", CASES)
def test_a_route_needs_its_grants_and_no_more(realm, routes, name):
    case = CASES[name](realm, create_namespace(realm.admin.client))
    method = routes[name]["method"]
    first_need = case.needs[0][0] if case.needs else "none"
    assert routes[name]["privilege"] == (case.declares or first_need)

    neighbour = ("manage", on(create_namespace(realm.admin.client)))
    for grants in too_few(case.needs) if case.needs else []:
        user = user_with(realm, [neighbour, *grants])
        before = changes(realm)
        response = user.client.request(method, case.path, case.body)
        assert changes(realm) == before, grants
        if case.shows and response.status == 200:
            assert case.shows not in response.body.decode(), grants
        else:
            assert response.status in (403, 404), (grants, response.body)
            realm.daemon.logged(event="denied", request_id=response.headers["X-Request-Id"])

    user = user_with(realm, case.needs)
    response = user.client.request(method, case.path, case.body)
    assert response.status == case.status, response.body
    assert (case.shows or "") in response.body.decode()
    assert {row["principal"] for row in realm.deployment.changes(response)} <= {user.name}
