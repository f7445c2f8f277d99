"""Multiple-choice accuracy by difficulty level, with an interval that resamples books."""

from typing import Any

import datasets
import evaluate

from longfic.stats.accuracy import level_accuracy
from longfic.stats.evaluate_metric import InMemoryMetric

_INPUTS = """
Args:
    predictions: the index of each chosen answer, or its text. -1 is "no answer" and counts as wrong.
    references: the index of each right answer, or its text.
    levels (optional): each question's level, an integer or a string.
    groups (optional): each question's book. The interval resamples these.
    rounds, seed (optional): of the bootstrap; 1000 and 0.

Returns:
    accuracy, accuracy_level_L: fractions from 0 to 1.
    ci_low, ci_high: the 95% interval of `accuracy`.
    ci_groups: how many groups the interval resampled; 0 if it is over rows.
    n, n_level_L: the numbers of questions.

Examples:
    >>> metric = evaluate.load(longfic.metric_path("level_accuracy"))
    >>> scores = metric.compute(predictions=[3, 0, 7, -1], references=[3, 0, 7, 2], levels=[1, 1, 2, 2])
    >>> scores["accuracy"], scores["accuracy_level_1"], scores["accuracy_level_2"]
    (0.75, 1.0, 0.5)
    >>> round(scores["ci_low"], 3), round(scores["ci_high"], 3)
    (0.301, 0.954)
"""


class LevelAccuracy(InMemoryMetric):
    def _info(self) -> evaluate.MetricInfo:
        integer, string = datasets.Value("int64"), datasets.Value("string")
        return evaluate.MetricInfo(
            description=__doc__,
            citation="",
            inputs_description=_INPUTS,
            features=datasets.Features(predictions=integer, references=integer, levels=integer, groups=string),
        )

    def _compute(
        self,
        predictions: Any,
        references: Any,
        levels: Any = None,
        groups: Any = None,
        rounds: int = 1000,
        seed: int = 0,
    ) -> dict[str, Any]:
        return level_accuracy(predictions, references, levels, groups, rounds=rounds, seed=seed)
