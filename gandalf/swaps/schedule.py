"""Who has which name in a stretch of a book, and where the names are exchanged.

The characters who are never named in the last quarter form groups of ten, made up with spare names. In that quarter,
each group's names are shuffled among themselves, by notices drawn without regard to who bears them. So a character's
last name is one of the group's ten with all but equal chances, whatever the text has said of those names.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gandalf.check import CHOICES
from longfic.books.book import Span
from longfic.books.characters.casts import Cast
from longfic.books.renaming.swapping import Swap, Swappable
from longfic.files.digests import draw, shuffled

# Where the last quarter starts, a little early, since new names change the text's length.
QUIET_FROM = 0.74
# In a round, every name of a group is exchanged once. After three, no name is likelier than 10.02%.
LATE_ROUNDS = 3
# More characters than this keep a fixed name, so that the pool of names lasts.
MAX_BEARERS = 120
MAX_GROUPS = 5


@dataclass(frozen=True)
class Schedule:
    """A bearer is a character's id, or a spare name's stand-in, which no text mentions."""

    opening: dict[str, str]  # By bearer.
    swaps: list[Swap]
    groups: list[list[str]]  # Of ten bearers each.

    def history(self, bearer: str) -> tuple[list[int], str]:
        """The numbers of the swaps that move a bearer's name, and the name that it ends with."""
        name, moves = self.opening[bearer], []
        for number, (_, first, second) in enumerate(self.swaps):
            if name in (first, second):
                name = second if name == first else first
                moves.append(number)
        return moves, name


def mentions_in(book: Swappable, key: str, span: Span) -> list[Span]:
    found = book.mentions.get(key, [])
    return found[bisect_left(found, (span.start,)) : bisect_left(found, (span.end,))]


def quiet_from(span: Span) -> int:
    return span.start + int(QUIET_FROM * (span.end - span.start))


def is_gone(book: Swappable, cast: Cast, key: str, span: Span) -> bool:
    """Whether a character is named in the stretch, but not in its last quarter. A narrator never leaves."""
    found = mentions_in(book, key, span)
    return bool(found) and found[-1].end <= quiet_from(span) and not cast.characters[key].narrator


def make_schedule(
    book: Swappable,
    cast: Cast,
    span: Span,
    asked: Sequence[str],
    pool: Sequence[str],
    starts: Sequence[int],
    early_rounds: int,
    seed: object,
) -> Schedule:
    """`asked` are characters who are gone. `starts` are the offsets of the book's paragraphs."""
    counts = {key: len(mentions_in(book, key, span)) for key in book.characters}
    present = sorted((key for key in counts if counts[key] and key not in asked), key=lambda key: (-counts[key], key))
    asked = shuffled(asked, "groups", seed)[: CHOICES * MAX_GROUPS]
    size = CHOICES * max(1, -(-len(asked) // CHOICES))
    spares = (f"spare {number}" for number in range(2 * size))
    # Real characters fill a group before spares do, so that following the notices leaves more than one to choose from.
    quiet = _filled([*asked, *(key for key in present if is_gone(book, cast, key, span))], size, spares)
    others = [key for key in present if key not in quiet]
    leading = _filled(others, CHOICES, spares)
    bearers = list(dict.fromkeys([*quiet, *leading, *others]))[:MAX_BEARERS]
    opening = dict(zip(bearers, shuffled(pool, "opening", seed), strict=False))
    groups = [quiet[start :: size // CHOICES] for start in range(size // CHOICES)]

    early = [pair for turn in range(early_rounds) for pair in _pairs([*quiet, *leading], "early", turn, seed)]
    late = [
        pair
        for turn in range(LATE_ROUNDS)
        for pair in shuffled([each for group in groups for each in _pairs(group, "late", turn, seed)], turn, seed)
    ]
    cut = quiet_from(span)
    places = [
        *_places(starts, Span(span.start + 1, cut), len(early), seed),
        *_places(starts, Span(cut, span.end), len(late), seed),
    ]
    if len(places) < len(early) + len(late):  # A part has no paragraph break to hold a notice.
        return Schedule(opening, [], [])
    names, swaps = dict(opening), []
    for offset, (one, other) in zip(places, [*early, *late], strict=True):
        swaps.append((offset, names[one], names[other]))
        names[one], names[other] = names[other], names[one]
    return Schedule(opening, swaps, groups)


def _filled(bearers: Sequence[str], size: int, spares: Iterator[str]) -> list[str]:
    return [*bearers[:size], *(next(spares) for _ in range(size - len(bearers)))]


def _pairs(bearers: Sequence[str], *seed: object) -> list[tuple[str, str]]:
    mixed = shuffled(bearers, *seed)
    return list(zip(mixed[::2], mixed[1::2], strict=True))


def _places(starts: Sequence[int], part: Span, count: int, seed: object) -> list[int]:
    """Paragraph starts in order, one from each of so many equal shares of the part."""
    inside = starts[bisect_left(starts, part.start) : bisect_left(starts, part.end)]
    size = part.end - part.start
    targets = (part.start + (share * size + draw(size, "place", share, seed)) // count for share in range(count))
    return [inside[min(bisect_left(inside, target), len(inside) - 1)] for target in targets] if inside else []
