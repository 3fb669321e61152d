"""A throwaway PostgreSQL server on loopback."""

import itertools
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psycopg

# Below the ports that the kernel hands out, so that none is taken while its server restarts.
PORTS = range(20000, 32000)
_claims = []

# A row for each session that waits for a lock.
BLOCKED = (
    "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
)


def free_port():
    """A port that no other test process gets while this one lives."""
    claim = socket.socket(socket.AF_UNIX)
    _claims.append(claim)
    for port in PORTS:
        with suppress(OSError), socket.socket() as probe:
            probe.bind(("127.0.0.1", port))
            claim.bind(f"\0icekeel-test-port-{port}")
            return port
    raise OSError("no port is free")


def wait_until(condition, what, seconds=60, interval=0.01):
    """Returns the first true result of `condition`. The limit only ends a hung test."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(interval)
    return result


def program(name):
    installed = Path("/usr/lib/postgresql").glob(f"*/bin/{name}")
    return shutil.which(name) or max(installed, key=lambda path: float(path.parts[-3]))


def as_ordinary_user(folder):
    """Arguments for Popen that leave root behind. That user is given `folder`."""
    if os.geteuid() != 0:
        return {}
    owner = pwd.getpwnam("nobody")
    os.chown(folder, owner.pw_uid, owner.pw_gid)
    return {"user": owner.pw_uid, "group": owner.pw_gid, "extra_groups": []}


class Postgres:
    def __init__(self, fsync=False, standby_of=None):
        """No test cuts the power, so few need `fsync`."""
        self._fsync = fsync
        self.folder = Path(tempfile.mkdtemp(prefix="icekeel-postgres-"))
        self.port = free_port()
        self.process = None
        self._numbers = itertools.count(1)
        # PostgreSQL refuses to run as root.
        self._how_to_run = {"cwd": self.folder} | as_ordinary_user(self.folder)
        if standby_of:
            source = standby_of.url("postgres") + "&application_name=standby"
            command = [program("pg_basebackup"), "-d", source, "-R", "--checkpoint=fast"]
        else:
            command = [program("initdb"), "-Uicekeel", "-Atrust", "-EUTF8", "--locale=C.UTF-8"]
        subprocess.run(
            [*command, "-Ddata", "--no-sync"],
            check=True,
            stdout=subprocess.DEVNULL,
            **self._how_to_run,
        )
        self.start()

    def start(self):
        arguments = ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-N", "300"]
        arguments += ["-c", f"fsync={self._fsync}"]
        with open(self.folder / "log", "ab") as log:
            self.process = subprocess.Popen(
                [program("postgres"), *arguments], stderr=log, **self._how_to_run
            )
        wait_until(self._accepts_connections, "PostgreSQL")

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        self.process.wait()

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)

    def url(self, database):
        return f"postgresql://icekeel@127.0.0.1:{self.port}/{database}?sslmode=disable"

    def create_database(self):
        """Returns the URL of a new, empty database."""
        name = f"catalog_{next(self._numbers)}"
        query(self.url("postgres"), f"CREATE DATABASE {name}")
        return self.url(name)

    def _accepts_connections(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        try:
            return query(self.url("postgres"), "SELECT 1")
        except psycopg.OperationalError:
            return False


def query(url, statement, parameters=None):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement, parameters)
        return cursor.fetchall() if cursor.description else None
