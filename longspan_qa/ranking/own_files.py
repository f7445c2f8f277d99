"""Users' tables: side-by-side verdicts, ratings of single answers, and blind sheets that have come back."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

from longfic.errors import LongficError
from longfic.files.journal import read_journal
from longfic.files.tables import MissingColumns, read_table
from longfic.stats.verdicts import normalize_verdict
from longspan_qa.judging.sheet import KEY_ENDING, KEY_FORMAT, KEY_VERSION, VERDICT_COLUMN
from longspan_qa.ranking.verdicts import PEOPLE, Mark, Verdict, Verdicts, folded, longer_side

_VERDICT = {"verdict": ("winner", "preference", "preferred", "choice", VERDICT_COLUMN)}
_PAIR = {
    "system_a": ("model_a", "left", "a", "system_1", "model_1"),
    "system_b": ("model_b", "right", "b", "system_2", "model_2"),
}
_RATING = {"system": ("model",), "rating": ("score",)}
_WHO = {"judge": (), "rater": ("annotator", "worker", "worker_id", "rater_id", "annotator_id")}
_QUESTION = {"question_id": ("qid", "prompt_id"), "question": (), "prompt": ()}
_ANSWERS = {"answer_a": ("response_a", "output_a"), "answer_b": ("response_b", "output_b")}
# An empty cell, as R, pandas, SQL and spreadsheets write it.
_EMPTY = ("", "na", "n/a", "#n/a", "nan", "null")
_NO_VERDICT = (*_EMPTY, "unparseable")


def read_own_file(path: Path, name: str, keys: Sequence[Path]) -> Verdicts:
    """`name` stands for the judge or rater where no column names one."""
    refusals = []
    for read in (_pairs, partial(_sheet, keys=keys), _ratings, _squality):
        try:
            return read(path, name)
        except MissingColumns as error:
            refusals.append(error)
    raise LongficError(
        f"{refusals[0]} Ratings need question_id, system and rating instead, and a blind sheet its item and verdict."
    )


def _text(value: Any) -> str:
    return "" if value is None else " ".join(str(value).split())


def _question(values: Mapping[str, Any]) -> str:
    typed = next((_text(values[key]) for key in _QUESTION if key in values), "")
    # pandas writes 12 as 12.0 once a column has a gap, and it must still meet 12 in another judge's file.
    return re.sub(r"^(\d+)\.0$", r"\1", typed)


def _who(values: Mapping[str, Any], name: str) -> tuple[str, str]:
    """Judge and rater."""
    if rater := _text(values.get("rater")):
        return PEOPLE, rater
    return _text(values.get("judge")) or name, ""


def _position(typed: str) -> str | None:
    try:
        return normalize_verdict(folded(typed))
    except LongficError:
        return None


def _unknown(path: Path, line: int, typed: str) -> LongficError:
    return LongficError(
        f"{path}, line {line}: {typed[:60]!r} is no verdict. Write A, B, tie, or none if both answers are wrong; "
        "leave the cell empty for no verdict."
    )


def _pairs(path: Path, name: str) -> Verdicts:
    records = read_table(path, _PAIR | _VERDICT, _WHO | _QUESTION | _ANSWERS)
    positions = {typed: _position(typed) for typed in {_text(values["verdict"]) for _, values in records}}
    # One file names its winners or their sides, never both: else a system called A could be either.
    by_name = not all(side or typed.casefold() in _NO_VERDICT for typed, side in positions.items())
    found, doubtful = Verdicts(), 0
    for line, values in records:
        a, b, typed = (_text(values[key]) for key in ("system_a", "system_b", "verdict"))
        if not a or not b or folded(a) == folded(b):
            raise LongficError(f"{path}, line {line}: a verdict needs two different systems, not {a!r} and {b!r}.")
        verdict, named = positions[typed], {folded(a): "a", folded(b): "b"}.get(folded(typed))
        if by_name and named:
            verdict = named
        elif verdict is None and typed.casefold() not in _NO_VERDICT:
            raise _unknown(path, line, typed)
        doubtful += named not in (None, verdict)
        has_answers = _ANSWERS.keys() <= values.keys()
        longer = longer_side([len(_text(values[key])) for key in _ANSWERS]) if has_answers else None
        found.pairs.append(Verdict(*_who(values, name), _question(values), a, b, verdict, longer))
    if doubtful:
        found.warnings.append(f"{path}: {doubtful:,} verdicts are also a system's name. They were read as sides.")
    return found


def _sheet(path: Path, name: str, keys: Sequence[Path]) -> Verdicts:
    records = read_table(path, {"item": (), **_VERDICT}, _WHO)
    files = keys or sorted({*path.parent.glob(f"*{KEY_ENDING}"), *Path().glob(f"*{KEY_ENDING}")})
    items = {item: key for file in files for item, key in read_journal(file, KEY_FORMAT, KEY_VERSION)[1].items()}
    # People sign a sheet once, and not on every row.
    signed = {folded(_text(values.get("rater"))): _text(values.get("rater")) for _, values in records}
    signed.pop("", None)
    found, lines = Verdicts(), dict[tuple[str, str], int]()
    for line, values in records:
        item, typed = folded(_text(values["item"])), _text(values["verdict"])
        typed = "" if typed.casefold() in _EMPTY else typed
        if item not in items:
            raise LongficError(
                f"{path}, line {line}: the item {item[:60]!r} is in no key. Give its {KEY_ENDING} file with --key."
            )
        # The sheet says that none is for two wrong answers, so here "both bad" is not the Arena's tie.
        verdict = "none" if re.fullmatch(r"both (bad|wrong)", folded(typed)) else _position(typed)
        if typed and verdict is None:
            raise _unknown(path, line, typed)
        rater = _text(values.get("rater"))
        if typed and not rater and len(signed) > 1:
            raise LongficError(f"{path}, line {line}: the sheet has several raters, and this row names none.")
        rater = rater or next(iter(signed.values()), name)
        if typed and (first := lines.setdefault((item, folded(rater)), line)) != line:
            raise LongficError(f"{path}, line {line}: {rater} rated {item} on line {first} too. Remove one.")
        key = items[item]
        a, b = key["systems"]
        found.pairs.append(Verdict(PEOPLE, rater, key["question_id"], a, b, verdict, longer_side(key["lengths"])))
    return found


def _ratings(path: Path, name: str) -> Verdicts:
    rated, lines = [], dict[tuple[str, ...], int]()
    for line, values in read_table(path, _RATING, _WHO | _QUESTION | {"answer": ("response", "output")}):
        who, question, system = _who(values, name), _question(values), _text(values["system"])
        if not question or not system:
            raise LongficError(f"{path}, line {line}: a rating needs its system and its question_id.")
        if (first := lines.setdefault(tuple(map(folded, (*who, question, system))), line)) != line:
            raise LongficError(
                f"{path}, line {line}: {system} has a rating for this question on line {first} too. "
                "Tell them apart with a column `rater`."
            )
        rating = _number(_text(values["rating"]), f"{path}, line {line}")
        rated.append((who, Mark(who[0], question, system, rating), len(_text(values.get("answer")))))
    return _compared(rated)


def _number(typed: str, where: str) -> float | None:
    if typed.casefold() in _EMPTY:
        return None
    try:  # 7,5 is a decimal comma, but 7,500 could be either.
        if math.isfinite(number := float(re.sub(r"^(-?\d+),(\d{1,2}|\d{4,})$", r"\1.\2", folded(typed)))):
            return number
    except ValueError:
        pass
    raise LongficError(f"{where}: the rating {typed[:60]!r} is not a number such as 7 or 7.5.")


def _squality(path: Path, name: str) -> Verdicts:
    """SQuALITY's human-eval/all-responses.jsonl, by its overall ratings. It counts questions from 0."""
    stories = read_table(path, {"passage-id": (), "questions": ()})
    try:
        return _compared(
            (
                (PEOPLE, f"worker {review['worker_id']}"),
                Mark(PEOPLE, f"{story['passage-id']}-{int(number) + 1}", system, float(review["overall-rating"])),
                len(answer["response"]),
            )
            for _, story in stories
            for number, answers in story["questions"].items()
            for system, answer in answers.items()
            for review in answer["reviews"]
        )
    except (AttributeError, KeyError, TypeError, ValueError):
        raise LongficError(f"{path} has a passage-id, but is not laid out as SQuALITY's ratings are.") from None


def _compared(rated: Iterable[tuple[tuple[str, str], Mark, int]]) -> Verdicts:
    """Ratings are compared only within one rater and question, so that raters' own scales do not matter."""
    found = Verdicts()
    together: dict[tuple[str, ...], list[tuple[tuple[str, str], Mark, int]]] = {}
    for who, mark, length in rated:
        found.ratings.append(mark)
        together.setdefault(tuple(map(folded, (*who, mark.question))), []).append((who, mark, length))
    for marks in together.values():
        for (who, a, length_a), (_, b, length_b) in combinations(marks, 2):
            if a.value is not None and b.value is not None:
                verdict = "tie" if a.value == b.value else "a" if a.value > b.value else "b"
                longer = longer_side((length_a, length_b))
                found.pairs.append(Verdict(*who, a.question, a.system, b.system, verdict, longer, shown=False))
    return found
