"""`longfic run`."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from longfic.cli import flags
from longfic.cli.printing import print_json, print_runs, print_table
from longfic.errors import LongficError
from longfic.models.specs import ModelSettings
from longfic.progress import note
from longfic.registry import Benchmark, benchmarks, find_benchmark

if TYPE_CHECKING:
    from longfic.runs.questions import Questions
    from longfic.runs.systems import Settings, System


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
    model_option: Annotated[list[str] | None, Option(help="NAME=VALUE, for vectors: and the like.")] = None,
    out: flags.OutFlag = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Print requests and tokens, and spend nothing.")] = False,
    as_json: flags.JsonFlag = False,
    jobs: flags.JobsFlag = 1,
    cluster: flags.ClusterFlag = None,
    *,
    settings: ModelSettings,
) -> None:
    """Score a model. Predictions are kept as they are made, and the same command resumes."""
    from longfic.books.passages.context import read_policy
    from longfic.runs import running
    from longfic.runs.systems import Settings
    from longfic.workers import workers

    is_demo = benchmark is None and not (model or books or out)
    if benchmark is None and (config or option):
        raise LongficError(f"--config and --option need a benchmark: {', '.join(benchmarks())}.")
    policy = read_policy(context) if context is not None else None
    how = Settings(settings, policy, answer_by, seed, flags.read_pairs(model_option))
    options = {"seed": seed, **flags.read_pairs(option)}
    with ExitStack() as stack:
        stack.enter_context(workers(jobs, cluster))
        folder = Path(stack.enter_context(TemporaryDirectory())) if is_demo else out or flags.RUNS
        if benchmark is None:
            sets = _every_benchmark(flags.read_books(books) or ["sample"], split, options, limit)
        else:
            sets = _question_sets(
                find_benchmark(benchmark), config or (), flags.read_books(books), split, options, limit
            )
        work = [(questions, system) for questions in sets for system in _systems(questions, model, how)]
        if not work:
            raise LongficError("No benchmark has questions for these books.")
        if dry_run:
            return _print_costs([running.dry_run(*each, folder) for each in work], as_json)
        try:
            runs = running.run_all(work, folder)
        except KeyboardInterrupt:
            note(f"Stopped. The predictions so far are in {folder}, and the same command resumes.")
            raise SystemExit(130) from None
        print_runs([each.unstored() for each in runs] if is_demo else runs, as_json=as_json, signatures=not is_demo)
    note(_NEXT if is_demo else f"Predictions are in {folder}.")


_NEXT = "These are the baselines on the built-in story. For real novels: longfic run gandalf --model tfidf --books 1342"


def _every_benchmark(books: list[str], split: str, options: dict[str, Any], limit: int | None) -> Iterator["Questions"]:
    from longfic.data.builder import NoRows

    for benchmark in benchmarks().values():
        try:
            if demo := benchmark.task_class.DEMO:
                yield from _question_sets(benchmark, demo, books, split, options, limit)
        except NoRows as error:
            note(f"{benchmark.name} is left out. {error}")


def _question_sets(
    benchmark: Benchmark,
    named: Sequence[str],
    books: list[str] | None,
    split: str,
    options: dict[str, Any],
    limit: int | None,
) -> Iterator["Questions"]:
    from longfic.data.builder import NoRows
    from longfic.data.configs import choose_configs, share_options
    from longfic.runs.questions import open_questions

    builder = benchmark.builder_class
    configs = choose_configs(builder, named, has_books=books is not None)
    if not named:
        configs = [name for name in configs if "id" in builder.CONFIGS[name].features]
        configs = [name for name in configs if split.lower() in builder.CONFIGS[name].splits] or configs
    empty = []
    for name, share in share_options(builder, configs, options).items():
        try:
            yield open_questions(benchmark, name, split, books, share, limit)
        except NoRows as error:
            empty.append(error)
    if empty and len(empty) == len(configs):
        raise empty[0]
    for message in dict.fromkeys(map(str, empty)):
        note(message)


def _systems(questions: "Questions", models: Sequence[str] | None, how: "Settings") -> list["System"]:
    from longfic.runs.running import open_system

    names = models or [name for name, baseline in questions.task.baselines.items() if baseline.in_demo]
    return [open_system(name, questions.task, how) for name in dict.fromkeys(names)]


def _print_costs(costs: Sequence[dict[str, Any]], as_json: bool) -> None:
    if as_json:
        return print_json(costs[0] if len(costs) == 1 else {"runs": costs})
    columns = [key for key in costs[0] if key != "benchmark"]
    rows = [[cost[key] for key in columns] for cost in costs]
    print_table("Still to spend", [key.replace("_", " ") for key in columns], rows, text_columns=3)
    print("Distinct tokens count a shared context once, as a prefix cache does. Output tokens are an upper limit.")
