"""The methods, written from the release's own settings and tables, so that they tell only what was run."""

from collections.abc import Iterator

import pandas as pd

from sepsimart.python_assets.display.blocks import Block, Choices, Heading, Table, Text
from sepsimart.python_assets.display.common import has_competing_events
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.wording import count, listed, measure, number, percent

_INTERVALS = {
    "bootstrap": "the percentile bootstrap over patients",
    "delong": "DeLong's variance",
    "delta": "the delta method",
    "wilson": "Wilson's method for proportions",
    "wald": "Wald's method for calibration",
}
_CHANCE_TESTS = {
    "delong": "DeLong's variance",
    "permutation": "a permutation test",
    "permutation_with_refit": "a permutation test that repeated the cross-validated fit",
}
_DIRECTIONS = {"high_is_bad": "high", "low_is_bad": "low"}


def blocks(release: Release, choices: Choices) -> Iterator[Block]:
    for heading, part in (
        ("Data", _data),
        ("Outcome", _outcome),
        ("Predictors", _predictors),
        ("Scores", _scores),
        ("Validation", _validation),
        ("Statistics", _statistics),
        ("Further analyses", _further),
        ("Sample size", _sample_size),
        ("Software", _software),
    ):
        if content := [Text(item) if isinstance(item, str) else item for item in part(release)]:
            yield Heading(heading)
            yield from content


def _data(release: Release) -> Iterator[str]:
    yield (
        "Values were converted to canonical units. Those that were unreadable or outside a plausible range were set "
        f"aside and counted as missing. The input and the results went through {len(release.table('quality_checks'))} "
        "automatic checks."
    )
    if measurements := release.settings.get("measurements"):
        start, end = map(measure, measurements["window_hours"])
        takes = listed(sorted(set(release.markers["take"].dropna())))
        is_timed = measurements.get("hours") or measurements.get("time")
        window = f" from hour {start} up to hour {end} after time zero" if is_timed else ""
        yield f"Of a marker's repeated readings{window}, the {takes} was taken."


def _outcome(release: Release) -> Iterator[str]:
    if not release.has_outcomes:
        yield "No outcome was known, so the stays were scored and the scores were not judged."
        return
    name = release.about["outcome_name"]
    text = "The study file gave the outcome no name." if name == "the outcome" else f"The outcome was {name}."
    if pd.notna(horizon := release.about["horizon_days"]):
        text += f" The horizon was {measure(horizon)} days. Any stays too recent to reach it were left out."
    if has_competing_events(release):
        text += " A competing event, after which the event could not happen, counted as no event."
    outcome = release.settings["outcome"]
    # A release from before these rules has no such key, and must not claim them.
    if "without_event" in outcome and any(outcome[key] for key in ("days", "event_date", "last_contact")):
        if outcome["without_event"] != "competing":
            text += (
                " Any stays that were lost to follow-up were left out of the binary analyses, and the others were "
                "weighted by the inverse of the Kaplan-Meier chance of still being followed."
            )
        if release.settings.get("measurements"):
            text += " Predictions were made at the end of the measurement window, for the stays still at risk."
    yield text


def _predictors(release: Release) -> Iterator[str | Block]:
    markers = release.markers
    rows = {
        "Marker": markers["label"],
        "Unit": markers.index.map(release.unit),
        "Bad when": [
            _DIRECTIONS.get(direction) or f"outside {measure(low)} to {measure(high)}"
            for direction, low, high in markers[["direction", "normal_low", "normal_high"]].to_numpy()
        ],
        "Plausible": [
            "any" if pd.isna(low) else f"{measure(low)} to {measure(high)}"
            for low, high in zip(markers["plausible_low"], markers["plausible_high"], strict=True)
        ],
    }
    covariates = f"Covariates: {listed(release.settings['covariates'])}."
    yield Table("The panel", f"Directions were declared beforehand. {covariates}", pd.DataFrame(rows))


def _scores(release: Release) -> Iterator[str]:
    if release.is_frozen:
        yield (
            f"A frozen model ({release.about['model_id']}) scored these stays with "
            f"{listed(map(release.label, release.of_kind('index', 'learner')))}. Nothing was fitted or recalibrated "
            "here. Its weights, handling of missing values, probabilities and thresholds are those of its own study."
        )
        return
    if release.ran("index"):
        yield from _index(release)
    if release.ran("models"):
        yield from _learners(release)
    comparators = [*map(release.label, release.of_kind("comparator")), "each single marker"]
    yield f"The scores were compared with {listed(comparators)}."
    if "sirs" in release.scorers.index:
        yield "SIRS was scored without PaCO2 and band forms, and an unmeasured criterion counted as not met."
    if release.label("qsofa").startswith("Partial"):
        yield "Some stays lacked an input of qSOFA, whose criterion then counted as not met."
    given = list(release.scorers.loc[release.scorers["probability_source"] == "as_given", "label"])
    yield (
        "Each score gives a probability of the event, and an alert above Youden's threshold. Both were learned from "
        "training stays alone"
        + (f", but for the probabilities of {listed(given)}, which were judged as given" if given else "")
        + ". No main score used class weights or resampling."
    )


def _index(release: Release) -> Iterator[str]:
    settings = release.settings["index"]
    ends = "minimum and maximum" if settings["scaling"] == "min_max" else "5th and 95th percentiles"
    bins = "by rank" if settings["binning"] == "rank" else "at quantile edges"
    yield (
        "For the Biological Energy Index, each marker was log-transformed unless it can be negative, scaled to 0–1 "
        f"by the training {ends}, and turned so that 1 is intact. A two-sided marker entered as its distance from "
        "the normal range. Weights were the geometric mean of information gain, mutual information and the absolute "
        f"Spearman correlation with the outcome, with the marker cut into fifths {bins} for the first two. The index "
        "is the weighted mean of the observed markers, for stays with at least 60% of the panel; nothing was imputed."
    )
    if "bei_shaped" in release.scorers.index:
        yield (
            "The shaped index is a ridge-penalised logistic model with a piecewise-linear curve for each marker, in "
            "which a missing value adds nothing."
        )


def _learners(release: Release) -> Iterator[str]:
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
        f"forward. {selection} Each model ({', '.join(map(release.label, release.of_kind('learner')))}) was tuned by "
        f"grid search on cross-validated {criterion}, and refitted on the training stays."
    )
    most, n_training = settings["max_training_stays"], release.cohort("training")["n_stays"]
    if n_training > most:
        yield f"They were fitted on a seeded sample of about {count(most)} training stays."
    elif pd.isna(n_training) and release.table("sample_accounting")["n_stays"].max() > most:
        yield f"They were fitted on at most about {count(most)} training stays, a seeded sample if there were more."


def _validation(release: Release) -> Iterator[str]:
    settings = release.settings["validation"]
    if "external" in release.validations:
        yield (
            "The frozen model was judged on the stays with a known outcome"
            + (
                ", leaving out those of the patients that it was fitted on."
                if release.table("frozen_model")["training_record"].notna().any()
                else ". No record of its training stays was at hand, so all of them counted as new."
            )
        )
    if "holdout" in release.validations:
        rule = settings["holdout"]
        if not isinstance(rule, dict):
            which = f"A stratified random {percent(rule)} of the patients"
        elif rule.get("after"):
            which = f"The stays that began after {rule['after']}"
        else:
            which = f"The stays with chosen values of “{rule['column']}”"
        yield f"{which} formed a holdout, on which no score was fitted or tuned."
    if "cv" in release.validations:
        repeated = f", repeated {settings['repetitions']} times" if settings["repetitions"] > 1 else ""
        yield (
            f"Cross-validation had {settings['folds']} stratified folds{repeated}, and kept each patient's stays "
            "together. Everything was learned again within each fold, and metrics were computed on the pooled "
            "out-of-fold predictions."
        )
        if release.of_kind("learner"):
            yield "The models used those folds for selection and tuning, so they were judged on the holdout alone."


def _statistics(release: Release) -> Iterator[str]:
    if release.validation is None:
        return
    used = set(release.table("metrics")["ci_method"].dropna())
    methods = [
        words + (f" ({count(release.settings['validation']['bootstrap'])} draws)" if method == "bootstrap" else "")
        for method, words in _INTERVALS.items()
        if {method, f"{method}_clustered", f"{method}_sandwich"} & used
    ]
    repeats = ", allowing for repeated patients" * any(method.endswith("_clustered") for method in used)
    yield (
        "Discrimination was measured by the AUROC and the average precision, calibration by the Brier score, the slope "
        f"and calibration in the large, and usefulness by net benefit. The 95% intervals come from {listed(methods)}"
        f"{repeats}. They hold the fitted scores fixed. AUROCs were compared by DeLong's paired test, with Holm's "
        "correction within each family of comparisons and a level of 0.05."
    )
    if methods := sorted(set(release.table("chance_tests")["method"])):
        tests = " or ".join(_CHANCE_TESTS[method] for method in methods)
        yield f"Each score was set against chance by {tests}, one-sided at 0.025 and corrected for the other scores."
    if subgroups := release.settings["subgroups"]:
        yield f"Performance was also measured within the levels of {listed(subgroups)}, without refitting."


def _further(release: Release) -> Iterator[str]:
    if release.has_survival:
        is_by_patient = "robust_score" in set(release.table("survival_tests")["method"])
        test = "a score test that allows for repeated patients" if is_by_patient else "the log-rank test"
        text = f"Survival was estimated by Kaplan and Meier's method, and curves were compared by {test}."
        if has_competing_events(release):
            text = (
                f"Cumulative incidence was estimated by Aalen and Johansen's method. Groups were compared by {test}; "
                "this and any hazard ratios are cause-specific."
            )
        for _, model in release.table("cox_models", model="all_stays").dropna(subset="concordance").iterrows():
            text += " A Cox regression held the markers and covariates"
            text += f", pooled over {count(model['imputations'])} imputations" * bool(model["imputations"] > 0)
            text += f", with a ridge penalty of {measure(model['penalizer'])}" * bool(model["penalizer"] > 0)
            text += ", on a seeded sample of patients." if model["is_sampled"] else "."
        yield text
    variants = release.table("robustness_variants").dropna(subset="scorer")
    if len(variants):
        is_omission = variants["variant"].str.startswith("without:")
        names = [
            *variants.loc[~is_omission, "label"],
            *["the index without each marker in turn"] * bool(is_omission.any()),
        ]
        yield " ".join([f"These variants tested the index's robustness: {'; '.join(names)}.", *release.variant_notes()])
    if baselines := release.of_kind("baseline"):
        text = (
            "These baselines were cross-validated, with missing values filled by the training median: "
            f"{'; '.join(map(release.label, baselines))}. Random forests balanced the classes."
        )
        yield " ".join([text, *release.baseline_notes()])
    if not release.table("kinetics").empty:
        day = measure(release.table("kinetics_missing")["day"].max())
        yield f"Markers on day {day} were compared with their baseline values by Wilcoxon's signed-rank test."


def _sample_size(release: Release) -> Iterator[Block]:
    sizes = release.table("sample_sizes").dropna(subset="required_stays")
    sizes = sizes[sizes["scorer"].isin(release.of_kind("index", "learner"))]
    if len(sizes):
        rows = {
            "Score": sizes["scorer"].map(release.label),
            "Parameters": [number(n, ".0f") for n in sizes["n_parameters"]],
            "Training stays": sizes["n_stays"].map(count),
            "Events per parameter": [number(n, ".1f") for n in sizes["events_per_parameter"]],
            "Stays required": sizes["required_stays"].map(count),
        }
        yield Table("Riley's minimum sample size", "It assumes a Nagelkerke R² of 0.15.", pd.DataFrame(rows))


def _software(release: Release) -> Iterator[str]:
    yield (
        f"sepsimart {release.about['sepsimart_version']} made release {release.about['release_id']} with the seed "
        f"{release.settings['validation']['seed']}. The fitted model's id is {release.about['model_id']}."
    )
