"""What is wrong with the study key `labels`."""

from collections.abc import Iterable, Iterator

from sepsimart.python_assets.study.baselines import CLASSIFIERS
from sepsimart.python_assets.study.own_scorers import BUILT_IN
from sepsimart.python_assets.study.schema import Study, unknown_names


def label_problems(study: Study, registered: Iterable[str]) -> Iterator[str]:
    """`registered` has the keys of the scorers' classes, which are their default names."""
    known = [*study.variables, *_scorer_names(study), *registered]
    yield from unknown_names("labels", study.labels, known, "marker, covariate or scorer")
    shown = {name: name for name in study.covariates} | {marker.name: marker.label for marker in study.panel}
    shown |= {name: label for name, label in study.labels.items() if name in shown}
    for name in sorted(study.labels.keys() & shown.keys()):
        if alike := [other for other, label in shown.items() if label == shown[name] and other != name]:
            yield f"labels.{name}: {alike[0]} has this label too, and a reader could not tell them apart."


def _scorer_names(study: Study) -> list[str]:
    """Which of these a run has depends on its data, so a label may be given to any."""
    markers = [marker.name for marker in study.panel]
    by_prefix = {
        "bei_": ("equal", "shaped", "imputed", "sample", "complete_case", "percentile", "min_max"),
        "bei_without:": markers,
        "marker:": markers,
        "comparator:": [*study.comparators, *(study.frozen.comparators if study.frozen else ()), "n_readings"],
        "baseline:": [*CLASSIFIERS, *study.baselines.signatures, *study.baselines.ablations],
    }
    variants = [f"{learner}:all_predictors" for learner in study.models.learners]
    prefixed = [prefix + name for prefix, names in by_prefix.items() for name in names]
    return [*BUILT_IN, *study.scorers, *variants, *prefixed]
