"""Checking speakers by people (the paper's section 4.2): sheets go out, and come back until all checkers agree."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from string import ascii_uppercase
from typing import NamedTuple
from unicodedata import normalize

from dialstory.masks import numbered
from longfic.books.characters.entities import is_chinese
from longfic.errors import LongficError
from longfic.files.sheets import at_line, read_sheet, write_sheet, write_table
from longfic.files.writing import refuse_overwriting
from longfic.runs.task import Row
from longfic.stats.agreement import Agreement, cohen_kappa, rater_agreement

FORMAT = 1
OTHER = "other"
_COLUMNS = ("id", "story", "turn", "candidates", "speaker", "missing_characters", "earlier_answers")
_NOTHING = ((), ("no",), ("none",), ("n", "a"), ("无",))
_CANDIDATE = re.compile(r"([A-Z])\. (.+?)\s*(?:\||$)")


class Answer(NamedTuple):
    speaker: str | None  # A candidate, OTHER, or None where the cell is empty.
    missing: str = ""  # Characters of the story whom the candidates lack.


@dataclass(frozen=True)
class Item:
    """One asked turn: a row of the sheet."""

    id: str  # The story's, then # and the turn's number.
    story: str
    turn: str
    candidates: tuple[str, ...]
    answers: tuple[Answer, ...] = ()  # One a checker.

    @property
    def is_settled(self) -> bool:
        """All have named the same speaker, and all or none of them find the candidates incomplete."""
        verdicts = {(answer.speaker, bool(answer.missing)) for answer in self.answers}
        return len(verdicts) == 1 and self.answers[0].speaker is not None

    @property
    def said(self) -> list[str]:
        return [
            (one.speaker or "(empty)") + (f" (missing: {one.missing})" if one.missing else "") for one in self.answers
        ]


def items_of(rows: Sequence[Row]) -> Iterator[Item]:
    for row in rows:
        for number, turn in enumerate(row["turns"], 1):
            yield Item(f"{row['id']}#{number}", numbered(row), f"[{number}] {turn}", tuple(row["candidates"]))


def write_items(path: Path, items: Sequence[Item]) -> None:
    """The data's own labels stay out, so that checkers agree with each other and not with a suggestion."""
    rows = []
    for item in items:
        candidates = " | ".join(
            f"{letter}. {name}" for letter, name in zip(ascii_uppercase, item.candidates, strict=False)
        )
        rows.append([item.id, item.story, item.turn, candidates, "", "", " | ".join(sorted(item.said))])
    write_sheet(path, FORMAT, _COLUMNS, rows)


def read_checkers(checkers: Sequence[Sequence[Path]]) -> list[Item]:
    """Each checker has a sheet a round, in order. An answer in a later round replaces the earlier one."""
    if len(checkers) < 2:
        raise LongficError("Agreement needs the sheets of two or more checkers.")
    if len({path.resolve() for rounds in checkers for path in rounds}) < sum(map(len, checkers)):
        raise LongficError("A sheet is named twice, and would agree with itself. Name each once.")
    items: dict[str, Item] = {}
    answers: list[dict[str, Answer]] = [{} for _ in checkers]
    for own, rounds in zip(answers, checkers, strict=True):
        for path in rounds:
            for line, item in _read_sheet(path):
                key = item.id.casefold()
                if items.setdefault(key, item).candidates != item.candidates:
                    raise LongficError(f"{path}, line {line}: {item.id} has other candidates in an earlier sheet.")
                if item.answers[0].speaker or key not in own:
                    own[key] = item.answers[0]
        if not any(answer.speaker for answer in own.values()):
            raise LongficError(f"{rounds[0]} has no answers. Fill in its column `speaker`.")
    return [replace(item, answers=tuple(own.get(key, Answer(None)) for own in answers)) for key, item in items.items()]


def agreement(items: Sequence[Item]) -> Agreement:
    """Cohen's kappa for two checkers and Fleiss' for more. The categories are the candidates' letters."""
    ratings = [[_letter(item, answer.speaker) for answer in item.answers] for item in items]
    stories = [item.id.rpartition("#")[0] for item in items]
    if len(ratings[0]) == 2:
        return cohen_kappa([pair[0] for pair in ratings], [pair[1] for pair in ratings], stories)
    return rater_agreement(ratings, stories)


def write_speakers(path: Path, items: Sequence[Item]) -> None:
    """The agreed speakers as a predictions sheet, with -1 for one who is no candidate."""
    refuse_overwriting(path)
    stories: dict[str, list[int]] = {}
    for item in sorted(items, key=lambda item: int(item.id.rpartition("#")[2])):
        speaker = item.answers[0].speaker
        index = item.candidates.index(speaker) if speaker in item.candidates else -1
        stories.setdefault(item.id.rpartition("#")[0], []).append(index)
    write_table(path, ("id", "prediction"), [(story, str(speakers)) for story, speakers in stories.items()])


def _letter(item: Item, speaker: str | None) -> str | None:
    return ascii_uppercase[item.candidates.index(speaker)] if speaker in item.candidates else speaker


def _read_sheet(path: Path) -> Iterator[tuple[int, Item]]:
    required = {"id": (), "candidates": (), "speaker": ("answer", "label")}
    optional = dict.fromkeys(("story", "turn", "missing_characters"), ())
    lines: dict[str, int] = {}
    for line, cells in read_sheet(path, FORMAT, required, optional):
        candidates = tuple(name for _, name in _CANDIDATE.findall(" ".join(cells["candidates"].split())))
        with at_line(path, line):
            if not cells["candidates"]:
                raise LongficError("this row has no candidates. Remove it, or copy them from the exported sheet.")
            if not re.fullmatch(r".+#[0-9]{1,4}", cells["id"]) or not 0 < len(candidates) <= len(ascii_uppercase):
                raise LongficError("`id` or `candidates` was changed. Copy them from the sheet as it was exported.")
            if lines.setdefault(cells["id"].casefold(), line) != line:
                raise LongficError(f"{cells['id']} is on line {lines[cells['id'].casefold()]} too. Keep one.")
            missing = cells.get("missing_characters", "")
            answer = Answer(_speaker(cells["speaker"], candidates), "" if _words(missing) in _NOTHING else missing)
        yield line, Item(cells["id"], cells.get("story", ""), cells.get("turn", ""), candidates, (answer,))


def _speaker(typed: str, candidates: tuple[str, ...]) -> str | None:
    """A letter, a name, both, or words that only one candidate's name has."""
    words, names = _words(typed), [_words(name) for name in candidates]
    if not typed:
        return None
    for letter, candidate, name in zip(ascii_uppercase.lower(), candidates, names, strict=False):
        if words in ((letter,), name, (letter, *name)):
            return candidate
    if words in ((OTHER,), ("其他",)):
        return OTHER
    bearers = [one for one, name in zip(candidates, names, strict=True) if words and set(words) <= set(name)]
    if is_chinese(typed):  # No space sets the given name apart.
        bearers = [one for one in candidates if typed in one]
    if len(bearers) == 1:
        return bearers[0]
    problem = f"may be {' or '.join(bearers)}" if bearers else "is not a candidate"
    raise LongficError(f"the speaker {typed[:60]!r} {problem}. Give a candidate's letter or name, or `{OTHER}`.")


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", normalize("NFKC", text).casefold()))
