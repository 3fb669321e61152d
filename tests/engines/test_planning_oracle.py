"""Random scans are planned both by the server and by the Java library, which must agree.

ICEKEEL_ORACLE_SEED picks another first seed, for a wider search or to repeat a failure.
"""

import json
import os

import pytest

from support.daemon import Deployment
from support.departures import documented_departures
from support.java import run_java

FIRST_SEED = 127  # from here, the rarest departures arise too
SEEDS = 48

# Each is a prefix, the kinds of case under it, and how often each must arise.
WANTED = [
    ("", "scans, files kept, files dropped", 1500),
    ("version", "1, 2, 3", 5),
    ("codec", "gzip, zstd, snappy, uncompressed", 5),
    ("", "append, overwrite, compact, rewrite manifests, row delta", 10),
    ("", "add column, add column with default, rename column, promote column, upgrade", 5),
    ("", "add partition field, remove partition field", 5),
    ("", "drop column, drop source, promote source", 2),
    ("scan", "CURRENT, PINNED, BRANCH, TIME_TRAVEL", 40),
    ("scan", "INCREMENTAL, INCREMENTAL_WITH_SNAPSHOT_SCHEMA", 40),
    ("", "case-insensitive, bounds sent, first row id", 100),
    ("file", "with NaN, with -0.0, without statistics, of an older spec", 100),
    ("partition", "identity, bucket, truncate, year, month, day, hour, void", 100),
    ("pruned by", "identity, bucket, truncate, year, month, day, hour", 5),
    ("attached", "PARTITION_POSITIONS, FILE_POSITIONS, VECTOR", 100),
    ("attached", "PARTITION_EQUALITY, GLOBAL_EQUALITY", 100),
    ("spared", "PARTITION_EQUALITY, GLOBAL_EQUALITY", 100),
    ("selects with", "EQ, NOT_EQ, LT, LT_EQ, GT, GT_EQ, IN, NOT_IN, NOT, and/or", 15),
    ("selects with", "IS_NULL, NOT_NULL, IS_NAN, NOT_NAN, STARTS_WITH, NOT_STARTS_WITH", 3),
    ("selects by", "boolean, int, long, float, double, decimal, string, uuid, fixed, binary", 5),
    ("selects by", "date, time, timestamp, timestamptz, timestamp_ns, timestamptz_ns", 5),
    ("selects by", "a nested column, a column with a default", 5),
    ("selects by term", "bucket, truncate, year, month, day, hour", 2),
]


def count_requests(daemon, ending):
    lines = [line for line in daemon.log() if line.get("status") == 200]
    return sum(line["path"].endswith(ending) for line in lines)


@pytest.fixture(scope="module")
def tally(postgres, tmp_path_factory):
    """What a run without any disagreement covered."""
    folder = tmp_path_factory.mktemp("planning-oracle")
    first_seed = os.environ.get("ICEKEEL_ORACLE_SEED", FIRST_SEED)
    with Deployment(postgres, folder, options=["--plan-page-size", "7"]) as deployment:
        planner = deployment.start()
        redeemer = deployment.start("--manifest-cache-size", "1MiB")
        arguments = (planner.uri, redeemer.uri, first_seed, SEEDS)
        result = run_java("icekeel.planning.PlanningOracle", *arguments, folder=folder)
    if result.returncode != 0:
        pytest.fail(result.stderr, pytrace=False)
    served = {
        "plans": count_requests(planner, "/plan"),
        "tasks": count_requests(redeemer, "/tasks"),
    }
    return json.loads(result.stdout) | served


def test_plans_agree_with_javas(tally, capsys):
    with capsys.disabled():
        print(f"\nplanning oracle: {tally['cases']['scans']} scans, {tally['tasks']} more pages")
    assert tally["plans"] >= tally["cases"]["scans"] > 1000
    assert tally["tasks"] > 300


def test_every_kind_of_case_arose(tally):
    least = {
        f"{prefix} {kind}".strip(): count
        for prefix, kinds, count in WANTED
        for kind in kinds.split(", ")
    }
    counts = {kind: tally["cases"].get(kind, 0) for kind in least}
    assert {kind: count for kind, count in counts.items() if count < least[kind]} == {}


def test_every_departure_arose_and_is_documented(tally):
    assert documented_departures("Departures in scan planning") == sorted(tally["departures"])
    assert [name for name, count in tally["departures"].items() if count == 0] == []
