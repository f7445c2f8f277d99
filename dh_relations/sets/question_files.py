"""Question files as upstream writes them. gensim's `evaluate_word_analogies` reads the analogy ones."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from dh_relations.items import Item
from longfic.errors import LongficError

_ANALOGY = re.compile(r"(\S+ \S+ \S+) ([^\s:]+)")
_DOESNT_MATCH = re.compile(r"(\S+ \S+ \S+ \S+) ::([1-4]): (\S+)")


def parse_questions(text: str, where: str) -> Iterator[Item]:
    section = None
    for number, line in enumerate(text.split("\n"), 1):
        line = " ".join(line.split())
        if not line or line.startswith(('"', "::")):
            continue
        if line.startswith(":"):
            section = line[1:].strip()
        elif section and (match := _DOESNT_MATCH.fullmatch(line)):
            yield Item(section, tuple(match[1].split()), match[3], int(match[2]))
        elif section and (match := _ANALOGY.fullmatch(line)):
            yield Item(section, tuple(match[1].split()), match[2])
        else:
            raise LongficError(
                f"{where}, line {number}: expected `a b c d` or `a b c d ::LEVEL: intruder` in a section."
            )


def format_questions(items: Iterable[Item]) -> Iterator[str]:
    for section, members in groupby(items, lambda item: item.section):
        yield f": {section}"
        for item in members:
            yield " ".join([*item.terms, *([] if item.level is None else [f"::{item.level}:"]), item.answer])
