"""Users' ratings of single answers, with a row a rating or a column a system, and the verdicts that follow."""

import math
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from longfic.errors import LongficError
from longfic.files.tables import MissingColumns, TableFile, column_key
from longfic.progress import note
from longfic.wording import amount
from longspan_qa.ranking.cells import BLANKS, QUESTION, WHO, filled_down, question_of, text, who
from longspan_qa.ranking.verdicts import PEOPLE, Batch, Mark, Verdict, Verdicts, folded, longer_side

RATING = {"system": ("model",), "rating": ("score",)}
_SUMMARIES = frozenset(("total", "totals", "grandtotal", "sum", "mean", "average", "avg", "median"))
# Columns that may hold numbers, but are no system's ratings.
_NO_SYSTEMS = _SUMMARIES | frozenset(
    "id index no row item book bookid title level date time timestamp seconds duration note notes comment comments "
    "unnamed0".split()
)
_THOUSANDS_OR_DECIMAL = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+(e[-+]?\d+)?")
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?")


class _Cell(NamedTuple):
    line: int
    who: tuple[str, str]
    question: str
    system: str
    typed: str
    length: int = 0  # Of the answer.


def read_ratings(table: TableFile, name: str) -> Verdicts:
    """A row a rating."""
    records = table.records(RATING, WHO | QUESTION | {"answer": ("response", "output")})
    cells = [
        _Cell(line, who(row, name), question_of(row), row["system"], text(row["rating"]), len(text(row.get("answer"))))
        for line, row in filled_down(records, table.path, ["system"])
    ]
    return _compared(_rated(table, cells))


def read_wide_ratings(table: TableFile, name: str, other_layouts: Collection[str]) -> Verdicts:
    """A row a question, and a column a system. Text under a title in `other_layouts` shows that it is no such table."""
    known = WHO | QUESTION | RATING
    foreign = set(map(column_key, other_layouts))
    records, columns = [], dict[str, bool]()  # Whether each other column has a number.
    for record in table.records({}, known, others=True):
        if record.values.keys() & RATING.keys() or not record.values.keys() & QUESTION.keys():
            raise MissingColumns
        for title in (title for title in record.values if title not in known):
            typed = _plain(text(record.values[title]))
            is_number = bool(_NUMBER.fullmatch(typed))
            if not is_number and typed not in BLANKS and not columns.get(title) and column_key(title) in foreign:
                raise MissingColumns
            columns[title] = columns.get(title) or is_number
        records.append(record)
    systems = [title for title, has_number in columns.items() if has_number and column_key(title) not in _NO_SYSTEMS]
    if len(systems) < 2:
        raise MissingColumns
    left_out = [title for title in columns if title not in systems]
    unused = f" Left out: {', '.join(left_out)}." if left_out else ""
    note(f"{table.path} was read as ratings with a column a system: {', '.join(systems)}.{unused}")
    cells = [
        _Cell(line, who(row, name), question_of(row), text(system), text(row.get(system)))
        for line, row in filled_down(records, table.path)
        for system in systems
    ]
    return _compared(_rated(table, cells))


def _rated(table: TableFile, cells: Sequence[_Cell]) -> Iterator[tuple[tuple[str, str], Mark, int]]:
    has_decimal_commas = _has_decimal_commas({_plain(cell.typed) for cell in cells}, table.separator)
    lines: dict[tuple[str, ...], int] = {}
    for line, rater, question, system, typed, length in cells:
        where = f"{table.path}, line {line}"
        if not question or not system:
            raise LongficError(f"{where}: a rating needs its system and its question_id.")
        if column_key(question) in _SUMMARIES:
            raise LongficError(f"{where}: {question!r} looks like a summary of other rows. Remove the row.")
        key = tuple(map(folded, (*rater, question, system)))
        if key in lines:
            raise LongficError(
                f"{where}: {system} has a rating for this question on line {lines[key]} too. "
                "Tell them apart with a column `rater`."
            )
        lines[key] = line
        yield rater, Mark(rater[0], question, system, _number(typed, has_decimal_commas, where)), length


def _plain(typed: str) -> str:
    return folded(typed).replace("−", "-")


def _has_decimal_commas(ratings: Collection[str], separator: str) -> bool:
    """Whether 4,333 is a little over 4: another rating such as 4,5 shows it, or semicolons between the cells do."""
    if any("." in each for each in ratings):
        return False
    return separator == ";" or any(
        _DECIMAL_COMMA.fullmatch(each) and not _THOUSANDS_OR_DECIMAL.fullmatch(each) for each in ratings
    )


def _number(typed: str, has_decimal_commas: bool, where: str) -> float | None:
    plain = _plain(typed)
    if plain in BLANKS:
        return None
    if _THOUSANDS_OR_DECIMAL.fullmatch(plain) and not has_decimal_commas:
        either = f"{plain.replace(',', '.')} or {plain.replace(',', '')}"
        raise LongficError(f"{where}: the rating {typed!r} may be {either}. Write it in one of these ways.")
    if _NUMBER.fullmatch(plain) and math.isfinite(number := float(plain.replace(",", "."))):
        return number
    raise LongficError(f"{where}: the rating {typed[:60]!r} is not a number such as 7 or 7.5.")


def read_squality(table: TableFile, name: str) -> Verdicts:
    """SQuALITY's human-eval/all-responses.jsonl, by its overall ratings. It counts questions from 0."""
    stories = list(table.records({"passage-id": (), "questions": ()}))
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
        raise LongficError(f"{table.path} has a passage-id, but is not laid out as SQuALITY's ratings are.") from None


def _compared(rated: Iterable[tuple[tuple[str, str], Mark, int]]) -> Verdicts:
    """Ratings are compared only within one rater and question, so that raters' own scales do not matter."""
    marks = []
    together: dict[tuple[str, ...], list[tuple[tuple[str, str], Mark, int]]] = {}
    for rater, mark, length in rated:
        marks.append(mark)
        together.setdefault(tuple(map(folded, (*rater, mark.question))), []).append((rater, mark, length))
    if alone := [group[0] for group in together.values() if len(group) == 1 and group[0][1].value is not None]:
        (judge, person), mark, _ = alone[0]
        note(
            f"{amount(len(alone), 'rating gives', 'ratings give')} no verdict, "
            "since the rater rated no other system on that question. "
            f"The first is by {person or judge!r}, of {mark.system!r} on {mark.question!r}."
        )

    def verdicts() -> Iterator[Verdict]:
        for group in together.values():
            for (rater, a, length_a), (_, b, length_b) in combinations(group, 2):
                if a.value is not None and b.value is not None:
                    verdict = "tie" if a.value == b.value else "a" if a.value > b.value else "b"
                    longer = longer_side((length_a, length_b))
                    yield Verdict(*rater, a.question, a.system, b.system, verdict, longer, shown=False)

    return Verdicts([Batch(verdicts())], ratings=marks)
