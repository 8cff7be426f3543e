"""Against R, on `known()` saved with columns a, b, c, y and f (the fold), and x <- as.matrix(d[1:3])."""

from dataclasses import replace

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from threadpoolctl import threadpool_limits

from sepsimart.python_assets.arrays import silent
from sepsimart.python_assets.imputation.variable import Variable
from sepsimart.python_assets.learners.lasso import select_predictors
from sepsimart.python_assets.learners.logistic import Logistic, elastic_net_path
from sepsimart.python_assets.learners.predictors import Inputs, Training
from sepsimart.python_assets.learners.regression import UNPENALISED, pool_regressions, variance_inflation
from sepsimart.python_assets.stats.logistic import standardise
from tests.support.tuning import tuned_on_folds


def training_of(x, y):
    variables = tuple(Variable(name, column.mean(), column.std()) for name, column in zip("abcd", x.T, strict=False))
    return Training(
        Inputs(variables, x), y.astype(float), np.arange(len(y)), np.arange(len(y)) % 5 + 1, np.ones(len(y))
    )


def known():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(300, 3))
    x[:, 1] = x[:, 1] * 10 + 5 * x[:, 0] + 50
    x[:, 2] = np.exp(x[:, 2] + x[:, 0] / 2)
    return training_of(x, rng.random(300) < 1 / (1 + np.exp(3 - x[:, 0] - 0.04 * x[:, 1])))


@pytest.mark.parametrize(
    ("l1_ratio", "penalty", "expected"),
    [
        # coef(glmnet(x, d$y, "binomial", alpha = l1_ratio, lambda = penalty, thresh = 1e-14))
        (1.0, 0.03, [-2.0537520238, 0.8031125166, 0.0242596404, 0.0253842635]),
        (0.5, 0.02, [-2.5684353640, 0.8257253634, 0.0328343624, 0.0610230257]),
        (0.0, 6.723, [-0.85689003192, 0.02914251931, 0.00190345637, 0.00669136443]),
        # coef(glm(y ~ a + b + c, binomial, d))
        (0.0, 0.0, [-2.8911113001, 0.9517085389, 0.0382482170, 0.0726757143]),
    ],
)
def test_the_elastic_net_equals_glmnet(l1_ratio, penalty, expected):
    fit = Logistic().fit(known(), {"l1_ratio": l1_ratio, "penalty": penalty}, 1)
    intercept = fit["baseline"] - np.dot(fit["coefficients"], fit["means"])
    assert [intercept, *fit["coefficients"]] == pytest.approx(expected, abs=2e-6)


def test_a_penalty_that_keeps_nothing_predicts_the_event_rate():
    training = known()
    log_odds = Logistic().log_odds(Logistic().fit(training, {"l1_ratio": 1.0, "penalty": 5.0}, 1), training.inputs)
    assert 1 / (1 + np.exp(-log_odds)) == pytest.approx(training.outcome.mean())


def test_the_lasso_chooses_the_penalty_that_glmnet_does():
    # m <- glmnet(x, d$y, "binomial")$lambda[1]
    # cv <- cv.glmnet(x, d$y, family = "binomial", foldid = d$f, lambda = m * 10^seq(0, -3, length = 50))
    # c(m, cv$lambda.min, min(cv$cvm) / 2); coef(cv, "lambda.min")
    training = known()
    selection = select_predictors(training, silent)
    chosen = selection.path.query("is_chosen").iloc[0]
    found = [selection.path["penalty"][0], chosen["penalty"], chosen["mean_log_loss"]]
    assert found == pytest.approx([0.20074028961, 0.00784280254, 0.52545556744], abs=1e-6)
    per_sd = selection.coefficients.query("step == @chosen.step")["coefficient"].to_numpy()
    assert per_sd / training.inputs.codes.std(axis=0) == pytest.approx([0.9084636, 0.0342448, 0.0595266], abs=2e-6)
    assert selection.path["predictors_kept"].iloc[[0, -1]].tolist() == [0, 3]


def test_variance_inflation_equals_rms():
    # rms::vif(glm(y ~ a + b + c, binomial, d))
    training = known()
    log_odds = Logistic().log_odds(Logistic().fit(training, UNPENALISED, 1), training.inputs)
    assert variance_inflation(training, log_odds)["vif"].tolist() == pytest.approx(
        [1.23407370, 1.11126354, 1.12150093], abs=1e-6
    )


def test_equal_imputations_pool_to_the_plain_fit():
    # coef(summary(glm(y ~ a + b + c, binomial, d)))
    pooled = pool_regressions([known(), known()]).coefficients
    assert pooled["coefficient"].tolist() == pytest.approx([0.9517085389, 0.0382482170, 0.0726757143], abs=1e-6)
    assert pooled["std_error"].tolist() == pytest.approx([0.1990521521, 0.0149824273, 0.0632436959], abs=1e-6)


def test_the_middle_imputation_is_nearest_the_pooled_fit():
    training = known()
    stretched = [replace(training.inputs, codes=training.inputs.codes * [factor, 1, 1]) for factor in (0.8, 1.3, 1)]
    assert pool_regressions(replace(training, inputs=inputs) for inputs in stretched).distances.argmin() == 2


@pytest.mark.filterwarnings("ignore")
def test_a_repeated_predictor_is_null_with_a_note():
    x, y = known().inputs.codes, known().outcome
    training = training_of(np.column_stack([x, 2 * x[:, 2]]), y)
    pooled = pool_regressions([training, training]).coefficients
    inflation = variance_inflation(training, np.zeros(len(y)))
    assert pooled["coefficient"].isna().tolist() == inflation["vif"].isna().tolist() == [False, False, True, True]
    assert pooled["note"].notna().tolist() == inflation["note"].notna().tolist() == [False, False, True, True]


def test_copies_of_a_patients_stay_do_not_shrink_the_pooled_standard_errors():
    # g <- glm(y ~ a + b + c, binomial, d); sqrt(diag(crossprod((model.matrix(g) * (d$y - fitted(g))) %*% vcov(g))))
    thrice = known().take(np.repeat(np.arange(300), 3))
    assert pool_regressions([thrice, thrice]).coefficients["std_error"].tolist() == pytest.approx(
        [0.18662384, 0.01480648, 0.05845487], abs=1e-6
    )


def weighted():
    """d$w in R."""
    training = known()
    return replace(training, censoring_weights=np.where(training.outcome == 1, 1 + np.arange(300) % 3 / 4, 2.5))


def test_a_weighted_fit_equals_glm_with_sandwich_errors():
    # g <- glm(y ~ a + b + c, quasibinomial, d, weights = w)
    # coef(g); sqrt(diag(sandwich::sandwich(g))); diag(solve(cov2cor(vcov(g)[-1, -1])))
    training = weighted()
    pooled = pool_regressions([training, training]).coefficients
    assert pooled["coefficient"].tolist() == pytest.approx([0.9567639594, 0.0338031972, 0.0767977939], abs=1e-6)
    assert pooled["std_error"].tolist() == pytest.approx([0.1956702495, 0.0147889200, 0.0622170280], abs=1e-6)
    log_odds = Logistic().log_odds(Logistic().fit(training, UNPENALISED, 1), training.inputs)
    inflation = variance_inflation(training, log_odds)["vif"]
    assert inflation.tolist() == pytest.approx([1.2692605638, 1.1437707591, 1.1235470193], abs=1e-6)


def test_whole_weights_choose_the_lasso_and_the_threshold_that_copies_of_the_stays_do():
    copies = np.where(known().outcome == 1, 1, 1 + np.arange(300) % 3)
    both = replace(known(), censoring_weights=copies.astype(float)), known().take(np.repeat(np.arange(300), copies))
    by_weight, by_copy = (select_predictors(training, silent) for training in both)
    assert_frame_equal(by_weight.path, by_copy.path, atol=1e-5)
    assert_frame_equal(by_weight.coefficients, by_copy.coefficients, atol=1e-5)
    thresholds = [tuned_on_folds(Logistic(), [UNPENALISED], training).threshold for training in both]
    assert thresholds[0] == pytest.approx(thresholds[1], abs=1e-5)


def collinear(noise, n_stays=2000):
    """Skewed columns, of which b is nearly a and d is nearly c, with weights. In R, x <- as.matrix(d[1:4])."""
    rng = np.random.default_rng(1)
    z = rng.normal(size=(n_stays, 2))
    x = np.exp(z.repeat(2, axis=1) + noise * rng.normal(size=(n_stays, 4))) * [11, 9, 120, 36]
    training = training_of(x, rng.random(n_stays) < 1 / (1 + np.exp(1.5 - z @ [0.8, -0.5])))
    return replace(training, censoring_weights=np.where(training.outcome == 1, 1, 1 + np.arange(n_stays) % 3 / 2))


@pytest.mark.parametrize(
    ("l1_ratio", "expected"),
    [
        # t(coef(glmnet(x, d$y, "binomial", d$w, alpha = l1_ratio, lambda = c(0.02, 1e-3, 1e-5), thresh = 1e-20)))
        (
            1.0,
            [
                [-1.67708655, 0, 0.02140359, 0, -0.00387517],
                [-1.56243385, -0.01027705, 0.04302178, 0, -0.00969021],
                [-1.5698133, -0.09228352, 0.14517244, 0.00558873, -0.02888251],
            ],
        ),
        (
            0.5,
            [
                [-1.63520336, 0.00481652, 0.01816386, -0.00075709, -0.00312345],
                [-1.56109226, -0.01876351, 0.05344903, 0, -0.00973328],
                [-1.56965541, -0.09152097, 0.14421557, 0.00546345, -0.0284568],
            ],
        ),
    ],
)
def test_a_weighted_path_on_collinear_columns_equals_glmnet(l1_ratio, expected):
    fits = elastic_net_path(collinear(noise=0.05), l1_ratio, [0.02, 1e-3, 1e-5])
    found = [[fit["baseline"] - np.dot(fit["coefficients"], fit["means"]), *fit["coefficients"]] for fit in fits]
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-6)
    assert np.array_equal(np.equal(found, 0), np.equal(expected, 0))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("noise", [1e-2, 1e-3, 1e-5, 0])
def test_the_lasso_is_at_its_optimum_however_alike_the_columns_are(noise):
    # There, no column's gradient exceeds the penalty, and that of each kept column equals it.
    training, penalty = collinear(noise), 1e-4
    fit = elastic_net_path(training, 1.0, [penalty])[0]
    residuals = training.outcome - 1 / (1 + np.exp(-Logistic().log_odds(fit, training.inputs)))
    gradient = (training.weights * residuals) @ standardise(training.inputs.codes, training.weights)[0] / len(residuals)
    signs = np.sign(fit["coefficients"])
    assert np.abs(gradient).max() < penalty + 1e-5
    assert gradient[signs != 0] == pytest.approx(penalty * signs[signs != 0], abs=1e-5)


def test_a_path_has_the_same_bits_on_any_number_of_threads():
    training, paths = collinear(noise=0.05, n_stays=20_000), []
    elastic_net_path(known(), 1.0, [0.01])  # loads the library, whose threads can then be set
    for n_threads in (1, 3):
        with threadpool_limits(n_threads, user_api="openmp"):
            paths.append(elastic_net_path(training, 0.5, [0.01, 0.001]))
    assert paths[0] == paths[1]
