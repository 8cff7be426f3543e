"""The admission-stage models: what they rely on, and how they were chosen."""

import json
from collections.abc import Iterator

import altair as alt
import numpy as np
import pandas as pd

from sepsimart.python_assets.display import wording
from sepsimart.python_assets.display.blocks import Block, Choices, Figure, Heading, Table, Text
from sepsimart.python_assets.display.charts import curves, panels
from sepsimart.python_assets.display.charts.rows import bars, beeswarm, intervals
from sepsimart.python_assets.display.charts.style import BLUE
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.section import PageSection
from sepsimart.python_assets.display.wording import count, listed, measure, number

_MOST_PREDICTORS = 20
_NO_CURVE = "Not drawn: no predictor is a number with two or more bands of values to show."


def blocks(release: Release, choices: Choices) -> Iterator[Block]:
    learners = release.admission_models
    yield Text("Contributions are in log-odds: above 0 they raise the risk. They describe a model, never a cause.")
    by_preference = sorted(learners, key=lambda learner: learner not in ("lightgbm", "xgboost"))
    learner = choices.one("Model", release.labels(by_preference))
    yield Heading(f"What {release.label(learner)} relies on")
    yield from _explanations(release, learner)
    if not release.table("ebm_effects", scorer="ebm").empty:
        yield Heading("The Explainable Boosting Machine's own curves")
        if learner != "ebm":
            yield _importance(release, "ebm")
        yield from _ebm(release)
    if not release.table("lasso_path").empty:
        yield Heading("How the models were chosen")
        yield from _selection(release)


def _ranked(release: Release, learner: str) -> pd.DataFrame:
    rows = release.table("model_importance", scorer=learner).sort_values(["importance_rank", "predictor"])
    return rows.head(_MOST_PREDICTORS)


def _importance(release: Release, learner: str) -> Figure:
    rows = _ranked(release, learner)
    rows = rows.assign(label=rows["predictor"].map(release.name), value=rows["importance"])
    return Figure(
        f"Importance in {release.label(learner)}",
        f"On stays that the fit did not see. At most the first {_MOST_PREDICTORS} predictors.",
        bars(rows.assign(text=rows["value"].map(number)), "Mean absolute contribution (log-odds)", width=480),
    )


def _explanations(release: Release, learner: str) -> Iterator[Block]:
    yield _importance(release, learner)
    ranked, dots = _ranked(release, learner)[["predictor"]], None
    if release.stays:
        sample = ranked.merge(release.stays.explained_sample(learner), left_on="predictor", right_on="term")
        sample = release.in_display_units(sample, "term", "value")
        points = sample.assign(
            label=sample["term"].map(release.name),
            rank=sample.groupby("term")["value"].rank(pct=True).mask(sample["is_imputed"].astype(bool)),
            value=sample["level"].fillna(sample["value"].map(measure)),
        )
        n_stays = len(sample) // max(len(ranked), 1)
        caption = f"A dot for each of {n_stays:,} stays that the fit did not see. Crosses are categories or imputed."
        yield Figure("Contributions stay by stay (SHAP beeswarm)", caption, beeswarm(points))
        dots = sample.assign(
            panel=sample["term"].map(release.name_and_unit), x=sample["value"], y=sample["contribution"]
        )
    bands = ranked.merge(release.table("model_dependence", scorer=learner).sort_values("band"))
    bands = bands.assign(y=bands["mean_contribution"], low=bands["contribution_p10"], high=bands["contribution_p90"])
    numbers = bands.assign(panel=bands["predictor"].map(release.name_and_unit), x=bands["mean_value"])
    caption = "The line is the mean contribution."
    if numbers["low"].notna().any():
        caption += " The band runs from its 10th to its 90th percentile."
    if dots is not None:
        ends = numbers.groupby("panel")["x"].agg(["min", "max"]).reindex(dots["panel"]).set_axis(dots.index)
        dots = dots[dots["x"].between(ends["min"], ends["max"])]
        caption += " Dots and the rug are the sampled stays within the line's range."
    numbers, if_more = panels.leading(numbers)
    chart = panels.effects(numbers, stays=dots)
    yield Figure("Contribution by value (dependence)", caption + if_more, chart, why_empty=_NO_CURVE)
    yield from _levels(release, bands, "The mean, with the 10th to the 90th percentile.")


def _ebm(release: Release) -> Iterator[Block]:
    effects = _ranked(release, "ebm")[["predictor"]].merge(
        release.table("ebm_effects", scorer="ebm").sort_values("bin")
    )
    spread = effects["contribution_sd"]
    effects = effects.assign(
        y=effects["contribution"], low=lambda rows: rows["y"] - spread, high=lambda rows: rows["y"] + spread
    )
    bins = effects[effects["level"].isna()]
    # The outer bins have no end, so each is drawn for a twentieth of the range.
    edges = bins.groupby("predictor")["value_below"]
    margin = ((edges.transform("max") - edges.transform("min")) / 20).replace(0, 0.5)
    # On a log axis the first bin would take up the panel if it reached towards 0.
    before = margin.clip(upper=(bins["value_below"] / 4).where(bins["value_below"] > 0))
    starts = bins.assign(x=bins["value_from"].fillna(bins["value_below"] - before))
    ends = bins.assign(x=bins["value_from"] + margin)[bins["value_below"].isna()]
    points = pd.concat([starts, ends]).sort_index(kind="stable")
    levels = release.markers[~release.markers["take"].isin(["sum", "change"])]
    limits = (points["predictor"].map(levels[end]) for end in ("plausible_low", "plausible_high"))
    points["x"] = points["x"].clip(*limits)
    points, if_more = panels.leading(points.assign(panel=points["predictor"].map(release.name_and_unit)))
    yield Figure(
        "Effect of each predictor",
        ("Small bins are pooled." if release.is_shareable else "These steps are the model itself.")
        + f" A band is one standard deviation over the model's bags.{if_more}",
        panels.effects(points, is_stepped=True),
        why_empty=_NO_CURVE,
    )
    yield from _levels(release, effects, "With one standard deviation over the bags.")


def _levels(release: Release, effects: pd.DataFrame, caption: str) -> Iterator[Figure]:
    rows = effects.dropna(subset=["level", "y"])
    if len(rows):
        rows = rows.assign(estimate=rows["y"], ci_low=rows["low"], ci_high=rows["high"])
        rows["label"] = rows["predictor"].map(release.name) + ": " + rows["level"]
        rows["text"] = wording.interval_texts(rows, "+.3f")
        yield Figure("Contribution by category", caption, intervals(rows, "Log-odds", reference=0, reach=0.5))


def _selection(release: Release) -> Iterator[Block]:
    path = release.table("lasso_path").sort_values("step")
    loss, spread = path["mean_log_loss"], path["sd_log_loss"]
    series = "Mean over the folds, with its SD"
    points = path.assign(
        series=series, x=np.log10(path["penalty"]), value=loss, ci_low=loss - spread, ci_high=loss + spread
    )
    predictors = release.table("model_predictors")
    dropped = predictors.loc[~predictors["is_selected"].fillna(False).astype(bool), "predictor"]
    caption = f"Left out: {wording.listed(dropped.map(release.name))}."
    for penalty in path.loc[path["is_chosen"].fillna(False).astype(bool), "penalty"]:
        caption = f"The loss is least at a penalty of {measure(penalty)}. {caption}"
    x = alt.X("x:Q", title="log₁₀ of the penalty", scale=alt.Scale(zero=False))
    yield Figure("Selection by the LASSO", caption, curves.trend(points, x, "Held-out log loss", {series: BLUE}))
    tuning = release.table("model_tuning", kind="learner")
    rows = {
        "Model": tuning["scorer"].map(release.label),
        "Points tried": tuning["grid_points"].map(count),
        "Log loss": tuning["mean_log_loss"].map(number),
        "AUROC ± SD": tuning["mean_auroc"].map(number) + " ± " + tuning["sd_auroc"].map(number),
        "Chosen settings": [
            ", ".join(f"{key} {value}" for key, value in json.loads(chosen).items()) for chosen in tuning["settings"]
        ],
    }
    caption = "The same folds made the choice, so these figures are optimistic. “Validation” has the fair ones."
    yield Table("Tuning", caption, pd.DataFrame(rows))
    pooled = release.table("pooled_coefficients")
    ratios = np.exp(pooled[["coefficient", "ci_low", "ci_high"]].clip(upper=700).to_numpy())
    rows = {
        "Term": pooled["predictor"].map(release.name_and_unit) + (": " + pooled["level"]).fillna(""),
        "Odds ratio": [wording.with_interval(ratio, low, high, "#.4g") for ratio, low, high in ratios],
        "p": pooled["p_value"].map(wording.p_value),
    }
    caption = (
        "A plain logistic regression on every candidate, pooled over the imputations, with 95% intervals. A number's "
        "ratio is per unit, and a category's is against its reference level."
    )
    yield Table("Pooled odds ratios", caption, pd.DataFrame(rows), is_folded=True)
    imputed = release.table("model_imputed_values")
    imputed = imputed[imputed["n_imputed"] > 0]
    if len(imputed):
        rows = {
            "Predictor": imputed["predictor"].map(release.name_and_unit),
            "Stays imputed": imputed["n_imputed"].map(count),
            "Observed mean": imputed["observed_mean"].map(measure),
            "Imputed mean": imputed["imputed_mean"].map(measure),
            "R-hat": imputed["r_hat"].map(number),
        }
        yield Table(
            "Imputation", "In the training stays. R-hat is near 1 where the chains mixed.", pd.DataFrame(rows), True
        )


def methods(release: Release) -> Iterator[str]:
    settings, predictors = release.settings["models"], release.table("model_predictors")
    criterion = "log loss" if settings["tune_on"] == "log_loss" else "AUROC"
    selected = predictors.loc[predictors["is_selected"].fillna(False).astype(bool), "predictor"]
    selection = f"After a cross-validated LASSO, the predictors were {listed(map(release.name, selected))}."
    if (release.table("lasso_path", is_chosen=True)["predictors_kept"] == 0).any():
        selection = "A cross-validated LASSO kept no predictor, so every candidate was used."
    yield (
        "For the models, missing values were imputed by chained equations with predictive mean matching "
        f"({settings['imputations']} imputations of {settings['iterations']} iterations), from training stays and "
        "without the outcome. The imputation whose logistic coefficients were nearest the pooled ones was carried "
        f"forward. {selection} Each model ({', '.join(map(release.label, release.admission_models))}) was tuned by "
        f"grid search on cross-validated {criterion}, and refitted on the training stays."
    )
    most, n_training = settings["max_training_stays"], release.cohort("training")["n_stays"]
    if n_training > most:
        yield f"They were fitted on a seeded sample of about {count(most)} training stays."
    elif pd.isna(n_training) and release.table("sample_accounting")["n_stays"].max() > most:
        yield f"They were fitted on at most about {count(most)} training stays, a seeded sample if there were more."


SECTION = PageSection(blocks, "Models", 40, subject="admission-stage models", methods=methods, methods_heading="Scores")
