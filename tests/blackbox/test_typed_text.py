"""Every command reads names, times and sizes in the same way."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from support.clean_up import with_two_snapshots
from support.daemon import REPOSITORY, run
from support.tables import create_table, file_of, names_in, table_path

pytestmark = pytest.mark.large

LEVEL, NAME = "eu.west", 'it\'s "a".`b`'
TYPED = '`eu.west`.`it\'s "a".``b```'
ON_A_NAME = [
    ["history"],
    ["health"],
    ["conflicts"],
    ["engines"],
    ["protect"],
    ["unprotect"],
    ["rollback", "--snapshot", "1", "--dry-run"],
    ["rewind", "--to", "0s", "--dry-run"],
    ["expire", "--dry-run"],
    ["schedule", "set", "expire", "--every", "1d"],
    ["schedule", "unset", "expire"],
    ["grant", "admin", "read"],
    ["revoke", "admin", "read"],
]


def succeed(result):
    assert result.returncode == 0, (result.args, result.stderr)
    return result.stdout


def test_names_with_dots_and_quotes(realm):
    client = realm.admin.client
    client.post("/v1/namespaces", {"namespace": [LEVEL]}).expect(200)
    table = with_two_snapshots(client, create_table(client, LEVEL, NAME))
    create_table(client, LEVEL, "plain")
    for command in ON_A_NAME:
        succeed(realm.run(*command, TYPED))
        assert "backticks" in realm.run(*command, "eu.west.plain").stderr, command
        assert "backticks" in realm.run(*command, "`eu.west.plain").stderr, command
    assert TYPED in succeed(realm.run("explain", "read", TYPED))
    succeed(realm.run("orphans", "`eu.west`.plain"))

    file = file_of(client, table)
    client.delete(table).expect(204)
    for slip in ['`eu.west`."new"', "`eu.west`.'new'", "`eu.west`.new ", "`eu.west`. new"]:
        assert "is not a name" in realm.run("undrop", TYPED, "--as", slip).stderr
    succeed(realm.run("undrop", TYPED, "--as", '`eu.west`.`"v1"`'))
    assert names_in(client, LEVEL) == ['"v1"', "plain"]
    client.delete(table_path(LEVEL, '"v1"')).expect(204)
    assert TYPED in succeed(realm.run("register", TYPED, file))
    assert names_in(client, LEVEL) == [NAME, "plain"]


def test_names_in_a_restore(recovery):
    recovery.client.post("/v1/namespaces", {"namespace": [LEVEL]}).expect(200)
    table = create_table(recovery.client, LEVEL, NAME)
    recovery.back_up()
    recovery.client.delete(table).expect(204)
    recovery.restore("--table", TYPED, "--as", "shop.`v1.0`")
    assert names_in(recovery.client, "shop") == ["v1.0"]


def test_times(client, namespace, at_11):
    moment = datetime.now(UTC)
    east = moment + timedelta(hours=5, minutes=30)

    def go_back(command, time):
        arguments = [command, f"{namespace}.t", "--to", time, "--dry-run", "--json"]
        return run(*arguments, "--uri", client.uri, TZ="IST-5:30")

    for command in ["rollback", "rewind"]:
        for time in [f" {east:%Y-%m-%d %H:%M:%S,%f} ", f"{east:%Y-%m-%dt%H:%M:%S.%f} +0530"]:
            answer = succeed(go_back(command, time))
            assert command == "rollback" or f"{moment:%Y-%m-%dT%H:%M:%S.%f}Z" in answer
        for time in ["01/02/2026", "2026-02-30", "1772366400", "6M", "1h30m", "noon"]:
            assert "--to must be a time such as" in go_back(command, time).stderr


@pytest.mark.parametrize(
    ("kind", "ambiguous", "example"),
    [("Duration", "6M", "such as 30s"), ("Size", "1,024KiB", "such as 64MiB")],
)
def test_every_duration_and_size_refuses_what_is_ambiguous(kind, ambiguous, example):
    declared = (REPOSITORY / "server/base/options.h").read_text()
    unseen = {
        f"--{field.replace('_', '-')}" for field in re.findall(rf"X\({kind}, (\w+)", declared)
    }
    assert unseen
    for command in ["serve", "bench", "status", "expire", "schedule", "principal"]:
        for flag in unseen & set(re.findall(r"--[\w-]+", run(command, "--help").stdout)):
            result = run(command, flag, ambiguous)
            assert (result.returncode, example in result.stderr) == (2, True), result.stderr
            unseen.remove(flag)
    assert unseen == set()
