"""How DialGen and DialSpk are asked and scored."""

import json
import math
import re
from ast import literal_eval
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from gettext import ngettext
from itertools import zip_longest
from statistics import fmean
from typing import Any

from dialstory.baselines import GENERATION_BASELINES, speaker_baselines
from dialstory.masks import numbered
from dialstory.prompts import generation_example, generation_prompt, read_turns, speaker_example, speaker_prompts
from longfic.errors import LongficError
from longfic.runs.choices import read_choice
from longfic.runs.prompts import Prompt
from longfic.runs.task import Baseline, Example, PooledScore, Row, Task
from longfic.stats.dialogue import PLAIN_SCORES, dialogue_generation, tokenise, turn_bleu
from longfic.stats.speakers import speaker_accuracy

_QUOTE_TYPES = ("explicit", "anaphoric", "implicit")
# The corpora of DialSpk-zh, by the name of their score.
_SOURCES = {"dac_plainness": "Plainness", "dac_bert_fun": "BERT_fun"}


class SpeakerTask(Task):
    """DialSpk: a multiple-choice prompt for each asked turn. The prediction lists the speakers' indices."""

    SEVERAL_PROMPTS = True

    @property
    def samples_by_book(self) -> bool:
        return True

    @property
    def baselines(self) -> Mapping[str, Baseline]:
        return speaker_baselines(self.config)

    def prompts(self, row: Row) -> Sequence[Prompt]:
        return speaker_prompts(row, self.config.endswith("-zh"))

    def prediction(self, row: Row, answers: Sequence[int]) -> list[int]:
        return list(answers)

    def references(self, row: Row) -> Sequence[int | str]:
        return row["speakers"]

    def read_prediction(self, row: Row, value: Any) -> list[int]:
        answers = _as_list(value)
        if answers is None:
            answers = re.split(r"[,;|\n，；、]", str(value).strip("[]"))
        if answers and len(answers) != len(row["turns"]):
            given, asked = len(answers), len(row["turns"])
            raise LongficError(
                f"{given} {ngettext('speaker is', 'speakers are', given)} given for {asked} "
                f"{ngettext('turn', 'turns', asked)}. Give a list with one a turn, "
                "as in [0, 2, -1] or Emma; Harriet; Emma."
            )
        return [read_choice(answer, row["candidates"]) for answer in answers] or [-1] * len(row["turns"])

    def score(self, rows: Sequence[Row], predictions: Sequence[list[int]]) -> dict[str, Any]:
        speakers, types, books = ([row[key] for row in rows] for key in ("speakers", "quote_types", "book_id"))
        scores = speaker_accuracy(predictions, speakers, types, None if self.config.endswith("-zh") else books)
        by_source = {name: _share_in_source(source, rows, predictions) for name, source in _SOURCES.items()}
        return scores | {name: share for name, share in by_source.items() if not math.isnan(share)}

    def bootstrap_unit(self, row: Row) -> str:
        """Two novels are too few to resample, so in Chinese it is stories."""
        return row["id" if self.config.endswith("-zh") else "book_id"]

    def row_scores(self, row: Row, prediction: list[int]) -> dict[str, float]:
        right = [ours == theirs for ours, theirs in zip(prediction, row["speakers"], strict=True)]
        return {"story_dac": sum(right) / len(right), "sac": float(all(right))}

    @property
    def pooled(self) -> Mapping[str, PooledScore]:
        sources = _SOURCES if self.config.endswith("-zh") else {}
        return {
            **{name: partial(_share_in_source, source) for name, source in sources.items()},
            "dac": partial(_share_of_turns, None),
            **{f"dac_{kind}": partial(_share_of_turns, kind) for kind in _QUOTE_TYPES},
        }

    @property
    def headline(self) -> Mapping[str, str]:
        sources = _SOURCES if self.config.endswith("-zh") else {}
        return {"dac": "DAC", "sac": "SAC", **{f"dac_{kind}": kind for kind in _QUOTE_TYPES}, **sources}

    @property
    def summary(self) -> str:
        return "Who speaks each marked line of a story? DAC is the share of lines right."

    def chance(self, rows: Sequence[Row]) -> float:
        return fmean(1 / len(row["candidates"]) for row in rows for _ in row["turns"])

    @property
    def without_context(self) -> str:
        return "story in the prompt"

    @property
    def demo(self) -> Sequence[tuple[str, str | None]]:
        """The built-in story's speakers are labelled by the program that `ranker` learned from."""
        return [("random", None), ("nearest-mention", None)]

    @property
    def example(self) -> Example:
        return speaker_example(self.config.endswith("-zh"))

    def explain(self, row: Row, prediction: list[int]) -> tuple[str, str, str]:
        names = [*row["candidates"], "(no answer)"]
        return (
            numbered(row),
            _listed([names[who] for who in prediction]),
            _listed([names[who] for who in row["speakers"]]),
        )


class GenerationTask(Task):
    """DialGen: one prompt for all of a story's masked turns. The prediction lists the turns."""

    @property
    def samples_by_book(self) -> bool:
        return True

    @property
    def baselines(self) -> Mapping[str, Baseline]:
        return GENERATION_BASELINES

    def prompts(self, row: Row) -> Sequence[Prompt]:
        return [generation_prompt(row, self.config.endswith("-zh"))]

    def prediction(self, row: Row, answers: Sequence[str]) -> list[str]:
        return read_turns(answers[0])

    def references(self, row: Row) -> Sequence[int | str]:
        return [_listed(row["turns"])]

    def read_prediction(self, row: Row, value: Any) -> list[str]:
        turns = _as_list(value)
        if turns is None:
            return read_turns(str(value))
        if not all(isinstance(turn, str | None) for turn in turns):
            raise LongficError("Give the turns as a list of strings, or as text with one turn a line.")
        return [turn or "" for turn in turns]

    def score(self, rows: Sequence[Row], predictions: Sequence[list[str]]) -> dict[str, Any]:
        return dialogue_generation(predictions, [row["turns"] for row in rows], [row["book_id"] for row in rows])

    def row_scores(self, row: Row, prediction: list[str]) -> dict[str, float]:
        pairs = list(zip_longest(prediction, row["turns"], fillvalue=""))
        return {
            "story_bleu_1": sum(turn_bleu(tokenise(ours), tokenise(theirs), 1) for ours, theirs in pairs) / len(pairs)
        }

    @property
    def pooled(self) -> Mapping[str, PooledScore]:
        return {name: partial(_pooled, name) for name in PLAIN_SCORES}

    @property
    def headline(self) -> Mapping[str, str]:
        return {"bleu_1": "BLEU-1", "bleu_2": "BLEU-2", **{f"distinct_{n}": f"Distinct-{n}" for n in (2, 3, 4)}}

    @property
    def summary(self) -> str:
        return "Write a story's missing dialogue. BLEU-1 is word overlap with the real lines."

    @property
    def without_context(self) -> str:
        return "story in the prompt"

    @property
    def example(self) -> Example:
        return generation_example(self.config.endswith("-zh"))

    def explain(self, row: Row, prediction: list[str]) -> tuple[str, str, str]:
        return numbered(row), _listed(prediction), _listed(row["turns"])


def _share_of_turns(kind: str | None, rows: Sequence[Row], predictions: Sequence[list[int]]) -> float:
    """The share of the turns of one quotation type, or of all, whose speaker is right."""
    stories = ((ours, row["speakers"], row["quote_types"]) for row, ours in zip(rows, predictions, strict=True))
    right = [
        ours == theirs for story in stories for ours, theirs, own in zip(*story, strict=True) if kind in (None, own)
    ]
    return sum(right) / len(right) if right else math.nan


def _share_in_source(source: str, rows: Sequence[Row], predictions: Sequence[list[int]]) -> float:
    own = [number for number, row in enumerate(rows) if row["label_source"] == source]
    return _share_of_turns(None, [rows[number] for number in own], [predictions[number] for number in own])


def _pooled(name: str, rows: Sequence[Row], predictions: Sequence[list[str]]) -> float:
    stories = (predictions, [row["turns"] for row in rows])
    return PLAIN_SCORES[name](*([list(map(tokenise, turns)) for turns in column] for column in stories))


def _listed(items: Sequence[str]) -> str:
    return "\n".join(f"[{number}] {item}" for number, item in enumerate(items, 1))


def _as_list(value: Any) -> list[Any] | None:
    """A list, also as JSON or Python prints one into a CSV cell. None if it is other text."""
    if value is None or value == "" or isinstance(value, list):
        return value or []
    for parse in (json.loads, literal_eval) if str(value).startswith("[") else ():
        with suppress(ValueError, SyntaxError, RecursionError, MemoryError, TypeError):
            return list(parse(value))
    return None
