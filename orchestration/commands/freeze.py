"""Save the published release's fitted scorers as a model file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sepsimart.orchestration.commands import add_out


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PATH", help="the model file to write, such as model.json")
    add_out(parser)


def run(arguments: Namespace) -> None:
    from sepsimart.orchestration.freezing import published_model
    from sepsimart.orchestration.workspace import WAREHOUSE
    from sepsimart.python_assets.frozen.file import write_model

    model, file = published_model(arguments.out / WAREHOUSE), arguments.path
    replaced = ", in place of the one that was there" if file.exists() else ""
    write_model(model, file)
    origin = model.origin
    print(f"Model {origin.model_id} is in {file}{replaced}.")
    print(f"It is from release {origin.release_id}, and was fitted on {origin.n_stays:,} stays.")
    print("Scorers:", ", ".join(row.scorer for row in model.tables.scorers if row.kind != "marker"))
    print(f"To score with it, put it beside a study file and add:  model: {file.name}")
