"""Makes a model from a published warehouse alone."""

import json
from pathlib import Path
from typing import Any

import duckdb

from sepsimart.orchestration.releases import open_release
from sepsimart.python_assets.errors import InputError
from sepsimart.python_assets.frozen.inputs import imputed_variables
from sepsimart.python_assets.frozen.model import FrozenModel
from sepsimart.python_assets.frozen.rows import Tables


def published_model(file: Path) -> FrozenModel:
    with open_release(file) as warehouse:
        _require_fit(warehouse, file)
        [origin] = _rows(
            warehouse,
            """
            select model_id, study, release_id, sepsimart_version, outcome_name, horizon_days, n_stays, n_events,
                settings
            from release, sample_accounting where analysis_set = 'training'
            """,
        )
        markers = _rows(warehouse, "from markers order by marker")
        tables = {
            name: _rows(warehouse, f"select {', '.join(Tables.columns(name))} from {name} order by all")
            for name in Tables.model_fields
        }
    settings = json.loads(origin.pop("settings"))
    measurements = settings["measurements"]
    # The baselines and the index's variants keep no parameters, and the learners' twins have their own rows.
    tables["scorers"] = [row for row in tables["scorers"] if row["kind"] not in ("baseline", "twin")]
    read = imputed_variables([row["parameters"] for row in tables["model_imputers"]])
    content = {
        "origin": origin,
        "window_hours": measurements and measurements["window_hours"],
        "markers": {
            row["marker"]: _marker(row, has_readings=measurements and not settings["markers"][row["marker"]]["column"])
            for row in markers
        },
        "covariates": {
            name: {key: mapping[key] for key in ("type", "range")}
            for name, mapping in sorted(settings["covariates"].items())
            if name in read
        },
        "comparators": {name: mapping["direction"] for name, mapping in sorted(settings["comparators"].items())},
        "tables": tables,
    }
    return FrozenModel.model_validate_json(json.dumps(content))


def _require_fit(warehouse: duckdb.DuckDBPyConnection, file: Path) -> None:
    try:
        sources = warehouse.execute("select study from frozen_model").fetchall()
        has_distributions = bool(warehouse.execute("from training_distributions limit 1").fetchall())
    except duckdb.CatalogException:
        sources, has_distributions = [], False
    if sources:
        raise InputError(
            f"{file}: this release fitted nothing; it was scored with a model of the study {sources[0][0]!r}. "
            "Copy that model file, or give that study's folder with --out."
        )
    if not has_distributions:
        raise InputError(f"{file}: this release has no training distributions. Run the study again, then freeze it.")


def _rows(warehouse: duckdb.DuckDBPyConnection, sql: str) -> list[dict[str, Any]]:
    result = warehouse.execute(sql)
    columns = [column[0] for column in result.description]
    return [dict(zip(columns, row, strict=True)) for row in result.fetchall()]


def _marker(row: dict[str, Any], *, has_readings: bool) -> dict[str, Any]:
    def bounds(name: str) -> list[float] | None:
        return None if row[f"{name}_low"] is None else [row[f"{name}_low"], row[f"{name}_high"]]

    described = {key: row[key] for key in ("label", "unit", "direction")}
    return described | {
        "range": bounds("plausible"),
        "normal": bounds("normal"),
        "take": row["take"] if has_readings else None,
    }
