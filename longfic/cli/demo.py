"""What bare `longfic run` prints. One short story supports a count, but no interval and no score by level."""

from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from longfic.cli.printing import print_table

if TYPE_CHECKING:
    from longfic.runs.results import Result

_CLOSING = """These are baselines on one short built-in story: too few questions to rank anything.
perfect-memory knows the story by heart. Closed-book, it is not shown the text in which the names swap.
For a real novel: longfic run gandalf --model tfidf --books 1342
For your model:   longfic standard --model hf:NAME"""


def print_demo(results: Sequence["Result"]) -> None:
    from longfic.runs.asking import context_of

    for (benchmark, config, _), alike in groupby(results, lambda each: each.data_key):
        first, *others = alike
        chance = first.task.chance(first.rows)
        guessing = "Free text has no chance level." if chance is None else f"Chance is {chance:.0%}."
        rows = [[each.setup["model"], context_of(each), _score(each)] for each in (first, *others)]
        about = f"{first.task.summary} {guessing}".strip()
        print_table(f"{benchmark} {config}", ["model", "context", first.score.title], rows, text_columns=2, about=about)
    print(_CLOSING)


def _score(result: "Result") -> str:
    share, size = f"{result.score.value:.0%}", len(result.records)
    if result.score.key == "accuracy":
        return f"{share} ({round(result.score.value * size):,} of {size:,})"
    return f"{share} (n = {size:,})"
