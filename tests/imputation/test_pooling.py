import numpy as np
import pytest
from scipy import stats

from sepsimart.python_assets.imputation.pooling import distance_to_pooled, joint_p_value, pool

ESTIMATES = np.array([[0.5], [0.7], [0.4], [0.65]])
VARIANCES = np.array([[0.04], [0.05], [0.045], [0.03]])


# p <- mice::pool.scalar(c(.5, .7, .4, .65), c(.04, .05, .045, .03), n = Inf, k = 2)  # and n = 30
# with(p, c(qbar, sqrt(t), df, fmi, qbar - qt(.975, df) * sqrt(t), 2 * pt(-qbar / sqrt(t), df)))
@pytest.mark.parametrize(
    ("complete_df", "expected"),
    [
        (np.inf, [0.5625, 0.25484881139, 22.53364086463, 0.41462374206, 0.03470066934, 0.03777090362]),
        (28, [0.5625, 0.25484881139, 9.570465871254, 0.465925941957, -0.008812062648, 0.052970650318]),
    ],
)
def test_pooling_matches_r(complete_df, expected):
    pooled = pool(ESTIMATES, VARIANCES, complete_df).iloc[0]
    columns = ["estimate", "std_error", "df", "missing_information", "ci_low", "p_value"]
    assert pooled[columns].tolist() == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("n_imputations", [1, 3])
def test_fits_that_agree_give_the_wald_interval(n_imputations):
    pooled = pool(np.ones((n_imputations, 1)), np.full((n_imputations, 1), 0.25)).iloc[0]
    assert pooled[["ci_high", "missing_information"]].tolist() == pytest.approx([1 + 1.959964 / 2, 0])


def test_distance_to_pooled():
    assert distance_to_pooled(np.array([[0.0, 0], [1, 1], [5, 5]])).tolist() == [2, 1, 3]


def test_the_joint_test_of_one_term_is_its_own_test():
    assert joint_p_value(ESTIMATES, VARIANCES[..., None]) == pytest.approx(0.03777090362)


def test_the_joint_test_by_hand():
    # Between variances 1/3 and 0, so r = 1.25 * (1/3) / 2 = 5/24; F = 8 / 2 / (1 + r); df = 4 + 2 * (1 + (2/3) / r)^2.
    estimates = np.array([[1.5, 2], [2.5, 2], [1.5, 2], [2.5, 2]])
    assert joint_p_value(estimates, np.stack([np.eye(2)] * 4)) == pytest.approx(stats.f.sf(96 / 29, 2, 39.28))
    assert np.isnan(joint_p_value(estimates, np.ones((4, 2, 2))))
