"""The cells that all of users' verdict and rating tables share: who judged, and on which question."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from longfic.errors import LongficError
from longfic.files.tables import Record
from longfic.progress import note
from longspan_qa.ranking.verdicts import PEOPLE

WHO = {"judge": (), "rater": ("annotator", "worker", "worker_id", "rater_id", "annotator_id")}
QUESTION = {"question_id": ("qid", "prompt_id"), "question": (), "prompt": ()}
# An empty cell, as R, pandas, SQL and spreadsheets write it.
BLANKS = frozenset(("", "na", "n/a", "#n/a", "nan", "null"))
# The same where a name stands. Letter case counts there, since Na and Nan are names.
_NO_NAME = frozenset(("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"))
_WHOLE_NUMBER = re.compile(r"\d+\.0")


def text(value: Any) -> str:
    return "" if value is None else " ".join(str(value).split())


def name_in(value: Any) -> str:
    """A name or id, or "" for none."""
    name = text(value)
    # pandas writes 12 as 12.0 once a column has a gap, and it must still meet 12 in another file.
    return "" if name in _NO_NAME else name[:-2] if name.endswith(".0") and _WHOLE_NUMBER.fullmatch(name) else name


def question_of(values: Mapping[str, Any]) -> str:
    for column in QUESTION:
        if column in values:
            return values[column]
    return ""


def who(values: Mapping[str, Any], default: str) -> tuple[str, str]:
    """Judge and rater."""
    if rater := values.get("rater"):
        return PEOPLE, rater
    return values.get("judge") or default, ""


def filled_down(records: Iterable[Record], path: Path, more: Sequence[str] = ()) -> Iterator[Record]:
    """The records with judge, rater, question and the columns `more` as names, and each empty one as in the row above.

    That is how merged cells are saved, and how people sign a block of rows.
    """
    above: dict[str, str] = {}
    filled: Counter[str] = Counter()
    unsigned = 0  # The first line with nobody's name at or above it.
    columns = (*WHO, *QUESTION, *more)
    for record in records:
        values = record.values
        names = {column: name_in(values[column]) for column in columns if column in values}
        # A judge's rows and a rater's may stand in one table, and a new name in either column starts a new block.
        if any(names.get(column) and names[column] != above.get(column) for column in WHO if column in names):
            above["judge"] = above["rater"] = ""
        for column, name in names.items():
            if name:
                above[column] = name
            elif name := above.get(column, ""):
                filled[column] += 1
            values[column] = name
        if not (values.get("judge") or values.get("rater")):
            if not unsigned and ("judge" in values or "rater" in values):
                unsigned = record.line
        elif unsigned:
            raise LongficError(f"{path}, line {unsigned}: later rows name their rater or judge, and this one does not.")
        yield record
    if filled:
        counts = ", ".join(f"{count:,} under {column}" for column, count in filled.items())
        note(f"{path}: empty cells were read as the name above them, as merged cells are: {counts}.")
