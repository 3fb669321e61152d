"""Refused commits are kept, each with the commit that won."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from support.activity import SPARK, TRINO, agent, conflicts, java, refusals, signed_append
from support.client import Client, new_key
from support.daemon import run
from support.tables import (
    SCHEMA,
    TRANSACTIONS,
    ancestry,
    closing_commit,
    commit,
    create_table,
    metadata_of,
    set_ref,
    stage_table,
    transaction,
    update,
)

KEPT = 100


def request_id(response, status):
    response.expect(status)
    return response.headers["X-Request-Id"]


def without_time(item):
    return {name: value for name, value in item.items() if name != "at"}


def test_a_refusal_names_loser_requirement_and_winner(client, other_client, table):
    client.post(table, signed_append(1, None, {})).expect(200)
    won = other_client.post(table, signed_append(2, 1, SPARK | {"app-id": "app-7"}), java())
    client.post(table, signed_append(3, 2, {})).expect(200)
    time.sleep(0.001)  # a refusal's time is cut to the millisecond, and a commit's is not
    lost = client.post(table, signed_append(4, 1, TRINO), java("1.9.1"))

    [refusal] = refusals(client, table)
    winner = refusal.pop("winner")
    assert winner["at"] < refusal["at"]
    assert without_time(refusal) == {
        "request-id": request_id(lost, 409),
        "in-transaction": False,
        "message": lost.json["error"]["message"],
        "requirement": "assert-ref-snapshot-id",
        "ref": "main",
        "loser": {
            "client": "Apache Iceberg 1.9.1 (commit 1a2b)",
            "engine": "trino",
            "engine-version": "476",
            "snapshot-operation": "append",
        },
    }
    assert without_time(winner) == {
        "request-id": request_id(won, 200),
        "operation": "commit",
        "snapshot-id": 2,
        "certain": True,
        "client": "Apache Iceberg 1.12.0 (commit 1a2b)",
        "engine": "spark",
        "engine-version": "4.1.4",
        "application": "app-7",
        "snapshot-operation": "append",
    }


def test_a_change_of_schema_is_only_the_likeliest_winner(client, table):
    def evolve(name):
        column = {"id": 3, "name": name, "type": "int", "required": False}
        schema = SCHEMA | {"fields": [*SCHEMA["fields"], column]}
        requirement = {"type": "assert-last-assigned-field-id", "last-assigned-field-id": 2}
        body = commit(update("add-schema", "schema", schema), requirements=[requirement])
        return client.post(table, body)

    won = request_id(evolve("a"), 200)
    client.post(table, signed_append(1, None, SPARK)).expect(200)
    evolve("b").expect(409)
    answer = conflicts(client, table)
    [refusal], [pair] = answer["refusals"], answer["pairs"]
    assert refusal["requirement"] == "assert-last-assigned-field-id"
    assert (refusal["winner"]["request-id"], refusal["winner"]["certain"]) == (won, False)
    assert "schema" in pair["advice"]


def test_a_rollback_wins_and_not_the_commit_that_it_returns_to(client, table):
    for body in [signed_append(1, None, SPARK), signed_append(2, 1, SPARK)]:
        client.post(table, body).expect(200)
    won = request_id(client.post(table, commit(set_ref("main", 1))), 200)
    client.post(table, signed_append(3, 2, TRINO)).expect(409)
    [refusal] = refusals(client, table)
    assert (refusal["winner"]["request-id"], refusal["winner"]["certain"]) == (won, False)
    assert "engine" not in refusal["winner"]


def test_writers_on_two_branches_compete_for_a_sequence_number(client, table):
    for body in [signed_append(1, None, {}), commit(set_ref("audit", 1))]:
        client.post(table, body).expect(200)
    client.post(table, signed_append(2, 1, SPARK)).expect(200)
    client.post(table, signed_append(3, 1, TRINO, "audit", sequence_number=2)).expect(409)
    [pair] = conflicts(client, table)["pairs"]
    assert (pair["loser"]["engine"], pair["winner"]["engine"]) == ("trino", "spark")
    assert "requirement" not in pair
    assert "different branches" in pair["advice"]


def test_an_expiry_that_meets_a_new_tag(client, table):
    for body in [signed_append(1, None, {}), signed_append(2, 1, {})]:
        client.post(table, body).expect(200)
    client.post(table, commit(set_ref("march", 1, "tag")), agent("tagger")).expect(200)
    client.post(table, commit(update("remove-snapshots", "snapshot-ids", [1]))).expect(409)
    [pair] = conflicts(client, table)["pairs"]
    assert pair["winner"] == {"client": "tagger"}
    assert "expiry" in pair["advice"]


def test_a_transaction_is_held_against_the_table_that_refused_it(client, namespace, at_11):
    innocent = create_table(client, namespace, "innocent")
    stale = signed_append(12, None, SPARK)
    client.post(TRANSACTIONS, transaction(namespace, innocent=stale, t=stale)).expect(409)
    assert refusals(client, innocent) == []
    [refusal] = refusals(client, at_11)
    assert (refusal["in-transaction"], refusal["winner"]["snapshot-id"]) == (True, 11)


def test_what_is_no_conflict_is_not_kept(client, namespace):
    staged = stage_table(client, namespace)
    table = create_table(client, namespace)
    client.post(table, closing_commit(staged)).expect(409)
    client.post(table, commit(set_ref("main", 404))).expect(400)
    resent = signed_append(1, None, SPARK)
    for _ in range(2):
        client.post(table, resent).expect(200)
    assert conflicts(client, table) == {"pairs": [], "refusals": []}


def test_only_the_latest_are_kept(shared, client, other_client, at_11):
    def lose(loser, times):
        stale = signed_append(12, None, SPARK)
        ids = [request_id(loser.post(at_11, stale), 409) for _ in range(times)]
        refusals(loser, at_11)
        return ids

    ids = lose(client, KEPT + 5) + lose(other_client, 10)
    assert [refusal["request-id"] for refusal in refusals(client, at_11)] == ids[::-1][:KEPT]
    stored = "SELECT count(*) FROM icekeel.refusal, icekeel.relation r WHERE r.id = relation_id"
    uuid = metadata_of(client, at_11)["table-uuid"]
    assert shared.query(f"{stored} AND uuid = %s", [uuid]) == [(KEPT,)]


def test_the_command_ranks_the_competing_writers(client, namespace, table):
    def command(*flags):
        result = run("conflicts", f"{namespace}.t", "--uri", client.uri, *flags)
        assert result.returncode == 0, result.stderr
        return result.stdout

    assert command() == "No refused commit is on record for this table.\n"
    client.post(table, signed_append(1, None, SPARK)).expect(200)
    for application in "abc":
        compaction = TRINO | {"operation": "replace", "app-id": application}
        client.post(table, signed_append(2, None, compaction)).expect(409)
    client.post(table, signed_append(2, None, {}), agent("PyIceberg/0.12.0")).expect(409)

    heading, first, second, latest = command().split("\n\n")
    assert heading.startswith("4 refused commits on record")
    assert first.startswith("trino 476 lost to spark 4.1.4\n    3 times on assert-ref-snapshot-id")
    assert "Compaction races" in first
    assert second.startswith("PyIceberg/0.12.0 lost to spark 4.1.4\n    1 time on")
    assert "commit.retry.num-retries" in second
    assert latest.count("by spark 4.1.4, which added snapshot 1\n") == 4
    assert json.loads(command("--json")) == conflicts(client, table)


@pytest.mark.concurrency
def test_every_refusal_of_a_race_is_kept_with_the_commit_that_took_its_place(shared, client, table):
    """No writer can lose more often than the others win, so all the refusals fit."""
    writers, rounds = 4, 6

    def write(number):
        lost = {}
        with closing(Client(shared.daemons[number % 2].uri)) as own:
            ids = [1 + number * rounds + round for round in range(rounds)]
            while ids:
                line = ancestry(metadata_of(own, table))
                body = signed_append(ids[0], (line or [None])[-1], {}, "main", len(line) + 1)
                response = own.post(table, body, new_key())
                if response.status == 200:
                    ids.pop(0)
                else:
                    lost[request_id(response, 409)] = len(line)
            refusals(own, table)
        return lost

    with ThreadPoolExecutor(writers) as pool:
        lost = {id: at for own in pool.map(write, range(writers)) for id, at in own.items()}
    line = ancestry(metadata_of(client, table))
    assert len(line) == writers * rounds
    kept = {each["request-id"]: each["winner"]["snapshot-id"] for each in refusals(client, table)}
    assert kept == {id: line[place] for id, place in lost.items()}
