"""Where sepsimart's servers listen: this machine's loopback address alone."""

import socket

from sepsimart.python_assets.errors import InputError

HOST = "127.0.0.1"


def require_free_port(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except (OSError, OverflowError):
        raise InputError(f"Port {port} is taken or not allowed. Choose another with --port.") from None
