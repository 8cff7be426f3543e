"""A real PostgreSQL server on loopback, for the length of the test session. Import the fixture to use it."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import psycopg
import pytest


@dataclass(frozen=True)
class Postgres:
    url: str
    """Without the password, which belongs in PGPASSWORD."""
    password: str = field(repr=False)

    def connect(self):
        return psycopg.connect(self.url, password=self.password, autocommit=True)


def _programs():
    """Debian keeps the server's programs off the PATH."""
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)]
    return next((Path(path).resolve().parent for path in found if path), None)


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(scope="session")
def postgres():
    programs = _programs()
    if programs is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("PostgreSQL's initdb is not installed")
    user = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root
    password, port = secrets.token_hex(8), _free_port()
    # Not under pytest's own folder, which another user cannot enter.
    with tempfile.TemporaryDirectory(prefix="sepsimart-postgres-") as folder:
        Path(folder, "password").write_text(password)
        if user:
            shutil.chown(folder, user)
            shutil.chown(Path(folder, "password"), user)

        def run(program, *arguments):
            command = [programs / program, "--pgdata", f"{folder}/data", *arguments]
            done = subprocess.run(command, user=user, cwd=folder, capture_output=True, text=True, timeout=120)
            assert done.returncode == 0, done.stderr

        login = ("--username=analyst", "--pwfile=password", "--auth=scram-sha-256")
        run("initdb", *login, "--encoding=UTF8", "--no-locale", "--no-sync")
        settings = f"-h 127.0.0.1 -p {port} -c unix_socket_directories= -c fsync=off"
        run("pg_ctl", "start", "--wait", "--log=server.log", "--options", settings)
        try:
            yield Postgres(f"postgresql://analyst@127.0.0.1:{port}/postgres", password)
        finally:
            run("pg_ctl", "stop", "--wait", "--mode=immediate")
