"""The reference cluster's HAProxy, before two stand-ins for daemons that fail on demand."""

import re
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, closing

import pytest

from support.client import Client, Response
from support.daemon import REPOSITORY
from support.front import Front
from support.postgres import free_port, wait_until

FILES = REPOSITORY / "deploy" / "cluster"
TABLE = "/v1/namespaces/n/tables/t"
MUTATIONS = ["POST", "PUT", "DELETE"]
FINE = Response(200, {}, b"{}")


class StandIn:
    """Notes each request that is no probe. It hangs up on `/cut`, and is late for `/slow`."""

    def __init__(self):
        self.is_ready = True
        self.requests = []
        # HAProxy still dials a front that is closed, so no other test may get its port.
        self.front = Front("http://unused", self._answer, port=free_port())

    def _answer(self, request):
        if request.path == "/readyz":
            return FINE if self.is_ready else Response(503, {}, b"")
        self.requests.append((request.method, request.path))
        if request.path == "/slow":
            time.sleep(5)
        return FINE if request.path == TABLE else None


def local_configuration(listener, daemons, changes):
    """The real file, without what needs root, and with this test's addresses."""
    text = (FILES / "haproxy.cfg").read_text()
    for pattern, replacement in {
        r"^ +(log|option httplog|chroot|user|group|stats socket)\b.*\n": "",
        "/etc/haproxy": str(FILES),
        "bind :8181": f"bind fd@{listener.fileno()}",
        "catalog1:8181": daemons[0].front.uri.removeprefix("http://"),
        "catalog2:8181": daemons[1].front.uri.removeprefix("http://"),
        **changes,
    }.items():
        text, count = re.subn(pattern, replacement, text, flags=re.MULTILINE)
        assert count > 0, pattern
    return text


@pytest.fixture
def daemons():
    daemons = [StandIn(), StandIn()]
    yield daemons
    for daemon in daemons:
        daemon.front.close()


@pytest.fixture
def start_proxy(daemons, tmp_path):
    """Returns a client of it, which keeps its connection if it may."""
    with ExitStack() as stack:

        def start(changes=None):
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            file = tmp_path / "haproxy.cfg"
            file.write_text(local_configuration(listener, daemons, changes or {}))
            command = [shutil.which("haproxy") or "/usr/sbin/haproxy", "-db", "-f", file]
            process = stack.enter_context(subprocess.Popen(command, pass_fds=[listener.fileno()]))
            stack.callback(process.kill)

            uri = f"http://127.0.0.1:{listener.getsockname()[1]}"
            client = stack.enter_context(closing(Client(uri)))
            wait_until(lambda: client.get(TABLE) and all(d.requests for d in daemons), "both")
            return client

        yield start


def times_received(daemons, method, path):
    return sum(daemon.requests.count((method, path)) for daemon in daemons)


def expect_not_sent(response):
    response.expect_error(429, "SlowDownException")
    assert response.headers["Retry-After"] == "1"


@pytest.mark.parametrize("method", MUTATIONS)
def test_a_change_that_is_cut_off_is_unknown_and_not_resent(daemons, start_proxy, method):
    start_proxy().request(method, "/cut", {}).expect_error(500, "CommitStateUnknownException")
    assert times_received(daemons, method, "/cut") == 1


def test_a_commit_that_times_out_is_unknown_and_not_resent(daemons, start_proxy):
    client = start_proxy({"timeout server 90s": "timeout server 1s"})
    client.post("/slow", {}).expect_error(500, "CommitStateUnknownException")
    wait_until(lambda: times_received(daemons, "POST", "/slow"), "the commit")
    assert times_received(daemons, "POST", "/slow") == 1


def test_a_read_that_is_cut_off_is_tried_on_the_other_daemon(daemons, start_proxy):
    start_proxy().get("/cut")
    assert all(("GET", "/cut") in daemon.requests for daemon in daemons)


def test_a_commit_that_cannot_connect_goes_to_the_other_daemon(daemons, start_proxy):
    client = start_proxy({"check inter": "inter"})
    daemons[0].front.close()
    for _ in range(4):
        client.post(TABLE, {}).expect(200)
    assert times_received(daemons, "POST", TABLE) == 4


def test_a_commit_that_can_connect_to_neither_gets_429(daemons, start_proxy):
    client = start_proxy({"check inter": "inter"})
    for daemon in daemons:
        daemon.front.close()
    expect_not_sent(client.post(TABLE, {}))


def test_a_commit_gets_429_while_no_daemon_is_ready(daemons, start_proxy):
    client = start_proxy()
    for daemon in daemons:
        daemon.is_ready = False
    wait_until(lambda: client.get(TABLE).status != 200, "the probes to fail")
    expect_not_sent(client.post(TABLE, {}))
    assert times_received(daemons, "POST", TABLE) == 0

    daemons[1].is_ready = True
    wait_until(lambda: client.post(TABLE, {}).status == 200, "the probes to pass")
    assert [daemon.requests.count(("POST", TABLE)) for daemon in daemons] == [0, 1]
