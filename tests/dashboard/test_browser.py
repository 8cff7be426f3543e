"""The dashboard and the report in Chromium. One server runs throughout, and each test publishes a release under it."""

import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from sepsimart import Warehouse
from tests.dashboard.releases import FORMULA, MARKDOWN, SCRIPT, altered, charts, opened
from tests.dashboard.releases import page as blocks_of
from tests.support.commands import sepsimart
from tests.support.servers import client, started, websocket_status

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]
expect.set_options(timeout=60_000)

PAGES = ("Patients", "Index", "Validation", "Survival", "Models", "Data and drift", "Overview")
USERS_OWN_SETTINGS = """
server = {address = "0.0.0.0", baseUrlPath = "elsewhere"}
browser = {gatherUsageStats = true}
client = {toolbarMode = "developer"}
"""


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    """It starts among Streamlit settings that must have no effect."""
    folder = tmp_path_factory.mktemp("served")
    (folder / ".streamlit").mkdir()
    (folder / ".streamlit" / "config.toml").write_text(USERS_OWN_SETTINGS)
    with started("dashboard", "--out", folder / "out", log=folder / "log", cwd=folder) as server:
        client().get(server.url)  # waits until it is ready
        yield server


@pytest.fixture
def tab(browser, server):
    """Any error, dialog or request for something that we do not serve fails the test. No such request goes out."""
    tab, faults = browser.new_page(viewport={"width": 1280, "height": 900}), []

    def is_foreign(url):
        return "leak.png" in url or not url.startswith((server.url, "file:"))

    tab.route(is_foreign, lambda route: (faults.append(route.request.url), route.abort()))
    tab.on("websocket", lambda channel: is_foreign(channel.url.replace("ws", "http", 1)) and faults.append(channel.url))
    tab.on("console", lambda message: message.type in ("error", "warning") and faults.append(message.text))
    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    yield tab
    tab.close()
    assert faults == []


def served(server):
    return server.log.parent / "out"


def publish(server, out):
    served(server).mkdir(exist_ok=True)
    shutil.copy(out / "warehouse.duckdb", served(server) / "incoming")
    (served(server) / "incoming").replace(served(server) / "warehouse.duckdb")


def visit(tab, out, title):
    """Waits until the page has drawn all of its charts."""
    tab.get_by_role("link", name=title, exact=True).click()
    if title == "Patients":
        n_charts, last_words = 2, "Its markers"
    else:
        with opened(out) as release:
            blocks = blocks_of(release, title)
        n_charts, last_words = len(charts(blocks)), getattr(blocks[-1], "title", None) or blocks[-1].text
    expect(tab.get_by_text(last_words, exact=True).last).to_be_visible()
    expect(tab.locator('[data-stale="true"]')).to_have_count(0)
    expect(tab.locator('[data-testid="stVegaLiteChart"] :is(svg, canvas).marks')).to_have_count(n_charts)
    expect(tab.locator('[data-testid="stException"], [data-testid="stAppDeployButton"]')).to_have_count(0)
    expect(tab.locator(".sm-notice")).to_contain_text("For research only")


def choose(tab, question, option):
    box = tab.get_by_role("combobox", name=question)
    # Scrolling closes an open list, so it has to be over before the click.
    box.evaluate("box => box.scrollIntoView({block: 'center'})")
    box.hover()
    box.click()
    tab.get_by_role("option", name=option, exact=True).click()


def test_nothing_answers_without_the_token(server):
    for path in ("", "patients", "favicon.png", "static/js/index.js", "media/1.csv", "_stcore/health"):
        assert client().get(server.url + path).status_code == 403
    assert websocket_status(server.url + "_stcore/stream") == 403
    assert websocket_status(f"{server.url}_stcore/stream?token={server.token}") == 101
    assert server.listening() == {("127.0.0.1", urlsplit(server.url).port)}
    assert server.log.read_text().count(server.token) == 1


class BlankPage(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()


def test_the_token_opens_one_browser_for_our_own_page(browser, server, demo_out):
    publish(server, demo_out)
    opens_stream = """url => new Promise(done => {
        const stream = new WebSocket(url.replace("http", "ws") + "_stcore/stream");
        stream.onopen = () => done(true);
        stream.onerror = () => done(false);
    })"""
    with browser.new_context() as context, ThreadingHTTPServer(("127.0.0.1", 0), BlankPage) as neighbour:
        tab = context.new_page()
        assert tab.goto(server.url).status == 403
        assert not tab.evaluate(opens_stream, server.url)
        for token, shown in (("a guess", "not the right one"), (server.token, "synthetic index demo")):
            tab.get_by_label("Token").fill(token)
            tab.keyboard.press("Enter")
            expect(tab.get_by_text(shown).first).to_be_visible()
        assert (tab.url, tab.reload().status) == (server.url, 200)
        assert tab.evaluate(opens_stream, server.url)
        threading.Thread(target=neighbour.serve_forever, daemon=True).start()
        tab.goto(f"http://127.0.0.1:{neighbour.server_port}/")
        assert not tab.evaluate(opens_stream, server.url)
        neighbour.shutdown()


def test_a_new_release_shows_without_a_restart_or_a_reload(tab, server, demo_out, admission_out):
    shutil.rmtree(served(server), ignore_errors=True)
    tab.goto(server.address)
    expect(tab.get_by_text("there is no warehouse yet")).to_be_visible()
    for out, study in ((demo_out, "synthetic index demo"), (admission_out, "synthetic admission demo")):
        publish(server, out)
        expect(tab.locator("h1")).to_have_text(study)


def test_a_failed_refresh_shows_on_an_open_page_and_on_every_other(tab, server, demo_out, tmp_path):
    shutil.rmtree(served(server), ignore_errors=True)
    tab.goto(server.address)
    expect(tab.get_by_text("there is no warehouse yet")).to_be_visible()
    (tmp_path / "study.yml").write_text("name: [")
    assert sepsimart("run", tmp_path / "study.yml", "--out", served(server)).status == 2
    expect(tab.get_by_text("not valid YAML")).to_be_visible()
    publish(server, demo_out)
    for title in PAGES:
        visit(tab, demo_out, title)
        expect(tab.get_by_text("failed. This release was built")).to_be_visible()
    shutil.rmtree(served(server))


@pytest.mark.parametrize("name", ["demo", "admission", "frozen"])
def test_every_page(tab, server, name, request):
    publish(server, out := request.getfixturevalue(f"{name}_out"))
    logged = server.log.read_text()
    tab.goto(server.address)
    for title in PAGES:
        visit(tab, out, title)
    assert server.log.read_text() == logged


def test_a_reader_finds_a_stay(tab, server, demo_out):
    publish(server, demo_out)
    worst = Warehouse(demo_out).sql("select stay_id from index_scores order by bei")["stay_id"]
    tab.goto(server.address)
    visit(tab, demo_out, "Patients")
    expect(tab.locator("h3")).to_have_text(f"Stay {worst.iloc[0]}")
    tab.locator('[data-testid="stDataFrame"]').click(position={"x": 18, "y": 35 * 3 + 18})
    expect(tab.locator("h3")).to_have_text(f"Stay {worst.iloc[2]}")
    choose(tab, "Order", "Lowest risk first")
    expect(tab.locator("h3")).to_have_text(f"Stay {worst.iloc[-1]}")
    tab.get_by_label("Stay or patient id").fill("-042")
    tab.keyboard.press("Enter")
    expect(tab.locator("h3")).to_have_text("Stay synthetic-042")


def test_users_text_stays_text(tab, server, hostile_out):
    publish(server, hostile_out)
    tab.goto(server.address)
    expect(tab.locator("h1")).to_have_text(SCRIPT)
    for title, drawn in (("Patients", MARKDOWN), ("Index", SCRIPT), ("Validation", FORMULA), ("Survival", MARKDOWN)):
        visit(tab, hostile_out, title)
        expect(tab.locator("svg.marks text", has_text=drawn).first).to_be_visible()
    choose(tab, "Divide the stays by", MARKDOWN)
    expect(tab.get_by_text(f"By thirds of {MARKDOWN} (mmol/L)")).to_be_visible()
    expect(tab.locator("img")).to_have_count(0)


def test_a_fault_shows_and_logs_no_value(tab, server, demo_out, tmp_path):
    publish(server, altered(demo_out, tmp_path, "update stays set outcome_status = 'a-private-value'"))
    tab.goto(server.address)
    tab.get_by_role("link", name="Patients").click()
    expect(tab.get_by_text("This page failed.")).to_be_visible()
    assert "KeyError" in server.log.read_text()
    assert "a-private-value" not in server.log.read_text() + tab.content()


@pytest.mark.parametrize("name", ["hostile", "admission"])
def test_the_report_opens_offline_and_prints(tab, name, request, tmp_path):
    file = tmp_path / "report.html"
    assert sepsimart("report", file, "--out", request.getfixturevalue(f"{name}_out")).status == 0
    tab.context.set_offline(True)
    tab.goto(file.as_uri())
    expect(tab.locator("h1")).to_have_text(SCRIPT if name == "hostile" else "synthetic admission demo")
    expect(tab.locator(".sm-facts").first).to_have_css("display", "flex")  # the policy lets the stylesheet in
    assert tab.locator("figure svg").count() >= 15
    tab.emulate_media(media="print")
    tab.set_viewport_size({"width": 680, "height": 1000})  # A4 within its margins
    assert tab.evaluate("document.documentElement.scrollWidth") <= 680
    assert tab.pdf(format="A4").startswith(b"%PDF")
