"""Following names through a published text, by its notices alone. It knows nothing of how the text was made."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from longfic.books.book import Span
from longfic.books.passages.phrases import occurrences
from longfic.data.parts import Row

_NOTICE = re.compile(r"^\[From here on, (\w+) and (\w+) exchange names\.\]$", re.MULTILINE)


class Notice(NamedTuple):
    span: Span
    names: tuple[str, str]

    def apply(self, name: str) -> str:
        return {self.names[0]: self.names[1], self.names[1]: self.names[0]}.get(name, name)


class Replay:
    def __init__(self, text: str) -> None:
        self.text = text
        self.notices = [Notice(Span(*each.span()), (each[1], each[2])) for each in _NOTICE.finditer(text)]
        self._uses: dict[str, list[Span]] = {}

    def uses(self, name: str) -> list[Span]:
        """Where the story has a name, in any letter case or in the plural. Notices don't count."""
        if name not in self._uses:
            found = occurrences(self.text, [name, f"{name}s", f"{name}es"])
            own = [notice.span for notice in self.notices if name in notice.names]
            self._uses[name] = [use for use in found if not any(start <= use.start < end for start, end in own)]
        return self._uses[name]

    def follow(self, opening_name: str) -> tuple[list[tuple[Span, str]], list[Notice], str]:
        """For whoever opens with this name: each mention with its name, the notices that move it, and its last name."""
        name, start, mentions, moves = opening_name, 0, [], []
        for notice in self.notices:
            if name in notice.names:
                mentions += [(use, name) for use in self.uses(name) if start <= use.start < notice.span.start]
                name, start = notice.apply(name), notice.span.end
                moves.append(notice)
        return mentions + [(use, name) for use in self.uses(name) if start <= use.start], moves, name


# Rows come text by text.
replay_of = lru_cache(maxsize=1)(Replay)


def row_problems(row: Row, text: str) -> Iterator[str]:
    """All that is wrong with a swap question, as its published text shows it."""
    replay = replay_of(text)
    mentions, moves, name = replay.follow(row["opening_name"])
    if len(set(row["choices"])) < len(row["choices"]) or row["choices"][row["label"]] != name:
        yield f"the notices lead to {name}, and the label to {row['choices'][row['label']]}"
    if not mentions:
        yield "the text never names the character"
        return
    last = mentions[-1][0]
    later = [notice.span for notice in moves if notice.span.start > last.start]
    if abs(len(text) - last.end - row["distance"]) > 1:  # A mention may end in the mark that closes _italics_.
        yield f"the last mention lies {len(text) - last.end:,} characters before the end, not {row['distance']:,}"
    if 4 * row["distance"] < len(text) or len(later) < 2:
        yield "the last mention lies in the last quarter, or fewer than two swaps follow it"
    for choice in row["choices"]:
        if any(4 * (len(text) - use.end) < len(text) for use in replay.uses(choice)):
            yield f"the choice {choice} is on stage in the last quarter"
    evidence = [Span(each["start"], each["end"]) for each in row["evidence"]]
    if not (shown := [span for span, _ in mentions if is_within(span, evidence[:1])]):
        yield "the first passage of the evidence does not name the character"
    needed = [notice.span for notice in moves if shown and notice.span.start > shown[0].start]
    if not all(is_within(span, evidence) for span in (last, *needed)):
        yield "the evidence lacks the last mention, or a notice that moves the name"


def is_within(span: Span, spans: Sequence[Span]) -> bool:
    return any(start <= span.start and span.end <= end for start, end in spans)
