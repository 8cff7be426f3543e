"""Writes the two reference pages that follow from the dbt project. Run it after changing a table or the catalogue."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from sepsimart.python_assets.study.catalogue import Unit, catalogue, units_of
from sepsimart.python_assets.warehouse.tables import Table, published_tables

NOTICE = "<!-- Written by docs/generate.py from the dbt project. -->\n"


def tables_page() -> Iterator[str]:
    yield "# Published tables\n"
    yield (
        "These descriptions are also comments in the warehouse. A table whose analysis did not run is there, and\n"
        "empty. A higher `risk_score` always means more risk, and what cannot be estimated is NULL.\n"
    )
    topics = [(topic, list(tables)) for topic, tables in groupby(sorted(published_tables(), key=_topic), _topic)]
    yield "| Topic | Tables |\n|---|---|"
    for topic, tables in topics:
        yield f"| {topic} | {', '.join(f'[{table.name}](#{table.name})' for table in tables)} |"
    for table in (table for _, tables in topics for table in tables):
        yield f"\n## {table.name}\n\n{table.description}\n\n| Column | Type | Meaning |\n|---|---|---|"
        for column in table.columns:
            meaning = column.description.replace("|", r"\|").replace("<", "&lt;")
            yield f"| `{column.name}` | {column.data_type} | {meaning} |"


def markers_page() -> Iterator[str]:
    yield "# Markers\n"
    yield (
        "Values are converted to the canonical unit. The plausible range, ends included, catches typing errors and is\n"
        "no reference range. Units match in any case, and in the spellings of\n"
        "`dbt_project/seeds/unit_spellings.csv`. A bare `mg/dL` for urea, and a D-dimer unit\n"
        "without FEU or DDU, are ambiguous and refused. Any other marker works too, given a `direction`.\n"
    )
    yield "| Marker | Name | Canonical unit | Plausible | Bad when | Other units |\n|---|---|---|---|---|---|"
    for marker in catalogue().values():
        plausible = " to ".join(f"{bound:.10g}" for bound in marker.plausible or ())
        bad = "outside {:g} to {:g}".format(*marker.normal) if marker.normal else marker.direction.split("_")[0]
        others = "; ".join(map(_conversion, units_of(marker.name)[1:]))
        yield f"| `{marker.name}` | {marker.label} | {marker.unit} | {plausible} | {bad} | {others} |"


def _topic(table: Table) -> str:
    return table.topic if table.is_source else "cohort and scores"


def _conversion(unit: Unit) -> str:
    name = f"({unit.name} − {unit.subtract_first:g})" if unit.subtract_first else unit.name
    return f"{name} ÷ {unit.divide_by:g}" if unit.divide_by != 1 else f"{name} × {unit.multiply_by:g}"


def pages() -> dict[Path, str]:
    written = {"tables.md": tables_page(), "markers.md": markers_page()}
    return {Path(__file__).with_name(name): "\n".join((NOTICE, *lines, "")) for name, lines in written.items()}


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, encoding="utf-8")
