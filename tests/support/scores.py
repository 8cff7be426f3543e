"""Synthetic scores made by arithmetic alone, so that these lines of R make the very same ones:

i <- 1:240; u <- function(k) ((i * i * k + 17 * i) %% 1009 + 0.5) / 1009
a <- qnorm(u(37)); y <- as.numeric(u(101) < plogis(-1 + 1.2 * a)); b <- round(0.5 * a + qnorm(u(59)))
p <- plogis(-0.7 + 0.9 * a); patient <- floor(sqrt(30 * i))

With follow-up, where cause 1 is the event, 2 a competing one and 0 censoring:

times <- cbind(ceiling(-80 * log(u(101)) / exp(a)), ceiling(-150 * log(u(211))), ceiling(-60 * log(u(307))))
d <- data.frame(days = apply(times, 1, min), cause = c(1, 2, 0)[apply(times, 1, which.min)])
"""

import numpy as np
from scipy.special import expit, ndtri

from sepsimart.python_assets.stats.sample import Sample

_I = np.arange(1, 241)


def uniform(k):
    return ((_I * _I * k + 17 * _I) % 1009 + 0.5) / 1009


A = ndtri(uniform(37))
Y = (uniform(101) < expit(-1 + 1.2 * A)).astype(float)
B = np.round(0.5 * A + ndtri(uniform(59)))
P = expit(-0.7 + 0.9 * A)
PATIENT = np.sqrt(30 * _I).astype(np.int64)
_TIMES = np.ceil([-80 * np.log(uniform(101)) / np.exp(A), -150 * np.log(uniform(211)), -60 * np.log(uniform(307))])
DAYS, CAUSE = _TIMES.min(axis=0), np.array([1, 2, 0])[_TIMES.argmin(axis=0)]


def sample_of(risk, outcome, *, probability=None, threshold=0.0, patients=None, weights=None):
    risk, position = np.asarray(risk, dtype=float), np.arange(len(risk))
    return Sample(
        position,
        position if patients is None else np.asarray(patients),
        np.asarray(outcome, dtype=float),
        np.ones(len(risk)) if weights is None else np.asarray(weights, dtype=float),
        risk,
        expit(risk) if probability is None else np.asarray(probability),
        np.where(np.isnan(threshold), np.nan, risk > threshold),
    )
