"""Vectors' predictions for the rows of either task."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from dh_relations.vectors.analogies import solve_analogies
from dh_relations.vectors.intruders import solve_doesnt_match
from dh_relations.vectors.vocabulary import fold, look_up
from longfic.runs.task import Row

if TYPE_CHECKING:
    from gensim.models import KeyedVectors


def answer_rows(
    vectors: "KeyedVectors", rows: Sequence[Row], *, ignore_case: bool = False, cut_off: int | None = None
) -> list[str | None]:
    """None marks an unanswerable row: a term has no vector or, as in gensim, the analogy's answer is no candidate."""
    terms = [row["terms"] for row in rows]
    if "level" in rows[0]:
        return solve_doesnt_match(vectors, terms, ignore_case=ignore_case, cut_off=cut_off)
    known = look_up(vectors, (row["answer"] for row in rows), ignore_case, cut_off)
    candidates = {answer for answer, place in known.row.items() if known.spellings[place]}
    predictions: list[str | None] = []
    for row, word in zip(rows, solve_analogies(vectors, terms, ignore_case=ignore_case, cut_off=cut_off), strict=True):
        if word is None or row["answer"] not in candidates:
            predictions.append(None)
        else:
            word = str(word)
            predictions.append(row["answer"] if fold(word, ignore_case) == fold(row["answer"], ignore_case) else word)
    return predictions
