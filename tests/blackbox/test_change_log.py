"""Every change leaves a row in the change log, and nothing else does."""

import pytest

from support.client import new_key
from support.mutations import MUTATIONS, prepare
from support.tables import (
    append,
    file_of,
    post_table,
    update,
)


@pytest.mark.parametrize("name", MUTATIONS)
def test_every_mutation_is_logged(shared, client, name):
    _, request = prepare(name, client)
    response = request.send(client, {"User-Agent": "nightly-job/7"})
    response.expect(request.status)

    rows = shared.changes(response)
    assert len(rows) == request.log_rows
    assert len({row["attempt"] for row in rows}) == 1
    kind = next(
        (kind for kind in ["namespace", "view", "function"] if name.endswith(kind)), "table"
    )
    for row in rows:
        assert (row["object_kind"], row["client"]) == (kind, "nightly-job/7")
        assert row["request_hash"] and row["object_id"]
        assert row["old_state"] != row["new_state"]


@pytest.mark.parametrize(
    ("name", "operation"),
    [
        ("drop_view", "drop"),
        ("purge_table", "purge"),
        ("unregister_table", "unregister"),
        ("roll_back_table", "rollback"),
        ("undrop_table", "undrop"),
        ("rewind_namespace_of_a_table", "rewind"),
    ],
)
def test_a_change_has_its_own_name_and_the_whole_new_row(shared, client, name, operation):
    whole = "SELECT to_jsonb(r) - 'dropped_at', dropped_at IS NULL FROM icekeel.relation r"
    changes = shared.changes(prepare(name, client)[1].send(client))
    assert {change["operation"] for change in changes} == {operation}
    for state in [change["new_state"] for change in changes]:
        is_live = state.pop("dropped_at") is None
        assert shared.query(f"{whole} WHERE id = %s", [state["id"]]) == [(state, is_live)]


def test_a_commit_records_both_pointers_and_its_snapshots(shared, client, at_11):
    old_file, body = file_of(client, at_11), append(22, 11, 2)
    body["updates"].append(update("remove-snapshots", "snapshot-ids", [11, 404]))
    response = client.post(at_11, body)
    [row] = shared.changes(response)
    assert old_file in row["old_state"].values()
    assert response.json["metadata-location"] in row["new_state"].values()
    assert (row["snapshots_added"], row["snapshots_removed"]) == ([22], [11])


def test_refusals_reads_and_staged_creates_are_not_logged(shared, client, namespace, at_11):
    responses = [
        client.post(at_11, append(22, None, 2), new_key()),
        post_table(client, namespace),
        client.get(at_11),
        post_table(client, namespace, "staged", **{"stage-create": True}),
    ]
    assert [response.status for response in responses] == [409, 409, 200, 200]
    assert [shared.changes(response) for response in responses] == [[]] * 4
