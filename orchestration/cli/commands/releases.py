"""List the kept releases."""

from argparse import ArgumentParser, Namespace

from sepsimart.orchestration.cli.commands import add_out


def add_arguments(parser: ArgumentParser) -> None:
    add_out(parser)


def run(arguments: Namespace) -> None:
    from sepsimart.orchestration.cli.terminal.table import format_table
    from sepsimart.orchestration.releases.kept import kept_files, published_release, undamaged_release
    from sepsimart.python_assets.warehouse.connection import require_warehouse
    from sepsimart.python_assets.warehouse.workspace import WAREHOUSE

    out, warehouse = arguments.out, arguments.out / WAREHOUSE
    last = published_release(out)
    files = {file.stem: file for file in kept_files(out, last.history if last else ())}
    if not files:
        require_warehouse(warehouse)
    if last and last.file == warehouse:
        published = {last.release_id: warehouse}
        # Version 0.2.0 kept no copy of a new release.
        files = files | published if last.release_id in files else published | files
    elif warehouse.exists():
        files = {WAREHOUSE: warehouse} | files
    rows: list[tuple[object, ...]] = []
    for name, file in files.items():
        if release := last if last and last.file == file else undamaged_release(file):
            built, state = f"{release.published_at:%Y-%m-%d %H:%M} UTC", "published" if file == warehouse else ""
            rows.append((name, built, release.n_stays, release.n_events, release.model_id, state))
        else:
            rows.append((name, None, None, None, None, "damaged"))
    print(format_table(("release", "built", "stays", "events", "model", ""), rows))
