"""A proxy in front of the test PostgreSQL that breaks a connection at a chosen message."""

import socket
import threading
from collections.abc import Callable
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from psycopg.conninfo import make_conninfo

ENDS_A_ROUND_TRIP = b"SQ"  # Sync, Query
RUNS_A_STATEMENT = b"EQ"  # Execute, Query
NAME_OF_THE_WATCH = b"icekeel daemon "
# What marks the poll for jobs, and the statements that store activity.
BY_THE_CLOCK = (b"UPDATE icekeel.job SET runner = $1", b"/* by the clock */")
# A new connection may be for either of those, too.
SET_UP = (b"SET plan_cache_mode", b"set_config('application_name'")


@dataclass
class Cut:
    """Breaks a connection at the `number`th message, or round trip, from now.

    Round trips that only prepare a statement are not counted: they depend on what the connection
    did before. The daemon gets no reply to anything in the round trip that is cut.
    """

    number: int
    # "before" or "after" PostgreSQL gets the message, or "late": it gets it on Proxy.deliver().
    when: str
    each_message: bool = False
    # Runs once PostgreSQL is done with what it got, and before the daemon can ask what came of it.
    meanwhile: Callable = lambda: None
    happened: bool = False
    over: threading.Event = field(default_factory=threading.Event)

    def position_in(self, messages):
        """How many of a round trip's messages get through, or None if it is not cut."""
        if self.happened or not any(message[0] in RUNS_A_STATEMENT for message in messages):
            return None
        step = 1 if self.each_message else len(messages)
        for start in range(0, len(messages), step):
            self.number -= 1
            if self.number == 0:
                self.happened = True
                return start + step if self.when == "after" else start
        return None


def _shut(connection, how=socket.SHUT_RDWR):
    with suppress(OSError):
        connection.shutdown(how)


def _spawn(function, *arguments):
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread


class _Link:
    """One connection of a daemon, and its continuation to PostgreSQL."""

    def __init__(self, daemon, port):
        self.daemon = daemon
        self.database = socket.create_connection(("127.0.0.1", port))
        for end in [self.daemon, self.database]:
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.muted = False
        self._is_watch = False
        self._prepared_by_the_clock = set()
        self._replies = _spawn(self._pass_replies)

    def serves_a_request(self, messages):
        """False for what a daemon asks by the clock. Cutting that would shift a test's count."""
        for message in messages:
            self._is_watch |= NAME_OF_THE_WATCH in message
            if message[:1] in b"PQ" and any(mark in message for mark in BY_THE_CLOCK + SET_UP):
                if message.startswith(b"P"):
                    self._prepared_by_the_clock.add(message[5:].split(b"\0")[0])
                return False
        bound = [message[5:].split(b"\0")[1] for message in messages if message.startswith(b"B")]
        return not self._is_watch and self._prepared_by_the_clock.isdisjoint(bound)

    def round_trips(self):
        """Lists of messages. The start-up packet, which has no type byte, is passed straight on."""
        with self.daemon.makefile("rb") as stream:
            size = stream.read(4)
            self.database.sendall(size + stream.read(max(int.from_bytes(size) - 4, 0)))
            messages = []
            while len(head := stream.read(5)) == 5:
                messages.append(head + stream.read(int.from_bytes(head[1:]) - 4))
                if head[0] in ENDS_A_ROUND_TRIP:
                    yield messages
                    messages = []

    def finish(self, messages=()):
        """Sends the last messages, and waits until PostgreSQL's process has ended."""
        with suppress(OSError):
            self.database.sendall(b"".join(messages))
        _shut(self.database, socket.SHUT_WR)
        self._replies.join()

    def _pass_replies(self):
        with suppress(OSError):
            while data := self.database.recv(65536):
                if not self.muted:
                    self.daemon.sendall(data)
        if not self.muted:
            _shut(self.daemon)


class Proxy:
    def __init__(self, port):
        self.refusing = False  # new connections are closed at once
        self._cut = None
        self._port = port
        self._links = []
        self._late = []
        self._lock = threading.Lock()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._acceptor = _spawn(self._accept)

    def url(self, database):
        port = self._listener.getsockname()[1]
        return make_conninfo(database, port=port, gssencmode="disable")

    @contextmanager
    def cutting(self, cut):
        """Arms the cut. An answer can come before its `meanwhile` ends, so leaving waits for it."""
        self._cut = cut
        try:
            yield
        finally:
            with self._lock:
                self._cut = None
        if cut.happened:
            assert cut.over.wait(60), "the cut did not end"

    def deliver(self):
        """Lets PostgreSQL act on what a late cut held back."""
        while self._late:
            link, messages = self._late.pop()
            link.finish(messages)

    def go_silent(self):
        """Leaves every present connection half open: nothing comes back, not even a close."""
        for link in self._links:
            link.muted = True

    def go_down(self):
        with self._lock:
            self.refusing = True
            for link in self._links:
                _shut(link.daemon)

    def close(self):
        _shut(self._listener)
        self._acceptor.join()
        self._listener.close()
        for link in self._links:
            for end in [link.daemon, link.database]:
                _shut(end)
                end.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                daemon, _ = self._listener.accept()
                with self._lock:  # or a link that is being made would outlast go_down()
                    if self.refusing:
                        daemon.close()
                        continue
                    link = _Link(daemon, self._port)
                    self._links.append(link)
                _spawn(self._pass_requests, link)

    def _pass_requests(self, link):
        with suppress(OSError):
            for messages in link.round_trips():
                may_be_cut = link.serves_a_request(messages)
                with self._lock:
                    cut = self._cut if may_be_cut else None
                    position = cut and cut.position_in(messages)
                if position is not None:
                    return self._break(link, cut, messages, position)
                if cut and cut.happened:  # a daemon whose time has run out does not await the break
                    cut.over.wait()
                link.database.sendall(b"".join(messages))
        link.finish()

    def _break(self, link, cut, messages, position):
        link.muted = True
        try:
            if cut.when == "late":
                self._late.append((link, messages))
            else:
                link.finish(messages[:position])
            cut.meanwhile()
        finally:
            _shut(link.daemon)
            cut.over.set()
