"""Turns put together into utterances, each with the evidence that its own paragraph gives."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from dialstory.labelling.tags import (
    NO_TAG,
    Narration,
    Tag,
    chinese_tag_after,
    chinese_tag_before,
    sentences,
    subject,
    tag_after,
    tag_before,
)
from longfic.books.book import Book
from longfic.books.characters.entities import is_chinese
from longfic.books.characters.speech import Turn

_REACH = 600  # Characters of narration that are read either side of a turn.
_CALLED_BEFORE = re.compile(r"(?:^|[,.!?;:—，。！？-]|\b(?i:dear|dearest|oh|old|you|my))[\s_]*$")
_CALLED_AFTER = re.compile(r"_?(?:$|[,.!?;:—，。！？-]| dear| darling)")


@dataclass
class Utterance:
    """One turn, or the two halves of one that a speech tag splits."""

    turns: list[int]
    start: int
    end: int
    paragraph: int
    continued: bool
    tag: Tag
    before: Tag  # The subject of the sentence before it in its paragraph,
    after: Tag  # and of the one after.
    above: Tag  # The subject that ends a paragraph of narration just above.
    addressed: list[int]
    named: list[int]


def find_utterances(book: Book, turns: Sequence[Turn], narration: Narration) -> list[Utterance]:
    chinese = is_chinese(book.text)
    utterances: list[Utterance] = []
    for paragraph, group in groupby(range(len(turns)), lambda number: turns[number].paragraph):
        above = ""
        if paragraph:
            start, end = book.paragraphs[paragraph - 1]
            start = max(start, utterances[-1].end if utterances else 0)
            leads_on = book.text.endswith((":", ",", "：", "--", "—"), start, end)
        if paragraph and (leads_on or start == book.paragraphs[paragraph - 1].start):
            above = sentences(narration.masked(max(start, end - _REACH), end))[-1]
        numbers = list(group)
        edges = [book.paragraphs[paragraph].start, *(at for n in numbers for at in turns[n][:2])]
        edges.append(book.paragraphs[paragraph].end)
        gaps = list(zip(edges[::2], edges[1::2], strict=True))
        utterances += _in_paragraph(turns, numbers, gaps, above, narration, chinese)
    return utterances


def _in_paragraph(
    turns: Sequence[Turn],
    numbers: list[int],
    gaps: list[tuple[int, int]],
    above: str,
    narration: Narration,
    chinese: bool,
) -> Iterator[Utterance]:
    current, tagged = None, False
    for number, (before, start), (end, after) in zip(numbers, gaps, gaps[1:], strict=False):
        turn = turns[number]
        ahead = narration.masked(end, min(after, end + _REACH)).strip(" \"“”‘’'«»「」")
        behind = sentences(narration.masked(max(before, start - _REACH), start).strip("「」"))
        # The tag of the turn before, with nothing more between them.
        split = tagged and len(behind) == 1
        if chinese:
            following = chinese_tag_after(ahead)
            leading = chinese_tag_before(behind[-1] or ("" if current else above))
        else:
            following = tag_after(narration.text[start:end].rstrip("_"), sentences(ahead)[0])
            leading = tag_before(behind[-1] or ("" if current or above.endswith((".", "!", "?")) else above))
        if split and ";" in behind[0]:  # "...," he said; and May echoed: "..."
            leading = tag_before(behind[0].rpartition(";")[2].strip())
            split = leading.kind != "name"
        leading = NO_TAG if split else leading
        tag = max(
            (leading, following) if chinese else (following, leading),
            key=lambda tag: (tag.direct, tag.kind == "name", tag != NO_TAG),
        )
        tagged = following != NO_TAG and not (chinese and tag is leading)
        if current and split and (not tagged or following == current.tag or following.kind == "pronoun"):
            current.turns.append(number)
            current.end = end
        else:
            if current:
                yield current
            opening = subject(above) if not current and not behind[-1] else NO_TAG
            subjects = [found for found in map(subject, behind) if found.kind in ("name", "pronoun", "self")]
            last = subjects[-1] if subjects else NO_TAG
            current = Utterance(
                [number], start, end, turn.paragraph, turn.continued, tag, last, NO_TAG, opening, [], []
            )
        current.after = NO_TAG if tagged else subject(ahead)
        for span, character in narration.within(start, end):
            lead, text = narration.text[max(start, span.start - 10) : span.start], narration.text
            called = _CALLED_BEFORE.search(lead) and _CALLED_AFTER.match(text, span.end, end)
            (current.addressed if called else current.named).append(character)
    if current:
        yield current
