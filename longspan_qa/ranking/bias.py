"""What a judge prefers other than the better answer: the first, the longer, or its own."""

from functools import cache
from statistics import fmean
from typing import Any

import numpy as np

from longfic.stats.agreement import cohen_kappa
from longfic.stats.intervals import proportion_interval
from longfic.stats.paired import paired_difference
from longspan_qa.ranking.pool import OUTCOME_NAMES, Pairs, consensus, tally
from longspan_qa.ranking.verdicts import EMPTY, A, B

Figures = dict[str, Any]


def count_votes(pairs: Pairs) -> np.ndarray:
    """For each item, the wins of its first and of its second system in sorted order."""
    wins = pairs.where(pairs.is_win & (pairs.question > 0))
    votes = np.zeros((len(pairs.item_questions), 2), np.int32)
    np.add.at(votes, (wins.item, wins.in_sorted_order(wins.verdict) - A), 1)
    return votes


def share(hits: list[bool], questions: list[str]) -> Figures:
    if not hits:
        return {"share": None, "ci_low": None, "ci_high": None, "n": 0}
    low, high = proportion_interval(hits, questions if all(questions) else None)
    return {"share": fmean(hits), "ci_low": low, "ci_high": high, "n": len(hits)}


def position_bias(pairs: Pairs) -> Figures | None:
    """The share of wins that go to the first answer, on the pairs that were judged in both orders if there are any.

    In one order alone, the first may simply be the better.
    """
    shown = pairs.where(pairs.shown & (pairs.verdict != EMPTY))
    if not len(shown):
        return None
    in_both, first, second = _both_orders(shown)
    counted = shown.is_win & in_both if len(first) else shown.is_win
    figures = share((shown.verdict[counted] == A).tolist(), shown.questions[shown.question[counted]].tolist())
    if not len(first):
        return figures | {"both_orders": 0, "consistency": None, "kappa": None}
    alike = cohen_kappa(OUTCOME_NAMES[first].tolist(), OUTCOME_NAMES[second].tolist(), rounds=0)
    return figures | {"both_orders": len(first), "consistency": alike.agreement, "kappa": alike.kappa}


def _both_orders(pairs: Pairs) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Which rows' rater saw the item in both orders, and the verdict in each order for every such rater and item."""
    keys = pairs.item.astype(np.int64) * len(pairs.judges) + pairs.rater
    orders = [(pairs.question > 0) & order for order in (pairs.a < pairs.b, pairs.a > pairs.b)]
    in_both = np.isin(keys, np.intersect1d(keys[orders[0]], keys[orders[1]]), kind="sort")
    outcomes = pairs.in_sorted_order(pairs.verdict)
    first, second = (consensus(tally(keys[in_both & order], outcomes[in_both & order])[1]) for order in orders)
    return in_both, first, second


def length_bias(pairs: Pairs, votes: np.ndarray) -> Figures | None:
    return _preference(pairs, pairs.longer, votes)


def own_bias(pairs: Pairs, judge: str, votes: np.ndarray) -> Figures | None:
    is_own = np.array([_model(system) == _model(judge) for system in pairs.systems])
    sides = np.zeros(len(pairs), np.uint8)
    sides[is_own[pairs.a] & ~is_own[pairs.b]] = A
    sides[is_own[pairs.b] & ~is_own[pairs.a]] = B
    return _preference(pairs, sides, votes)


@cache
def _model(name: str) -> str:
    """The same for `hf:org/Model-1 @ full`, `openai:Model-1 @ none` and `model 1`."""
    model = name.partition(" @ ")[0].casefold().removeprefix("hf:").removeprefix("openai:")
    return "".join(filter(str.isalnum, model.rstrip("/").rpartition("/")[2])) or name


def _preference(pairs: Pairs, sides: np.ndarray, votes: np.ndarray) -> Figures | None:
    """The share of one judge's wins that go to a side, and its `excess` over the other judges' on the same pairs.

    The share alone is no bias: that side may be the better one.
    """
    wins = pairs.is_win & (sides != EMPTY)
    if not wins.any():
        return None
    figures = share((pairs.verdict == sides)[wins].tolist(), pairs.questions[pairs.question[wins]].tolist())
    # An item's side is that of its last row.
    items, last = np.unique(pairs.item[wins][::-1], return_index=True)
    side = pairs.in_sorted_order(sides)[wins][::-1][last] - A
    own = count_votes(pairs)[items]
    others = votes[items] - own
    shared = np.flatnonzero(others.any(1))
    if not len(shared):
        return figures | {"excess": None, "excess_ci_low": None, "excess_ci_high": None, "excess_n": 0}
    own_share, other_share = (each[shared, side[shared]] / each[shared].sum(1) for each in (own, others))
    gap = paired_difference(own_share, other_share, pairs.questions[pairs.item_questions[items[shared]]])
    return figures | {
        "excess": gap.difference,
        "excess_ci_low": gap.ci_low,
        "excess_ci_high": gap.ci_high,
        "excess_n": gap.n,
    }
