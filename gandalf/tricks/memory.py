"""`perfect-memory`: the most that knowing a novel by heart can make of a part of its swapped text."""

from collections.abc import Iterator, Sequence

from gandalf.swaps.replay import is_within, replay_of
from longfic.books.book import Span
from longfic.runs.task import Row


def perfect_memory(rows: Sequence[Row], text: str, seed: int, spans: Sequence[Span]) -> Iterator[int]:
    """It knows who is described, and recognises each mention of them in its context, which is `spans` of the text.

    From the last such mention it follows the notices that it sees. If that leads to no choice, it takes the first.
    """
    replay = replay_of(text)
    for row in rows:
        seen = [(span, name) for span, name in replay.follow(row["opening_name"])[0] if is_within(span, spans)]
        last, name = seen[-1] if seen else (Span(0, 0), "")
        for notice in replay.notices:
            if notice.span.start > last.start and is_within(notice.span, spans):
                name = notice.apply(name)
        yield row["choices"].index(name) if name in row["choices"] else 0
