"""How well a scorer's alerts match the outcomes, at the threshold that its training stays gave."""

import numpy as np

from sepsimart.python_assets.stats.estimate import Estimate
from sepsimart.python_assets.stats.proportions import proportion
from sepsimart.python_assets.stats.sample import Row, Sample


def alert_metrics(sample: Sample) -> dict[str, Estimate]:
    alert, event = sample.alert == 1, sample.is_event
    is_right, everyone = alert == event, np.ones(len(sample), dtype=bool)
    among = {"accuracy": everyone, "sensitivity": event, "specificity": ~event, "ppv": alert, "npv": ~alert}
    undefined = Estimate(note="every stay has an alert" if alert.all() else "no stay has an alert")
    estimates = {
        name: proportion(is_right[rows], sample.patients[rows], sample.weight[rows]) if rows.any() else undefined
        for name, rows in among.items()
    }
    rate = proportion(alert, sample.patients, sample.weight)
    per_100 = Estimate(100 * rate.estimate, 100 * rate.ci_low, 100 * rate.ci_high, rate.ci_method)
    return estimates | {"alerts_per_100": per_100}


def confusion_matrix(sample: Sample) -> Row:
    cells = np.bincount((2 * sample.alert + sample.outcome).astype(np.int64), minlength=4)
    return dict(zip(("n_true_negative", "n_false_negative", "n_false_positive", "n_true_positive"), cells, strict=True))
