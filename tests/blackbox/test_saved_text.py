"""Files and variables as people save them: the same result, or a message that names the cause."""

import gzip
import json
from contextlib import closing

import pytest

from support.certificates import Authority, Identity
from support.daemon import run
from support.front import Front, Passing
from support.issuer import ROLE, Issuer
from support.tables import append, create_table, file_of, local_path, metadata_of, register

HARMLESS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "trailing spaces": lambda text: text.replace("\n", " \t\n").encode(),
    "blank lines": lambda text: f"\n{text}\n\n".encode(),
    "no final newline": lambda text: text.rstrip().encode(),
}
WIDE = {
    "with a mark": lambda text: text.encode("utf-16"),
    "little-endian": lambda text: text.encode("utf-16-le"),
    "big-endian": lambda text: text.encode("utf-16-be"),
}


def saved(path, content):
    path.write_bytes(content)
    return path


def complaint(result, status):
    assert result.returncode == status, result.stderr
    return result.stderr


def test_a_config_file(client, tmp_path):
    text = f"# The catalog\nURI = {client.uri}\nJSON = True\n"
    for form, save in HARMLESS.items():
        result = run("jobs", "--config", saved(tmp_path / "conf", save(text)))
        assert (result.returncode, result.stdout[:1]) == (0, "{"), (form, result.stderr)

    for content, cause in [
        *[(save(text), "looks like UTF-16") for save in WIDE.values()],
        (text.replace("\n", "\r").encode(), "CR alone"),
        (text.encode() + bytes(100), "NUL byte"),
        (f'{text}token = "a #b"\n'.encode(), "token: its quote is not closed"),
        (text.encode() * 50_000, "is over 1048576 bytes"),
    ]:
        assert cause in complaint(
            run("jobs", "--uri", client.uri, "--config", saved(tmp_path / "conf", content)), 2
        )
    assert "Is a directory" in complaint(run("jobs", "--uri", client.uri, "--config", tmp_path), 2)


def test_a_metadata_file(client, namespace):
    table = create_table(client, namespace, properties={"owner": "Zoë"})
    client.post(table, append(11, None, 1)).expect(200)
    metadata, folder = metadata_of(client, table), local_path(file_of(client, table)).parent
    text = json.dumps(metadata, indent=2, ensure_ascii=False) + "\n"

    def take(name, content):
        file = saved(folder / f"{name.replace(' ', '-')}.metadata.json", content)
        return register(client, namespace, "t", f"file://{file}", overwrite=True)

    for form, save in HARMLESS.items():
        assert take(form, save(text)).expect(200)["metadata"] == metadata, form
        assert take(f"{form}.gz", gzip.compress(save(text))).expect(200)["metadata"] == metadata

    line = text[: text.index('"snapshot-id"')].count("\n") + 1
    for content, cause in [
        *[(save(text), "looks like UTF-16") for save in WIDE.values()],
        (text.encode("latin-1"), "unable to decode byte 0xeb"),
        (gzip.compress(text.encode()), "must end in .gz.metadata.json"),
        (text.replace('"snapshot-id"', "snapshot-id").encode(), f"(line {line}, "),
    ]:
        take("bad", content).expect_error(400, containing=cause)
    take("plain.gz", text.encode()).expect_error(400, containing="not complete gzip")


def test_a_request_body(client, table):
    text = json.dumps(append(11, None, 1))
    client.post(table, WIDE["with a mark"](text)).expect_error(400, containing="UTF-16")
    client.post(table, HARMLESS["byte-order mark"](text)).expect(200)


def test_certificates_and_keys(deployment, client, tmp_path):
    authority = Authority(tmp_path)
    identity, text = authority.issue(), authority.ca_file.read_text()
    with closing(Front(client.uri, Passing.forward, identity.server_context())) as front:

        def trusting(content):
            return run("jobs", "--uri", front.uri, "--ca-file", saved(tmp_path / "ca", content))

        for form, save in HARMLESS.items():
            assert trusting(save(text)).returncode == 0, form
        for content in [WIDE["with a mark"](text), identity.der, b""]:
            assert "must be a PEM file" in complaint(trusting(content), 1)

    key = saved(tmp_path / "key", WIDE["with a mark"](identity.key.read_text()))
    refusal = deployment.refusal(*Identity(identity.certificate, key).options)
    assert f"{key} looks like UTF-16" in refusal


def test_a_token_file(on_bucket, minio, tmp_path):
    with closing(Issuer(minio)) as issuer:
        file = tmp_path / "token"
        options = ["--s3-web-identity-token-file", file, "--s3-role-arn", ROLE]
        options += ["--s3-sts-endpoint", issuer.endpoint]
        for content, cause in [(issuer.token.encode("utf-16"), "UTF-16"), (b"\n", "is empty")]:
            saved(file, content)
            assert cause in on_bucket.refusal(*options)

        saved(file, f"\ufeff\r\n {issuer.token} \r\n".encode())
        on_bucket.start(*options)
        assert len(issuer.issued) == 1


@pytest.mark.parametrize("form", ["{}\n", "\ufeff{} \r"], ids=["secret", "Windows"])
def test_variables_that_come_from_files(on_bucket, bucket, minio, realm, form):
    variables = {
        "AWS_ACCESS_KEY_ID": minio.access_key,
        "AWS_SECRET_ACCESS_KEY": minio.secret_key,
        "AWS_ENDPOINT_URL": bucket.endpoint,
        "AWS_REGION": minio.region,
        "ICEKEEL_CACHE_SIZE": "1MiB",
    }
    on_bucket.options = []
    on_bucket.start(**{name: form.format(value) for name, value in variables.items()})
    assert bucket.files(bucket.root) == {f"{bucket.root}/.icekeel-catalog"}

    jobs, credential = ["jobs", "--uri", realm.daemon.uri], realm.admin.credential
    assert run(*jobs, ICEKEEL_CREDENTIAL=form.format(credential)).returncode == 0
    assert run(*jobs, "--credential", f"{credential}\r").returncode == 0
