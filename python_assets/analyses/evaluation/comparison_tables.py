"""Every paired DeLong test, in a table for each family that Holm's correction is applied to."""

from collections.abc import Iterator

import pandas as pd

from sepsimart.python_assets.display.blocks import Table
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.wording import VALIDATIONS, count, interval_texts, number, p_value, unpadded

_FAMILIES = {
    "between_models": "between the scores",
    "against_comparators": "against the comparators",
    "against_markers": "against single markers",
    "against_baselines": "against the baselines",
    "between_baselines": "of the baselines",
    "sensitivity": "against the variants",
}


def comparison_tables(release: Release, validation: str) -> Iterator[Table]:
    for family, between in _FAMILIES.items():
        pairs = release.table("comparisons", validation=validation, family=family).sort_values(["scorer_a", "scorer_b"])
        if pairs.empty:
            continue
        forms = [unpadded(".3f", *row) for row in pairs[["auroc_a", "auroc_b", "ci_low", "ci_high"]].to_numpy()]
        rows = {
            "Score A": pairs["scorer_a"].map(release.label),
            "Score B": pairs["scorer_b"].map(release.label),
            "Stays": pairs["n_stays"].map(count),
            "AUROC A": list(map(number, pairs["auroc_a"], forms)),
            "AUROC B": list(map(number, pairs["auroc_b"], forms)),
            "A − B (95% CI)": interval_texts(pairs.assign(estimate=pairs["auroc_difference"]), "+.3f"),
            "p": pairs["p_value"].map(p_value),
            "Holm's p": pairs["p_holm"].map(p_value),
        }
        caption = (
            f"{VALIDATIONS[validation].capitalize()}, on the stays that both scored. Holm's correction is over the "
            "tests of this table. The intervals are uncorrected."
        )
        yield Table(f"DeLong's tests {between}", caption, pd.DataFrame(rows), is_folded=True)
