"""What a benchmark tells a run: how to ask a row, how to read the answers, and how to score them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from longfic.books.book import Span
from longfic.files.digests import shuffled
from longfic.models.letters import letter_question

if TYPE_CHECKING:
    from longfic.runs.systems import Settings, System

Row = dict[str, Any]


@dataclass(frozen=True)
class Prompt:
    """With choices, its answer is an index, or -1 for none. Without, its answer is the text that the model writes."""

    text: str
    choices: tuple[str, ...] = ()
    cue: str = "\nAnswer:"  # Follows the text where the model is to go on.
    max_tokens: int = 64
    stop: tuple[str, ...] = ()

    def render(self, by_letter: bool) -> str:
        return letter_question(self.text, self.choices) if by_letter and self.choices else self.text + self.cue

    @property
    def continuations(self) -> tuple[str, ...]:
        return tuple(f" {choice}" for choice in self.choices)


@dataclass(frozen=True)
class Baseline:
    """`predict(rows, text, seed)` gives a prediction a row, for rows of one book. It is a module's function.

    With `reads_book`, the text is what the context policy allows, by default the whole book; without, it is empty.
    """

    predict: Callable[[Sequence[Row], str, int], Iterable[Any]]
    reads_book: bool = False
    in_demo: bool = True  # Whether it runs when no model is named.


class Task(ABC):
    """One config's task. It holds nothing but the config's name, so it pickles, and scores stored rows."""

    # The configs that bare `longfic run` scores on the built-in story.
    DEMO: ClassVar[tuple[str, ...]] = ()

    def __init__(self, config: str) -> None:
        self.config = config

    @property
    @abstractmethod
    def baselines(self) -> Mapping[str, Baseline]: ...

    def system(self, spec: str, settings: "Settings") -> "System | None":
        """A kind of `--model` that only this benchmark has. It is asked before the baselines and language models."""
        return None

    @abstractmethod
    def prompts(self, row: Row) -> Sequence[Prompt]:
        """What a language model is asked, after the context."""

    def prediction(self, row: Row, answers: Sequence[Any]) -> Any:
        """The row's prediction, which JSON can hold, from one answer a prompt."""
        return answers[0]

    @abstractmethod
    def read_prediction(self, row: Row, value: Any) -> Any:
        """The prediction that a cell of a user's CSV or JSON Lines file means. Raises LongficError."""

    @abstractmethod
    def score(self, rows: Sequence[Row], predictions: Sequence[Any]) -> dict[str, Any]:
        """The metric's flat dict."""

    @abstractmethod
    def row_scores(self, row: Row, prediction: Any) -> dict[str, float]:
        """Scores whose means over rows lm-eval reports. Comparisons use the first, which is from 0 to 1."""

    @property
    @abstractmethod
    def headline(self) -> Mapping[str, str]:
        """The keys of `score` that a table shows as percentages, with their column titles."""

    @property
    def pooled(self) -> tuple[str, ...]:
        """Keys of `score` that are no mean over rows, and that lm-eval should report too."""
        return ()

    def query(self, row: Row) -> str:
        """What retrieval searches the book for."""
        return row["question"]

    def evidence(self, row: Row) -> list[Span]:
        return [Span(passage["start"], passage["end"]) for passage in row.get("evidence") or ()]

    def group(self, row: Row) -> str:
        """Rows of one group go to a system together, and share a text."""
        return row["book_id"]

    def cluster(self, row: Row) -> str:
        """What intervals and paired tests resample."""
        return self.group(row)

    def sample_unit(self, row: Row) -> str:
        """`--limit` keeps or drops the rows of one unit together."""
        return row["id"]

    def sample(self, rows: Sequence[Row], limit: int | None) -> Sequence[Row]:
        if not limit:
            return rows
        kept = set(shuffled({self.sample_unit(row) for row in rows}, "limit")[:limit])
        return [row for row in rows if self.sample_unit(row) in kept]

    def explain(self, row: Row, prediction: Any) -> tuple[str, str, str]:
        """For a report: what was asked, what was answered and what is right."""
        return self.prompts(row)[0].text, str(prediction), str(row.get("answer", row.get("answers", "")))

    def tables(self, rows: Sequence[Row], predictions: Sequence[Any]) -> Mapping[str, Sequence[Mapping[str, Any]]]:
        """Further tables for a report, by title: each a list of records with the same keys."""
        return {}
