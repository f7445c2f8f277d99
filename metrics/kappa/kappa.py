"""Agreement between raters beyond chance: Cohen's kappa, Fleiss' kappa and Krippendorff's alpha, with intervals."""

from typing import Any

import datasets
import evaluate

from longfic.errors import LongficError
from longfic.stats.agreement import cohen_kappa, rater_agreement
from longfic.stats.evaluate_metric import InMemoryMetric

_INPUTS = """
Args:
    predictions, references: two raters' ratings, for Cohen's kappa. None, NaN and "" are missing ratings.
    ratings: instead, a list of any number of ratings for each item, for Fleiss' kappa and Krippendorff's alpha.
    groups (optional): each item's question or book. The intervals resample these.
    weights (optional): "linear" or "quadratic", for Cohen's weighted kappa.
    level (optional): "nominal" (the default), "ordinal" or "interval", for alpha.
    labels (optional): the whole scale, lowest first.
    rounds, seed (optional): of the bootstrap; 1000 and 0. With 0 rounds there are no intervals.

Returns:
    kappa, ci_low, ci_high: None if every rating is the same.
    agreement: the share of pairs of ratings that are equal.
    alpha, alpha_ci_low, alpha_ci_high: only with `ratings`.
    n, n_skipped: the items with two or more ratings, and with fewer.
    ci_groups, degenerate_rounds, warnings.

Examples:
    >>> metric = evaluate.load(longfic.metric_path("kappa"))
    >>> scores = metric.compute(predictions=["a", "a", "b", "b", None], references=["a", "b", "b", "b", "a"])
    >>> scores["kappa"], scores["agreement"], scores["n_skipped"]
    (0.5, 0.75, 1)
    >>> scores = metric.compute(ratings=[[1, 1, 2], [3, 3], [5, None, 4], [2, 2, 2]], level="interval")
    >>> round(scores["alpha"], 3)
    0.876
"""


class Kappa(InMemoryMetric):
    required = (("predictions", "references"), ("ratings",))

    def _info(self) -> evaluate.MetricInfo:
        string = datasets.Value("string")
        return evaluate.MetricInfo(
            description=__doc__,
            citation="",
            inputs_description=_INPUTS,
            features=datasets.Features(predictions=string, references=string, ratings=[string], groups=string),
        )

    def _compute(
        self,
        predictions: Any = None,
        references: Any = None,
        ratings: Any = None,
        groups: Any = None,
        weights: str | None = None,
        level: str | None = None,
        labels: Any = None,
        rounds: int = 1000,
        seed: int = 0,
    ) -> dict[str, Any]:
        if ratings is None:
            if level is not None:
                raise LongficError("`level` goes with `ratings`. For `predictions` and `references`, set `weights`.")
            result = cohen_kappa(
                predictions, references, groups, weights=weights, labels=labels, rounds=rounds, seed=seed
            )
            return {name: value for name, value in result.to_dict().items() if not name.startswith("alpha")}
        if predictions is not None or references is not None:
            raise LongficError("Give either `predictions` and `references`, or `ratings`, not both.")
        if weights is not None:
            raise LongficError("`weights` goes with `predictions` and `references`. For `ratings`, set `level`.")
        return rater_agreement(
            ratings, groups, level=level or "nominal", labels=labels, rounds=rounds, seed=seed
        ).to_dict()
