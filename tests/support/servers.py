"""Starts `sepsimart dashboard` or `sepsimart serve` as a user would, and talks to it."""

import os
import re
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from typing import NamedTuple

import psutil
import requests
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.support.commands import SEPSIMART


class Server(NamedTuple):
    process: subprocess.Popen
    url: str
    token: str
    log: os.PathLike

    @property
    def address(self):
        return f"{self.url}?token={self.token}"

    def processes(self):
        root = psutil.Process(self.process.pid)
        return [root, *root.children(recursive=True)]

    def listening(self):
        """The TCP or UDP addresses and the Unix sockets' paths on which any of its processes waits."""
        found = set()
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                sockets = process.net_connections("all")
                found |= {socket.laddr for socket in sockets if socket.laddr and not socket.raddr}
        return found


@contextmanager
def started(*arguments, log, token=None, cwd=None):
    """It takes a free port, and requests wait there until it is ready. Without a token, it prints its own."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SEPSIMART_")}
    environment |= {"SEPSIMART_TOKEN": token} if token else {}
    command = [*SEPSIMART, *arguments, "--port", "0"]
    with (
        log.open("w") as output,
        subprocess.Popen(
            command,
            stdout=output,
            stderr=output,
            env=environment,
            cwd=cwd,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN),  # as a script's `&` does
        ) as process,
    ):
        try:
            wait_for(lambda: "?token=" in log.read_text() or process.poll() is not None)
            printed = re.search(r"(http://127\.0\.0\.1:\d+/)\?token=(\S+)", log.read_text())
            assert printed, log.read_text()
            yield Server(process, printed[1], token or printed[2], log)
            if process.poll() is None:
                process.terminate()
                assert process.wait(60) == 0
        finally:
            process.kill()


def wait_for(condition, seconds=600):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return result


def client():
    """It keeps cookies, and uses no proxy."""
    session = requests.Session()
    session.trust_env = False
    return session


def websocket_status(url, **options):
    try:
        with connect(url.replace("http", "ws", 1), proxy=None, open_timeout=600, **options) as channel:
            return channel.response.status_code
    except InvalidStatus as refusal:
        return refusal.response.status_code
