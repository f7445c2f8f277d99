"""Definition files in the paper's format (section 3.4), and the questions that follow from them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from gettext import ngettext
from itertools import combinations, permutations
from math import comb
from pathlib import Path

from dh_relations.corpus import normalise
from dh_relations.items import LEVELS, Item
from longfic.errors import LongficError
from longfic.files.digests import shuffled
from longfic.files.text import read_text

FORMAT = 1
INTRUDERS_A_LEVEL = 5
# The largest original set has 11,180 items, from a file of 5 kB.
MAX_ITEMS = 1_000_000
MAX_BYTES = 5_000_000
_COMMENT_MARKS = ('"', "“", "”", "::", "#")
_QUOTED_CELL = re.compile(r'"[^"\s][^"]*"(?:[,;\t]|$)')
_VERSION = re.compile(r"\W+format\W+(\d+)", re.IGNORECASE)


@dataclass(frozen=True)
class Group:
    members: tuple[str, ...]
    intruders: tuple[tuple[str, ...], ...]  # A tuple a level, hardest first.


@dataclass(frozen=True)
class Section:
    name: str
    pairs: list[tuple[str, str]] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)

    @property
    def terms(self) -> list[str]:
        lists = [*self.pairs, *(terms for group in self.groups for terms in (group.members, *group.intruders))]
        return list(dict.fromkeys(term for terms in lists for term in terms))

    @property
    def has_phrases(self) -> bool:
        return any("_" in term for term in self.terms)


def read_definitions(path: Path) -> list[Section]:
    """The sections of a file, which may define both tasks."""
    sections: dict[str, Section] = {}
    section = None
    for number, line in enumerate(normalise(read_text(path, MAX_BYTES)).split("\n"), 1):
        where, line = f"{path}, line {number}", line.strip().strip(",;").strip()
        if line.startswith(_COMMENT_MARKS):
            _check_comment(where, line)
        elif line.startswith(":"):
            name = " ".join(line[1:].lstrip(",;").split())
            if not name or name in sections:
                raise LongficError(f"{where}: each section needs a name of its own after the colon.")
            section = None if name.lower() == "end" else sections.setdefault(name, Section(name))
        elif line and section is None:
            raise LongficError(
                f"{where}: {line[:60]!r} is in no section. Put a line such as `: child-father` above it, "
                'or start it with " if it is a comment.'
            )
        elif line and section is not None:
            _add_entry(section, where, line)
    for section in sections.values():
        if not section.groups and len({second for _, second in section.pairs}) < 2:
            raise LongficError(
                f"{path}: the section {section.name!r} gives no question. It needs a group with intruders, "
                "or two pairs with different second terms."
            )
    if not sections:
        raise LongficError(f"{path} defines nothing. Start a section with a line such as `: child-father`.")
    return list(sections.values())


def _check_comment(where: str, line: str) -> None:
    if _QUOTED_CELL.match(line):
        raise LongficError(f'{where}: a line that starts with " is a comment. Save the terms without quotation marks.')
    if (version := _VERSION.fullmatch(line)) and version[1] != str(FORMAT):
        raise LongficError(f"{where}: this longfic reads format {FORMAT}, not {version[1]}. Upgrade longfic.")


def _add_entry(section: Section, where: str, line: str) -> None:
    left, *right = (tuple(re.findall(r"[^\s,;]+", part)) for part in line.split("::"))
    # Text copied from a wiki often has direction marks, and the term would then match no word of the book.
    if hidden := [term for terms in (left, *right) for term in terms if not term.isprintable()]:
        raise LongficError(f"{where}: {hidden[0][:60]!r} has an invisible character. Type the term again.")
    phrases = "Join the words of a phrase with underscores."
    if not right:
        if len(left) != 2:
            raise LongficError(
                f"{where}: expected a pair of terms, or a group, `::` and its intruders; found {len(left)} "
                f"{ngettext('term', 'terms', len(left))} and no `::`. {phrases}"
            )
        section.pairs.append((left[0], left[1]))
    elif len(right) > 1 or len(left) < 3:
        raise LongficError(f"{where}: a group needs three or more terms, then one `::`, then its intruders.")
    elif len(right[0]) != (needed := INTRUDERS_A_LEVEL * len(LEVELS)):
        raise LongficError(
            f"{where}: found {len(right[0])} {ngettext('intruder', 'intruders', len(right[0]))}, "
            f"but a group needs {needed}: five a level, hardest first. {phrases}"
        )
    else:
        starts = range(0, needed, INTRUDERS_A_LEVEL)
        section.groups.append(Group(left, tuple(right[0][start : start + INTRUDERS_A_LEVEL] for start in starts)))
    if section.pairs and section.groups:
        raise LongficError(f"{where}: the section {section.name!r} has both pairs and groups. Give each its own.")


def generate(sections: Sequence[Section], seed: int = 0) -> list[Item]:
    """All ordered pairs of pairs with different second terms, and every triple of a group with each intruder."""
    size = sum(len(section.pairs) * (len(section.pairs) - 1) for section in sections) + sum(
        comb(len(group.members), 3) * sum(map(len, group.intruders)) for section in sections for group in section.groups
    )
    if size > MAX_ITEMS:
        raise LongficError(
            f"These definitions give up to {size:,} questions, over the limit of {MAX_ITEMS:,}. "
            "Split the longest sections or groups."
        )
    return [item for section in sections for item in _items(section, seed)]


def _items(section: Section, seed: int) -> Iterator[Item]:
    for (a, b), (c, d) in permutations(section.pairs, 2):
        if b != d:
            yield Item(section.name, (a, b, c), d)
    for group in section.groups:
        for triple in combinations(group.members, 3):
            for level, intruders in zip(LEVELS, group.intruders, strict=True):
                for intruder in intruders:
                    terms = (*triple, intruder)
                    # Seeded by the item alone, so that editing one line changes no other line's rows.
                    order = shuffled(range(4), seed, terms)
                    yield Item(section.name, tuple(terms[place] for place in order), intruder, level)
