"""The standard evaluation's result: one run a length, and the figures that sum them up."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import floor
from statistics import fmean
from typing import Any

from longfic.runs.results import Result, signature_text, way_in
from longfic.stats.intervals import proportion_interval

# The longest length is left out, so that a model with a window of 128k has a headline.
HEADLINE_LENGTHS = ("8k", "16k", "32k", "64k", "128k")
# The effective length keeps this share of the shortest length's accuracy.
KEPT_SHARE = 0.85
# How often guessing may seem to be above chance: one tail of a 95% interval.
_LUCK = 0.025


def tokens_of(length: str) -> int:
    return 1000 * int(length.removesuffix("k"))


@dataclass(frozen=True)
class StandardResult:
    """What `longfic.standard` gives."""

    results: Mapping[str, Result]  # By length, the shortest first.
    not_run: Mapping[str, str]  # The lengths that do not fit the window or have no questions, each with its reason.

    @property
    def chance(self) -> float:
        return 1 / len(next(iter(self.results.values())).rows[0]["choices"])

    @cached_property
    def scores(self) -> dict[str, Any]:
        """A flat dict. `accuracy` is the mean over 8k to 128k, and None unless all five were run."""
        effective = self._effective_length()
        scores: dict[str, Any] = {
            **self._headline(),
            "chance": self.chance,
            "effective_length": effective,
            # Each length is twice the one before. Unless the next was run, nothing shows that the model fails there.
            "effective_length_is_lower_bound": bool(effective and 2 * effective not in map(tokens_of, self.results)),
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
    def effective_length_text(self) -> str | None:
        """The effective length as tables give it: `32k`, or `at least 32k`."""
        if (tokens := self.scores["effective_length"]) is None:
            return None
        return f"{'at least ' if self.scores['effective_length_is_lower_bound'] else ''}{tokens // 1000}k"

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
        rows = [row for result in results for row in result.rows]
        low, high = proportion_interval(right, results[0].task.bootstrap_units(rows))
        # The lengths have nearly as many rows each, so the interval of all rows is only moved onto their mean.
        mean = fmean(result.score.value for result in results)
        shift = mean - fmean(right)
        return {"accuracy": mean, "ci_low": max(low + shift, 0.0), "ci_high": min(high + shift, 1.0)}

    def _effective_length(self) -> int | None:
        """The longest length, in tokens, that keeps 85% of the 8k score. None unless that is clearly above chance."""
        base = self.results.get(HEADLINE_LENGTHS[0])
        if base is None or not _is_above(base, self.chance):
            return None
        kept = (
            length for length, result in self.results.items() if result.score.value >= KEPT_SHARE * base.score.value
        )
        return max(map(tokens_of, kept))


def _is_above(result: Result, chance: float) -> bool:
    """Whether a score is clearly above chance: by its interval, and by an exact test of its contexts.

    Questions on one context can be right together by one lucky guess, and a small sample's interval may not show that.
    So the test counts each context as one question.
    """
    from scipy.special import bdtrc  # The binomial's upper tail. It is slow to import.

    contexts: dict[tuple[str, str], list[float]] = {}
    for row, score in zip(result.rows, result.row_scores, strict=True):
        contexts.setdefault((row["book_id"], row["context_id"]), []).append(score)
    count, right = len(contexts), floor(round(sum(map(fmean, contexts.values())), 9))
    return (result.score.low or 0) > chance and bdtrc(right - 1, count, chance) < _LUCK
