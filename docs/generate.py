"""Writes the reference pages that follow from the dbt project. Run it after changing a table or the catalogue."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from sepsimart.python_assets.analyses.analysis import all_analyses
from sepsimart.python_assets.study.catalogue import Unit, catalogue, is_reserved, units_of
from sepsimart.python_assets.warehouse.tables import PACKAGE, Table, published_tables

NOTICE = "<!-- Written by docs/generate.py from the dbt project. -->\n"
FIRST_TABLES = {
    "stay_scores": "Start here: a row per stay, with its outcome, covariates and scores",
    "leaderboard": "Which scorer ranks the stays best, out of sample",
    "metrics": "Every metric of every scorer, with its interval",
    "comparisons": "Whether one scorer beats another",
    "predictions": "Each stay's out-of-sample probability, to compute your own statistics from",
    "explanations": "Why a stay scores as it does",
    "stays": "Each stay's outcome and follow-up",
    "marker_values": "Each stay's value of each marker, in the canonical unit",
    "input_issues": "Each cell that was set aside, with its row and reason",
    "quality_checks": "What the gates found",
}
TITLES = {
    "cohort": "The cohort",
    "clinical": "SOFA and Sepsis-3",
    "inputs": "Input quality",
    "scores": "Scores",
    "evaluation": "Evaluation",
    "index": "The index",
    "models": "Admission-stage models",
    "frozen": "Frozen models",
    "releases": "Releases",
}
"""The subjects whose title is not just their name."""
SUBJECT_OF_TOPIC = {"design": "cohort", "scoring": "scores", "history": "releases", "release": "releases"}


def tables_by_subject() -> dict[str, list[Table]]:
    """Those that every run fills come first."""
    subjects = defaultdict(list)
    for table in published_tables():
        subjects[_subject(table)].append(table)
    analyses = [analysis.name for analysis in all_analyses()]
    order = ["cohort", "clinical", "inputs", "scores", "evaluation", *analyses, "releases"]
    return {subject: subjects[subject] for subject in [*order, *subjects] if subjects[subject]}


def tables_page() -> Iterator[str]:
    yield "# Tables\n"
    yield (
        "A warehouse has every table. One whose analysis did not run is empty. A higher `risk_score` always means\n"
        "more risk, and what cannot be estimated is NULL. The descriptions are also comments in the warehouse.\n"
    )
    by_name = {table.name: table for table in published_tables()}
    yield "## The ten that most people need\n\n| Table | For |\n|---|---|"
    yield from (f"| {_link(by_name[name])} | {use} |" for name, use in FIRST_TABLES.items())
    yield "\n## By subject\n\n| Subject | Filled | Tables |\n|---|---|---|"
    for subject, tables in tables_by_subject().items():
        yield f"| [{_title(subject)}](tables/{subject}.md) | {_filled(subject)} | {', '.join(map(_link, tables))} |"


def subject_page(subject: str, tables: list[Table]) -> Iterator[str]:
    yield f"# Tables: {_title(subject).lower()}\n\nFilled {_filled(subject)}. See [all tables](../tables.md)."
    for table in tables:
        yield f"\n## {table.name}\n\n{table.description}\n\n| Column | Type | Meaning |\n|---|---|---|"
        for column in table.columns:
            meaning = column.description.replace("|", r"\|").replace("<", "&lt;")
            yield f"| `{column.name}` | {column.data_type} | {meaning} |"


_UNITS_AND_OWN_MARKERS = """
## Units

A unit is read by rule, whatever its case, in the study file, in a unit column and after the number in a cell.

| Kind | Examples |
|---|---|
| UCUM | `10*3/uL`, `mm[Hg]`, `[degF]`, `{beats}/min`, `ng{FEU}/mL`, `mmol.L-1` |
| Everyday spellings | `x10(9)/L`, `Thousand/uL`, `K/cu mm`, `beats per minute`, `mg/100 mL`, `FEU ng/mL` |
| Any metric multiple of a listed unit | Creatinine in `mmol/L` or `mg/L`, urine output in `L` |

A bare `mg/dL` for urea, and a D-dimer unit without FEU or DDU, are ambiguous until the marker's `unit` settles them.
A reading in an unknown unit is set aside, and the run shows the spelling, or only its row if it could be a patient's
data. The marker's `unit_spellings` then says what it means. Without a `unit`, saturations are in percent, enzymes in
U/L and natriuretic peptides in pg/mL.

## Your own markers

Any other name works too, given a `direction`. Its values stay in its `unit`, to which metric multiples are converted.

Under a name marked †, a `direction` likewise makes the marker your own, with no range or conversion from the
catalogue. To change only the direction of the catalogue's, add `of`, as in
`paco2: {of: paco2, column: pco2, unit: kPa, direction: high_is_bad}`."""


def markers_page() -> Iterator[str]:
    yield "# Markers\n"
    yield (
        "Values are converted to the canonical unit. The plausible range, ends included, catches typing errors and is\n"
        "no reference range. The readings of `urine_output` are summed, unless it has a `take` of its own.\n"
    )
    yield "| Marker | Name | Canonical unit | Plausible | Bad when | Other units |\n|---|---|---|---|---|---|"
    for marker in catalogue().values():
        plausible = " to ".join(f"{bound:.10g}" for bound in marker.plausible or ())
        bad = "outside {:g} to {:g}".format(*marker.normal) if marker.normal else marker.direction.split("_")[0]
        others = "; ".join(map(_conversion, units_of(marker.name)[1:]))
        name = f"`{marker.name}`{'' if is_reserved(marker.name) else ' †'}"
        yield f"| {name} | {marker.label} | {marker.unit} | {plausible} | {bad} | {others} |"
    yield _UNITS_AND_OWN_MARKERS


def _subject(table: Table) -> str:
    """A table's analysis, or else the folder or file that declares it."""
    if table.meta.get("needs_records"):
        return "clinical"
    if topic := table.analysis or (table.topic if table.is_source else None):
        return SUBJECT_OF_TOPIC.get(topic, topic)
    folder = next(PACKAGE.glob(f"models/**/{table.name}.sql"), PACKAGE / "inputs" / "seed").parent.name
    return "scores" if folder == "marts" else folder


def _title(subject: str) -> str:
    return TITLES.get(subject, subject.capitalize())


def _filled(subject: str) -> str:
    if any(analysis.name == subject and analysis.is_optional for analysis in all_analyses()):
        return f"by the analysis `{subject}`"
    return {"frozen": "when the study names a `model`", "clinical": "when the study has `records`"}.get(
        subject, "in every run"
    )


def _link(table: Table) -> str:
    return f"[`{table.name}`](tables/{_subject(table)}.md#{table.name})"


def _conversion(unit: Unit) -> str:
    name = f"({unit.name} − {unit.subtract_first:g})" if unit.subtract_first else unit.name
    return f"{name} ÷ {unit.divide_by:g}" if unit.divide_by != 1 else f"{name} × {unit.multiply_by:g}"


def pages() -> dict[Path, str]:
    written = {"tables.md": tables_page(), "markers.md": markers_page()}
    written |= {f"tables/{name}.md": subject_page(name, tables) for name, tables in tables_by_subject().items()}
    return {Path(__file__).parent / name: "\n".join((NOTICE, *lines, "")) for name, lines in written.items()}


if __name__ == "__main__":
    for page, text in pages().items():
        page.write_text(text, encoding="utf-8")
