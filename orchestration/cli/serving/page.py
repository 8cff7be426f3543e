"""The process that serves Dagster's page behind the token. Its arguments are the workspace and the socket's number."""

import os
import socket
import sys

from dagster import DagsterInstance
from dagster_webserver.app import create_app_from_workspace_process_context
from dagster_webserver.cli import (  # type: ignore[attr-defined]
    WorkspaceOpts,
    WorkspaceProcessContext,
    workspace_opts_to_load_target,
)
from dagster_webserver.version import __version__

from sepsimart.python_assets.web.access import TOKEN_VARIABLE
from sepsimart.python_assets.web.ports import serve_guarded


def main(workspace_file: str, listener: socket.socket) -> None:
    """Builds the app as the `dagster-webserver` command does, from the names that the command itself uses.

    They are not documented, but the command has no login and listens only on TCP. Even behind a proxy, any user of
    this machine could reach its port and start runs.
    """
    token = os.environ.pop(TOKEN_VARIABLE)
    target = workspace_opts_to_load_target(WorkspaceOpts(workspace=[workspace_file]))
    with (
        DagsterInstance.get() as instance,
        WorkspaceProcessContext(instance, target, __version__, code_server_log_level="WARNING") as workspace,
    ):
        serve_guarded(create_app_from_workspace_process_context(workspace), listener, token)


if __name__ == "__main__":
    main(sys.argv[1], socket.socket(fileno=int(sys.argv[2])))
