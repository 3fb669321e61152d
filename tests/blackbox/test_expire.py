"""Which snapshots expire, and which files go with them."""

import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.clean_up import (
    DAY,
    DAY_MS,
    Past,
    delay_newest_job,
    delete_orphans,
    expire,
    past_in,
    snapshot_ids,
    with_two_snapshots,
)
from support.daemon import run
from support.lake import ROWS, rows
from support.postgres import wait_until
from support.tables import (
    DELETE_AFTER_COMMIT,
    add_snapshot,
    commit,
    file_of,
    local_path,
    metadata_of,
    now_ms,
    set_properties,
    set_ref,
    table_path,
    update,
)
from support.undo import history, now, send

AGE = "history.expire.max-snapshot-age-ms"


def uri(holder):
    return ["--uri", holder.daemon.uri]


def with_history(lake, refs, properties):
    """Snapshots 1 to 6 follow each other, and 7 and 8 follow 2."""
    path = lake.table(properties=properties).path
    days = {1: 10, 2: 9, 3: 8, 4: 6, 5: 4, 6: 2, 7: 7, 8: 3}
    parents = {1: None, 7: 2}
    updates = [
        add_snapshot(n, parents.get(n, n - 1), n, {"timestamp-ms": now_ms() - age * DAY_MS})
        for n, age in days.items()
    ]
    lake.client.post(path, commit(*updates, set_ref("main", 6), *refs)).expect(200)
    return path


@pytest.mark.parametrize(
    ("refs", "properties", "request_", "kept"),
    [
        ([], {}, {}, [5, 6, 8]),
        ([], {}, {"older_than_seconds": 0}, [6]),
        ([], {}, {"retain_last": 4}, [3, 4, 5, 6, 8]),
        ([], {AGE: str(DAY_MS)}, {}, [6]),
        ([], {AGE: str(DAY_MS)}, {"older_than_seconds": 5 * DAY}, [5, 6, 8]),
        ([], {"history.expire.min-snapshots-to-keep": "3"}, {}, [4, 5, 6, 8]),
        ([], {"history.expire.min-snapshots-to-keep": "3"}, {"retain_last": 1}, [5, 6, 8]),
        ([set_ref("v1", 2, "tag")], {}, {"older_than_seconds": 0, "retain_last": 2}, [2, 5, 6]),
        ([set_ref("side", 8)], {}, {"older_than_seconds": 0, "retain_last": 2}, [5, 6, 7, 8]),
        ([set_ref("side", 8) | {"min-snapshots-to-keep": 3}], {}, {}, [2, 5, 6, 7, 8]),
        (
            [set_ref("main", 6) | {"max-snapshot-age-ms": 7 * DAY_MS}],
            {},
            {"older_than_seconds": 0},
            [4, 5, 6],
        ),
        ([set_ref("v1", 2, "tag") | {"max-ref-age-ms": DAY_MS}], {}, {}, [5, 6, 8]),
        ([set_ref("side", 7)], {"history.expire.max-ref-age-ms": "1"}, {}, [5, 6, 8]),
    ],
)
def test_the_retention_rules(local, refs, properties, request_, kept):
    path = with_history(local, refs, properties)
    before = file_of(local.client, path)
    plan = expire(local.client, path, dry_run=True, **request_).expect(200)
    assert file_of(local.client, path) == before

    answer = expire(local.client, path, **request_).expect(200)
    assert snapshot_ids(local.client, path) == kept
    assert answer["snapshots-removed"] == sorted(set(range(1, 9)) - set(kept))
    assert answer == plan | {"metadata-location": file_of(local.client, path)}
    names = {ref["ref-name"] for ref in refs} | {"main"}
    assert names - set(metadata_of(local.client, path)["refs"]) == set(answer["refs-removed"])


def kept_by_the_specification(parents, ages, branches):
    kept = set()
    for branch in branches:
        number, count = branch["snapshot-id"], 0
        while number and (
            count < branch["min-snapshots-to-keep"] or ages[number] < branch["max-snapshot-age-ms"]
        ):
            kept.add(number)
            number, count = parents[number], count + 1
    return sorted(kept)


@pytest.mark.parametrize("seed", range(10))
def test_random_branches_with_a_common_past(local, seed):
    choices = random.Random(seed)
    parents = {n: choices.randint(max(n - 3, 0), n - 1) or None for n in range(1, 41)}
    ages = {n: (50 - n + choices.randint(-3, 3)) * DAY_MS for n in parents}
    branches = [
        set_ref(f"b{n}", choices.randint(20, 40))
        | {"min-snapshots-to-keep": choices.randint(1, 6)}
        | {"max-snapshot-age-ms": choices.randint(1, 35) * DAY_MS}
        for n in range(6)
    ]
    snapshots = [
        add_snapshot(n, parents[n], n, {"timestamp-ms": now_ms() - ages[n]}) for n in parents
    ]
    path = local.table().path
    local.client.post(path, commit(*snapshots, *branches)).expect(200)
    expire(local.client, path).expect(200)
    assert snapshot_ids(local.client, path) == kept_by_the_specification(parents, ages, branches)


def test_parents_in_a_circle_are_no_trap(local):
    path = local.table().path
    updates = [add_snapshot(1, 2, 1), add_snapshot(2, 1, 2), set_ref("main", 2)]
    local.client.post(path, commit(*updates)).expect(200)
    assert expire(local.client, path, retain_last=10**9).expect(200)["snapshots-kept"] == 2


def test_with_nothing_to_expire_nothing_is_committed(local):
    past = past_in(local).overwrite()
    before = file_of(local.client, past.path)
    assert past.expire() == []
    assert (file_of(local.client, past.path), local.jobs()) == (before, [])


def test_what_stops_an_expiry_is_named(local):
    shared = local.table("shared", properties={"gc.enabled": "false"}).path
    expire(local.client, shared).expect_error(403, containing="gc.enabled")
    mistyped = local.table("mistyped", properties={AGE: "5d"}).path
    expire(local.client, mistyped).expect_error(400, containing=AGE)


def test_only_files_that_nothing_reaches_are_deleted(lake):
    past = past_in(lake).overwrite(4)
    stray = past.write("data/stray.parquet")
    statistics = {}
    for number in (1, 4):
        statistics[number] = past.write(f"metadata/{number}.stats")
        file = {"snapshot-id": number, "statistics-path": statistics[number]}
        setting = update(
            "set-partition-statistics", "partition-statistics", file | {"file-size-in-bytes": 4}
        )
        lake.client.post(past.path, commit(setting, set_ref("v2", 2, "tag"))).expect(200)
    metadata_files = lake.storage.files(past.location) - past.files()

    assert past.expire() == [1, 3]
    job = lake.ended()
    assert past.files() == past.files_of(2, 4) | {stray, statistics[4]}
    assert lake.storage.files(past.location) > metadata_files
    assert (job["kind"], job["files-deleted"]) == ("delete-expired", 7)
    change = history(lake.client, lake.namespace, "t")[0]
    assert (change["operation"], change["snapshots-removed"]) == ("expire", [1, 3])


def test_files_of_another_table_are_left(local):
    shared = {"write.data.path": local.place}
    past, other = (past_in(local, name, properties=shared) for name in "tu")
    lent, own = (local.storage.write(f"{local.place}/{name}") for name in ["lent", "own"])
    other.overwrite(others=[lent])
    past.overwrite(others=[lent, own, other.shared["data"]]).overwrite()
    past.expire()
    local.ended()
    assert local.storage.files(local.place) == {lent}
    assert other.files() == other.files_of(1)


@pytest.mark.parametrize("damage", ["missing", "unreadable"])
def test_nothing_is_deleted_unless_all_that_the_table_needs_is_known(lake, damage):
    past = past_in(lake).overwrite(2)
    lake.storage.delete(past.own[2]["list"])
    if damage == "unreadable":
        lake.storage.write(past.own[2]["list"], b"not Avro")
    before = past.files()
    past.expire()
    assert "snap-2.avro" in lake.ended(state="failed")["note"]
    assert past.files() == before


def test_the_deletion_of_old_metadata_files_waits_for_the_expiry(local):
    past = past_in(local, properties=DELETE_AFTER_COMMIT)
    with local.paused():
        past.overwrite(2).expire()
        past.overwrite(3)
    local.ended()
    assert past.files() == past.files_of(2, 3, 4, 5)
    assert len(local.storage.files(past.location) - past.files()) == 2


def test_a_purge_after_an_expiry_leaves_nothing(local):
    past = past_in(local).overwrite(3)
    with local.paused():
        past.expire()
        local.drop()
    local.ended()
    assert local.storage.files(past.location) == set()


# The undo window, and backups


def test_a_rewind_in_time_brings_the_snapshots_back_for_good(local):
    past = past_in(local).overwrite(3)
    with local.paused():
        past.expire(retain_last=2)
        time = now(local.deployment)
        past.expire()
        send(local.client, "rewind", local.namespace, "t", time=time).expect(200)
    local.ended()
    assert snapshot_ids(local.client, past.path) == [2, 3]
    assert past.files() == past.files_of(2, 3)


def test_each_expiry_has_its_whole_window(local):
    """The first job must not delete what the second expiry's undo needs."""
    past = past_in(local).overwrite(3)
    time = now(local.deployment)
    with local.paused():
        past.expire(retain_last=2)
        send(local.client, "rewind", local.namespace, "t", time=time).expect(200)
        assert past.expire() == [1, 2]
        delay_newest_job(local)
    wait_until(lambda: local.jobs()[1]["state"] == "done", "the first job")
    assert past.files() == past.files_of(1, 2, 3)


def test_a_file_that_was_added_again_waits_for_its_second_expiry(local):
    past = past_in(local).overwrite(2)
    again = past.own[1]["data"]
    with local.paused():
        past.expire()
        past.overwrite(others=[again]).overwrite().expire()
        delay_newest_job(local)
    wait_until(lambda: local.jobs()[1]["state"] == "done", "the first job")
    assert past.files() == past.files_of(2, 3, 4) | {again}


def test_expiries_that_are_due_together_each_count_their_own_files(local):
    past = past_in(local).overwrite()
    with local.paused():
        for times in (1, 2, 3):
            past.overwrite(times).expire()
    local.ended()
    assert [job["files-deleted"] for job in local.jobs()] == [9, 6, 3]
    assert past.files() == past.files_of(7)


def test_a_job_says_which_one_holds_it_up(local):
    past = past_in(local).overwrite(2)
    with local.paused():
        past.expire()
        stuck = local.jobs()[0]["id"]
        local.deployment.query(
            "UPDATE icekeel.job SET failures = 1, leased_until = 'infinity' WHERE id = %s", [stuck]
        )
        local.drop()
    local.run_a_later_job()
    assert (
        local.jobs()[0].items() >= {"state": "queued", "note": f"It waits for job {stuck}"}.items()
    )


def test_a_database_that_has_forgotten_a_rewind_deletes_nothing(recovery):
    past = Past(recovery.client, recovery.storage, recovery.table()).overwrite(2)
    time = now(recovery.deployment)
    past.expire()
    copy = recovery.copy_database()
    send(recovery.client, "rewind", "shop", "t", time=time).expect(200)
    recovery.touch()
    recovery.fall_back_to(copy)
    recovery.start("--deletion-grace", "0s")
    failed = "SELECT note FROM icekeel.job WHERE state = 'failed'"
    [(note,)] = wait_until(lambda: recovery.deployment.query(failed), "the job")
    assert "--roll-forward" in note
    assert past.files() == past.files_of(1, 2)


def test_a_rewind_is_refused_while_the_files_are_being_deleted(local):
    past = past_in(local).overwrite(2)
    time = now(local.deployment)
    with local.paused():
        past.expire()
        running = "UPDATE icekeel.job SET state = 'running' WHERE id = %s"
        local.deployment.query(running, [local.jobs()[0]["id"]])
        refused = send(local.client, "rewind", local.namespace, "t", time=time)
    refused.expect_error(409, containing="begun to delete")


def test_files_stay_until_the_grace_has_passed_and_the_backup_is_pruned(recovery):
    past = Past(recovery.client, recovery.storage, recovery.table()).overwrite(2)
    backup = recovery.back_up()
    stray = past.write("data/stray")
    past.expire()
    recovery.printed("orphans", "shop.t", "--older-than=0s", "--delete", "--yes", *uri(recovery))

    recovery.stop()
    recovery.start("--deletion-grace", "0s")
    jobs = recovery.client.get("/management/v1/jobs").expect(200)["jobs"]
    assert [job["held-by-backup"] for job in jobs] == [backup, backup]
    assert past.files() == past.files_of(1, 2) | {stray}
    recovery.back_up()
    recovery.printed("backup", "prune", recovery.destination, "--keep-last=1", "--yes")
    unfinished = "SELECT 1 FROM icekeel.job WHERE state <> 'done'"
    wait_until(lambda: not recovery.deployment.query(unfinished), "the jobs")
    assert past.files() == past.files_of(2)


# Beside writers


@pytest.mark.concurrency
def test_writers_lose_nothing_to_clean_ups_beside_them(local):
    table = local.written()
    path = table_path(local.namespace, "t")
    rounds, has_expired_some = 12, threading.Event()

    def write():
        choices = random.Random(8)
        for number in range(rounds):
            if choices.random() < 0.3:
                table.refresh().overwrite(rows(table))
            table.refresh().append(ROWS)
            if number == 3:
                head = table.current_snapshot().snapshot_id
                table.manage_snapshots().create_tag(head, "early").commit()
            if number == rounds // 2:
                assert has_expired_some.wait(60)

    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(write)
        while not writer.done():
            answer = expire(local.client, path, older_than_seconds=0, retain_last=3).expect(200)
            if answer["snapshots-removed"]:
                has_expired_some.set()
            delete_orphans(local.client, path, 3600).expect(200)
            local.ended()
        writer.result()
    assert rows(table).num_rows == (rounds + 1) * ROWS.num_rows
    tagged = table.scan(snapshot_id=table.refs()["early"].snapshot_id).to_arrow()
    assert tagged.num_rows == 5 * ROWS.num_rows
    assert all(local_path(kept.manifest_list).exists() for kept in table.snapshots())


# The command


def test_the_command_shows_its_plan_and_asks(local):
    path = with_two_snapshots(local.client, local.table().path)
    name = f"{local.namespace}.t"
    plan = run("expire", name, "--dry-run", *uri(local))
    assert plan.stdout == f"Would expire 1 snapshot of {name}, and keep 1 snapshot.\n"
    unasked = run("expire", name, *uri(local))
    assert unasked.returncode != 0 and "--yes" in unasked.stderr
    too_young = run("expire", name, "--older-than", "11d", *uri(local))
    assert too_young.stdout == f"Nothing of {name} has expired; it has 2 snapshots.\n"
    assert snapshot_ids(local.client, path) == [1, 2]

    done = run("expire", name, "--yes", "--json", *uri(local))
    assert json.loads(done.stdout)["snapshots-removed"] == [1]
    assert snapshot_ids(local.client, path) == [2]


def test_an_age_that_was_set_for_backups_expires_nothing(local):
    path = local.table().path
    local.client.post(path, set_properties({AGE: str(30 * DAY_MS)})).expect(200)
    with_two_snapshots(local.client, path)
    result = run("expire", f"{local.namespace}.t", "--yes", *uri(local), ICEKEEL_OLDER_THAN="1d")
    assert (result.returncode, snapshot_ids(local.client, path)) == (0, [1, 2])
