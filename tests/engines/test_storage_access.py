"""Engines without storage keys. Catalog and store are on TLS, and tokens and keys are brief."""

import json
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

from support import engines
from support.auth import TOKENS, WAREHOUSE
from support.certificates import Authority
from support.conda import NotInstalled
from support.delegation import Sts, delegating
from support.engines import venvs
from support.engines.duckdb import DuckDB
from support.engines.engine import Catalog, EngineError
from support.engines.shell import Shell
from support.engines.spark import Spark
from support.engines.trino import Trino, catalog_properties
from support.minio import Minio
from support.postgres import wait_until
from support.storage import Bucket

# Java refreshes a token when a tenth of this is left.
TOKEN_SECONDS = 80
# And keys when five minutes are.
KEY_SECONDS = 5 * 60 + 20
WAYS = {"vended": "vended-credentials", "signed": "remote-signing"}
SERVER_PLANS = {"scan-planning-mode": "server"}
EACH_WAY = pytest.mark.parametrize("way", WAYS)


class Site:
    """A catalog that has a warehouse for each way, with the namespace n."""

    def __init__(self, realm, store):
        self.realm, self.store = realm, store
        self.catalog = Catalog(realm.daemon.uri, store)
        self.buckets = {name: Bucket(store) for name in WAYS}
        for name, bucket in self.buckets.items():
            settings = bucket.settings | {"access-delegation": WAYS[name]}
            warehouse = {"name": name, "root": bucket.root, "settings": settings}
            realm.admin.client.post("/management/v1/warehouses", warehouse).expect(200)
            realm.admin.client.post(f"/v1/{name}/namespaces", {"namespace": ["n"]}).expect(200)

    def user(self, privileges):
        user = self.realm.user()
        for name in WAYS:
            self.realm.grant(user.name, privileges, WAREHOUSE | {"warehouse": name})
        return user

    def statuses(self, user, ending, since=0):
        """Of the user's requests to such paths, from that line of the daemon's log on."""
        requests = [line for line in self.realm.daemon.log()[since:] if line["event"] == "request"]
        own = [line for line in requests if line.get("principal") == user.name]
        return {line["status"] for line in own if line["path"].endswith(ending)}


class Session:
    """An engine that has begun its work, and so holds tokens."""

    def __init__(self, site, user, engine):
        self.site, self.user, self.sql = site, user, engine.sql
        self.witness = site.realm.log_in(user.name, user.secret)
        self.expiry = time.monotonic() + TOKEN_SECONDS + 1
        site.realm.daemon.logged(request_id=self._probe().headers["X-Request-Id"])
        self.begun = len(site.realm.daemon.log())

    def outlive_tokens(self):
        time.sleep(max(0, self.expiry - time.monotonic()))
        self._probe().expect_error(401)

    def since_then(self, ending):
        return self.site.statuses(self.user, ending, self.begun)

    def _probe(self):
        return self.witness.client.get("/v1/config")


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


@pytest.fixture(scope="module")
def java_trust(authority):
    """The variable that makes a JVM trust the authority."""
    file, password = authority.folder / "trusted.p12", "not-secret"
    command = ["keytool", "-importcert", "-noprompt", "-file", authority.ca_file]
    subprocess.run([*command, "-keystore", file, "-storepass", password], check=True)
    options = f"-Djavax.net.ssl.trustStore={file} -Djavax.net.ssl.trustStorePassword={password}"
    return {"JAVA_TOOL_OPTIONS": options}


@pytest.fixture(scope="module")
def site(postgres, authority, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    try:
        store = Minio(folder / "minio", authority=authority)
    except NotInstalled as why:
        pytest.skip(f"there is no MinIO: storage access was NOT tested. {why}")
    with closing(store), closing(Sts(store)) as sts:
        sts.lifetime = KEY_SECONDS
        options = [
            *sts.options,
            *authority.issue().options,
            "--token-lifetime",
            f"{TOKEN_SECONDS}s",
        ]
        with delegating(
            postgres, folder, Bucket(store), "", *options, ca_file=authority.ca_file
        ) as realm:
            yield Site(realm, store)


@pytest.fixture(scope="module")
def spark(site, java_trust, tmp_path_factory):
    """Its catalogs named "..._reader" and "planned" log in as a principal that can only read."""
    user, reader = site.user("manage"), site.user("read")
    catalogs = {way: {"warehouse": way, "credential": user.credential} for way in WAYS}
    catalogs |= {f"{w}_reader": {"warehouse": w, "credential": reader.credential} for w in WAYS}
    catalogs["planned"] = catalogs["vended_reader"] | SERVER_PLANS
    folder = tmp_path_factory.mktemp("spark")
    with closing(Spark("4.1", site.catalog, folder, catalogs, **java_trust)) as spark:
        for way in WAYS:
            spark.sql(f"CREATE TABLE {way}.n.sparks USING iceberg AS SELECT id FROM range(1, 4)")
        yield Session(site, user, spark)


@pytest.fixture(scope="module")
def pyiceberg(site, authority, tmp_path_factory):
    user, uri = site.user("create,write"), site.catalog.uri
    login = {"client_id": user.name, "client_secret": user.secret, "token_url": uri + TOKENS}
    auth = {"type": "oauth2", "oauth2": login | {"refresh_margin": TOKEN_SECONDS // 2}}
    catalogs = {way: {"uri": uri, "warehouse": way, "auth": auth} for way in WAYS}
    catalogs["planned"] = catalogs["vended"] | SERVER_PLANS
    script = Path(engines.__file__).with_name("pyiceberg_shell.py")
    command = [venvs.python("pyiceberg-s3fs"), "-I", script, json.dumps(catalogs)]
    trusting = ["REQUESTS_CA_BUNDLE", "AWS_CA_BUNDLE", "SSL_CERT_FILE"]
    variables = dict.fromkeys(trusting, str(authority.ca_file))
    # Each of its threads takes the signer off their shared S3 client for a moment.
    variables["PYICEBERG_MAX_WORKERS"] = "1"
    with closing(Shell(command, tmp_path_factory.mktemp("pyiceberg"), **variables)) as shell:
        for way in WAYS:
            shell.sql(["create_as", way, "n.pythons", 1, 2])
        yield Session(site, user, shell)


def ids(rows):
    return sorted(id for (id,) in rows)


@EACH_WAY
def test_each_reads_what_the_other_created(site, spark, pyiceberg, way):
    assert ids(spark.sql(f"SELECT id FROM {way}.n.pythons WHERE id < 10")) == [1, 2]
    assert ids(pyiceberg.sql(["scan", way, "n.sparks"]))[:3] == [1, 2, 3]
    for user in [spark.user, pyiceberg.user]:
        signatures = site.statuses(user, f"/{way}/namespaces/n/tables/sparks/sign")
        assert signatures == ({200} if way == "signed" else set())


@EACH_WAY
def test_spark_maintains_a_table(site, spark, way):
    table, bucket = f"{way}.n.kept", site.buckets[way]
    location = f"{bucket.root}/n/kept"
    spark.sql(
        f"CREATE TABLE {table} (id bigint, kind string) USING iceberg"
        f" PARTITIONED BY (kind) LOCATION '{location}'"
    )
    spark.sql(f"INSERT INTO {table} VALUES (1, 'a b+c/é'), (2, 'a b+c/é')")
    spark.sql(f"DELETE FROM {table} WHERE id = 1")
    spark.sql(f"CALL {way}.system.expire_snapshots('n.kept', TIMESTAMP '2999-01-01')")
    assert spark.sql(f"SELECT * FROM {table}") == [(2, "a b+c/é")]
    [(file,)] = spark.sql(f"SELECT file_path FROM {table}.files")
    assert bucket.files(f"{location}/data") == {file}
    listing = "table => 'n.kept', prefix_listing => true"
    assert spark.sql(f"CALL {way}.system.remove_orphan_files({listing})") == []


@EACH_WAY
def test_spark_as_a_reader_writes_no_file(site, spark, way):
    bucket = site.buckets[way]
    before = bucket.files(bucket.root)
    assert ids(spark.sql(f"SELECT id FROM {way}_reader.n.sparks WHERE id < 10")) == [1, 2, 3]
    with pytest.raises(EngineError, match=r"Access Denied|needs the privilege write"):
        spark.sql(f"INSERT INTO {way}_reader.n.sparks VALUES (9)")
    assert bucket.files(bucket.root) == before


def test_the_server_plans_for_engines_without_keys(site, spark, pyiceberg):
    spark.sql(
        "CREATE TABLE vended.n.planned USING iceberg PARTITIONED BY (truncate(10, id))"
        " TBLPROPERTIES ('format-version' = 3, 'write.delete.mode' = 'merge-on-read')"
        " AS SELECT id FROM range(30)"
    )
    spark.sql("DELETE FROM vended.n.planned WHERE id % 3 = 0")
    live = [id for id in range(30) if id % 3]
    for catalog in ["vended", "planned"]:
        assert ids(spark.sql(f"SELECT id FROM {catalog}.n.planned WHERE id > 11")) == live[8:]
        assert ids(pyiceberg.sql(["scan", catalog, "n.planned"])) == live
    wait_until(lambda: site.statuses(pyiceberg.user, "/planned/plan") == {200}, "PyIceberg's plan")
    plans = [line for line in site.realm.daemon.log() if line.get("path", "").endswith("/plan")]
    assert len({line["principal"] for line in plans if line["status"] == 200}) == 2


def test_trino_logs_in_and_uses_vended_credentials(site, java_trust, tmp_path):
    user = site.user("create,write")
    keyless = {k: v for k, v in catalog_properties(site.catalog).items() if "aws-" not in k}
    properties = keyless | {
        "iceberg.rest-catalog.warehouse": "vended",
        "iceberg.rest-catalog.security": "OAUTH2",
        "iceberg.rest-catalog.oauth2.credential": user.credential,
        "iceberg.rest-catalog.vended-credentials-enabled": "true",
    }
    try:
        trino = Trino("476", site.catalog, tmp_path, properties, **java_trust)
    except NotInstalled as why:
        pytest.skip(f"Trino was NOT tested. {why}")
    with closing(trino):
        trino.sql("CREATE TABLE icekeel.n.trinos AS SELECT 1 AS id")
        trino.sql("INSERT INTO icekeel.n.trinos VALUES (2)")
        assert ids(trino.sql("SELECT id FROM icekeel.n.trinos")) == [1, 2]


def test_duckdb_logs_in_and_uses_vended_credentials(site, authority, tmp_path):
    user, uri = site.user("create,write"), site.catalog.uri
    set_up = [
        f"SET ca_cert_file = '{authority.ca_file}'",
        f"SET s3_endpoint = '127.0.0.1:{site.store.port}'",
        "SET s3_url_style = 'path'",
        f"ATTACH 'vended' AS icekeel (TYPE iceberg, ENDPOINT '{uri}', CLIENT_ID '{user.name}',"
        f" CLIENT_SECRET '{user.secret}', OAUTH2_SERVER_URI '{uri}{TOKENS}',"
        f" DEFAULT_REGION '{site.store.region}')",
    ]
    with closing(DuckDB(site.catalog, tmp_path, set_up)) as duckdb:
        duckdb.sql("CREATE TABLE icekeel.n.ducks AS SELECT 1 AS id")
        duckdb.sql("INSERT INTO icekeel.n.ducks VALUES (2)")
        assert ids(duckdb.sql("SELECT id FROM icekeel.n.ducks")) == [1, 2]


@EACH_WAY
def test_spark_goes_on_after_its_tokens_expire(spark, way):
    spark.outlive_tokens()
    spark.sql(f"INSERT INTO {way}.n.sparks VALUES (10)")
    assert ids(spark.sql(f"SELECT id FROM {way}.n.sparks")) == [1, 2, 3, 10]
    assert spark.since_then(TOKENS) == {200}


@EACH_WAY
def test_pyiceberg_goes_on_after_its_tokens_expire(pyiceberg, way):
    pyiceberg.outlive_tokens()
    pyiceberg.sql(["append", way, "n.pythons", 10])
    assert ids(pyiceberg.sql(["scan", way, "n.pythons"])) == [1, 2, 10]
    assert pyiceberg.since_then(TOKENS) == {200}


def test_spark_renews_its_keys_at_the_credentials_route(site, spark):
    # The view keeps the table, and with it the thread that renews the table's keys.
    spark.sql("CACHE LAZY TABLE held AS SELECT id FROM vended.n.sparks WHERE id < 10")
    route = "/vended/namespaces/n/tables/sparks/credentials"
    assert wait_until(lambda: site.statuses(spark.user, route), "a renewal") == {200}
    assert ids(spark.sql("SELECT id FROM held")) == [1, 2, 3]
