"""The DialSpk ranker: scikit-learn's logistic regression on pairs of candidates, trained on automatic labels.

It weighs the labeller's kinds of evidence, but reads only the row, and has weights of its own.
"""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from dialstory.labelling.evidence import Evidence
from dialstory.labelling.speakers import believe, softmax
from dialstory.learned.scenes import Scene
from dialstory.mentions import nearest_mention
from longfic.errors import LongficError
from longfic.progress import progress
from longfic.runs.task import Row

WEIGHTS = Path(__file__).with_name("ranker_weights.json")
Passes = list[dict[str, float]]
_PASSES = 3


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
    return [who if who >= 0 else near for who, near in zip(chosen, nearest_mention([row], "", 0)[0], strict=True)]


def _read(row: Row) -> tuple[Evidence, list[int | None]]:
    """The evidence in a story, and each asked turn's row in it."""
    scene = Scene.of(row)
    return scene.evidence, list(map(scene.utterance_at, scene.asked))
