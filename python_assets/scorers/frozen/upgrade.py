"""Gives an older model file's content today's shape. Every number stays as it is, so it scores as it did."""

from typing import Any

from sepsimart.python_assets.scorers.frozen.states import scorer_entries


def from_format_1(content: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had the published tables' rows under `tables`, and no distribution of a covariate."""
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
        "scorers": scorer_entries(tables),
        "training_distributions": tables["training_distributions"],
        "training_bins": [row | {"level": None} for row in tables["training_bins"]],
    }
