"""One book's rows, for every config."""

from collections.abc import Callable, Mapping
from pathlib import Path

from gandalf.check import asked_descriptions, fatal_problems
from gandalf.evidence import find_evidence
from gandalf.questions import Question, description_to_name, name_to_description
from longfic.books.book import Span
from longfic.books.characters.casts import Cast, Fact, read_cast
from longfic.books.passages.cues import explain_miss
from longfic.books.renaming.renamed import rename_book
from longfic.books.renaming.survivors import survivors
from longfic.books.selection import Chosen
from longfic.data.parts import Row, Tables
from longfic.errors import LongficError

Evidence = Mapping[tuple[str, Fact], Span]


def book_tables(chosen: Chosen, path: Path, seed: int, gender: str, names: Path | None, negate: bool) -> Tables:
    cast, book = read_cast(path), chosen.read()
    evidence = _checked_evidence(path, cast, book.text)
    descriptions = asked_descriptions(cast)
    renamed = rename_book(book, cast, seed, gender, names)
    moved = {key: renamed.move(span) for key, span in evidence.items()}
    pairs = [{"old": old, "new": new} for old, new in renamed.table.items()]
    left = [{"name": name, "count": count} for name, count in survivors(cast, renamed.text).items()]
    tables: dict[tuple[str, str], list[Row]] = {
        ("books", "test"): [{"book_id": book.id, "title": book.title, "text": book.text}],
        ("books-Rep", "test"): [
            {
                "book_id": book.id,
                "title": renamed.title,
                "text": renamed.text,
                "renaming": pairs,
                "survivors": left,
            }
        ],
    }
    for config, ask in (("Name2Desc", name_to_description), ("Desc2Name", description_to_name)):
        for question in ask(book.id, descriptions, negate=negate):
            for suffix, words, passages in (("", str, evidence), ("-Rep", renamed.label, moved)):
                row = _row(book.id, cast, question, words, passages)
                for split in ("test", f"level_{row['level']}"):
                    tables.setdefault((config + suffix, split), []).append(row)
    return tables


def _checked_evidence(path: Path, cast: Cast, text: str) -> Evidence:
    found = find_evidence(cast, text)
    problems = list(fatal_problems(cast))
    problems += [f"{who}: {explain_miss(text, fact.cues)}" for (who, fact), span in found.items() if span is None]
    if problems:
        more = f" `longfic gandalf check` lists {len(problems) - 1} more." if problems[1:] else ""
        raise LongficError(f"{path}: {problems[0]}.{more}")
    return {key: span for key, span in found.items() if span}


def _row(book_id: str, cast: Cast, question: Question, words: Callable[[str], str], evidence: Evidence) -> Row:
    passages = (evidence[character.id, fact] for character, fact in question.description.support)
    return {
        "id": question.id,
        "book_id": book_id,
        "level": question.description.level,
        "question": words(question.question),
        "choices": [words(choice) for choice in question.choices],
        "label": question.label,
        "evidence": [passage._asdict() for passage in passages],
        "label_source": cast.label_source,
    }
