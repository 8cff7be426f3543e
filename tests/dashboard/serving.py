"""A running dashboard, and a browser tab that fails its test on any fault."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.support.servers import client, started

expect.set_options(timeout=60_000)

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

    def is_fault(message):
        """Opened at a page's own address, Streamlit first looks for its server under that path."""
        return message.type in ("error", "warning") and not re.search(r"/[a-z-]+/_stcore/", message.location["url"])

    tab.route(is_foreign, lambda route: (faults.append(route.request.url), route.abort()))
    tab.on("websocket", lambda channel: is_foreign(channel.url.replace("ws", "http", 1)) and faults.append(channel.url))
    tab.on("console", lambda message: is_fault(message) and faults.append(message.text))
    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    tab.faults = faults
    yield tab
    tab.close()
    assert faults == []


def served(server):
    return server.log.parent / "out"


def publish(server, out):
    served(server).mkdir(exist_ok=True)
    shutil.copy(out / "warehouse.duckdb", served(server) / "incoming")
    (served(server) / "incoming").replace(served(server) / "warehouse.duckdb")
