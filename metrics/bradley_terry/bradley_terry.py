"""A ranking of systems from side-by-side verdicts: Bradley-Terry strengths with bootstrap intervals."""

from typing import Any

import datasets
import evaluate

from longfic.stats.bradley_terry import bradley_terry
from longfic.stats.evaluate_metric import InMemoryMetric

_INPUTS = """
Args:
    system_a, system_b: the names of the two systems in each comparison.
    verdict: "a", "b", "tie" (half a win each) or "none" (left out), or a usual spelling such as "model_a" or "left".
    groups (optional): each comparison's question. The intervals resample these.
    rounds, seed (optional): of the bootstrap; 1000 and 0. With 0 rounds there are no intervals.

Returns:
    ranking: a list, best first, of system, rank, score (log strength, mean 0), ci_low, ci_high, strength, elo, wins,
        ties, losses, flag, component and block. A number that the verdicts leave infinite or undetermined is None.
    win_probabilities: [a][b] is the probability that a beats b.
    n, n_ties, n_none, ci_groups, rounds, degenerate_rounds: counts.
    warnings: what the verdicts could not determine, naming the systems.

Examples:
    >>> metric = evaluate.load(longfic.metric_path("bradley_terry"))
    >>> verdicts = ["a"] * 28 + ["b"] * 8 + ["tie"] * 4 + ["none"]
    >>> result = metric.compute(system_a=["book"] * 41, system_b=["retrieval"] * 41, verdict=verdicts)
    >>> [(row["system"], round(row["score"], 3)) for row in result["ranking"]]
    [('book', 0.549), ('retrieval', -0.549)]
    >>> result["win_probabilities"]["book"]["retrieval"], result["n"], result["n_none"]
    (0.75, 40, 1)
"""


class BradleyTerry(InMemoryMetric):
    required = (("system_a", "system_b", "verdict"),)

    def _info(self) -> evaluate.MetricInfo:
        string = datasets.Value("string")
        return evaluate.MetricInfo(
            description=__doc__,
            citation="",
            inputs_description=_INPUTS,
            features=datasets.Features(system_a=string, system_b=string, verdict=string, groups=string),
        )

    def _compute(
        self, system_a: Any, system_b: Any, verdict: Any, groups: Any = None, rounds: int = 1000, seed: int = 0
    ) -> dict[str, Any]:
        return bradley_terry(system_a, system_b, verdict, groups, rounds=rounds, seed=seed).to_dict()
