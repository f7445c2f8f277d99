"""The base of every multiple-choice task."""

import re
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from longfic.errors import LongficError
from longfic.files.digests import draw
from longfic.runs.prompts import Prompt
from longfic.runs.task import Baseline, Row, Task
from longfic.stats.accuracy import level_accuracy


class ChoiceTask(Task):
    """One question a row, whose prediction is a choice's index, or -1 for no answer.

    As it stands, it asks rows that have `question`, `choices` and `label`, and perhaps a `level`.
    """

    def question(self, row: Row) -> str:
        return f"Question: {row['question']}"

    def choices(self, row: Row) -> Sequence[str]:
        return row["choices"]

    def label(self, row: Row) -> int:
        return row["label"]

    def prompts(self, row: Row) -> Sequence[Prompt]:
        return [Prompt(self.question(row), tuple(self.choices(row)))]

    def references(self, row: Row) -> Sequence[int | str]:
        return [self.label(row)]

    def row_scores(self, row: Row, prediction: Any) -> dict[str, float]:
        names = ["acc", f"acc_level_{row['level']}"] if "level" in row else ["acc"]
        return dict.fromkeys(names, float(prediction == self.label(row)))

    def score(self, rows: Sequence[Row], predictions: Sequence[Any]) -> dict[str, Any]:
        levels = [row["level"] for row in rows] if "level" in rows[0] else None
        return level_accuracy(predictions, list(map(self.label, rows)), levels, self.bootstrap_units(rows))

    @property
    def headline(self) -> Mapping[str, str]:
        return {"accuracy": "accuracy", **{f"accuracy_level_{level}": f"level {level}" for level in range(1, 10)}}

    def chance(self, rows: Sequence[Row]) -> float | None:
        return fmean(1 / len(self.choices(row)) for row in rows)

    def read_prediction(self, row: Row, value: Any) -> Any:
        return read_choice(value, self.choices(row))

    @property
    def baselines(self) -> Mapping[str, Baseline]:
        def chance(rows: Sequence[Row], text: str, seed: int) -> list[int]:
            return [draw(len(self.choices(row)), "random", seed, row["id"], self.query(row)) for row in rows]

        return {"random": Baseline(chance)}

    def explain(self, row: Row, prediction: Any) -> tuple[str, str, str]:
        choices = [*self.choices(row), "(no answer)"]
        return self.question(row).removeprefix("Question: "), choices[prediction], choices[self.label(row)]


def read_choice(value: Any, choices: Sequence[str]) -> int:
    """A choice given as its index from 0, its letter or its words. Nothing, or -1, is no answer."""
    typed = "" if value is None else " ".join(str(value).split())
    texts = [" ".join(choice.split()).casefold() for choice in choices]
    if typed.casefold() in texts:
        return texts.index(typed.casefold())
    if not typed:
        return -1
    if number := re.fullmatch(r"(-1|[0-9]{1,4})(?:[.,]0*)?", typed):
        index = int(number[1])
    elif letter := re.fullmatch(r"\(?([A-Za-z])[.)]?", typed):
        index = ord(letter[1].upper()) - ord("A")
    else:
        index = len(choices)
    if index >= len(choices):
        last = len(choices) - 1
        raise LongficError(
            f"{typed[:80]!r} is not a choice. Give its index from 0 to {last}, its letter from A to "
            f"{chr(ord('A') + last)} or its words; -1 or nothing for no answer."
        )
    return index
