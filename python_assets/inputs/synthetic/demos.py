"""Writes a demo's synthetic cohort and its study file."""

from importlib.resources import files
from pathlib import Path

from sepsimart.python_assets.inputs.synthetic.admission import admission_cohort
from sepsimart.python_assets.inputs.synthetic.hourly import hourly_cohort
from sepsimart.python_assets.inputs.synthetic.index_cohort import index_cohort
from sepsimart.python_assets.inputs.synthetic.records import write_records

COHORTS = {"index": index_cohort, "admission": admission_cohort}


def demo_template(demo: str) -> Path:
    return Path(str(files("sepsimart.python_assets.inputs.synthetic") / f"{demo}.yml"))


def write_demo(demo: str, folder: Path) -> Path:
    """Return the study file. Files that are there already stay, since the user may have edited them."""
    folder.mkdir(parents=True, exist_ok=True)
    stays, study = folder / "synthetic_stays.csv", folder / "study.yml"
    if demo == "records":
        if not (records := folder / "synthetic_records").exists():
            write_records(unfinished := folder / "unfinished")
            unfinished.rename(records)
    elif demo == "course":
        for path, table in zip((stays, folder / "synthetic_readings.csv"), hourly_cohort(), strict=True):
            if not path.exists():
                table.to_csv(path, index=False)
    elif not stays.exists():
        COHORTS[demo]().to_csv(stays, index=False)
    if not study.exists():
        study.write_bytes(demo_template(demo).read_bytes())
    return study
