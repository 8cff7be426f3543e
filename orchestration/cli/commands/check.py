"""Read and gate a study's input; fit and publish nothing."""

from argparse import ArgumentParser, Namespace

from sepsimart.orchestration.cli.commands import add_out, add_study


def add_arguments(parser: ArgumentParser) -> None:
    add_study(parser)
    add_out(parser)


def run(arguments: Namespace) -> None:
    from sepsimart.orchestration.cli.terminal.input_report import print_input_report
    from sepsimart.orchestration.cli.terminal.progress import show_progress
    from sepsimart.orchestration.definitions.refresh import open_build, run_job
    from sepsimart.python_assets.study_file import load_study

    study = load_study(arguments.study)
    with open_build(study, arguments.out) as build:
        with show_progress() as build.progress:
            run_job(build, up_to="input_checks")
        if build.count("input_checks"):
            print_input_report(build)
        if build.failure:
            raise build.failure
    print("The input gate passes. Nothing was fitted or published.")
