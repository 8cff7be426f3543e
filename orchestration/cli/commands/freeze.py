"""Save the published release's fitted scorers as a model file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sepsimart.orchestration.cli.commands import add_out


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PATH", help="the model file to write, such as model.json")
    add_out(parser)


def run(arguments: Namespace) -> None:
    from sepsimart.orchestration.cli.terminal.progress import working
    from sepsimart.orchestration.releases.freezing import freeze
    from sepsimart.python_assets.study.frozen import private_file
    from sepsimart.python_assets.warehouse.workspace import WAREHOUSE

    file = arguments.path
    replaced = ", in place of the one that was there" if file.exists() else ""
    with working("Freezing the scorers"):
        model, left_out = freeze(arguments.out / WAREHOUSE, file)
    origin = model.origin
    size = f", and was fitted on {origin.n_stays:,} stays" if origin.n_stays else ""
    print(f"Model {origin.model_id} is in {file}{replaced}.")
    print(f"It is from release {origin.release_id}{size}.")
    print("Scorers:", ", ".join(entry.scorer for entry in model.scorers if entry.description.kind != "marker"))
    for scorer, reason in left_out.items():
        print(f"The scorer {scorer} is left out: {reason}.")
    if own := ", ".join(entry.scorer for entry in model.scorers if entry.recipe == "own"):
        print(f"The file holds no code. To score with {own}, a study must still name it under `scorers`.")
    print(f"To score with it, put it beside a study file and add:  model: {file.name}")
    print(f"{private_file(file).name} recognises its training stays. Keep it beside the model in your own hospital.")
    print("It is patient data: give other hospitals the model file alone.")
