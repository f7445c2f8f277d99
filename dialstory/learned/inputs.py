"""Scenes as the speaker model reads them: padded tensors of their tokens and tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from dialstory.labelling.tags import NOBODY
from dialstory.learned.hiding import Labels
from dialstory.learned.ranker import Passes
from dialstory.learned.scenes import Scene
from dialstory.learned.tables import Tables, tables
from longfic.runs.task import Row

NO_LABEL = -100
Tensors = dict[str, torch.Tensor]


@dataclass(frozen=True)
class Reader:
    tokenizer: Any
    passes: Passes

    def ask(self, row: Row) -> Tables | None:
        """A row as it stands. None if no turn is recognised in it."""
        scene = Scene.of(row)
        return self.read(scene, dict(zip(scene.asked, row["speakers"], strict=True))) if scene.turns else None

    def read(self, scene: Scene, labels: Labels) -> Tables:
        """`places` has the utterance of each labelled turn, and `labels` its speaker, with somebody else as 0."""
        found, utterances = tables(scene, self.passes), scene.evidence.utterances
        tokens = self.tokenizer(scene.text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
        ends = np.array(tokens["offset_mapping"])[:, 1]

        def token_at(offsets: Any) -> np.ndarray:
            return np.searchsorted(ends, offsets, "right").clip(max=len(ends) - 1)

        def utterance_at(offset: int) -> int:
            at = scene.utterance_at(offset)
            return len(utterances) - 1 if at is None else at

        unnamed = [utterance_at(offset) for offset, who in labels.items() if who == NOBODY]
        asked = [at for at in map(utterance_at, scene.asked) if at not in unnamed]
        return {
            "event_tokens": token_at(found.pop("event_offsets")),
            **found,
            "input_ids": np.array(tokens["input_ids"]),
            "specials": np.array([self.tokenizer.cls_token_id, self.tokenizer.sep_token_id]),
            "turn_tokens": token_at([(one.start, one.end) for one in utterances]),
            "is_asked": np.isin(range(len(utterances)), asked),
            "sizes": np.array([len(ends), len(found["events"]), len(utterances), len(scene.aliases) + 1]),
            "places": np.array(list(map(utterance_at, labels)), int),
            "labels": np.array(list(labels.values()), int) + 1,
        }


def widths(story: Tables) -> dict[str, int]:
    """The number of features in each table that has them."""
    return {key: story[key].shape[-1] for key in ("events", "utterances", "evidence", "roles", "pairs")}


def batch(stories: Sequence[Tables]) -> Tensors:
    return {key: _padded([story[key] for story in stories], NO_LABEL if key == "labels" else 0) for key in stories[0]}


def _padded(arrays: Sequence[np.ndarray], value: int) -> torch.Tensor:
    padded = np.full((len(arrays), *np.max([array.shape for array in arrays], 0)), value, arrays[0].dtype)
    for target, array in zip(padded, arrays, strict=True):
        target[tuple(map(slice, array.shape))] = array
    return torch.from_numpy(padded)
