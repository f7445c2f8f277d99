"""Scores, and the paper's Tables 1 to 7: accuracy by section, level and frequency bin, and its correlations.

A prediction is a term, or None where the model could not answer.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from longfic.runs.task import Row
from longfic.stats.accuracy import NO_ANSWER, level_accuracy

Record = dict[str, Any]
Predictions = Sequence[str | None]

# Section 4.6: "less than 20", then 20-50, 50-125, 125-500 and "above 500". An edge that it names twice goes up.
_BIN_STARTS = (20, 50, 125, 501)
_BIN_NAMES = ("1: under 20", "2: 20-49", "3: 50-124", "4: 125-500", "5: over 500")


def section_of(row: Row) -> str:
    return f"{row['book_id']}/{row['section']}"


def bootstrap_unit(row: Row) -> str:
    """Items that are right or wrong together: a section's few members recur in all its items, and an analogy's answer
    is found or missed whatever the first pair.
    """
    return section_of(row) if "level" in row else f"{section_of(row)}/{row['answer']}"


def score(rows: Sequence[Row], predictions: Predictions) -> Record:
    """`accuracy` is over all items, an unanswerable one counting as wrong. gensim reports `accuracy_answerable`."""
    scores: Record = level_accuracy(
        [NO_ANSWER if prediction is None else prediction for prediction in predictions],
        [row["answer"] for row in rows],
        [row["level"] for row in rows] if "level" in rows[0] else None,
        list(map(bootstrap_unit, rows)),
    )
    tally = _tally(list(zip(rows, predictions, strict=True)))
    answerable = sum(prediction is not None for prediction in predictions)
    # With nothing answerable there is no such accuracy, and NaN is not JSON.
    return scores | {key: tally[key] for key in ("coverage", "accuracy_answerable")} | {"n_answerable": answerable}


def tables(rows: Sequence[Row], predictions: Predictions) -> dict[str, list[Record]]:
    """By title. A table that needs frequencies is left out for a set that has none."""
    pairs = list(zip(rows, predictions, strict=True))
    several = len({row["book_id"] for row in rows}) > 1
    found = {"By section": _by("section", pairs, lambda row, _: section_of(row) if several else row["section"])}
    if "level" in rows[0]:
        found["By level"] = _by("level", pairs, lambda row, _: row["level"], ordered=True)
        found["By frequency of the chosen intruder"] = _by("bin", pairs, _bin_of_chosen, ordered=True)
        found["Correlation of accuracy with"] = correlations(pairs)
    else:
        found["By frequency of the answer"] = _by("bin", pairs, _bin_of_answer, ordered=True)
    counted = any(row["answer_frequency"] is not None for row in rows)
    return {title: records for title, records in found.items() if counted or "frequency" not in title}


def frequency_bin(count: int) -> int:
    """From 1 to 5."""
    return bisect_right(_BIN_STARTS, count) + 1


def correlations(pairs: Sequence[tuple[Row, str | None]]) -> list[Record]:
    """Table 5: Pearson's r between being right and each measure, over the items where an intruder was chosen."""
    measures: dict[str, Callable[[Row, int | None], float | None]] = {
        "frequency of the real intruder": lambda row, _: row["answer_frequency"],
        "frequency of the chosen intruder": lambda _, chosen: chosen,
        "frequency bin of the chosen intruder": lambda _, chosen: None if chosen is None else frequency_bin(chosen),
        "mean frequency of the terms": lambda row, _: (
            None if None in row["frequencies"] else sum(row["frequencies"]) / 4
        ),
        "level": lambda row, _: row["level"],
    }
    answered = [(row, term == row["answer"], _chosen_count(row, term)) for row, term in pairs if term in row["terms"]]
    records = []
    for name, measure in measures.items():
        points = [(right, value) for row, right, chosen in answered if (value := measure(row, chosen)) is not None]
        columns = np.array(points, float).reshape(-1, 2).T
        varies = bool(points) and np.ptp(columns, axis=1).all()
        records.append({"measure": name, "n": len(points), "r": float(np.corrcoef(columns)[0, 1]) if varies else None})
    return records


def _chosen_count(row: Row, prediction: str | None) -> int | None:
    return row["frequencies"][row["terms"].index(prediction)] if prediction in row["terms"] else None


def _bin_name(count: int | None) -> str:
    return "not counted" if count is None else _BIN_NAMES[frequency_bin(count) - 1]


def _bin_of_chosen(row: Row, prediction: str | None) -> str:
    return _bin_name(_chosen_count(row, prediction)) if prediction in row["terms"] else "none chosen"


def _bin_of_answer(row: Row, _: str | None) -> str:
    return _bin_name(row["answer_frequency"])


def _by(
    column: str, pairs: Sequence[tuple[Row, str | None]], key: Callable[[Row, str | None], Any], ordered: bool = False
) -> list[Record]:
    parts = defaultdict(list)
    for pair in pairs:
        parts[key(*pair)].append(pair)
    return [{column: name, **_tally(parts[name])} for name in (sorted(parts) if ordered else parts)]


def _tally(pairs: Sequence[tuple[Row, str | None]]) -> Record:
    right = sum(prediction == row["answer"] for row, prediction in pairs)
    answerable = sum(prediction is not None for _, prediction in pairs)
    return {
        "n": len(pairs),
        "accuracy": right / len(pairs),
        "coverage": answerable / len(pairs),
        "accuracy_answerable": right / answerable if answerable else None,
    }
