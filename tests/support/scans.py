"""Tables for scan planning, with manifests that are written to order. Their data files are only
names."""

import struct
import uuid

from support.manifests import LIST_FIELDS, avro, field, record
from support.tables import append, commit, local_path, update

COLUMNS = [
    {"id": 1, "name": "id", "type": "long", "required": True},
    {"id": 2, "name": "region", "type": "string", "required": False},
    {"id": 3, "name": "amount", "type": "double", "required": False},
]
SCHEMA = {"type": "struct", "fields": COLUMNS}
BY_REGION = {"fields": [{"name": "region", "source-id": 2, "transform": "identity"}]}
DELETED_PATH = 2147483546
EXISTING, ADDED, DELETED = range(3)


def optional(name, kind, field_id):
    return field(name, ["null", kind], field_id) | {"default": None}


def array_of(items):
    return {"type": "array", "items": items}


def map_of(name, kind, field_id, key_id):
    pair = record(name, field("key", "int", key_id), field("value", kind, key_id + 1))
    return optional(name, array_of(pair), field_id)


def entry_schema(partition):
    data_file = record(
        "r2",
        field("content", "int", 134),
        field("file_path", "string", 100),
        field("file_format", "string", 101),
        field("partition", record("r102", *partition), 102),
        field("record_count", "long", 103),
        field("file_size_in_bytes", "long", 104),
        optional("block_size_in_bytes", "long", 105),
        map_of("value_counts", "long", 109, 119),
        map_of("null_value_counts", "long", 110, 121),
        map_of("lower_bounds", "bytes", 125, 126),
        map_of("upper_bounds", "bytes", 128, 129),
        optional("key_metadata", "bytes", 131),
        optional("split_offsets", array_of("long"), 132),
        optional("equality_ids", array_of("int"), 135),
        optional("first_row_id", "long", 142),
        optional("referenced_data_file", "string", 143),
        optional("content_offset", "long", 144),
        optional("content_size_in_bytes", "long", 145),
    )
    return record(
        "manifest_entry",
        field("status", "int", 0),
        optional("snapshot_id", "long", 1),
        optional("sequence_number", "long", 3),
        field("data_file", data_file, 2),
    )


SUMMARY = record(
    "r508",
    field("contains_null", "boolean", 509),
    optional("lower_bound", "bytes", 510),
    optional("upper_bound", "bytes", 511),
)
LIST_SCHEMA = record(
    "manifest_file",
    *LIST_FIELDS,
    optional("partitions", array_of(SUMMARY), 507),
    optional("first_row_id", "long", 520),
)


def pairs(mapping):
    return [{"key": key, "value": value} for key, value in mapping.items()]


def bounds(column, lower, upper):
    return {"lower_bounds": pairs({column: lower}), "upper_bounds": pairs({column: upper})}


def data(name, region="north", ids=None, entry=None, **details):
    """A manifest's entry for a file of 10 rows. `ids` are the bounds of its first column."""
    file = {
        "content": 0,
        "file_path": name,
        "file_format": "PARQUET",
        "partition": {"region": region},
        "record_count": 10,
        "file_size_in_bytes": 1000,
    }
    if ids:
        file |= bounds(1, *(struct.pack("<q", number) for number in ids))
        file |= {"value_counts": pairs({1: 10}), "null_value_counts": pairs({1: 0})}
    return {"status": ADDED, "data_file": file | details} | (entry or {})


def positions(name, region="north", **details):
    return data(name, region, content=1, **details)


def vector(name, target, region="north"):
    place = {"content_offset": 4, "content_size_in_bytes": 40}
    return positions(name, region, file_format="PUFFIN", referenced_data_file=target, **place)


def equality(name, region="north", **details):
    return data(name, region, **{"content": 2, "equality_ids": [1]} | details)


def where(kind, column, *value):
    return {"type": kind, "term": column} | ({"value": value[0]} if value else {})


def names(tasks):
    return sorted(task["data-file"]["file-path"] for task in tasks)


class ScanTable:
    """Snapshots are numbered from 1, as are their sequence numbers."""

    def __init__(self, lake, name="t", **fields):
        self.lake, self.client = lake, lake.client
        self.table = lake.table(name, **{"schema": SCHEMA, "partition-spec": BY_REGION} | fields)
        self.path = self.table.path
        self.partition = [optional("region", "string", 1000)]
        self.spec_id = self.last = 0
        self.listed = []

    def manifest(self, *entries, **details):
        """Writes a manifest for the next snapshot, and returns what its list says of it."""
        content = avro(entry_schema(self.partition), entries)
        listed = {
            "manifest_path": self.lake.put(self.table, content),
            "manifest_length": len(content),
            "partition_spec_id": self.spec_id,
            "content": min(entries[0]["data_file"]["content"], 1),
            "sequence_number": self.last + 1,
            "added_snapshot_id": self.last + 1,
        }
        regions = [entry["data_file"]["partition"].get("region") for entry in entries]
        if self.partition and all(isinstance(region, str) for region in regions):
            lower, upper = min(regions).encode(), max(regions).encode()
            listed["partitions"] = [
                {"contains_null": False, "lower_bound": lower, "upper_bound": upper}
            ]
        self.listed.append(listed | details)
        return self.listed[-1]

    def commit(self, *groups, operation="append", **fields):
        """Adds a manifest for each group of entries, and then a snapshot. Returns its id."""
        for entries in groups:
            self.manifest(*entries)
        self.listing = self.lake.put(self.table, avro(LIST_SCHEMA, self.listed))
        snapshot = {"manifest-list": self.listing, "summary": {"operation": operation}} | fields
        request = append(self.last + 1, self.last or None, self.last + 1, fields=snapshot)
        self.client.post(self.path, request).expect(200)
        self.last += 1
        return self.last

    def change(self, *updates):
        self.client.post(self.path, commit(*updates)).expect(200)

    def set_columns(self, *columns):
        schema = SCHEMA | {"fields": list(columns)}
        self.change(
            update("add-schema", "schema", schema), update("set-current-schema", "schema-id", -1)
        )

    def unpartition(self):
        spec = {"spec-id": 1, "fields": []}
        self.change(update("add-spec", "spec", spec), update("set-default-spec", "spec-id", -1))
        self.partition, self.spec_id = [], 1

    def post(self, condition=None, **request):
        request = {key.replace("_", "-"): value for key, value in request.items()}
        return self.client.post(f"{self.path}/plan", request | {"filter": condition})

    def redeem(self, task, client=None):
        return (client or self.client).post(f"{self.path}/tasks", {"plan-task": task})

    def pages(self, first, client=None):
        pages = [first]
        for page in pages:
            pages += [self.redeem(task, client).expect(200) for task in page["plan-tasks"]]
        return pages

    def tasks(self, condition=None, **request):
        """Each has its delete files under "deletes"."""
        return [
            task
            | {"deletes": [page["delete-files"][i] for i in task.get("delete-file-references", [])]}
            for page in self.pages(self.post(condition, **request).expect(200))
            for task in page["file-scan-tasks"]
        ]

    def files(self, condition=None, **request):
        return names(self.tasks(condition, **request))

    def deletes(self, condition=None, **request):
        """The names of the delete files for each data file."""
        return {
            task["data-file"]["file-path"]: sorted(file["file-path"] for file in task["deletes"])
            for task in self.tasks(condition, **request)
        }


def write_snapshot(location):
    """For a table on a local disk with the spec BY_REGION: data files with deletes of each
    kind. Returns the list's location, and the manifests' paths."""
    folder = local_path(location) / "metadata"
    groups = [
        [data(str(n), ids=(1, 5), split_offsets=[4], key_metadata=b"k") for n in range(3)],
        [positions("p", **bounds(DELETED_PATH, b"0", b"0")), vector("v", "1"), equality("e")],
    ]
    listed = []
    for content, entries in enumerate(groups):
        file = folder / f"{uuid.uuid4()}.avro"
        file.write_bytes(avro(entry_schema([optional("region", "string", 1000)]), entries))
        listed.append(
            {
                "manifest_path": f"file://{file}",
                "manifest_length": file.stat().st_size,
                "partition_spec_id": 0,
                "content": content,
                "sequence_number": content + 1,
                "added_snapshot_id": 1,
            }
        )
    (folder / "list.avro").write_bytes(avro(LIST_SCHEMA, listed))
    return f"file://{folder}/list.avro", [local_path(item["manifest_path"]) for item in listed]
