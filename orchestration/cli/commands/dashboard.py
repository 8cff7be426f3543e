"""Show the published release in the browser, on this machine alone."""

from argparse import ArgumentParser, Namespace

from sepsimart.orchestration.cli.commands import add_out


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8501, help="on 127.0.0.1 (default: 8501)")
    add_out(parser)


def run(arguments: Namespace) -> None:
    from sepsimart.dashboard.server import serve_dashboard

    serve_dashboard(arguments.out, arguments.port)
