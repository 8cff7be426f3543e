"""What tuning and scoring need from each learner's library. `scorers/admission.py` makes scorers of them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from sepsimart.python_assets.arrays import Floats
from sepsimart.python_assets.learners.predictors import Inputs, Training
from sepsimart.python_assets.study.models import Setting

Parameters = dict[str, Any]
"""Lists, numbers and text, which survive JSON exactly."""
Trial = Callable[[Sequence[Setting]], list[Floats]]
"""Gives the held-out stays' log-odds under settings that differ only in `path_key`, in a grid's order."""


class Algorithm(ABC):
    """Fits one setting to complete predictors, on one thread, so that no result depends on the number of cores."""

    label: ClassVar[str]
    library: ClassVar[str]
    """The module that fits it."""
    path_key: ClassVar[str | None] = None
    """The setting along which one fit leads to the next: the number of trees, or the penalty."""
    parallel_from: ClassVar[int] = 0
    """The fewest stays for which fits run in parallel. Smaller fits are mostly Python, which threads only slow."""

    @abstractmethod
    def fit(self, training: Training, setting: Setting, seed: int) -> Parameters: ...

    @abstractmethod
    def explain(self, parameters: Parameters, inputs: Inputs) -> tuple[float, Floats]:
        """The intercept, and each stay's contribution of each predictor, in log-odds."""

    def coarsen(self, parameters: Parameters, training: Training, points: Mapping[str, Floats]) -> Parameters:
        """The fit made safe to save: it splits a number only at these points, and isolates no small group."""
        return parameters

    def log_odds(self, parameters: Parameters, inputs: Inputs) -> Floats:
        baseline, contributions = self.explain(parameters, inputs)
        # Added column by column, since the last bits of `sum(axis=1)` depend on the size of the batch.
        return sum(contributions.T[1:], baseline + contributions[:, 0])

    def trial(self, training: Training, held_out: Inputs, seed: int) -> Trial:
        """Does the work that all settings share on one fold. The result serves one thread."""
        return lambda settings: [self.log_odds(self.fit(training, setting, seed), held_out) for setting in settings]

    def n_parameters(self, parameters: Parameters) -> float | None:
        return None
