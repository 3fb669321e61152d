"""A catalog to lose and to bring back, for the tests of the journal, `restore` and `check`."""

import itertools
import os
import subprocess
import uuid
from pathlib import Path

from psycopg.conninfo import conninfo_to_dict

from support import backups
from support.daemon import BINARY, environment
from support.manifests import manifest, manifest_list
from support.postgres import query, wait_until
from support.storage import Folder
from support.tables import (
    append,
    create_table,
    file_of,
    local_path,
    metadata_of,
    set_properties,
    table_path,
)

SHOP = "shop"


class Recovery:
    """A running deployment with the namespace `shop`, and a destination for its backups."""

    def __init__(self, deployment, postgres, journal=False):
        self.deployment = deployment
        self.postgres = postgres
        self.destination = deployment.folder / "backups"
        self.has_journal = journal
        self.storage = Folder(deployment.warehouse)
        self._snapshot_ids = itertools.count(11)
        self._manifests = {None: []}
        self.start()
        self.client.post("/v1/namespaces", {"namespace": [SHOP]}).expect(200)

    def start(self, *options):
        if self.has_journal:
            options = ("--journal", self.destination, *options)
        self.daemon = self.deployment.start(*options)
        self.client = self.daemon.connect()

    def stop(self):
        """A daemon ships the rest of the journal before it ends."""
        for daemon in self.deployment.daemons:
            daemon.stop()

    # Tables

    def table(self, name="t", **fields):
        return create_table(self.client, SHOP, name, **fields)

    def file(self, name="t"):
        return file_of(self.client, table_path(SHOP, name))

    def metadata(self, name="t"):
        return metadata_of(self.client, table_path(SHOP, name))

    def touch(self, name="t", **properties):
        """Commits a change of properties, and returns the new metadata file."""
        request = set_properties(properties or {"touched": uuid.uuid4().hex})
        return self.client.post(table_path(SHOP, name), request).expect(200)["metadata-location"]

    def append(self, name="t"):
        """Commits a snapshot that has real files. Returns its id and those files."""
        metadata = self.metadata(name)
        parent = metadata["refs"].get("main", {}).get("snapshot-id")
        number, folder = next(self._snapshot_ids), metadata["location"]
        data = self.storage.write(f"{folder}/data/{number}.parquet")
        own = self.storage.write(f"{folder}/metadata/{number}.avro", manifest([data]))
        self._manifests[number] = [*self._manifests[parent], own]
        listing = f"{folder}/metadata/snap-{number}.avro"
        self.storage.write(listing, manifest_list(self._manifests[number]))
        request = append(number, parent, number, fields={"manifest-list": listing})
        answer = self.client.post(table_path(SHOP, name), request).expect(200)
        files = {"data": data, "manifest": own, "list": listing}
        return files | {"id": number, "metadata": answer["metadata-location"]}

    # The database

    def pointers(self):
        """The metadata file of each live table and view, by full name."""
        return dict(
            self.deployment.query(
                "SELECT replace(path, chr(31), '.') || '.' || r.name, metadata_location"
                " FROM icekeel.relation r JOIN icekeel.namespace n ON n.id = namespace_id"
                " WHERE r.dropped_at IS NULL"
            )
        )

    def rows(self):
        return backups.steady_rows(self.deployment.database)

    def state(self):
        """The rows that a journal must bring back."""
        rows = self.rows()
        kept = {
            name: rows[name]
            for name in ("warehouse", "namespace", "relation", "location", "function")
        }
        return kept | {"log": [row for row in rows["change_log"] if ",catalog," not in row]}

    def are_jobs_paused(self):
        return self.deployment.query("SELECT jobs_paused FROM icekeel.catalog")[0][0]

    def lose_database(self):
        self.stop()
        backups.lose_database(self.deployment, self.postgres)

    def copy_database(self):
        """Restarts the daemon. Returns the URL of a database that stays as this one is now."""
        self.stop()
        name = conninfo_to_dict(self.deployment.database)["dbname"]
        copy = f"copy_{uuid.uuid4().hex}"
        query(self.postgres.url("postgres"), f"CREATE DATABASE {copy} TEMPLATE {name}")
        self.start()
        return self.postgres.url(copy)

    def fall_back_to(self, copy):
        """As a point-in-time recovery does. No daemon runs afterwards."""
        self.stop()
        self.deployment.database = copy

    # The journal

    def wait_for_shipment(self):
        """Until every change that has committed is in the destination."""
        shipped = (
            "SELECT 1 FROM icekeel.journal WHERE NOT EXISTS (SELECT FROM icekeel.change_log"
            " WHERE id > last_id OR EXISTS (SELECT FROM jsonb_to_recordset(gaps)"
            "  gap (low bigint, high bigint) WHERE id BETWEEN low AND high))"
        )
        wait_until(lambda: self.deployment.query(shipped), "the journal to be shipped")

    def end_segment(self):
        """Quicker than to wait for the next round. Returns the newest segment."""
        self.stop()
        segment = self.segments()[-1]
        self.start()
        return segment

    def segments(self):
        return sorted((self.destination / "journal").glob("*.segment"))

    # Commands

    def back_up(self, *options):
        """Returns the backup's id."""
        return backups.backup(self.deployment, "create", self.destination, *options)["id"]

    def restore(self, *options, status=0):
        return backups.restore(self.deployment, self.destination, *options, status=status)

    def refuse_restore(self, *options, status=1):
        arguments = ("restore", self.destination, *options)
        return backups.refusal(self.deployment, *arguments, status=status)

    def lose_and_restore(self, *options, status=0):
        self.lose_database()
        return self.restore(*options, status=status)

    def check(self, *options, status=0):
        return backups.check(self.deployment, *options, status=status)

    def printed(self, *arguments, status=0):
        """What a command prints for a person."""
        result = backups.attempt(self.deployment, *arguments)
        assert result.returncode == status, (result.stdout, result.stderr)
        return result.stdout

    def paste(self, command):
        """Runs a command that a report has printed, in a shell."""
        variables = {
            "PATH": f"{Path(BINARY).parent}:{os.environ['PATH']}",
            "ICEKEEL_DATABASE": self.deployment.database,
            "ICEKEEL_URI": self.daemon.uri,
        }
        result = subprocess.run(
            ["bash", "-c", command], env=environment(**variables), capture_output=True, timeout=120
        )
        assert result.returncode == 0, result


def finding(report, name="t"):
    """What a report says of one table or view in `shop`."""
    (found,) = [table for table in report["tables"] if table["name"] == f"{SHOP}.{name}"]
    return found


def commands_in(text):
    """The commands that a printed report offers on lines of their own."""
    return [line.strip() for line in text.splitlines() if line.strip().startswith("icekeel ")]


def delete(location):
    local_path(location).unlink()


def spoil(file):
    """Flips one bit in the middle of a file."""
    path = local_path(str(file))
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def files_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
