"""`longfic gandalf VERB`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from longfic.cli import flags
from longfic.cli.printing import percent, print_json, print_results, print_table
from longfic.errors import LongficError
from longfic.models.specs import ModelSettings
from longfic.progress import note
from longfic.wording import amount

app = typer.Typer()


@app.command()
def check(
    casts: Annotated[
        list[str] | None,
        typer.Argument(help="Cast files, folders of them or catalog ids. Default: every shipped cast."),
    ] = None,
    show: Annotated[bool, typer.Option("--show", help="Print each description and each fact's passage.")] = False,
    jobs: flags.JobsFlag = None,
) -> None:
    """Verify all that a program can about casts."""
    from functools import partial

    from gandalf.check import review
    from longfic.books.catalog import CASTS
    from longfic.books.characters.wordnet import HOW_TO_GET, ordinary_words
    from longfic.books.selection import select
    from longfic.progress import progress
    from longfic.workers import spread, workers

    books = select(flags.read_books(casts) or ["sample", *(path.stem for path in CASTS.glob("*.toml"))])
    if ordinary_words() is None:
        note(f"WordNet is not installed, so terms are not checked against it: {HOW_TO_GET}.")
    problems = descriptions = 0
    with workers(jobs), progress("Checking", len(books), unit="book") as advance:
        for _, found in spread(partial(review, show=show), books):
            for line in (*found.shown, *found.problems, *found.remarks):
                print(line)
            problems, descriptions = problems + len(found.problems), descriptions + found.descriptions
            advance(1)
    _conclude(f"Casts: {len(books):,}. Descriptions: {descriptions:,}.", problems)


@app.command()
def replay(
    config: Annotated[str, typer.Option(help="Desc2Name-Swap or Standard.")] = "Desc2Name-Swap",
    books: flags.BooksFlag = None,
    seed: flags.SeedFlag = 0,
    jobs: flags.JobsFlag = None,
) -> None:
    """Verify every swap question from its published text alone."""
    from gandalf.builder import Gandalf
    from gandalf.swaps.replay import row_problems
    from longfic.registry import pick
    from longfic.workers import workers

    builder = Gandalf(
        pick("config with swaps", config, ("Desc2Name-Swap", "Standard")), flags.read_books(books), seed=seed
    )
    texts, questions, problems = builder.texts, 0, 0
    assert texts is not None
    with workers(jobs):
        for row in (row for split in builder.spec.splits if "level" not in split for row in builder.rows(split)):
            questions += 1
            for problem in row_problems(row, row.get("context") or texts[row["book_id"]]):
                problems += 1
                print(f"{row['id']}: {problem}")
    _conclude(f"Questions: {questions:,}.", problems)


def _conclude(checked: str, problems: int) -> None:
    if problems:
        raise LongficError(f"{checked} Problems: {problems:,}.")
    print(f"{checked} Problems: 0.")


@app.command()
def survivors(books: flags.BooksFlag = None, seed: flags.SeedFlag = 0, as_json: flags.JsonFlag = False) -> None:
    """List the names that renaming leaves in a book: the cast's own, and the most frequent others."""
    from gandalf.builder import shipped_books
    from longfic.books.renaming.survivors import left_in
    from longfic.books.selection import select

    chosen = select(named) if (named := flags.read_books(books)) else shipped_books()
    if as_json:
        return print_json({book.id: left_in(book, seed).survivors for book in chosen})
    for book in chosen:
        print(left_in(book, seed))


@app.command()
def audit(
    out: Annotated[Path, typer.Option(help="The CSV sheet to write.")],
    books: flags.BooksFlag = None,
    size: Annotated[int, typer.Option(min=1, help="Descriptions in the sample, as many from each level.")] = 400,
    seed: flags.SeedFlag = 0,
) -> None:
    """Write a random sample of descriptions with their passages, for a second reader."""
    from gandalf.sheet import write_audit

    written = write_audit(out, flags.read_books(books), size, seed)
    print(f"Wrote {amount(written, 'description')} to {out}.")


@app.command()
def audited(sheet: Annotated[Path, typer.Argument(help="A sheet from `audit`, filled in.")]) -> None:
    """Print the pass rate of an audit sheet, by level and by kind of fault."""
    from gandalf.sheet import read_audit

    rates = read_audit(sheet)
    rows = [
        [each.name, each.passed, each.size, *map(percent, (each.passed / each.size, *each.interval))] for each in rates
    ]
    print_table("Descriptions that pass", ["", "pass", "of", "per cent", "95% CI from", "to"], rows)


@app.command()
@flags.with_model_settings
def leakage(
    model: Annotated[str, typer.Option(help="hf:NAME_OR_PATH, openai:NAME or a baseline.")],
    context: flags.ContextFlag = "full",
    config: Annotated[str, typer.Option(help="Desc2Name or Name2Desc.")] = "Desc2Name",
    books: flags.BooksFlag = None,
    limit: flags.LimitFlag = None,
    seed: Annotated[int | None, typer.Option(help="For the new names. Default: a fresh one, kept in --out.")] = None,
    answer_by: flags.AnswerByFlag = None,
    out: flags.OutFlag = None,
    yes: flags.YesFlag = False,
    as_json: flags.JsonFlag = False,
    jobs: flags.JobsFlag = None,
    cluster: flags.ClusterFlag = None,
    *,
    settings: ModelSettings,
) -> None:
    """Tell memory from reading: the same questions under old and new names, with and without the book."""
    from gandalf.leakage import fresh_seed, measure_leakage
    from longfic.books.passages.context import read_policy
    from longfic.cli.compare import print_gaps
    from longfic.runs.systems import Settings
    from longfic.workers import workers

    folder = out or flags.RUNS
    asked = Settings(settings, read_policy(context or ""), answer_by, fresh_seed(folder) if seed is None else seed)
    with workers(jobs, cluster):
        found = measure_leakage(model, config, flags.read_books(books), limit, asked, folder, yes or flags.ask_to_go_on)
    if as_json:
        gaps = {name: [gap.to_dict() for gap in each] for name, each in found.gaps.items()}
        return print_json({"seed": asked.seed, "runs": [run.to_dict() for run in found.runs], "gaps": gaps})
    print_results(found.runs, as_json=False)
    print()
    for name, each in found.gaps.items():
        print_gaps(name, each)


@flags.with_model_settings
def cast(
    book: Annotated[str, typer.Argument(help="A text, Markdown, HTML or EPUB file, or a catalog id.")],
    model: Annotated[str | None, typer.Option(help="hf:NAME_OR_PATH or openai:NAME, to draft descriptions.")] = None,
    characters: Annotated[int, typer.Option(min=1, max=1000, help="Keep so many, the most often named.")] = 60,
    out: Annotated[Path | None, typer.Option(help="Write this new file. Default: print the draft.")] = None,
    encoding: flags.EncodingFlag = None,
    *,
    settings: ModelSettings,
) -> None:
    """Draft a cast for a book of your own: characters, aliases, genders, name terms and places."""
    from dataclasses import replace

    from gandalf.describing import add_descriptions
    from longfic.books.characters.drafting import draft_cast, draft_text
    from longfic.books.characters.revising.found import find_for_draft
    from longfic.books.characters.wordnet import ordinary_words
    from longfic.books.reading.language import require_names
    from longfic.books.reading.opening import read_book
    from longfic.files.writing import refuse_overwriting, write_text
    from longfic.runs.language import LanguageSystem
    from longfic.runs.systems import Settings

    if out:
        refuse_overwriting(out)
    generator = LanguageSystem.of(model, Settings(settings)) if model else None
    if generator is None:
        settings.given("none")
    text = read_book(book, encoding=encoding)
    require_names(text)
    if encoding:
        note("For the benchmarks to read the book so too, run `longfic book` once with --encoding and --save.")
    found = find_for_draft(text)
    people = found.people
    if not people:
        raise LongficError(f"No named characters were found in {book}.")
    kept = f", and kept the {characters:,} most often named" if characters < len(people) else ""
    note(f"Found {amount(len(people), 'character')}{kept}.")
    draft = draft_cast(text, found, characters, ordinary_words() or ())
    if generator:
        described, outcomes = add_descriptions(draft.cast, text.text, generator)
        draft = replace(draft, cast=described)
        note(f"The model's descriptions: {', '.join(f'{kind} {count}' for kind, count in outcomes.most_common())}.")
        if any(each.facts for each in described.characters.values()):
            note("A program cannot tell whether those kept are true: `longfic gandalf check --show` prints them.")
        else:
            note("No description was kept, so the draft has only names. Try a stronger model.")
    file = Path(book).expanduser().resolve()
    if out and file.parent == out.resolve().parent:
        file = Path(file.name)
    written = draft_text(draft, file.as_posix() if Path(book).expanduser().is_file() else text.id)
    if out:
        write_text(out, written)
    else:
        sys.stdout.buffer.write(written.encode())
