"""`[MASK]` stands for a turn in DialGen, and before one in DialSpk."""

import re
from itertools import accumulate, count

from longfic.books.book import Span
from longfic.runs.task import Row

MASK = "[MASK]"


def unmasked(row: Row) -> tuple[str, list[int]]:
    """The story without its masks, and where each stood."""
    pieces = row["story"].split(MASK)
    return "".join(pieces), list(accumulate(map(len, pieces[:-1])))


def numbered(row: Row) -> str:
    """The story with [1], [2] ... for its masks. A footnote's mark that looks the same is put in round brackets."""
    numbers = count(1)
    return re.sub(
        r"\[(MASK|\d+)\]", lambda mark: f"[{next(numbers)}]" if mark[0] == MASK else f"({mark[1]})", row["story"]
    )


def mentions(row: Row, story: str) -> list[list[Span]]:
    """Where the story names each candidate. "Mrs. Weston" is no mention of one who is called "Weston"."""
    owners = {name: who for who, names in enumerate(row["aliases"]) for name in names}
    pattern = "|".join(re.escape(name) for name in sorted(owners, key=len, reverse=True))
    found: list[list[Span]] = [[] for _ in row["aliases"]]
    for match in re.finditer(f"(?<![A-Za-z])(?:{pattern})(?![A-Za-z])", story):
        found[owners[match[0]]].append(Span(*match.span()))
    return found
