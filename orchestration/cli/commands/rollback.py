"""Publish an earlier release again."""

from argparse import ArgumentParser, Namespace

from sepsimart.orchestration.cli.commands import add_out


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("release", nargs="?", metavar="ID", help="default: the one that the published one replaced")
    add_out(parser)


def run(arguments: Namespace) -> None:
    from sepsimart.orchestration.releases.rollback import roll_back

    release = roll_back(arguments.out, arguments.release)
    print(f"Release {release.release_id} is published, with {release.n_stays:,} stays.")
