"""Questions written for whole novels, one file a book. docs/longspan-qa.md has the format."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import field_validator

from longfic.books.book import Span
from longfic.books.passages.cues import MAX_CUE_WORDS, contains, explain_miss, find_passage
from longfic.files.labels import Sections, Several, Table, Text, labels_text, one_of, read_labels

FORMAT = 1
KINDS = ("arc", "cause", "consequence")
# A question's first and last passage lie at least this share of the book apart.
MIN_SPREAD = 0.1


@dataclass(frozen=True)
class Question:
    """Kind, entity, aliases and cues may be empty."""

    id: str
    kind: str
    entity: str
    aliases: tuple[str, ...]  # Every other name that would give the entity away.
    question: str
    answer: str
    cues: tuple[tuple[str, ...], ...] = ()  # One group an evidence passage.


@dataclass(frozen=True)
class QuestionFile:
    book_id: str
    label_source: str
    questions: tuple[Question, ...]


class _QuestionTable(Table):
    kind: Annotated[str, one_of(KINDS)] = ""
    entity: Text = ""
    aliases: Several[Text] = ()
    question: Text
    answer: Text
    cues: tuple[tuple[Text, ...], ...] = ()

    @field_validator("cues", mode="before")
    @classmethod
    def _grouped(cls, groups: object) -> object:
        if not isinstance(groups, list) or not all(isinstance(group, list) and group for group in groups):
            raise ValueError('cues must be one list a passage, as in cues = [["ferry", "flood"], ["new boat", "oars"]]')
        return groups


class _QuestionsTable(Table):
    book: Text
    label_source: Text
    questions: Sections[_QuestionTable]


def read_questions(path: Path) -> QuestionFile:
    file = read_labels(path, FORMAT, _QuestionsTable)
    questions = tuple(Question(key, **dict(table)) for key, table in file.questions.items())
    return QuestionFile(file.book, file.label_source, questions)


def questions_text(file: QuestionFile) -> str:
    """The file as TOML, which `read_questions` reads back."""
    sections = {question.id: vars(question) | {"id": None} for question in file.questions}
    values = {"format": FORMAT, "book": file.book_id, "label_source": file.label_source}
    return labels_text(values, "questions", sections)


def find_evidence(question: Question, text: str) -> list[Span | None]:
    return [find_passage(text, cues) for cues in question.cues]


def names_in(wording: str, names: Iterable[str]) -> list[str]:
    """Chinese sets no word apart, so a Chinese name counts wherever it stands."""
    return [name for name in names if name and contains(wording, name)]


def check_questions(questions: Sequence[Question], text: str) -> Iterator[str]:
    """One line for each problem that a program can find."""
    wordings = Counter(each.question.lower() for each in questions)
    yield from (f"the question {wording!r} stands {count} times" for wording, count in wordings.items() if count > 1)
    for question in questions:
        yield from (f"{question.id}: {problem}" for problem in _problems(question, text))


def _problems(question: Question, text: str) -> Iterator[str]:
    if names := names_in(question.question, (question.entity, *question.aliases)):
        yield f"the question names its entity ({', '.join(names)})"
    if not question.question.endswith(("?", "？")):
        yield "the question does not end with a question mark"
    passages = find_evidence(question, text)
    for cues, passage in zip(question.cues, passages, strict=True):
        if len(set(cues)) < 2 or any(len(cue.split()) > MAX_CUE_WORDS for cue in cues):
            yield f"{list(cues)} must be two or more cues of at most {MAX_CUE_WORDS} words each"
        elif passage is None:
            yield explain_miss(text, cues)
    starts = [passage.start for passage in passages if passage]
    if len(passages) == 1:
        yield "needs cues for two or more passages"
    elif starts and len(starts) == len(passages) and (spread := (max(starts) - min(starts)) / len(text)) < MIN_SPREAD:
        yield f"its passages lie {spread:.1%} of the book apart, under {MIN_SPREAD:.0%}"
