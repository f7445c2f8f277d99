"""`longfic dh_relations VERB`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from longfic.cli import flags
from longfic.cli.printing import print_json, print_table
from longfic.progress import note
from longfic.wording import amount

if TYPE_CHECKING:
    from longfic.books.book import Book

app = typer.Typer()

CorpusFlag = Annotated[
    list[str] | None,
    Option("--books", help="Catalog ids, `sample`, or your own files and folders. Default: the classics corpus."),
]
NgramFlag = Annotated[bool, Option("--ngram", help="Join phrases first, as the n-gram configs need.")]


@app.command()
def train(
    out: Annotated[Path, Option(help="The folder for the vectors.")] = Path("longfic-vectors"),
    books: CorpusFlag = None,
    recipe: Annotated[
        list[str] | None,
        Option(help="w2v-default, w2v-ww12-300-ns, w2v-CBOW, fastText, GloVe or LexVec. Default: all six."),
    ] = None,
    ngram: NgramFlag = False,
    epochs: Annotated[int | None, Option(min=1, max=1000, help="Passes over the text. Default: each recipe's.")] = None,
    seed: Annotated[int, Option(min=0, max=2**32 - 1)] = 0,
    threads: Annotated[int, Option(min=1, max=256, help="More than one is faster, but not repeatable.")] = 1,
    as_json: flags.JsonFlag = False,
) -> None:
    """Train word vectors with the paper's preprocessing and recipes."""
    from dh_relations.training.folder import train_into
    from dh_relations.training.recipes import RECIPES, find_recipe

    names = [name for typed in recipe or () for name in typed.split(",")]
    recipes = list({each.name: each for each in map(find_recipe, names)}.values()) or RECIPES
    recipes = [replace(each, epochs=epochs or each.epochs) for each in recipes]
    records = []
    for record in train_into(out, _read_books(books), recipes, ngram=ngram, seed=seed, workers=threads):
        records.append(record)
        if len(records) < len(recipes):
            note(f"Wrote {out / record['file']}, {len(records)} of {len(recipes)}.")
    if as_json:
        return print_json({"trained": records})
    columns = ["file", "words", "vocabulary", "cpu_seconds"]
    print_table(f"Wrote {out}", columns, [[record[key] for key in columns] for record in records])
    note(f"Score one with: longfic run dh_relations --config CONFIG --model vectors:{out / records[0]['file']}")


@app.command()
def analyse(
    vectors: Annotated[list[Path], Argument(help="Files of vectors, or a folder that `train` wrote.")],
    config: Annotated[list[str] | None, Option(help="Default: classics_analogy and classics_doesnt_match.")] = None,
    books: flags.BooksFlag = None,
    option: flags.OptionsFlag = None,
    ignore_case: Annotated[bool, Option("--ignore-case", help="Match terms in any letter case.")] = False,
    cut_off: Annotated[int | None, Option(min=1, help="Use only so many of the vocabulary's first words.")] = None,
    allow_pickle: Annotated[
        bool, Option("--allow-pickle", help="Open gensim's own files, which can run code.")
    ] = False,
    as_json: flags.JsonFlag = False,
) -> None:
    """The paper's Tables 1 to 7 for any vectors, side by side: by section, level and frequency, and correlations."""
    from dh_relations.benchmark import BENCHMARK
    from dh_relations.side_by_side import analyse_vectors, print_analyses
    from longfic.runs.questions import open_questions

    names = [name for typed in config or ["classics_analogy,classics_doesnt_match"] for name in typed.split(",")]
    sets = [
        open_questions(BENCHMARK, name, "test", flags.read_books(books), flags.read_pairs(option)) for name in names
    ]
    analyses = analyse_vectors(vectors, sets, ignore_case=ignore_case, cut_off=cut_off, allow_pickle=allow_pickle)
    print_json({"analyses": analyses}) if as_json else print_analyses(analyses)


@app.command()
def questions(
    definitions: Annotated[Path, Argument(help="A definition file.")],
    seed: Annotated[int, Option(help="For the order of an item's four terms.")] = 0,
) -> None:
    """Print the questions that a definition file gives, in the format of the paper's files and of gensim."""
    from dh_relations.items import faults
    from dh_relations.sets.definitions import generate, read_definitions
    from dh_relations.sets.question_files import format_questions

    items = generate(read_definitions(definitions), seed)
    print("\n".join(format_questions(items)))
    if faulty := [(item, found) for item, found in zip(items, faults(items), strict=True) if found]:
        item, found = faulty[0]
        counted = amount(len(faulty), "question is", "questions are")
        note(f"{counted} faulty, such as `{' '.join(item.terms)}` in {item.section}: {found[0]}.")


@app.command()
def count(
    definitions: Annotated[list[Path], Argument(help="Definition files.")],
    books: CorpusFlag = None,
    ngram: NgramFlag = False,
) -> None:
    """Print how often the books use each term of a definition file, and name those too rare for a vector."""
    from dh_relations.corpus import MIN_COUNT, count_terms, read_corpus
    from dh_relations.sets.definitions import read_definitions

    terms = sorted({term for path in definitions for section in read_definitions(path) for term in section.terms})
    counts = count_terms(read_corpus(_read_books(books), ngram=ngram))
    print("\n".join(["term\tcount", *(f"{term}\t{counts[term]}" for term in terms)]))
    if rare := [term for term in terms if counts[term] < MIN_COUNT]:
        hint = " Phrases need --ngram." if not ngram and any("_" in term for term in rare) else ""
        note(f"Used under {MIN_COUNT} times, so without a vector: {', '.join(rare)}.{hint}")


def _read_books(typed: list[str] | None) -> list["Book"]:
    from dh_relations.kinds import CLASSICS
    from dh_relations.sets.sources import CLASSICS_BOOKS
    from longfic.books.selection import select

    names = flags.read_books(typed) or [CLASSICS]
    chosen = select([book for name in names for book in (CLASSICS_BOOKS if name == CLASSICS else [name])])
    return [book.read() for book in chosen]
