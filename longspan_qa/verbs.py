"""`longfic longspan_qa VERB`."""

import shlex
from collections import Counter
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from longfic.cli import flags
from longfic.cli.notes import resumable
from longfic.cli.printing import print_dry_runs, print_json, print_results, print_table
from longfic.errors import LongficError
from longfic.models.specs import ModelSettings, is_language_model
from longfic.progress import note
from longfic.wording import amount

app = Typer()

# The paper's three systems.
_CONTEXTS = ("none", "retrieve:4000", "full")
_ModelFlag = Annotated[str, Option("--model", help="hf:NAME_OR_PATH or openai:NAME.")]
_RunsArgument = Annotated[
    list[Path] | None,
    Argument(help="Runs, folders of runs, and your own answers (id, prediction).", show_default=str(flags.RUNS)),
]
_ConfigFlag = Annotated[str | None, Option("--config", help="Needed if the runs answer several configs.")]
_ReferenceFlag = Annotated[bool, Option(help="Show the reference answer.")]


def _print_records(title: str, records: list[dict[str, Any]]) -> None:
    print_table(title, [key.replace("_", " ") for key in records[0]], [list(each.values()) for each in records])


def _next(*words: object) -> None:
    note(f"Next: longfic longspan_qa {shlex.join(map(str, words))}")


@app.command()
def check(
    files: Annotated[
        list[str] | None, Argument(help="Question files, folders of them, or books. Default: the shipped questions.")
    ] = None,
    show: Annotated[bool, Option("--show", help="Print each question with its passages.")] = False,
) -> None:
    """Verify all that a program can about question files."""
    from longspan_qa.check import files_to_check, shown
    from longspan_qa.questions import check_questions, read_questions

    found, questions, problems = files_to_check(flags.read_books(files)), 0, 0
    for book, path in found:
        file, text = read_questions(path), book.read().text
        lines = [f"{path}: {problem}" for problem in check_questions(file.questions, text)]
        for line in (*(shown(file, text) if show else ()), *lines):
            print(line)
        if bare := sum(not question.cues for question in file.questions):
            lacking = amount(bare, "question has no cues, so it is", "questions have no cues, so they are")
            note(f"{path}: {lacking} not checked against the book.")
        questions, problems = questions + len(file.questions), problems + len(lines)
    summary = f"Files: {len(found):,}. Questions: {questions:,}. Problems: {problems:,}."
    if problems:
        raise LongficError(summary)
    print(summary)


@app.command()
@flags.with_model_settings
def generate(
    books: Annotated[list[str], Option("--books", help="Catalog ids, `sample`, or your own books or folders of them.")],
    model: _ModelFlag,
    context: Annotated[
        str, Option(help="As in `longfic run`. evidence:N is N tokens around mentions of the entity, first to last.")
    ] = "full",
    entities: Annotated[int, Option(min=1, help="So many of the most mentioned, with three questions each.")] = 10,
    answer_by: flags.AnswerByFlag = None,
    out: Annotated[Path, Option(help="The folder for question files and replies.")] = Path("longfic-questions"),
    dry_run: flags.DryRunFlag = False,
    as_json: flags.JsonFlag = False,
    *,
    settings: ModelSettings,
) -> None:
    """Stage 1: have a model write questions about a book's main entities."""
    from longfic.books.selection import select
    from longspan_qa.asking import open_model
    from longspan_qa.generating import Generation

    writer = open_model(model, settings, context, answer_by)
    work = [Generation(book, writer, entities, out) for book in select(flags.read_books(books) or ())]
    for each in work:
        each.check()
    with resumable(out):
        results = [each.dry_run() if dry_run else each.run() for each in work]
    if as_json:
        print_json({"books": results})
    elif dry_run:
        _print_records("To write the questions. Answering each twice costs up to twice as much again", results)
    else:
        rows = [
            {
                "book": r["book_id"],
                "asked": r["asked"],
                **r["dropped"],
                **{key: r[key] for key in ("unanswered", "kept")},
            }
            for r in results
        ]
        _print_records("Questions asked for, dropped and kept", rows)
    if not dry_run and not any(each["kept"] for each in results):
        raise LongficError(f"No question was kept. The replies are in {out}. Try a stronger model, or more --entities.")
    if not dry_run:
        _next("answer", "--questions", out, "--model", model)


@app.command()
@flags.with_model_settings
def answer(
    model: Annotated[list[str], Option(help="hf:NAME_OR_PATH, openai:NAME or a baseline. Repeatable.")],
    context: Annotated[
        list[str] | None, Option(help="As in `longfic run`. Repeatable.", show_default=", ".join(_CONTEXTS))
    ] = None,
    config: Annotated[str, Option(help="novels, novels-Rep, squality, fairytaleqa or narrativeqa.")] = "novels",
    books: flags.BooksFlag = None,
    questions: Annotated[Path | None, Option(help="A question file, or a folder that `generate` wrote.")] = None,
    split: flags.SplitFlag = "test",
    limit: flags.LimitFlag = None,
    option: flags.OptionsFlag = None,
    out: flags.OutFlag = None,
    dry_run: flags.DryRunFlag = False,
    yes: flags.YesFlag = False,
    as_json: flags.JsonFlag = False,
    jobs: flags.JobsFlag = None,
    cluster: flags.ClusterFlag = None,
    *,
    settings: ModelSettings,
) -> None:
    """Stage 2: answer with each model and context. Each is an ordinary run, and one system to judge."""
    from longfic.books.passages.context import read_policy
    from longfic.runs import running
    from longfic.runs.planning import confirm_cost
    from longfic.runs.questions import open_questions
    from longfic.runs.systems import Settings
    from longfic.workers import workers
    from longspan_qa.benchmark import BENCHMARK

    folder, policies = out or flags.RUNS, [read_policy(each) for each in context or _CONTEXTS]
    options = flags.read_pairs(option) | ({"questions": str(questions.resolve())} if questions else {})
    # A baseline reads the whole book, unless baselines alone are named and given a context.
    has_model = any(map(is_language_model, model))
    with workers(jobs, cluster), resumable(folder):
        asked = open_questions(BENCHMARK, config, split, flags.read_books(books), options, limit)
        systems = {}
        for name in model:
            is_given = is_language_model(name) or (context and not has_model)
            for each in [Settings(settings, policy) for policy in policies] if is_given else [Settings()]:
                system = running.open_system(name, asked, each)
                systems[name, system.context] = system
        if dry_run:
            costs = [running.dry_run(asked, system, folder) for system in systems.values()]
            if as_json:
                return print_json({"runs": [cost.to_dict() for cost in costs]})
            return print_dry_runs(costs, as_json=False)
        work = [(asked, system) for system in systems.values()]
        confirm_cost(work, folder, yes or flags.ask_to_go_on)
        print_results(running.run_systems(work, folder), as_json=as_json)
    if asked.task.config != "nocha":
        _next("judge", folder, "--model", "MODEL")


@app.command()
@flags.with_model_settings
def judge(
    model: _ModelFlag,
    runs: _RunsArgument = None,
    context: Annotated[str, Option(help="What the judge reads of the book, as in `longfic run`.")] = "full",
    reference: _ReferenceFlag = True,
    support: Annotated[bool, Option(help="Also judge each answer alone.")] = True,
    config: _ConfigFlag = None,
    limit: flags.LimitFlag = None,
    answer_by: flags.AnswerByFlag = None,
    out: Annotated[Path | None, Option(help="The folder for verdicts.", show_default="that of the runs")] = None,
    dry_run: flags.DryRunFlag = False,
    as_json: flags.JsonFlag = False,
    *,
    settings: ModelSettings,
) -> None:
    """Stage 3: have a model judge each answer alone, and each pair in both orders."""
    from longspan_qa.asking import open_model
    from longspan_qa.judging.answers import gather_answers
    from longspan_qa.judging.judge import Judging
    from longspan_qa.judging.records import verdict_of

    answers = gather_answers(runs or [flags.RUNS], config, limit)
    folder = out or (answers.runs[0].path or Path()).parent
    judging = Judging(answers, open_model(model, settings, context, answer_by), folder, reference, support)
    if dry_run:
        cost = judging.dry_run()
        return print_json(cost) if as_json else _print_records("Still to spend", [cost])
    with resumable(folder):
        records = judging.run()
    counts = Counter((record["kind"], verdict_of(record) or "unparseable") for record in records)
    kinds = {"pair": ("a", "b", "tie", "none"), "support": ("supported", "unsupported")}
    tally = {kind: {name: counts[kind, name] for name in (*names, "unparseable")} for kind, names in kinds.items()}
    if as_json:
        unanswered = judging.unanswered(records)
        print_json({"verdicts": str(judging.path), **tally, "unanswered": unanswered, "signature": judging.signature})
    else:
        for kind, title in (("pair", "Pairs, in both orders"), ("support", "Answers alone")):
            if any(tally[kind].values()):
                _print_records(title, [{"judge": judging.signature["model"], **tally[kind]}])
    _next("rank", folder)


@app.command()
def sheet(
    runs: _RunsArgument = None,
    out: Annotated[Path, Option(help="The sheet. Its key is written beside it.")] = Path("sheet.csv"),
    reference: _ReferenceFlag = True,
    config: _ConfigFlag = None,
    limit: flags.LimitFlag = None,
    seed: Annotated[int, Option(help="For the order of pairs and sides.")] = 0,
) -> None:
    """Write a blind CSV sheet for human raters. `rank` reads it when it comes back."""
    from longspan_qa.judging.answers import gather_answers
    from longspan_qa.judging.sheet import write_blind_sheet

    answers = gather_answers(runs or [flags.RUNS], config, limit)
    rows, key = write_blind_sheet(answers.questions, out, seed, reference=reference)
    print(f"{out} has {amount(rows, 'pair')}. Send each rater a copy, and keep {key} from them: it names the systems.")
    _next("rank", "FILLED.csv", "--key", key)


@app.command()
def rank(
    files: Annotated[
        list[Path] | None,
        Argument(
            help="Verdicts from `judge`, filled sheets, your own verdicts or ratings, or folders of them. "
            "`squality` and `llmfao` stand for those sets' human verdicts.",
            show_default=str(flags.RUNS),
        ),
    ] = None,
    by: Annotated[list[str] | None, Option(help="Rank by this judge alone, or by `people`. Repeatable.")] = None,
    key: Annotated[list[Path] | None, Option(help="A sheet's key.", show_default="beside it, or here")] = None,
    rounds: Annotated[int, Option(help="Bootstrap rounds for the leaderboard's intervals.")] = 1000,
    seed: Annotated[int, Option(help="For those rounds.")] = 0,
    title: Annotated[str, Option(help="For the table and the report.")] = "Side-by-side ranking",
    out: Annotated[Path | None, Option(help="Also write a JSON file, which `longfic report` reads.")] = None,
    as_json: flags.JsonFlag = False,
) -> None:
    """Stage 4: the leaderboard, each judge's biases, and kappa between judges and people."""
    from longspan_qa.ranking.leaderboard import leaderboard, write_ranking
    from longspan_qa.ranking.printing import print_ranking
    from longspan_qa.ranking.reading import read_verdicts

    ranking = leaderboard(read_verdicts(files or [flags.RUNS], key or ()), title, by or (), rounds, seed)
    if out:
        write_ranking(ranking, out)
    (print_json if as_json else print_ranking)(ranking)
    for warning in ranking["warnings"]:
        note(f"Warning: {warning}")
