"""`longfic run`."""

from typing import Annotated

from typer import Argument, Option

import longfic
from longfic.cli import flags
from longfic.cli.demo import print_demo
from longfic.cli.notes import resumable
from longfic.cli.printing import print_dry_runs, print_results
from longfic.models.specs import ModelSettings
from longfic.progress import note


@flags.with_model_settings
def run(
    benchmark: Annotated[str | None, Argument(help="Leave it out to try them all on the built-in story.")] = None,
    config: flags.ConfigsFlag = None,
    model: Annotated[
        list[str] | None,
        Option(help="A baseline's name, hf:NAME_OR_PATH, openai:NAME or vectors:PATH. Default: the baselines."),
    ] = None,
    books: flags.BooksFlag = None,
    context: flags.ContextFlag = None,
    split: flags.SplitFlag = "test",
    limit: flags.LimitFlag = None,
    seed: flags.SeedFlag = 0,
    option: flags.OptionsFlag = None,
    answer_by: flags.AnswerByFlag = None,
    model_option: flags.ModelOptionsFlag = None,
    out: flags.OutFlag = None,
    fit: Annotated[bool, Option("--fit", help="Keep only the books that fit the model's window.")] = False,
    dry_run: flags.DryRunFlag = False,
    yes: flags.YesFlag = False,
    as_json: flags.JsonFlag = False,
    jobs: flags.JobsFlag = None,
    cluster: flags.ClusterFlag = None,
    *,
    settings: ModelSettings,
) -> None:
    """Score a model. Predictions are kept as they are made, and the same command resumes."""
    is_demo = benchmark is None and not (model or books)
    folder = out if is_demo else out or flags.RUNS
    with resumable(folder):
        results = longfic.run_all(
            benchmark,
            config,
            model=model,
            books=flags.read_books(books),
            context=context,
            split=split,
            limit=limit,
            seed=seed,
            option=flags.read_pairs(option),
            answer_by=answer_by,
            model_option=flags.read_pairs(model_option),
            out=folder,
            fit=fit,
            dry_run=dry_run,
            yes=yes or flags.ask_to_go_on,
            jobs=jobs,
            cluster=cluster,
            **vars(settings),
        )
    if dry_run:
        return print_dry_runs(results, as_json=as_json)
    if is_demo and not as_json:
        print_demo(results)
    else:
        print_results(results, as_json=as_json)
    if folder:
        note(f"Predictions are in {folder}.")
