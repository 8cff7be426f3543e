"""Makes a model from a published warehouse alone."""

import json
from pathlib import Path
from typing import Any

import duckdb

from sepsimart.orchestration.releases.model_disclosure import protect, rare_share
from sepsimart.orchestration.releases.training_records import training_record
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.scorers.frozen.file import require_replaceable, write_model
from sepsimart.python_assets.scorers.frozen.model import FrozenModel, known_levels
from sepsimart.python_assets.scorers.frozen.states import COLUMNS, scorer_entries
from sepsimart.python_assets.study.frozen import private_file
from sepsimart.python_assets.warehouse.connection import open_release


def freeze(release: Path, file: Path) -> FrozenModel:
    """Write the release's model to the file, and the record of its training stays beside that."""
    with open_release(release) as warehouse:
        _require_fit(warehouse, release)
        model = _published_model(warehouse)
        record = training_record(warehouse, model.origin.model_id)
    require_replaceable(file)
    # The record goes first. If the model then fails, the two differ, which a run refuses; a model alone would flatter.
    record.write(private_file(file))
    write_model(model, file)
    return model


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
    tables = {
        name: _rows(warehouse, f"select {', '.join(columns)} from {name} order by all")
        for name, columns in COLUMNS.items()
    }
    # The baselines and the index's variants keep no parameters.
    learners = {row["scorer"] for row in tables["model_parameters"]}
    tables["scorers"] = [
        row for row in tables["scorers"] if row["kind"] not in ("baseline", "twin") or row["scorer"] in learners
    ]
    protect(warehouse, origin, tables)
    levels = known_levels(json.loads(tables["model_imputers"][0]["parameters"])) if learners else {}
    as_given = {row["scorer"] for row in tables["scorers"] if row["n_parameters"] == 0}
    content = {
        "origin": origin,
        "window_hours": measurements and measurements["window_hours"],
        "had_follow_up": any(settings["outcome"][key] for key in ("days", "event_date", "last_contact")),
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
        "scorers": scorer_entries(tables),
        "training_distributions": tables["training_distributions"],
        "training_bins": tables["training_bins"],
    }
    return FrozenModel.model_validate_json(json.dumps(content))


def _require_fit(warehouse: duckdb.DuckDBPyConnection, file: Path) -> None:
    if sources := warehouse.execute("select study from frozen_model").fetchall():
        raise InputError(
            f"{file}: this release fitted nothing; it was scored with a model of the study {sources[0][0]!r}. "
            "Copy that model file, or give that study's folder with --out."
        )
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
