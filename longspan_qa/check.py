"""`check`: all that a program can verify about question files."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from longfic.books.catalog import SAMPLE
from longfic.books.selection import Chosen, select
from longspan_qa.questions import QuestionFile, find_evidence
from longspan_qa.sets import novels


def files_to_check(names: Sequence[str] | None) -> list[tuple[Chosen, Path]]:
    """A name is a question file, a folder of them, or a book. Without any, the shipped questions are meant."""
    if not names:
        return novels.with_questions([*select([SAMPLE]), *novels.shipped_books()], None)
    found = []
    for name in names:
        path = Path(name).expanduser()
        if path.is_dir() or path.suffix.lower() == ".toml":
            found += [(novels.book_of(file), file) for file in novels.question_files(path)]
        else:
            found += novels.with_questions(select([name]), None)
    return found


def shown(file: QuestionFile, text: str) -> Iterator[str]:
    """Each question with its passages, for a reader to check what a program cannot."""
    for question in file.questions:
        yield f"\n{question.id}: {question.question}\n  Answer: {question.answer}"
        for passage in filter(None, find_evidence(question, text)):
            yield f"  At {passage.start / len(text):.0%}: {' '.join(text[passage.start : passage.end].split())}"
