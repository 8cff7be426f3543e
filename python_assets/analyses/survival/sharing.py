"""The shareable form of the survival tables. The curves are estimated again from rounded counts."""

import numpy as np
import pandas as pd

from sepsimart.python_assets.stats.estimate import Z_95
from sepsimart.python_assets.suppression.columns import WITH_EVENTS, Columns, Rule, about_variable, three_digits
from sepsimart.python_assets.suppression.counts import FLAG, MIN_COUNT, SUPPRESSED, rounded, shared_part
from sepsimart.python_assets.suppression.source import Source

CURVE = ["variable", "stratum"]
ENDINGS = ["n_events", "n_competing", "n_censored"]
ESTIMATES = ["survival", "cumulative_incidence", "ci_low", "ci_high"]


def aalen_johansen(n_stays: float, ended: pd.DataFrame) -> pd.DataFrame:
    """Cumulative incidence and its variance, from running totals of ENDINGS by day.

    Without competing events these are 1 - Kaplan-Meier and Greenwood's variance.
    """
    events, competing, censored = np.diff(ended.to_numpy(), axis=0, prepend=0).T
    exits = events + competing
    # Rounded counts can add up to more than the rounded whole.
    at_risk = np.maximum(n_stays - np.r_[0, np.cumsum(exits + censored)[:-1]], np.maximum(exits, 1))
    free = np.cumprod(1 - exits / at_risk)
    before = np.r_[1, free[:-1]]
    incidence = np.cumsum(before * events / at_risk)
    # Marubini and Valsecchi's variance, with each day against every earlier one.
    gain = np.tril(incidence[:, None] - incidence)
    variance = (
        gain**2 @ (exits / at_risk / np.maximum(at_risk - exits, 1))
        + np.cumsum(before**2 * events * (at_risk - events) / at_risk**3)
        - 2 * gain @ (before * events / at_risk**2)
    )
    return pd.DataFrame({"incidence": incidence, "variance": variance.clip(0)}, ended.index)


def _interval(curve: pd.DataFrame, design_effect: float = 1) -> tuple["pd.Series[float]", "pd.Series[float]"]:
    """The 95% interval of 1 - incidence, on the log-log scale."""
    rest = (1 - curve["incidence"]).where(curve["incidence"].between(1e-9, 1 - 1e-9))
    stretch = np.exp(Z_95 * np.sqrt(design_effect * curve["variance"]) / (-rest * np.log(rest)))
    return rest**stretch, rest ** (1 / stretch)


def _curve(rows: pd.DataFrame, n_stays: float, source: Source) -> pd.DataFrame:
    ended, design_effect = rows[ENDINGS].fillna(0), 1.0
    if source.min_stays > MIN_COUNT:
        # Repeated patients widen the published interval, so the shared one is widened by the same factor.
        low, high = _interval(aalen_johansen(n_stays, ended))
        design_effect = max(1, round((((rows["ci_high"] - rows["ci_low"]) / (high - low)) ** 2).dropna().median(), 1))
    curve = aalen_johansen(float(rounded(n_stays)), ended.apply(rounded))
    low, high = _interval(curve, design_effect)
    shared = Columns("variable stratum day is_landmark", "n_at_risk n_competing n_censored")(rows, source)
    shared["n_events"] = shared_part(rows["n_events"], n_stays, rows["n_events"] >= source.min_events)
    is_shown = shared["n_events"].notna() & low.notna() & rows["survival"].notna()
    # Beside a hidden estimate, a zero among these counts would reveal that everyone had the event.
    counts = ["n_at_risk", "n_competing", "n_censored"]
    shared[counts] = shared[counts].mask(shared[counts].eq(0).mul(~is_shown, axis=0))
    estimates = pd.concat([1 - curve["incidence"], curve["incidence"], low, high], axis=1, keys=ESTIMATES)
    return shared.join(estimates[is_shown]).assign(note=is_shown.map({False: SUPPRESSED}), **{FLAG: ~is_shown})


def _days(overall: pd.DataFrame) -> list[float]:
    """The days to share: the landmarks, and days at least 10 events apart, so that no step is one patient's day of
    death.
    """
    events, is_landmark = rounded(overall["n_events"]), overall["is_landmark"].to_numpy(dtype=bool)
    at_next_landmark = pd.Series(events).where(is_landmark).bfill().fillna(0)
    days, last = [], 0.0
    for day, n, is_kept, ahead in zip(overall["day"], events, is_landmark, at_next_landmark, strict=True):
        if is_kept or min(n - last, ahead - n) >= MIN_COUNT:
            days.append(day)
            last = n
    return days


def _without_few(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    """Drops the variables of a few patients.

    Empty strata have no rows, so the rest would name those patients' strata.
    """
    sizes = source.read("survival_strata").groupby("variable")["n_stays"].sum()
    return rows[(rows["variable"] == "overall") | (rows["variable"].map(sizes) >= source.min_stays)]


def curves(source: Source) -> pd.DataFrame:
    rows, sizes = source.read("survival_curves").sort_values("day"), source.read("survival_strata").set_index(CURVE)
    rows = _without_few(rows, source)
    if source.read("release")["horizon_days"].isna().all():
        # Without a horizon, the last day is one patient's follow-up.
        rows.loc[rows["day"] == rows["day"].max(), "is_landmark"] = False
    rows = rows[(rows["day"] % 1 == 0) | rows["is_landmark"]]
    by_curve = rows.join(sizes["n_stays"], on=CURVE).groupby(CURVE)
    shared = pd.concat([_curve(own, own["n_stays"].iloc[0], source) for _, own in by_curve])
    return shared[shared["day"].isin(_days(rows[rows["variable"] == "overall"]))]


def survival_strata(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    rows = _without_few(rows, source)
    shared = Columns("variable stratum sort_order", "n_stays n_events")(rows, source)
    has_thirds = rows.groupby("variable")["n_stays"].transform("min") >= source.min_stays
    for name in ("value_above", "value_up_to"):
        shared[name] = np.where(has_thirds, three_digits(rows[name]), np.nan)
    ends = rows[[*CURVE, "day"]].merge(source.once(curves), how="left", indicator=True).set_axis(rows.index)
    return shared.join(ends[[*ESTIMATES, "note"]]).assign(day=rows["day"].where(ends["_merge"] == "both"))


def cox_terms(rows: pd.DataFrame, source: Source) -> pd.DataFrame:
    rows, models = source.without_rare_levels(rows, "variable").copy(), source.read("cox_models")
    rule = Columns(
        "model term variable level unit note",
        "n_observed",
        {"hazard_ratio_per_sd ci_low_per_sd ci_high_per_sd missing_information": 2},
        p_values="p_value proportional_hazards_p",
        coefficients="coefficient std_error hazard_ratio ci_low ci_high",
    )
    is_enough = rows["model"].isin(models.loc[models["n_events"] >= source.min_events, "model"])
    rows.loc[~is_enough, "n_observed"] = np.nan
    # The standard deviation of a yes-or-no number tells how many stays have it.
    is_count = about_variable(rows, "is_binary", source) | about_variable(rows, "is_rare", source)
    rows.loc[is_count, ["sd", "hazard_ratio_per_sd", "ci_low_per_sd", "ci_high_per_sd"]] = np.nan
    for (variable, unit), part in rows.dropna(subset="level").groupby(["variable", "unit"]):
        common = sorted(level for name, level in source.common_levels if name == variable)
        rows.loc[part.index, "unit"] = _naming_only(common, str(unit))
    shared = rule(rows, source)
    return shared.assign(sd=np.where(shared["hazard_ratio"].notna(), three_digits(rows["sd"]), np.nan))


def _naming_only(levels: list[str], unit: str) -> str:
    """A unit such as "against A or B", with every level that is not in `levels` replaced by "rare levels"."""
    reference = unit.removeprefix("against ")
    named = [level for level in levels if f" or {level} or " in f" or {reference} or "]
    return unit if " or ".join(named) == reference else "against " + " or ".join([*named, "rare levels"])


RULES: dict[str, Rule] = {
    "survival_accounting": Columns("disposition", "n_stays"),
    "survival_strata": survival_strata,
    "survival_curves": lambda rows, source: source.once(curves),
    "survival_tests": Columns("variable method df note", WITH_EVENTS, {"chi_square": 1}, p_values="p_value"),
    "cox_models": Columns(
        "model is_sampled imputations terms penalizer variance_method note",
        "n_stays n_events n_patients",
        {"max_r_hat": 3},
        areas="concordance",
        p_values="proportional_hazards_p",
    ),
    "cox_terms": cox_terms,
}
