"""The dashboard and the report in Chromium. One server runs throughout, and each test publishes a release under it."""

import os
import shutil
import socket
import subprocess
import time
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from sepsimart import Warehouse
from tests.dashboard.releases import FORMULA, MARKDOWN, SCRIPT, altered, charts, opened
from tests.dashboard.releases import page as blocks_of
from tests.support.commands import SEPSIMART, sepsimart

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]
expect.set_options(timeout=60_000)

PAGES = ("Patients", "Index", "Validation", "Survival", "Models", "Data and drift", "Overview")


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command, log = [*SEPSIMART, "dashboard", "--out", folder / "out", "--port", str(port)], folder / "log"
    environment = {name: value for name, value in os.environ.items() if name != "SEPSIMART_DEBUG"}
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output, env=environment) as process:
        try:
            deadline = time.monotonic() + 90
            while not _answers(port):
                assert process.poll() is None, log.read_text()
                assert time.monotonic() < deadline
                time.sleep(0.2)
            yield SimpleNamespace(url=f"http://127.0.0.1:{port}/", out=folder / "out", log=log)
            process.terminate()
            assert process.wait(30) == 0
        finally:
            process.kill()


def _answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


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


def publish(server, out):
    server.out.mkdir(exist_ok=True)
    shutil.copy(out / "warehouse.duckdb", server.out / "incoming")
    (server.out / "incoming").replace(server.out / "warehouse.duckdb")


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
    tab.get_by_role("combobox", name=question).click()
    tab.get_by_role("option", name=option, exact=True).click()


def test_a_new_release_shows_without_a_restart_or_a_reload(tab, server, demo_out, admission_out):
    shutil.rmtree(server.out, ignore_errors=True)
    tab.goto(server.url)
    expect(tab.get_by_text("there is no warehouse yet")).to_be_visible()
    for out, study in ((demo_out, "synthetic index demo"), (admission_out, "synthetic admission demo")):
        publish(server, out)
        expect(tab.locator("h1")).to_have_text(study)


@pytest.mark.parametrize("name", ["demo", "admission", "frozen"])
def test_every_page(tab, server, name, request):
    publish(server, out := request.getfixturevalue(f"{name}_out"))
    logged = server.log.read_text()
    tab.goto(server.url)
    for title in PAGES:
        visit(tab, out, title)
    assert server.log.read_text() == logged


def test_a_reader_finds_a_stay(tab, server, demo_out):
    publish(server, demo_out)
    worst = Warehouse(demo_out).sql("select stay_id from index_scores order by bei")["stay_id"]
    tab.goto(server.url)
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
    tab.goto(server.url)
    expect(tab.locator("h1")).to_have_text(SCRIPT)
    for title, drawn in (("Patients", MARKDOWN), ("Index", SCRIPT), ("Validation", FORMULA), ("Survival", MARKDOWN)):
        visit(tab, hostile_out, title)
        expect(tab.locator("svg.marks text", has_text=drawn).first).to_be_visible()
    choose(tab, "Divide the stays by", MARKDOWN)
    expect(tab.get_by_text(f"By thirds of {MARKDOWN} (mmol/L)")).to_be_visible()
    expect(tab.locator("img")).to_have_count(0)


def test_a_fault_shows_and_logs_no_value(tab, server, demo_out, tmp_path):
    publish(server, altered(demo_out, tmp_path, "update stays set outcome_status = 'a-private-value'"))
    tab.goto(server.url)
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
