"""The paper's baselines that need no model (section 5.1)."""

from collections.abc import Sequence

import numpy as np

from longfic.books.passages.retrieval import TfidfIndex, paragraphs
from longfic.files.digests import draw
from longfic.runs.task import Row


def random_choice(rows: Sequence[Row], text: str, seed: int) -> list[int]:
    return [draw(len(row["choices"]), "random", seed, row["id"], row["question"]) for row in rows]


def tfidf(rows: Sequence[Row], text: str, seed: int) -> list[int]:
    """Each choice is joined with the question, and the one nearest to any paragraph wins. Ties go to the first."""
    index = TfidfIndex([text[start:end] for start, end in paragraphs(text)])
    scores = index.best_scores([f"{row['question']} {choice}" for row in rows for choice in row["choices"]])
    return np.reshape(scores, (len(rows), -1)).argmax(axis=1).tolist()
