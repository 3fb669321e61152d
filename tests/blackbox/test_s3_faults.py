"""A warehouse on a store that throttles, fails, hangs and loses answers."""

import json

import pytest

from support.client import Response, namespace_path
from support.postgres import wait_until
from support.s3_proxy import UNFINISHED, hang, hang_up, lose_answer, refuse
from support.tables import append, file_of, load, names_in, new_table, result_of, set_properties

LARGE = set_properties({"large": "x" * (11 << 20)})
PASSING_FAULTS = {
    "SlowDown": refuse(503, "SlowDown"),
    "429": refuse(429, "TooManyRequests"),
    "500": refuse(500, "InternalError"),
    "a gateway's page": lambda _: Response(502, {}, b"<html>Bad Gateway"),
    "hang-up": hang_up,
}


@pytest.fixture
def started(s3):
    """Starts a further daemon, which has nothing cached, and returns a client of it."""
    yield lambda *options: s3.deployment.start(*options).connect()
    s3.deployment.daemons[-1].stop()


@pytest.mark.parametrize("fault", PASSING_FAULTS.values(), ids=PASSING_FAULTS)
def test_a_passing_fault_is_retried(s3, store, started, fault):
    table, client = s3.table(), started()
    store.calls.clear()
    store.on("read", fault, times=2)
    store.on("write", fault, times=2)
    file = client.post(table.path, append(11, None, 1)).expect(200)["metadata-location"]
    assert [call.location for call in store.seen("write")] == [file] * 3
    assert json.loads(s3.storage.read(file))["current-snapshot-id"] == 11


def test_a_write_whose_answer_is_lost_is_found_to_have_landed(s3, store):
    table = s3.table()
    first = file_of(s3.client, table.path)
    store.on("write", lose_answer, times=1)
    file = s3.client.post(table.path, append(11, None, 1)).expect(200)["metadata-location"]
    assert [call.location for call in store.seen("write")][-2:] == [file, file]
    assert s3.storage.files(table.location) == {first, file}


@pytest.mark.parametrize("answer", ["arrives", "is lost"])
def test_an_object_of_somebody_else_is_neither_replaced_nor_taken_for_ours(s3, store, answer):
    def get_there_first(call):
        s3.storage.write(call.location, b"x" * len(call.body))
        is_first_try = [write.location for write in store.seen("write")].count(call.location) == 1
        return lose_answer(call) if answer == "is lost" and is_first_try else call.forward()

    table = s3.table()
    before = load(s3.client, table.path)
    store.calls.clear()
    store.on("write", get_there_first)
    s3.client.post(table.path, append(11, None, 1)).expect_error(429)
    assert load(s3.client, table.path) == before
    assert set(s3.storage.read(store.seen("write")[0].location)) == set(b"x")


@pytest.mark.parametrize(
    ("status", "cause"), [(403, "AccessDenied"), (503, "SlowDown"), (None, "time")]
)
def test_a_lasting_fault_is_a_clean_refusal_that_names_it(s3, store, started, status, cause):
    cached, uncached = s3.table(), s3.table("u")
    before, files = load(s3.client, cached.path), s3.storage.files(s3.storage.root)
    committer = started("--request-timeout", "2s")
    creator, loader = (s3.deployment.daemons[-1].connect() for _ in range(2))

    # Any request may run out of time before it gets to the store, and is then sent again.
    def loads_as_before():
        response = committer.get(cached.path)
        return response.status != 503 and result_of(response) == before

    def refusals_name_the_cause():
        committer.send("POST", cached.path, append(11, None, 1))
        creator.send("POST", f"{namespace_path(s3.namespace)}/tables", new_table("new"))
        loader.send("GET", uncached.path)
        refusal = committer.receive()
        errors = [refusal.expect_error(429)]
        errors += [client.receive().expect_error(503) for client in [creator, loader]]
        assert refusal.headers["Retry-After"]
        return all(cause in error["message"] for error in errors)

    wait_until(loads_as_before, "the table to be cached")
    for operation in ["read", "write"]:
        store.on(operation, refuse(status, cause) if status else hang)
    wait_until(refusals_name_the_cause, cause)
    wait_until(loads_as_before, "a load from the cache")
    s3.client.get("/readyz").expect(200)

    store.heal()
    assert s3.storage.files(s3.storage.root) == files
    assert names_in(s3.client, s3.namespace) == ["t", "u"]
    s3.client.post(cached.path, append(11, None, 1)).expect(200)


@pytest.mark.parametrize(
    ("status", "code", "tries"), [(403, "AccessDenied", 1), (500, "InternalError", 8)]
)
def test_tries_are_limited(s3, store, started, status, code, tries):
    table, client = s3.table(), started()
    store.calls.clear()
    store.on("write", refuse(status, code))
    client.post(table.path, append(11, None, 1)).expect_error(429, containing=code)
    assert len(store.seen("write")) == tries


def test_a_missing_bucket_is_not_taken_for_a_missing_table(s3, store, started):
    table, client = s3.table(), started()
    store.on("read", refuse(404, "NoSuchBucket"))
    client.get(table.path).expect_error(503, containing="NoSuchBucket")


# Multipart


def answer_after_spaces(call):
    """As S3 keeps a connection alive while it joins the parts."""
    response = call.forward()
    response.body = b" \n " + response.body
    return response


def test_a_result_may_follow_spaces(s3, store, started):
    table = s3.table()
    store.on("finish-upload", answer_after_spaces)
    started("--s3-part-size", "5MiB").post(table.path, LARGE).expect(200)
    assert len(store.seen("finish-upload")) == 1


@pytest.mark.parametrize(
    ("operation", "fault"),
    [
        ("upload-part", refuse(503, "SlowDown")),
        ("finish-upload", refuse(200, "InternalError")),
        ("finish-upload", lose_answer),
        *[("finish-upload", answer) for answer in UNFINISHED.values()],
    ],
    ids=["throttled part", "error inside a 200", "lost answer", *UNFINISHED],
)
def test_a_large_file_goes_up_in_parts(s3, store, started, operation, fault):
    table = s3.table()
    store.on(operation, fault, times=1)
    result = started("--s3-part-size", "5MiB").post(table.path, LARGE).expect(200)
    assert json.loads(s3.storage.read(result["metadata-location"])) == result["metadata"]
    assert {call.query["partNumber"][0] for call in store.seen("upload-part")} == set("123")
    assert {call.headers["If-None-Match"] for call in store.seen("finish-upload")} == {"*"}


@pytest.mark.parametrize(
    ("operation", "fault", "cause"),
    [
        ("upload-part", refuse(403, "AccessDenied"), "AccessDenied"),
        ("finish-upload", refuse(403, "AccessDenied"), "AccessDenied"),
        ("finish-upload", UNFINISHED["only spaces"], "without a result"),
    ],
)
def test_an_upload_that_fails_is_aborted(s3, store, started, operation, fault, cause):
    table = s3.table()
    before = file_of(s3.client, table.path)
    store.on(operation, fault)
    refusal = started("--s3-part-size", "5MiB").post(table.path, LARGE)
    refusal.expect_error(429, containing=cause)

    [start] = store.seen("start-upload")
    key = s3.storage.object(start.location)["Key"]
    assert "Uploads" not in s3.storage.s3.list_multipart_uploads(Bucket=s3.storage.name, Prefix=key)
    assert s3.storage.files(table.location) == {before} == {file_of(s3.client, table.path)}
