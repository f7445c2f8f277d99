"""ROUGE-L and F1 of written answers against the nearest of their references, with intervals."""

from typing import Any

import datasets
import evaluate

from longfic.stats.evaluate_metric import InMemoryMetric
from longfic.stats.overlap import answer_overlap

_INPUTS = """
Args:
    predictions: each question's answer, as a string.
    references: each question's list of right answers.
    groups (optional): each question's book. The intervals resample these, or else questions.
    rounds, seed (optional): of the bootstrap; 1000 and 0.

Returns:
    rouge_l, f1: the means over questions, from 0 to 1.
    ci_low, ci_high, f1_ci_low, f1_ci_high: the 95% intervals of rouge_l and of f1.
    ci_groups: how many groups the intervals resampled; 0 if they are over questions.
    n: the number of questions.

Examples:
    >>> metric = evaluate.load(longfic.metric_path("answer_overlap"))
    >>> scores = metric.compute(predictions=["Odo sank it"], references=[["Nan did", "it sank"]])
    >>> scores["rouge_l"], scores["f1"]
    (0.4, 0.8)
"""


class AnswerOverlap(InMemoryMetric):
    def _info(self) -> evaluate.MetricInfo:
        string = datasets.Value("string")
        return evaluate.MetricInfo(
            description=__doc__,
            citation="",
            inputs_description=_INPUTS,
            features=datasets.Features(predictions=string, references=datasets.List(string), groups=string),
        )

    def _compute(
        self, predictions: Any, references: Any, groups: Any = None, rounds: int = 1000, seed: int = 0
    ) -> dict[str, Any]:
        return answer_overlap(predictions, references, groups, rounds=rounds, seed=seed)
