"""The baselines: the paper's TF-IDF (its section 5.1), and the tricks that skip the book or the question."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from gandalf.tricks import counting, shortcuts
from gandalf.tricks.cues import learned_cues
from gandalf.tricks.memory import perfect_memory
from longfic.books.passages.retrieval import TfidfIndex, best_scores, paragraphs
from longfic.runs.task import Baseline, Row


def tfidf(rows: Sequence[Row], text: str, seed: int) -> list[int]:
    """Each choice is joined with the question, and the one nearest to any paragraph wins. Ties go to the first."""
    index = TfidfIndex([text[start:end] for start, end in paragraphs(text)])
    scores = best_scores(index, [f"{row['question']} {choice}" for row in rows for choice in row["choices"]])
    return np.reshape(scores, (len(rows), -1)).argmax(axis=1).tolist()


_SHORTCUTS = (
    shortcuts.position,
    shortcuts.longest,
    shortcuts.shortest,
    shortcuts.most_overlap,
    shortcuts.least_overlap,
    shortcuts.gender_cue,
)


def baselines(config: str) -> dict[str, Baseline]:
    has_swaps = config in ("Desc2Name-Swap", "Standard")
    found = {
        "tfidf": Baseline(tfidf, reads_book=True),
        **{trick.__name__.replace("_", "-"): Baseline(trick, in_demo=False) for trick in _SHORTCUTS},
        "most-named": Baseline(counting.most_named, reads_book=True, in_demo=False),
        "least-named": Baseline(counting.least_named, reads_book=True, in_demo=False),
        "learned-cues": Baseline(partial(learned_cues, "Desc2Name-Swap" if has_swaps else config), in_demo=False),
    }
    if has_swaps:
        found["perfect-memory"] = Baseline(perfect_memory, reads_book=True, knows_book=True)
    return found
