"""A DialSpk row as the speaker model reads it: tokens, the places of turns and mentions, and the ranker's evidence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from dialstory.learned import ranker
from dialstory.masks import unmasked
from dialstory.mentions import mentions
from longfic.runs.task import Row

NO_LABEL = -100
Tensors = dict[str, torch.Tensor]
# A story is longer than small encoders reach, so it is read in windows of equal length that overlap. In tokens:
_WINDOW, _OVERLAP = 384, 24


@dataclass(frozen=True)
class Reader:
    tokenizer: Any
    passes: ranker.Passes

    def batch(self, rows: Sequence[Row]) -> Tensors:
        stories = [self._story(row) for row in rows]
        return {
            key: _padded([np.asarray(story[key]) for story in stories], NO_LABEL if key == "labels" else 0)
            for key in stories[0]
        }

    def _story(self, row: Row) -> dict[str, Any]:
        story, marks = unmasked(row)
        starts = (story.index(turn, mark) for turn, mark in zip(row["turns"], marks, strict=True))
        named = [(span, who) for who, spans in enumerate(mentions(row, story)) for span in spans]
        tokens = self._windows(story)
        return {
            "input_ids": tokens["input_ids"],
            "attention_mask": tokens["attention_mask"],
            "token_spans": tokens["offset_mapping"],
            "turn_spans": [(start, start + len(turn)) for start, turn in zip(starts, row["turns"], strict=True)],
            "mention_spans": [span for span, _ in named],
            "owners": [[owner == who for _, owner in named] for who in range(len(row["candidates"]))],
            "evidence": ranker.weighed_evidence(row, self.passes),
            "is_candidate": [True] * len(row["candidates"]),
            "labels": row["speakers"],
        }

    def _windows(self, story: str) -> Any:
        length = len(self.tokenizer(story, add_special_tokens=False, verbose=False)["input_ids"])
        extra = _OVERLAP + self.tokenizer.num_special_tokens_to_add()
        count = math.ceil(length / (min(_WINDOW, self.tokenizer.model_max_length) - extra))
        return self.tokenizer(
            story,
            max_length=math.ceil(length / count) + extra,
            stride=_OVERLAP,
            truncation=True,
            padding=True,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
        )


def _padded(arrays: Sequence[np.ndarray], value: int) -> torch.Tensor:
    shape = np.max([array.shape for array in arrays], 0)
    padded = (np.pad(array, [(0, gap) for gap in shape - array.shape], constant_values=value) for array in arrays)
    return torch.from_numpy(np.stack(list(padded)))
