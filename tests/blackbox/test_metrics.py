"""The figures of /metrics follow what really happens."""

import re
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import psycopg
import pytest
from psycopg.conninfo import make_conninfo

from support.auth import PRINCIPALS, Realm
from support.backups import backup
from support.client import create_namespace
from support.daemon import run
from support.lake import JOBS
from support.metrics import Scrape, scrape_until
from support.openapi import Exchange, read_document
from support.postgres import BLOCKED, wait_until
from support.tables import (
    append,
    commit,
    create_table,
    load,
    post_table,
    set_properties,
    transaction,
)

TABLE = "/v1/{prefix}/namespaces/{namespace}/tables/{table}"
# A scrape that waited for the database would hang the test.
PATIENT = ["--request-timeout", "1h"]


def positive(value):
    return value > 0


def new_table(client):
    return create_table(client, create_namespace(client))


@contextmanager
def holding(deployment, statement):
    with closing(psycopg.connect(deployment.database)) as connection:
        connection.execute(statement)
        yield


def test_requests_and_commits_are_counted(deployment):
    began = time.time()
    client = deployment.start().connect()
    namespace = create_namespace(client)
    table = create_table(client, namespace)
    first = append(11, None, 1)
    for body in [first, first, commit()]:
        client.post(table, body).expect(200)
    client.post(table, append(22, None, 2)).expect(409)
    client.post(table, b"{").expect(400)
    client.post(f"{table}-absent", commit()).expect(404)
    both = transaction(namespace, t=set_properties({"a": "b"}))
    client.post("/v1/transactions/commit", both).expect(204)
    load(client, table)
    load(client, table.replace("/v1/", "/v1/default/"))

    scrape = Scrape(client)
    outcomes = {"committed": 2, "unchanged": 2, "conflict": 1, "refused": 2}
    assert scrape.by("outcome", "commits_total") == outcomes
    codes = {"200": 3, "400": 1, "404": 1, "409": 1}
    assert scrape.by("code", "http_requests_total", method="POST", route=TABLE) == codes
    methods = {"GET": 2, "POST": 6}
    assert scrape.by("method", "http_request_duration_seconds_count", route=TABLE) == methods
    assert scrape.by("operation", "storage_duration_seconds_count")["write"] >= 3
    assert scrape("storage_errors_total") == 0
    assert scrape("build_info", version=run("--version").stdout.split()[1]) == 1
    assert began - 1 < scrape("process_start_time_seconds") < time.time() + 1
    assert scrape("process_cpu_seconds_total") > 0
    assert scrape("process_resident_memory_bytes") > 2**20
    assert namespace not in scrape.text


def test_each_route_has_one_series_whatever_is_asked(deployment):
    client = deployment.start().connect()
    routes = client.get("/management/v1/routes").expect(200)["routes"]
    for name in ["one", "a%22b%0A"]:
        for route in routes:
            client.request(route["method"], re.sub("{.*?}", name, route["path"]))
        client.get(f"/{name}").expect(404)
    client.request("ODD", "/metrics").expect(405)

    expected = {(route["method"], route["path"]): 2 for route in routes}
    expected |= {("any", "unmatched"): 3, ("GET", "/management/v1/routes"): 3}
    assert expected == {
        (labels["method"], labels["route"]): value
        for name, labels, value in Scrape(client).samples
        if name == "icekeel_http_request_duration_seconds_count"
    }


@pytest.mark.concurrency
def test_no_count_is_lost_while_others_scrape(deployment):
    daemon = deployment.start()
    table = new_table(daemon.connect())

    def work(writer):
        client = daemon.connect()
        for number in range(10):
            client.post(table, set_properties({"by": f"{writer}-{number}"})).expect(200)
            load(client, table)
            scrape = Scrape(client)
            buckets = scrape.values("commit_queue_wait_seconds_bucket")
            assert buckets == sorted(buckets)
            assert buckets[-1] == scrape("commit_queue_wait_seconds_count")

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))
    scrape = Scrape(daemon.connect())
    assert scrape.by("outcome", "commits_total") == {"committed": 60}
    assert scrape("commit_queue_wait_seconds_count") == 61
    assert scrape.by("method", "http_requests_total", route=TABLE) == {"GET": 60, "POST": 60}
    assert scrape("http_requests_total", route="/metrics") == 60


def test_a_stall_shows_in_storage_and_in_the_queue(deployment, disk):
    daemon = deployment.start("--max-table-queue", "1", **disk.variables)
    client, first, *others = [daemon.connect() for _ in range(4)]
    table = new_table(client)
    before = Scrape(client)
    disk.hold(first, table, set_properties({"a": "1"}))
    for number, other in enumerate(others):
        other.send("POST", table, set_properties({"b": str(number)}))
    # One is turned away, so the other is in the queue.
    wait_until(lambda: any(other.has_answer() for other in others), "the queue to fill")
    time.sleep(0.3)
    disk.resume()
    assert sorted(sender.receive().status for sender in [first, *others]) == [200, 200, 429]

    after = Scrape(client)
    assert after.by("outcome", "commits_total") == {"committed": 2, "deferred": 1}
    for name, labels in [
        ("storage_duration_seconds", {"operation": "write"}),
        ("commit_queue_wait_seconds", {}),
        ("http_request_duration_seconds", {"route": TABLE}),
    ]:
        assert after(f"{name}_sum", **labels) - (before(f"{name}_sum", **labels) or 0) >= 0.3
        assert after(f"{name}_bucket", le="0.25", **labels) < after(f"{name}_count", **labels)

    shutil.rmtree(deployment.warehouse)
    post_table(client, create_namespace(client)).expect(503)
    assert Scrape(client).by("operation", "storage_errors_total") == {"write": 1}


def test_the_cache(deployment):
    writer = deployment.start().connect()
    namespace = create_namespace(writer)
    large = {"padding": "x" * 300_000}
    tables = [create_table(writer, namespace, name, properties=large) for name in "abcd"]
    client = deployment.start("--cache-size", "1MiB").connect()
    before = Scrape(client)
    for _ in range(3):
        load(client, tables[0])
    scrape = Scrape(client)
    assert [scrape(f"cache_{name}_total") for name in ["hits", "misses", "evictions"]] == [2, 1, 0]
    reads = [one("storage_duration_seconds_count", operation="read") for one in [before, scrape]]
    assert reads[1] == reads[0] + 1

    for table in tables[1:]:
        load(client, table)
    scrape = Scrape(client)
    assert scrape("cache_misses_total") == 4 and scrape("cache_evictions_total") > 0
    assert 300_000 < scrape("cache_bytes") <= scrape("cache_limit_bytes") == 2**20


def test_jobs_backups_and_modes(deployment, tmp_path):
    client = deployment.start("--deletion-grace", "1h").connect()
    client.post(f"{JOBS}/pause").expect(200)
    for _ in range(3):
        client.delete(f"{new_table(client)}?purgeRequested=true").expect(204)
    scrape = scrape_until(client, jobs=3, jobs_paused=1, jobs_overdue_seconds=0, backups=0)
    assert scrape.by("state", "jobs") == {"queued": 3}
    assert scrape("backup_age_seconds") is scrape("journal_lag_seconds") is None

    deployment.query(
        "UPDATE icekeel.job SET state = 'failed', finished_at = now() WHERE id = 1;"
        "UPDATE icekeel.job SET state = 'running', queued_at = now() - interval '3h' WHERE id = 2"
    )
    scrape = scrape_until(client, jobs_overdue_seconds=lambda seconds: 7200 < seconds < 10800)
    assert scrape.by("state", "jobs") == {"queued": 1, "running": 1, "failed": 1}

    backup(deployment, "create", tmp_path / "vault")
    scrape_until(client, backups=1, backup_age_seconds=lambda seconds: seconds < 3600)
    back_then = "now() - interval '1 day'"
    deployment.query(
        f"UPDATE icekeel.backup SET started_at = {back_then}, spares_from = {back_then}"
    )
    scrape_until(client, jobs_overdue_seconds=0, backup_age_seconds=lambda age: age > 86400)

    client.post("/management/v1/read-only", {"read-only": True}).expect(200)
    assert scrape("read_only") == scrape("outdated") == 0
    deployment.query("INSERT INTO icekeel.migration VALUES (9999, 'later')")
    scrape_until(client, read_only=1, outdated=1)


def test_a_journal_that_falls_behind(deployment, tmp_path):
    client = deployment.start("--journal", tmp_path / "vault").connect()
    wait_until(lambda: deployment.query("SELECT 1 FROM icekeel.journal"), "the first round")
    with holding(deployment, "SELECT FROM icekeel.journal FOR UPDATE"):
        create_namespace(client)
        scrape_until(client, journal_lag_seconds=positive)
    scrape_until(client, journal_lag_seconds=0)


def test_replication(pair, replicated):
    replicated.query("CREATE ROLE plain LOGIN; ALTER DATABASE catalog_1 OWNER TO plain")
    plain = replicated.start(database=make_conninfo(replicated.database, user="plain")).connect()
    daemon = replicated.start()
    client, writer = daemon.connect(), daemon.connect()
    sound = {"standbys": 1, "synchronous_standbys": 1, "synchronous_standbys_needed": 1}
    scrape_until(client, replication_lag_bytes=0, standby_wait_seconds=0, **sound)
    scrape_until(plain, replication_lag_bytes=None, replication_lag_seconds=None, **sound)

    pair.stall_standby()
    writer.send("POST", "/v1/namespaces", {"namespace": ["a"]})
    scrape_until(client, replication_lag_bytes=positive, standby_wait_seconds=positive)
    pair.thaw()
    writer.receive().expect(200)
    scrape_until(client, replication_lag_bytes=0, standby_wait_seconds=0)

    pair.standby.stop(signal.SIGQUIT)
    scrape_until(client, standbys=0, synchronous_standbys=0, synchronous_standbys_needed=1)
    pair.wait_for("")
    scrape_until(client, synchronous_standbys_needed=0, replication_lag_bytes=None)


def test_a_commit_in_doubt(deployment, proxy):
    table = new_table(deployment.start().connect())
    daemon = deployment.start("--request-timeout", "500ms", database=proxy.url(deployment.database))
    client = daemon.connect()

    def lose_the_database_during_a_swap():
        """The commit's time may run out before it gets that far."""
        proxy.refusing = False
        client.send("POST", table, append(11, None, 1))
        wait_until(lambda: client.has_answer() or deployment.query(BLOCKED), "the swap")
        proxy.go_down()
        return client.receive().status == 500

    with holding(deployment, "SELECT FROM icekeel.relation FOR UPDATE"):
        wait_until(lose_the_database_during_a_swap, "an unknown outcome")
    assert Scrape(client)("commits_total", outcome="unknown") == 1


@pytest.mark.concurrency
def test_a_scrape_needs_no_free_connection(deployment):
    realm = Realm(deployment)
    tables = [new_table(realm.admin.client) for _ in range(2)]
    token = realm.user().token
    daemon = deployment.start(*PATIENT, "--database-connections", "1", "--max-requests", "2")
    scraper = realm.connect(token, daemon)
    writers = [realm.connect(realm.admin.token, daemon) for _ in tables]
    scrape_until(scraper, pool_connections_limit=1, pool_waiters=0)

    with holding(deployment, "SELECT FROM icekeel.relation FOR UPDATE"):
        for writer, table in zip(writers, tables, strict=True):
            writer.send("POST", table, append(11, None, 1))
        wait_until(lambda: deployment.query(BLOCKED), "the swap")
        scrape_until(scraper, pool_waiters=positive)
        time.sleep(1)  # after which any other request would have to read the grants again
        scrape = scrape_until(scraper, database_sampled=1)
        assert scrape.by("state", "pool_connections") == {"busy": 1}
    for writer in writers:
        writer.receive().expect(200)
    after = scrape_until(scraper, pool_wait_seconds_sum=lambda seconds: seconds >= 1)
    assert after("database_duration_seconds_sum") - scrape("database_duration_seconds_sum") >= 1


@pytest.mark.concurrency
def test_a_scrape_needs_no_database(deployment, proxy):
    realm = Realm(deployment, *PATIENT, database=proxy.url(deployment.database))
    scraper = realm.user().client
    scrape_until(scraper, database_up=1, database_sampled=1, jobs=0)
    realm.role()  # a change of the grants that the daemon has not read yet
    proxy.go_down()
    realm.daemon.logged(event="database-unreachable")
    scrape = Scrape(scraper)
    assert (scrape("database_up"), scrape("database_sampled"), scrape("jobs")) == (0, 0, None)
    proxy.refusing = False
    scrape_until(scraper, database_up=1, database_sampled=1, jobs=0)


def test_a_scrape_outlasts_a_reading_that_hangs(deployment):
    daemon = deployment.start(*PATIENT)
    with holding(deployment, "LOCK icekeel.journal"):
        scrape = Scrape(daemon.connect())
    assert (scrape("database_sampled"), scrape("backups")) == (0, None)
    scrape_until(daemon.connect(), database_sampled=1, backups=0)


def test_a_token_is_needed_and_no_grant(realm):
    document = read_document("monitoring")
    user = realm.user()
    here, there = user.client, realm.connect(user.token, realm.other_daemon)
    scrape = scrape_until(there, database_sampled=1)
    assert scrape.types == scrape_until(realm.admin.client, database_sampled=1).types
    assert user.name not in scrape.text
    described = document.operations["GET /metrics"]["responses"]["200"]["content"]
    assert [here.get("/metrics").headers["Content-Type"]] == list(described)

    realm.admin.client.delete(f"{PRINCIPALS}/{user.name}").expect(204)
    refusal = here.get("/metrics")
    refusal.expect_error(401, containing="revoked")
    assert not list(document.response_faults(Exchange("GET /metrics", {}, {}, None, refusal)))
    wait_until(lambda: there.get("/metrics").status == 401, "the revocation", interval=0.1)
