"""Gives what older versions stored today's shape. Every number stays as it is, so it scores as it did."""

import json
from collections.abc import Mapping
from typing import Any

from sepsimart.python_assets.scorers.frozen.model import Description, Row

PARAMETER_TABLES = (
    *("marker_weights", "energy_tiers", "shaped_model", "shaped_curves", "shaped_markers"),
    *("model_parameters", "model_imputers"),
)


def from_format_1(content: dict[str, Any]) -> dict[str, Any]:
    """A model file of format 1 had the published tables' rows under `tables`, and no distribution of a covariate."""
    tables = content["tables"]
    could_be_probability = {row["scorer"] for row in tables["scorers"] if 0 <= (row["threshold"] or 0) <= 1}
    return {key: value for key, value in content.items() if key != "tables"} | {
        "covariates": {name: entry | {"rare_share": 0.0} for name, entry in content["covariates"].items()},
        "comparators": {
            name: {
                "direction": direction,
                "probability": None if f"comparator:{name}" in could_be_probability else False,
            }
            for name, direction in content["comparators"].items()
        },
        "had_follow_up": content["origin"]["horizon_days"] is not None,
        "scorers": entries_from_tables(tables),
        "training_distributions": tables["training_distributions"],
        "training_bins": [row | {"level": None} for row in tables["training_bins"]],
    }


def entries_from_tables(tables: Mapping[str, list[Row]]) -> list[Row]:
    """A model's list of scorers from `scorers` and the parameter tables, for what is older than `scorer_states`."""
    described = {row["scorer"]: row for row in tables["scorers"]}
    states: dict[str, tuple[str, Row]] = {
        scorer: ("fixed", {}) for scorer, row in described.items() if row["kind"] in ("marker", "comparator")
    }
    if "bei" in described:
        states["bei"] = "entropy_index", {table: tables[table] for table in ("marker_weights", "energy_tiers")}
        states["bei_equal"] = "equal_index", {"scales_of": "bei"}
        curves = {table: tables[table] for table in ("shaped_curves", "shaped_markers")}
        states["bei_shaped"] = "shaped_index", tables["shaped_model"][0] | curves
    imputers = {row["imputation"]: json.loads(row["parameters"]) for row in tables["model_imputers"]}
    for row in tables["model_parameters"]:
        data = {key: row[key] for key in ("learner", "imputation", "n_stays", "n_events")}
        data |= {key: json.loads(row[key]) for key in ("predictors", "parameters")}
        states[row["scorer"]] = "learner", data | {"imputer": imputers[row["imputation"]]}
        # Format 1 has no row of `scorers` for a learner's variant.
        log_odds = {"analysis_set": "outcome_known", "n_parameters": None, "intercept": 0.0, "slope": 1.0}
        described.setdefault(row["scorer"], row | log_odds)
    return [entry(described[scorer], *states[scorer]) for scorer in sorted(states)]


def entry(row: Row, recipe: str, state: Any) -> Row:
    """One scorer of a model, from its row of `scorers`."""
    description = {key: row[key] for key in Description.model_fields}
    return {"scorer": row["scorer"], "description": description, "recipe": recipe, "state": state}
