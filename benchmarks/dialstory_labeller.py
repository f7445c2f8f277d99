"""Print how well turns, characters and speakers are found in bare text, against people's labels."""

import re
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import reduce
from operator import add

from dialstory.labelling.corpora import Labelled, litbank_ids, pdnc_splits, read_litbank, read_pdnc, read_red_chamber
from dialstory.labelling.measuring import count_characters, count_speakers, count_turns
from dialstory.labelling.speakers import CONFIDENCE, attribute
from dialstory.rows import red_chamber_split
from longfic.books.book import Span
from longfic.books.catalog import catalog
from longfic.books.characters.entities import find_characters
from longfic.books.reading.opening import read_book
from longfic.cli.printing import percent, print_table

KINDS = ("all", "explicit", "anaphoric", "implicit")
OPENING = 100_000  # Characters. An excerpt is a novel's first 2,000 words or so.


def shares(counts: Counter[tuple[str, str]], kind: str = "all") -> list[object]:
    total, labelled, right = (counts[kind, what] for what in ("quotations", "labelled", "right"))
    return [total, percent(labelled / total), percent(right / labelled)]


def speakers(corpus: Iterable[Labelled], confidence: float = CONFIDENCE) -> Counter[tuple[str, str]]:
    return sum((count_speakers(labelled, confidence) for labelled in corpus), Counter())


def in_catalog_edition(excerpt: Labelled) -> Labelled:
    """LitBank's quotations in the opening of the catalog's edition, which has the paragraphs that LitBank lacks."""
    whole = read_book(excerpt.book.id)
    book = replace(whole, text=whole.text[:OPENING], chapters=())
    offsets = [letter.start() for letter in re.finditer("[A-Za-z]", book.text)]
    letters, moved, at = "".join(book.text[offset] for offset in offsets), [], 0
    for quotation in excerpt.quotations:
        start, end = quotation.spans[0]
        # With some of what follows, so that "Yes" is found in its own place.
        said, ahead = (re.sub("[^A-Za-z]", "", excerpt.book.text[start:stop]) for stop in (end, end + 30))
        if said and (found := letters.find(ahead, at)) >= 0:
            at = found + len(said)
            moved.append(quotation._replace(spans=(Span(offsets[found], offsets[at - 1] + 1),)))
    return replace(excerpt, book=book, quotations=tuple(moved))


def report_pdnc(title: str, novels: list[Labelled], levels: Iterable[float] = ()) -> None:
    counts = [(count_turns(one), count_characters(one), count_speakers(one)) for one in novels]
    turns, characters, spoken = (reduce(add, column) for column in zip(*counts, strict=True))
    rows = [
        [
            name,
            percent(found["matched"] / found["labelled"]),
            percent(found["matched"] / found["found"]),
            f"{people['found']} of {people['leading']}",
            f"{people['right gender']} of {people['gendered']}",
            *shares(said),
        ]
        for name, (found, people, said) in zip(
            [*(one.book.title for one in novels), "All"], [*counts, (turns, characters, spoken)], strict=True
        )
    ]
    columns = ["quotations", "labelled", "right"]
    print_table(title, ["novel", "turn recall", "precision", "leading characters", "gender", *columns], rows)
    by_kind = [[kind, *shares(spoken, kind)] for kind in KINDS]
    by_kind += [[f"all, confidence {level}", *shares(speakers(novels, level))] for level in levels]
    print_table(f"{title}, by quotation type", ["type", *columns], by_kind)


def main() -> None:
    splits = pdnc_splits()
    report_pdnc("PDNC, held out", [read_pdnc(book) for book in splits if splits[book] == "test"], (0.0, 0.95))
    report_pdnc("PDNC, tuned on", [read_pdnc(book) for book in splits if splits[book] == "validation"])
    excerpts = [read_litbank(book) for book in litbank_ids() if splits.get(book) != "validation"]
    novels = [in_catalog_edition(one) for one in excerpts if one.quotations and one.book.id in catalog()]
    chamber = read_red_chamber()
    odd = tuple(one for one in chamber.quotations if red_chamber_split(chamber.book, one.spans[0].start) == "test")
    rows = [
        [f"LitBank, {len(excerpts)} excerpts", *shares(speakers(excerpts))],
        [f"LitBank, the {len(novels)} with speech, in the catalog's editions", *shares(speakers(novels))],
        ["Dream of the Red Chamber, odd chapters", *shares(speakers([replace(chamber, quotations=odd)]))],
    ]
    print_table("Other corpora, held out", ["corpus", "quotations", "labelled", "right"], rows)
    book, start = read_book("1342"), time.process_time()
    attribute(book, find_characters(book))
    print(f"{book.title}, {len(book.text.split()):,} words: {time.process_time() - start:.1f} s of one core")


if __name__ == "__main__":
    main()
