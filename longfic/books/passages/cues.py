"""Finding the passage that a few cue words point to, so that labels need not quote a book."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import partial

from longfic.books.book import Span
from longfic.books.passages.phrases import most_occurrences, occurrences, stands_alone

# Cues lie within this many characters of each other, and a name within as many of them.
REACH = 1500
MAX_CUE_WORDS = 3
_MARGIN = 400
# Not `\b`, which takes the underscore of _italics_ for a letter.
WORD_START = r"(?<![^\W_])"
WORD_END = r"(?![^\W_])"


def phrase_pattern(phrase: str) -> str:
    """A regular expression for the phrase with any spacing and either apostrophe."""
    return r"[\s_]+".join(re.sub("['’]", "['’]", re.escape(word)) for word in phrase.split())


def contains(text: str, phrase: str) -> bool:
    """Whether the text has the phrase as whole words, in any letter case."""
    found = re.finditer(f"(?=({phrase_pattern(phrase)}))", text, re.IGNORECASE)
    return any(stands_alone(text, *match.span(1)) for match in found)


def meetings(text: str, cues: Sequence[str]) -> list[Span]:
    """Every stretch within reach that has all the cues, the shortest first."""
    rarest = occurrences(text, [min(cues, key=partial(most_occurrences, text))])
    around = [Span(end - REACH, start + REACH) for start, end in rarest]
    hits = sorted((span, cue) for cue in set(cues) for span in occurrences(text, [cue], within=around))
    latest: dict[str, Span] = {}
    clusters = []
    for span, cue in hits:
        latest[cue] = span
        if len(latest) == len(set(cues)) and (cluster := _cover(latest.values())).end - cluster.start <= REACH:
            clusters.append(cluster)
    return sorted(clusters, key=lambda span: (span.end - span.start, span.start))


def find_passage(text: str, cues: Sequence[str], *named: Sequence[Span]) -> Span | None:
    """The passage where the cues lie closest together, the earliest of equals.

    Each of `named` is someone's mentions, in order, and the passage must take in one of them too.
    """
    for cluster in meetings(text, cues):
        nearest = [_nearest(cluster, mentions) for mentions in named]
        if all(nearest):
            return _widen(text, _cover([cluster, *filter(None, nearest)]))
    return None


def stretched(text: str, passage: Span, mentions: Sequence[Span]) -> Span:
    """The passage with the nearest of someone's mentions, if it has none and one is within reach."""
    nearest = _nearest(passage, mentions)
    if nearest is None or nearest == passage:
        return passage
    edge = nearest.start if nearest.start < passage.start else nearest.end
    return _cover([passage, _widen(text, Span(edge, edge))])


def _nearest(cluster: Span, mentions: Sequence[Span]) -> Span | None:
    """The cluster with its nearest mention, if one is within reach."""
    at = bisect_left(mentions, cluster)
    covers = [_cover([cluster, mention]) for mention in mentions[max(at - 1, 0) : at + 1]]
    nearest = min(covers, key=lambda span: span.end - span.start, default=None)
    return nearest if nearest and (nearest.end - nearest.start) - (cluster.end - cluster.start) <= REACH else None


def explain_miss(text: str, cues: Sequence[str]) -> str:
    """Why `find_passage` found nothing."""
    if absent := [cue for cue in cues if not occurrences(text, [cue])]:
        return f"the book does not have the cue {', '.join(map(repr, absent))}"
    if find_passage(text, cues) is None:
        return f"the cues {list(cues)} never lie within {REACH:,} characters of each other"
    return f"the character is not named within {REACH:,} characters of the cues {list(cues)}"


def _cover(spans: Iterable[Span]) -> Span:
    starts, ends = zip(*spans, strict=True)
    return Span(min(starts), max(ends))


def _widen(text: str, span: Span) -> Span:
    """Out to the ends of the paragraph or, in a long one, to whole words."""
    low, high = max(span.start - _MARGIN, 0), min(span.end + _MARGIN, len(text))
    before, after = text.rfind("\n", low, span.start), text.find("\n", span.end, high)
    if before < 0 and low > 0:
        before = max(text.find(" ", low, span.start), low - 1)
    if after < 0:
        after = high if high == len(text) else max(text.rfind(" ", span.end, high), span.end)
    return Span(before + 1, after)
