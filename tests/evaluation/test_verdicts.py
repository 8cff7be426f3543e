import pandas as pd

from sepsimart.python_assets.verdicts import differences_from, references, verdict_sentences


def test_a_pair_reads_the_same_from_its_other_side():
    pair = {"scorer_a": "a", "scorer_b": "b", "auroc_a": 0.8, "auroc_b": 0.7}
    test = {"auroc_difference": 0.1, "ci_low": 0.05, "ci_high": 0.15, "p_holm": 0.01}
    row = differences_from("a", pd.DataFrame([pair | test])).loc["b"]
    assert row[["auroc_a", "auroc_b", *test]].tolist() == [0.7, 0.8, -0.1, -0.15, -0.05, 0.01]


def aurocs_of(estimates):
    rows = pd.DataFrame({"scorer": list(estimates), "estimate": list(estimates.values())})
    kinds = (
        rows["scorer"]
        .str.extract("(marker|comparator):")[0]
        .fillna("index")
        .mask(rows["scorer"] == "sirs", "comparator")
    )
    return rows.assign(kind=kinds, label=rows["scorer"].str.split(":").str[-1])


def test_the_scores_to_beat_are_sofa_the_studys_own_and_the_number_of_readings():
    others = {"bei": 0.7, "comparator:n_readings": 0.9, "marker:gcs": 0.8}
    own = {"marker:sofa": 0.6, "comparator:saps": 0.65, "sirs": 0.7}
    assert references(aurocs_of(others | own)) == ["comparator:saps", "marker:sofa", "comparator:n_readings"]
    assert references(aurocs_of(others | {"sirs": 0.5})) == ["sirs", "comparator:n_readings"]
    assert references(aurocs_of(others)) == ["marker:gcs", "comparator:n_readings"]


def test_a_score_that_may_be_guessing_beats_nothing():
    aurocs = aurocs_of({"bei": 0.65, "comparator:saps": 0.35})
    pair = {"scorer_a": "bei", "scorer_b": "comparator:saps", "auroc_a": 0.65, "auroc_b": 0.35}
    comparisons = pd.DataFrame([pair | {"auroc_difference": 0.3, "ci_low": 0.1, "ci_high": 0.5, "p_holm": 0.01}])
    for is_proven in (True, False):
        chance_tests = pd.DataFrame({"scorer": ["bei"], "beats_chance": is_proven})
        sentences = verdict_sentences(aurocs, comparisons, chance_tests)
        assert [sentence.startswith("Better than") for sentence in sentences] == [is_proven] * 2
