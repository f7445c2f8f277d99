"""The DialSpk ranker: scikit-learn's logistic regression on pairs of candidates, trained on automatic labels.

It weighs the labeller's kinds of evidence, but reads only the row, and has weights of its own.
"""

import json
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from dialstory.labelling.evidence import Evidence, gather
from dialstory.labelling.speakers import believe, softmax
from dialstory.masks import unmasked
from dialstory.mentions import mentions, nearest_mention
from longfic.books.book import Book
from longfic.books.characters.entities import Entity, find_characters
from longfic.errors import LongficError
from longfic.progress import progress
from longfic.runs.task import Row

WEIGHTS = Path(__file__).with_name("ranker_weights.json")
Passes = list[dict[str, float]]
_PASSES = 3
_LEAST_BELIEF = 1e-3


@cache
def shipped(config: str) -> Passes:
    """What `train` gave on the config's training split. benchmarks/dialstory_fit.py writes it."""
    return json.loads(WEIGHTS.read_text("utf-8"))["passes"][config]


def train(rows: Sequence[Row]) -> Passes:
    from sklearn.linear_model import LogisticRegression

    stories = []
    with progress("Reading the training stories", len(rows), unit="story") as advance:
        for row in rows:
            stories.append(_read(row))
            advance(1)
    beliefs = [np.zeros(evidence.candidates.shape) for evidence, _ in stories]
    passes: Passes = []
    for _ in range(_PASSES):
        differences = []
        for number, (row, (evidence, asked)) in enumerate(zip(rows, stories, strict=True)):
            if passes:
                beliefs[number] = softmax(evidence.with_neighbours(beliefs[number]), passes[-1], evidence.present)
            features = evidence.with_neighbours(beliefs[number])
            table = np.stack(list(features.values()), 2, dtype=np.float32)
            for at, speaker in zip(asked, row["speakers"], strict=True):
                if at is not None and (right := evidence.candidates[at] == speaker).any():
                    differences += list(table[at, right] - table[at, ~right & evidence.present[at]])
        if len(differences) < 2:
            raise LongficError("These books give the ranker too few training stories. Name more of them.")
        signs = np.resize([1, -1], len(differences))
        model = LogisticRegression(C=0.1, fit_intercept=False, max_iter=500)
        model.fit(np.array(differences) * signs[:, None], signs)
        weights = zip(features, model.coef_[0].round(2).tolist(), strict=True)
        passes.append({name: weight for name, weight in weights if weight})
    return passes


def rank(row: Row, passes: Passes) -> list[int]:
    evidence, asked = _read(row)
    best = believe(evidence, passes).round(6).argmax(1)
    chosen = [-1 if at is None else int(evidence.candidates[at, best[at]]) for at in asked]
    # Out of its book, a turn may not be recognised as one.
    return [who if who >= 0 else near for who, near in zip(chosen, nearest_mention([row], "", 0)[0], strict=True)]


def weighed_evidence(row: Row, passes: Passes) -> np.ndarray:
    """For each asked turn and candidate: the ranker's log-probability, and then the features of its last pass."""
    evidence, asked = _read(row)
    features = evidence.with_neighbours(believe(evidence, passes[:-1]))
    beliefs = softmax(features, passes[-1], evidence.present)
    found = np.stack([beliefs, *(features[name] for name in passes[-1])], 2, dtype=np.float32)
    table = np.zeros((len(asked), len(row["candidates"]), feature_count(passes)), np.float32)
    for turn, at in enumerate(asked):
        if at is not None:
            known = evidence.candidates[at] >= 0
            table[turn, evidence.candidates[at, known]] = found[at, known]
    table[..., 0] = np.log(table[..., 0] + _LEAST_BELIEF)
    return table


def feature_count(passes: Passes) -> int:
    return 1 + len(passes[-1])


def _read(row: Row) -> tuple[Evidence, list[int | None]]:
    """The evidence in a story, and each asked turn's row in it."""
    story, marks = unmasked(row)
    book = Book(row["id"], "", story)
    genders = {name: one.gender for one in find_characters(book) for name in (one.name, *one.aliases)}
    candidates = [
        Entity(names[0], (), genders.get(names[0], "unknown"), (), (), tuple(spans))
        for names, spans in zip(row["aliases"], mentions(row, story), strict=True)
    ]
    evidence = gather(book, candidates)
    # The speaker is always a candidate here, so "somebody else" is chosen only where no candidate has any evidence.
    present = evidence.candidates >= 0
    present[:, 0] = ~present.any(1)
    ends = [one.end for one in evidence.utterances]
    asked = (bisect_left(ends, mark + 1) for mark in marks)
    return replace(evidence, present=present), [at if at < len(ends) else None for at in asked]
