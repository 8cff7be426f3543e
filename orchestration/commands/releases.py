"""List the kept releases."""

from argparse import ArgumentParser, Namespace

from sepsimart.orchestration.commands import add_out


def add_arguments(parser: ArgumentParser) -> None:
    add_out(parser)


def run(arguments: Namespace) -> None:
    from sepsimart.orchestration.releases import kept_releases
    from sepsimart.orchestration.terminal.table import format_table
    from sepsimart.orchestration.workspace import WAREHOUSE

    rows = [
        (
            release.release_id,
            f"{release.published_at:%Y-%m-%d %H:%M} UTC",
            release.n_stays,
            release.n_events,
            release.model_id,
            "published" if release.file == arguments.out / WAREHOUSE else "",
        )
        for release in kept_releases(arguments.out)
    ]
    print(format_table(("release", "built", "stays", "events", "model", ""), rows))
