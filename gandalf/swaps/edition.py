"""A stretch of a book under one schedule of swaps: its text, and its questions."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from gandalf.check import CHOICES
from gandalf.descriptions import Description, passages
from gandalf.source import Source
from gandalf.swaps.schedule import MAX_BEARERS, is_gone, make_schedule, mentions_in
from longfic.books.book import Span
from longfic.books.passages.retrieval import paragraphs
from longfic.books.renaming.swapping import Swappable, swap_names
from longfic.data.parts import Row
from longfic.files.digests import shuffled

# Characters on either side of a mention, for a rival who has no description.
_AROUND = 300


class SwapBook:
    """What all of a book's editions under one seed share. Offsets are into `swappable.text`."""

    def __init__(self, source: Source, seed: int) -> None:
        self.source, self.id, self.cast, self.seed = source, source.book.id, source.cast, seed
        self.swappable = Swappable(source.book, source.cast, seed, source.finder)
        self.pool = swap_names(source.book, MAX_BEARERS, seed, source.cast)
        self.paragraphs = paragraphs(self.swappable.text)
        self.starts = [each.start for each in self.paragraphs]
        found = (
            (each, list(map(self.swappable.move, passages(each, source.evidence)))) for each in source.descriptions
        )
        self.descriptions = [(each, spans) for each, spans in found if each.is_asked and self._shows(each, spans)]
        self._extents = [(min(spans).start, max(each.end for each in spans)) for _, spans in self.descriptions]

    def _shows(self, description: Description, spans: Sequence[Span]) -> bool:
        """Whether each passage has its subject under the name that swaps, and so too anyone that its fact names."""
        for (subject, fact), span in zip(description.support, spans, strict=True):
            named = [key for key in fact.slots if key in self.swappable.mentions]
            if not all(mentions_in(self.swappable, key, span) for key in (subject.id, *named)):
                return False
        return True

    def askable(self, span: Span) -> Iterator[tuple[Description, list[Span]]]:
        """The descriptions whose passages lie in the stretch, and whose subjects are gone before its last quarter."""
        first, last = span
        for (description, spans), (start, end) in zip(self.descriptions, self._extents, strict=True):
            if first <= start and end <= last and is_gone(self.swappable, self.cast, description.subject.id, span):
                yield description, spans


# `Desc2Name-Swap` and `Standard` build a book's parts one after the other.
open_swap_book = lru_cache(maxsize=1)(SwapBook)


class Edition:
    """`asked` are descriptions from `askable`. `early_rounds` counts each name's exchanges before the last quarter."""

    def __init__(
        self, book: SwapBook, span: Span, asked: Sequence[tuple[Description, list[Span]]], early_rounds: int
    ) -> None:
        self._book, self._span, self._asked = book, span, asked
        self._seed = (book.id, book.seed, *span)
        subjects = list(dict.fromkeys(each.subject.id for each, _ in asked))
        self._schedule = make_schedule(
            book.swappable, book.cast, span, subjects, book.pool, book.starts, early_rounds, self._seed
        )
        self._rendered = book.swappable.render(span, self._schedule.opening, self._schedule.swaps)
        self.text = self._rendered.text

    @cached_property
    def swaps(self) -> list[Row]:
        """Each notice's place in `text`, and its two names."""
        notices = zip(self._rendered.notices, self._schedule.swaps, strict=True)
        return [{**span._asdict(), "names": [first, second]} for span, (_, first, second) in notices]

    def questions(self) -> Iterator[Row]:
        """The columns that a question has of its own."""
        # The right answers take the ten places in turn, in a new order each time round.
        rounds = range(len(self._asked) // CHOICES + 1)
        labels = (place for turn in rounds for place in shuffled(range(CHOICES), "labels", turn, self._seed))
        for description, spans in self._asked:
            subject = description.subject.id
            if group := next((each for each in self._schedule.groups if subject in each), None):
                row = self._question(description, spans, group, next(labels))
                if 4 * row["distance"] >= len(self.text):
                    yield row

    def _question(self, description: Description, spans: list[Span], group: list[str], label: int) -> Row:
        book, schedule, subject = self._book, self._schedule, description.subject.id
        rivals = [each for each in group if each != subject]
        choices = shuffled((schedule.history(each)[1] for each in rivals), description.key, self._seed)
        choices.insert(label, schedule.history(subject)[1])
        last = self._rendered.move(mentions_in(book.swappable, subject, self._span)[-1])
        needed = self._needed(description, spans)
        notices = self._rendered.notices
        shown = [span for each in rivals for span in self._shown(each, description.level)]
        return {
            "id": f"{book.id}-{description.key}",
            "level": description.level,
            "question": book.swappable.label(description.text, schedule.opening),
            "choices": choices,
            "label": label,
            "evidence": _dicts([*map(self._rendered.move, spans), last, *(notices[each] for each in sorted(needed))]),
            "rival_evidence": _dicts(sorted({*shown, *(span for at, span in enumerate(notices) if at not in needed)})),
            "opening_name": schedule.opening[subject],
            "distance": len(self.text) - last.end,
        }

    def _needed(self, description: Description, spans: list[Span]) -> set[int]:
        """The swaps to follow: the answer's after its passage, and those that lead there from the question."""
        (subject, outer), *inner = description.support
        ranges = [(subject.id, spans[0].start, self._span.end)]
        if inner:
            other, fact = inner[0]
            ranges.append((other.id, min(each.start for each in spans), max(each.end for each in spans)))
            ranges += [(key, 0, spans[1].end) for key in fact.slots]
        else:
            ranges += [(key, 0, spans[0].end) for key in outer.slots]
        swaps, opening = self._schedule.swaps, self._schedule.opening
        return {
            number
            for key, start, end in ranges
            for number in (self._schedule.history(key)[0] if key in opening else ())
            if start < swaps[number][0] < end
        }

    def _shown(self, rival: str, level: int) -> list[Span]:
        """A rival's counterpart of the evidence: the passages of a description, of this level if it has one."""
        if not (mentions := mentions_in(self._book.swappable, rival, self._span)):
            return []
        own = [(each.level != level, spans) for each, spans in self._asked if each.subject.id == rival]
        start, end = mentions[0]
        around = Span(max(start - _AROUND, self._span.start), min(end + _AROUND, self._span.end))
        return [self._rendered.move(span) for span in (*min(own, default=(True, [around]))[1], mentions[-1])]


def _dicts(spans: Sequence[Span]) -> list[Row]:
    return [span._asdict() for span in spans]
