"""Multiple imputation, side by side with R's mice. Needs Rscript and its mice package."""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import ks_2samp

from sepsimart.python_assets.imputation.mice import N_IMPUTATIONS, N_ITERATIONS, fit_mice

N_STAYS, N_VARIABLES = 1100, 13
TARGET = 15
MAX_DISTANCE = 0.05
MAX_CORRELATION_GAP = 0.03

# Both sides give the processor time of the imputation alone, without start-up or files.
R_SCRIPT = f"""
stays <- read.csv("stays.csv")
loadNamespace("mice")
times <- system.time(
    fit <- mice::mice(stays, m = {N_IMPUTATIONS}, maxit = {N_ITERATIONS}, method = "pmm", seed = 1, printFlag = FALSE)
)
write.csv(mice::complete(fit, "long")[names(stays)], "completed.csv", row.names = FALSE)
write(times[["user.self"]] + times[["sys.self"]], "seconds.txt")
"""


def synthetic_stays() -> pd.DataFrame:
    """Correlated values, every other one skewed. All but the first go missing, more often where the first is low."""
    rng = np.random.default_rng(0)
    values = 0.7 * (rng.normal(size=(N_STAYS, 1)) + rng.normal(size=(N_STAYS, N_VARIABLES)))
    values[:, 1::2] = np.exp(0.7 * values[:, 1::2])
    missing_rate = np.r_[0, np.linspace(0.1, 0.4, N_VARIABLES - 1)] * np.where(values[:, :1] < 0, 1.5, 0.5)
    return pd.DataFrame(values).add_prefix("x").mask(rng.random(values.shape) < missing_rate)


def impute_in_r(stays: pd.DataFrame) -> tuple[pd.DataFrame, float]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        stays.to_csv(folder / "stays.csv", index=False)
        subprocess.run(["Rscript", "-"], input=R_SCRIPT, text=True, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        completed = pd.read_csv(folder / "completed.csv", float_precision="round_trip")
        return completed, float((folder / "seconds.txt").read_text())


def disagreement(ours: pd.DataFrame, theirs: pd.DataFrame, stays: pd.DataFrame) -> tuple[float, float]:
    """The largest Kolmogorov-Smirnov distance between imputed values, and the largest gap between correlations."""
    gaps = pd.concat([stays.isna()] * N_IMPUTATIONS, ignore_index=True)
    distance = max(
        ks_2samp(ours[name][rows], theirs[name][rows]).statistic for name, rows in gaps.items() if rows.any()
    )
    return float(distance), float(np.abs(ours.corr() - theirs.corr()).to_numpy().max())


def main() -> None:
    stays = synthetic_stays()
    start = time.process_time()
    mice = fit_mice(stays, seed=1)
    seconds = time.process_time() - start
    theirs, r_seconds = impute_in_r(stays)
    print(
        f"MICE on {N_STAYS:,} synthetic stays x {N_VARIABLES}, {N_IMPUTATIONS} imputations of {N_ITERATIONS} iterations"
    )
    print(f"  sepsimart {seconds:.2f} s, R {r_seconds:.1f} s: {r_seconds / seconds:.1f} times faster (target {TARGET})")
    results = {
        "chains": [mice.completed(imputation) for imputation in range(N_IMPUTATIONS)],
        "saved imputers": [imputer.impute(stays) for imputer in mice.imputers],
    }
    for name, completed in results.items():
        distance, gap = disagreement(pd.concat(completed, ignore_index=True), theirs, stays)
        print(f"  {name} against R: Kolmogorov-Smirnov distance up to {distance:.3f}, correlations within {gap:.3f}")
        if distance > MAX_DISTANCE or gap > MAX_CORRELATION_GAP:
            raise SystemExit("The imputed distributions disagree with R's.")


if __name__ == "__main__":
    main()
