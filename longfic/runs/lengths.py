"""The standard evaluation's result: one run a length, and the figures that sum them up."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any

from longfic.runs.results import Result, signature_text, way_in
from longfic.stats.intervals import proportion_interval

# The longest length is left out, so that a model with a window of 128k has a headline.
HEADLINE_LENGTHS = ("8k", "16k", "32k", "64k", "128k")
# The effective length keeps this share of the shortest length's accuracy.
KEPT_SHARE = 0.85


def tokens_of(length: str) -> int:
    return 1000 * int(length.removesuffix("k"))


@dataclass(frozen=True)
class StandardResult:
    """What `longfic.standard` gives."""

    results: Mapping[str, Result]  # By length, the shortest first.
    not_run: Mapping[str, str]  # The lengths that do not fit the model's window, each with the reason.

    @property
    def chance(self) -> float:
        return 1 / len(next(iter(self.results.values())).rows[0]["choices"])

    @cached_property
    def scores(self) -> dict[str, Any]:
        """A flat dict. `accuracy` is the mean over 8k to 128k, and None unless all five were run."""
        scores: dict[str, Any] = {
            **self._headline(),
            "chance": self.chance,
            "effective_length": self._effective_length(),
        }
        for length, result in self.results.items():
            kept = {key: value for key, value in result.scores.items() if key != "ci_groups"}
            scores[f"accuracy_{length}"] = kept.pop("accuracy")
            for key, value in kept.items():
                scores[key.replace("accuracy", f"accuracy_{length}") if "accuracy" in key else f"{key}_{length}"] = (
                    value
                )
        return scores

    @property
    def signature(self) -> str:
        """What all the lengths' signatures share, and each length's rows."""
        first, *others = (result.setup for result in self.results.values())
        shared = {key: value for key, value in first.items() if key not in ("split", "rows", "prompt")}
        rows = ",".join(f"{setup['split']}={setup['rows']}" for setup in (first, *others))
        return signature_text({**shared, "rows": rows, "prompt": way_in(first)})

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        runs = [result.to_dict() for result in self.results.values()]
        return {"scores": self.scores, "not_run": dict(self.not_run), "signature": self.signature, "runs": runs}

    def _headline(self) -> dict[str, float | None]:
        if not set(HEADLINE_LENGTHS) <= self.results.keys():
            return dict.fromkeys(("accuracy", "ci_low", "ci_high"))
        results = [self.results[length] for length in HEADLINE_LENGTHS]
        right = [bool(score) for result in results for score in result.row_scores]
        low, high = proportion_interval(right, [row["book_id"] for result in results for row in result.rows])
        # The lengths have nearly as many rows each, so the interval of all rows is only moved onto their mean.
        mean = fmean(result.score.value for result in results)
        shift = mean - fmean(right)
        return {"accuracy": mean, "ci_low": max(low + shift, 0.0), "ci_high": min(high + shift, 1.0)}

    def _effective_length(self) -> int | None:
        """The longest length, in tokens, that keeps 85% of the 8k score. None unless that is clearly above chance."""
        base = self.results.get(HEADLINE_LENGTHS[0])
        if base is None or (base.score.low or 0) <= self.chance:
            return None
        kept = (
            length for length, result in self.results.items() if result.score.value >= KEPT_SHARE * base.score.value
        )
        return max(map(tokens_of, kept))
