"""One book's rows for the paper's four configs, and its text."""

from collections.abc import Callable
from operator import itemgetter
from pathlib import Path

from gandalf.check import asked_descriptions, fatal_problems, missing_evidence, thin_levels
from gandalf.descriptions import describe, passages
from gandalf.evidence import Evidence
from gandalf.questions import description_to_name, name_to_description
from longfic.books.book import Book, Span
from longfic.books.catalog import catalog
from longfic.books.characters.casts import read_cast
from longfic.books.renaming.renamed import rename_book
from longfic.books.renaming.survivors import survivors
from longfic.books.selection import Chosen
from longfic.data.builder import cast_of
from longfic.data.parts import Row, Tables
from longfic.errors import LongficError
from longfic.models.tokens import EstimatedTokens
from longfic.progress import note

# The seed, the value of the option `gender`, and the user's list of names.
Renaming = tuple[int, str, Path | None]


def text_tables(chosen: Chosen, split: str) -> Tables:
    book = chosen.read()
    return {("books", split): [{"book_id": book.id, "title": book.title, "text": book.text}]}


def plain_tables(chosen: Chosen, split: str, negate: bool) -> Tables:
    book, evidence = open_book(chosen)
    about = book_columns(chosen, evidence, "books", book.text)
    return _question_tables("", split, about, evidence, negate, str, lambda span: span)


def renamed_text_tables(chosen: Chosen, split: str, renaming: Renaming) -> Tables:
    cast = read_cast(cast_of(chosen))
    renamed = rename_book(chosen.read(), cast, *renaming)
    left = survivors(cast, renamed.text, renamed.table.values())
    row = {
        "book_id": chosen.id,
        "title": renamed.title,
        "text": renamed.text,
        "renaming": [{"old": old, "new": new} for old, new in renamed.table.items()],
        "survivors": [{"name": name, "count": count} for name, count in left.items()],
    }
    return {("books-Rep", split): [row]}


def renamed_tables(chosen: Chosen, split: str, renaming: Renaming, negate: bool) -> Tables:
    book, evidence = open_book(chosen)
    renamed = rename_book(book, evidence.cast, *renaming)
    about = book_columns(chosen, evidence, "books-Rep", renamed.text)
    return _question_tables("-Rep", split, about, evidence, negate, renamed.label, renamed.move)


def open_book(chosen: Chosen) -> tuple[Book, Evidence]:
    """The book and its cast's evidence. A cast that would give a wrong question is refused."""
    book = chosen.read()
    evidence = Evidence(read_cast(cast_of(chosen)), book.text)
    if problems := [*fatal_problems(evidence.cast), *missing_evidence(evidence)]:
        more = f" `longfic gandalf check` lists {len(problems) - 1} more." if problems[1:] else ""
        raise LongficError(f"{chosen.cast}: {problems[0]}.{more}")
    return book, evidence


def book_columns(chosen: Chosen, evidence: Evidence, texts: str, text: str) -> Row:
    """The columns that all of a book's questions share."""
    return {
        "book_id": chosen.id,
        "label_source": evidence.cast.label_source,
        "well_known": chosen.is_well_known,
        "book_tokens": EstimatedTokens().count(text),
        "texts": texts,
    }


def by_split(config: str, split: str, rows: list[Row]) -> dict[tuple[str, str], list[Row]]:
    """The rows in their book's split, and those of `test` in their level's split as well."""
    levels = sorted({row["level"] for row in rows}) if split == "test" else ()
    by_level = {(config, f"level_{level}"): [row for row in rows if row["level"] == level] for level in levels}
    return {(config, split): rows, **by_level}


def _question_tables(
    suffix: str,
    split: str,
    about: Row,
    evidence: Evidence,
    negate: bool,
    label: Callable[[str], str],
    move: Callable[[Span], Span],
) -> Tables:
    descriptions = asked_descriptions(evidence)
    if about["book_id"] not in catalog() and (thin := thin_levels(describe(evidence))):
        note(f"Book {about['book_id']} gives no questions at {'; '.join(thin.values())}.")
    shown = {each.key: [move(span)._asdict() for span in passages(each, evidence)] for each in descriptions}
    tables: dict[tuple[str, str], list[Row]] = {}
    for config, ask in (("Name2Desc", name_to_description), ("Desc2Name", description_to_name)):
        rows = [
            {
                "id": question.id,
                "level": question.description.level,
                "question": label(question.question),
                "choices": [label(choice) for choice in question.choices],
                "label": question.label,
                "evidence": shown[question.description.key],
                "rival_evidence": sorted(
                    (span for each in question.rivals for span in shown[each.key]), key=itemgetter("start")
                ),
                **about,
            }
            for question in ask(about["book_id"], descriptions, negate=negate)
        ]
        tables |= by_split(config + suffix, split, rows)
    return tables
