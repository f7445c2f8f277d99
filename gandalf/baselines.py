"""The baselines: the paper's TF-IDF (its section 5.1), and the tricks that need no book."""

from collections.abc import Sequence

import numpy as np

from gandalf import shortcuts
from longfic.books.passages.retrieval import TfidfIndex, paragraphs
from longfic.runs.task import Baseline, Row


def tfidf(rows: Sequence[Row], text: str, seed: int) -> list[int]:
    """Each choice is joined with the question, and the one nearest to any paragraph wins. Ties go to the first."""
    index = TfidfIndex([text[start:end] for start, end in paragraphs(text)])
    scores = index.best_scores([f"{row['question']} {choice}" for row in rows for choice in row["choices"]])
    return np.reshape(scores, (len(rows), -1)).argmax(axis=1).tolist()


_SHORTCUTS = (
    shortcuts.position,
    shortcuts.longest,
    shortcuts.shortest,
    shortcuts.most_overlap,
    shortcuts.least_overlap,
    shortcuts.gender_cue,
)
BASELINES = {
    "tfidf": Baseline(tfidf, reads_book=True),
    **{trick.__name__.replace("_", "-"): Baseline(trick, in_demo=False) for trick in _SHORTCUTS},
}
