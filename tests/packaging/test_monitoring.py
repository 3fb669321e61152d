"""The files of deploy/monitoring, in a real Prometheus that scrapes a real daemon."""

import itertools
import json
import re
import shutil
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
import yaml

from support.auth import Realm
from support.backups import backup
from support.certificates import Authority
from support.client import Client, create_namespace
from support.daemon import REPOSITORY, Deployment
from support.metrics import Scrape, scrape_until
from support.packaging import DEPLOY, output_of
from support.postgres import free_port, wait_until
from support.replication import Pair
from support.tables import create_table, load, set_properties

FILES = DEPLOY / "monitoring"
RULE_TESTS = Path(__file__).with_name("monitoring_alerts.yml")
MANUAL = (REPOSITORY / "docs/monitoring.md").read_text()
GROUPS = yaml.safe_load((FILES / "alerts.yml").read_text())["groups"]
RULES = {rule["alert"]: rule for group in GROUPS for rule in group["rules"]}
DASHBOARD = json.loads((FILES / "dashboard.json").read_text())
QUERIES = [target["expr"] for panel in DASHBOARD["panels"] for target in panel.get("targets", [])]
VARIABLES = {"$job": "icekeel", "$instance": ".*", "$__rate_interval": "5m"}


def metrics_in(text):
    return set(re.findall(r"\b(?:icekeel|process)_\w+", text))


def configure(folder, realm):
    """Follows the manual, but scrapes more often."""
    for file in FILES.iterdir():
        shutil.copy(file, folder)
    credential = realm.run("principal", "create", "prometheus", "--ca-file", realm.ca_file).stdout
    (folder / "icekeel.secret").write_text(credential.split(":")[1])

    config = yaml.safe_load((FILES / "prometheus.yml").read_text())
    config["global"] = dict.fromkeys(config["global"], "2s")
    [job] = config["scrape_configs"]
    address = realm.daemon.uri.removeprefix("https://")
    job["static_configs"] = [{"targets": [address]}]
    job["oauth2"]["token_url"] = re.sub("//[^/]*", f"//{address}", job["oauth2"]["token_url"])
    job["tls_config"] = job["oauth2"]["tls_config"] = {"ca_file": str(realm.ca_file)}
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config))


@contextmanager
def run_prometheus(folder):
    """Gives a client of its API."""
    address, log_path = f"127.0.0.1:{free_port()}", folder / "log"
    command = ["prometheus", f"--config.file={folder}/prometheus.yml"]
    command += [f"--storage.tsdb.path={folder}/data", f"--web.listen-address={address}"]
    with open(log_path, "wb") as log, subprocess.Popen(command, stderr=log) as process:

        def is_ready():
            assert process.poll() is None, log_path.read_text()
            return "Server is ready" in log_path.read_text()

        try:
            wait_until(is_ready, "Prometheus")
            with closing(Client(f"http://{address}")) as client:
                yield client
        finally:
            process.kill()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """With TLS and logins; and a standby, a backup and a journal, for the sake of their metrics."""
    folder = tmp_path_factory.mktemp("site")
    with closing(Pair()) as pair, Deployment(pair, folder) as deployment:
        authority = Authority(folder)
        options = [*authority.issue().options, "--journal", folder / "vault"]
        realm = Realm(deployment, *options, ca_file=authority.ca_file)
        client = realm.admin.client
        table = create_table(client, create_namespace(client))
        backup(deployment, "create", folder / "vault")
        scrape_until(client, backups=1)
        configure(folder, realm)
        with run_prometheus(folder) as prometheus:
            yield SimpleNamespace(
                deployment=deployment, client=client, table=table, prometheus=prometheus
            )
        realm.daemon.kill()  # without its database, it would wait to ship the journal


def evaluate(site, query, **parameters):
    for name, value in VARIABLES.items():
        query = query.replace(name, value)
    parameters["query"] = query
    answer = site.prometheus.get(f"/api/v1/query?{urlencode(parameters)}").expect(200)
    return [sample for sample in answer["data"]["result"] if sample["value"][1] != "NaN"]


def time_of_a_whole_scrape(site):
    """On a busy machine a scrape can time out, or lack the database's figures."""
    query = "timestamp(icekeel_database_sampled) and icekeel_database_sampled == 1"
    [sample] = wait_until(lambda: evaluate(site, query), "a scrape")
    return sample["value"][1]


def test_the_rules_pass_their_own_tests():
    output_of("promtool", "check", "rules", "--lint-fatal", FILES / "alerts.yml")
    output_of("promtool", "test", "rules", RULE_TESTS)


def test_each_alert_is_tested_both_ways_and_explained():
    tests = yaml.safe_load(RULE_TESTS.read_text())["tests"]
    checks = [check for test in tests for check in test["alert_rule_test"]]
    tested = {(check["alertname"], bool(check["exp_alerts"])) for check in checks}
    assert tested == {(name, fires) for name in RULES for fires in [True, False]}

    explained = {name: bool(bold) for bold, name in re.findall(r"^\| (\**)`(Ice\w+)", MANUAL, re.M)}
    assert explained == {name: r["labels"]["severity"] == "critical" for name, r in RULES.items()}


def test_the_files_are_installed(built):
    installed = built.prefix / "share/doc/icekeel/monitoring"
    assert {file.name for file in installed.iterdir()} == {file.name for file in FILES.iterdir()}
    assert "monitoring/alerts.yml" in output_of("dpkg-deb", "--contents", built.package)


def test_promtool_finds_no_fault_in_a_scrape(site):
    text = Scrape(site.client).text
    result = subprocess.run(
        ["promtool", "check", "metrics"], input=text, capture_output=True, text=True
    )
    assert (result.returncode, result.stdout + result.stderr) == (0, "")


def test_every_metric_that_is_named_is_served(site):
    scrape = scrape_until(site.client, database_sampled=1)
    served = {name for name, _, _ in scrape.samples}
    assert metrics_in(json.dumps([RULES, DASHBOARD])) <= served
    assert metrics_in(MANUAL) == scrape.types.keys()


def test_every_query_of_the_dashboard_gives_data(site):
    """Without traffic between two scrapes there would be no percentiles."""
    empty, rounds = set(QUERIES), itertools.count()

    def all_gave_data():
        site.client.post(site.table, set_properties({"round": str(next(rounds))})).expect(200)
        load(site.client, site.table)
        empty.difference_update([query for query in empty if evaluate(site, query)])
        return not empty

    wait_until(all_gave_data, empty, interval=0.2)
    time = time_of_a_whole_scrape(site)
    for variable in DASHBOARD["templating"]["list"][1:]:
        series, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
        assert evaluate(site, series, time=time)[0]["metric"][label]


def test_a_sound_catalog_raises_no_alert_and_a_lost_database_does(site):
    """It comes last, since it leaves the site without a database."""
    time = time_of_a_whole_scrape(site)
    raised = {name for name, rule in RULES.items() if evaluate(site, rule["expr"], time=time)}
    assert raised - {"IcekeelRequestsSlow"} == set()  # which a busy machine may cause

    site.deployment.shut_database()
    pending = 'ALERTS{alertname="IcekeelDatabaseUnreachable"}'
    wait_until(lambda: evaluate(site, pending), "the alert")
    wait_until(lambda: evaluate(site, "up == 1"), "a scrape")
