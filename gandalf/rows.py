"""One book's rows for the paper's four configs, and its text."""

from collections.abc import Callable
from operator import itemgetter

from gandalf.check import thin_levels
from gandalf.descriptions import shown_passages
from gandalf.questions import description_to_name, name_to_description
from gandalf.source import Renaming, Source, open_source
from longfic.books.book import Span
from longfic.books.catalog import catalog
from longfic.books.renaming.survivors import survivors
from longfic.books.selection import Chosen
from longfic.data.parts import Row, Tables
from longfic.progress import note


def text_tables(chosen: Chosen, split: str) -> Tables:
    book = chosen.read()
    return {("books", split): [{"book_id": book.id, "title": book.title, "text": book.text}]}


def plain_tables(chosen: Chosen, split: str, negate: bool) -> Tables:
    source = open_source(chosen)
    return _question_tables(source, "", split, source.book.text, negate, str, lambda span: span)


def renamed_text_tables(chosen: Chosen, split: str, renaming: Renaming) -> Tables:
    source = open_source(chosen)
    renamed = source.renamed(renaming)
    left = survivors(source.cast, renamed.text, renamed.table.values())
    row = {
        "book_id": chosen.id,
        "title": renamed.title,
        "text": renamed.text,
        "renaming": [{"old": old, "new": new} for old, new in renamed.table.items()],
        "survivors": [{"name": name, "count": count} for name, count in left.items()],
    }
    return {("books-Rep", split): [row]}


def renamed_tables(chosen: Chosen, split: str, renaming: Renaming, negate: bool) -> Tables:
    source = open_source(chosen)
    renamed = source.renamed(renaming)
    return _question_tables(source, "-Rep", split, renamed.text, negate, renamed.label, renamed.move)


def by_split(config: str, split: str, rows: list[Row]) -> dict[tuple[str, str], list[Row]]:
    """The rows in their book's split, and those of `test` in their level's split as well."""
    levels = sorted({row["level"] for row in rows}) if split == "test" else ()
    by_level = {(config, f"level_{level}"): [row for row in rows if row["level"] == level] for level in levels}
    return {(config, split): rows, **by_level}


def _question_tables(
    source: Source,
    suffix: str,
    split: str,
    text: str,
    negate: bool,
    label: Callable[[str], str],
    move: Callable[[Span], Span],
) -> Tables:
    about, thin = source.columns(f"books{suffix}", text), thin_levels(source.descriptions)
    if thin and source.book.id not in catalog():
        note(f"Book {source.book.id} gives no questions at {'; '.join(thin.values())}. Desc2Name-Swap needs fewer.")
    descriptions = [each for each in source.descriptions if each.level not in thin]
    shown = {
        each.key: [move(span)._asdict() for span in shown_passages(each, source.evidence)] for each in descriptions
    }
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
