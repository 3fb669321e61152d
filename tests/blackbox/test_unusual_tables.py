"""Odd ids, statistics and settings that a client may write. None may cost a file."""

import os
import struct

import pytest

from support.clean_up import DAY, orphans
from support.health import Patient
from support.manifests import avro, field, record
from support.scans import ScanTable, data, entry_schema, optional, where
from support.tables import create_view, local_path, set_properties, update


@pytest.mark.parametrize("field_id", [0, 1, 100, 101, 102, 103, 105, 134, 140])
def test_a_partition_field_may_have_the_id_of_a_manifest_s_own_field(local, field_id):
    sales = ScanTable(local)
    part = {"name": "part", "source-id": 2, "transform": "truncate[9]", "field-id": field_id}
    sales.change(
        update("add-spec", "spec", {"spec-id": 1, "fields": [part]}),
        update("set-default-spec", "spec-id", -1),
    )
    sales.partition, sales.spec_id = [optional("region", "string", field_id)], 1
    north, south, stray = (local.storage.write(sales.table.file(f"data/{name}")) for name in "nsx")
    sales.commit([data(north, "north"), data(south, "south")])
    for file in [north, south, stray]:
        os.utime(local_path(file), (0, 0))

    assert {local_path(file) for file in orphans(local.client, sales.path, DAY)} == {
        local_path(stray)
    }
    assert sales.files() == [north, south]
    assert sales.files(where("eq", "region", "south")) == [south]


def test_a_column_without_a_bound_does_not_get_that_of_the_one_before(local):
    sales = ScanTable(local)
    schema = entry_schema(sales.partition)
    file_fields = schema["fields"][-1]["type"]["fields"]
    _, lower_bounds = next(each["type"] for each in file_fields if each["name"] == "lower_bounds")
    lower_bounds["items"] = [lower_bounds["items"], record("bare", field("key", "int", 126))]
    entry = data("a", ids=(1, 500))
    entry["data_file"]["lower_bounds"] = [
        ("lower_bounds", {"key": 3, "value": struct.pack("<q", 100)}),
        ("bare", {"key": 1}),
    ]
    content = avro(schema, [entry])
    location = local.put(sales.table, content)
    sales.manifest(data("a"), manifest_path=location, manifest_length=len(content))
    sales.commit()

    assert sales.files(where("eq", "id", 2)) == ["a"]
    assert sales.files(where("eq", "id", 501)) == []


def test_a_flag_with_a_nul_is_false(local):
    flags = ["gc.enabled", "write.metadata.delete-after-commit.enabled"]
    table = local.table(properties=dict.fromkeys(flags, "true\0"))
    local.client.post(table.path, set_properties({"a": "b"})).expect(200)
    assert "gc.enabled" in local.purge(ends="skipped")["note"]

    properties = {"replace.drop-dialect.allowed": "true\0"}
    view = create_view(local.client, local.namespace, properties=properties)
    local.client.post(view, set_properties({"a": "b"})).expect(200)


@pytest.mark.parametrize("name", ["gc.enabled", "write.target-file-size-bytes"])
def test_a_setting_with_a_nul_does_not_stop_a_check_up(local, name):
    patient = Patient(local, properties={name: "1\0"})
    patient.age(3, 0)
    assert patient.report()["findings"] == []
