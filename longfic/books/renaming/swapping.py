"""A book whose characters exchange names as it goes on.

Each swappable character has one plain, genderless name that stands for all their own forms. A notice between two
paragraphs exchanges two names, and the text obeys it from there on. Everything else is renamed once and for all.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from longfic.books.book import Book, Span
from longfic.books.characters.casts import Cast
from longfic.books.renaming.finding import Finder
from longfic.books.renaming.mentions import Mention, Resolver
from longfic.books.renaming.names import swap_pool
from longfic.books.renaming.renamed import label_words, rename_found
from longfic.books.renaming.replacing import Edit, Replaced, agreeing_article, apply_edits, article_before
from longfic.books.renaming.roster import Roster
from longfic.books.renaming.words import plural, vocabulary
from longfic.errors import LongficError
from longfic.files.digests import shuffled

RULE = (
    "[Notices in square brackets exchange two names at a time: from each notice on, whoever had one of the two names "
    "has the other, and an exchanged name may belong to nobody.]"
)
# The offset of a paragraph's start, and the two names that are exchanged before it.
Swap = tuple[int, str, str]

# The full stop of an initial, unless it ends the sentence too.
_INITIALS_STOP = re.compile(r"\.(?![^\W_]|[\"”'’_)]*(?:\n|$| [\"“'‘_]*[A-Z]))")


def notice(first: str, second: str) -> str:
    """The paragraph that exchanges two names."""
    return f"[From here on, {first} and {second} exchange names.]"


def swap_names(book: Book, count: int, seed: int | str, cast: Cast | None = None) -> list[str]:
    """Names from the pool, in a random order, that neither the book nor the cast's descriptions have in any form.

    Names that open with the same three letters are drawn only once the others have run out.
    """
    words, labels = vocabulary(book.text).words, label_words(book, cast)
    first: dict[str, str] = {}
    rest = []
    for name in shuffled(swap_pool(), "swap names", book.id, seed):
        forms = {name.lower(), plural(name).lower()}
        if words.isdisjoint(forms) and labels.isdisjoint(forms) and first.setdefault(name[:3], name) != name:
            rest.append(name)
    free = [*first.values(), *rest]
    if count > len(free):
        raise LongficError(f"Book {book.id} needs {count} names that swap, and only {len(free)} are free for it.")
    return free[:count]


@dataclass(frozen=True)
class Rendered:
    """A stretch of a book with its notices, after a paragraph that states the rule."""

    text: str = field(repr=False)
    notices: tuple[Span, ...]  # One for each swap, in order.
    _replaced: Replaced = field(repr=False)

    def move(self, span: Span) -> Span:
        """Where a span of `Swappable.text`, inside the stretch, lies in `text`. A notice at its edge stays outside."""
        return self._replaced.move(span)


class _Slot(NamedTuple):
    """A span that takes a character's name, and how the name is written there."""

    start: int
    end: int
    id: str
    form: str  # The name goes in for {}.
    plural: bool
    capitals: bool
    article: Span | None

    def edits(self, text: str, name: str) -> Iterator[Edit]:
        name = plural(name) if self.plural else name
        name = name.upper() if self.capitals else name
        if self.article:
            yield agreeing_article(text, self.article, name)
        yield Edit(self.start, self.end, self.form.format(name))


class Swappable:
    """A book made ready for names that swap. Make it once, and render it as often as needed.

    `text` is the book as `rename_book` gives it with this seed. `characters` has the ids of those whom some name
    surely means alone, in the cast's order, and `mentions` has each one's spans in `text`, in order. A character who
    is given no name keeps the fixed one that `text` has.
    """

    def __init__(self, book: Book, cast: Cast, seed: int = 0, finder: Finder | None = None) -> None:
        self._finder = finder or Finder(Roster(cast), book.text)
        self.renamed = rename_found(book, cast, self._finder, seed)
        self.text = self.renamed.text
        self._resolver = Resolver(self._finder, book.text, self.renamed.hits)
        self._slots = [_slot(self.text, self.move(Span(*each.run[:2])), each) for each in self._resolver.mentions]
        self._labels: dict[str, tuple[str, list[_Slot]]] = {}
        spans: dict[str, list[Span]] = {key: [] for key in self._resolver.characters}
        for slot in self._slots:
            spans[slot.id].append(Span(slot.start, slot.end))
        self.mentions = {key: found for key, found in spans.items() if found}
        self.characters = tuple(self.mentions)

    def unsure_names(self, limit: int = 15) -> dict[str, int]:
        """The most frequent forms, such as "Miss Marsh", that mean no one character surely, with their counts.

        They keep a fixed name. One that does always mean the same person belongs in that character's `aliases`.
        """
        return dict(self._resolver.unsure.most_common(limit))

    def move(self, span: Span) -> Span:
        """Where a span of the original book lies in `text`."""
        return self.renamed.move(span)

    def label(self, text: str, names: Mapping[str, str]) -> str:
        """A description or title, written with the original names, with `names` by id and the fixed new names."""
        if text not in self._labels:
            hits = self._finder.find(text)
            fixed = self.renamed.replace(text, hits)
            found = self._resolver.find(text, hits)
            self._labels[text] = (
                fixed.text,
                [_slot(fixed.text, fixed.move(Span(*each.run[:2])), each) for each in found],
            )
        renamed, slots = self._labels[text]
        return apply_edits(renamed, _name_edits(renamed, slots, names)).text

    def render(self, span: Span, names: Mapping[str, str], swaps: Sequence[Swap] = ()) -> Rendered:
        """A stretch of `text`, from one paragraph's start to another's end, with the names in force throughout.

        `names` are the opening names by id. `swaps` are in order, and either name of one may be a spare that nobody
        bears at the time.
        """
        self._check(span, names, swaps)
        in_force = dict(names)
        edits = [Edit(span.start, span.start, f"{RULE}\n\n")]
        notices = []
        done = span.start
        for offset, first, second in swaps:
            edits += _name_edits(self.text, self._slots_in(done, offset), in_force)
            notices.append(len(edits))
            edits.append(Edit(offset, offset, f"{notice(first, second)}\n\n"))
            exchanged = {first: second, second: first}
            in_force = {key: exchanged.get(name, name) for key, name in in_force.items()}
            done = offset
        edits += _name_edits(self.text, self._slots_in(done, span.end), in_force)
        replaced = apply_edits(self.text, edits, span)
        placed = (replaced.span_of_edit(at) for at in notices)
        return Rendered(replaced.text, tuple(Span(start, end - 2) for start, end in placed), replaced)

    def _slots_in(self, start: int, end: int) -> list[_Slot]:
        return self._slots[bisect_left(self._slots, (start,)) : bisect_left(self._slots, (end,))]

    def _check(self, span: Span, names: Mapping[str, str], swaps: Sequence[Swap]) -> None:
        if len(set(names.values())) < len(names):
            raise ValueError("Two characters have the same opening name.")
        offsets = [offset for offset, _, _ in swaps]
        if offsets != sorted(offsets) or any(not span.start <= offset < span.end for offset in offsets):
            raise ValueError(f"The swaps must be in order and inside {span}.")
        for offset in (span.start, *offsets):
            if offset and self.text[offset - 1] != "\n":
                raise ValueError(f"No paragraph starts at {offset}.")


def _slot(text: str, span: Span, mention: Mention) -> _Slot:
    run, (start, end) = mention.run, span
    # An initial is written out, since a letter would not tell whose name is in force.
    if run.ends_in_initial and _INITIALS_STOP.match(text, end):
        end += 1
    form = "{}"
    if text.count("_", start, end) % 2:  # Only a part of the name is in italics.
        form = "_{}" if " _" in text[start:end] else "{}_"
    return _Slot(start, end, mention.id, form, run.plural, run.capitals, article_before(text, start))


def _name_edits(text: str, slots: Iterable[_Slot], names: Mapping[str, str]) -> Iterator[Edit]:
    for slot in slots:
        if slot.id in names:
            yield from slot.edits(text, names[slot.id])
