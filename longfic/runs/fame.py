"""Scores on well-known and on little-known books apart, since memory helps with the first."""

from collections.abc import Sequence
from statistics import fmean

from longfic.runs.task import Row


def by_fame(name: str, rows: Sequence[Row], scores: Sequence[float]) -> dict[str, float]:
    """The mean and the number of the rows' scores for each kind of book, if the rows have both kinds."""
    kinds: dict[str, list[float]] = {"well_known": [], "little_known": []}
    for row, score in zip(rows, scores, strict=True):
        kinds["well_known" if row.get("well_known") else "little_known"].append(score)
    if not all(kinds.values()):
        return {}
    return {f"{name}_{kind}": fmean(own) for kind, own in kinds.items()} | {
        f"n_{kind}": len(own) for kind, own in kinds.items()
    }
