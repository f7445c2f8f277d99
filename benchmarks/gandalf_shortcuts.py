"""What a system gets on the swap questions if it skips the text or the question. The figures of docs/standard.md.

LONGFIC_MIRROR=... python benchmarks/gandalf_shortcuts.py [Desc2Name-Swap] [8k] [16k] ...
"""

import sys
from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import longfic
from gandalf.swaps.replay import replay_of
from gandalf.swaps.standard import LENGTHS

BASELINES = [
    *(("perfect-memory", context) for context in ("full", "none", "retrieve:2000", "head:20%", "tail:20%")),
    *((name, None) for name in ("most-named", "least-named", "learned-cues", "tfidf")),
]


def in_notices(text: str) -> list[str]:
    return [name for notice in replay_of(text).notices for name in notice.names]


@lru_cache(maxsize=100)
def bearers_mentions(text: str, name: str) -> int:
    """How often the text names whoever ends with this name."""
    replay = replay_of(text)
    for notice in reversed(replay.notices):
        name = notice.apply(name)
    return len(replay.follow(name)[0])


# Each scores a choice, given the text. All ignore the question, and all but the last read only the notices.
TRICKS: dict[str, Callable[[str, str], int]] = {
    "last in the notices": lambda text, name: -in_notices(text)[::-1].index(name),
    "first to leave the notices": lambda text, name: in_notices(text)[::-1].index(name),
    "first in the notices": lambda text, name: -in_notices(text).index(name),
    "last to enter the notices": lambda text, name: in_notices(text).index(name),
    "most often a notice's first name": lambda text, name: Counter(in_notices(text)[::2])[name],
    "most often a notice's second name": lambda text, name: Counter(in_notices(text)[1::2])[name],
    "most named bearer, through all notices": bearers_mentions,
}


def measure(config: str, split: str) -> None:
    def show(label: str, **keywords: Any) -> None:
        result = longfic.run("gandalf", config, split=split, **keywords)
        print(f"{split:5} {len(result.records):5} {100 * result.scores['accuracy']:6.1f}  {label}", flush=True)

    def answering(trick: Callable[[str, str], int]) -> Callable[[longfic.Question], int]:
        def answer(question: longfic.Question) -> int:
            scores = [trick(question.context, name) for name in question.choices]
            return scores.index(max(scores))

        return answer

    for name, context in BASELINES:
        show(f"{name} {context or ''}", model=name, context=context)
    for name, trick in TRICKS.items():
        show(name, model=answering(trick), name="trick")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["Desc2Name-Swap", *LENGTHS]:
        measure(*(("Standard", part) if part in LENGTHS else (part, "test")))
