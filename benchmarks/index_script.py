"""What a user would write for the index alone: DuckDB takes the worst values, and NumPy fits five folds.

It takes sepsimart's markers and folds, so that the two can be compared exactly.
"""

import sys
from pathlib import Path

import duckdb
import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

Floats = NDArray[np.float64]

WORST_VALUES = """
    select stay, column_number, if(direction = 'low_is_bad', min(value), max(value)) as worst
    from read_parquet(? || '/readings-*.parquet') join markers on code = marker
    where hours >= 0 and hours < 24 and value between plausible_low and plausible_high
    group by stay, column_number, direction
"""
STAYS = """
    select stay, status = 'dead' as died, fold
    from read_parquet(? || '/stays-*.parquet') join folds on stay = stay_id::bigint
    order by stay
"""


def energies(values: Floats, training: Floats, high_is_bad: NDArray[np.bool_]) -> Floats:
    low, high = np.log10(np.nanmin(training, axis=0) + 1), np.log10(np.nanmax(training, axis=0) + 1)
    return np.asarray(np.abs(((np.log10(values + 1) - low) / (high - low)).clip(0, 1) - high_is_bad))


def weight(energy: Floats, died: NDArray[np.bool_]) -> float:
    ranks, died = rankdata(energy[~np.isnan(energy)]), died[~np.isnan(energy)]
    fifths = (5 * (2 * ranks - 1) // (2 * len(ranks))).astype(int)
    joint = np.bincount(2 * fifths + died, minlength=10).reshape(5, 2) / len(ranks)
    seen, expected = joint > 0, np.outer(joint.sum(axis=1), joint.sum(axis=0))
    nats, rho = np.sum(joint[seen] * np.log(joint[seen] / expected[seen])), np.corrcoef(ranks, died)[0, 1]
    return float(np.cbrt((nats / np.log(2) + 1e-6) * (nats + 1e-6) * (abs(rho) + 1e-6)))


def main(folder: Path) -> None:
    database = duckdb.connect()
    for table in ("markers", "folds"):
        database.read_parquet(str(folder / f"{table}.parquet")).create_view(table)
    high_is_bad = database.sql("select direction = 'high_is_bad' as high from markers").fetchnumpy()["high"]
    cells, stays = (database.execute(query, [str(folder)]).fetchnumpy() for query in (WORST_VALUES, STAYS))
    values = np.full((cells["stay"].max() + 1, len(high_is_bad)), np.nan)
    values[cells["stay"], cells["column_number"]] = cells["worst"]
    values, bei = values[stays["stay"]], np.empty(len(stays["stay"]))
    for fold in range(1, 6):
        held_out = stays["fold"] == fold
        energy = energies(values, values[~held_out], np.asarray(high_is_bad))
        weights = np.array([weight(column, np.asarray(stays["died"][~held_out])) for column in energy[~held_out].T])
        bei[held_out] = np.nan_to_num(energy[held_out]) @ weights / (~np.isnan(energy[held_out]) @ weights)
    np.save(folder / "bei.npy", bei)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
