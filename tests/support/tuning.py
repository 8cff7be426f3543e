"""One learner's grid search, from its folds to its final fit."""

from sepsimart.python_assets.arrays import silent
from sepsimart.python_assets.learners.tuning import Search, cross_validate, tune


def tuned_on_folds(learner, settings, training, criterion="log_loss"):
    search = Search(learner, settings)
    [out_of_fold] = cross_validate([search], training, 1, silent)
    return tune(search, out_of_fold, training, criterion, 1)
