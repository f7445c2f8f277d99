"""A task says how a config's rows are asked, and how the answers are scored."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from longfic.books.book import Span
from longfic.files.digests import shuffled
from longfic.runs.prompts import Prompt

Row = dict[str, Any]
PooledScore = Callable[[Sequence[Row], Sequence[Any]], float]


@dataclass(frozen=True)
class Baseline:
    """A system that needs no model: `predict(rows, text, seed)` gives a prediction a row, for rows of one book.

    With `reads_book`, the text is what the context policy allows, by default the whole book; without, it is empty.
    One that also `knows_book` gets the whole book, and as a fourth argument the spans that the policy allows.
    """

    predict: Callable[..., Iterable[Any]]
    reads_book: bool = False
    in_demo: bool = True  # Whether it runs when no model is named.
    knows_book: bool = False


@dataclass(frozen=True)
class Example:
    """How a card asks a `row` without longfic, as Python source."""

    question: str  # Statements that set `question`. Without choices, that is all of the prompt after the context.
    answer: str  # An expression for the right choice's index, or for the right text.
    choices: str = ""  # An expression for the list of choices, if there are any.


class Asking(ABC):
    """The half of a task that puts a row to a model and marks the answer. It is all that lm-eval needs."""

    # Whether a row has one prompt, or any number.
    SEVERAL_PROMPTS: ClassVar[bool] = False
    # How choices are scored by default, where a model gives log-probabilities: `likelihood` or `normalized`.
    LIKELIHOOD: ClassVar[str] = "likelihood"

    def __init__(self, config: str) -> None:
        self.config = config

    @abstractmethod
    def prompts(self, row: Row) -> Sequence[Prompt]:
        """What a language model is asked, after the context."""

    def prediction(self, row: Row, answers: Sequence[Any]) -> Any:
        """The row's prediction, which JSON can hold, from one answer a prompt."""
        return answers[0]

    def references(self, row: Row) -> Sequence[int | str]:
        """The right answer to each prompt, for examples and logs."""
        return [row.get("answer", row.get("answers", [""])[0])]

    @abstractmethod
    def row_scores(self, row: Row, prediction: Any) -> dict[str, float]:
        """Scores whose means over rows lm-eval reports. Comparisons use the first, which is from 0 to 1."""

    @property
    def pooled(self) -> Mapping[str, PooledScore]:
        """Further scores for lm-eval, which are no mean over rows: each a function of all rows and predictions."""
        return {}

    def query(self, row: Row) -> str:
        """What retrieval searches the book for."""
        return row.get("question", "")

    def evidence(self, row: Row) -> list[Span]:
        return [Span(passage["start"], passage["end"]) for passage in row.get("evidence") or ()]

    def anchors(self, row: Row) -> list[Span]:
        """What the context `evidence:N` shows: the evidence, and its like for each wrong choice."""
        return [*self.evidence(row), *(Span(each["start"], each["end"]) for each in row.get("rival_evidence") or ())]

    def group(self, row: Row) -> str:
        """Rows of one group go to a system together, and share a text."""
        return row["book_id"]

    def sample_unit(self, row: Row) -> str:
        """A limit keeps or drops the rows of one unit together."""
        return row["id"]

    @property
    def samples_by_book(self) -> bool:
        """Whether a limit first takes one unit of each book, so that a small sample needs few books built."""
        return False


class Scoring(ABC):
    """The half of a task that longfic's tables and reports need. An export leaves these members out."""

    @abstractmethod
    def score(self, rows: Sequence[Row], predictions: Sequence[Any]) -> dict[str, Any]:
        """The metric's flat dict. A score's interval is `NAME_ci_low` and `NAME_ci_high`, or `ci_low` and `ci_high`."""

    @property
    @abstractmethod
    def headline(self) -> Mapping[str, str]:
        """The keys of `score` that a table shows as percentages, with their column titles. The main one is first."""

    @abstractmethod
    def read_prediction(self, row: Row, value: Any) -> Any:
        """The prediction that a cell of a user's CSV or JSON Lines file means. Raises LongficError."""

    @property
    def baselines(self) -> Mapping[str, Baseline]:
        return {}

    @property
    def summary(self) -> str:
        """What the questions ask, in a line for tables and reports."""
        return ""

    def chance(self, rows: Sequence[Row]) -> float | None:
        """The main score of guessing at random, or None where an answer is written freely."""
        return None

    @property
    def without_context(self) -> str:
        """What tables call the context `none`."""
        return "closed-book"

    @property
    def demo(self) -> Sequence[tuple[str, str | None]]:
        """The baselines whose scores mean something on the built-in story, each with a context or its default."""
        return [(name, None) for name, baseline in self.baselines.items() if baseline.in_demo]

    @property
    def example(self) -> Example | None:
        """For the card of an export."""
        return None

    def bootstrap_unit(self, row: Row) -> str:
        """What intervals and paired tests resample."""
        return row["book_id"]

    def bootstrap_units(self, rows: Sequence[Row]) -> list[str]:
        """Each row's unit. One book cannot be resampled, so its contexts are, if its rows have their own."""
        units = list(map(self.bootstrap_unit, rows))
        return units if len(set(units)) > 1 else [row.get("context_id", units[0]) for row in rows]

    def explain(self, row: Row, prediction: Any) -> tuple[str, str, str]:
        """For a report: what was asked, what was answered and what is right."""
        return str(row.get("question", row["id"])), str(prediction), str(row.get("answer", row.get("answers", "")))

    def tables(self, rows: Sequence[Row], predictions: Sequence[Any]) -> Mapping[str, Sequence[Mapping[str, Any]]]:
        """Further tables for a report, by title: each a list of records with the same keys."""
        return {}


class Task(Asking, Scoring):
    """One config's task. It holds nothing but the config's name, so it pickles, and can score stored rows."""


def sample(task: Asking, rows: Sequence[Row], limit: int | None) -> Sequence[Row]:
    """A random sample of so many units, which is the same for every model and seed."""
    if not limit:
        return rows
    books = {task.sample_unit(row): row["book_id"] if task.samples_by_book else "" for row in rows}
    units = shuffled(books, "limit")
    firsts = {books[unit]: unit for unit in reversed(units)}
    kept = set([*dict.fromkeys([*map(firsts.__getitem__, in_sample_order(firsts)), *units])][:limit])
    return [row for row in rows if task.sample_unit(row) in kept]


def in_sample_order(books: Iterable[str]) -> list[str]:
    return shuffled(books, "limit books")
