"""The scenarios' counts and AUROCs, and why any of them is blocked."""

import textwrap

import pandas as pd

from sepsimart.expectations.result_gate import blocked_scenarios
from sepsimart.orchestration.cli.terminal.table import format_table


def print_scenarios(scenarios: pd.DataFrame, aurocs: pd.DataFrame | None = None) -> None:
    """Nothing for a study without scenarios. `aurocs` has further columns, by scenario."""
    if scenarios.empty:
        return
    counts = scenarios.sort_values("scenario_order").set_index("scenario")[["n_stays", "n_outcome_known", "n_events"]]
    rows = counts.set_axis(["stays", "outcome known", "events"], axis=1)
    if aurocs is not None:
        rows = rows.join(aurocs.map("{:.3f}".format, na_action="ignore")).fillna("")
    print(f"\n{format_table(['scenario', *rows.columns], rows.itertuples(), '  ')}")
    for paragraph in blocked_scenarios(scenarios):
        print(textwrap.fill(f"Warning: {paragraph[0].lower()}{paragraph[1:]}", 100, break_on_hyphens=False))
