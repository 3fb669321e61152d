"""Schemathesis sends requests that fit the files of openapi/, and requests that do not. No answer
may be a 5xx, or lie outside its document. `make fuzz-api` runs this in its sandbox."""

import os
import socket
from collections import Counter
from contextlib import closing

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from fuzz.api.scene import OPTIONS, REAL_IN_PATHS, Scene
from support.auth import bearer, secured
from support.daemon import REPOSITORY
from support.postgres import Postgres

EXAMPLES = int(os.environ.get("EXAMPLES") or 100)
SEED = int(os.environ.get("SEED") or 1)
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]
# Every request has the admin's token, or a third of them would end at a 401.
CONFIG = schemathesis.Config.from_dict(
    {"seed": SEED, "generation": {"with-security-parameters": False}}
)
DOCUMENTS = {
    file.stem: schemathesis.openapi.from_path(file, config=CONFIG)
    for file in sorted((REPOSITORY / "openapi").glob("*.yaml"))
}
READS = [
    result.ok()
    for document in DOCUMENTS.values()
    for result in document.get_all_operations()
    if result.ok().method.upper() == "GET"
]


@pytest.fixture(scope="session")
def postgres():
    is_confined = not os.access(REPOSITORY, os.W_OK) and socket.if_nameindex() == [(1, "lo")]
    assert is_confined, "This must run in sandbox.sh; use make fuzz-api"
    with closing(Postgres()) as server:
        yield server


class Trial:
    """One operation's requests, on a catalog of their own."""

    def __init__(self, realm):
        self.realm = realm
        self.scene = Scene(realm, SEED)
        self.statuses = Counter()

    def send(self, case):
        headers = bearer(self.realm.admin.token)
        response = case.call(self.realm.daemon.uri, headers=headers)
        case.validate_response(response, checks=CHECKS, headers=headers)
        return response.status_code

    def try_case(self, case):
        scene, values = self.scene, self.scene.values()
        operation = case.operation.definition.raw["operationId"]
        names = scene.path_values(operation)
        case.path_parameters = scene.pinned(case.path_parameters, names, REAL_IN_PATHS)
        case.query = scene.pinned(case.query, values)
        case.body = scene.completed(operation, scene.pinned(case.body, values))
        status = self.send(case)
        self.statuses[status] += 1
        if status < 300 and case.method.upper() not in ("GET", "HEAD"):
            scene.restore()

    def read_everything(self):
        """Odd things that the requests have stored must not spoil another route's answer."""
        real = {name: values[0] for name, values in self.scene.path_values(None).items()}
        real["text"] = "e"
        for operation in READS:
            names = {each.name: real[each.name] for each in operation.path_parameters}
            query = {each.name: real[each.name] for each in operation.query if each.is_required}
            self.send(operation.Case(path_parameters=names, query=query))


@pytest.fixture
def trial(postgres, tmp_path, capsys, request):
    with secured(postgres, tmp_path, *OPTIONS) as realm:
        trial = Trial(realm)
        yield trial
        with capsys.disabled():
            print(
                "", request.node.name.split("[", 2)[-1][:-1], dict(sorted(trial.statuses.items()))
            )
        assert trial.statuses.keys() - {401, 404}, "No request got through"
        trial.read_everything()


@schemathesis.pytest.parametrize(**DOCUMENTS)
@settings(
    max_examples=EXAMPLES,
    deadline=None,
    database=None,
    # A request changes the catalog, so a simpler one would not meet the same state.
    phases=[Phase.explicit, Phase.generate],
    suppress_health_check=list(HealthCheck),
)
def test_answers_fit_the_document(case, trial):
    trial.try_case(case)
