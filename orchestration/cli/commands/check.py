"""Read and gate a study's input; fit and publish nothing."""

from argparse import ArgumentParser, Namespace

from sepsimart.orchestration.cli.commands import add_out, add_study


def add_arguments(parser: ArgumentParser) -> None:
    add_study(parser)
    add_out(parser)


def run(arguments: Namespace) -> None:
    from sepsimart.orchestration.cli.terminal.input_report import print_input_report
    from sepsimart.orchestration.cli.terminal.progress import show_progress
    from sepsimart.orchestration.releases.draft import open_draft
    from sepsimart.python_assets.study_file import load_study

    study = load_study(arguments.study)
    with open_draft(study, arguments.out) as draft:
        with show_progress() as draft.progress:
            draft.progress("Starting dbt")
            from sepsimart.orchestration.definitions.checking import check_input

            check_input(draft)
        print_input_report(draft.database)
        if draft.failure:
            raise draft.failure
        if study.scenarios:
            from sepsimart.orchestration.cli.terminal.scenario_summary import print_scenarios
            from sepsimart.orchestration.scenarios.running import check_scenarios

            with show_progress() as draft.progress:
                scenarios = check_scenarios(draft)
            print_scenarios(scenarios)
    print("The input gate passes. Nothing was fitted or published.")
