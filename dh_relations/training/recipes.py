"""The six recipes of the paper's section 4.1.2. What it leaves unsaid comes from each original program."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from dh_relations.corpus import MIN_COUNT, Corpus, vocabulary
from longfic.errors import LongficError
from longfic.progress import progress
from longfic.wording import amount

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

# word2vec's own limit on a sentence. gensim would silently drop what lies past 10,000 words.
_SENTENCE_WORDS = 1000
# fastText's default of two million takes 800 MB, which a vocabulary of under 10,000 words does not need.
_BUCKETS, _BUCKETS_A_WORD = 2_000_000, 200
_FEWEST_WORDS = 10


@dataclass(frozen=True)
class Recipe:
    name: str
    method: str
    dimensions: int
    window: int
    epochs: int
    settings: Mapping[str, float] = field(default_factory=dict)  # gensim's.


RECIPES = (
    Recipe("w2v-default", "word2vec", 200, 5, 5, {"sg": 1, "hs": 1, "negative": 0, "sample": 1e-3, "alpha": 0.025}),
    Recipe("w2v-ww12-300-ns", "word2vec", 300, 12, 5, {"sg": 1, "negative": 5, "sample": 1e-3, "alpha": 0.025}),
    Recipe("w2v-CBOW", "word2vec", 300, 12, 5, {"sg": 0, "negative": 5, "sample": 1e-3, "alpha": 0.05}),
    Recipe("fastText", "fasttext", 100, 12, 25, {"sg": 1, "negative": 5, "sample": 1e-4, "alpha": 0.05}),
    Recipe("GloVe", "glove", 200, 15, 15),
    Recipe("LexVec", "lexvec", 200, 12, 25),
)


def find_recipe(name: str) -> Recipe:
    for recipe in RECIPES:
        if recipe.name.lower() == name.strip().lower():
            return recipe
    raise LongficError(f"There is no recipe {name!r}. Choose from {', '.join(recipe.name for recipe in RECIPES)}.")


def train(corpus: Corpus, recipe: Recipe, *, seed: int = 0, workers: int = 1) -> "KeyedVectors":
    """Word vectors, most frequent word first. With one worker the same seed gives the same vectors on one machine."""
    kept = vocabulary(corpus)
    if len(kept) < _FEWEST_WORDS:
        words = amount(len(kept), "word occurs", "words occur")
        raise LongficError(f"The text is too short to train on: {words} {MIN_COUNT} times or more.")
    with progress(f"Training {recipe.name}", recipe.epochs, unit="epoch") as advance:
        fit = _fit_gensim if recipe.settings else _factorise
        matrix = fit(corpus, kept, recipe, seed, workers, advance)
    if not np.isfinite(matrix).all():
        raise LongficError(f"{recipe.name} diverged on this text. Try another `seed=`.")

    from gensim.models import KeyedVectors

    vectors = KeyedVectors(recipe.dimensions)
    vectors.add_vectors(kept, matrix)
    # Without counts gensim warns on saving. Ranks keep the order.
    vectors.expandos["count"] = np.arange(len(kept), 0, -1)
    return vectors


def _fit_gensim(
    corpus: Corpus, kept: list[str], recipe: Recipe, seed: int, workers: int, advance: Callable[[int], object]
) -> np.ndarray:
    from gensim.models import FastText, Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec

    class Progress(CallbackAny2Vec):
        def on_epoch_end(self, model: object) -> None:
            advance(1)

    subwords = {"bucket": min(_BUCKETS, _BUCKETS_A_WORD * len(kept))} if recipe.method == "fasttext" else {}
    model = (FastText if subwords else Word2Vec)(
        [book[start : start + _SENTENCE_WORDS] for book in corpus for start in range(0, len(book), _SENTENCE_WORDS)],
        vector_size=recipe.dimensions,
        window=recipe.window,
        epochs=recipe.epochs,
        min_count=MIN_COUNT,
        seed=seed,
        workers=workers,
        callbacks=[Progress()],
        **recipe.settings,
        **subwords,
    )
    return model.wv[kept]


def _factorise(
    corpus: Corpus, kept: list[str], recipe: Recipe, seed: int, workers: int, advance: Callable[[int], object]
) -> np.ndarray:
    from dh_relations.training.cooccurrence import BOUNDARY
    from dh_relations.training.factors import random_factors
    from dh_relations.training.glove import fit_glove
    from dh_relations.training.lexvec import fit_lexvec

    ids = {word: index for index, word in enumerate(kept)}
    books = (chain((ids[word] for word in book if word in ids), [BOUNDARY]) for book in corpus)
    stream = np.fromiter(chain.from_iterable(books), np.int32)
    factors = random_factors(len(kept), recipe.dimensions, seed)
    fit = fit_glove if recipe.method == "glove" else fit_lexvec
    for _ in fit(factors, stream, recipe.window, recipe.epochs, workers):
        advance(1)
    return factors.vectors
