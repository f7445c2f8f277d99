"""The baselines of both tasks. Those that learn are in `learned`."""

from collections.abc import Sequence

from dialstory.learned.ranker import rank, shipped
from dialstory.learned.retrieval import Retriever, shown_turns
from dialstory.masks import unmasked
from dialstory.mentions import mentions, nearest_mention
from longfic.files.digests import draw
from longfic.runs.task import Baseline, Row


def random_speaker(rows: Sequence[Row], text: str, seed: int) -> list[list[int]]:
    return [
        [draw(len(row["candidates"]), "random", seed, row["id"], turn) for turn in range(len(row["turns"]))]
        for row in rows
    ]


def most_mentioned(rows: Sequence[Row], text: str, seed: int) -> list[list[int]]:
    counts = (list(map(len, mentions(row, unmasked(row)[0]))) for row in rows)
    return [[count.index(max(count))] * len(row["turns"]) for row, count in zip(rows, counts, strict=True)]


def speaker_baselines(config: str) -> dict[str, Baseline]:
    return {
        "random": Baseline(random_speaker),
        "most-mentioned": Baseline(most_mentioned),
        "nearest-mention": Baseline(nearest_mention),
        "ranker": Baseline(lambda rows, text, seed: [rank(row, shipped(config)) for row in rows]),
    }


def retrieval(rows: Sequence[Row], text: str, seed: int) -> list[list[str]]:
    """Fills each mask with a turn that the book's stories leave unmasked."""
    return list(map(Retriever(list(shown_turns(rows))).fill, rows))


GENERATION_BASELINES = {"retrieval": Baseline(retrieval)}
