"""Faults that replace the primary. Each returns what proves that it happened."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from drill.cluster import DATA, wait_for
from drill.machine import DrillError, partition
from support.auth import bearer
from support.client import Client

WAITING = "FROM pg_stat_activity WHERE wait_event = 'SyncRep' AND usename = 'icekeel'"


def hold_commits(cluster, primary):
    """Drops the standbys' confirmations, so that the next fault meets commits in flight. Returns
    a daemon that has one."""
    statement = f"SELECT host(client_addr) {WAITING} AND query NOT LIKE '%emit_message%'"
    primary.drop_packets(cluster.peers_of(primary), "tcp dport 5432")
    (address,), *_ = wait_for(lambda: cluster.query(primary, statement), "a commit to be held")
    return next(daemon for daemon in cluster.daemons if daemon.address == address)


def await_successor(cluster, old):
    """Waits until another node serves the clients."""
    new = cluster.await_primary(cluster.peers_of(old))
    cluster.await_traffic()
    return new


def switchover(cluster):
    old = cluster.await_primary()
    standby = cluster.await_replication()
    cluster.patronictl("switchover", "--force", "--candidate", standby.name)
    return f"{await_successor(cluster, old).name} took over from {old.name}"


def postgres_killed(cluster):
    old = cluster.await_primary()
    postmaster = old.path(f"{DATA}/postmaster.pid").read_text().split()[0]
    hold_commits(cluster, old)
    old.run("kill", "-KILL", postmaster)
    old.accept_packets()
    return f"{await_successor(cluster, old).name} took over from {old.name}"


def node_killed(cluster):
    old = cluster.await_primary()
    hold_commits(cluster, old)
    old.cut_power()
    new = await_successor(cluster, old)
    cluster.power_on(old)
    return f"{new.name} took over from {old.name}"


def cut_off(cluster, also_from):
    old = cluster.await_primary()
    with partition(old, [*cluster.peers_of(old), *also_from]):
        new = await_successor(cluster, old)
    return f"{new.name} took over from {old.name}"


def partitioned(cluster):
    return cut_off(cluster, also_from=cluster.daemons)


def partitioned_from_peers(cluster):
    """The daemons still reach the old primary, which at first still takes their writes."""
    return cut_off(cluster, also_from=[])


def stall_standbys(cluster, primary):
    """Both, or the other would take over. The primary's Patroni is frozen: it would soon record
    that no standby is fit to lead, and there would be no failover."""
    # This restarts archive_timeout, so the archive does not bring the standbys what they miss.
    cluster.query(primary, "SELECT pg_switch_wal()")
    primary.send_signal("patroni", signal.SIGSTOP)
    for standby in cluster.peers_of(primary):
        standby.drop_packets([primary], "tcp sport 5432")


def fail_over_for_good(cluster, old):
    """The old primary stays off until another leads, so that its last WAL reaches nobody."""
    old.cut_power()
    for standby in cluster.peers_of(old):
        standby.accept_packets()
    new = await_successor(cluster, old)
    cluster.power_on(old)
    return new


def cancel_waits(cluster, primary, seconds):
    """Over and over, so that it also hits the writes by which the daemons try to settle them."""
    cancelled = 0
    with cluster.connect(primary) as connection:
        for _ in range(seconds * 10):
            cancelled += len(
                connection.execute(f"SELECT pg_cancel_backend(pid) {WAITING}").fetchall()
            )
            time.sleep(0.1)
    return cancelled


def unreplicated_tables(cluster, primary):
    """The path and file of each table whose file the primary shows, and neither standby has."""
    statement = (
        "SELECT format('/v1/namespaces/%s/tables/%s', n.name, r.name), metadata_location"
        " FROM icekeel.relation r JOIN icekeel.namespace n ON n.id = r.namespace_id"
    )
    tables = set(cluster.query(primary, statement))
    for standby in cluster.peers_of(primary):
        tables -= set(cluster.query(standby, statement))
    return dict(tables)


def load_file(cluster, path, token):
    """The metadata file that a load answers with, if it succeeds."""
    with closing(Client(cluster.uri)) as client:
        return client.get(path, bearer(token)).json.get("metadata-location")


def standby_stalled(cluster):
    old = cluster.await_primary()
    token = cluster.new_token()
    stall_standbys(cluster, old)
    cancelled = 0

    def cancel_and_look():
        nonlocal cancelled
        cancelled += cancel_waits(cluster, old, seconds=2)
        return unreplicated_tables(cluster, old)

    doomed = wait_for(cancel_and_look, "a commit that is not replicated")
    with ThreadPoolExecutor(len(doomed)) as threads:
        loads = [threads.submit(load_file, cluster, path, token) for path in doomed]
        cancelled += cancel_waits(cluster, old, seconds=1)
        new = fail_over_for_good(cluster, old)

    statement = "SELECT 1 FROM icekeel.change_log c WHERE strpos(c::text, %s) > 0"
    missing = {file for file in doomed.values() if not cluster.query(new, statement, [file])}
    if not cancelled or not missing:
        raise DrillError(f"{cancelled} waits were cancelled, and {len(missing)} commits undone")
    if shown := missing & {load.result() for load in loads}:
        raise DrillError(f"a load got 200 with {shown.pop()}, which the failover then undid")
    return f"{cancelled} waits were cancelled; {new.name} lacked {len(missing)} of those commits"


def asynchronous(cluster):
    """The same stall and failover with the safeguards off. It must lose commits."""
    for daemon in cluster.daemons:
        daemon.stop("icekeel", signal.SIGTERM)
        cluster.start_daemon(daemon, "--require-synchronous=false")
        cluster.await_rotation(daemon)
    old = cluster.await_primary()
    cluster.patronictl("edit-config", "--force", "--set", "synchronous_mode=false")
    wait_for(
        lambda: cluster.value(old, "SHOW synchronous_standby_names") == "", "asynchronous commits"
    )
    stall_standbys(cluster, old)
    cluster.await_traffic()
    new = fail_over_for_good(cluster, old)
    cluster.patronictl("edit-config", "--force", "--set", "synchronous_mode=true")
    return f"{new.name} took over from {old.name}"
