"""Questions written for whole novels, one file a book. docs/longspan-qa.md has the format."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from longfic.books.book import Span
from longfic.books.passages.cues import MAX_CUE_WORDS, contains, explain_miss, find_passage
from longfic.files.labels import Table, read_labels

FORMAT = 1
KINDS = ("arc", "cause", "consequence")
# A question's first and last passage lie at least this share of the book apart.
MIN_SPREAD = 0.1
_HAN = re.compile("[㐀-鿿]")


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


def read_questions(path: Path) -> QuestionFile:
    file = read_labels(path, FORMAT, ("book", "label_source", "questions"))
    sections = file.named_tables("questions", ("kind", "entity", "aliases", "question", "answer", "cues"))
    questions = tuple(
        Question(
            key,
            section.choice("kind", KINDS) if "kind" in section.values else "",
            section.text("entity", ""),
            section.texts("aliases"),
            section.text("question"),
            section.text("answer"),
            _cues(section),
        )
        for key, section in sections.items()
    )
    return QuestionFile(file.text("book"), file.text("label_source"), questions)


def _cues(section: Table) -> tuple[tuple[str, ...], ...]:
    groups = section.items("cues")
    if not all(isinstance(group, list) and group for group in groups):
        raise section.error('cues must be one list a passage, as in cues = [["ferry", "flood"], ["new boat", "oars"]]')
    return tuple(Table(section.where, {"cues": group}).texts("cues") for group in groups)


def questions_text(file: QuestionFile) -> str:
    """The file as TOML, which `read_questions` reads back."""
    lines = [f"format = {FORMAT}", f"book = {_toml(file.book_id)}", f"label_source = {_toml(file.label_source)}"]
    for question in file.questions:
        lines += ["", f"[questions.{question.id if re.fullmatch(r'[a-z0-9-]+', question.id) else _toml(question.id)}]"]
        lines += [f"{key} = {_toml(value)}" for key, value in vars(question).items() if key != "id" and value]
    return "\n".join(lines) + "\n"


def _toml(value: object) -> str:
    # JSON's strings and arrays are TOML's, except that TOML wants DEL escaped and has no lone surrogates.
    return re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(value, ensure_ascii=False)).replace("\x7f", r"\u007f")


def find_evidence(question: Question, text: str) -> list[Span | None]:
    return [find_passage(text, cues) for cues in question.cues]


def names_in(wording: str, names: Iterable[str]) -> list[str]:
    """Chinese sets no word apart, so a Chinese name counts wherever it stands."""
    return [name for name in names if name and (name in wording if _HAN.search(name) else contains(wording, name))]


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
