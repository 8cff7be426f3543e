"""A synthetic cohort made by arithmetic alone, so that R can make the same one:

i <- 1:120
d <- data.frame(lactate = (i * 37) %% 53 / 10 + 1, age = (i * 11) %% 47 + 30, ward = c("a", "b", "c", "a")[i %% 4 + 1])
d$days <- floor(((i * 29) %% 101) * 3 / d$lactate); d$died <- i %% 5 > 0 & d$days <= 60; d$days <- pmin(d$days, 60)
d$patient <- i %% 53
"""

import numpy as np

from sepsimart.python_assets.analyses.survival.follow_up import followed
from tests.support.cohorts import cohort_of

ROW = np.arange(1, 121)
LACTATE = (ROW * 37) % 53 / 10 + 1
AGE = (ROW * 11) % 47 + 30.0
WARD = np.array(["a", "b", "c", "a"], dtype=object)[ROW % 4]
DAYS = np.floor((ROW * 29) % 101 * 3 / LACTATE)
DIED = ROW % 5 > 0


def followed_cohort(*, repeats=False, horizon=60, markers=None, covariates=None, days=DAYS, died=DIED):
    cohort = cohort_of(
        {"lactate": LACTATE} | (markers or {}),
        died,
        patients=ROW % 53 if repeats else None,
        covariates={"age": AGE, "ward": WARD} | (covariates or {}),
        days=days,
    )
    return followed(cohort, horizon)
