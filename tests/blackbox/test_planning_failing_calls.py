"""Each allocation and each file call of a plan fails in turn, as in test_failing_calls.py."""

import itertools

import pytest

from support.client import create_namespace
from support.disk import preload
from support.metrics import scrape_until
from support.scans import BY_REGION, SCHEMA, where, write_snapshot
from support.tables import append, create_table, metadata_of

REQUEST = {
    "filter": where("eq", "REGION", "north"),
    "case-sensitive": False,
    "stats-fields": ["id"],
}


def new_plan_path(client):
    """Of a table whose manifests no daemon has cached."""
    fields = {"schema": SCHEMA, "partition-spec": BY_REGION}
    table = create_table(client, create_namespace(client), **fields)
    listing, _ = write_snapshot(metadata_of(client, table)["location"])
    client.post(table, append(1, None, 1, fields={"manifest-list": listing})).expect(200)
    return f"{table}/plan"


@pytest.mark.large
def test_a_plan_is_whole_or_refused_and_leaves_the_cache_true(deployment, tmp_path):
    failures = tmp_path / "failed-calls"
    failures.touch()
    variables = preload(tmp_path, "fail_call") | {"FAILED_CALLS": str(failures)}
    victim, witness = deployment.start(**variables).connect(), deployment.start().connect()

    for kind, refusal in [("memory", 429), ("storage", 503)]:
        statuses = set()
        for number in itertools.count(1):
            path, failed_before = new_plan_path(victim), failures.stat().st_size
            wanted = witness.post(path, REQUEST).expect(200)
            assert len(wanted["file-scan-tasks"]) == 3
            try:
                answer = victim.request(
                    "POST", path, REQUEST, {"X-Fail": f"{kind} {number} {number}"}
                )
                statuses.add(answer.status)
                assert answer.status == refusal or answer.json == wanted, (kind, number)
            except ConnectionError:  # there was no memory to begin with
                victim.close()
            assert victim.post(path, REQUEST).expect(200) == wanted, (kind, number)
            if failures.stat().st_size == failed_before:
                break
        assert statuses == {200, refusal}
    scrape_until(victim, request_memory_bytes=0)
