"""The shareable form of the evaluation's tables.

`subgroup_calibration_bins` and `subgroup_decision_curves` have none: they count nearly the same stays many times over,
which would undo the rounding.
"""

from functools import partial

from sepsimart.python_assets.analyses.evaluation.sharing import cohort, performance
from sepsimart.python_assets.analyses.evaluation.sharing.performance import by_subgroup, metrics, recounted
from sepsimart.python_assets.suppression.columns import WITH_EVENTS, Columns, Rule

_COMPARISONS = partial(
    Columns, counts=WITH_EVENTS, areas="auroc_a auroc_b auroc_difference ci_low ci_high", p_values="p_value p_holm"
)
_SUBGROUP = "covariate level level_order"

RULES: dict[str, Rule] = {
    "baseline_table": cohort.baseline_table,
    "baseline_tests": cohort.baseline_tests,
    "sample_sizes": cohort.sample_sizes,
    "metrics": partial(metrics, "metrics", "scorer validation"),
    "comparisons": _COMPARISONS("scorer_a scorer_b validation family note"),
    "leaderboard": performance.leaderboard,
    "chance_tests": performance.chance_tests,
    **{
        name: partial(recounted, name)
        for name in ("confusion_matrices", "curve_points", "calibration_bins", "decision_curves")
    },
    "subgroup_metrics": lambda rows, source: by_subgroup(
        metrics("subgroup_metrics", f"{_SUBGROUP} scorer validation", rows, source), source
    ),
    "subgroup_comparisons": lambda rows, source: by_subgroup(
        _COMPARISONS(f"{_SUBGROUP} scorer_a scorer_b validation family note")(rows, source), source
    ),
}
