"""Baselines: chance, term frequency alone, and each recipe trained on the set's own text."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from typing import TYPE_CHECKING

from dh_relations.items import ANALOGY
from dh_relations.kinds import CLASSICS, Kind
from dh_relations.training.recipes import RECIPES, find_recipe, train
from dh_relations.vectors.answers import answer_rows
from dh_relations.vectors.candidates import candidate_words, needs_text, text_corpus
from dh_relations.vectors.files import cached_vectors
from longfic.data.recipe import code_digest
from longfic.files.cache import cache_dir
from longfic.files.digests import digest, draw
from longfic.runs.task import Baseline, Row

if TYPE_CHECKING:
    from gensim.models import KeyedVectors


def baselines(kind: Kind) -> dict[str, Baseline]:
    found = {"random": Baseline(_Chance(kind).predict, reads_book=needs_text(kind))}
    if kind.task != ANALOGY:
        found["frequency"] = Baseline(odd_frequency)
    for recipe in RECIPES if kind.series == CLASSICS else ():
        predict = _Trained(recipe.name, kind.ngram).predict
        found[recipe.name] = Baseline(predict, reads_book=True, in_demo=recipe is RECIPES[0])
    return found


@dataclass(frozen=True)
class _Chance:
    kind: Kind

    def predict(self, rows: Sequence[Row], text: str, seed: int) -> Iterator[str | None]:
        for row in rows:
            options = candidate_words(self.kind, text) if self.kind.task == ANALOGY else row["terms"]
            yield options[draw(len(options), seed, row["id"])] if options else None


def odd_frequency(rows: Sequence[Row], text: str, seed: int) -> Iterator[str | None]:
    """The term whose log frequency is furthest from the mean: what a set gives away without any meaning."""
    for row in rows:
        if None in row["frequencies"]:
            yield None
            continue
        logs = [math.log1p(count) for count in row["frequencies"]]
        distances = [round(abs(log - sum(logs) / len(logs)), 9) for log in logs]
        yield row["terms"][distances.index(max(distances))]


@dataclass(frozen=True)
class _Trained:
    recipe: str
    ngram: bool

    def predict(self, rows: Sequence[Row], text: str, seed: int) -> list[str | None]:
        return answer_rows(_trained(self.recipe, self.ngram, text, seed % 2**32), rows)


@lru_cache(maxsize=1)
def _trained(recipe: str, ngram: bool, text: str, seed: int) -> "KeyedVectors":
    """Kept in the cache, so that both tasks and every worker share one training."""
    path = cache_dir("vectors", f"{digest(recipe, ngram, text, seed, code_digest(train), version('gensim'))}.bin")
    return cached_vectors(path, lambda: train(text_corpus(text, ngram), find_recipe(recipe), seed=seed))
