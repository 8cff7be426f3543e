"""A module per command, with `add_arguments` and `run`. Its docstring is its help."""

from argparse import ArgumentParser
from pathlib import Path

DEFAULT_OUT = Path("sepsimart-out")


def add_out(parser: ArgumentParser, default: Path | None = DEFAULT_OUT) -> None:
    parser.add_argument(
        "--out", type=Path, default=default, metavar="DIR", help=f"the study's folder (default: {DEFAULT_OUT})"
    )


def add_study(parser: ArgumentParser) -> None:
    parser.add_argument("study", type=Path, metavar="STUDY", help="the study file")
