"""`--roll-forward`: the commits that only the warehouse knows of."""

import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import backups
from support.backups import verdicts
from support.client import new_key
from support.lake import JOBS, WAREHOUSES
from support.postgres import wait_until
from support.recovery import SHOP, commands_in, delete, finding
from support.tables import (
    DELETE_AFTER_COMMIT,
    TRANSACTIONS,
    append,
    commit,
    create_view,
    file_of,
    local_path,
    new_table,
    now_ms,
    register,
    set_properties,
    table_path,
    transaction,
    update,
    view_version,
    write_metadata,
)
from support.undo import contents, now, operations, send

FORWARD = "--roll-forward"


def child_of(parent, metadata, name, **changes):
    """Writes the file of a commit on top of `parent`, whose contents are `metadata`."""
    entry = {"metadata-file": parent, "timestamp-ms": metadata["last-updated-ms"]}
    child = metadata | {"metadata-log": [*metadata["metadata-log"], entry]}
    child |= {"last-updated-ms": now_ms()} | changes
    return write_metadata(child, f"{name}.metadata.json"), child


def fork(recovery, name):
    """Leaves the file of a commit whose daemon died before the swap."""
    return child_of(recovery.file(), recovery.metadata(), name)[0]


def replace_view(client, path, sql):
    request = commit(
        update("add-view-version", "view-version", view_version(sql)),
        update("set-current-view-version", "view-version-id", -1),
    )
    return client.post(path, request).expect(200)["metadata-location"]


@pytest.fixture
def saved(recovery):
    """With the empty table `t` in a backup."""
    recovery.table()
    recovery.back_up()
    return recovery


def test_a_sole_newest_file_is_adopted_as_unconfirmed(saved):
    start = saved.file()
    newest = [saved.append() for _ in range(3)][-1]["metadata"]

    found = finding(saved.lose_and_restore(FORWARD))
    assert (found["verdict"], found["rolled-forward-from"]) == ("intact", start)
    assert found["metadata-location"] == newest and found["unconfirmed"]
    saved.start()
    assert saved.file() == newest and operations(saved.client, SHOP, "t")[-1] == "roll-forward"
    saved.append()


def test_check_rolls_a_database_forward_that_was_recovered_by_other_means(recovery):
    for name in ("t", "quiet"):
        recovery.table(name)
    copy = recovery.copy_database()
    newest = recovery.append()["metadata"]
    recovery.fall_back_to(copy)
    before = recovery.rows()

    assert recovery.check(FORWARD, "--dry-run")["rolled-forward"] == 1
    assert recovery.rows() == before
    assert verdicts(recovery.check(status=1)) == {"shop.t": "behind", "shop.quiet": "intact"}
    assert recovery.are_jobs_paused()
    assert "(unconfirmed" in recovery.printed("check", FORWARD)
    assert recovery.pointers()["shop.t"] == newest
    assert recovery.check(FORWARD)["rolled-forward"] == 0


def test_it_goes_by_lineage_and_not_by_number_or_age(saved):
    start, metadata = saved.file(), saved.metadata()
    first, child = child_of(start, metadata, "00009-first")
    second, _ = child_of(first, child, "00001-second")
    child_of(start, metadata, "00077-lost-the-race")
    child_of(second, child, "00099-other", **{"table-uuid": "11111111-2222-3333-4444-555555555555"})
    local_path(start).with_name("00100-torn.metadata.json").write_text('{"format-version":')

    assert finding(saved.lose_and_restore(FORWARD))["metadata-location"] == second


@pytest.mark.parametrize("deleted", [slice(0), slice(1, -2), slice(-2), slice(-1)], ids=str)
def test_it_copes_with_a_trimmed_log(recovery, deleted):
    recovery.table(properties=DELETE_AFTER_COMMIT)
    files = [recovery.touch()]
    recovery.back_up()
    copy = recovery.copy_database()
    files += [recovery.touch() for _ in range(6)]
    for file in files[deleted]:
        delete(file)

    recovery.fall_back_to(copy)
    assert finding(recovery.check(FORWARD))["metadata-location"] == files[-1]
    assert finding(recovery.lose_and_restore(FORWARD))["metadata-location"] == files[-1]


def test_it_reads_compressed_files(saved):
    saved.touch(**{"write.metadata.compression-codec": "gzip"})
    newest = saved.touch()
    assert newest.endswith(".gz.metadata.json")
    assert finding(saved.lose_and_restore(FORWARD))["metadata-location"] == newest


def test_it_follows_a_table_that_has_moved(saved):
    place = f"{saved.deployment.root}/elsewhere"
    saved.client.post(table_path(SHOP, "t"), commit(update("set-location", "location", place)))
    newest = saved.append()["metadata"]
    assert newest.startswith(place)

    report = saved.lose_and_restore(FORWARD)
    assert finding(report)["metadata-location"] == newest and not report["unknown-tables"]
    saved.start()
    request = new_table("intruder", {"location": place})
    saved.client.post("/v1/namespaces/shop/tables", request).expect_error(400, containing="shop.t")


def test_it_does_not_follow_a_table_into_the_folder_of_another(recovery):
    recovery.table()
    recovery.table("neighbour")
    recovery.back_up()
    start, taken = recovery.file(), recovery.metadata("neighbour")["location"]
    child_of(start, recovery.metadata(), "00001-moved", properties={"write.data.path": taken})

    report = recovery.lose_and_restore(FORWARD)
    assert report["rolled-forward"] == 0 and "shop.neighbour" in finding(report)["problem"]
    assert recovery.pointers()["shop.t"] == start


def test_it_stops_before_siblings_and_prints_the_command_that_picks_one(saved):
    certain = saved.touch()
    siblings = {fork(saved, "00002-it's $HOME"), saved.touch()}

    found = finding(saved.lose_and_restore(FORWARD))
    assert (found["verdict"], found["metadata-location"]) == ("behind", certain)
    assert "unconfirmed" not in found
    assert {candidate["metadata-location"] for candidate in found["candidates"]} == siblings

    commands = commands_in(saved.printed("check", FORWARD, status=1))
    assert len(commands) == 2
    saved.paste(next(command for command in commands if "HOME" in command))
    assert "HOME" in saved.pointers()["shop.t"]
    assert verdicts(saved.check()) == {"shop.t": "intact"}


def test_two_lines_that_were_both_built_on_are_left_to_the_admin(saved):
    start, metadata = saved.file(), saved.metadata()
    other, _ = child_of(*child_of(start, metadata, "other-1"), "other-2")
    saved.touch()
    own = saved.touch()

    found = finding(saved.lose_and_restore(FORWARD))
    assert found["metadata-location"] == start
    assert {candidate["metadata-location"] for candidate in found["candidates"]} == {own, other}
    assert finding(saved.lose_and_restore(FORWARD, "--pick", own))["metadata-location"] == own


def test_a_sibling_from_long_after_a_line_is_not_taken_for_the_loser_of_a_race(saved):
    """A catalog that was restored without that line has written it."""
    start, metadata = saved.file(), saved.metadata()
    saved.touch()
    abandoned = saved.touch()
    late, _ = child_of(start, metadata, "late", **{"last-updated-ms": now_ms() + 600_000})
    assert finding(saved.lose_and_restore(FORWARD))["metadata-location"] == abandoned

    os.utime(local_path(late), (time.time() + 600,) * 2)
    found = finding(saved.lose_and_restore(FORWARD))
    assert (found["verdict"], found["metadata-location"]) == ("behind", start)
    assert {each["metadata-location"] for each in found["candidates"]} == {abandoned, late}


def test_what_a_restore_to_a_moment_gave_up_is_not_rolled_forward_to(saved):
    wanted = saved.touch()
    time.sleep(0.02)  # file times are coarse
    moment = now(saved.deployment)
    time.sleep(0.02)
    for _ in range(2):
        saved.touch()

    saved.lose_and_restore("--to", moment)
    assert finding(saved.check(FORWARD))["metadata-location"] == wanted
    assert verdicts(saved.check()) == {"shop.t": "intact"}

    saved.start("--journal", saved.destination)
    saved.stop()
    saved.start()
    newest = saved.touch()
    assert finding(saved.lose_and_restore(FORWARD))["metadata-location"] == newest


def test_a_pick_that_is_no_candidate_is_reported(saved):
    saved.touch()
    report = saved.lose_and_restore(FORWARD, "--pick", "file:///no/such.metadata.json")
    assert "--pick that were not taken: 1" in report["warnings"][0]


def test_a_commit_whose_client_deleted_its_manifest_list_is_not_adopted(saved):
    start = saved.file()
    refused = saved.append()
    delete(refused["list"])
    found = finding(saved.lose_and_restore(FORWARD))
    assert (found["verdict"], found["metadata-location"]) == ("behind", start)

    saved.start()
    landed = saved.append()
    assert finding(saved.lose_and_restore(FORWARD))["metadata-location"] == landed["metadata"]


def test_what_was_given_up_by_registering_an_earlier_file_stays_given_up(saved):
    start = saved.file()
    for _ in range(2):
        saved.touch()
    last = saved.metadata()["last-updated-ms"]
    wait_until(lambda: now_ms() > last, "the next millisecond")
    register(saved.client, SHOP, "t", start, overwrite=True).expect(200)
    saved.back_up()
    assert finding(saved.lose_and_restore(FORWARD))["metadata-location"] == start


def test_a_view_goes_by_its_versions(recovery):
    client = recovery.client
    path = create_view(client, SHOP)
    quiet = create_view(client, SHOP, "quiet")
    replace_view(client, quiet, "SELECT 2")
    client.post(quiet, set_properties({"team": "web"})).expect(200)
    recovery.back_up()
    replace_view(client, path, "SELECT 2")
    replace_view(client, path, "SELECT 3")
    expected = recovery.pointers()

    assert verdicts(recovery.lose_and_restore()) == {"shop.v": "behind", "shop.quiet": "intact"}
    recovery.check(FORWARD)
    assert recovery.pointers() == expected


def test_unknown_tables_are_listed_with_the_commands_that_register_them(recovery, tmp_path):
    client = recovery.client
    client.post(WAREHOUSES, {"name": "site", "root": f"file://{tmp_path}/site"}).expect(200)
    dropped = recovery.table("dropped")
    recovery.touch("dropped")
    client.delete(dropped).expect(204)
    recovery.back_up()
    recovery.table()
    recovery.append()
    replace_view(client, create_view(client, SHOP), "SELECT 2")
    client.post("/v1/site/namespaces", {"namespace": ["far"]}).expect(200)
    client.post("/v1/site/namespaces/far/tables", new_table("t")).expect(200)
    expected = recovery.pointers()

    recovery.lose_database()
    commands = commands_in(recovery.printed("restore", recovery.destination, FORWARD))
    assert len(commands) == 3
    recovery.start()
    for command in commands:
        recovery.paste(command)
    assert recovery.pointers() == expected
    assert not recovery.check(FORWARD)["unknown-tables"]


def test_a_new_table_in_the_folder_of_a_dropped_one_is_not_taken_for_its_child(saved):
    start, location = saved.file(), saved.metadata()["location"]
    saved.client.delete(table_path(SHOP, "t")).expect(204)
    saved.table(location=location)
    heir = saved.touch()

    report = saved.lose_and_restore(FORWARD)
    assert finding(report)["metadata-location"] == start
    assert [table["metadata-location"] for table in report["unknown-tables"]] == [heir]


def test_no_name_is_suggested_that_is_taken(saved):
    for _ in range(2):
        saved.client.delete(table_path(SHOP, "t")).expect(204)
        saved.table()
    unknown = saved.lose_and_restore(FORWARD)["unknown-tables"]
    saved.start()
    for table in unknown:
        saved.paste(table["command"])
    assert len(contents(saved.client, SHOP)) == 3


def test_a_table_outside_the_root_is_named_after_its_last_folders(recovery, tmp_path):
    allowed = ("--allow-location", f"file://{tmp_path}/old")
    recovery.back_up()
    recovery.start(*allowed)
    recovery.table(location=f"file://{tmp_path}/old/hive/sales/orders")
    (unknown,) = recovery.lose_and_restore(FORWARD, *allowed)["unknown-tables"]
    assert unknown["name"] == "sales.orders"


def test_odd_names_are_shown_safely_and_their_commands_work(recovery, tmp_path):
    recovery.table("known\x1b[2J\n")
    recovery.table()
    recovery.back_up()
    for number, name in enumerate(["-x/a b.c", "x/$(touch mark)'`\x1b[2J\n", "x/é\u009b"]):
        found = {"location": f"{recovery.deployment.root}/{name}"}
        found["table-uuid"] = f"11111111-2222-3333-4444-55555555555{number}"
        write_metadata(recovery.metadata() | found)

    recovery.lose_database()
    text = recovery.printed("restore", recovery.destination, FORWARD)
    assert text.replace("\n", "").isprintable()
    recovery.start()
    for command in commands_in(text):
        recovery.paste(f"cd {tmp_path} && {command}")
    assert contents(recovery.client, "-x") == ["a b.c"] and not (tmp_path / "mark").exists()
    assert len(recovery.pointers()) == 5


def test_the_journal_and_rolling_forward_work_on_s3(own_s3, postgres):
    deployment, namespace = own_s3.deployment, own_s3.namespace
    destination = f"s3://{own_s3.storage.name}/backups"
    backups.backup(deployment, "create", destination)
    table = own_s3.table()
    deployment.start("--journal", destination).stop()
    newest = own_s3.client.post(table.path, set_properties({"team": "web"})).expect(200)
    unknown = file_of(own_s3.client, own_s3.table("unknown").path)
    backups.lose_database(deployment, postgres)

    report = backups.restore(deployment, destination, FORWARD)
    assert verdicts(report) == {f"{namespace}.t": "intact"} and report["changes-replayed"] == 1
    assert report["tables"][0]["metadata-location"] == newest["metadata-location"]
    assert [found["metadata-location"] for found in report["unknown-tables"]] == [unknown]


def test_the_file_of_a_commit_that_is_under_way_is_not_adopted(recovery):
    """While a daemon is connected, a young file may still lose its swap and be deleted."""
    recovery.table()
    start = recovery.file()
    young = fork(recovery, "00001-under-way")
    is_waiting = (
        "SELECT 1 FROM pg_stat_activity WHERE datname = current_database()"
        " AND pid <> pg_backend_pid() AND query LIKE '%pg_stat_activity%' AND query_start >"
        " backend_start + interval '0.3s'"
    )
    with ThreadPoolExecutor() as threads:
        report = threads.submit(recovery.check, FORWARD)
        wait_until(lambda: report.done() or recovery.deployment.query(is_waiting), "the check")
        delete(young)
        assert finding(report.result())["metadata-location"] == start

    old = fork(recovery, "00001-left-long-ago")
    os.utime(local_path(old), (time.time() - 600,) * 2)
    recovery.check(FORWARD)
    assert recovery.file() == old


@pytest.mark.parametrize("commits", [1, 2])
def test_a_purge_stops_the_jobs_if_the_table_was_written_to_after_its_drop(recovery, commits):
    path = recovery.table()
    start = recovery.file()
    recovery.client.delete(f"{path}?purgeRequested=true").expect(204)
    copy = recovery.copy_database()
    send(recovery.client, "undrop", SHOP, "t").expect(200)
    for _ in range(commits):
        newest = recovery.touch()
    recovery.fall_back_to(copy)
    if commits == 1:  # a sole file that is close to the drop may have lost a race with it
        recovery.deployment.query("UPDATE icekeel.relation SET dropped_at = now() - interval '1h'")

    recovery.start("--deletion-grace", "0s")
    wait_until(recovery.are_jobs_paused, "the jobs to be paused")
    assert local_path(start).exists()
    (unknown,) = recovery.check(FORWARD)["unknown-tables"]
    recovery.paste(unknown["command"])
    assert recovery.file() == newest
    assert [job["state"] for job in recovery.client.get(JOBS).expect(200)["jobs"]] == ["cancelled"]


@pytest.mark.parametrize("keyed", [True, False])
def test_a_resend_of_a_commit_that_came_back_is_not_refused(saved, keyed):
    path, body, key = table_path(SHOP, "t"), append(11, None, 1), new_key() if keyed else None
    saved.client.post(path, body, key).expect(200)
    newest = saved.touch()
    saved.lose_and_restore(FORWARD)
    saved.start()

    assert saved.client.post(path, body, key).expect(200)["metadata-location"] == newest
    same_id = append(11, None, 1, fields={"manifest-list": "file:/nowhere/other.avro"})
    saved.client.post(path, same_id).expect_error(409)


def test_a_resend_of_a_transaction_that_came_back_is_in_doubt(recovery):
    for name in "tu":
        recovery.table(name)
    recovery.back_up()
    body = transaction(SHOP, t=append(11, None, 1), u=append(12, None, 1))
    recovery.client.post(TRANSACTIONS, body).expect(204)
    recovery.lose_and_restore(FORWARD)
    recovery.start()
    recovery.client.post(TRANSACTIONS, body).expect_error(500, "CommitStateUnknownException")
