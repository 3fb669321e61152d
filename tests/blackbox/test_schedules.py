"""Clean-ups that run by themselves, and the document that describes all clean-up routes."""

import json

import pytest

from support.clean_up import (
    DAY,
    SCHEDULES,
    dashed,
    list_orphans,
    past_in,
    snapshot_ids,
    with_two_snapshots,
)
from support.client import namespace_path
from support.daemon import run
from support.lake import JOBS
from support.openapi import faults, read_document, unseen_statuses
from support.postgres import wait_until
from support.tables import create_table, create_view, local_path, new_table, renaming
from support.tour import Tour
from support.undo import UNDO, history, subject

WAREHOUSE = {"namespace": []}


def schedule(client, target, action="expire", every=DAY, **fields):
    body = target | {"action": action, "every-seconds": every} | dashed(fields)
    return client.post(SCHEDULES, body).expect(200)


def listed(client, namespace=None):
    found = client.get(SCHEDULES).expect(200)["schedules"]
    return [item for item in found if not namespace or item["namespace"][:1] == [namespace]]


def make_due(lake):
    lake.deployment.query(
        "UPDATE icekeel.schedule SET due_at = now(), last_run = NULL WHERE due_at IS NOT NULL"
    )


def run_all(lake):
    make_due(lake)
    waiting = "SELECT 1 FROM icekeel.schedule WHERE due_at IS NOT NULL AND last_run IS NULL"
    wait_until(lambda: not lake.deployment.query(waiting), "the schedules to run")


def old_table(client, *levels, name="t", **fields):
    client.post("/v1/namespaces", {"namespace": levels})
    client.post(f"{namespace_path(*levels)}/tables", new_table(name, fields)).expect(200)
    return with_two_snapshots(client, f"{namespace_path(*levels)}/tables/{name}")


def test_a_schedule_runs_again_and_again(local):
    past = past_in(local).overwrite(2)
    schedule(local.client, subject(local.namespace, "t"), every=1, older_than_seconds=0)
    for number in (2, 3):
        wait_until(lambda n=number: past.files() == past.files_of(n), "the expiry and its job")
        past.overwrite()
    schedule(local.client, subject(local.namespace, "t"), every=0)
    changes = history(local.client, local.namespace, "t")
    assert {c["client"] for c in changes if c["operation"] == "expire"} == {"icekeel schedule"}


def test_the_closest_schedule_counts(own_local):
    client = own_local.client
    kept = [old_table(client, "off"), old_table(client, "off", "below")]
    expired = [old_table(client, *levels.split(".")) for levels in ["a", "a.b", "offer", "off.on"]]
    kept += [old_table(client, "a", name="gentle")]
    kept += [old_table(client, "a", name="shares", properties={"gc.enabled": "false"})]
    expired += [old_table(client, "off", name="own")]
    create_view(client, "a")
    assert listed(client) == []

    schedule(client, WAREHOUSE)
    schedule(client, subject("off"), every=0)
    schedule(client, subject("off.on"))
    schedule(client, subject("off", "own"))
    schedule(client, subject("a", "gentle"), retain_last=2)
    run_all(own_local)
    assert [snapshot_ids(client, path) for path in expired] == [[2]] * len(expired)
    assert [snapshot_ids(client, path) for path in kept] == [[1, 2]] * len(kept)
    last_run = listed(client)[0]["last-run"]
    assert (last_run["tables"], last_run["changed"], last_run["failed"]) == (4, 3, 0)

    client.post(f"{SCHEDULES}/unset", subject("off") | {"action": "expire"}).expect(200)
    run_all(own_local)
    assert [snapshot_ids(client, path) for path in kept[:2]] == [[2], [2]]


@pytest.mark.concurrency
def test_two_daemons_do_each_of_many_tables_once_and_go_on_past_a_fault(own_local):
    own_local.deployment.start()
    client, namespace = own_local.client, own_local.namespace
    for number in range(120):
        create_table(client, namespace, f"t{number:03}")
    old_table(client, namespace, name="bad", properties={"history.expire.max-ref-age-ms": "x"})
    last = old_table(client, namespace, "inner")
    schedule(client, subject(namespace))
    run_all(own_local)
    last_run = listed(client)[0]["last-run"]
    assert (last_run["tables"], last_run["changed"], last_run["failed"]) == (122, 1, 1)
    assert f"{namespace}.bad: " in last_run["failure"]
    assert snapshot_ids(client, last) == [2]


def test_orphans_are_queued_once_until_their_job_has_run(local):
    past = past_in(local).overwrite()
    lost = past.write("data/lost")
    schedule(local.client, subject(local.namespace), "orphans", older_than_seconds=0)
    run_all(local)
    local.ended()
    assert lost not in past.files()

    local.deployment.query(
        "UPDATE icekeel.job SET state = 'queued', finished_at = NULL,"
        " queued_at = now() + interval '1 day' WHERE id = %s",
        [local.jobs()[0]["id"]],
    )
    run_all(local)
    assert len(local.jobs()) == 1


def test_schedules_rest_while_jobs_are_paused(local):
    path = old_table(local.client, local.namespace)
    schedule(local.client, subject(local.namespace))
    with local.paused():
        make_due(local)
        polls = "SELECT count(*) FROM icekeel.schedule WHERE due_at <= now() - interval '500ms'"
        wait_until(lambda: local.deployment.query(polls)[0][0], "some polls to pass")
        assert snapshot_ids(local.client, path) == [1, 2]
    wait_until(lambda: snapshot_ids(local.client, path) == [2], "the expiry")


def test_a_schedule_stays_with_its_table_and_not_with_the_name(local):
    old_table(local.client, local.namespace)
    schedule(local.client, subject(local.namespace, "t"))
    local.client.post("/v1/tables/rename", renaming(local.namespace, "t", "u")).expect(204)
    assert [item["name"] for item in listed(local.client, local.namespace)] == ["u"]
    local.drop("u", purge=False)
    successor = old_table(local.client, local.namespace, name="u")
    run_all(local)
    assert listed(local.client, local.namespace) == []
    assert snapshot_ids(local.client, successor) == [1, 2]


def test_the_schedule_of_a_dropped_warehouse_comes_to_rest(local, tmp_path):
    warehouses = "/management/v1/warehouses"
    create_warehouse = {"name": "gone", "root": f"file://{tmp_path}/gone"}
    local.client.post(warehouses, create_warehouse).expect(200)
    body = WAREHOUSE | {"action": "expire", "every-seconds": DAY}
    local.client.post(f"{warehouses}/gone/schedules", body).expect(200)
    local.client.delete(f"{warehouses}/gone").expect(204)
    run_all(local)


def test_schedules_come_back_from_a_backup_and_the_journal(journaled):
    journaled.table()
    schedule(journaled.client, WAREHOUSE, "orphans")
    schedule(journaled.client, subject("shop"))
    journaled.back_up()
    journaled.client.post(f"{SCHEDULES}/unset", subject("shop") | {"action": "expire"}).expect(200)
    schedule(journaled.client, subject("shop", "t"), retain_last=7)
    with_two_snapshots(journaled.client, journaled.table("u"))
    journaled.printed("expire", "shop.u", "--yes", "--uri", journaled.daemon.uri)
    journaled.client.post(f"{UNDO}/namespaces/shop/tables/u/orphans", {}).expect(200)
    before = listed(journaled.client)

    journaled.lose_and_restore()
    journaled.start()
    assert listed(journaled.client) == before
    assert snapshot_ids(journaled.client, "/v1/namespaces/shop/tables/u") == [2]
    assert journaled.client.get(JOBS).expect(200)["paused"]
    schedule(journaled.client, subject("shop", "u"))


def backdate(file, seconds):
    metadata = json.loads(local_path(file).read_text())
    metadata["last-updated-ms"] -= seconds * 1000
    local_path(file).write_text(json.dumps(metadata))


@pytest.mark.parametrize("lost_commits", [1, 3])
def test_a_database_that_is_behind_cleans_up_nothing(recovery, lost_commits):
    path = recovery.table()
    recovery.append()
    recovery.append()
    for action in ["expire", "orphans"]:
        schedule(recovery.client, WAREHOUSE, action, older_than_seconds=0)
    copy = recovery.copy_database()
    later = [recovery.append() for _ in range(lost_commits)]
    files = recovery.storage.files(recovery.storage.root)
    if lost_commits == 1:  # a sole later file counts once its commit cannot be under way any more
        backdate(later[0]["metadata"], seconds=2 * 20)
    recovery.fall_back_to(copy)
    recovery.start("--deletion-grace", "0s", "--request-timeout", "20s")

    run_all(recovery)
    assert "--roll-forward" in listed(recovery.client)[0]["last-run"]["failure"]
    failed = "SELECT 1 FROM icekeel.job WHERE state = 'failed'"
    wait_until(lambda: recovery.deployment.query(failed), "the job")
    list_orphans(recovery.client, path).expect_error(422, containing="--roll-forward")
    assert recovery.storage.files(recovery.storage.root) == files
    recovery.stop()
    recovery.check("--roll-forward", "--yes")
    recovery.start()
    assert snapshot_ids(recovery.client, path) == [11, 12, *(each["id"] for each in later)]


def test_the_command(own_local):
    name = f"{own_local.namespace}.t"
    own_local.table()

    def command(line, status=0):
        result = run("schedule", *line.split(), "--uri", own_local.daemon.uri)
        assert result.returncode == status, result.stderr
        return result.stderr if status else result.stdout

    assert command("list") == "There are no schedules.\n"
    printed = command(f"set expire {name} --every 36h --older-than 7d --retain-last 3")
    assert printed.startswith(
        f"expire on the table {name}: every 36h, older than 7d, but for the last 3; next at 2"
    )
    assert "every 2d, older than 7d, but for the last 3" in command(f"set expire {name} --every 2d")
    assert command("off orphans --on warehouse") == "orphans on the warehouse: off\n"
    run_all(own_local)
    assert "tables 1, changed 0, failed 0" in command("list")
    assert len(json.loads(command("list --json"))["schedules"]) == 2
    assert command(f"unset expire {name}").startswith("Removed")
    assert "no schedule of its own" in command(f"unset expire {name}", 1)
    assert "every 2d; next" in command(f"set expire {name} --every 2d")

    assert "--every" in command(f"set expire {name}", 2)
    assert "--on warehouse" in command("set expire --every 1d", 2)
    assert "expire or orphans" in command(f"set compact {name} --every 1d", 2)


def test_the_document_describes_what_is_served(own_local):
    client = own_local.client
    old_table(client, "shop", name="orders")
    old_table(client, "shop", name="shares", properties={"gc.enabled": "false"})
    create_view(client, "shop")
    document = read_document("clean-up")
    tour = Tour(document, client, "")

    def call(status, operation, body=None, warehouse="default", **details):
        return tour.call(status, operation, body, warehouse=warehouse, **details)

    call(422, "listOrphans")
    call(200, "expireSnapshots", {"older-than-seconds": 0, "retain-last": 1, "dry-run": True})
    past = past_in(own_local).overwrite()
    past.write("lost")
    sound = {"namespace": own_local.namespace, "table": "t"}
    listing = call(200, "listOrphans", query={"older-than-seconds": 0}, **sound)
    call(200, "deleteOrphans", {"modified-before": listing["modified-before"]}, **sound)
    for operation, body in [("expireSnapshots", {}), ("listOrphans", None), ("deleteOrphans", {})]:
        call(403, operation, body, table="shares")
        call(404, operation, body, table="absent")
    call(400, "expireSnapshots", {"retain-last": 0})
    call(400, "expireSnapshots", {"older-than-seconds": 2**62})
    call(400, "listOrphans", query={"older-than-seconds": "3d"})
    call(400, "deleteOrphans", {"older-than-seconds": -1})

    key = subject("shop", "orders") | {"action": "expire"}
    call(200, "setSchedule", key | {"every-seconds": 60, "older-than-seconds": 1, "retain-last": 2})
    run_all(own_local)
    call(200, "listSchedules")
    call(404, "listSchedules", warehouse="absent")
    call(200, "unsetSchedule", key)
    call(404, "unsetSchedule", key)
    call(400, "unsetSchedule", key | {"action": "compact"})
    call(404, "setSchedule", key | {"every-seconds": 1, "name": "absent"})
    call(400, "setSchedule", key | {"every-seconds": 1, "name": "v"})
    call(400, "setSchedule", key | {"every-seconds": 1, "action": "orphans", "retain-last": 1})
    assert faults(document, tour.exchanges) == []
    assert unseen_statuses(document, tour.exchanges) == set()
