"""Tables whose manifests name any files at all, and ways to ask about their health."""

import json
import os
import subprocess
from dataclasses import dataclass
from urllib.parse import quote, urlencode

from support.daemon import BINARY, environment, run
from support.manifests import LIST_FIELDS, avro, field, record
from support.openapi import Exchange, faults, read_document
from support.tables import add_snapshot, append, commit, metadata_of, now_ms, set_ref, update

DOCUMENT = read_document("health")
OF_TABLE, OF_MANY = DOCUMENT.operations
MIB = 2**20
DAY_MS = 24 * 3600 * 1000
DATA, POSITIONS, EQUALITY = range(3)
ADDED, DELETED = 1, 2
OPTIONAL_LONG = ["null", "long"]
LIST_SCHEMA = record("manifest_file", *LIST_FIELDS)


@dataclass(frozen=True)
class File:
    size: int = 1000
    partition: tuple = ()
    content: int = DATA
    rows: int = 10
    format: str = "PARQUET"
    vector_size: int = None
    status: int = ADDED


def spec(*fields):
    """Takes a (name, transform, source id) for each field."""
    keys = ["name", "transform", "source-id"]
    return {"fields": [dict(zip(keys, values, strict=True)) for values in fields]}


def manifest_of(files, partition_ids):
    value_type = ["null", "boolean", "long", "string", "bytes"]
    names = [f"p{id}" for id in partition_ids]
    partition = record("r102", *(field(f"p{id}", value_type, id) for id in partition_ids))
    data_file = record(
        "r2",
        field("content", "int", 134),
        field("file_path", "string", 100),
        field("file_format", "string", 101),
        field("partition", partition, 102),
        field("record_count", "long", 103),
        field("file_size_in_bytes", "long", 104),
        field("content_size_in_bytes", OPTIONAL_LONG, 145),
    )
    schema = record("manifest_entry", field("status", "int", 0), field("data_file", data_file, 2))

    def entry(file):
        described = {
            "content": file.content,
            "file_path": "file:/nowhere/data.parquet",
            "file_format": file.format,
            "partition": dict(zip(names, file.partition, strict=True)),
            "record_count": file.rows,
            "file_size_in_bytes": file.size,
            "content_size_in_bytes": file.vector_size,
        }
        return {"status": file.status, "data_file": described}

    return avro(schema, map(entry, files))


def run_of_snapshots(count, age_ms, after=None, fields=None):
    """A commit that adds them to main."""
    fields = {"timestamp-ms": now_ms() - age_ms} | (fields or {})
    ids = range((after or 0) + 1, (after or 0) + count + 1)
    additions = [add_snapshot(id, id - 1 or None, id, fields) for id in ids]
    return commit(*additions, set_ref("main", ids[-1]))


class Patient:
    """A new table of a Lake. Its snapshots are numbered from 1."""

    def __init__(self, lake, name="t", **fields):
        self.lake, self.table = lake, lake.table(name, **fields)
        self.typed = f"{lake.namespace}.{name}"
        self.manifests, self.head = [], None

    def post(self, body):
        return self.lake.client.post(self.table.path, body).expect(200)

    def metadata(self):
        return metadata_of(self.lake.client, self.table.path)

    def add(self, files, manifests=1):
        """Commits a snapshot with that many more manifests, each of these files."""
        metadata = self.metadata()
        spec_id = metadata["default-spec-id"]
        [current] = [s for s in metadata["partition-specs"] if s["spec-id"] == spec_id]
        content = manifest_of(files, [f["field-id"] for f in current["fields"]])
        number = (self.head or 0) + 1
        described = {
            "manifest_length": len(content),
            "partition_spec_id": spec_id,
            "content": int(files[0].content != DATA),
            "sequence_number": number,
            "added_snapshot_id": number,
        }
        for _ in range(manifests):
            self.manifests += [described | {"manifest_path": self.lake.put(self.table, content)}]
        return self.snapshot({"schema-id": metadata["current-schema-id"]})

    def snapshot(self, fields=None):
        """Commits one that lists `self.manifests`."""
        listing = self.lake.put(self.table, avro(LIST_SCHEMA, self.manifests))
        number = (self.head or 0) + 1
        fields = {"manifest-list": listing} | (fields or {})
        self.post(append(number, self.head, number, fields=fields))
        self.head = number
        return self

    def summarize(self, operation="append", **figures):
        summary = {name.replace("_", "-"): str(figure) for name, figure in figures.items()}
        return self.snapshot({"summary": {"operation": operation} | summary})

    def age(self, count, age_ms):
        """Commits that many snapshots of that age, at once."""
        listing = self.lake.put(self.table, avro(LIST_SCHEMA, self.manifests))
        self.post(run_of_snapshots(count, age_ms, self.head, {"manifest-list": listing}))
        self.head = (self.head or 0) + count
        return self

    def repartition(self, *fields):
        self.post(
            commit(
                update("add-spec", "spec", spec(*fields) | {"spec-id": 0}),
                update("set-default-spec", "spec-id", -1),
            )
        )
        return self

    def reshape(self, *columns):
        fields = [{"required": False} | column for column in columns]
        self.post(
            commit(
                update("add-schema", "schema", {"type": "struct", "fields": fields}),
                update("set-current-schema", "schema-id", -1),
            )
        )
        return self

    def report(self, **query):
        return ask(self.lake.client, [self.lake.namespace], self.table.name, **query).expect(200)

    def found(self, **query):
        return severities(self.report(**query))

    def finding(self, **query):
        """The only one."""
        [finding] = self.report(**query)["findings"]
        return finding


def _get(client, route, query, **names):
    """Every exchange is held against openapi/health.yaml."""
    path = route.split()[1].format(**{key: quote(name, safe="") for key, name in names.items()})
    response = client.get(f"{path}?{urlencode(query)}")
    assert faults(DOCUMENT, [Exchange(route, query, {}, None, response)]) == []
    return response


def ask(client, levels, name, warehouse="default", **query):
    namespace = "\x1f".join(levels)
    return _get(client, OF_TABLE, query, warehouse=warehouse, namespace=namespace, table=name)


def ask_about_many(client, warehouse="default", **query):
    return _get(client, OF_MANY, query, warehouse=warehouse)


def severities(report):
    return {finding["id"]: finding["severity"] for finding in report["findings"]}


def commands(finding, tool):
    return [command["text"] for command in finding["commands"] if command["tool"] == tool]


def health(uri, *arguments, status=0):
    result = run("health", "--uri", uri, *arguments)
    assert result.returncode == status, result.stdout + result.stderr
    return result


def diagnosis(uri, name):
    """What the command finds, whatever its exit status."""
    result = run("health", "--uri", uri, "--json", "--", name)
    assert result.stdout, result.stderr
    return json.loads(result.stdout)


def paste(command):
    """Runs a command in a shell that has no terminal, and returns its output."""
    path = os.pathsep.join([os.path.dirname(BINARY), os.environ["PATH"]])
    result = subprocess.run(
        ["bash", "-c", command],
        env=environment(PATH=path),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def mend(findings, tool, sql):
    """Runs the commands for one engine and those for the shell, as they are and in order."""
    for finding in findings:
        assert commands(finding, tool) or commands(finding, "icekeel"), finding
        for statement in commands(finding, tool):
            sql(statement)
        for command in commands(finding, "icekeel"):
            paste(command)
