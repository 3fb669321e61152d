"""Writes manifests and manifest lists: proper ones with fastavro, and any bytes without it."""

import io
import json

import fastavro

SYNC = b"sixteen-byte-tag"


def field(name, kind, field_id):
    return {"name": name, "type": kind, "field-id": field_id}


def record(name, *fields):
    return {"type": "record", "name": name, "fields": list(fields)}


LIST_FIELDS = [
    field("manifest_path", "string", 500),
    field("manifest_length", "long", 501),
    field("partition_spec_id", "int", 502),
    field("content", "int", 517),
    field("sequence_number", "long", 515),
    field("added_snapshot_id", "long", 503),
]


def entry_schema(*first_fields):
    """The least of a manifest that names files."""
    data_file = record("r2", field("file_path", "string", 100))
    fields = [*first_fields, field("status", "int", 0), field("data_file", data_file, 2)]
    return record("manifest_entry", *fields)


def avro(schema, records, codec="deflate", **settings):
    output = io.BytesIO()
    fastavro.writer(output, schema, records, codec, **settings)
    return output.getvalue()


def manifest(paths, codec="deflate", **settings):
    entries = [{"status": 1, "data_file": {"file_path": path}} for path in paths]
    return avro(entry_schema(), entries, codec, **settings)


def manifest_list(paths, codec="deflate"):
    schema = record("manifest_file", field("manifest_path", "string", 500))
    return avro(schema, [{"manifest_path": path} for path in paths], codec)


def long(number):
    encoded = io.BytesIO()
    fastavro.schemaless_writer(encoded, "long", number)
    return encoded.getvalue()


def sized(content):
    return long(len(content)) + content


def header(schema=None, codec="null"):
    """A schema that is a string is written as it is."""
    text = schema if isinstance(schema, str) else json.dumps(schema or entry_schema())
    pairs = [b"avro.schema", text.encode(), b"avro.codec", codec.encode()]
    return b"Obj\x01" + long(2) + b"".join(map(sized, pairs)) + long(0) + SYNC


def block(count, content):
    return long(count) + sized(content) + SYNC
