"""A primary with a synchronous standby, and the ways in which they fail."""

import os
import signal
from contextlib import suppress
from pathlib import Path

from psycopg.conninfo import make_conninfo

from support.postgres import Postgres, query, wait_until

WAITING = "FROM pg_stat_activity WHERE wait_event = 'SyncRep'"


class Pair:
    """Stands in for a Postgres. Its URL names both servers, the standby first."""

    def __init__(self, fsync=False):
        self.primary = Postgres(fsync)
        self._database = self.primary.create_database()
        self.standby = Postgres(standby_of=self.primary)
        self.on_standby = make_conninfo(self._database, port=self.standby.port)
        self._frozen = []
        self.wait_for("standby")
        connected = "SELECT 1 FROM pg_stat_replication WHERE sync_state = 'sync'"
        wait_until(lambda: self.ask(connected), "the standby")
        self.ask("CHECKPOINT")  # no commit waits until the checkpointer has seen the setting too

    def create_database(self):
        """There is only one."""
        return make_conninfo(
            self._database,
            host="127.0.0.1,127.0.0.1",
            port=f"{self.standby.port},{self.primary.port}",
            target_session_attrs="read-write",
        )

    def ask(self, statement):
        return query(self.primary.url("postgres"), statement)

    def configure(self, setting, value):
        """Returns once new sessions on the primary see it."""
        self.ask(f"ALTER SYSTEM SET {setting} = '{value}'")
        self.ask("SELECT pg_reload_conf()")
        wait_until(lambda: self.ask(f"SHOW {setting}") == [(value,)], "the reload")

    def wait_for(self, names):
        """Sets the standbys that commits wait for."""
        self.configure("synchronous_standby_names", names)

    def stall_standby(self):
        """It stays connected, and receives nothing."""
        [(receiver,)] = query(self.standby.url("postgres"), "SELECT pid FROM pg_stat_wal_receiver")
        self._freeze(receiver)

    def freeze_primary(self):
        """It accepts connections and closes none, and never answers."""
        pid = self.primary.process.pid
        self._freeze(pid)
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            self._freeze(int(child))

    def thaw(self, how=signal.SIGCONT):
        while self._frozen:
            os.kill(self._frozen.pop(), how)

    def waiting(self):
        """How many commits wait for the standby, not counting a daemon's proofs and fences."""
        return len(self.ask(f"SELECT 1 {WAITING} AND query !~ 'emit_message|fence'"))

    def cancel_waits(self):
        self.ask(f"SELECT pg_cancel_backend(pid) {WAITING}")

    def crash_primary(self):
        self.primary.stop(signal.SIGQUIT)

    def promote(self):
        assert query(self.standby.url("postgres"), "SELECT pg_promote()") == [(True,)]

    def fail_over(self):
        """What a stalled standby has not yet read is lost."""
        self.crash_primary()
        if self._frozen:
            self.standby.process.send_signal(signal.SIGQUIT)
            self.thaw(signal.SIGKILL)
            self.standby.process.wait()
            self.standby.start()
        self.promote()

    def close(self):
        self.thaw()
        for server in [self.primary, self.standby]:
            server.stop(signal.SIGQUIT)
            server.close()

    def _freeze(self, pid):
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGSTOP)
            self._frozen.append(pid)
