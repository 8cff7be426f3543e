"""What a user would write instead: the window, the index, five folds, and 1,000 bootstrap AUROCs for each scorer.

It is plain, vectorised pandas and scikit-learn. It takes sepsimart's folds, so that the two can be compared exactly.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import mutual_info_score, roc_auc_score


def worst_values(readings: pd.DataFrame, markers: pd.DataFrame) -> pd.DataFrame:
    low, high = (readings["code"].map(markers[bound]) for bound in ("plausible_low", "plausible_high"))
    usable = readings[readings["hours"].between(0, 24, inclusive="left") & readings["value"].between(low, high)]
    extremes = usable.groupby(["stay", "code"])["value"].agg(["min", "max"]).unstack()
    low_is_bad = markers.index[markers["direction"] == "low_is_bad"]
    return extremes["max"].assign(**extremes["min"][low_is_bad])[markers.index]


def energies(values: pd.DataFrame, training: pd.DataFrame, high_is_bad: pd.Series) -> pd.DataFrame:
    low, high = np.log10(training.min() + 1), np.log10(training.max() + 1)
    scaled = ((np.log10(values + 1) - low) / (high - low)).clip(0, 1)
    return (scaled - high_is_bad.astype(float)).abs()


def weight(energy: pd.Series, died: pd.Series) -> float:
    ranks = energy.dropna().rank()
    nats = mutual_info_score(5 * (2 * ranks - 1) // (2 * len(ranks)), died[ranks.index])
    rho = ranks.corr(died[ranks.index])
    return float(((nats / np.log(2) + 1e-6) * (nats + 1e-6) * (abs(rho) + 1e-6)) ** (1 / 3))


def auroc_with_interval(risk: pd.Series, died: pd.Series, rng: np.random.Generator) -> list[float]:
    y, x = died[risk.notna()].to_numpy(), risk.dropna().to_numpy()
    draws = [roc_auc_score(y[rows], x[rows]) for rows in (rng.integers(len(y), size=len(y)) for _ in range(1000))]
    return [roc_auc_score(y, x), *np.percentile(draws, [2.5, 97.5])]


def main(folder: Path) -> None:
    markers = pd.read_csv(folder / "markers.csv", index_col="marker")
    stays = pd.read_parquet(sorted(folder.glob("stays-*.parquet"))).set_index("stay")
    values = worst_values(pd.read_parquet(sorted(folder.glob("readings-*.parquet"))), markers)
    died = stays["status"].map({"dead": 1, "alive": 0}).reindex(values.index)
    values = values[died.notna() & (values.notna().mean(axis=1) >= 0.6)]
    died, high_is_bad = died[values.index].astype(int), markers["direction"] == "high_is_bad"
    folds = pd.read_csv(folder / "folds.csv", index_col="stay_id")["fold"][values.index]

    risks = (values * np.where(high_is_bad, 1, -1)).add_prefix("marker:")
    for fold in range(1, 6):
        training = values[folds != fold]
        weights = energies(training, training, high_is_bad).apply(weight, died=died)
        energy = energies(values[folds == fold], training, high_is_bad)
        risks.loc[energy.index, "bei"] = 1 - (energy * weights).sum(axis=1) / (energy.notna() * weights).sum(axis=1)
        risks.loc[energy.index, "bei_equal"] = 1 - energy.mean(axis=1)

    rng = np.random.default_rng(42)
    results = {scorer: auroc_with_interval(risks[scorer], died, rng) for scorer in risks}
    pd.DataFrame(results, index=["estimate", "ci_low", "ci_high"]).T.to_csv(folder / "aurocs.csv")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
