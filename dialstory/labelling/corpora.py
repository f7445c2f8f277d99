"""The corpora whose speakers people have labelled: PDNC, LitBank and Dream of the Red Chamber."""

import csv
import io
import re
from ast import literal_eval
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from dialstory.labelling.offsets import align
from longfic.books.book import Book, Span
from longfic.books.catalog import catalog
from longfic.books.characters.casts import Cast, Character
from longfic.books.characters.entities import Entity, find_characters
from longfic.books.characters.speech import Turn
from longfic.books.reading.chapters import find_chapters
from longfic.books.reading.plaintext import plain_paragraphs
from longfic.files.sources import Source, fetch

RED_CHAMBER = "24264"
SOURCES = Path(__file__).with_name("sources.tsv")
_GENDERS = {"F": "female", "M": "male"}


class Quotation(NamedTuple):
    spans: tuple[Span, ...]  # Several where a speech tag splits it.
    speaker: str
    kind: str = ""  # PDNC's explicit, anaphoric or implicit.


@dataclass(frozen=True)
class Labelled:
    book: Book
    quotations: tuple[Quotation, ...]
    cast: Cast | None = None  # Its ids are the speakers. A group or an unknowable speaker is in no cast.
    leading: tuple[str, ...] = ()  # The ids of the major and intermediate characters.

    @cached_property
    def found(self) -> list[Entity]:
        """The characters that the bare text gives, without the corpus's cast."""
        return find_characters(self.book)


@cache
def _manifest() -> list[dict[str, str]]:
    with SOURCES.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def pdnc_splits() -> dict[str, str]:
    """The split of each PDNC novel. The labeller is tuned on `validation` and has never been fitted to `test`."""
    return {row["book_id"]: row["split"] for row in _manifest() if row["corpus"] == "pdnc"}


def litbank_ids() -> list[str]:
    return list(dict.fromkeys(row["book_id"] for row in _manifest() if row["corpus"] == "litbank"))


def read_corpus_file(corpus: str, book_id: str, pattern: str) -> str:
    rows = (row for row in _manifest() if (row["corpus"], row["book_id"]) == (corpus, book_id))
    row = next(row for row in rows if re.search(pattern, row["path"]))
    return fetch(Source(row["path"], row["sha256"])).read_text("utf-8")


def _labelled_book(book_id: str, text: str, quotations: list[Quotation]) -> tuple[Book, tuple[Quotation, ...]]:
    entry, paragraphs = catalog()[book_id], plain_paragraphs(text)
    book = Book(book_id, entry.title, "\n\n".join(paragraphs), entry.author, entry.language, find_chapters(paragraphs))
    alignment = align(text, book.text)
    if alignment is None:
        raise RuntimeError(f"Reading changed the text of {entry.title}, so its labels no longer fit.")
    moved = (one._replace(spans=tuple(filter(None, (alignment.to_book(*s) for s in one.spans)))) for one in quotations)
    return book, tuple(sorted(one for one in moved if one.spans))


def read_pdnc(book_id: str) -> Labelled:
    """A novel in PDNC's own edition, with PDNC's list of characters."""
    characters, leading = {}, []
    for row in csv.DictReader(io.StringIO(read_corpus_file("pdnc", book_id, "character_info.csv"))):
        name = row["Main Name"]
        if not name.startswith("_") and name != "Unknowable":
            characters[name] = cast_member(
                name, name, literal_eval(row["Aliases"]), _GENDERS.get(row["Gender"], "unknown")
            )
            leading += [name] * (row["Category"] in ("major", "intermediate"))
    main_names = {alias: one.id for one in characters.values() for alias in one.aliases}
    main_names |= {key: key for key in characters}
    quotations = [
        Quotation(
            tuple(Span(*span) for span in literal_eval(row["quoteByteSpans"])),
            main_names.get(row["speaker"], row["speaker"]),
            row["quoteType"].lower() if row["quoteType"] in ("Explicit", "Anaphoric", "Implicit") else "other",
        )
        for row in csv.DictReader(io.StringIO(read_corpus_file("pdnc", book_id, "quotation_info.csv")))
    ]
    book, moved = _labelled_book(book_id, read_corpus_file("pdnc", book_id, "novel_text.txt"), quotations)
    return Labelled(book, moved, Cast(book_id, "PDNC", (), characters), tuple(leading))


def read_red_chamber() -> Labelled:
    """The labelled edition. A label gives the text that leads up to a turn, and its speaker as named there."""
    text, quotations, at = read_corpus_file("honglou", RED_CHAMBER, "hongloumeng.txt"), [], 0
    labels = [literal_eval(line) for line in read_corpus_file("honglou", RED_CHAMBER, "label_honglou.txt").splitlines()]
    leads = [label["context"] + "“" for label in labels]
    # A short lead such as 宝玉道 may match chapters ahead, so it must come before the next long one.
    anchors = [text.find(lead) if len(lead) > 20 else -1 for lead in leads]
    for number, (label, lead) in enumerate(zip(labels, leads, strict=True)):
        limit = next((anchor for anchor in anchors[number:] if anchor >= at), at + 5000)
        found = text.find(lead, at, limit + len(lead))
        if found >= 0:
            at = found + len(lead)
            quotations += [Quotation((Span(at, at + 1),), label["speaker"])] if label["speaker"] else []
    return Labelled(*_labelled_book(RED_CHAMBER, text, quotations))


def read_litbank(book_id: str) -> Labelled:
    """An excerpt, put together again from its tokens. It has no paragraphs, so they are guessed from the marks."""
    sentences = [line.split(" ") for line in read_corpus_file("litbank", book_id, "quotations/.*txt$").splitlines()]
    tokens = [token for sentence in sentences for token in sentence]
    firsts = [0, *accumulate(map(len, sentences))]
    pieces = list(_detokenised(tokens, set(firsts)))
    ends = list(accumulate(map(len, pieces)))
    rows = [line.split("\t") for line in read_corpus_file("litbank", book_id, "quotations/.*ann$").splitlines()]
    speakers = {row[1]: row[2] for row in rows if row[0] == "ATTRIB"}
    quotations = []
    for row in (row for row in rows if row[0] == "QUOTE" and row[1] in speakers):
        first, last = firsts[int(row[2])] + int(row[3]), firsts[int(row[4])] + int(row[5])
        quotations.append(Quotation((Span(ends[first] - len(tokens[first]), ends[last]),), speakers[row[1]]))
    return Labelled(Book(book_id, book_id, "".join(pieces)), tuple(sorted(quotations)), _litbank_cast(book_id))


def _litbank_cast(book_id: str) -> Cast:
    """The people of the coreference layer, with their proper names."""
    rows = [line.split("\t") for line in read_corpus_file("litbank", book_id, "coref/").splitlines()]
    names = {row[1]: row[6] for row in rows if row[0] == "MENTION" and row[7:9] == ["PER", "PROP"]}
    aliases: dict[str, list[str]] = {}
    for row in (row for row in rows if row[0] == "COREF" and row[1] in names):
        aliases.setdefault(row[2], []).append(names[row[1]])
    return Cast(book_id, "LitBank", (), {key: cast_member(key, found[0], found) for key, found in aliases.items()})


def cast_member(key: str, name: str, aliases: Iterable[str], gender: str = "unknown") -> Character:
    return Character(key, name, name, tuple(sorted(set(aliases) - {name})), gender, (), (), False, (), ())


def _detokenised(tokens: list[str], firsts: set[int]) -> Iterator[str]:
    """Each token with the white space before it."""
    inside, glued, closed = False, True, False
    for number, token in enumerate(tokens):
        straight = token in ('"', "'")
        opens = token in ("“", "‘") or (straight and not inside)
        closes = token in ("”", "’") or (straight and inside)
        clitic = re.fullmatch(r"[.,;:!?)]+|--|—|n['’]t|['’](?:s|d|m|ll|re|ve)", token)
        if number and number in firsts and opens and (closed or inside or tokens[number - 1] in ".!?"):
            yield f"\n\n{token}"
        else:
            yield token if glued or closes or clitic else f" {token}"
        inside = opens or (inside and not closes)
        glued, closed = opens or token in ("(", "--", "—"), closes


def matching_turn(turns: Sequence[Turn], span: Span) -> int | None:
    """The turn that covers the middle of a labelled span."""
    middle = (span.start + span.end) // 2
    at = bisect_right(turns, middle, key=lambda turn: turn.start) - 1
    return at if at >= 0 and middle < turns[at].end else None
