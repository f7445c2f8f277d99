"""One book's rows for DialGen (the paper's section 4.1) and DialSpk (4.2)."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from dialstory.candidates.chinese import listed_people, with_mentions
from dialstory.labelling.corpora import Labelled, matching_turn, read_pdnc, read_red_chamber
from dialstory.labelling.plainness import plainness_split, read_plainness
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
_ROLES = ("奶奶", "祖母", "老太太", "师傅")
_OPENING_MARK = re.compile(r"""(?:[“"„「«»‘'`]|[—―–]|--?)? ?$""")
# A turn's index, to its speaker's and its quotation type.
Labels = Mapping[int, tuple[int, str]]


def book_tables(chosen: Chosen, split: str, label: bool, options: Mapping[str, Any], seed: int) -> Tables:
    """DialGen and, with `label`, automatically labelled DialSpk."""
    book, limits = chosen.read(), Limits(**options)
    cast = read_cast(chosen.cast) if chosen.cast else None
    listed = [] if cast or chosen.file else listed_people(book.id, book.text)
    passages = Passages(book, listed or find_characters(book, cast))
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
    """The novel serves both splits, chapter by chapter."""
    labelled = read_red_chamber()
    passages = Passages(labelled.book, listed_people("honglou", labelled.book.text))
    numbers = {name: number for number, one in enumerate(passages.characters) for name in (one.name, *one.aliases)}
    labels = {
        turn: (numbers[quotation.speaker], "explicit")
        for quotation in labelled.quotations
        if quotation.speaker in numbers and (turn := matching_turn(passages.turns, quotation.spans[0])) is not None
    }
    return _by_split(labelled, _speaker_rows(passages, labels, "BERT_fun", Limits(**options), seed), red_chamber_split)


def plainness_tables(options: Mapping[str, Any], seed: int) -> Tables:
    """The corpus's stretches are short, and only 46 meet the limits on turns and dialogue, so those don't apply."""
    labelled = read_plainness()
    members = labelled.cast.characters.values() if labelled.cast else ()
    # A lone character, such as 秀 or 厚, is more often a word. So are the words for a grandmother and a foreman.
    people = [[name for name in (one.name, *one.aliases) if len(name) > 1 and name not in _ROLES] for one in members]
    found = with_mentions(people, labelled.book.text)
    passages = Passages(labelled.book, [replace(one, gender=it.gender) for one, it in zip(found, members, strict=True)])
    numbers = {one.cast_id: number for number, one in enumerate(passages.characters)}
    kinds = [one.kind for one in attribute(labelled.book, passages.characters)]
    labels = {
        turn: (numbers[quotation.speaker], kinds[turn])
        for quotation in labelled.quotations
        if (turn := matching_turn(passages.turns, quotation.spans[0])) is not None
    }
    limits = replace(Limits(**options), min_turns=1, min_dialogue=0.0, max_dialogue=1.0)
    return _by_split(labelled, _speaker_rows(passages, labels, "Plainness", limits, seed), plainness_split)


def _by_split(labelled: Labelled, rows: Iterable[Row], split_at: Callable[[Book, int], str]) -> Tables:
    tables: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        tables.setdefault(("DialSpk-zh", split_at(labelled.book, row["start"])), []).append(row)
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
    # A turn is passed over if the story needs the names in it.
    hidden: list[int] = []
    for turn in _drawn(passages, allowed, "masks", seed, story):
        if len(hidden) < count and len(passages.names(story, sorted([*hidden, turn]))) >= limits.min_characters:
            hidden = sorted([*hidden, turn])
    if len(hidden) < count:
        return None
    names = passages.names(story, hidden)
    row = _row(passages, story, hidden, [(turns[turn].start, turns[turn].end) for turn in hidden])
    return row | {"characters": [forms[0] for forms in names.values()]}


def _speaker_rows(passages: Passages, labels: Labels, source: str, limits: Limits, seed: int) -> list[Row]:
    # A turn that has lost its opening mark is mostly the rest of the one before.
    starts = {turn: passages.turns[turn].start for turn in labels}
    labels = {
        turn: labels[turn] for turn, start in starts.items() if _before_mark(passages.book.text, start, 0) < start
    }

    def row_for(story: Story) -> Row | None:
        names = passages.names(story)
        shown = {who: forms[0] for who, forms in names.items()}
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

    return list(passages.cut(limits, row_for))


def _drawn(passages: Passages, turns: Iterable[int], purpose: str, seed: int, story: Story) -> list[int]:
    return shuffled(
        turns, purpose, seed, passages.book.id, story.start, key=lambda turn: str(passages.turns[turn].start)
    )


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
