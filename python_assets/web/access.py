"""Who may use sepsimart's web pages: those who have the token in the address that the command prints."""

import html
import os
import re
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

TOKEN_VARIABLE = "SEPSIMART_TOKEN"

_REFUSAL = """\
<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width">
<title>sepsimart: token needed</title>
<link rel="icon" href="data:,">
<body style="font: 1rem/1.5 system-ui, sans-serif; max-width: 36rem; margin: 15vh auto; padding: 0 1rem">
<h1>This page needs a token</h1>
<p>{problem}Open the whole address that <code>sepsimart</code> printed when it started, or enter its token here.
Each start makes a new token, unless <code>SEPSIMART_TOKEN</code> sets it.</p>
<form>{kept}
<label>Token <input name="token" type="password" size="32" style="font: inherit" required autofocus></label>
<button style="font: inherit">Open</button>
</form>
</html>
"""


def choose_token() -> str:
    return os.environ.get(TOKEN_VARIABLE) or secrets.token_hex(24)


class TokenGuard:
    """ASGI middleware that answers 403 to each request and websocket without the token or the cookie that it earns."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token
        # Browsers send a cookie to every port of its host. So it holds a secret of this server alone, not the token.
        self._session = secrets.token_hex(24)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        request = HTTPConnection(scope)
        in_address = request.query_params.get("token", "")
        scheme, _, in_header = request.headers.get("authorization", "").partition(" ")
        has_header = scheme.lower() in ("token", "bearer") and _same(in_header, self._token)
        has_cookie = _same(request.cookies.get(_cookie_name(request), ""), self._session)
        if _is_from_another_site(request):
            await _refusal(request)(scope, receive, send)
        elif _same(in_address, self._token):
            # A browser is sent on to the address without the token, which keeps it off the screen and out of links.
            is_browser = scope.get("method") == "GET" and "text/html" in request.headers.get("accept", "")
            answer = RedirectResponse(request.url.remove_query_params("token"), 303) if is_browser else self._app
            await answer(scope, receive, self._with_cookie(request, send))
        elif has_header or has_cookie:
            await self._app(scope, receive, send)
        else:
            await _refusal(request, "That token is not the right one. " if in_address else "")(scope, receive, send)

    def _with_cookie(self, request: HTTPConnection, send: Send) -> Send:
        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                cookie = f"{_cookie_name(request)}={self._session}; HttpOnly; Path=/; SameSite=Lax"
                MutableHeaders(scope=message).append("set-cookie", cookie)
            await send(message)

        return send_with_cookie


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(os.fsencode(given), os.fsencode(secret))


def _cookie_name(request: HTTPConnection) -> str:
    """Named for the port that the browser sees, so that two servers or tunnels do not overwrite each other's."""
    return "sepsimart-" + re.sub(r"[^0-9A-Za-z]", "-", request.headers.get("host", ""))


def _is_from_another_site(request: HTTPConnection) -> bool:
    """Whether another site made the request, other than by a link.

    Browsers send the cookie from other local ports too.
    """
    headers = request.headers
    if "origin" in headers:
        return headers["origin"].partition("://")[2] != headers.get("host")
    is_foreign = headers.get("sec-fetch-site") in ("same-site", "cross-site")
    return is_foreign and headers.get("sec-fetch-dest") != "document"


def _refusal(request: HTTPConnection, problem: str = "") -> ASGIApp:
    if request.scope["type"] == "websocket":
        return WebSocketClose()
    # The form keeps the rest of the address, so that a link to a stay still opens that stay.
    kept = "".join(
        f'<input type="hidden" name="{html.escape(name)}" value="{html.escape(value)}">'
        for name, value in request.query_params.items()
        if name != "token"
    )
    return HTMLResponse(_REFUSAL.format(problem=problem, kept=kept), 403, {"Cache-Control": "no-store"})
