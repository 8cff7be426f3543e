"""Synthetic exports in which people have several rows, and the confirming of a draft."""

import numpy as np
import pandas as pd

from sepsimart.python_assets.study_file import load_study


def confirmed(file):
    file.write_text(file.read_text("utf-8").replace("CONFIRM", ""), "utf-8")
    return load_study(file)


def people(n=60, seed=0):
    """A row per person. The markers are unrelated to the outcome."""
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "who": [f"P{number:03}" for number in range(1, n + 1)],
            "age": rng.integers(20, 90, n),
            "sex": rng.choice(["f", "m"], n),
            "died": rng.permutation(np.arange(n) % 3 == 0).astype(int),
            "lactate": rng.lognormal(0.8, 0.5, n).round(1),
            "creatinine": rng.lognormal(4.7, 0.4, n).round(),
            "platelets": rng.lognormal(5.2, 0.4, n).round(),
        }
    )


def serial(column="timepoint", times=("T0", "T24", "T48"), n=60, seed=0):
    """A row per person and time, sorted by person. Lactate rises by 1 from each time to the next."""
    rows = [
        people(n, seed).assign(**{column: time}, lactate=lambda rows, step=step: (rows["lactate"] + step).round(1))
        for step, time in enumerate(times)
    ]
    return pd.concat(rows).sort_index(kind="stable").reset_index(drop=True)
