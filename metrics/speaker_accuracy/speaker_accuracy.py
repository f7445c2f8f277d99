"""Speaker recognition accuracy by turn (DAC) and by story (SAC), with intervals that resample books."""

from typing import Any

import datasets
import evaluate

from longfic.stats.evaluate_metric import InMemoryMetric
from longfic.stats.speakers import speaker_accuracy

_INPUTS = """
Args:
    predictions: for each story, a list with each turn's speaker, as an index or a name. -1 or None is "no answer".
    references: for each story, the list of right speakers.
    types (optional): for each story, a list with each turn's quotation type.
    groups (optional): each story's book. The intervals resample these, or else stories.
    rounds, seed (optional): of the bootstrap; 1000 and 0.

Returns:
    dac, dac_TYPE: the share of turns that are right.
    sac: the share of stories whose turns are all right.
    dac_ci_low, dac_ci_high, sac_ci_low, sac_ci_high: 95% intervals.
    ci_groups: how many groups the intervals resampled; 0 if they are over stories.
    n, n_turns, n_unanswered, n_TYPE: the numbers of stories and of turns.

Examples:
    >>> metric = evaluate.load(longfic.metric_path("speaker_accuracy"))
    >>> scores = metric.compute(predictions=[[0, 1, 0], [2]], references=[[0, 1, 2], [2]])
    >>> scores["dac"], scores["sac"]
    (0.75, 0.5)
"""


class SpeakerAccuracy(InMemoryMetric):
    def _info(self) -> evaluate.MetricInfo:
        speakers, string = datasets.List(datasets.Value("int64")), datasets.Value("string")
        return evaluate.MetricInfo(
            description=__doc__,
            citation="",
            inputs_description=_INPUTS,
            features=datasets.Features(
                predictions=speakers, references=speakers, types=datasets.List(string), groups=string
            ),
        )

    def _compute(
        self,
        predictions: Any,
        references: Any,
        types: Any = None,
        groups: Any = None,
        rounds: int = 1000,
        seed: int = 0,
    ) -> dict[str, Any]:
        return speaker_accuracy(predictions, references, types, groups, rounds=rounds, seed=seed)
