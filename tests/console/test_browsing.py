"""Finding one's way, with the pointer or the keyboard, and what is shown when there is none."""

from support.auth import unique
from support.browser import DOWN, ENTER, TAB, UP, address
from support.client import namespace_path
from support.daemon import run
from support.lake import WAREHOUSES
from support.postgres import wait_until
from support.tables import create_table, create_view, set_properties

MARKUP = "<img src=x onerror=\"document.title='run'\"><b>&amp;</b> #?%41/+"


def test_from_the_warehouse_to_a_table_and_back(browser, lake):
    inner = {"namespace": [lake.namespace, "eu"], "properties": {"owner": "finance"}}
    lake.client.post("/v1/namespaces", inner).expect(200)
    create_table(lake.client, f"{lake.namespace}\x1feu", "orders")
    create_view(lake.client, f"{lake.namespace}\x1feu", "totals")

    browser.open(f"{lake.daemon.uri}/ui")
    browser.click(lake.namespace)
    assert browser.texts("h2") == ["Namespaces", "Tables", "Properties"]
    assert "There is no table" in browser.text()
    browser.click("eu", ".names a")
    assert browser.texts(".names a") == ["orders", "totals"] and "owner finance" in browser.text()
    browser.click("orders")
    browser.reload()
    assert browser.texts(".trail a, h1") == ["default", lake.namespace, "eu", "orders"]
    assert browser.run("return document.title") == "orders · icekeel"
    browser.back()
    browser.click("totals")
    assert browser.texts("pre") == ["SELECT 1"]


def test_another_warehouse_is_browsed_and_searched(browser, lake, tmp_path):
    name = unique("archive")
    lake.client.post(WAREHOUSES, {"name": name, "root": f"file://{tmp_path}"}).expect(200)
    browser.open(address(lake.daemon))
    browser.click(name)
    assert browser.text("h1") == name and "There is no namespace" in browser.text()
    lake.client.post(f"/v1/{name}/namespaces", {"namespace": ["ns_old"]}).expect(200)
    browser.press(f"/ns_{ENTER}")
    assert browser.texts(".matches a") == ["ns_old namespace"]
    browser.click("ns_old")
    assert browser.texts(".trail a, h1") == [name, "ns_old"]


def test_a_search_follows_the_typing_and_the_keyboard_reaches_everything(browser, lake):
    for name in ["zebra", "zebras"]:
        lake.table(name)
    browser.open(address(lake.daemon))
    browser.press("/ZEBR")
    browser.await_text("“ZEBR”")
    assert browser.texts("mark") == ["zebr", "zebr"]
    browser.press(DOWN + UP)
    assert browser.focused().startswith("Search")
    browser.press(DOWN + DOWN + ENTER)
    assert browser.focused() == browser.text("h1") == "zebras"

    browser.press(TAB + TAB + ENTER)
    assert browser.focused() == browser.text(".tabs [aria-current]") == "Schema"
    assert "event_time" in browser.text()
    browser.press(f"/{unique('absent')}{ENTER}")
    assert "Nothing that you may see has" in browser.text()


def test_names_and_properties_stay_text(browser, lake):
    client, levels = lake.client, [lake.namespace, MARKUP]
    client.post("/v1/namespaces", {"namespace": levels, "properties": {MARKUP: MARKUP}}).expect(200)
    table = create_table(client, "\x1f".join(levels), MARKUP)
    properties = {MARKUP: MARKUP, "__proto__": "kept", "turned": "a\u202eb\x1b[31m"}
    client.post(table, set_properties(properties), {"User-Agent": MARKUP}).expect(200)

    def shows(times):
        return browser.text().count(MARKUP) == times and browser.count("main :is(img, b)") == 0

    browser.open(address(lake.daemon, "search", text=f"{lake.namespace}.{MARKUP}."))
    assert shows(3)
    browser.click(MARKUP, ".matches a")
    browser.click("Details")
    assert shows(4) and r"__proto__ kept turned a\u202eb\u001b[31m" in browser.text()
    browser.click("History")
    assert shows(3)
    browser.click(MARKUP, ".trail a")
    assert shows(4) and browser.run("return document.title") == f"{MARKUP} · icekeel"
    browser.open(address(lake.daemon, "table", lake.namespace, name=MARKUP))
    assert "Not found" in browser.text() and shows(2)


def test_the_policy_stops_markup_and_other_sites(browser, lake, realm):
    browser.open(address(lake.daemon))
    script = """const tried = (act) => Promise.try(act).then(() => "done", (error) => error.name);
        return Promise.all([
            tried(() => (document.body.innerHTML = "<b>")),
            tried(() => fetch(arguments[0] + "/healthz", { mode: "no-cors" })),
            tried(() => fetch("/healthz")),
        ])"""
    assert browser.run(script, realm.daemon.uri) == ["TypeError", "TypeError", "done"]
    assert "connect-src" in str(browser.complaints())
    browser.reload()


def test_what_is_missing_is_named(browser, lake):
    browser.open(address(lake.daemon, namespace="absent"))
    assert "Not found" in browser.text("[role=alert]") and "absent" in browser.text("[role=alert]")
    browser.open(address(lake.daemon, "constructor"))
    assert browser.text("h1") == "No such page"

    browser.open(address(lake.daemon, "table", lake.namespace, name="t"))
    assert "Request" in browser.text("[role=alert]")
    lake.table()
    browser.click("Try again")
    assert browser.texts("[role=alert]") == [] and "Snapshots 0" in browser.text(".tiles")


def test_an_outage_is_told(browser, deployment):
    deployment.start().connect().post("/v1/namespaces", {"namespace": ["a"]}).expect(200)
    daemon = deployment.start("--request-timeout", "1s")
    browser.open(address(daemon))
    # So short a time can run out without an outage, too.
    wait_until(lambda: "a" in browser.texts(".names a") or browser.reload(), "the namespace")
    deployment.shut_database()
    browser.click("a", ".names a")
    message = daemon.connect().get(namespace_path("a")).json["error"]["message"]
    assert f"The catalog is unavailable {message[:20]}" in browser.text("[role=alert]")
    daemon.kill()
    browser.click("Try again")
    assert "The daemon did not answer" in browser.text("[role=alert]")


def test_the_cluster_with_its_jobs_and_backups(browser, deployment, tmp_path):
    daemon = deployment.start()
    browser.open(address(daemon))
    browser.click("Cluster")
    for text in ["no standby is synchronous", "No standby is", "No backup is", "There are no jobs"]:
        assert text in browser.text()
    assert daemon.uri.split(":")[-1] in browser.text("table")

    client = daemon.connect()
    client.post("/v1/namespaces", {"namespace": ["a"]}).expect(200)
    table = create_table(client, "a", MARKUP)
    assert (
        run("backup", "create", tmp_path / "b", "--database", deployment.database).returncode == 0
    )
    client.delete(f"{table}?purgeRequested=true").expect(204)
    client.post("/management/v1/jobs/pause").expect(200)
    [(backup,)] = deployment.query("SELECT id FROM icekeel.backup")
    browser.reload()
    assert "jobs are paused" in browser.text(".heading")
    assert f"{backup} finished" in browser.text()
    assert f"purge queued default / a.{MARKUP}" in browser.text()
    browser.click("failed", "option")
    assert "No job is failed" in browser.text()
