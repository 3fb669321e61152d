"""history, rollback, undrop, rewind and protect, as an admin types them."""

import json
import os
import pty
import subprocess
from contextlib import closing
from datetime import UTC, timedelta, timezone

import pytest

from support.client import namespace_path
from support.daemon import BINARY, environment, run
from support.front import Front
from support.lake import ROWS, WAREHOUSES, rows
from support.manifests import manifest_list
from support.tables import (
    append,
    commit,
    create_table,
    create_view,
    file_of,
    metadata_of,
    names_in,
    new_table,
    renaming,
    set_properties,
    set_ref,
)

LOWEST, HIGHEST = -(2**63), 2**63 - 1


def icekeel(lake, command, *arguments, status=0, **variables):
    result = run(command, "--uri", lake.daemon.uri, *arguments, **variables)
    assert result.returncode == status, result.stdout + result.stderr
    return result


def answer(lake, command, *arguments):
    return json.loads(icekeel(lake, command, "--json", *arguments).stdout)


def now(lake):
    return lake.deployment.query("SELECT clock_timestamp()")[0][0].astimezone(UTC)


def in_utc(moment):
    return moment.strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def paste_the_way_back(result):
    line = result.stdout.split("To undo this:\n")[1].replace("  icekeel ", '"$0" ', 1)
    command, rest = line.split(" --", 1)
    script = ["bash", "-c", f"{command} --yes --{rest}", BINARY]
    subprocess.run(script, env=environment(), cwd="/", check=True)


def on_a_terminal(lake, *arguments, typing, meanwhile=lambda: None):
    """Returns the exit status, and what was shown up to the question."""
    keyboard, terminal = pty.openpty()
    command = [BINARY, *arguments, "--uri", lake.daemon.uri]
    with subprocess.Popen(command, env=environment(), stdin=terminal, stderr=subprocess.PIPE) as p:
        try:
            shown = b""
            while b"[y/N]" not in shown and (more := p.stderr.read1()):
                shown += more
            meanwhile()
            os.write(keyboard, typing)
            return p.wait(120), shown.decode()
        finally:
            os.close(keyboard)
            os.close(terminal)


@pytest.fixture
def name(local):
    return f"{local.namespace}.t"


@pytest.fixture
def extremes(local):
    """The path of `t`, whose snapshots are LOWEST, 7 and HIGHEST. The tag `good` is at 7."""
    table, parent = local.table(), None
    for number, snapshot in enumerate([LOWEST, 7, HIGHEST], 1):
        fields = {"manifest-list": local.put(table, manifest_list([]))}
        local.client.post(table.path, append(snapshot, parent, number, fields=fields)).expect(200)
        parent = snapshot
    local.client.post(table.path, commit(set_ref("good", 7, "tag"))).expect(200)
    return table.path


def current(lake, path):
    return metadata_of(lake.client, path)["current-snapshot-id"]


def test_history_shows_who_did_what(local, extremes):
    hostile = {"User-Agent": "tool\x1b[2J"}
    rename = renaming(local.namespace, "t", "a.b\x1b")
    local.client.post("/v1/tables/rename", rename, hostile).expect(204)
    name = f"{local.namespace}.`a.b\x1b`"

    shown = icekeel(local, "history", name).stdout
    assert (
        f"{local.namespace}.`a.b?` with tool?[2J\n    renamed from {local.namespace}.t\n" in shown
    )
    assert f"added snapshot {LOWEST}\n" in shown and "left out" not in shown
    assert "left out" in icekeel(local, "history", name, "--limit", 5).stdout
    assert "left out" not in icekeel(local, "history", name, "--limit", 6).stdout
    (change,) = answer(local, "history", name, "--snapshot", LOWEST)["changes"]
    assert change["snapshots-added"] == [LOWEST]
    assert "no such change" in icekeel(local, "history", name, "--snapshot", 8).stdout
    assert answer(local, "history", local.namespace)["changes"][-1]["kind"] == "namespace"
    assert "absent" in icekeel(local, "history", "absent", status=1).stderr


@pytest.mark.large
def test_history_reads_on_past_a_page(local, name):
    path = local.table(properties={"write.metadata.previous-versions-max": "1"}).path
    for number in range(1002):
        local.client.post(path, set_properties({"n": str(number)})).expect(200)
    history = answer(local, "history", name, "--limit", 1002)
    assert len({change["id"] for change in history["changes"]}) == 1002 and history["has-more"]


def test_a_rollback_restores_rows_and_can_be_undone(local, name):
    table = local.written()
    (first,) = table.history()
    while now(local).timestamp() * 1000 < first.timestamp_ms + 2:
        pass
    before = now(local) - timedelta(milliseconds=1)
    table.append(ROWS)

    result = icekeel(local, "rollback", name, "--to", before.isoformat(), "--yes")
    assert f"At {in_utc(before)}, {name} was at snapshot {first.snapshot_id}." in result.stdout
    assert rows(table) == ROWS
    paste_the_way_back(result)
    assert len(rows(table)) == 2 * len(ROWS)
    newest = answer(local, "history", name)["changes"][0]
    assert newest["client"] == run("--version").stdout.strip().replace(" ", "/")


def test_snapshot_ids_keep_all_their_bits(local, name, extremes):
    result = icekeel(local, "rollback", name, "--snapshot", LOWEST, "--yes")
    assert f"from snapshot {HIGHEST} to snapshot {LOWEST}" in result.stdout
    assert current(local, extremes) == LOWEST
    assert "already" in icekeel(local, "rollback", name, "--snapshot", LOWEST).stdout
    assert answer(local, "rollback", name, "--tag", "good", "--yes")["to-snapshot-id"] == 7
    assert "no snapshot" in icekeel(local, "rollback", name, "--snapshot", 8, status=1).stderr


@pytest.mark.parametrize("command", ["rollback", "rewind"])
def test_nothing_is_replaced_without_consent(local, name, extremes, command):
    goal = ["--tag", "good"] if command == "rollback" else ["--to", in_utc(now(local))]
    local.client.post(extremes, set_properties({"later": "yes"})).expect(200)
    before = file_of(local.client, extremes)

    plan = icekeel(local, command, name, *goal, "--dry-run", "--yes").stdout
    assert plan.startswith("Would") and "To undo" not in plan
    assert answer(local, command, name, *goal, "--dry-run")["dry-run"]
    refusal = icekeel(local, command, name, *goal, status=2).stderr
    assert refusal.startswith(plan) and "--yes" in refusal
    status, shown = on_a_terminal(local, command, name, *goal, typing=b"\n")
    assert status == 1 and shown.startswith(plan)
    assert file_of(local.client, extremes) == before
    assert on_a_terminal(local, command, name, *goal, typing=b"y\n")[0] == 0
    assert file_of(local.client, extremes) != before


def test_a_rollback_goes_where_its_plan_said(local, name, extremes):
    def move_the_tag():
        local.client.post(extremes, commit(set_ref("good", LOWEST, "tag"))).expect(200)

    on_a_terminal(local, "rollback", name, "--tag", "good", typing=b"y\n", meanwhile=move_the_tag)
    assert current(local, extremes) == 7


def test_a_lost_answer_still_gives_the_way_back(local, name, extremes):
    keys = []

    def lose_the_first(request):
        response = request.forward()
        if request.method == "POST":
            keys.append(request.headers["Idempotency-Key"])
        return None if len(keys) == 1 else response

    with closing(Front(local.daemon.uri, lose_the_first)) as front:
        result = run("rollback", name, "--tag", "good", "--yes", "--uri", front.uri)
    assert f"--snapshot {HIGHEST}" in result.stdout and keys == [keys[0]] * 2


def test_undrop_of_a_table(local, name):
    local.written()
    local.drop(purge=False)
    assert "Would bring back" in icekeel(local, "undrop", name, "--dry-run").stdout
    assert "needs a namespace" in icekeel(local, "undrop", name, "--as", "old", status=1).stderr
    assert names_in(local.client, local.namespace) == []
    assert f"undrop  table      {name}\n" in icekeel(local, "undrop", name).stdout

    local.drop(purge=False)
    local.table()
    icekeel(local, "undrop", name, status=1)
    icekeel(local, "undrop", name, "--as", f"{local.namespace}.`t.old`")
    assert rows(local.catalog().load_table((local.namespace, "t.old"))) == ROWS


def test_undrop_of_a_nested_namespace(local):
    inner = f"{local.namespace}\x1feu"
    local.client.post("/v1/namespaces", {"namespace": [local.namespace, "eu"]}).expect(200)
    for path in [create_view(local.client, inner), namespace_path(inner)]:
        local.client.delete(path).expect(204)
    icekeel(local, "undrop", f"{local.namespace}.eu", "--as", f"{local.namespace}_eu")
    assert names_in(local.client, f"{local.namespace}_eu", "views") == ["v"]


@pytest.mark.parametrize("odd", ["-it's $(a) b.c", "a\nb\x1b"])
def test_a_rewind_prints_the_command_that_undoes_it(local, tmp_path, odd):
    warehouse = local.namespace
    local.client.post(WAREHOUSES, {"name": warehouse, "root": f"file://{tmp_path}"}).expect(200)
    base = namespace_path(odd).replace("/v1", f"/v1/{warehouse}")
    local.client.post(f"/v1/{warehouse}/namespaces", {"namespace": [odd]}).expect(200)
    local.client.post(f"{base}/tables", new_table("t")).expect(200)
    moment = now(local)
    local.client.post(f"/v1/{warehouse}/tables/rename", renaming(odd, "t", "u")).expect(204)
    local.client.post(f"{base}/tables", new_table("w")).expect(200)

    def tables():
        return [t["name"] for t in local.client.get(f"{base}/tables").expect(200)["identifiers"]]

    local_time = moment.astimezone(timezone(timedelta(hours=9))).strftime("%Y-%m-%d %H:%M:%S.%f")
    options = ["--to", local_time, "--yes", "--warehouse", f"file://{tmp_path}"]
    typed = f"`{odd}`" if "." in odd else odd
    result = icekeel(local, "rewind", *options, "--", typed, TZ="JST-9", ICEKEEL_TOKEN="s3cret")
    assert f"to {in_utc(moment)}:" in result.stdout and tables() == ["t"]
    assert "\x1b" not in result.stdout and "s3cret" not in result.stdout
    paste_the_way_back(result)
    assert tables() == ["u", "w"]


def test_a_rewind_with_nothing_to_do_does_not_ask(local):
    assert "already" in icekeel(local, "rewind", local.namespace, "--to", now(local)).stdout


def test_protection(local, name):
    path = create_table(local.client, local.namespace)
    for subject, kind in [(name, "table"), (local.namespace, "namespace")]:
        assert f"The {kind} {subject} is protected" in icekeel(local, "protect", subject).stdout
        local.client.delete(path).expect_error(403, containing="protected")
        assert answer(local, "unprotect", subject)["protected"] is False
    local.client.delete(path).expect(204)
    icekeel(local, "protect", name, status=1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("history", "one name"),
        ("protect a b", "one name"),
        ("history a..b", "not a name"),
        ("history a --snapshot 9223372036854775808", "--snapshot"),
        ("rollback t --tag a", "needs its namespace"),
        ("rollback a.t", "one of"),
        ("rollback a.t --tag a --to 1h", "one of"),
        ("rollback a.t --snapshot latest", "--snapshot"),
        ("rollback a.t --to yesterday", "--to"),
        ("rewind a", "--to is required"),
        ("rewind a --to 2026-02-30", "--to"),
        ("undrop a.t --as `a", "not a name"),
    ],
)
def test_wrong_usage(local, arguments, cause):
    assert cause in icekeel(local, *arguments.split(), status=2).stderr
