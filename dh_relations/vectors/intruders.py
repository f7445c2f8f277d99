"""Doesn't-match by vectors: the intruder is the term furthest from the mean (the paper's section 4.4)."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from typing import TYPE_CHECKING

import numpy as np

from dh_relations.vectors.vocabulary import NEAR_TIE, check_term_lists, look_up

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

# Up to this many distinct terms, their cosines are tabulated once (4 MB).
_TABLE_TERMS = 1024
_BLOCK_NUMBERS = 1 << 20


def solve_doesnt_match(
    vectors: "KeyedVectors",
    term_lists: Iterable[Sequence[str]],
    *,
    ignore_case: bool = False,
    cut_off: int | None = None,
) -> list[str | None]:
    """The term of each list that gensim's `doesnt_match` picks.

    The answer is None if a term has no vector, where gensim would choose among the rest. `cut_off` keeps only that
    many of the vocabulary's first words.
    """
    lists = check_term_lists(term_lists, "term_lists", None)
    known = look_up(vectors, chain.from_iterable(lists), ignore_case, cut_off)
    answers: list[str | None] = [None] * len(lists)
    cosines = known.units @ known.units.T if len(known.units) <= _TABLE_TERMS else None
    by_length = defaultdict(list)
    for index, terms in enumerate(lists):
        by_length[len(terms)].append(index)

    for length, members in by_length.items():
        flat = chain.from_iterable(map(lists.__getitem__, members))
        rows = np.fromiter(map(known.row.get, flat, repeat(-1)), np.intp).reshape(-1, length)
        answerable = (rows >= 0).all(axis=1)
        indices, rows = np.array(members)[answerable], rows[answerable]
        step = max(1, _BLOCK_NUMBERS // (length * (vectors.vector_size if cosines is None else length)))
        for start in range(0, len(rows), step):
            block, asked = rows[start : start + step], indices[start : start + step].tolist()
            closeness = _closeness(known.units, cosines, block)
            lowest = closeness.argmin(axis=1)[:, None]
            for index, place in zip(asked, lowest[:, 0].tolist(), strict=True):
                answers[index] = lists[index][place]
            # Without rivals of another term, a tie is only the same term twice.
            tied = closeness <= np.take_along_axis(closeness, lowest, 1) + NEAR_TIE * length
            names = block != np.take_along_axis(block, lowest, 1)
            for place in np.flatnonzero((tied & names).any(axis=1)):
                answers[asked[place]] = _as_gensim(vectors, known.units[block[place]], lists[asked[place]])
    return answers


def _closeness(units: np.ndarray, cosines: np.ndarray | None, rows: np.ndarray) -> np.ndarray:
    """Each term's dot product with the sum of its list, which ranks as its cosine with the mean does."""
    if cosines is not None:
        return cosines[rows.T[:, :, None], rows].sum(axis=0)
    members = units[rows]
    return np.einsum("qtd,qd->qt", members, members.sum(axis=1))


def _as_gensim(vectors: "KeyedVectors", units: np.ndarray, terms: Sequence[str]) -> str:
    return min(zip(units @ vectors.get_mean_vector(units, post_normalize=True), terms, strict=True))[1]
