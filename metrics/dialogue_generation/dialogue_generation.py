"""BLEU-1/2 a turn and Distinct-2/3/4 for generated dialogue in English or Chinese, with intervals."""

from typing import Any

import datasets
import evaluate

from longfic.stats.dialogue import dialogue_generation
from longfic.stats.evaluate_metric import InMemoryMetric

_INPUTS = """
Args:
    predictions: for each story, the list of generated turns, in order.
    references: for each story, the list of masked turns.
    groups (optional): each story's book. The intervals resample these, or else stories.
    rounds, seed (optional): of the bootstrap; 1000 and 0.

Returns:
    bleu_1, bleu_2: the mean over turns, from 0 to 1. A missing or extra turn scores 0.
    distinct_2, distinct_3, distinct_4: the share of all generated n-grams that differ.
    SCORE_ci_low, SCORE_ci_high: each score's 95% interval.
    ci_groups: how many groups the intervals resampled; 0 if they are over stories.
    n, n_turns, n_missing_turns, n_extra_turns: the numbers of stories and of turns.
    tokenisation: "words", "characters" or "words+characters".

Examples:
    >>> metric = evaluate.load(longfic.metric_path("dialogue_generation"))
    >>> scores = metric.compute(predictions=[["Good morning"]], references=[["Good morning", "Is it?"]])
    >>> scores["bleu_2"], scores["n_missing_turns"], scores["tokenisation"]
    (0.5, 1, 'words')
"""


class DialogueGeneration(InMemoryMetric):
    def _info(self) -> evaluate.MetricInfo:
        string = datasets.Value("string")
        return evaluate.MetricInfo(
            description=__doc__,
            citation="",
            inputs_description=_INPUTS,
            features=datasets.Features(
                predictions=datasets.List(string), references=datasets.List(string), groups=string
            ),
        )

    def _compute(
        self, predictions: Any, references: Any, groups: Any = None, rounds: int = 1000, seed: int = 0
    ) -> dict[str, Any]:
        return dialogue_generation(predictions, references, groups, rounds=rounds, seed=seed)
