"""Every command and dashboard page, on synthetic studies of several shapes. BENCHMARK_SHAPES can name some of them."""

import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
import pandas as pd
import yaml

from benchmarks.timing import SEPSIMART, timed
from sepsimart import Warehouse
from sepsimart.dashboard.sections.pages import pages
from sepsimart.python_assets.display.blocks import Choices, Figure
from sepsimart.python_assets.display.charts.style import specification
from sepsimart.python_assets.display.release import whole_release
from sepsimart.python_assets.warehouse.connection import open_warehouse

FROM_PYTHON = "import sys, sepsimart; sepsimart.run(*sys.argv[1:])"
IN_DAGSTER = (
    "import sys, sepsimart; sepsimart.dagster_definitions(*sys.argv[1:]).resolve_job_def('refresh_synthetic')"
    ".execute_in_process(run_config={'loggers': {'console': {'config': {'log_level': 'ERROR'}}}})"
)


def write_study(
    folder: Path, n_stays: int, n_markers: int = 12, event_rate: float = 0.2, per_patient: int = 1, suffix: str = "csv"
) -> Path:
    rng = np.random.default_rng(n_stays + n_markers)
    died = rng.random(n_stays) < event_rate
    values = rng.lognormal(1 + died[:, None] * rng.uniform(0, 0.3, n_markers), 0.5, (n_stays, n_markers)).round(2)
    values[rng.random(values.shape) < 0.1] = np.nan
    stays = pd.DataFrame(values).add_prefix("protein_")
    markers = {name: {"column": name, "direction": "high_is_bad"} for name in stays}
    stays = stays.assign(stay_id=stays.index, patient_id=stays.index // per_patient, died=died.astype(int))
    folder.mkdir()
    (stays.to_csv if suffix == "csv" else stays.to_excel)(folder / f"stays.{suffix}", index=False)
    study = {
        "name": "synthetic",
        "stays": {"path": f"stays.{suffix}", "id": "stay_id", "patient": "patient_id"},
        "outcome": {"column": "died", "positive": [1], "negative": [0]},
        "markers": markers,
    }
    (folder / "study.yml").write_text(yaml.safe_dump(study))
    return folder / "study.yml"


SHAPES: dict[str, Callable[[Path], Path]] = {
    "small": partial(write_study, n_stays=300),
    "wide": partial(write_study, n_stays=3000, n_markers=200),
    "rare": partial(write_study, n_stays=20_000, event_rate=0.002),
    "repeated": partial(write_study, n_stays=20_000, per_patient=40),
    "excel": partial(write_study, n_stays=20_000, suffix="xlsx"),
    "large": partial(write_study, n_stays=200_000),
}


def main() -> None:
    seconds = {}
    for shape in os.environ.get("BENCHMARK_SHAPES", "").split() or SHAPES:
        with TemporaryDirectory() as scratch:
            seconds[shape] = dict(_timings(SHAPES[shape](Path(scratch) / "study")))
        print(shape, {name: round(each, 1) for name, each in seconds[shape].items()}, flush=True)
    print(pd.DataFrame(seconds).round(1).to_string(), "\nSeconds. The three ways to run give the same metrics.")


def _timings(study: Path) -> Iterator[tuple[str, float]]:
    folder = study.parent
    out, of_python, of_dagster = folder / "out", folder / "python", folder / "dagster"
    command = partial(timed, SEPSIMART)
    yield "init", command("init", next(folder.glob("stays.*")), "--to", folder / "draft.yml").seconds
    yield "check", command("check", study, "--out", out).seconds
    yield "run", command("run", study, "--out", out).seconds
    yield "sepsimart.run", timed(sys.executable, "-c", FROM_PYTHON, study, of_python).seconds
    yield "Dagster's job", timed(sys.executable, "-c", IN_DAGSTER, study, of_dagster).seconds
    for other in (of_python, of_dagster):
        pd.testing.assert_frame_equal(*(Warehouse(each).sql("from metrics order by all") for each in (out, other)))
    yield "run, unchanged", command("run", study, "--out", out).seconds
    study.write_text(study.read_text() + "labels: {protein_0: First}\n")
    for name, arguments in {
        "run, with a new label": ("run", study),
        "sql": ("sql", "from leaderboard"),
        "freeze": ("freeze", folder / "model.json"),
        "report": ("report", folder / "report.html"),
        "figures": ("figures", folder / "figures"),
        "export to Parquet": ("export", folder / "tables"),
        "export to Excel, shareable": ("export", folder / "tables.xlsx", "--shareable"),
        "docs": ("docs", folder / "site"),
    }.items():
        yield name, command(*arguments, "--out", out).seconds
    yield "compare", command("compare", out, of_python).seconds
    yield "slowest dashboard page", max(_page_seconds(out))


def _page_seconds(out: Path) -> Iterator[float]:
    """The server's share: each page's queries, and the specifications of its charts."""
    for page in pages().values():
        start = perf_counter()
        with open_warehouse(out / "warehouse.duckdb") as connection:
            for block in page(whole_release(connection), Choices()):
                if isinstance(block, Figure) and block.chart is not None:
                    specification(block.chart)
        yield perf_counter() - start
