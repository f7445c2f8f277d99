"""Where a story names its candidates."""

import re
from collections.abc import Sequence

from dialstory.masks import unmasked
from longfic.books.book import Span
from longfic.runs.task import Row


def mentions(row: Row, story: str) -> list[list[Span]]:
    """Where the story names each candidate. "Mrs. Weston" is no mention of one who is called "Weston"."""
    owners = {name: who for who, names in enumerate(row["aliases"]) for name in names}
    pattern = "|".join(re.escape(name) for name in sorted(owners, key=len, reverse=True))
    found: list[list[Span]] = [[] for _ in row["aliases"]]
    for match in re.finditer(f"(?<![A-Za-z])(?:{pattern})(?![A-Za-z])", story):
        found[owners[match[0]]].append(Span(*match.span()))
    return found


def nearest_mention(rows: Sequence[Row], text: str, seed: int) -> list[list[int]]:
    """The candidate who is named nearest to the turn, before or after it."""
    predictions = []
    for row in rows:
        story, marks = unmasked(row)
        named = [(span, who) for who, spans in enumerate(mentions(row, story)) for span in spans]
        speakers = []
        for start, turn in zip(marks, row["turns"], strict=True):
            end = story.index(turn, start) + len(turn) + 1
            gaps = ((max(start - span.end, span.start - end), who) for span, who in named)
            speakers.append(min((gap for gap in gaps if gap[0] >= 0), default=(0, 0))[1])
        predictions.append(speakers)
    return predictions
