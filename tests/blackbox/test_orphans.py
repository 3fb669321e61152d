"""Which files count as orphans, and that no other is ever deleted."""

import json
import os
import time

import pytest

from support.clean_up import (
    DAY,
    care_path,
    delay_newest_job,
    delete_orphans,
    list_orphans,
    orphans,
    past_in,
)
from support.daemon import run
from support.postgres import wait_until
from support.tables import commit, file_of, local_path, set_properties, update


def aged(file, days):
    then = time.time() - days * DAY
    os.utime(local_path(file), (then, then))
    return file


def settled(lake, path):
    """Files from this very millisecond are not older than now."""
    time.sleep(0.002)
    return {file.replace("file:/", "file:///") for file in orphans(lake.client, path)}


def test_orphans_are_listed_and_deleted_only_when_asked(lake):
    past = past_in(lake).overwrite(2)
    names = ["data/lost.parquet", "data/_kind=a b+é/lost", "metadata/lost.avro", "notes.txt"]
    lost = {past.write(name) for name in names}
    hidden = ["_SUCCESS", "data/.staging/part", "_temporary/0/part", "metadata/version-hint.text"]
    for name in hidden:
        past.write(name)
    neighbour = lake.storage.write(f"{past.location}-copy/data/other")
    before = lake.storage.files(past.location)

    assert settled(lake, past.path) == lost
    assert (lake.storage.files(past.location), lake.jobs()) == (before, [])
    queued = delete_orphans(lake.client, past.path).expect(200)
    job = lake.ended()
    assert (job["id"], job["kind"], job["files-deleted"]) == (queued["job-id"], "delete-orphans", 4)
    assert lake.storage.files(past.location) == before - lost
    assert lake.storage.files(f"{past.location}-copy") == {neighbour}


def test_no_age_reaches_back_before_1970(local):
    path = local.table().path
    longest = 50 * 365 * DAY
    assert orphans(local.client, path, longest) == set()
    delete_orphans(local.client, path, longest).expect(200)
    for refusal in (list_orphans, delete_orphans):
        refusal(local.client, path, longest + 1).expect_error(400, containing=f"0 to {longest}")


def test_files_younger_than_three_days_are_left(local):
    past = past_in(local).overwrite()
    old = aged(past.write("data/old"), 3.1)
    aged(past.write("data/young"), 2.9)
    before = past.files()
    listing = local.client.get(care_path(past.path, "orphans")).expect(200)
    assert (listing["count"], listing["bytes"]) == (1, 4)
    local.client.post(care_path(past.path, "orphans"), {}).expect(200)
    local.ended()
    assert past.files() == before - {old}


def test_all_spellings_of_a_key_are_one(s3):
    past = past_in(s3)
    files = {scheme: past.write(f"data/{scheme}") for scheme in ["s3", "s3a", "s3n", "S3"]}
    past.overwrite(others=[scheme + file.removeprefix("s3") for scheme, file in files.items()])
    lost = past.write("data/lost")
    assert settled(s3, past.path) == {lost}


def test_all_spellings_of_a_path_are_one(local, tmp_path):
    past = past_in(local)
    folder = local_path(past.location)
    (tmp_path / "mount").symlink_to(folder)
    spellings = {
        "one": f"file:{folder}/data/one",
        "bare": f"{folder}/data/bare",
        "doubled": f"file://{folder}//data//doubled",
        "k=a:b/escaped": f"file://{folder}/data/k=a%3Ab/escaped",
        "mounted": f"file://{tmp_path}/mount/data/mounted",
        "foreign": "hdfs://cluster/warehouse/t/data/foreign",
        "target": f"file://{folder}/data/link",
    }
    for name in [*spellings, "lost"]:
        past.write(f"data/{name}")
    (folder / "data/link").symlink_to("target")
    past.overwrite(others=spellings.values())
    assert settled(local, past.path) == {f"file://{folder}/data/lost"}


def test_links_are_not_followed_out_of_the_table(local, tmp_path):
    past = past_in(local).overwrite()
    (tmp_path / "precious").write_text("")
    (local_path(past.location) / "data/outside").symlink_to(tmp_path)
    assert settled(local, past.path) == set()


def test_files_that_another_table_keeps_here_are_no_orphans(local):
    past = past_in(local, location=local.place).overwrite()
    local.drop(purge=False)
    successor = local.table("u", location=local.place)
    lost = past.write("data/lost")
    assert settled(local, successor.path) == {lost}


@pytest.mark.parametrize("role", ["list", "manifest"])
@pytest.mark.parametrize("damage", ["missing", "unreadable"])
def test_nothing_is_listed_or_deleted_if_a_part_of_the_walk_fails(local, role, damage):
    past = past_in(local).overwrite(2)
    past.write("data/lost")
    file = past.own[1][role]
    local.storage.delete(file)
    if damage == "unreadable":
        local.storage.write(file, b"not Avro")
    before = past.files()
    list_orphans(local.client, past.path).expect_error(422, containing=file)
    delete_orphans(local.client, past.path).expect(200)
    assert file in local.ended(state="failed")["note"]
    assert past.files() == before


@pytest.mark.parametrize("role", ["list", "manifest"])
def test_a_file_that_was_cut_after_its_header_fails_the_walk(local, role):
    table = local.written()
    path = f"/v1/namespaces/{local.namespace}/tables/t"
    snapshot = table.current_snapshot()
    [manifest] = snapshot.manifests(table.io)
    file = local_path(snapshot.manifest_list if role == "list" else manifest.manifest_path)
    content = file.read_bytes()
    file.write_bytes(content[: content.index(content[-16:]) + 16])
    list_orphans(local.client, path).expect_error(422, containing=file.name)


def test_a_file_that_is_added_before_the_job_runs_stays(local):
    past = past_in(local).overwrite()
    adopted, lost = (aged(past.write(f"data/{name}"), 9) for name in ["adopted", "lost"])
    with local.paused():
        delete_orphans(local.client, past.path, DAY).expect(200)
        past.overwrite(others=[adopted])
    local.ended()
    assert past.files() & {adopted, lost} == {adopted}


def test_what_a_waiting_expiry_has_removed_is_left_to_it(local):
    past = past_in(local).overwrite(2)
    adopted = aged(past.write("data/adopted"), 9)
    with local.paused():
        delete_orphans(local.client, past.path, DAY).expect(200)
        past.overwrite(others=[adopted]).overwrite().expire()
        delay_newest_job(local)
    wait_until(lambda: local.jobs()[1]["state"] == "done", "the first job")
    assert settled(local, past.path) == set()
    assert past.files() == past.files_of(1, 2, 3, 4) | {adopted}


def test_old_metadata_files_stay_while_a_rewind_can_reach_them(local):
    past = past_in(local, properties={"write.metadata.previous-versions-max": "1"})
    first = file_of(local.client, past.path)
    past.overwrite(3)
    assert settled(local, past.path) == set()
    local.deployment.query(
        "DELETE FROM icekeel.change_log WHERE old_state ->> 'metadata_location' = %s", [first]
    )
    assert settled(local, past.path) == {f"file://{local_path(first)}"}


def test_a_job_keeps_to_the_location_that_it_was_queued_for(local):
    past = past_in(local).overwrite()
    lost = aged(past.write("data/lost"), 9)
    foreign = aged(local.storage.write(f"{local.place}/foreign"), 9)
    with local.paused():
        delete_orphans(local.client, past.path, DAY).expect(200)
        moving = commit(update("set-location", "location", local.place))
        local.client.post(past.path, moving).expect(200)
    local.ended()
    assert lost not in past.files() and foreign in local.storage.files(local.place)


def test_a_table_that_shares_its_files_is_left_alone(local):
    past = past_in(local).overwrite()
    lost = aged(past.write("data/lost"), 9)
    with local.paused():
        delete_orphans(local.client, past.path).expect(200)
        local.client.post(past.path, set_properties({"gc.enabled": "false"})).expect(200)
    local.ended(state="skipped")
    list_orphans(local.client, past.path).expect_error(403, containing="gc.enabled")
    assert lost in past.files()


def test_the_command_lists_and_asks(local):
    past = past_in(local).overwrite()
    lost = aged(past.write("data/lost\x1b[2J"), 9)

    def command(*options, **variables):
        name = f"{local.namespace}.t"
        return run("orphans", name, "--uri", local.daemon.uri, *options, **variables)

    listed = command()
    assert listed.stdout.count("\n") == 1 and "data/lost" in listed.stdout
    assert "\x1b" not in listed.stdout and "1 orphan file " in listed.stderr
    assert command("--older-than", "10d", "--delete").stdout == ""
    assert command("--delete", "--dry-run").returncode == 0
    assert command("--yes", ICEKEEL_DELETE="true").returncode == 0
    assert "--yes" in command("--delete").stderr
    assert "Warning" in command("--delete", "--older-than", "1h").stderr
    assert local.jobs() == []

    answer = json.loads(command("--delete", "--yes", "--json").stdout)
    assert local.ended()["id"] == answer["job-id"]
    assert lost not in past.files()
