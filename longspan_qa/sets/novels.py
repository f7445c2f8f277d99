"""The configs `novels` and `novels-Rep`: which question file goes with which book, and their rows."""

from collections.abc import Sequence
from pathlib import Path

from longfic.books.book import Span
from longfic.books.catalog import SAMPLE, catalog
from longfic.books.characters.casts import read_cast
from longfic.books.passages.cues import explain_miss
from longfic.books.renaming.renamed import Renamed, rename_book
from longfic.books.selection import Chosen, cast_of, select
from longfic.data.parts import Row, Tables
from longfic.errors import LongficError, NoRows
from longspan_qa.benchmark import QUESTIONS
from longspan_qa.questions import find_evidence, read_questions

ENDING = "questions.toml"


def shipped_books() -> list[Chosen]:
    return select(path.stem for path in QUESTIONS.glob("*.toml"))


def question_files(place: Path) -> list[Path]:
    """The file itself, or the question files in a folder."""
    if not place.is_dir():
        return [place.resolve()]
    if not (files := sorted(place.glob(f"*.{ENDING}"))):
        raise LongficError(f"{place} holds no question file: its name must end in .{ENDING}.")
    return [file.resolve() for file in files]


def book_of(path: Path) -> Chosen:
    """The book that a question file names."""
    book = read_questions(path).book_id
    if book == SAMPLE or book in catalog():
        return select([book])[0]
    file = path.parent / Path(book).expanduser()
    if not file.is_file():
        raise LongficError(f"{path}: book = {book!r} is neither a catalog id nor a file, seen from this file's folder.")
    return select([file.absolute()])[0]


def with_questions(books: Sequence[Chosen] | None, place: Path | None) -> list[tuple[Chosen, Path]]:
    """Each book with its question file: the one at `place`, or else the shipped one or the one beside it."""
    if place is None:
        return [(book, _own_questions(book)) for book in books or shipped_books()]
    files: dict[str, Path] = {}
    for path in question_files(place):
        named = read_questions(path).book_id
        if (other := files.setdefault(Path(named).stem, path)) != path:
            raise LongficError(f"{other} and {path} are both for book {named!r}. Join them, or move one.")
    books = books or select(map(book_of, files.values()))
    if missing := [book.id for book in books if book.id not in files]:
        raise LongficError(f"{place} has no questions for book {missing[0]}, only for {', '.join(files)}.")
    return [(book, files[book.id]) for book in books]


def _own_questions(book: Chosen) -> Path:
    shipped = QUESTIONS / f"{book.id}.toml"
    if path := book.labels(ENDING) or (shipped if book.file is None and shipped.is_file() else None):
        return path
    beside = f"Write them in {book.id}.{ENDING} beside it, or have" if book.file else "Have"
    raise NoRows(
        f"Book {book.id} has no questions. {beside} a model write some: "
        f"longfic longspan_qa generate --books {book.file or book.id} --model MODEL"
    )


def text_tables(chosen: Chosen, config: str) -> Tables:
    book = chosen.read()
    return {(config, "test"): [{"book_id": book.id, "title": book.title, "text": book.text}]}


def renamed_text_tables(chosen: Chosen, seed: int) -> Tables:
    return {("novels-Rep_texts", "test"): [{"book_id": chosen.id, "title": "", "text": _renamed(chosen, seed).text}]}


def renamed_tables(chosen: Chosen, path: Path, seed: int) -> Tables:
    """The same questions under new names. The title is left out, since it would name the novel."""
    renamed = _renamed(chosen, seed)
    rows = [
        row
        | {"title": "", "question": renamed.label(row["question"]), "entity": renamed.label(row["entity"])}
        | {"answers": [renamed.label(answer) for answer in row["answers"]]}
        | {"evidence": [renamed.move(Span(**passage))._asdict() for passage in row["evidence"]]}
        for row in question_tables(chosen, path)["novels", "test"]
    ]
    return {("novels-Rep", "test"): rows}


def _renamed(chosen: Chosen, seed: int) -> Renamed:
    return rename_book(chosen.read(), read_cast(cast_of(chosen)), seed)


def question_tables(chosen: Chosen, path: Path) -> Tables:
    file, book = read_questions(path), chosen.read()
    rows: list[Row] = []
    for question in file.questions:
        passages = find_evidence(question, book.text)
        if None in passages:
            cause = explain_miss(book.text, question.cues[passages.index(None)])
            raise LongficError(f"{path}, {question.id}: {cause}. `longfic longspan_qa check` lists every problem.")
        rows.append(
            {
                "id": f"{book.id}-{question.id}",
                "book_id": book.id,
                "title": book.title,
                "question": question.question,
                "answers": [question.answer],
                "label_source": file.label_source,
                "well_known": chosen.is_well_known,
                "kind": question.kind,
                "entity": question.entity,
                "evidence": [passage._asdict() for passage in sorted(filter(None, passages))],
            }
        )
    return {("novels", "test"): rows}
