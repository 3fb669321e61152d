"""`icekeel bench`, against true catalogs and against ones that lie."""

import itertools
import json
import signal
import subprocess
import threading
import time
from contextlib import closing

import pytest

from support.client import Response
from support.daemon import BINARY, environment, run
from support.front import Front, error
from support.postgres import free_port, wait_until

WRITING = ["append", "contend", "branches", "properties", "transaction", "create"]
WORKLOADS = [*WRITING, "load", "load-etag", "list", "mix"]
BRIEFLY = ["--duration", "200ms", "--warm-up", "0s", "--snapshots", "3"]


def bench_namespaces(client):
    listed = client.get("/v1/namespaces").expect(200)["namespaces"]
    return {name for (name,) in listed if name.startswith("icekeel_bench_")}


def printed_until(uri, condition, *options, **variables):
    """Runs it until the condition holds, and returns the exit status and the output."""
    command = [BINARY, "bench", "--uri", uri, *BRIEFLY, "--duration", "1h", *options]
    with subprocess.Popen(command, env=environment(**variables), stdout=subprocess.PIPE) as process:
        try:
            wait_until(lambda: condition() or process.poll() is not None, "the load test")
        finally:
            process.send_signal(signal.SIGINT)
        return process.wait(120), process.stdout.read().decode()


def run_until(uri, condition, *options):
    """The same, with the report as JSON."""
    status, printed = printed_until(uri, condition, "--json", *options)
    return status, json.loads(printed)


class Liar:
    """Tells one lie, about the tenth request that `picks` is true of, and notes when ten more
    have come."""

    def __init__(self, picks, lie, takes_keys=True):
        self.picks, self.lie, self.takes_keys = picks, lie, takes_keys
        self.count = itertools.count(1)
        self.done = threading.Event()

    def __call__(self, request):
        if request.path == "/v1/config" and not self.takes_keys:
            return Response(200, {}, b'{"defaults": {}, "overrides": {}}')
        number = next(self.count) if self.picks(request) else 0
        if number == 20:
            self.done.set()
        return self.lie(request) if number == 10 else request.forward()

    def run(self, client, workload, *options):
        with closing(Front(client.uri, self)) as front:
            return run_until(
                front.uri, self.done.is_set, "--workload", workload, "--clients", "2", *options
            )


def is_write(request):
    marks = [b"assert-table-uuid", b'"created_']
    return request.method == "POST" and any(mark in request.body for mark in marks)


def tables_changed_by(workload):
    return 2 if workload == "transaction" else 1


def is_load(request):
    return request.method == "GET" and "/tables/" in request.path


def acknowledge_only(request):
    is_commit = "/tables/" in request.path
    return request.upstream.get(request.path) if is_commit else Response(200, {}, b"{}")


def land_and_answer(response):
    def lie(request):
        if (true_answer := request.forward()).status >= 300:
            return true_answer
        return response

    return lie


@pytest.mark.concurrency
def test_every_workload_passes_on_two_daemons_and_leaves_nothing(shared, client):
    uris = [f"--uri={daemon.uri}" for daemon in shared.daemons]

    def run_all():
        """A workload's time can be over before any client has begun."""
        result = run(
            "bench", *uris, "--json", "--clients", 4, "--workload", ",".join(WORKLOADS), *BRIEFLY
        )
        assert result.returncode == 0, result.stderr
        report = json.loads(result.stdout)
        return all(each["accepted"] or each["errors"] for each in report["workloads"]) and report

    report = wait_until(run_all, "every workload to get its turn")
    assert report["check"]["verdict"] == "passed"
    assert report["namespace"] not in bench_namespaces(client)
    assert [each["workload"] for each in report["workloads"]] == WORKLOADS
    for each in report["workloads"]:
        latency = each["latency_us"]
        assert each["accepted"] > 0 and each["errors"] == 0, each
        assert latency["p50"] <= latency["p99"] <= latency["max"]
        assert sum(band["count"] for band in latency["histogram"]) >= each["accepted"]
        assert each["conflicts"] == 0 or each["workload"] in ["contend", "branches"]
    for daemon in shared.daemons:
        assert any(report["namespace"] in line.get("path", "") for line in daemon.log())


@pytest.mark.parametrize("workload", ["append", "contend", "transaction"])
@pytest.mark.parametrize("how", ["--keep", "--unchecked"])
def test_tables_are_held_at_their_length(client, workload, how):
    liar = Liar(is_write, lambda request: request.forward())
    _, report = liar.run(client, workload, "--clients", "1", "--snapshots", "4", "--keep", how)
    tables = f"/v1/namespaces/{report['namespace']}/tables"
    for identifier in client.get(tables).expect(200)["identifiers"]:
        metadata = client.get(f"{tables}/{identifier['name']}").expect(200)["metadata"]
        assert metadata["last-sequence-number"] > 15
        assert len(metadata["snapshots"]) in [4, 5]  # the first append precedes the first audit


@pytest.mark.parametrize("workload", WRITING)
def test_it_catches_a_lost_commit(client, workload):
    status, report = Liar(is_write, acknowledge_only).run(client, workload, "--clients", "1")
    assert (status, report["check"]["verdict"]) == (1, "failed")
    assert report["check"]["lost"] == tables_changed_by(workload)
    assert report["check"]["examples"]
    assert report["namespace"] not in bench_namespaces(client)


@pytest.mark.parametrize("workload", ["append", "properties", "transaction", "create"])
@pytest.mark.parametrize("refusal", [400, 409])
def test_it_catches_a_refused_commit_that_landed(client, workload, refusal):
    status, report = Liar(is_write, land_and_answer(error(refusal, "no"))).run(client, workload)
    assert (status, report["check"]["lost"]) == (1, 0)
    assert report["check"]["refused_but_landed"] == tables_changed_by(workload)


@pytest.mark.parametrize("status", [200, 304])
def test_it_catches_a_load_that_goes_back_in_time(client, status):
    first_answers = {}
    lied = threading.Event()

    def serve_from_a_cache(request):
        response = request.forward()
        if not is_load(request) or response.status != 200 or lied.is_set():
            return response
        first = first_answers.setdefault(request.path, response)
        if first.body == response.body or (status == 304) != ("If-None-Match" in request.headers):
            return response
        lied.set()
        return first if status == 200 else Response(304, {}, b"")

    with closing(Front(client.uri, serve_from_a_cache)) as front:
        exit_status, report = run_until(front.uri, lied.is_set, "--clients", "1")
    assert (exit_status, report["check"]["stale_reads"]) == (1, 1)


@pytest.mark.parametrize("workload", ["append", "properties", "create"])
@pytest.mark.parametrize("answer", [error(500, "unknown"), None], ids=["500", "hang-up"])
@pytest.mark.parametrize("takes_keys", [True, False])
def test_an_unknown_outcome_is_no_finding(client, workload, answer, takes_keys):
    status, report = Liar(is_write, land_and_answer(answer), takes_keys).run(client, workload)
    assert (status, report["check"]["verdict"]) == (0, "passed")
    assert (
        report["check"]["in_doubt"] == report["workloads"][0]["errors"] == (0 if takes_keys else 1)
    )
    assert report["check"]["settled_by_resend"] == (1 if takes_keys else 0)
    assert report["check"]["failed_tries"] == 1


def test_with_a_rate_a_stall_shows_in_every_operation_that_it_delays(client):
    def stall(request):
        time.sleep(0.6)
        return request.forward()

    liar = Liar(is_load, stall)
    _, report = liar.run(client, "load", "--clients", "1", "--rate", "100")
    bands = report["workloads"][0]["latency_us"]["histogram"]
    assert sum(band["count"] for band in bands if band["under"] > 300_000) >= 10


def test_it_follows_the_prefix_and_sends_the_token(client):
    loaded = threading.Event()

    def guard(request):
        if request.headers.get("Authorization") != "Bearer s3cret":
            return error(401, "who are you\x1b[2J")
        if request.path == "/v1/config?warehouse=lake%20one":
            return Response(200, {}, b'{"defaults": {}, "overrides": {"prefix": "a/b"}}')
        assert request.path.startswith("/v1/a/b/")
        request.path = request.path.replace("/a/b/", "/", 1)
        if is_load(request):
            loaded.set()
        return request.forward()

    with closing(Front(client.uri, guard)) as front:
        uri, options = f"{front.uri}/", ["--warehouse", "lake one", "--clients", "2"]
        refused = run("bench", "--uri", uri, *options, *BRIEFLY)
        status, printed = printed_until(uri, loaded.is_set, *options, ICEKEEL_TOKEN="s3cret")
    assert refused.returncode == 1 and "401: who are you?[2J" in refused.stderr
    assert status == 0
    assert all(words in printed for words in ["p99 ms", "#", "Check passed: 0 lost"])


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("", 2, "--uri"),
        ("--uri 127.0.0.1:{port}", 2, "http://"),
        ("--uri {uri} --workload apend", 2, "apend"),
        ("--uri {uri} --workload transaction --tables 31", 2, "at least 32"),
        ("--uri {uri} --table-property x", 2, "NAME=VALUE"),
        ("--uri {uri} --clients 0", 2, "above 0"),
        ("--uri {uri} --uri http://127.0.0.1:{port}", 1, "{port}"),
        ("--uri {uri} --warehouse nowhere", 1, "nowhere"),
        ("--uri {uri} --table-property write.metadata.compression-codec=x", 1, "none or gzip"),
    ],
)
def test_a_run_that_cannot_start_says_why(client, arguments, status, cause):
    before = bench_namespaces(client)
    values = {"uri": client.uri, "port": free_port()}
    result = run("bench", *arguments.format(**values).split())
    assert (result.returncode, result.stdout) == (status, "")
    assert cause.format(**values) in result.stderr
    assert bench_namespaces(client) == before


def test_it_catches_half_of_a_transaction_in_doubt(client):
    def apply_half(request):
        first = json.loads(request.body)["table-changes"][:1]
        request.upstream.post(request.path, {"table-changes": first}).expect(204)
        return error(504, "too slow")

    status, report = Liar(is_write, apply_half, takes_keys=False).run(client, "transaction")
    assert (status, report["check"]["lost"], report["interrupted"]) == (1, 1, True)


def test_a_gateways_refusal_of_a_resend_is_no_finding(client):
    class Gateway(Liar):
        key = None

        def __call__(self, request):
            if self.key and request.headers.get("Idempotency-Key") == self.key:
                return error(401, "expired")
            return super().__call__(request)

    def time_out(request):
        gateway.key = request.headers["Idempotency-Key"]
        return land_and_answer(error(504, "too slow"))(request)

    gateway = Gateway(is_write, time_out)
    status, report = gateway.run(client, "append")
    assert (status, report["check"]["in_doubt"]) == (0, 1)


@pytest.mark.parametrize("workload", ["append", "properties"])
@pytest.mark.parametrize("landed", [False, True])
def test_a_503_is_held_to_be_a_refusal(client, workload, landed):
    busy = error(503, "busy")
    status, report = Liar(is_write, land_and_answer(busy) if landed else lambda _: busy).run(
        client, workload
    )
    assert (status, report["check"]["refused_but_landed"]) == (landed, landed)
    assert report["workloads"][0]["errors"] == 0
    assert (report["check"]["failed_tries"], report["check"]["settled_by_resend"]) == (1, 0)
