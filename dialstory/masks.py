"""`[MASK]` stands for a turn in DialGen, and before one in DialSpk."""

import re
from itertools import accumulate, count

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
