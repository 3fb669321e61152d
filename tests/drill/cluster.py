"""The reference cluster, set up by the steps of docs/cluster.md. Only systemd is left out."""

import csv
import json
import shutil
import socket
from contextlib import closing

import psycopg

from drill.machine import DrillError, Machine, build_network, run
from support.auth import bearer, log_in
from support.client import Client
from support.daemon import BINARY, REPOSITORY
from support.postgres import wait_until

CONFIG = ("--config", "/etc/icekeel/icekeel.conf")
DATA = "/var/lib/postgresql/15/icekeel"
PORT = 8181
PATIENCE_SECONDS = 30  # with a node that must be up
PATRONI_PORT = 8008
ETCD_PORT = 2379

# Enough for every client to have had several.
ANSWERS_THAT_SHOW_TRAFFIC = 300


def wait_for(condition, what):
    """It polls gently, since most conditions open a connection."""
    return wait_until(condition, what, seconds=120, interval=0.2)


class Cluster:
    def __init__(self, folder, logs):
        build_network()
        self.logs = logs
        self.shared = folder / "shared"
        self.nodes = [Machine(name, folder, logs) for name in ("db1", "db2", "db3")]
        self.daemons = [Machine(name, folder, logs) for name in ("catalog1", "catalog2")]
        self.proxy = Machine("proxy", folder, logs)
        self.uri = f"http://{self.proxy.address}:{PORT}"
        self._secrets = self._fill_shared_storage()
        self._admin = None

    def set_up(self):
        for machine in [*self.nodes, *self.daemons, self.proxy]:
            self.configure(machine)
        self.nodes[0].run("install", "-d", "-o", "postgres", "/srv/pgbackrest")
        self.daemons[0].run("install", "-d", "-o", "icekeel", "/srv/warehouse")

        self.start_all_etcd()
        for node in self.nodes:
            self.start_patroni(node)
        self.await_replication()
        self.back_up()
        for daemon in self.daemons:
            self.start_daemon(daemon)
        self._admin = self.icekeel("bootstrap")
        self.proxy.start("haproxy", "haproxy", "-db", "-f", "/etc/haproxy/haproxy.cfg")
        self.await_health()

    def _fill_shared_storage(self):
        shutil.copytree(REPOSITORY / "deploy/cluster", self.shared / "cluster")
        run("install", "-D", BINARY, f"{self.shared}/bin/icekeel")
        secrets = run(f"{self.shared}/cluster/make-secrets.sh")
        (self.shared / "secrets").write_text(secrets)
        return dict(line.split("=") for line in secrets.splitlines())

    def configure(self, machine):
        machine.boot()
        if machine in self.daemons:
            machine.run("sh", "-c", "id icekeel || useradd --system --user-group icekeel")
        machine.run("/srv/cluster/configure.sh", machine.name, "/srv/secrets")

    # Services

    def start_etcd(self, node):
        node.start("etcd", "sh", "-ac", ". /etc/default/etcd && exec etcd", user="etcd")

    def start_all_etcd(self):
        for node in self.nodes:
            self.start_etcd(node)
        self.await_etcd()

    def await_etcd(self):
        wait_for(
            lambda: all(answers_200(node, ETCD_PORT, "/health") for node in self.nodes), "etcd"
        )

    def start_patroni(self, node):
        node.start("patroni", "patroni", "/etc/patroni/config.yml", user="postgres")

    def start_daemon(self, daemon, *options):
        daemon.start("icekeel", "icekeel", "serve", *CONFIG, *options, user="icekeel")
        wait_for(lambda: answers_200(daemon, PORT, "/readyz"), f"{daemon.name} to be ready")

    def power_on(self, node):
        node.boot()
        self.start_etcd(node)
        self.start_patroni(node)

    # Commands

    def back_up(self):
        for node in self.nodes:
            node.run("/etc/patroni/back-up-primary.sh", user="postgres")

    def patronictl(self, *arguments):
        command = ["patronictl", "-c", "/etc/patroni/config.yml", *arguments]
        return self.nodes[0].run(*command, user="postgres")

    def icekeel(self, *arguments, statuses=(0,)):
        """Returns what a command that takes the database prints with --json."""
        command = ["icekeel", *arguments, *CONFIG, "--json"]
        return json.loads(self.daemons[0].run(*command, user="icekeel", statuses=statuses))

    # Tokens

    def new_token(self):
        with closing(Client(self.uri)) as client:
            response = log_in(client, self._admin["client-id"], self._admin["client-secret"])
        if response.status != 200:
            raise DrillError(f"logging in gave {response.status}: {response.body}")
        return response.json["access_token"]

    def admits(self, token):
        """Whether every daemon does."""
        return all(
            answers_200(each, PORT, "/v1/namespaces", bearer(token)) for each in self.daemons
        )

    # The database

    def connect(self, node, seconds=PATIENCE_SECONDS):
        return psycopg.connect(
            host=node.address,
            dbname="catalog",
            user="postgres",
            password=self._secrets["POSTGRES_PASSWORD"],
            sslmode="disable",
            connect_timeout=seconds,
            tcp_user_timeout=seconds * 1000,
            keepalives_idle=1,
            keepalives_interval=1,
            autocommit=True,
        )

    def query(self, node, statement, parameters=None, seconds=PATIENCE_SECONDS):
        with self.connect(node, seconds) as connection:
            return connection.execute(statement, parameters).fetchall()

    def value(self, node, statement):
        return self.query(node, statement)[0][0]

    def ask(self, node, statement):
        """No rows if the node does not answer promptly."""
        try:
            return self.query(node, statement, seconds=2)
        except psycopg.OperationalError:
            return []

    def is_primary(self, node):
        return self.ask(node, "SELECT pg_is_in_recovery()") == [(False,)]

    def await_primary(self, among=None):
        nodes = among or self.nodes
        return wait_for(lambda: next(filter(self.is_primary, nodes), None), "a primary")

    def peers_of(self, node):
        return [other for other in self.nodes if other is not node]

    def await_replication(self):
        """Returns the synchronous standby, once both stream and Patroni would promote that one."""
        return wait_for(self._synchronous_standby, "two standbys, one of them synchronous")

    def _synchronous_standby(self):
        statement = (
            "SELECT sync_state, application_name FROM pg_stat_replication WHERE state = 'streaming'"
        )
        states = dict(self.ask(self.await_primary(), statement))
        if states.keys() != {"sync", "async"}:
            return None
        standby = next(node for node in self.nodes if node.name == states["sync"])
        return standby if answers_200(standby, PATRONI_PORT, "/synchronous") else None

    # The proxy

    def proxy_counters(self):
        """HAProxy's statistics, by server."""
        with socket.socket(socket.AF_UNIX) as admin:
            if admin.connect_ex(str(self.proxy.path("/run/haproxy/admin.sock"))) != 0:
                return {}
            admin.sendall(b"show stat\n")
            return {row["svname"]: row for row in csv.DictReader(admin.makefile())}

    def await_rotation(self, daemon):
        def is_up():
            row = self.proxy_counters().get(daemon.name, {})
            return (row.get("status"), row.get("check_status")) == ("UP", "L7OK")

        wait_for(is_up, f"HAProxy to use {daemon.name}")

    def await_health(self):
        self.await_replication()
        for daemon in self.daemons:
            self.await_rotation(daemon)

    def await_traffic(self):
        def successes():
            return int(self.proxy_counters()["FRONTEND"]["hrsp_2xx"])

        enough = successes() + ANSWERS_THAT_SHOW_TRAFFIC
        wait_for(lambda: successes() >= enough, "requests to succeed")


def answers_200(machine, port, path, headers=None):
    try:
        with closing(Client(f"http://{machine.address}:{port}")) as client:
            return client.get(path, headers).status == 200
    except ConnectionError:
        return False
