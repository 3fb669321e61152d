"""Vended credentials, tried on the real MinIO."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from support.auth import on
from support.client import create_namespace, namespace_path, new_key
from support.daemon import run
from support.delegation import (
    EITHER,
    EXPIRY,
    HEADER,
    REFRESH_ROUTE,
    SIGNING,
    VENDING,
    Keys,
    Sts,
    archive_of,
    delegating,
    is_allowed,
)
from support.minio import is_older_than
from support.postgres import wait_until
from support.s3_proxy import hang_up, refuse, xml
from support.storage import Bucket
from support.tables import (
    closing_commit,
    commit,
    create_table,
    create_view,
    new_table,
    now_ms,
    renaming,
    set_properties,
    table_path,
    update,
)

READING = {"read", "list"}
ALL = READING | {"write", "delete"}
MINUTE_MS = 60_000


@pytest.fixture(scope="module")
def front(minio):
    with closing(Sts(minio)) as front:
        yield front


@pytest.fixture
def sts(front):
    front.reset()
    yield front
    front.reset()


@pytest.fixture(scope="module")
def bucket(minio):
    return Bucket(minio)


@pytest.fixture(scope="module")
def realm(postgres, tmp_path_factory, bucket, front):
    folder = tmp_path_factory.mktemp("vending")
    with delegating(postgres, folder, bucket, "vended-credentials", *front.options) as realm:
        yield realm


@pytest.fixture
def client(realm, sts):
    return realm.admin.client


@pytest.fixture
def home(bucket, namespace):
    """The namespace's location."""
    return f"{bucket.root}/{namespace}"


@pytest.fixture
def start(realm):
    """Gives the admin a client of one more daemon, which has nothing cached."""
    return lambda *options: realm.connect(realm.admin.token, realm.deployment.start(*options))


@pytest.fixture
def may(minio, bucket):
    return lambda answer, folder: Keys(minio, answer["config"]).may(bucket, folder)


def load(client, path, headers=VENDING):
    return client.get(path, headers).expect(200)


def create(client, namespace, name="t", headers=VENDING, **fields):
    path = f"{namespace_path(namespace)}/tables"
    return client.post(path, new_table(name, fields), headers).expect(200)


def stage(client, namespace, headers=VENDING, **fields):
    return create(client, namespace, "t", headers, **fields, **{"stage-create": True})


def refresh(client, answer):
    return client.get("/" + answer["config"][REFRESH_ROUTE])


def entry_of(response):
    [entry] = response.expect(200)["storage-credentials"]
    return entry


def location_of(answer):
    return answer["metadata"]["location"]


def key_of(answer):
    return answer["config"]["s3.access-key-id"]


def has_no_access(answer):
    return answer["config"] == {} and "storage-credentials" not in answer


# What is offered


def test_a_load_has_the_keys_twice_with_their_expiry_and_route(client, namespace, table):
    before = now_ms()
    response = client.get(table, VENDING)
    loaded = response.expect(200)
    config = loaded["config"]
    assert loaded["storage-credentials"] == [
        {"prefix": location_of(loaded) + "/", "config": config}
    ]
    assert before + 59 * MINUTE_MS <= int(config[EXPIRY]) <= now_ms() + 60 * MINUTE_MS
    assert config[REFRESH_ROUTE] == f"v1/default/namespaces/{namespace}/tables/t/credentials"
    assert config["credentials.uri"] == config[REFRESH_ROUTE]

    refreshed = refresh(client, loaded)
    assert entry_of(refreshed) == entry_of(response)
    assert response.headers["Cache-Control"] == refreshed.headers["Cache-Control"] == "no-store"


@pytest.mark.parametrize(
    "headers", [{}, SIGNING, {HEADER: "none"}, {HEADER: "no-vended-credentials"}]
)
def test_nothing_is_given_unless_it_is_asked_for_and_offered(client, table, sts, headers):
    assert has_no_access(load(client, table, headers))
    assert sts.forms == []


def test_the_header_is_a_list(client, table):
    assert key_of(load(client, table, {HEADER: "something-new , Vended-Credentials"}))


def test_clients_are_told_what_to_ask_for(client):
    defaults = client.get("/v1/config").expect(200)["defaults"]
    assert defaults[f"header.{HEADER}"] == "vended-credentials"


def test_a_warehouse_offers_nothing_by_default(start, table, sts):
    plain = start("--access-delegation", "")
    assert f"header.{HEADER}" not in plain.get("/v1/config").expect(200)["defaults"]
    assert has_no_access(load(plain, table, EITHER))
    assert plain.get(f"{table}/credentials").expect(200) == {"storage-credentials": []}
    assert sts.forms == []


def test_views_and_commits_get_nothing(client, namespace, table, sts):
    assert has_no_access(load(client, create_view(client, namespace)))
    assert "config" not in client.post(table, set_properties({"a": "b"}), VENDING).expect(200)
    assert sts.forms == []


def test_create_and_register_give_keys(client, namespace, may):
    created = create(client, namespace)
    assert may(created, location_of(created)) == ALL
    client.delete(table_path(namespace, "t")).expect(204)
    request = {"name": "a/b c", "metadata-location": created["metadata-location"]}
    registered = client.post(f"{namespace_path(namespace)}/register", request, VENDING).expect(200)
    assert may(entry_of(refresh(client, registered)), location_of(created)) == ALL


def test_a_warehouse_has_settings_of_its_own(realm, client, minio, sts):
    other, role = Bucket(minio), "arn:aws:iam::123456789012:role/lake"
    settings = ["--access-delegation", "vended-credentials", "--s3-vending-role", role]
    settings += ["--s3-vending-lifetime", "20m", *other.address]
    result = realm.run("warehouse", "create", "sales", other.root, *settings)
    assert result.returncode == 0, result.stderr
    client.post("/v1/sales/namespaces", {"namespace": ["n"]}).expect(200)
    created = client.post("/v1/sales/namespaces/n/tables", new_table("t"), VENDING).expect(200)

    [form] = sts.forms
    assert (form["RoleArn"], form["DurationSeconds"]) == (role, "1200")
    assert form["RoleSessionName"] == "icekeel-admin"
    keys = Keys(minio, entry_of(refresh(client, created))["config"])
    assert keys.may(other, location_of(created)) == ALL


def test_sts_is_at_the_stores_address_unless_one_is_given(postgres, tmp_path, minio):
    bucket = Bucket(minio)
    with delegating(postgres, tmp_path, bucket, "vended-credentials") as realm:
        created = create(realm.admin.client, create_namespace(realm.admin.client))
    assert Keys(minio, created["config"]).may(bucket, location_of(created)) == ALL


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--access-delegation", "vending"], "must be vended-credentials, remote-signing, or both"),
        (["--s3-vending-lifetime", "14m"], "from 15m to 12h"),
        (["--s3-vending-lifetime", "13h"], "from 15m to 12h"),
        (["--s3-vending-lifetime", "3600"], "from 15m to 12h"),
        (["--s3-vending-role", "lake"], "the ARN of a role"),
        (["--access-delegation", "vended-credentials"], "needs s3-vending-role"),
    ],
)
def test_wrong_settings_are_refused(deployment, options, words):
    result = run(*deployment.serve_arguments(), "--listen", "127.0.0.1:0", *options)
    assert result.returncode == 2
    assert words in result.stderr


# How far keys reach


def test_keys_reach_their_table_and_nothing_around_it(client, namespace, home, bucket, may):
    pears = create(client, namespace, "pears", location=f"{home}/pears")
    create(client, namespace, "pears2", location=f"{home}/pears2")
    assert may(pears, f"{home}/pears") == may(pears, f"{home}/pears/data/day=1") == ALL
    assert may(pears, f"{home}/pears2") == may(pears, home) == may(pears, bucket.root) == set()


def test_keys_do_not_reach_out_by_detours(client, namespace, home, minio, bucket):
    s3 = Keys(minio, create(client, namespace, location=f"{home}/pears")["config"]).s3
    theirs = bucket.write(f"{home}/pears2/file")
    own = bucket.object(f"{home}/pears/copy")
    marker = bucket.object(f"{bucket.root}/.icekeel-catalog")
    folder = bucket.object(f"{home}/pears")["Key"]
    assert not is_allowed(lambda: s3.copy_object(**own, CopySource=bucket.object(theirs)))
    assert not is_allowed(lambda: s3.list_objects_v2(Bucket=bucket.name, Prefix=folder))
    assert not is_allowed(lambda: s3.get_object(**marker))
    assert not is_allowed(lambda: s3.get_bucket_policy(Bucket=bucket.name))

    for ending in ["2/file", "/../pears2/file", "/a/../../pears2/file", "/..", "/ ../pears2/file"]:
        s3.delete_objects(Bucket=bucket.name, Delete={"Objects": [{"Key": folder + ending}]})
        assert bucket.read(theirs) == b"rows"


@pytest.mark.parametrize("privilege", ["read", "write"])
def test_keys_unpack_no_archive_over_a_neighbour(
    request, realm, client, namespace, home, minio, bucket, privilege
):
    if privilege == "write" and is_older_than("2025-02-18"):
        reason = "this MinIO unpacks an archive anywhere in the bucket; see docs/storage-access.md"
        request.applymarker(pytest.mark.xfail(reason=reason, strict=True))
    table = create_table(client, namespace, location=f"{home}/pears")
    s3 = Keys(minio, load(realm.user(privilege, on(namespace, "t")).client, table)["config"]).s3
    theirs = bucket.write(f"{home}/pears2/file")
    upload = bucket.object(f"{home}/pears/archive") | {
        "Body": archive_of(bucket.object(theirs)["Key"]),
        "Metadata": {"snowball-auto-extract": "true"},
    }
    is_allowed(lambda: s3.put_object(**upload))
    assert bucket.read(theirs) == b"rows"


@pytest.mark.xfail(reason="MinIO checks the header; see docs/storage-access.md", strict=True)
def test_keys_list_no_neighbour_under_a_false_prefix(client, namespace, home, minio, bucket):
    s3 = Keys(minio, create(client, namespace, location=f"{home}/pears")["config"]).s3
    own, theirs = (bucket.object(f"{home}/{name}/")["Key"] for name in ["pears", "pears2"])
    s3.meta.events.register(
        "before-sign.s3.*", lambda request, **_: request.headers.add_header("Prefix", own)
    )
    assert not is_allowed(lambda: s3.list_objects_v2(Bucket=bucket.name, Prefix=theirs))


def test_a_writer_uploads_in_parts_and_deletes_in_bulk(client, namespace, minio, bucket):
    created = create(client, namespace)
    s3, location = Keys(minio, created["config"]).s3, f"{location_of(created)}/data/a..b"
    file = bucket.object(location)
    s3.abort_multipart_upload(**file, UploadId=s3.create_multipart_upload(**file)["UploadId"])
    upload = file | {"UploadId": s3.create_multipart_upload(**file)["UploadId"]}
    part = {"PartNumber": 1, "ETag": s3.upload_part(**upload, PartNumber=1, Body=b"part")["ETag"]}
    s3.complete_multipart_upload(**upload, MultipartUpload={"Parts": [part]})
    assert bucket.read(location) == b"part"
    s3.delete_objects(Bucket=bucket.name, Delete={"Objects": [{"Key": file["Key"]}]})
    assert bucket.files(f"{location_of(created)}/data") == set()


def test_a_reader_cannot_write_even_right_after_a_writer(realm, namespace, table, may):
    writer, reader = (realm.user(right, on(namespace, "t")).client for right in ["write", "read"])
    written, read = load(writer, table), load(reader, table)
    assert may(written, location_of(written)) == ALL
    assert may(read, location_of(read)) == READING
    assert may(entry_of(refresh(reader, read)), location_of(read)) == READING


def test_without_the_privilege_there_are_no_keys(realm, namespace, table, sts):
    realm.user().client.get(f"{table}/credentials").expect_error(404)
    creator = realm.user("create", on(namespace)).client
    creator.get(f"{table}/credentials").expect_error(403)
    assert has_no_access(create(creator, namespace, "own"))
    assert sts.forms == []


def test_a_create_gives_what_a_load_would(realm, namespace, may):
    created = create(realm.user("create,read", on(namespace)).client, namespace)
    assert may(created, location_of(created)) == READING


def test_keys_reach_all_places_of_the_table(client, namespace, home, may):
    paths = {"write.data.path": f"{home}/data", "write.metadata.path": f"{home}/meta"}
    table = create_table(client, namespace, location=f"{home}/old", properties=paths)
    client.post(table, commit(update("set-location", "location", f"{home}/new"))).expect(200)
    loaded = load(client, table)
    for place in ["old", "new", "data", "meta"]:
        assert may(loaded, f"{home}/{place}") == ALL
    assert may(loaded, f"{home}/other") == set()
    assert loaded["storage-credentials"][0]["prefix"] == f"{home}/"


@pytest.mark.parametrize("second", ["data", "data/inner"])
def test_a_shared_data_path_is_left_out(client, namespace, home, may, second):
    first = create_table(client, namespace, "a", properties={"write.data.path": f"{home}/data"})
    sharing = {"write.data.path": f"{home}/{second}"}
    staged = stage(client, namespace, properties=sharing)
    created = create(client, namespace, "b", properties=sharing)
    client.delete(table_path(namespace, "b")).expect(204)
    for answer in [staged, created, load(client, first)]:
        assert may(answer, location_of(answer)) == ALL
        assert may(answer, f"{home}/{second}") == set()


def test_the_prefix_has_the_tables_own_scheme(client, namespace, home, may):
    location = f"{home}/t".replace("s3:", "s3a:")
    created = create(client, namespace, location=location)
    assert created["storage-credentials"][0]["prefix"] == f"{location}/"
    assert may(created, f"{home}/t") == ALL


def test_a_table_named_with_a_wildcard_gets_only_itself(client, namespace, may):
    star, pears = create(client, namespace, "p*"), create(client, namespace, "pears")
    assert may(entry_of(refresh(client, star)), location_of(star)) == ALL
    assert may(star, location_of(pears)) == set()


@pytest.mark.parametrize("name", ["?", "${aws:username}", 'p","x', "%2e%2e", "..", "../pears"])
def test_no_name_widens_the_keys(client, namespace, may, name):
    pears = create(client, namespace, "pears")
    client.post("/v1/namespaces", {"namespace": [namespace, name]}).expect(200)
    for odd in [create(client, namespace, name), create(client, f"{namespace}\x1f{name}")]:
        assert may(odd, location_of(odd)) == ALL
        assert may(odd, location_of(pears)) == set()


@pytest.mark.parametrize("folder", ["p*", "p?ars", "${aws:username}", "p${*}"])
def test_a_location_that_a_policy_would_misread_gets_no_keys(client, namespace, home, sts, folder):
    assert has_no_access(create(client, namespace, location=f"{home}/{folder}"))
    credentials = client.get(f"{table_path(namespace, 't')}/credentials")
    assert credentials.expect(200) == {"storage-credentials": []}
    assert sts.forms == []


@pytest.mark.parametrize("folder", ['p","x', "p$", "p\\", "p q+r&s=%41", "梨"])
def test_other_text_stays_text(client, namespace, home, may, sts, folder):
    created = create(client, namespace, location=f"{home}/{folder}")
    assert sts.forms[0]["Policy"].isascii()
    assert may(created, f"{home}/{folder}") == ALL
    assert may(created, f"{home}/p") == set()


def test_the_policy_of_a_table_14_namespaces_deep_fits(client, namespace, may, sts):
    levels = [namespace, *(f"level_{n}_{'x' * 40}" for n in range(13))]
    client.post("/v1/namespaces", {"namespace": levels}).expect(200)
    created = create(client, "\x1f".join(levels), "t" * 100)
    assert len(sts.forms[0]["Policy"]) <= 2048
    assert may(entry_of(refresh(client, created)), location_of(created)) == ALL


def test_a_policy_that_is_too_long_loses_listing_and_then_all(client, namespace, home, may):
    long = "/".join(["x" * 200] * 4)
    created = create(client, namespace, location=f"{home}/a/{long}")
    assert may(created, location_of(created)) == ALL - {"list"}
    paths = {"write.data.path": f"{home}/b/{long}", "write.metadata.path": f"{home}/c/{long}"}
    client.post(table_path(namespace, "t"), set_properties(paths)).expect(200)
    assert has_no_access(load(client, table_path(namespace, "t")))


# Staged creates


def test_a_staged_create_refreshes_before_and_after_its_commit(realm, namespace, may):
    user = realm.user("create", on(namespace))
    staged = stage(user.client, namespace)
    location = location_of(staged)
    assert may(staged, location) == ALL
    elsewhere = realm.connect(user.token, realm.deployment.start())
    assert may(entry_of(refresh(elsewhere, staged)), location) == ALL

    user.client.post(table_path(namespace, "t"), closing_commit(staged["metadata"])).expect(200)
    refresh(user.client, staged).expect_error(403)
    realm.grant(user.name, "read", on(namespace))
    assert may(entry_of(refresh(user.client, staged)), location) == READING


def test_a_staged_refresh_needs_create(realm, client, namespace):
    staged = stage(client, namespace)
    refresh(realm.user("write", on(namespace)).client, staged).expect_error(403)
    client.get(f"{table_path(namespace, 't')}/credentials").expect_error(404)


def test_a_staged_refresh_reaches_only_where_a_create_could(realm, client, namespace, home, bucket):
    create_table(client, namespace, "live", location=f"{home}/live")
    client.delete(create_table(client, namespace, "gone", location=f"{home}/gone")).expect(204)
    creator = realm.user("create", on(namespace)).client

    def status(client, *places):
        staged = json.dumps(places).encode().hex()
        return client.get(f"{table_path(namespace, 't')}/credentials?staged={staged}").status

    assert status(creator, f"{home}/free") == 200
    for place in ["live", "live/data", "gone"]:
        assert status(creator, f"{home}/free", f"{home}/{place}") == 403
    assert status(creator, f"{bucket.root}/elsewhere") == status(creator, bucket.root) == 403
    for place in [f"{home}/live", home, bucket.root, f"{home}/x/../live", "s3://other/t"]:
        assert status(client, place) == 400


@pytest.mark.parametrize("staged", ["", "xyz", b"{}".hex(), b"[7]".hex(), b'["s3://b'.hex()])
def test_a_malformed_stage_is_refused(client, table, staged):
    client.get(f"{table}/credentials?staged={staged}").expect_error(400, containing="staged is not")


def test_a_resent_stage_gets_no_keys_to_a_place_that_was_taken(client, namespace, home):
    headers = VENDING | new_key()
    first = stage(client, namespace, headers, location=f"{home}/place")
    assert stage(client, namespace, headers, location=f"{home}/place") == first
    create_table(client, namespace, "other", location=f"{home}/place")
    resent = stage(client, namespace, headers, location=f"{home}/place")
    assert resent["metadata"] == first["metadata"]
    assert has_no_access(resent)


def test_a_resent_create_gets_no_keys_to_a_table_that_has_moved(realm, client, namespace):
    owner, headers = realm.user("create,write", on(namespace)).client, VENDING | new_key()
    first = create(owner, namespace, headers=headers)
    assert create(owner, namespace, headers=headers) == first
    away = renaming(namespace, "t", "t", create_namespace(client))
    client.post("/v1/tables/rename", away).expect(204)
    resent = owner.post(f"{namespace_path(namespace)}/tables", new_table("t"), headers)
    resent.expect_error(500, "CommitStateUnknownException", "you may not read it")
    assert list(resent.json) == ["error"]


def test_no_key_is_stored_or_logged(realm, client, namespace):
    answers = [stage(client, namespace, VENDING | new_key())]
    answers += [create(client, namespace, headers=VENDING | new_key())]
    kept = realm.deployment.everything_kept()
    assert answers[0]["metadata"]["table-uuid"] in kept
    for config in (answer["config"] for answer in answers):
        assert config["s3.secret-access-key"] not in kept
        assert config["s3.session-token"] not in kept


# The cache


def test_a_crowd_costs_one_call(realm, table, sts):
    clients = [realm.connect(realm.admin.token) for _ in range(16)]
    with ThreadPoolExecutor(len(clients)) as crowd:
        keys = set(crowd.map(lambda client: key_of(load(client, table)), clients))
    assert len(keys) == len(sts.forms) == 1


def test_304_only_while_the_clients_keys_are_the_current_ones(realm, namespace, table, may):
    user = realm.user("write", on(namespace))

    def reload(tag, headers=VENDING):
        return user.client.get(table, headers | {"If-None-Match": tag})

    plain, keyed = (user.client.get(table, headers).headers["ETag"] for headers in [{}, VENDING])
    assert (reload(keyed).status, reload(plain, {}).status) == (304, 304)
    assert (reload(plain).status, reload("*").status) == (200, 200)

    realm.grant(user.name, "read", on(namespace))
    realm.revoke(user.name, "write", on(namespace))
    demoted = reload(keyed).expect(200)
    assert may(demoted, location_of(demoted)) == READING


def test_keys_are_renewed_five_minutes_before_they_expire(client, table, sts):
    sts.lifetime = 5 * 60 + 4
    first = client.get(table, VENDING)
    sts.lifetime = None

    def changed():
        response = client.get(table, VENDING | {"If-None-Match": first.headers["ETag"]})
        return response.status != 304 and response.expect(200)

    assert key_of(wait_until(changed, "new keys")) != key_of(first.json)
    assert len(sts.forms) == 2


# Without STS


@pytest.mark.parametrize(
    "fault",
    ["hang", hang_up, refuse(501, "NotImplemented"), lambda _: xml("<html/>"), "nearly expired"],
)
def test_loads_and_creates_go_on_without_sts(start, namespace, sts, fault):
    client = start()
    if fault == "nearly expired":
        sts.lifetime = 4 * 60
    else:
        sts.bend = sts.hang if fault == "hang" else fault
    assert has_no_access(create(client, namespace))
    assert has_no_access(load(client, table_path(namespace, "t")))
    client.get(f"{table_path(namespace, 't')}/credentials").expect_error(503, containing="STS")


def test_an_sts_that_is_away_is_left_alone_for_a_while(realm, start, namespace, sts):
    client = start()
    tables = [create_table(client, namespace, f"t{n}") for n in range(10)]
    sts.bend = refuse(503, "ServiceUnavailable")
    assert all(has_no_access(load(client, table)) for table in tables)
    assert len(sts.forms) < len(tables)
    assert "answered 503" in realm.deployment.daemons[-1].logged(event="vending-failed")["error"]
    sts.bend = None
    wait_until(lambda: load(client, tables[0])["config"], "STS to be tried again")


def test_a_broken_connection_is_tried_again(client, table, sts):
    sts.bend = lambda request: request.forward() if len(sts.forms) > 1 else None
    assert key_of(load(client, table))


def test_a_refusal_for_one_table_spares_the_others(client, namespace, table, sts):
    sts.bend = refuse(400, "PackedPolicyTooLarge")
    assert has_no_access(load(client, table))
    sts.bend = None
    assert key_of(create(client, namespace, "other"))


def test_signing_stands_in_where_there_are_no_keys(start, namespace, home, table, sts):
    client = start("--access-delegation", "vended-credentials,remote-signing")
    assert "s3.remote-signing-enabled" not in load(client, table, EITHER)["config"]
    starred = create(client, namespace, "star", EITHER, location=f"{home}/p*")
    sts.bend = refuse(501, "NotImplemented")
    for answer in [starred, create(client, namespace, "other", EITHER)]:
        assert answer["config"]["s3.remote-signing-enabled"] == "true"
        assert "storage-credentials" not in answer
