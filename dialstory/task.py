"""How DialGen and DialSpk are asked and scored."""

import json
import re
from ast import literal_eval
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from dialstory import baselines
from dialstory.masks import numbered
from dialstory.prompts import generation_prompt, read_turns, speaker_prompts
from longfic.errors import LongficError
from longfic.runs.choices import read_choice
from longfic.runs.task import Baseline, Prompt, Row, Task
from longfic.stats.dialogue import dialogue_generation, tokenise, turn_bleu
from longfic.stats.speakers import speaker_accuracy

if TYPE_CHECKING:
    from longfic.runs.systems import Settings, System


class DialStoryTask(Task):
    """Makes the task of its config."""

    DEMO = ("DialGen", "DialSpk")
    TRAINED = ""  # The baseline that is a system of its own.

    def __new__(cls, config: str = "") -> "DialStoryTask":
        if cls is DialStoryTask:
            return super().__new__(GenerationTask if config.startswith("DialGen") else SpeakerTask)
        return super().__new__(cls)

    @property
    def chinese(self) -> bool:
        return self.config.endswith("-zh")

    def system(self, spec: str, settings: "Settings") -> "System | None":
        if spec.strip().lower() != self.TRAINED:
            return None
        from dialstory.learned.trained import TrainedSystem

        return TrainedSystem.of(self.TRAINED, self.config, settings)


class SpeakerTask(DialStoryTask):
    TRAINED = "ranker"

    @property
    def baselines(self) -> Mapping[str, Baseline]:
        def ranker(rows: Sequence[Row], text: str, seed: int) -> list[list[int]]:
            from dialstory.learned.ranker import rank, shipped

            return [rank(row, shipped(self.config)) for row in rows]

        return {
            "random": Baseline(baselines.random_speaker),
            "most-mentioned": Baseline(baselines.most_mentioned),
            "nearest-mention": Baseline(baselines.nearest_mention),
            "ranker": Baseline(ranker),
        }

    def prompts(self, row: Row) -> Sequence[Prompt]:
        return speaker_prompts(row, self.chinese)

    def prediction(self, row: Row, answers: Sequence[int]) -> list[int]:
        return list(answers)

    def read_prediction(self, row: Row, value: Any) -> list[int]:
        answers = _as_list(value)
        if answers is None:
            answers = re.split(r"[,;|\n，；、]", str(value).strip("[]"))
        if answers and len(answers) != len(row["turns"]):
            raise LongficError(
                f"{len(answers)} speakers are given for {len(row['turns'])} turns. Give a list with one a turn, "
                "as in [0, 2, -1] or Emma; Harriet; Emma."
            )
        return [read_choice(answer, row["candidates"]) for answer in answers] or [-1] * len(row["turns"])

    def score(self, rows: Sequence[Row], predictions: Sequence[list[int]]) -> dict[str, Any]:
        speakers, types, books = ([row[key] for row in rows] for key in ("speakers", "quote_types", "book_id"))
        return speaker_accuracy(predictions, speakers, types, books)

    def row_scores(self, row: Row, prediction: list[int]) -> dict[str, float]:
        right = [ours == theirs for ours, theirs in zip(prediction, row["speakers"], strict=True)]
        return {"story_dac": sum(right) / len(right), "sac": float(all(right))}

    @property
    def pooled(self) -> tuple[str, ...]:
        return ("dac",)

    @property
    def headline(self) -> Mapping[str, str]:
        return {"dac": "DAC", "sac": "SAC", **{f"dac_{kind}": kind for kind in ("explicit", "anaphoric", "implicit")}}

    def explain(self, row: Row, prediction: list[int]) -> tuple[str, str, str]:
        names = [*row["candidates"], "(no answer)"]
        return (
            numbered(row),
            _listed([names[who] for who in prediction]),
            _listed([names[who] for who in row["speakers"]]),
        )


class GenerationTask(DialStoryTask):
    TRAINED = "retrieval"

    @property
    def baselines(self) -> Mapping[str, Baseline]:
        def retrieval(rows: Sequence[Row], text: str, seed: int) -> list[list[str]]:
            from dialstory.learned.retrieval import Retriever, shown_turns

            return list(map(Retriever(list(shown_turns(rows))).fill, rows))

        return {"retrieval": Baseline(retrieval)}

    def prompts(self, row: Row) -> Sequence[Prompt]:
        return [generation_prompt(row, self.chinese)]

    def prediction(self, row: Row, answers: Sequence[str]) -> list[str]:
        return read_turns(answers[0])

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
    def pooled(self) -> tuple[str, ...]:
        return (*self.headline, "n_missing_turns", "n_extra_turns")

    @property
    def headline(self) -> Mapping[str, str]:
        return {"bleu_1": "BLEU-1", "bleu_2": "BLEU-2", **{f"distinct_{n}": f"Distinct-{n}" for n in (2, 3, 4)}}

    def explain(self, row: Row, prediction: list[str]) -> tuple[str, str, str]:
        return numbered(row), _listed(prediction), _listed(row["turns"])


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
