"""Makes a model from a published warehouse alone."""

import json
from pathlib import Path
from typing import Any

import duckdb

from sepsimart.orchestration.releases.model_disclosure import protect, rare_share
from sepsimart.orchestration.releases.training_records import training_record
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.scorers.frozen.file import require_replaceable, write_model
from sepsimart.python_assets.scorers.frozen.model import FrozenModel, Row, known_levels
from sepsimart.python_assets.scorers.frozen.upgrade import PARAMETER_TABLES, entries_from_tables, entry
from sepsimart.python_assets.study.frozen import private_file
from sepsimart.python_assets.warehouse.connection import open_release


def freeze(release: Path, file: Path) -> tuple[FrozenModel, dict[str, str]]:
    """Write the release's model to the file, and the record of its training stays beside that.

    Also gives the scorers that are left out, each with the reason.
    """
    with open_release(release) as warehouse:
        _require_fit(warehouse, release)
        model = _published_model(warehouse)
        record = training_record(warehouse, model.origin.model_id)
        left_out = warehouse.execute(
            "select scorer, note from scorer_states where state is null and recipe <> 'baseline' order by scorer"
        ).fetchall()
    require_replaceable(file)
    # The record is written first. If the model's write then fails, a run refuses the mismatch.
    record.write(private_file(file))
    write_model(model, file)
    return model, dict(left_out)


def _published_model(warehouse: duckdb.DuckDBPyConnection) -> FrozenModel:
    [origin] = _rows(
        warehouse,
        """
        select model_id, study, release_id, sepsimart_version, outcome_name, horizon_days, n_stays, n_events, settings
        from release, sample_accounting where analysis_set = 'training'
        """,
    )
    settings = json.loads(origin.pop("settings"))
    measurements = settings["measurements"]
    entries = _entries(warehouse)
    frozen = {each["scorer"] for each in entries}
    distributions = {
        table: [
            row
            for row in _rows(warehouse, f"from {table} order by all")
            if row["kind"] != "score" or row["name"] in frozen
        ]
        for table in ("training_distributions", "training_bins")
    }
    protect(warehouse, origin, entries, distributions)
    learners = [each["state"] for each in entries if each["recipe"] == "learner"]
    for_others = settings["covariates"] if any(each["recipe"] in ("own", "course") for each in entries) else ()
    levels = known_levels(learners, for_others, distributions["training_bins"])
    as_given = {each["scorer"] for each in entries if each["description"]["n_parameters"] == 0}
    content = {
        "origin": origin,
        "window_hours": measurements and measurements["window_hours"],
        "within_hours": settings.get("course", {}).get("within_hours"),
        "had_follow_up": any(map(settings["outcome"].get, ("days", "event_date", "last_contact", "derived"))),
        "records": (records := settings.get("records"))
        and {key: records[key] for key in ("definitions", "time_zero")} | {"outcome": settings["outcome"]["derived"]},
        "markers": {
            row["marker"]: _marker(row, has_readings=measurements and not settings["markers"][row["marker"]]["column"])
            for row in _rows(warehouse, "from markers order by marker")
        },
        "covariates": {
            name: {key: mapping.get(key) for key in ("type", "range", "unit")}
            | {"rare_share": rare_share(warehouse, name, levels[name])}
            for name, mapping in sorted(settings["covariates"].items())
            if name in levels
        },
        "comparators": {
            name: {"direction": mapping["direction"], "probability": f"comparator:{name}" in as_given}
            for name, mapping in sorted(settings["comparators"].items())
        },
        "scorers": entries,
    }
    return FrozenModel.model_validate_json(json.dumps(content | distributions))


def _entries(warehouse: duckdb.DuckDBPyConnection) -> list[Row]:
    rows = _rows(warehouse, "from scorers join scorer_states using (scorer) where state is not null order by scorer")
    if rows:
        return [entry(row, row["recipe"], json.loads(row["state"])) for row in rows]
    # A warehouse of format 2 has no states, but it has the parameter tables of all its scorers.
    tables = ("scorers", *PARAMETER_TABLES)
    return entries_from_tables({table: _rows(warehouse, f"from {table} order by all") for table in tables})


def _require_fit(warehouse: duckdb.DuckDBPyConnection, file: Path) -> None:
    if sources := warehouse.execute("select study from frozen_model").fetchall():
        raise InputError(
            f"{file}: this release fitted nothing; it was scored with a model of the study {sources[0][0]!r}. "
            "Copy that model file, or give that study's folder with --out."
        )
    if warehouse.execute("from release where analyses = ''").fetchall():
        raise InputError(f"{file}: this release fitted nothing, since its study has `analyses: []`.")
    [(format_version, version)] = warehouse.execute("select format_version, sepsimart_version from release").fetchall()
    if format_version == 1:
        raise InputError(
            f"{file}: sepsimart {version} made this release, and its fits hold patients' values, which a model file "
            "must not. Run the study again, then freeze it."
        )


def _rows(warehouse: duckdb.DuckDBPyConnection, sql: str) -> list[dict[str, Any]]:
    result = warehouse.execute(sql)
    columns = [column[0] for column in result.description]
    return [dict(zip(columns, row, strict=True)) for row in result.fetchall()]


def _marker(row: dict[str, Any], *, has_readings: bool) -> dict[str, Any]:
    def bounds(name: str) -> list[float] | None:
        return None if row[f"{name}_low"] is None else [row[f"{name}_low"], row[f"{name}_high"]]

    described = {key: row[key] for key in ("label", "unit", "direction")}
    return described | {
        "of": row["catalogue_marker"],
        "range": bounds("plausible"),
        "normal": bounds("normal"),
        "take": row["take"] if has_readings else None,
    }
