"""Finding terms among a model's words, under the options for letter case and vocabulary cut-off."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from longfic.errors import LongficError

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

# Scores this close may be ordered otherwise by gensim's rounding, so they are settled with its own arithmetic.
NEAR_TIE = 4e-6


@dataclass(frozen=True)
class Known:
    """The terms that have a vector."""

    row: dict[str, int]
    units: np.ndarray  # A unit vector a row.
    spellings: list[list[int]]  # For each row, the term's places in the vocabulary. None for a vector from subwords.


def fold(term: str, ignore_case: bool) -> str:
    return term.upper() if ignore_case else term  # As gensim does.


def vocabulary_size(vectors: "KeyedVectors", cut_off: int | None) -> int:
    if cut_off is not None and cut_off < 1:
        raise LongficError(f"The vocabulary cut-off must be at least 1, not {cut_off}.")
    return min(len(vectors), cut_off or len(vectors))


def look_up(vectors: "KeyedVectors", terms: Iterable[str], ignore_case: bool, cut_off: int | None) -> Known:
    """A term takes the vector of its first, most frequent, spelling. A vector of zeros has no direction: it is none."""
    size = vocabulary_size(vectors, cut_off)
    places: dict[str, list[int]] = {}
    folded = {term: places.setdefault(fold(term, ignore_case), []) for term in dict.fromkeys(terms)}
    if ignore_case:
        for place, word in enumerate(vectors.index_to_key[:size]):
            if (found := places.get(str(word).upper())) is not None:
                found.append(place)
    else:
        for term, found in places.items():
            if (place := vectors.key_to_index.get(term, size)) < size:
                found.append(place)

    # fastText has every term: it builds the missing ones from subwords.
    names = [term for term, found in folded.items() if found or (cut_off is None and term in vectors)]
    matrix = np.empty((len(names), vectors.vector_size), np.float32)
    for row, term in enumerate(names):
        matrix[row] = vectors.vectors[folded[term][0]] if folded[term] else vectors[term]
    norms = np.linalg.norm(matrix, axis=1)
    usable = np.flatnonzero(np.isfinite(norms) & (norms > 0))
    return Known(
        {names[old]: new for new, old in enumerate(usable)},
        matrix[usable] / norms[usable, None],
        [folded[names[old]] for old in usable],
    )


def check_term_lists(term_lists: Iterable[Sequence[str]], name: str, size: int | None) -> list[Sequence[str]]:
    checked = list(term_lists)
    for index, terms in enumerate(checked):
        if isinstance(terms, str) or (len(terms) != size if size else not len(terms)):
            raise LongficError(f"`{name}[{index}]` is {terms!r:.80}, but must be a list of {size or 'some'} terms.")
    return checked
