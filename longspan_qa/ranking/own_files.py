"""Users' tables: side-by-side verdicts, blind sheets that have come back, and which kind a table is."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path

from longfic.errors import LongficError
from longfic.files.journal import read_journal
from longfic.files.sheets import read_sheet
from longfic.files.tables import MissingColumns, TableFile
from longfic.progress import progress
from longfic.stats.verdicts import normalize_verdict
from longfic.wording import amount
from longspan_qa.judging.sheet import KEY_ENDING, KEY_FORMAT, KEY_VERSION, SHEET_VERSION, VERDICT_COLUMN
from longspan_qa.ranking.cells import BLANKS, QUESTION, WHO, filled_down, name_in, question_of, text, who
from longspan_qa.ranking.ratings import read_ratings, read_squality, read_wide_ratings
from longspan_qa.ranking.verdicts import PEOPLE, Batch, Verdict, Verdicts, folded, longer_side

# Ten million verdicts as JSON Lines have about a quarter of this.
MAX_BYTES = 4_000_000_000
_VERDICT = {"verdict": ("winner", "preference", "preferred", "choice", VERDICT_COLUMN)}
_PAIR = {
    "system_a": ("model_a", "left", "a", "system_1", "model_1"),
    "system_b": ("model_b", "right", "b", "system_2", "model_2"),
}
_ANSWERS = {"answer_a": ("response_a", "output_a"), "answer_b": ("response_b", "output_b")}
_NO_VERDICT = BLANKS | {"unparseable"}


class _NamesWinners(Exception):
    """A table's verdicts are not all sides."""


def read_own_file(path: Path, name: str, keys: Sequence[Path]) -> Verdicts:
    """`name` stands for the judge or rater where no column names one."""
    table, refusals = TableFile(path, MAX_BYTES), []
    titles = [title for column, others in (_PAIR | _VERDICT).items() for title in (column, *others)]
    wide = partial(read_wide_ratings, other_layouts=titles)
    for read in (_pairs, partial(_sheet, keys=keys), read_ratings, read_squality, wide):
        try:
            return read(table, name)
        except MissingColumns as error:
            refusals.append(error)
    raise LongficError(
        f"{refusals[0]} Ratings need question_id, and either system and rating or a column of numbers for each system. "
        "A blind sheet needs its item and verdict."
    )


@lru_cache(maxsize=1 << 12)
def _side(typed: str) -> str | None:
    try:
        return normalize_verdict(folded(typed))
    except LongficError:
        return None


def _unknown(path: Path, line: int, typed: str) -> LongficError:
    return LongficError(
        f"{path}, line {line}: {typed[:60]!r} is no verdict. Write A, B, tie, or none if both answers are wrong; "
        "leave the cell empty for no verdict."
    )


def _pairs(table: TableFile, name: str) -> Verdicts:
    # One file names its winners or their sides, never both: else a system called A could be either.
    warnings: list[str] = []
    try:
        return Verdicts([Batch(_pair_rows(table, name, warnings, by_name=False))], warnings=warnings)
    except _NamesWinners:
        return Verdicts([Batch(_pair_rows(table, name, warnings, by_name=True))], warnings=warnings)


def _pair_rows(table: TableFile, name: str, warnings: list[str], *, by_name: bool) -> Iterator[Verdict]:
    path, doubtful = table.path, 0
    with progress(f"Reading {path.name}", None, unit="row") as advance:
        for line, row in filled_down(table.records(_PAIR | _VERDICT, WHO | QUESTION | _ANSWERS), path):
            a, b, typed = text(row["system_a"]), text(row["system_b"]), text(row["verdict"])
            sides = {folded(a): "a", folded(b): "b"}
            if not a or not b or len(sides) < 2:
                raise LongficError(f"{path}, line {line}: a verdict needs two different systems, not {a!r} and {b!r}.")
            verdict, named = _side(typed), sides.get(folded(typed))
            if by_name and named:
                verdict = named
            elif verdict is None and typed.casefold() not in _NO_VERDICT:
                raise _unknown(path, line, typed) if by_name else _NamesWinners
            doubtful += named not in (None, verdict)
            has_answers = "answer_a" in row and "answer_b" in row
            longer = longer_side([len(text(row[column])) for column in _ANSWERS]) if has_answers else None
            yield Verdict(*who(row, name), question_of(row), a, b, verdict, longer)
            advance(1)
    if doubtful:
        verdicts = amount(doubtful, "verdict is", "verdicts are")
        warnings.append(f"{path}: {verdicts} also a system's name. Such a verdict is read as a side.")


def _sheet(table: TableFile, name: str, keys: Sequence[Path]) -> Verdicts:
    path, records = table.path, read_sheet(table, SHEET_VERSION, {"item": (), **_VERDICT}, {"rater": WHO["rater"]})
    files = keys or sorted({*path.parent.glob(f"*{KEY_ENDING}"), *Path().glob(f"*{KEY_ENDING}")})
    items = {item: key for file in files for item, key in read_journal(file, KEY_FORMAT, KEY_VERSION)[1].items()}
    # One person may sign anywhere on the sheet. Several sign each row, or the first of their rows.
    signed = {folded(rater): rater for _, row in records if (rater := name_in(row.get("rater")))}
    if len(signed) > 1:
        first = next(at for at, (_, row) in enumerate(records) if row["verdict"] or row.get("rater"))
        records[first:] = filled_down(records[first:], path)
    verdicts, lines = [], dict[tuple[str, str], int]()
    for line, row in records:
        item, typed = folded(row["item"]), text(row["verdict"])
        typed = "" if typed.casefold() in BLANKS else typed
        if item not in items:
            raise LongficError(
                f"{path}, line {line}: the item {item[:60]!r} is in no key. Give its {KEY_ENDING} file with --key."
            )
        # The sheet says that none is for two wrong answers, so here "both bad" is not the Arena's tie.
        verdict = "none" if re.fullmatch(r"both (bad|wrong)", folded(typed)) else _side(typed)
        if typed and verdict is None:
            raise _unknown(path, line, typed)
        rater = name_in(row.get("rater")) or next(iter(signed.values()), name)
        if typed and (earlier := lines.setdefault((item, folded(rater)), line)) != line:
            raise LongficError(f"{path}, line {line}: {rater} rated {item} on line {earlier} too. Remove one.")
        key = items[item]
        a, b = key["systems"]
        verdicts.append(Verdict(PEOPLE, rater, key["question_id"], a, b, verdict, longer_side(key["lengths"])))
    return Verdicts([Batch(verdicts)])
