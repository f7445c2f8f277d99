"""`learned-cues`: a linear model of what a question and its choices give away, fitted on the books of `train`."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from gandalf.tricks.shortcuts import best_choices, gender_of
from longfic.books.characters.casts import proper_words
from longfic.runs.task import Row

# By config. benchmarks/gandalf_cues.py writes it.
WEIGHTS = Path(__file__).with_name("cue_weights.json")


def learned_cues(config: str, rows: Sequence[Row], text: str, seed: int) -> list[int]:
    weights = _weights()[config]
    return best_choices(rows, seed, lambda row: [sum(weights.get(cue, 0) for cue in each) for each in cues(row)])


def cues(row: Row) -> list[list[str]]:
    """The cues that hold for each choice."""
    question, choices = row["question"], row["choices"]
    words = Counter(word for choice in choices for word in proper_words(choice))
    by_length, by_alphabet = sorted(choices, key=len), sorted(choices)
    found = []
    for place, choice in enumerate(choices):
        name, description = (question, choice) if choice[:1].islower() else (choice, question)
        namesakes = max((words[word] - 1 for word in proper_words(choice)), default=0)
        among = (f"place {place}", f"length {by_length.index(choice)}", f"alphabet {by_alphabet.index(choice)}")
        found.append([*among, f"initial {choice[0]}", *_pair_cues(name, description, min(namesakes, 2))])
    return found


def _pair_cues(name: str, description: str, namesakes: int) -> Iterator[str]:
    title = " ".join(word for word in re.findall(r"\w+", name) if word not in proper_words(name)) or "none"
    shape = f"{len(proper_words(name))} words, {namesakes} namesakes"
    gender, is_named = gender_of(name), bool(proper_words(name) & proper_words(description))
    yield from (f"title {title}", shape, f"named {is_named}", f"genders {gender}, {gender_of(description)}")
    # A description's first words are about its subject.
    for word in re.findall(r"[a-z]+", description)[1:4]:
        yield from (f"{word}: title {title}", f"{word}: {gender}", f"{word}: {shape}", f"{word}: named {is_named}")


@cache
def _weights() -> dict[str, dict[str, float]]:
    return json.loads(WEIGHTS.read_text("utf-8"))
