"""How GANDALF is asked and scored."""

from collections.abc import Mapping, Sequence
from typing import Any

from gandalf.baselines import baselines
from longfic.runs.choices import ChoiceTask
from longfic.runs.fame import by_fame
from longfic.runs.task import Baseline, Row

_OPENING_NAMES = "A name in this question is the one that its bearer had at the start, before any notice."


class NameTask(ChoiceTask):
    """The paper's question on a description, with names to choose from."""

    def question(self, row: Row) -> str:
        return f"Question: Who is {row['question']}?"

    def score(self, rows: Sequence[Row], predictions: Sequence[Any]) -> dict[str, Any]:
        right = [prediction == row["label"] for row, prediction in zip(rows, predictions, strict=True)]
        return super().score(rows, predictions) | by_fame("accuracy", rows, right)

    @property
    def headline(self) -> Mapping[str, str]:
        return {**super().headline, "accuracy_well_known": "well known", "accuracy_little_known": "little known"}

    @property
    def baselines(self) -> Mapping[str, Baseline]:
        return {**super().baselines, **baselines(self.config)}


class DescriptionTask(NameTask):
    """The paper's question on a name. Descriptions differ much in length, so likelihood is per character."""

    LIKELIHOOD = "normalized"


class SwapTask(NameTask):
    """Which name does a described character have once all the notices have been obeyed?"""

    def question(self, row: Row) -> str:
        asked = f"Question: At the very end of the text, which name belongs to {row['question']}?"
        # Only these levels name another character.
        return f"{_OPENING_NAMES}\n{asked}" if row["level"] in (2, 4) else asked

    def group(self, row: Row) -> str:
        return row.get("context_id", row["book_id"])
