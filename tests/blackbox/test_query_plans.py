"""No request reads more of the database because the catalog is large."""

import pytest

from support.activity import SPARK, engines_of, refusals, signed_append
from support.auth import Realm, on
from support.client import create_namespace, namespace_path, new_key
from support.crowd import TABLES, add_crowd
from support.mutations import MUTATIONS, prepare
from support.postgres import wait_until
from support.tables import create_table, load, table_path
from support.undo import history, now, send

CROWD = 5000

# Live tables that share a data path, dropped ones that had the same location, and namespaces.
FILL = f"""
    INSERT INTO icekeel.relation
        (namespace_id, name, kind, uuid, metadata_location, metadata_checksum, dropped_at)
    SELECT 1, 'a' || n, 'table', gen_random_uuid(), '', '', CASE WHEN n > {CROWD} THEN now() END
    FROM generate_series(1, 2 * {CROWD}) n;
    INSERT INTO icekeel.location (relation_id, prefix, exclusive, live)
    SELECT id, 'ROOT/crowd/' || name || '/', true, true
        FROM icekeel.relation WHERE dropped_at IS NULL
    UNION ALL SELECT id, 'ROOT/shared/', false, true
        FROM icekeel.relation WHERE dropped_at IS NULL
    UNION ALL SELECT id, 'ROOT/reused/', true, false
        FROM icekeel.relation WHERE dropped_at IS NOT NULL;
    INSERT INTO icekeel.namespace (warehouse_id, name, path, properties, location_prefix)
    SELECT 1, 'a' || n, 'a' || n, '{{}}', 'ROOT/a' || n || '/' FROM generate_series(1, {CROWD}) n;
    INSERT INTO icekeel.job (kind, relation_id) SELECT 'purge', id FROM icekeel.relation;
    INSERT INTO icekeel.change_log
        (attempt, place, operation, object_kind, object_id, old_state, new_state)
    SELECT gen_random_uuid(), 0, 'drop', kind, id, to_jsonb(r), to_jsonb(r) FROM icekeel.relation r
    UNION ALL SELECT gen_random_uuid(), 0, 'commit', kind, id, to_jsonb(r), to_jsonb(r)
        FROM icekeel.relation r, generate_series(1, {CROWD}) WHERE id = 1;
    INSERT INTO icekeel.namespace
        (warehouse_id, name, path, properties, location_prefix, dropped_at)
    SELECT 1, 'b' || n, 'b' || n, '{{}}', '', now() FROM generate_series(1, {CROWD}) n;
    INSERT INTO icekeel.function (namespace_id, name, uuid, metadata, dropped_at)
    SELECT 1, 'a' || n, gen_random_uuid(), '{{}}', CASE WHEN n > {CROWD} THEN now() END
    FROM generate_series(1, 2 * {CROWD}) n;
    INSERT INTO icekeel.sighting
    SELECT id, '', '', '', false, '', now(), now(), NULL, 0, 0, 0 FROM icekeel.relation;
    INSERT INTO icekeel.refusal (relation_id, refused_at, details)
    SELECT id, now(), '{{}}' FROM icekeel.relation;
"""

# Commits to the newest table.
LONG_HISTORY = f"""
    INSERT INTO icekeel.change_log (attempt, place, operation, object_kind, object_id, new_state)
    SELECT gen_random_uuid(), 0, 'commit', kind, id, to_jsonb(r)
    FROM (SELECT * FROM icekeel.relation ORDER BY id DESC LIMIT 1) r, generate_series(1, {CROWD})
"""


def rows_read(deployment):
    """A server process hands in its counts as it ends."""
    others = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() OFFSET 1"
    wait_until(lambda: not deployment.query(others), "the daemon's connections to end")
    return dict(
        deployment.query(
            "SELECT indexrelname, idx_tup_read FROM pg_stat_user_indexes"
            " UNION ALL SELECT relname, seq_tup_read FROM pg_stat_user_tables"
        )
    )


def visit_the_past(deployment, client, crowded):
    """The first table has a long history, and the same id as the crowded namespace."""
    assert len(history(client, crowded, "a1", pageSize=10)) == 10
    assert history(client, crowded, "a2", snapshot=11) == []
    time = now(deployment)
    client.delete(table_path(crowded, "shares")).expect(204)
    send(client, "undrop", crowded, "shares").expect(200)
    send(client, "rewind", crowded, "a1", time=time).expect(200)
    send(client, "undrop", crowded, f"a{CROWD + 1}", function=True).expect(200)
    send(client, "rewind", crowded, "a1", function=True, time=time).expect(200)
    assert len(history(client, crowded, f"a{CROWD + 1}", function="true")) == 1
    send(client, "protection", crowded, protected=True).expect(200)
    small = create_namespace(client)
    for path in [create_table(client, small), namespace_path(small)]:
        client.delete(path).expect(204)
    send(client, "undrop", small).expect(200)


def visit_activity(deployment, client, crowded):
    table = create_table(client, crowded, "contended")
    deployment.query(LONG_HISTORY)
    for status, snapshot_id in [(200, 1), (409, 2)]:
        client.post(table, signed_append(snapshot_id, None, SPARK)).expect(status)
    assert [refusal["winner"]["snapshot-id"] for refusal in refusals(client, table)] == [1]
    assert list(engines_of(client, table)) == ["spark 4.1.4"]


@pytest.mark.parametrize("analysed", [False, True])
def test_requests_read_few_rows_of_a_large_catalog(deployment, analysed):
    daemon = deployment.start()
    crowded = create_namespace(daemon.connect())
    daemon.stop()
    for table in [
        "relation",
        "function",
        "location",
        "namespace",
        "job",
        "change_log",
        "sighting",
        "refusal",
    ]:
        deployment.query(f"ALTER TABLE icekeel.{table} SET (autovacuum_enabled = false)")
    deployment.query(FILL.replace("ROOT", f"file:{deployment.warehouse.resolve()}"))
    if analysed:
        deployment.query("ANALYZE")
    before = rows_read(deployment)

    daemon = deployment.start()
    client = daemon.connect()
    for name in MUTATIONS:
        _, mutation = prepare(name, client)
        mutation.send(client, new_key()).expect(mutation.status)
    data_path = {"write.data.path": f"file:{deployment.warehouse}/shared"}
    load(client, create_table(client, crowded, "shares", properties=data_path))
    create_table(client, crowded, "reuses", location=f"file:{deployment.warehouse}/reused")
    for listing in ["", f"/{crowded}/tables", f"/{crowded}/views", f"/{crowded}/functions"]:
        load(client, f"/v1/namespaces{listing}?pageToken=&pageSize=10")
    client.delete(f"/v1/namespaces/{crowded}").expect(409)
    visit_the_past(deployment, client, crowded)
    visit_activity(deployment, client, crowded)
    daemon.stop()

    read = {name: count - before[name] for name, count in rows_read(deployment).items()}
    assert {name: count for name, count in read.items() if count > CROWD / 2} == {}


def test_a_search_reads_each_name_that_the_caller_may_see_once_and_no_other(deployment):
    realm = Realm(deployment)
    admin = realm.admin
    crowded, small = create_namespace(admin.client), create_namespace(admin.client)
    deployment.query("ALTER TABLE icekeel.relation SET (autovacuum_enabled = false)")
    add_crowd(deployment, crowded)
    add_crowd(deployment, small, CROWD, dropped=True)
    add_crowd(deployment, small, 3)
    user = realm.user("read", on(small))
    realm.grant(user.name, "read", on(crowded, "t_077777"))
    realm.daemon.stop()

    def search(caller):
        before = sum(rows_read(deployment).values())
        daemon = deployment.start()
        path = "/management/v1/warehouses/default/search?text=t_0&pageSize=5000"
        matches = realm.connect(caller.token, daemon).get(path).expect(200)["matches"]
        daemon.stop()
        return len(matches), sum(rows_read(deployment).values()) - before

    for statement in ["SELECT", "ANALYZE"]:
        deployment.query(statement)
        found, read = search(user)
        assert found == 4 and read < CROWD / 2
        found, read = search(admin)
        assert found == 1000 and TABLES < read < TABLES + CROWD / 2
