"""Fit the shipped weights.

python benchmarks/dialstory_fit.py labeller    on PDNC's validation novels
python benchmarks/dialstory_fit.py ranker      on the training splits, which the labeller labels: run it second
"""

import json
import sys

import numpy as np
from scipy.optimize import minimize

from dialstory.builder import DialStory
from dialstory.labelling.corpora import matching_turn, pdnc_splits, read_pdnc
from dialstory.labelling.evidence import Evidence, gather
from dialstory.labelling.measuring import identify
from dialstory.labelling.speakers import WEIGHTS, softmax
from dialstory.learned import ranker
from longfic.books.characters.speech import find_turns

PASSES = 5
PENALTY = 1.0


def examples(book_id: str) -> tuple[Evidence, np.ndarray]:
    """The evidence, and which candidates are right. An utterance that PDNC lacks has none."""
    labelled = read_pdnc(book_id)
    turns, characters = find_turns(labelled.book), labelled.found
    evidence = gather(labelled.book, characters)
    identities = np.array([*identify(labelled, characters), None, None], object)
    speakers = {matching_turn(turns, span): one.speaker for one in labelled.quotations for span in one.spans}
    right = np.zeros(evidence.candidates.shape, bool)
    for row, utterance in enumerate(evidence.utterances):
        if speaker := speakers.get(utterance.turns[0]):
            right[row] = identities[evidence.candidates[row]] == speaker
            right[row, 0] = not right[row].any()
    return evidence, right


def fit(features: np.ndarray, present: np.ndarray, right: np.ndarray) -> np.ndarray:
    flat = features.reshape(-1, features.shape[2])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = (flat @ weights.astype(np.float32)).reshape(present.shape).astype(float)
        odds = np.exp(scores - scores.max(1, keepdims=True)) * present
        beliefs = odds / odds.sum(1, keepdims=True)
        likelihood = (beliefs * right).sum(1, keepdims=True)
        gradient = (beliefs - beliefs * right / likelihood).ravel().astype(np.float32) @ flat
        return -np.log(likelihood).sum() + PENALTY * weights @ weights / 2, gradient + PENALTY * weights

    return minimize(loss, np.zeros(flat.shape[1]), jac=True, method="L-BFGS-B", options={"maxiter": 150}).x


def fit_labeller() -> None:
    books = [book_id for book_id, split in pdnc_splits().items() if split == "validation"]
    evidences, rights = zip(*map(examples, books), strict=True)
    right = np.concatenate(rights)
    known = right.any(1)
    present = np.concatenate([evidence.present for evidence in evidences])
    beliefs = [np.zeros(evidence.candidates.shape) for evidence in evidences]
    passes = []
    for _ in range(PASSES):
        features = [evidence.with_neighbours(belief) for evidence, belief in zip(evidences, beliefs, strict=True)]
        names = [name for name in features[0] if any(one[name].any() for one in features)]
        table = np.concatenate([np.stack([one[name] for name in names], 2, dtype=np.float32) for one in features])
        fitted = fit(table[known], present[known], right[known])
        passes.append({name: round(float(weight), 2) for name, weight in zip(names, fitted, strict=True)})
        beliefs = [
            softmax(one, passes[-1], evidence.present) for one, evidence in zip(features, evidences, strict=True)
        ]
        best = np.concatenate(beliefs).argmax(1)
        print(
            f"Pass {len(passes)}: {right[np.arange(len(best)), best][known].mean():.1%} of the fitted utterances right"
        )
    WEIGHTS.write_text(json.dumps({"format": 1, "fitted_on": books, "passes": passes}, indent=1) + "\n", "utf-8")


def fit_ranker() -> None:
    splits = {config: list(DialStory(config).rows("train")) for config in ("DialSpk", "DialSpk-zh")}
    stored = {
        "format": 1,
        "stories": {config: len(rows) for config, rows in splits.items()},
        "passes": {config: ranker.train(rows) for config, rows in splits.items()},
    }
    ranker.WEIGHTS.write_text(json.dumps(stored, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    {"labeller": fit_labeller, "ranker": fit_ranker}.get(" ".join(sys.argv[1:]), lambda: sys.exit(__doc__))()
