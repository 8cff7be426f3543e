"""Only the holder of the token reaches the dashboard."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.dashboard.serving import publish
from tests.support.servers import client, websocket_status

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]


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
