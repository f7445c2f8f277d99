"""One book's rows for DialGen (the paper's section 4.1) and DialSpk (4.2)."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from dialstory.labelling.corpora import matching_turn, read_pdnc, read_red_chamber
from dialstory.labelling.speakers import attribute
from dialstory.masks import MASK
from dialstory.stories import Limits, Passages, Story
from longfic.books.book import Book
from longfic.books.characters.casts import read_cast
from longfic.books.characters.entities import find_characters, is_chinese
from longfic.books.selection import Chosen
from longfic.data.parts import Row, Tables
from longfic.files.digests import shuffled

AUTOMATIC = "automatic"
_MIN_ASKED = 3
_MAX_CANDIDATES = 26  # A model may be asked for a letter.
_OPENING_MARK = re.compile(r"""(?:[“"„「«»‘'`]|[—―–]|--?)? ?$""")
# A turn's index, to its speaker's and its quotation type.
Labels = Mapping[int, tuple[int, str]]


def book_tables(chosen: Chosen, split: str, label: bool, options: Mapping[str, Any], seed: int) -> Tables:
    """DialGen and, with `label`, automatically labelled DialSpk. The paths are data files that the cache must watch."""
    book, limits = chosen.read(), Limits(**options)
    cast = read_cast(chosen.cast) if chosen.cast else None
    passages = Passages(book, find_characters(book, cast))
    suffix = "-zh" if is_chinese(book.text) else ""
    tables = {(f"DialGen{suffix}", split): list(passages.cut(limits, partial(_masked, passages, limits, seed)))}
    if label:
        attributions = enumerate(attribute(book, passages.characters, cast))
        labels = {turn: (one.speaker, one.kind) for turn, one in attributions if one.opens and one.speaker is not None}
        tables[f"DialSpk{suffix}", split] = _speaker_rows(passages, labels, AUTOMATIC, limits, seed)
    return tables


def pdnc_tables(book_id: str, split: str, options: Mapping[str, Any], seed: int) -> Tables:
    labelled = read_pdnc(book_id)
    passages = Passages(labelled.book, [one for one in find_characters(labelled.book, labelled.cast) if one.cast_id])
    numbers = {one.cast_id: number for number, one in enumerate(passages.characters)}
    speakers: dict[int | None, set[str]] = {}
    for quotation in labelled.quotations:
        for span in quotation.spans:
            speakers.setdefault(matching_turn(passages.turns, span), set()).add(quotation.speaker)
    labels = {
        turn: (numbers[quotation.speaker], quotation.kind)
        for quotation in labelled.quotations
        if (turn := matching_turn(passages.turns, quotation.spans[0])) is not None
        # Where a lost mark has run two people's speech together, no one speaker is right.
        if quotation.speaker in numbers and len(speakers[turn]) == 1
    }
    return {("DialSpk", split): _speaker_rows(passages, labels, "PDNC", Limits(**options), seed)}


def red_chamber_tables(options: Mapping[str, Any], seed: int) -> Tables:
    """The one labelled Chinese novel serves both splits, chapter by chapter."""
    labelled = read_red_chamber()
    passages = Passages(labelled.book, find_characters(labelled.book))
    numbers = {name: number for number, one in enumerate(passages.characters) for name in (one.name, *one.aliases)}
    labels = {
        turn: (numbers[quotation.speaker], "explicit")
        for quotation in labelled.quotations
        if quotation.speaker in numbers and (turn := matching_turn(passages.turns, quotation.spans[0])) is not None
    }
    tables: dict[tuple[str, str], list[Row]] = {}
    for row in _speaker_rows(passages, labels, "BERT_fun", Limits(**options), seed):
        tables.setdefault(("DialSpk-zh", red_chamber_split(labelled.book, row["start"])), []).append(row)
    return tables


def red_chamber_split(book: Book, offset: int) -> str:
    """Odd chapters are for testing. The Chinese rules were written with the even ones in view."""
    return "test" if bisect_right(book.chapters, offset, key=lambda chapter: chapter.start) % 2 else "validation"


def _masked(passages: Passages, limits: Limits, seed: int, story: Story) -> Row | None:
    if len(passages.names(story)) < limits.min_characters:
        return None
    turns = passages.turns
    allowed = [
        turn
        for turn in story.turns
        if passages.tokens(story.start, turns[turn].start) >= limits.keep_first
        and passages.tokens(turns[turn].end, story.end) >= limits.keep_last
    ]
    count = max(1, int(round(limits.mask_share * len(story.turns), 6) + 0.5))
    if len(allowed) < count:
        return None
    hidden = sorted(_drawn(passages, allowed, "masks", seed, story)[:count])
    names = passages.names(story, hidden)
    if len(names) < limits.min_characters:
        return None
    row = _row(passages, story, hidden, [(turns[turn].start, turns[turn].end) for turn in hidden])
    return row | {"characters": [_shown(passages, who, forms) for who, forms in names.items()]}


def _speaker_rows(passages: Passages, labels: Labels, source: str, limits: Limits, seed: int) -> list[Row]:
    def row_for(story: Story) -> Row | None:
        names = passages.names(story)
        shown = {who: _shown(passages, who, forms) for who, forms in names.items()}
        # A speaker whom the story never names would be the one candidate missing from it, which gives the answer away.
        known = [turn for turn in story.turns if turn in labels and labels[turn][0] in names]
        distinct = {name.casefold() for name in shown.values()}
        if len(known) < min(_MIN_ASKED, limits.asked_turns) or len(distinct) < len(names):
            return None
        if not max(2, limits.min_characters) <= len(names) <= _MAX_CANDIDATES:
            return None
        asked = sorted(_drawn(passages, known, "asked", seed, story)[: limits.asked_turns])
        order = shuffled(names, "candidates", seed, passages.book.id, story.start, key=shown.__getitem__)
        marks = [_before_mark(passages.book.text, passages.turns[turn].start, story.start) for turn in asked]
        return _row(passages, story, asked, [(at, at) for at in marks]) | {
            "candidates": [shown[who] for who in order],
            "aliases": [names[who] for who in order],
            "speakers": [order.index(labels[turn][0]) for turn in asked],
            "quote_types": [labels[turn][1] for turn in asked],
            "label_source": source,
        }

    # The labelled Chinese novel sets whole scenes as one paragraph, and would give no story of whole ones.
    return list(passages.cut(limits, row_for, by_sentence=is_chinese(passages.book.text)))


def _drawn(passages: Passages, turns: Iterable[int], purpose: str, seed: int, story: Story) -> list[int]:
    return shuffled(
        turns, purpose, seed, passages.book.id, story.start, key=lambda turn: str(passages.turns[turn].start)
    )


def _shown(passages: Passages, who: int, forms: list[str]) -> str:
    """The story's own fullest name for a character, unless that is a lone Chinese character."""
    return forms[0] if len(forms[0]) > 1 else passages.characters[who].name


def _before_mark(text: str, start: int, floor: int) -> int:
    mark = _OPENING_MARK.search(text, max(start - 3, floor), start)
    return mark.start() if mark and mark[0].strip() else start


def _row(passages: Passages, story: Story, turns: list[int], masks: list[tuple[int, int]]) -> Row:
    text = passages.book.text
    edges = [story.start, *(at for mask in masks for at in mask), story.end]
    return {
        "id": f"{passages.book.id}@{story.start}",
        "book_id": passages.book.id,
        "start": story.start,
        "end": story.end,
        "story": MASK.join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)),
        "turns": [text[passages.turns[turn].start : passages.turns[turn].end] for turn in turns],
        "num_turns": len(story.turns),
    }
