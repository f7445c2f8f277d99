"""The labeller: who speaks each turn of a bare text, or None where the evidence is too weak.

A log-linear model weighs speech tags, pronouns, address and presence. It runs several passes, and from the second on
it also sees what the pass before believed of the neighbouring utterances, which carries turn-taking along a
conversation. benchmarks/dialstory_fit.py fits the weights.
"""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dialstory.labelling.evidence import Evidence, Features, gather
from longfic.books.book import Book
from longfic.books.characters.casts import Cast
from longfic.books.characters.entities import Entity, is_chinese

WEIGHTS = Path(__file__).with_name("speaker_weights.json")
CONFIDENCE = 0.8


class Attribution(NamedTuple):
    speaker: int | None  # An index into the characters.
    kind: str  # As in PDNC: explicit (its tag has a name), anaphoric (it has another tag) or implicit.
    opens: bool  # False for the second half of an utterance that a tag splits.


def attribute(
    book: Book, characters: Sequence[Entity], cast: Cast | None = None, confidence: float = CONFIDENCE
) -> list[Attribution]:
    """One attribution for each of `find_turns(book)`."""
    narrators = [
        at for at, one in enumerate(characters) if cast and one.cast_id and cast.characters[one.cast_id].narrator
    ]
    evidence = gather(book, characters, narrators[0] if len(narrators) == 1 else None)
    # Rounded, so that the last bits of a machine's arithmetic decide nothing.
    beliefs = believe(evidence, _weights()).round(6)
    # The weights come from English novels. Chinese tags leave less doubt, and a noun there is seldom a named character.
    chinese = is_chinese(book.text)
    attributions = []
    for utterance, candidates, belief in zip(evidence.utterances, evidence.candidates, beliefs, strict=True):
        best = int(belief.argmax())
        speaker = int(candidates[best]) if best and belief[best] >= confidence else None
        if chinese and utterance.tag.direct and utterance.tag.kind in ("name", "noun"):
            speaker = utterance.tag.speaker if utterance.tag.kind == "name" else None
        kind = {"name": "explicit", "none": "implicit"}.get(utterance.tag.kind, "anaphoric")
        attributions += [Attribution(speaker, kind, turn == utterance.turns[0]) for turn in utterance.turns]
    return attributions


def believe(evidence: Evidence, passes: Sequence[dict[str, float]]) -> np.ndarray:
    """Each candidate's probability after these passes."""
    beliefs = np.zeros(evidence.candidates.shape)
    for weights in passes:
        beliefs = softmax(evidence.with_neighbours(beliefs), weights, evidence.present)
    return beliefs


def softmax(features: Features, weights: dict[str, float], present: np.ndarray) -> np.ndarray:
    scores = np.zeros(present.shape)
    for name, weight in weights.items():
        scores += weight * features[name]
    odds = np.exp(scores - scores.max(1, keepdims=True)) * present
    return odds / odds.sum(1, keepdims=True)


@cache
def _weights() -> list[dict[str, float]]:
    return json.loads(WEIGHTS.read_text("utf-8"))["passes"]
