"""Synthetic scores made by arithmetic alone, so that these lines of R make the very same ones:

i <- 1:240; u <- function(k) ((i * i * k + 17 * i) %% 1009 + 0.5) / 1009
a <- qnorm(u(37)); y <- as.numeric(u(101) < plogis(-1 + 1.2 * a)); b <- round(0.5 * a + qnorm(u(59)))
p <- plogis(-0.7 + 0.9 * a); patient <- floor(sqrt(30 * i))
"""

import numpy as np
from scipy.special import expit, ndtri

from sepsimart.python_assets.evaluation.sample import Sample

_I = np.arange(1, 241)


def uniform(k):
    return ((_I * _I * k + 17 * _I) % 1009 + 0.5) / 1009


A = ndtri(uniform(37))
Y = (uniform(101) < expit(-1 + 1.2 * A)).astype(float)
B = np.round(0.5 * A + ndtri(uniform(59)))
P = expit(-0.7 + 0.9 * A)
PATIENT = np.sqrt(30 * _I).astype(np.int64)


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
