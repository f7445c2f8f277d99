"""The ranking file: a Bradley-Terry leaderboard, and what is known of its judges."""

import json
from collections.abc import Iterator, Sequence
from gettext import ngettext
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from longfic.errors import LongficError
from longfic.files.writing import write_text
from longfic.stats.bradley_terry import bradley_terry
from longfic.wording import amount
from longspan_qa.ranking import bias
from longspan_qa.ranking.agreement import pair_agreement, support_agreement
from longspan_qa.ranking.pool import OUTCOME_NAMES, Pairs, Pool
from longspan_qa.ranking.verdicts import EMPTY, NONE, OUTCOMES, TIE, Mark

FORMAT = {"format": "longfic-ranking", "version": 1}
_UNRANKED = {"ranking": [], "win_probabilities": {}, "n": 0, "n_ties": 0, "n_none": 0, "ci_groups": 0, "rounds": 0}


def leaderboard(found: Pool, title: str, by: Sequence[str] = (), rounds: int = 1000, seed: int = 0) -> dict[str, Any]:
    """`by` names the judges or people whose verdicts make the ranking. The other figures use everyone's."""
    if not found.pairs.verdict.any() and all(mark.value is None for mark in found.support):
        raise LongficError(f"No comparison has a verdict. Empty or unparseable: {len(found.pairs):,}.")
    counted = _chosen(found.pairs, by)
    ranked = _ranked(counted, rounds, seed)
    judges = list(_judges(found.pairs))
    warnings = [*found.warnings, *ranked.pop("warnings"), *(line for judge in judges for line in _doubts(judge))]
    for marks, unit, problem in ((found.support, "support verdict", "unparseable"), (found.ratings, "rating", "empty")):
        if missing := sum(mark.value is None for mark in marks):
            warnings.append(_left_out(missing, len(marks), unit, problem))
    agreement, people = pair_agreement(found.pairs, warnings)
    return {
        **FORMAT,
        "title": title,
        **ranked,
        "seed": seed,
        "ranked_by": counted.judges[np.unique(counted.judge)].tolist(),
        "judges": judges,
        "agreement": agreement,
        "people": people,
        "support": [
            {"judge": judge, "system": system, **bias.share([mark.value == 1 for mark in marks], _questions(marks))}
            for (judge, system), marks in _by_system(found.support)
        ],
        "support_agreement": support_agreement(found.support),
        "ratings": [
            {"judge": judge, "system": system, "mean": fmean(mark.value or 0 for mark in marks), "n": len(marks)}
            for (judge, system), marks in _by_system(found.ratings)
        ],
        "warnings": warnings,
    }


def write_ranking(ranking: dict[str, Any], path: Path) -> None:
    if path.exists() and not _is_ranking(path):
        raise LongficError(f"{path} is there already, and is no ranking. Give --out a new file, such as ranking.json.")
    write_text(path, json.dumps(ranking, indent=1, allow_nan=False) + "\n")


def _is_ranking(path: Path) -> bool:
    try:
        return json.loads(path.read_bytes())["format"] == FORMAT["format"]
    except (OSError, ValueError, KeyError, TypeError):
        return False


def _chosen(pairs: Pairs, by: Sequence[str]) -> Pairs:
    """A judge is named in full, or by any part of its name that fits no other."""
    known = [name for name in pairs.judges[np.union1d(pairs.judge, pairs.rater)] if name]
    names = set()
    for typed in by:
        fitting = [name for name in known if name.casefold() == typed.casefold()]
        fitting = fitting or [name for name in known if typed.casefold() in name.casefold()]
        if len(fitting) != 1:
            raise LongficError(f"--by {typed!r} must name one judge of: {'; '.join((fitting or known)[:20])}.")
        names.add(fitting[0])
    is_named = np.array([not by or name in names for name in pairs.judges])
    return pairs.where(is_named[pairs.judge] | is_named[pairs.rater])


def _ranked(pairs: Pairs, rounds: int, seed: int) -> dict[str, Any]:
    usable = pairs.where(pairs.verdict != EMPTY)
    if (usable.verdict == NONE).all():
        warning = "No verdict prefers an answer or calls a tie, so nothing is ranked."
        return _UNRANKED | {"n_none": len(usable), "degenerate_rounds": 0, "warnings": [warning]}
    unasked = int((usable.question == 0).sum())
    ranked = bradley_terry(
        pairs.systems[usable.a].tolist(),
        pairs.systems[usable.b].tolist(),
        OUTCOME_NAMES[usable.verdict].tolist(),
        None if unasked else pairs.questions[usable.question].tolist(),
        rounds=rounds,
        seed=seed,
    ).to_dict()
    if unasked:
        ranked["warnings"].append(
            f"{amount(unasked, 'verdict names', 'verdicts name')} no question, so the intervals resample "
            "rows and may be too narrow, and such verdicts count for no kappa. Add a column question_id."
        )
    if lost := pairs.systems[np.setdiff1d(np.union1d(pairs.a, pairs.b), np.union1d(usable.a, usable.b))].tolist():
        ranked["warnings"].append(f"Not ranked, because none of their pairs has a verdict: {', '.join(lost)}.")
    return ranked


def _judges(pairs: Pairs) -> Iterator[dict[str, Any]]:
    votes = bias.count_votes(pairs)
    for code, own in pairs.by(pairs.judge):
        counts = np.bincount(own.verdict, minlength=len(OUTCOMES)).tolist()
        yield {
            "judge": pairs.judges[code],
            "n": len(own),
            "n_ties": counts[TIE],
            "n_none": counts[NONE],
            "n_unparseable": counts[EMPTY],
            "position": bias.position_bias(own),
            "length": bias.length_bias(own, votes),
            "own": bias.own_bias(own, pairs.judges[code], votes),
        }


def _left_out(missing: int, total: int, unit: str, problem: str) -> str:
    verb = ngettext("is", "are", missing)
    return f"{missing:,} of {amount(total, unit)} {verb} {problem}, and {verb} left out."


def _doubts(judge: dict[str, Any]) -> Iterator[str]:
    name, position = judge["judge"], judge["position"]
    if missing := judge["n_unparseable"]:
        yield f"{name}: {_left_out(missing, judge['n'], 'verdict', 'unparseable or empty')}"
    if position and position["both_orders"] and position["n"] and not position["ci_low"] <= 0.5 <= position["ci_high"]:
        yield (
            f"{name} gives {position['share']:.0%} of wins to the first answer, and keeps its verdict on "
            f"{position['consistency']:.0%} of pairs when they are swapped."
        )
    for key, what in (("length", "the longer answer"), ("own", "its own answers")):
        if (figures := judge[key]) and (figures["excess_ci_low"] or 0) > 0:
            yield f"{name} prefers {what} by {100 * figures['excess']:.0f} points more than the other judges do."


def _by_system(marks: Sequence[Mark]) -> list[tuple[tuple[str, str], list[Mark]]]:
    groups: dict[tuple[str, str], list[Mark]] = {}
    for mark in marks:
        if mark.value is not None:
            groups.setdefault((mark.judge, mark.system), []).append(mark)
    return sorted(groups.items())


def _questions(marks: Sequence[Mark]) -> list[str]:
    return [mark.question for mark in marks]
