"""Spark and PyIceberg read the same rows whether they plan a scan or the server does.

The tables are local files. The test lies here to use the Sparks that are already running.
"""

from collections import Counter
from contextlib import closing, contextmanager
from dataclasses import dataclass

import pytest
from pyiceberg.catalog.rest import RestCatalog

from support.daemon import Daemon, Deployment
from support.engines.engine import EngineError, quoted_pairs
from support.engines.spark import MERGE_ON_READ
from support.spark import rest_catalog

MODES = ["client", "server"]
ROWS = """
    SELECT
        int(n) AS id,
        (n - 20) * 10000000000 AS big,
        float(n / 10) AS small,
        CASE n % 8 WHEN 0 THEN double('NaN') WHEN 1 THEN NULL ELSE n - 20.5 END AS ratio,
        CAST((n - 20) * 1.25 AS decimal(9, 2)) AS amount,
        date_add(DATE '1969-12-20', int(n)) AS day,
        TIMESTAMP '1969-12-30 00:00:00' + make_dt_interval(0, int(n) * 2) AS at,
        TIMESTAMP_NTZ '2026-03-01 00:00:00.000001' + make_dt_interval(int(n)) AS local,
        IF(n % 7 = 0, NULL, concat(IF(n < 30, 'café ', 'tea '), n)) AS name,
        n < 12 AS flag,
        unhex(hex(n * 5)) AS raw,
        named_struct('x', int(n) * 3) AS point
    FROM range({}, {}) AS numbers(n)"""
# Both engines read these.
FILTERS = [
    "id = 17",
    "id IN (2, 21, 44)",
    "NOT (id < 30)",
    "big <= -30000000000",
    "small = 1.5",
    "ratio < -3.5",
    "ratio IS NULL",
    "amount > 2.50",
    "day < '1970-01-01'",
    "at >= '1969-12-31T23:00:00+00:00' AND at < '1970-01-01T05:00:00+00:00'",
    "local > '2026-04-01T00:00:00'",
    "name LIKE 'café 1%'",
    "name IS NULL OR name > 'tea 4'",
    "flag = true",
    "point.x > 100",
]
SPARK_FILTERS = [*FILTERS, "isnan(ratio)", "raw >= X'C8'", "{catalog}.system.bucket(2, id) = 1"]
PYICEBERG_FILTERS = [*FILTERS, "ratio IS NAN"]


@dataclass
class Site:
    daemon: Daemon

    @contextmanager
    def expect_plans(self, at_least):
        """The log must show that the server planned, and that the client came for more pages."""
        before = self._served()
        yield
        served = self._served() - before
        assert served["plan"] >= at_least and served["tasks"] > 0, served

    @contextmanager
    def expect_no_plans(self):
        before = self._served()
        yield
        assert self._served()["plan"] == before["plan"]

    def _served(self):
        last = self.daemon.connect().get("/v1/config")
        self.daemon.logged(request_id=last.headers["X-Request-Id"])
        lines = [line for line in self.daemon.log() if line.get("status") == 200]
        return Counter(line["path"].rsplit("/")[-1] for line in lines)


@pytest.fixture(scope="module")
def site(postgres, tmp_path_factory):
    with Deployment(postgres, tmp_path_factory.mktemp("planning")) as deployment:
        daemon = deployment.start("--plan-page-size", "5")
        daemon.connect().post("/v1/namespaces", {"namespace": ["n"]}).expect(200)
        yield Site(daemon)


def attached(spark, site):
    """Gives Spark a catalog named after each mode."""
    for mode in MODES:
        properties = {"scan-planning-mode": mode, "cache-enabled": "false"}
        for name, value in rest_catalog(mode, site.daemon.uri, properties).items():
            spark.sql(f"SET `{name}`=`{value}`")
    return spark


def create(spark, table, version):
    """Two specs, deletes in most partitions, and the tag `early` before half of that."""
    properties = quoted_pairs({"format-version": version} | MERGE_ON_READ)
    spark.sql(
        f"CREATE TABLE client.{table} USING iceberg PARTITIONED BY (days(at), bucket(2, id))"
        f" TBLPROPERTIES ({properties}) AS {ROWS.format(0, 36)}"
    )
    spark.sql(f"DELETE FROM client.{table} WHERE id % 5 = 3")
    spark.sql(f"ALTER TABLE client.{table} CREATE TAG early")
    spark.sql(
        f"ALTER TABLE client.{table} REPLACE PARTITION FIELD days(at) WITH truncate(1000, amount)"
    )
    spark.sql(f"INSERT INTO client.{table} {ROWS.format(36, 48)}")
    spark.sql(f"DELETE FROM client.{table} WHERE id % 10 = 6")


@pytest.fixture(scope="module", params=[2, 3], ids=["position-deletes", "vectors"])
def table(request, site, engines):
    spark, table = attached(engines["spark-4.1"], site), f"n.version_{request.param}"
    create(spark, table, request.param)
    formats = spark.sql(f"SELECT DISTINCT file_format FROM client.{table}.delete_files")
    assert formats == [("PUFFIN" if request.param == 3 else "PARQUET",)]
    return table


EARLY = [id for id in range(36) if id % 5 != 3]
LIVE = [id for id in [*EARLY, *range(36, 48)] if id % 10 != 6]


def selected_by_spark(spark, catalog, source, filters):
    """The ids for each filter, from one statement."""
    queries = [
        f"SELECT {place}, id FROM {catalog}.{source} WHERE {text.format(catalog=catalog)}"
        for place, text in enumerate(filters)
    ]
    rows = spark.sql(" UNION ALL ".join(queries))
    return {
        text: sorted(id for at, id in rows if at == place) for place, text in enumerate(filters)
    }


def assert_selective(selections):
    assert [text for text, ids in selections.items() if not 0 < len(ids) < len(LIVE)] == []


@pytest.mark.parametrize("release", ["4.1", "3.5"])
def test_spark_reads_the_same_rows(site, engines, table, release):
    spark = attached(engines[f"spark-{release}"], site)
    with site.expect_no_plans():
        rows = spark.sql(f"SELECT * FROM client.{table} ORDER BY id")
        selections = selected_by_spark(spark, "client", table, SPARK_FILTERS)
    assert [row[0] for row in rows] == LIVE
    assert_selective(selections)
    with site.expect_plans(len(SPARK_FILTERS) + 2):
        assert repr(spark.sql(f"SELECT * FROM server.{table} ORDER BY id")) == repr(rows)
        assert selected_by_spark(spark, "server", table, SPARK_FILTERS) == selections
        early = spark.sql(f"SELECT id FROM server.{table} VERSION AS OF 'early' ORDER BY id")
        assert [id for (id,) in early] == EARLY


def test_pyiceberg_reads_the_same_rows(site, table):
    def read(mode):
        catalog = RestCatalog(mode, uri=site.daemon.uri, **{"scan-planning-mode": mode})
        with closing(catalog):
            loaded = catalog.load_table(table)
            early = loaded.scan(snapshot_id=loaded.refs()["early"].snapshot_id)
            assert ids_of(early) == EARLY
            rows = loaded.scan().to_arrow().sort_by("id").to_pylist()
            assert [row["id"] for row in rows] == LIVE
            return repr(rows), {text: ids_of(loaded.scan(text)) for text in PYICEBERG_FILTERS}

    with site.expect_no_plans():
        rows, selections = read("client")
    assert_selective(selections)
    with site.expect_plans(len(PYICEBERG_FILTERS) + 2):
        assert read("server") == (rows, selections)


def ids_of(scan):
    return sorted(scan.to_arrow()["id"].to_pylist())


def test_spark_changes_rows_and_travels_past_a_rename(site, engines):
    spark, table = attached(engines["spark-4.1"], site), "n.changed"
    early = f"server.{table} VERSION AS OF 'early'"
    create(spark, table, 3)
    with site.expect_plans(3):
        # The new vectors must take over the positions of the old ones, which the plan names.
        spark.sql(f"DELETE FROM server.{table} WHERE id % 10 = 1")
        spark.sql(f"ALTER TABLE server.{table} RENAME COLUMN big TO huge")
        now = spark.sql(f"SELECT id FROM server.{table} WHERE huge < 0 ORDER BY id")
        then = spark.sql(f"SELECT id, big FROM {early} WHERE id < 20 ORDER BY id")
    assert [id for (id,) in now] == [id for id in LIVE if id < 20 and id % 10 != 1]
    assert then == [(id, (id - 20) * 10**10) for id in EARLY if id < 20]
    # docs/compatibility.md has this limit of Java's client.
    with pytest.raises(EngineError, match="Cannot find field 'big'"):
        spark.sql(f"SELECT id FROM {early} WHERE big < 0")
