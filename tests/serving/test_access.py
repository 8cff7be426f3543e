"""The token's guard around a small app, and how the address is printed."""

import os
import pty
import threading
from contextlib import contextmanager, redirect_stdout

import pytest
import uvicorn
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route, WebSocketRoute

from sepsimart.python_assets.web.access import TokenGuard, choose_token
from sepsimart.python_assets.web.ports import listen, print_address
from tests.support.commands import sepsimart
from tests.support.servers import client, websocket_status

TOKEN = "a-token"
BROWSER = {"Accept": "text/html"}


@contextmanager
def guarded():
    page = Route("/{path:path}", lambda request: PlainTextResponse("patients"), methods=["GET", "POST"])
    app = Starlette(routes=[page, WebSocketRoute("/live", accept)])
    server = uvicorn.Server(uvicorn.Config(TokenGuard(app, TOKEN), log_config=None))
    with listen(0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        url = "http://{}:{}/".format(*listener.getsockname())
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


async def accept(websocket):
    await websocket.accept()
    await websocket.receive()


@pytest.fixture(scope="module")
def url():
    with guarded() as url:
        yield url


@pytest.fixture
def cookie(url):
    return {"Cookie": client().get(url, params={"token": TOKEN}).headers["set-cookie"].partition(";")[0]}


@pytest.mark.parametrize("wrong", ["", "a-toke", "a-token2", "A-TOKEN", "ä", "<b>"])
def test_a_wrong_token_opens_nothing(url, cookie, wrong):
    name = cookie["Cookie"].partition("=")[0]
    for how in (
        {"params": {"token": wrong}},
        {"headers": {"Authorization": f"token {wrong}"}},
        {"headers": {"Cookie": f"{name}={wrong}"}},
    ):
        answer = client().get(url, **how)
        assert (answer.status_code, "set-cookie" in answer.headers, "<b>" in answer.text) == (403, False, False)


@pytest.mark.parametrize("method", ["GET", "HEAD", "POST", "PUT", "OPTIONS"])
def test_every_method_needs_the_token(url, method):
    assert client().request(method, url + "static/main.js").status_code == 403


def test_a_browser_trades_the_token_for_a_cookie(url):
    browser = client()
    answer = browser.get(f"{url}runs?view=all&token={TOKEN}", headers=BROWSER)
    assert (answer.url, answer.text) == (f"{url}runs?view=all", "patients")
    cookie = answer.history[0].headers["set-cookie"]
    assert "HttpOnly" in cookie
    assert TOKEN not in cookie
    assert browser.post(url).text == "patients"


@pytest.mark.parametrize("scheme", ["token", "Bearer"])
def test_a_script_sends_a_header(url, scheme):
    assert client().post(url, headers={"Authorization": f"{scheme} {TOKEN}"}).text == "patients"


def test_a_websocket_needs_the_cookie_and_our_origin(url, cookie):
    live, ours = url + "live", url.rstrip("/")
    assert websocket_status(live, origin=ours) == 403
    assert websocket_status(live, origin=ours, additional_headers=cookie) == 101
    assert websocket_status(live, origin="http://127.0.0.1:1", additional_headers=cookie) == 403


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "image"}, 403),
        ({"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ({"Sec-Fetch-Site": "same-origin", "Sec-Fetch-Dest": "script"}, 200),
    ],
)
def test_another_page_may_link_here_and_no_more(url, cookie, headers, status):
    assert client().get(url, headers=cookie | headers).status_code == status


def test_two_servers_with_one_token_have_a_cookie_each(url):
    browser = client()
    with guarded() as other:
        browser.get(url, params={"token": TOKEN})
        assert browser.get(other).status_code == 403
        browser.get(other, params={"token": TOKEN})
        assert [browser.get(each).status_code for each in (url, other)] == [200, 200]


def test_an_empty_variable_is_no_token(monkeypatch):
    monkeypatch.setenv("SEPSIMART_TOKEN", "")
    assert len({choose_token(), choose_token()}) == 2
    assert len(choose_token()) == 48


def test_a_chosen_token_is_shown_at_a_terminal_alone(monkeypatch, capsys):
    monkeypatch.setenv("SEPSIMART_TOKEN", "a&b")
    screen, terminal = pty.openpty()
    with listen(0) as listener, os.fdopen(screen) as shown, os.fdopen(terminal, "w") as output:
        print_address("It", listener, choose_token())
        with redirect_stdout(output):
            print_address("It", listener, choose_token())
        assert next(line for line in shown if "http" in line).endswith("/?token=a%26b\n")
    assert "/?token=$SEPSIMART_TOKEN\n" in capsys.readouterr().out


def test_a_file_that_gets_a_random_token_is_closed_to_others(tmp_path):
    log = tmp_path / "log"
    with listen(0) as listener, log.open("w") as output, redirect_stdout(output):
        log.chmod(0o644)
        print_address("It", listener, "random")
    assert ("?token=random" in log.read_text(), log.stat().st_mode & 0o777) == (True, 0o600)


def test_a_taken_port_gets_a_message():
    with listen(0) as taken:
        finished = sepsimart("dashboard", "--port", taken.getsockname()[1])
    assert (finished.status, "--port" in finished.err, finished.out) == (2, True, "")
