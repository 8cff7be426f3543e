"""A process that has explained a forest keeps nothing of its callers."""

import subprocess
import sys

PROGRAM = """
import gc, weakref
import numpy as np
from sepsimart.python_assets.scorers.baselines.forest import grow_forest

def explain():
    values = np.random.default_rng(0).random((30, 2))
    grow_forest(values, np.arange(30.0) % 2, np.arange(30), np.ones(30), 3, 0).shap_values(values)
    return weakref.ref(values)

values = explain()
gc.collect()
print(values() is None)
"""


def test_the_first_import_of_shap_holds_no_stays():
    """Fitted boosters that were held until the exit printed tracebacks there."""
    assert (
        subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, check=True).stdout == "True\n"
    )
