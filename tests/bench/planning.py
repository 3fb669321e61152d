"""Java plans scans of 100,000 files itself, or has the server plan them."""

import time
from contextlib import closing
from statistics import median

from bench.report import note, print_table
from bench.systems import JAVA_OPTIONS, resident_mib
from support.daemon import Deployment
from support.engines.shell import Shell
from support.java import class_path
from support.postgres import wait_until

# The filters of Orders.java: what selects the files, and how many they are.
FILTERS = {
    "order": ("statistics", 50),
    "shop": ("partition, in every manifest", 2000),
    "day": ("partition, in one manifest", 500),
    "day and shop": ("partition, in one manifest", 10),
}


class Timer:
    def __init__(self, java):
        self.java = java
        self.hashes = {}

    def plan(self, daemon, mode, name):
        """Milliseconds. Every plan for a filter must have the same files."""
        [(milliseconds, files, paths)] = self.java.sql(["plan", daemon.uri, mode, name])
        assert (files, paths) == (FILTERS[name][1], self.hashes.setdefault(name, paths)), mode
        return milliseconds

    def repeat(self, daemon, mode, name, seconds):
        """The median of the plans that fit the time."""
        end = time.monotonic() + seconds
        times = [self.plan(daemon, mode, name)]
        while time.monotonic() < end:
            times.append(self.plan(daemon, mode, name))
        return median(times)

    def cold(self, deployment, name):
        """The first plan of a new daemon."""
        daemon = deployment.start()
        milliseconds = self.plan(daemon, "server", name)
        wait_until(lambda: _has_planned(daemon), "the server's plan in its log")
        daemon.stop()
        return milliseconds


def _has_planned(daemon):
    return any(line.get("path", "").endswith("/plan") for line in daemon.log())


def _row(timer, deployment, name, settings):
    def turns(seconds):
        modes = ["client", "server"]
        return [timer.repeat(deployment.daemons[0], mode, name, seconds) for mode in modes]

    note(f"one {name}")
    turns(2 * settings.seconds)
    rounds = [turns(settings.seconds) for _ in range(settings.rounds)]
    cold = median(timer.cold(deployment, name) for _ in range(settings.rounds))
    client, server = map(median, zip(*rounds, strict=True))
    ratios = [theirs / ours for theirs, ours in rounds]
    ratio = f"{median(ratios):.1f} ({min(ratios):.1f} to {max(ratios):.1f})"
    selector, files = FILTERS[name]
    times = [f"{client:,.1f}", f"{server:,.1f}"]
    return [f"one {name}", selector, f"{files:,}", *times, ratio, f"{cold:,.1f}"]


def planning(postgres, folder, settings):
    command = ["java", *JAVA_OPTIONS, "-cp", class_path(), "icekeel.bench.PlanTimer"]
    with Deployment(postgres, folder) as deployment, closing(Shell(command, folder)) as java:
        daemon = deployment.start()
        note("writing the manifests of 100,000 files")
        java.sql(["create", daemon.uri])
        timer = Timer(java)
        rows = [_row(timer, deployment, name, settings) for name in FILTERS]
        peak = resident_mib(daemon.process, "VmHWM")
    head = ["filter", "selects by", "files", "client", "server", "× as fast", "server, cold"]
    print_table("Milliseconds for Java to plan a scan of 100,000 files", head, rows)
    print(f"\nPeak resident memory while planning: {peak:.0f} MiB")
