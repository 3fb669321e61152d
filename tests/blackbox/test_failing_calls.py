"""Each allocation and each storage call of a commit fails in turn, and the answer stays true.

Under AddressSanitizer every piece of an arena is an allocation of its own, and a daemon that has
leaked ends with a status that fails the test.
"""

import itertools
import json
import re
from contextlib import suppress
from pathlib import Path

import pytest

from support.auth import Realm
from support.client import create_namespace, new_key
from support.disk import preload
from support.metrics import scrape_until
from support.mutations import MUTATIONS, Mutation
from support.s3_proxy import lose_answer, refuse
from support.storage import Folder
from support.tables import (
    SCHEMA,
    append,
    commit,
    create_table,
    set_ref,
    table_path,
    update,
)

NO_CACHE = ("--cache-size", "1")
FOR_EVER = 10**9


def evolve(client, namespace):
    """Updates of many kinds, on a table whose files are compressed."""
    codec = {"write.metadata.compression-codec": "gzip"}
    table = create_table(client, namespace, properties=codec)
    column = {"id": 3, "name": "price", "type": "decimal(9, 2)", "required": False}
    source = {"source-id": 1, "transform": "bucket[4]"}
    sorting = source | {"direction": "asc", "null-order": "nulls-last"}
    body = commit(
        update("add-schema", "schema", SCHEMA | {"fields": [*SCHEMA["fields"], column]}),
        update("set-current-schema", "schema-id", -1),
        update("add-spec", "spec", {"fields": [source | {"name": "part"}]}),
        update("add-sort-order", "sort-order", {"order-id": 1, "fields": [sorting]}),
        *append(11, None, 1)["updates"],
        set_ref("first", 11, "tag"),
        update("set-properties", "updates", {"team": "web"}),
    )
    return Mutation(200, "POST", table, body)


CHANGES = {name: MUTATIONS[name] for name in ["append", "create_table", "commit_to_two"]}
CHANGES["evolve"] = evolve


class Trial:
    """A request that is ready to be sent, and the tables that it changes."""

    def __init__(self, client, name):
        namespace = create_namespace(client)
        self.request = CHANGES[name](client, namespace)
        names = "ab" if name == "commit_to_two" else "t"
        self.paths = [table_path(namespace, name) for name in names]
        self.before = self.look(client)

    def look(self, client):
        answers = [client.get(path) for path in self.paths]
        assert {answer.status for answer in answers} <= {200, 404}, answers
        return [answer.body for answer in answers]


def gist(tables):
    """Without the ids, names and times that differ from one trial to the next."""
    return re.sub(rb"[0-9a-f]{8}-[0-9a-f-]{27}|ns_\w{12}|\b\d{13}\b", b"", b"".join(tables))


def sweep(victim, witness, name, send_failing):
    """`send_failing(request, n)` fails call n. It gives the status, and whether there was such a
    call. Returns the statuses that were seen."""
    trial = Trial(victim, name)
    trial.request.send(victim).expect(trial.request.status)
    wanted, statuses, trial = gist(trial.look(witness)), set(), None

    for number in itertools.count(1):
        trial = trial or Trial(victim, name)
        status, has_failed = send_failing(trial.request, number)
        statuses.add(status)
        after, story = trial.look(witness), f"call {number} gave {status}"
        if after == trial.before:
            assert status in (429, 500, None) or (status, name) == (503, "create_table"), story
        else:
            assert status in (trial.request.status, 500, None), story
            assert gist(after) == wanted and trial.look(victim) == after, story
            trial = None
        if not has_failed:
            assert status in (200, 204) and number > 1, story
            return statuses


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return preload(tmp_path_factory.mktemp("library"), "fail_call")


class Rig:
    """Two daemons, of which the victim fails the calls that a request's header names."""

    def __init__(self, deployment, library, *options, secured=False):
        self.deployment = deployment
        self.failures = deployment.folder / "failed-calls"
        self.failures.touch()
        variables = library | {"FAILED_CALLS": str(self.failures)}
        if secured:
            realm = Realm(deployment, *options, **variables)
            self.daemon, self.victim = realm.daemon, realm.admin.client
            self.witness = realm.connect(realm.admin.token, deployment.start())
        else:
            self.daemon = deployment.start(*options, **variables)
            self.victim, self.witness = self.daemon.connect(), deployment.start().connect()

    def sweep(self, name, kind, count=1, keyed=False):
        """`count` calls in a row fail."""

        def send_failing(request, number):
            failures = self.failures.stat().st_size
            headers = {"X-Fail": f"{kind} {number} {number + count - 1}"}
            try:
                response = request.send(self.victim, headers | (new_key() if keyed else {}))
            except ConnectionError:  # there was no memory to begin or to answer with
                self.victim.close()
                response = None
            if response and response.body:
                assert json.loads(response.body)
            return response and response.status, self.failures.stat().st_size > failures

        statuses = sweep(self.victim, self.witness, name, send_failing)
        self.assert_nothing_is_held()
        return statuses

    def assert_nothing_is_held(self):
        scrape_until(self.victim, request_memory_bytes=0)
        for descriptor in Path(f"/proc/{self.daemon.process.pid}/fd").iterdir():
            with suppress(FileNotFoundError):  # closed meanwhile
                assert not descriptor.readlink().is_relative_to(self.deployment.warehouse)


def strays(deployment, storage):
    """The metadata files that no change has named."""
    log = str(deployment.query("SELECT c::text FROM icekeel.change_log c"))
    named = set(re.findall(r"[\w.-]+\.metadata\.json", log))
    files = {file.rsplit("/", 1)[1] for file in storage.files(storage.root)}
    return files - named - {".icekeel-catalog"}


@pytest.mark.parametrize("name", CHANGES)
def test_each_allocation_fails(deployment, library, name):
    rig = Rig(
        deployment, library, *(NO_CACHE if name == "append" else ()), secured=name == "append"
    )
    assert 429 in rig.sweep(name, "memory", keyed=name != "append")
    assert strays(deployment, Folder(deployment.warehouse)) == set()


def test_memory_runs_out_at_each_allocation(deployment, library):
    assert 429 in Rig(deployment, library).sweep("append", "memory", FOR_EVER)


def test_each_allocation_of_a_library_fails(deployment, library):
    assert 429 in Rig(deployment, library).sweep("evolve", "library-memory")
    assert strays(deployment, Folder(deployment.warehouse)) == set()


@pytest.mark.parametrize("name", ["append", pytest.param("create_table", marks=pytest.mark.large)])
def test_each_allocation_fails_on_s3(on_bucket, bucket, library, name):
    on_bucket.options = bucket.options
    assert 429 in Rig(on_bucket, library).sweep(name, "memory")
    assert strays(on_bucket, bucket) == set()


def test_each_call_to_a_disk_fails(deployment, library):
    rig = Rig(deployment, library, *NO_CACHE)
    for name in ["append", "create_table", "commit_to_two"]:
        assert rig.sweep(name, "storage") - {200, 204} in ({429}, {503})
    assert strays(deployment, Folder(deployment.warehouse)) == set()
    assert rig.sweep("commit_to_two", "storage", FOR_EVER) == {204, 429}


@pytest.mark.large
def test_each_call_to_s3_fails(on_bucket, bucket, store):
    on_bucket.options = bucket.options
    victim, witness = on_bucket.start(*NO_CACHE).connect(), on_bucket.start().connect()

    def failing_with(fault):
        def send_failing(request, number):
            calls = itertools.count(1)
            for operation in ["read", "write", "delete"]:
                store.on(operation, lambda c: fault(c) if next(calls) == number else c.forward())
            status = request.send(victim).status
            store.heal()
            return status, next(calls) > number

        return send_failing

    for name in ["append", "create_table", "commit_to_two"]:
        refused = sweep(victim, witness, name, failing_with(refuse(403, "AccessDenied")))
        assert refused - {200, 204} in ({429}, {503})
        assert sweep(victim, witness, name, failing_with(lose_answer)) <= {200, 204}
    assert strays(on_bucket, bucket) == set()
