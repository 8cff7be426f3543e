"""A synthetic cohort with 13 laboratory values: skewed, often missing, and two pairs of them nearly collinear."""

import numpy as np
import pandas as pd
from scipy.special import expit

# The median, the SD of the logarithm, the share that is missing, and the loadings on inflammation and organ failure.
LABS = {
    "albumin": (32, 0.18, 0.30, -0.4, -0.3),
    "bilirubin": (11, 0.8, 0.20, 0.1, 0.5),
    "creatinine": (95, 0.55, 0.03, 0.1, 0.75),
    "crp": (60, 0.8, 0.15, 0.7, 0.1),
    "haemoglobin": (120, 0.17, 0.02, -0.2, -0.3),
    "lactate": (1.8, 0.55, 0.40, 0.3, 0.5),
    "leukocytes": (11, 0.55, 0.02, 0.6, 0.1),
    "lymphocytes": (1.1, 0.7, 0.08, -0.4, -0.1),
    "platelets": (210, 0.45, 0.03, 0.1, -0.4),
    "procalcitonin": (0.5, 1.5, 0.45, 0.7, 0.3),
    "urea": (7, 0.6, 0.05, 0.1, 0.8),
}


def laboratory_cohort(n_stays: int, seed: int = 0) -> pd.DataFrame:
    """The labs in the catalogue's units, and `died`. Risk rises at both ends of the leukocyte count."""
    rng = np.random.default_rng(seed)
    traits, z, stays = rng.standard_normal((n_stays, 2)), {}, pd.DataFrame()
    for name, (median, spread, _, *loadings) in LABS.items():
        z[name] = traits @ loadings + np.sqrt(1 - np.square(loadings).sum()) * rng.standard_normal(n_stays)
        stays[name] = median * np.exp(spread * z[name])
    stays["neutrophils"] = stays["leukocytes"] * expit(rng.normal(1.6 + 0.3 * z["leukocytes"], 0.3))
    stays["haematocrit"] = 0.3 * stays["haemoglobin"] * rng.lognormal(0, 0.02, n_stays)
    missing = [lab[2] for lab in LABS.values()] + [0.08, 0.04]
    stays = stays.round(2).mask(rng.random(stays.shape) < missing)
    log_odds = -2.5 + 0.5 * z["lactate"] + 0.4 * z["urea"] - 0.3 * z["albumin"] - 0.2 * z["platelets"]
    log_odds += 0.15 * z["leukocytes"] ** 2 + traits @ [0.3, 0.1] - 0.1 * z["haemoglobin"]
    return stays.assign(died=(rng.random(n_stays) < expit(log_odds)).astype(int))
