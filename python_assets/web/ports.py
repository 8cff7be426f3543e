"""Where sepsimart's servers listen: one port of this machine's loopback address, behind a token."""

import os
import socket
import stat
import sys
from contextlib import suppress
from urllib.parse import quote

import uvicorn
from starlette.types import ASGIApp

from sepsimart.python_assets.errors import InputError, SepsimartError
from sepsimart.python_assets.web.access import TOKEN_VARIABLE, TokenGuard

HOST = "127.0.0.1"


def listen(port: int) -> socket.socket:
    """Take the port before its address is printed, so that no other program can be the one that receives the token."""
    try:
        return socket.create_server((HOST, port))
    except (OSError, OverflowError):
        raise InputError(f"Port {port} is taken or not allowed. Choose another with --port.") from None


def print_address(what: str, listener: socket.socket, token: str) -> None:
    """Prints the address with its token. A token that the user set is long-lived, so it is shown only at a terminal."""
    shown = quote(os.fsencode(token), safe="")
    if token == os.environ.get(TOKEN_VARIABLE) and not sys.stdout.isatty():
        shown = f"${TOKEN_VARIABLE}"
    else:
        _close_output_file_to_others()
    address = f"http://{HOST}:{listener.getsockname()[1]}/?token={shown}"
    print(f"{what} is starting. Ctrl-C stops it. Its address holds the token that opens it:\n\n    {address}\n")
    sys.stdout.flush()


def serve_guarded(app: ASGIApp, listener: socket.socket, token: str) -> None:
    """Runs until it is interrupted or terminated."""
    # uvicorn's log would hold addresses with the token, and tracebacks that can quote patients' values.
    config = uvicorn.Config(TokenGuard(app, token), log_level="critical", access_log=False, timeout_graceful_shutdown=1)
    server = uvicorn.Server(config)
    server.run([listener])
    if not server.started:
        raise SepsimartError("The web server did not start. Please report this fault.")


def _close_output_file_to_others() -> None:
    with suppress(OSError):
        output = sys.stdout.fileno()
        mode = os.fstat(output).st_mode
        if stat.S_ISREG(mode):
            os.fchmod(output, stat.S_IMODE(mode) & ~(stat.S_IRWXG | stat.S_IRWXO))
