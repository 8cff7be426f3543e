"""The methods, written from the release's own settings and tables, so that they tell only what was run."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from sepsimart.python_assets.analyses.analysis import all_analyses
from sepsimart.python_assets.display.blocks import Block, Choices, Heading, Table, Text
from sepsimart.python_assets.display.common import has_competing_events
from sepsimart.python_assets.display.release import Release
from sepsimart.python_assets.display.wording import count, listed, measure, number, percent
from sepsimart.python_assets.suppression.counts import MIN_COUNT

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
_TIME_ZEROS = {"icu_admission": "the admission to intensive care", "sepsis_onset": "the onset of sepsis"}
_BEDSIDE_RULES = {
    "sirs": (
        "SIRS had a point each for a temperature above 38 or below 36 °C, a heart rate above 90, a respiratory rate "
        "above 20, and leukocytes above 12 or below 4 ×10⁹/L, without PaCO2 and band forms."
    ),
    "qsofa": (
        "qSOFA had a point each for a respiratory rate of 22 or more, a systolic pressure of 100 mmHg or less, and a "
        "Glasgow Coma Scale below 15."
    ),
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
        ("Further analyses", partial(_of_analyses, "Further analyses")),
        ("Sample size", _sample_size),
        ("Software", _software),
    ):
        if release.only_derives and heading not in ("Data", "Software"):
            continue
        if content := [Text(item) if isinstance(item, str) else item for item in part(release)]:
            yield Heading(heading)
            yield from content


def _of_analyses(heading: str, release: Release) -> Iterator[str]:
    for analysis in all_analyses():
        section = analysis.section
        if section and section.methods_heading == heading and analysis.is_in(release):
            yield from section.methods(release)


def _data(release: Release) -> Iterator[str]:
    yield (
        "Values were converted to canonical units. Those that were unreadable or outside a plausible range were set "
        f"aside and counted as missing. The input and the results went through {len(release.table('quality_checks'))} "
        "automatic checks."
    )
    if criteria := [f"“{name}”" for name in release.table("cohort_flow").sort_values("step")["name"][1:]]:
        yield f"The cohort was selected by these criteria, in this order: {listed(criteria)}."
    if (records := release.settings.get("records")) and not release.only_derives:
        yield f"Time zero was {_TIME_ZEROS[records['time_zero']]}."
    if (measurements := release.settings.get("measurements")) and len(release.markers):
        start, end = map(measure, measurements["window_hours"])
        takes = [
            f"the {take} was taken" + f" for {listed(own['label'])}" * (len(own) < len(release.markers))
            for take, own in release.markers.groupby("take")
        ]
        is_timed = any(map(measurements.get, ("hours", "minutes", "seconds", "days", "time", "visit")))
        window = f" from hour {start} up to hour {end} after time zero" if is_timed else ""
        yield f"Of a marker's repeated readings{window}, {'; '.join(takes)}."


def _outcome(release: Release) -> Iterator[str]:
    if not release.has_outcomes:
        yield "No outcome was known, so the stays were scored and the scores were not evaluated."
        return
    name = release.about["outcome_name"]
    text = "The study file gave the outcome no name." if name == "the outcome" else f"The outcome was {name}."
    if pd.notna(horizon := release.about["horizon_days"]):
        text += f" The horizon was {measure(horizon)} days. Any stays too recent to reach it were left out."
    if has_competing_events(release):
        text += " A competing event, after which the event could not happen, counted as no event."
    outcome = release.settings["outcome"]
    # Older releases lack this key, and did not apply the rules that are described here.
    if "without_event" in outcome and any(map(outcome.get, ("days", "event_date", "last_contact", "derived"))):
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
    covariates = f"Covariates: {listed(map(release.name, release.settings['covariates']))}."
    yield Table("The panel", f"Directions were declared beforehand. {covariates}", pd.DataFrame(rows))


def _scores(release: Release) -> Iterator[str]:
    if release.is_frozen:
        yield (
            f"A frozen model ({release.about['model_id']}) scored these stays with "
            f"{listed(map(release.label, release.of_kind('index', 'learner')))}. Nothing was fitted or recalibrated "
            "here. Its weights, handling of missing values, probabilities and thresholds are those of its own study."
        )
        return
    yield from _of_analyses("Scores", release)
    own = list(map(release.label, release.own_scorers))
    if own:
        yield f"The study added {listed(own)}, fitted on the same training stays by code that is not described here."
    comparators = [*map(release.label, release.of_kind("comparator")), "each single marker"]
    yield f"The scores were compared with {listed(comparators)}."
    yield from _comparators(release)
    given = list(release.scorers.loc[release.scorers["probability_source"] == "as_given", "label"])
    yield (
        "Each score gives a probability of the event, and an alert above Youden's threshold. Both were learned from "
        "training stays alone"
        + (f", but for the probabilities of {listed(given)}, which were evaluated as given" if given else "")
        + f". No {'other ' * bool(own)}main score used class weights or resampling."
    )


def _comparators(release: Release) -> Iterator[str]:
    # From the fit, not the settings: they may be defaults, and a marker that barely varies is left out.
    terms = release.table("model_coefficients").groupby("scorer")["predictor"].agg(set)
    if "biomarker_only" in terms:
        chosen = terms["biomarker_only"]
        text = (
            f"“{release.label('biomarker_only')}” was an unpenalised logistic regression on "
            f"{listed(map(release.name, sorted(chosen)))} alone, untransformed, with the models' training stays and "
            "imputation."
        )
        if pd.notna(vif := release.table("variance_inflation", scorer="biomarker_only")["vif"].max()):
            text += f" Its largest variance inflation factor was {number(vif, '.2f')}."
        if added := sorted(terms.get("biomarker_extended", set()) - chosen):
            text += f" A variant added {listed(map(release.name, added))}."
        yield text
    for rule, criteria in _BEDSIDE_RULES.items():
        if rule in release.scorers.index:
            yield f"{criteria} An unmeasured criterion counted as not met."
    varies_a_model = release.scorers["twin_of"].isin(release.admission_models)
    variants = {scorer.partition(":")[2] for scorer in release.scorers.index[varies_a_model]}
    if "all_predictors" in variants:
        yield "As a sensitivity analysis, each model was fitted again on every candidate, without the LASSO."
    if n_imputations := sum(variant.startswith("imputation") for variant in variants):
        yield f"As a sensitivity analysis, selection and tuning were repeated on {n_imputations} other imputations."


def _validation(release: Release) -> Iterator[str]:
    settings = release.settings["validation"]
    if "external" in release.validations:
        yield (
            "The frozen model was evaluated on the stays with a known outcome"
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
        if release.admission_models:
            yield "The models used those folds for selection and tuning, so they were evaluated on the holdout alone."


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
    if subgroups := list(map(release.name, release.settings["subgroups"])):
        yield f"Performance was also measured within the levels of {listed(subgroups)}, without refitting."
    if release.is_shareable:
        yield (
            f"To protect patients, counts of under {MIN_COUNT} are withheld and the others are rounded to the nearest "
            "5. Rates and curves were computed from the rounded counts."
        )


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
