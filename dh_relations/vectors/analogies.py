"""Analogies by vector arithmetic over the whole vocabulary (the paper's section 4.3).

The word nearest to b - a + c has the highest cos(w, b) - cos(w, a) + cos(w, c). So the few distinct terms are
multiplied against the vocabulary once, block by block, and each question is sums of those rows.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dh_relations.vectors.vocabulary import NEAR_TIE, Known, check_term_lists, look_up, vocabulary_size

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

# These bound the working memory: a batch's terms by a block's words are 32 MB of cosines at most.
_BATCH_TERMS = 512
_BLOCK_WORDS = 1 << 14
# Blocks start small, since the scores found in one let most of the next be skipped.
_FIRST_BLOCK_WORDS = 1 << 10

Triple = tuple[int, ...]  # Rows of `Known`.


class _Pair(NamedTuple):
    """The questions that start with the same two terms."""

    a: int
    b: int
    asked: np.ndarray
    thirds: np.ndarray


def solve_analogies(
    vectors: "KeyedVectors",
    triples: Iterable[Sequence[str]],
    *,
    ignore_case: bool = False,
    cut_off: int | None = None,
) -> list[str | None]:
    """For each (a, b, c), the word that gensim's `most_similar(positive=[b, c], negative=[a])` puts first.

    The answer is None if a term has no vector. `ignore_case` and `cut_off` are `case_insensitive` and `restrict_vocab`
    of gensim's `evaluate_word_analogies`.
    """
    questions = check_term_lists(triples, "triples", 3)
    known = look_up(vectors, chain.from_iterable(questions), ignore_case, cut_off)
    words = vectors.vectors[: vocabulary_size(vectors, cut_off)]
    find = known.row.get
    asked = [(find(a, -1), find(b, -1), find(c, -1)) for a, b, c in questions]
    solved: dict[Triple, str] = {}
    for batch in _batches(triple for triple in dict.fromkeys(asked) if -1 not in triple):
        places, tied = _search(words, known, batch)
        for index in np.flatnonzero(tied):
            places[index] = _as_gensim(vectors, words, known, batch[index])
        found = zip(batch, places.tolist(), strict=True)
        solved.update((triple, vectors.index_to_key[place]) for triple, place in found if place >= 0)
    return list(map(solved.get, asked))


def _batches(triples: Iterable[Triple]) -> Iterator[list[Triple]]:
    batch: list[Triple] = []
    terms: set[int] = set()
    for triple in triples:
        if len(terms) + 3 > _BATCH_TERMS:
            yield batch
            batch, terms = [], set()
        batch.append(triple)
        terms.update(triple)
    if batch:
        yield batch


def _search(words: np.ndarray, known: Known, batch: list[Triple]) -> tuple[np.ndarray, np.ndarray]:
    """Each question's best word (-1 if there is no other word), and whether another is nearly as good."""
    terms, local = np.unique(np.array(batch), return_inverse=True)
    local = local.reshape(-1, 3)
    by_pair = defaultdict(list)
    for index, (a, b, _) in enumerate(local.tolist()):
        by_pair[a, b].append(index)
    pairs = [_Pair(a, b, np.array(asked), local[asked, 2]) for (a, b), asked in by_pair.items()]
    own = np.array([(row, place) for row, term in enumerate(terms) for place in known.spellings[term]], np.intp)
    own_rows, own_places = own.reshape(-1, 2).T

    best, second = np.full((2, len(batch)), -np.inf, np.float32)
    places = np.full(len(batch), -1)
    for start, cosines in _cosine_blocks(words, known.units[terms]):
        inside = (own_places >= start) & (own_places < start + cosines.shape[1])
        cosines[own_rows[inside], own_places[inside] - start] = np.nan  # A question's own terms are no answers.
        top, runner_up, found = _best_two(cosines, pairs, best)
        second = np.maximum(np.maximum(second, runner_up), np.minimum(top, best))
        places = np.where(top > best, start + found, places)
        best = np.maximum(top, best)
    return places, (places >= 0) & (second >= best - NEAR_TIE)


def _best_two(cosines: np.ndarray, pairs: list[_Pair], best: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each question's two highest scores in a block, as far as they come near `best`, and the first one's column."""
    top, runner_up = np.full((2, len(best)), -np.inf, np.float32)
    found = np.zeros(len(best), np.intp)
    ceiling = np.fmax.reduce(cosines[np.unique(np.concatenate([pair.thirds for pair in pairs]))], axis=0)
    for a, b, asked, thirds in pairs:
        shift = cosines[b] - cosines[a]
        # No third term lifts a word above the ceiling, so these alone can beat an answer so far. NaN never does.
        live = (shift + ceiling >= best[asked].min() - NEAR_TIE).nonzero()[0]
        if not len(live):
            continue
        few = len(live) * 8 < len(shift)
        scores = cosines[thirds[:, None], live] + shift[live] if few else cosines[thirds] + shift
        np.fmax(scores, -np.inf, out=scores)  # argmax would take NaN.
        winners = np.arange(len(asked)), scores.argmax(axis=1)
        top[asked], found[asked] = scores[winners], live[winners[1]] if few else winners[1]
        scores[winners] = -np.inf
        runner_up[asked] = scores.max(axis=1)
    return top, runner_up, found


def _cosine_blocks(words: np.ndarray, units: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Terms by words. A word without a direction gets NaN."""
    start, size = 0, _FIRST_BLOCK_WORDS
    while start < len(words):
        block = np.asarray(words[start : start + size], np.float32)
        with np.errstate(all="ignore"):
            cosines = units @ block.T
            cosines /= np.sqrt(np.einsum("wd,wd->w", block, block))
        yield start, cosines
        start, size = start + size, min(4 * size, _BLOCK_WORDS)


def _as_gensim(vectors: "KeyedVectors", words: np.ndarray, known: Known, triple: Triple) -> int:
    """`most_similar`'s own arithmetic, without its copy of the whole matrix. Of equal scores the first word wins."""
    a, b, c = triple
    mean = vectors.get_mean_vector(known.units[[b, c, a]], np.array([1.0, 1.0, -1.0]), post_normalize=True)
    starts = range(0, len(words), _BLOCK_WORDS)
    norms = np.concatenate([np.linalg.norm(words[start : start + _BLOCK_WORDS], axis=1) for start in starts])
    with np.errstate(all="ignore"):
        scores = words @ mean.astype(words.dtype) / norms
    scores[[place for row in triple for place in known.spellings[row]]] = np.nan
    return int(np.nanargmax(scores))
