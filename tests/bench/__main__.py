"""`make bench`. It prints the tables of docs/performance.md, and asserts nothing about time."""

import argparse
import tempfile
from pathlib import Path

from bench.auth import auth
from bench.builds import builds
from bench.compare import compare
from bench.footprint import soak, start
from bench.isolation import isolation
from bench.planning import planning
from bench.recovery import backups
from bench.scale import many_snapshots, many_tables, two_daemons
from support.postgres import Postgres, query

PARTS = [
    compare,
    auth,
    two_daemons,
    many_tables,
    many_snapshots,
    planning,
    backups,
    isolation,
    start,
    soak,
]


def main():
    parts = {part.__name__: part for part in PARTS}
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=" ".join(parts))
    parser.add_argument("--seconds", type=int, default=5, help="length of each measurement")
    parser.add_argument("--rounds", type=int, default=3, help="measurements behind each figure")
    parser.add_argument("--other", metavar="BINARY", help="only compare this build with that one")
    settings = parser.parse_args()
    if settings.other:
        parts = {"builds": builds}
    if unknown := set(settings.parts) - set(parts):
        parser.error(f"unknown part {unknown.pop()}")

    postgres = Postgres(fsync=True)
    try:
        assert query(postgres.url("postgres"), "SHOW fsync") == [("on",)]
        with tempfile.TemporaryDirectory(prefix="icekeel-bench-") as folder:
            for name in settings.parts or parts:
                parts[name](postgres, Path(tempfile.mkdtemp(dir=folder)), settings)
    finally:
        postgres.close()


main()
