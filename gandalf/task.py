"""How GANDALF is asked and scored."""

from collections.abc import Mapping, Sequence
from typing import Any

from gandalf.baselines import baselines
from longfic.runs.choices import ChoiceTask
from longfic.runs.fame import by_fame
from longfic.runs.task import Baseline, Example, Row

_OPENING_NAMES = "A name in this question is the one that its bearer had at the start, before any notice."


class NameTask(ChoiceTask):
    """The paper's question on a description, with names to choose from."""

    def question(self, row: Row) -> str:
        return f"Question: Who is {row['question']}?"

    @property
    def samples_by_book(self) -> bool:
        return True

    def score(self, rows: Sequence[Row], predictions: Sequence[Any]) -> dict[str, Any]:
        right = [prediction == row["label"] for row, prediction in zip(rows, predictions, strict=True)]
        return super().score(rows, predictions) | by_fame("accuracy", rows, right)

    @property
    def headline(self) -> Mapping[str, str]:
        return {**super().headline, "accuracy_well_known": "well known", "accuracy_little_known": "little known"}

    @property
    def baselines(self) -> Mapping[str, Baseline]:
        return {**super().baselines, **baselines(self.config)}

    @property
    def summary(self) -> str:
        return "Which of ten names fits a character's description?" + _renamed(self.config)

    @property
    def example(self) -> Example:
        return Example("""question = f"Question: Who is {row['question']}?\"""", 'row["label"]', 'row["choices"]')


class DescriptionTask(NameTask):
    """The paper's question on a name. Descriptions differ much in length, so likelihood is per character."""

    LIKELIHOOD = "normalized"

    @property
    def summary(self) -> str:
        return "Which of ten descriptions fits a character's name?" + _renamed(self.config)


class SwapTask(NameTask):
    """Which name does a described character have once all the notices have been obeyed?"""

    def question(self, row: Row) -> str:
        asked = f"Question: At the very end of the text, which name belongs to {row['question']}?"
        # Only these levels name another character.
        return f"{_OPENING_NAMES}\n{asked}" if row["level"] in (2, 4) else asked

    def group(self, row: Row) -> str:
        return row.get("context_id") or row["book_id"]

    @property
    def summary(self) -> str:
        return "Characters swap names as the text goes on. Which of ten has the described one at the end?"

    @property
    def demo(self) -> Sequence[tuple[str, str | None]]:
        return [("tfidf", None), ("perfect-memory", "none"), ("perfect-memory", "full")]

    @property
    def example(self) -> Example:
        lines = [
            """question = f"Question: At the very end of the text, which name belongs to {row['question']}?\"""",
            'if row["level"] in (2, 4):',
            f'    question = "{_OPENING_NAMES}\\n" + question',
        ]
        return Example("\n".join(lines), 'row["label"]', 'row["choices"]')


def _renamed(config: str) -> str:
    return " Every character is renamed." if config.endswith("-Rep") else ""
