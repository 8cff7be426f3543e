"""Writes stays.csv beside the challenge's folder of files: a row per stay, with whether it was ever labelled septic."""

from pathlib import Path

import pandas as pd

folder = Path(__file__).parent / "data" / "physionet2019"
stays = [
    {"patient": file.stem, "sepsis": pd.read_csv(file, sep="|", usecols=["SepsisLabel"])["SepsisLabel"].max()}
    for file in sorted((folder / "training_setA").glob("*.psv"))
]
pd.DataFrame(stays).to_csv(folder / "stays.csv", index=False)
