"""How the commands log in, whom they trust, and what they say when they are refused."""

import json
import shutil
import subprocess
import threading
from contextlib import ExitStack, closing
from urllib.parse import parse_qs

import pytest

from support.auth import WAREHOUSE, Realm
from support.certificates import Authority, openssl
from support.client import Response, create_namespace
from support.daemon import BINARY, environment, run
from support.front import Front, error
from support.tables import append, create_table, names_in

CREDENTIAL = "ann:s3cret"
BENCH = ["bench", "--json", "--duration", "300ms", "--warm-up", "0s", "--snapshots", "3"]


def oauth(status, **body):
    return Response(status, {}, json.dumps(body).encode())


class Guard:
    """Lets only Ann through. A token lasts for so many requests, and not for a time.

    The connection that logged in gets its first request through, however late it is: a real
    token is not used up by others in the moment after it was given out.
    """

    def __init__(self, uses=10**9, endpoint="/v1/oauth/tokens"):
        self.uses, self.endpoint = uses, endpoint
        self.left = {}
        self.logins = []
        self.admitted, self.refused = 0, 0
        self.just_logged_in = set()
        self.login_trouble = lambda: None
        self.lock = threading.Lock()

    def __call__(self, request):
        with self.lock:
            if request.path == self.endpoint:
                return self.log_in(request)
            token = request.headers.get("Authorization", "").removeprefix("Bearer ")
            if self.left.get(token):
                self.left[token] -= 1
            elif (request.upstream, token) not in self.just_logged_in:
                self.refused += 1
                return error(401, f"No such token as '{token}'")
            self.admitted += 1
            self.just_logged_in.discard((request.upstream, token))
        return request.forward()

    def log_in(self, request):
        form = {name: value for name, (value,) in parse_qs(request.body.decode()).items()}
        self.logins.append(form)
        if trouble := self.login_trouble():
            return trouble
        if f"{form['client_id']}:{form['client_secret']}" != CREDENTIAL:
            return oauth(401, error=f"invalid_client {form['client_secret']}")
        token = f"t0ken-{len(self.left)}"
        self.left[token] = self.uses
        if self.uses:
            self.just_logged_in.add((request.upstream, token))
        return oauth(200, access_token=token, token_type="bearer", expires_in=3600)


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


@pytest.fixture
def behind(client):
    """Gives the address of the shared catalog behind a guard."""
    with ExitStack() as stack:
        yield lambda *guard: stack.enter_context(closing(Front(client.uri, *guard))).uri


def succeed(*arguments, **variables):
    result = run(*arguments, **variables)
    assert result.returncode == 0, result.stderr
    return result.stdout


def complaint(*arguments, status=1, **variables):
    result = run(*arguments, **variables)
    assert result.returncode == status, result.stderr
    assert "s3cret" not in result.stdout + result.stderr and "t0ken" not in result.stderr
    return result.stderr


def test_a_command_logs_in_once(behind, namespace, table):
    for command in [
        ["warehouse", "drop", "default", "--dry-run"],
        ["history", f"{namespace}.t"],
        ["rewind", namespace, "--to", "0s", "--yes"],
        [*BENCH, "--clients", 4],
    ]:
        guard = Guard()
        result = run(*command, "--uri", behind(guard), ICEKEEL_CREDENTIAL=CREDENTIAL)
        assert guard.admitted and not guard.refused, result.stderr
        assert guard.logins == [
            {
                "grant_type": "client_credentials",
                "client_id": "ann",
                "client_secret": "s3cret",
                "scope": "catalog",
            }
        ], command


def test_the_way_back_has_all_but_the_secret(behind, authority, client, namespace, at_11):
    client.post(at_11, append(22, 11, 2)).expect(200)
    guard = Guard(endpoint="/realm/token")
    uri = behind(guard, authority.issue().server_context())
    flags = f"--uri {uri} --ca-file {authority.ca_file} --oauth-uri {uri}/realm/token --scope lake"
    rollback = ["rollback", f"{namespace}.t", "--snapshot", 11, "--yes", "--json"]
    answer = json.loads(succeed(*rollback, *flags.split(), "--credential", CREDENTIAL))
    assert answer["undo-command"] == f"icekeel rollback {namespace}.t --snapshot 22 {flags}"
    assert [form["scope"] for form in guard.logins] == ["lake"]


def test_a_flag_beats_a_variable(behind):
    guard = Guard()
    jobs = ["jobs", "list", "--uri", behind(guard)]
    succeed(*jobs, "--credential", CREDENTIAL, ICEKEEL_TOKEN="stale")
    succeed(*jobs, "--token", "t0ken-0", ICEKEEL_CREDENTIAL="ann:stale")
    assert len(guard.logins) == 1
    assert "not both" in complaint(*jobs, "--token", "a", "--credential", "b", status=2)


@pytest.mark.parametrize("command", [["jobs", "list"], BENCH])
def test_a_refusal_names_the_next_step(behind, command):
    guard = Guard()
    to_guard = [*command, "--uri", behind(guard)]
    how = "Give ID:SECRET as --credential (or ICEKEEL_CREDENTIAL), or a"
    assert f"401: No such token as ''. {how} --token" in complaint(*to_guard)
    assert f"'******'. {how} valid --token" in complaint(*to_guard, "--token", "s3cret")

    wrong = complaint(*to_guard, "--credential", "bob:s3cret")
    assert "401 and invalid_client" in wrong and "Check the ID:SECRET of --credential" in wrong
    assert len(guard.logins) == 1

    guard.uses = 0
    assert "check --oauth-uri and --scope" in complaint(*to_guard, "--credential", CREDENTIAL)
    assert len(guard.logins) == 2

    forbidding = behind(lambda _: error(403, "Ann may not"))
    refusal = complaint(*command, "--uri", forbidding, "--token", "s3cret")
    assert "403: Ann may not. If a grant is missing, icekeel explain shows which" in refusal


def test_a_catalog_without_a_token_endpoint(behind):
    uri = behind(lambda _: error(404, "No such route"))
    refusal = complaint("jobs", "list", "--uri", uri, "--credential", CREDENTIAL)
    assert "answered with 404" in refusal and "leave out --credential" in refusal


def test_a_busy_token_endpoint_is_asked_again(behind):
    guard = Guard()
    troubles = [error(503, "no database"), oauth(429, error="slow_down")]
    guard.login_trouble = lambda: troubles and troubles.pop()
    succeed("jobs", "list", "--uri", behind(guard), "--credential", CREDENTIAL)
    assert len(guard.logins) == 3


@pytest.mark.parametrize("trouble", [None, 429, 503])
def test_bench_outlasts_its_tokens(behind, trouble):
    guard = Guard(uses=12)
    if trouble:
        guard.login_trouble = lambda: len(guard.logins) % 2 == 0 and error(trouble, "later")
    workloads = ["--workload", "append,transaction,properties,load", "--clients", 3]
    report = json.loads(
        succeed(*BENCH, *workloads, "--uri", behind(guard), "--credential", CREDENTIAL)
    )
    assert [workload["errors"] for workload in report["workloads"]] == [0] * 4
    assert [report["check"][n] for n in ["lost", "in_doubt", "refused_but_landed"]] == [0] * 3
    *replaced, _ = guard.left.values()
    assert set(replaced) == {0}, "a client logged in although another had a good token"


def test_only_a_trusted_certificate_gets_the_secret(behind, authority, tmp_path):
    guard = Guard()
    uri = behind(guard, authority.issue().server_context())
    misnamed = behind(guard, authority.issue("DNS:catalog.example").server_context())
    jobs = ["jobs", "list", "--credential", CREDENTIAL, "--uri"]
    assert "--ca-file" in complaint(*jobs, uri)
    assert "--ca-file" in complaint(*jobs, uri, "--ca-file", Authority(tmp_path).ca_file)
    assert "subject name" in complaint(*jobs, misnamed, "--ca-file", authority.ca_file)
    assert "No such file" in complaint(*jobs, uri, "--ca-file", tmp_path / "absent", status=2)
    assert guard.logins == []


def test_a_ca_file_takes_the_place_of_the_systems_certificates(behind, authority, tmp_path):
    """The command alone sees a folder of system certificates that has the server's authority."""
    system = tmp_path / "system"
    system.mkdir()
    shutil.copy(authority.ca_file, system / "ca-certificates.crt")
    openssl("rehash", system)
    mounting = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mounting += ['mount --bind "$0" /etc/ssl/certs && exec "$@"', system]
    if subprocess.run([*mounting, "true"]).returncode != 0:
        pytest.skip("there are no mount namespaces: the system's certificates were NOT tested")
    guard = Guard()
    uri = behind(guard, authority.issue().server_context())

    def list_jobs(*options):
        command = [*mounting, BINARY, "jobs", "list", "--credential", CREDENTIAL, "--uri", uri]
        return subprocess.run([*command, *options], env=environment(), capture_output=True)

    assert b"--ca-file" in list_jobs("--ca-file", Authority(tmp_path).ca_file).stderr
    assert guard.logins == []
    assert list_jobs().returncode == 0


def test_http_to_a_daemon_with_tls_suggests_https(deployment, authority):
    uri = deployment.start(*authority.issue().options).uri
    assert "with https://" in complaint("jobs", "list", "--uri", uri.replace("https", "http"))


def test_bench_over_tls_with_tokens_that_expire(deployment, authority):
    options = [*authority.issue().options, "--token-lifetime", "3s"]
    realm = Realm(deployment, *options, ca_file=authority.ca_file)
    engine, stranger = realm.user("read,write,create,manage", WAREHOUSE), realm.user()
    bench = [*BENCH, "--uri", realm.daemon.uri, "--ca-file", authority.ca_file, "--clients", 3]

    report = json.loads(
        succeed(*bench, "--duration", "4s", "--rate", 100, "--credential", engine.credential)
    )
    assert (report["workloads"][0]["errors"], report["check"]["verdict"]) == (0, "passed")
    assert "ICEKEEL_CREDENTIAL" in complaint(*bench)
    assert "invalid_client" in complaint(*bench, "--credential", f"{engine.name}:s3cret")
    jobs = ["jobs", "list", "--uri", realm.daemon.uri, "--ca-file", authority.ca_file]
    assert "icekeel explain" in complaint(*jobs, "--credential", stranger.credential)


def test_import_logs_in_on_both_sides(behind, authority, shared, client, deployment):
    namespace = create_namespace(client)
    create_table(client, namespace)
    target = deployment.start("--allow-location", shared.root)
    tls = authority.issue().server_context()
    guard = Guard()
    with closing(Front(target.uri, guard, tls)) as front:
        command = ["import", "--uri", front.uri, "--from", behind(Guard(), tls)]
        command += ["--namespace", namespace, "--ca-file", authority.ca_file]
        succeed(*command, "--credential", CREDENTIAL, "--from-credential", CREDENTIAL)
        assert len(guard.logins) == 1
        assert "as --from-credential" in complaint(*command, "--credential", CREDENTIAL)
    assert names_in(target.connect(), namespace) == ["t"]
