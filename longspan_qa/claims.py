"""NoCha: a true and a false claim make a pair, which counts only if both are judged right."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from longfic.errors import LongficError
from longfic.runs.choices import ChoiceTask
from longfic.runs.task import Baseline, Example, PooledScore, Row
from longfic.stats.intervals import proportion_interval
from longspan_qa import baselines

_CHOICES = ("True", "False")
# No numbers: 1 is true to most people, and the index of False here.
_TYPED = {"true": 0, "t": 0, "yes": 0, "a": 0, "false": 1, "f": 1, "no": 1, "b": 1, "": -1}


class ClaimTask(ChoiceTask):
    def question(self, row: Row) -> str:
        asked = f'Is this claim about the book "{row["title"]}" true or false? It is true only if all of it is.'
        return f"{asked}\nClaim: {row['question']}"

    def choices(self, row: Row) -> Sequence[str]:
        return _CHOICES

    def label(self, row: Row) -> int:
        return _CHOICES.index(row["answers"][0])

    def sample_unit(self, row: Row) -> str:
        return row["pair"]

    @property
    def pooled(self) -> Mapping[str, PooledScore]:
        return {"pair_accuracy": lambda rows, predictions: _share(self._pairs_right(rows, predictions))}

    def _pairs_right(self, rows: Sequence[Row], predictions: Sequence[int]) -> list[bool]:
        pairs: dict[str, list[bool]] = {}
        for row, prediction in zip(rows, predictions, strict=True):
            pairs.setdefault(row["pair"], []).append(prediction == self.label(row))
        return [all(pair) for pair in pairs.values() if len(pair) == 2]  # lm-eval's own --limit can part a pair.

    @property
    def baselines(self) -> Mapping[str, Baseline]:
        return {"random": Baseline(baselines.coin), "always-true": Baseline(baselines.always_true)}

    def read_prediction(self, row: Row, value: Any) -> int:
        typed = "" if value is None else str(value).strip().rstrip(".").lower()
        if typed not in _TYPED:
            raise LongficError(f"{str(value)[:80]!r} is not True or False. Leave the cell empty for no answer.")
        return _TYPED[typed]

    def score(self, rows: Sequence[Row], predictions: Sequence[int]) -> dict[str, Any]:
        pairs = self._pairs_right(rows, predictions)
        low, high = proportion_interval(pairs) if pairs else (math.nan, math.nan)
        return {
            "pair_accuracy": _share(pairs),
            "ci_low": low,
            "ci_high": high,
            "accuracy": _share([answer == self.label(row) for row, answer in zip(rows, predictions, strict=True)]),
            "n": len(rows),
            "n_pairs": len(pairs),
        }

    @property
    def headline(self) -> Mapping[str, str]:
        return {"pair_accuracy": "pairs right", "accuracy": "claims right"}

    @property
    def summary(self) -> str:
        return "Is a claim about a book true? A true and a false claim make a pair, and both must be right."

    def chance(self, rows: Sequence[Row]) -> float:
        return 1 / len(_CHOICES) ** 2

    @property
    def example(self) -> Example:
        lines = [
            """question = f'Is this claim about the book "{row["title"]}" true or false? '""",
            """question += f"It is true only if all of it is.\\nClaim: {row['question']}\"""",
        ]
        return Example("\n".join(lines), '["True", "False"].index(row["answers"][0])', '["True", "False"]')

    def bootstrap_unit(self, row: Row) -> str:
        """Four books are too few to resample."""
        return row["pair"]


def _share(right: Sequence[bool]) -> float:
    return sum(right) / len(right) if right else math.nan
