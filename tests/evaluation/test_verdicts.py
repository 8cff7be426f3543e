import pandas as pd

from sepsimart.python_assets.verdicts import differences_from


def test_a_pair_reads_the_same_from_its_other_side():
    pair = {"scorer_a": "a", "scorer_b": "b", "auroc_a": 0.8, "auroc_b": 0.7}
    test = {"auroc_difference": 0.1, "ci_low": 0.05, "ci_high": 0.15, "p_holm": 0.01}
    row = differences_from("a", pd.DataFrame([pair | test])).loc["b"]
    assert row[["auroc_a", "auroc_b", *test]].tolist() == [0.7, 0.8, -0.1, -0.15, -0.05, 0.01]
