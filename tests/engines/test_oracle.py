"""Random commits go both to the server and to the Java library, which must agree.

ICEKEEL_ORACLE_SEED picks another first seed, for a wider search or to repeat a failure.
"""

import json
import os

import pytest

from support.daemon import Deployment
from support.departures import documented_departures
from support.java import run_java

SEEDS = 300

COMMON_ACTIONS = [
    "create",
    "assign-uuid",
    "upgrade-format-version",
    "add-schema",
    "set-location",
    "set-properties",
    "remove-properties",
]
TABLE_ACTIONS = [
    "set-current-schema",
    "remove-schemas",
    "add-spec",
    "set-default-spec",
    "remove-partition-specs",
    "add-sort-order",
    "set-default-sort-order",
    "add-snapshot",
    "remove-snapshots",
    "set-snapshot-ref",
    "remove-snapshot-ref",
    "set-statistics",
    "remove-statistics",
    "set-partition-statistics",
    "remove-partition-statistics",
    "add-encryption-key",
    "remove-encryption-key",
]
VIEW_ACTIONS = ["add-view-version", "set-current-view-version"]
TABLE_REQUIREMENTS = [
    "assert-create",
    "assert-table-uuid",
    "assert-ref-snapshot-id",
    "assert-last-assigned-field-id",
    "assert-current-schema-id",
    "assert-last-assigned-partition-id",
    "assert-default-spec-id",
    "assert-default-sort-order-id",
]


@pytest.fixture(scope="module")
def tally(postgres, tmp_path_factory):
    """What a run without any disagreement covered."""
    folder = tmp_path_factory.mktemp("oracle")
    (folder / "allowed").mkdir()
    first_seed = os.environ.get("ICEKEEL_ORACLE_SEED", "1")
    with Deployment(postgres, folder) as deployment:
        daemon = deployment.start("--allow-location", f"file:{folder}/allowed")
        arguments = (daemon.uri, folder, first_seed, SEEDS)
        result = run_java("icekeel.oracle.Oracle", *arguments, folder=folder)
    if result.returncode != 0:
        pytest.fail(result.stderr, pytrace=False)
    return json.loads(result.stdout)


def seldom(tally, subjects, status, at_least):
    """The subjects that got `status` fewer than `at_least` times."""
    counts = {name: tally["statuses"].get(name, {}).get(status, 0) for name in subjects}
    return {name: count for name, count in counts.items() if count < at_least}


def test_server_and_java_agree(tally, capsys):
    statuses = tally["statuses"]
    with capsys.disabled():
        print(f"\noracle: answers {statuses['requests']}, {statuses['files']['200']} files read")
    assert not seldom(tally, ["files", "requests"], "200", 2000)
    assert not seldom(tally, ["requests"], "400", 500)
    assert not seldom(tally, ["requests"], "409", 100)
    assert not seldom(tally, [f"table of version {version}" for version in (1, 2, 3)], "200", 10)
    assert not seldom(tally, ["table whose clock advanced"], "200", 50)


def test_every_action_was_accepted_and_refused(tally):
    actions = [f"table {action}" for action in COMMON_ACTIONS + TABLE_ACTIONS]
    actions += [f"view {action}" for action in COMMON_ACTIONS + VIEW_ACTIONS]
    assert not seldom(tally, actions, "200", 20)
    assert not seldom(tally, actions, "400", 5)


def test_every_requirement_held_and_failed(tally):
    requirements = [f"table {name}" for name in TABLE_REQUIREMENTS] + ["view assert-view-uuid"]
    assert not seldom(tally, requirements, "200", 20)
    assert not seldom(tally, requirements, "409", 3)


def test_every_departure_arose_and_is_documented(tally):
    assert documented_departures("Departures from Java") == sorted(tally["departures"])
    assert [name for name, count in tally["departures"].items() if count == 0] == []
