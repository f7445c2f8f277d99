"""How a book's names stand to each other: who answers to which, and which share a clause or a scene."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array, diags_array

from longfic.books.book import Book
from longfic.books.characters.identities import Identity
from longfic.books.characters.revising.ties import Ties
from longfic.books.characters.speech import find_turns

# What may stand between two names in a row. The first that fits counts.
_GAPS = {
    "renamed": re.compile(
        r"[^.!?\n]{0,40}\b(?:call(?:ed|s)?(?: (?:me|him|her)(?:self)?)?|known(?: \w+){0,3} as|alias|n[ée]e|otherwise"
        r"|name(?:d| was| is)?(?: of)?|nicknamed|christened|short for|formerly|now|bec[ao]me|than|really|mean)"
        r"""[ ,_“"‘']+(?:the )?|[,—(\- ]+(?:or(?: rather)?|as|for|that is),? [“"‘']?(?:the )?"""
    ),
    "listed": re.compile(r",? (?:and|nor|or|with) (?:the |little |old |young )?"),
    "apposed": re.compile(r"""[,—(\-_“"‘' ]+(?:the )?"""),
    "clause": re.compile(r"""[^.!?;:,"“”\n]{1,50}"""),
    "sentence": re.compile(r"""[^.!?"“”\n]{1,150}"""),
    "paragraph": re.compile(r"[^\n]{1,300}"),
}
_ADDRESS = re.compile(r"""(?:[,“"‘'!?.—]|\bdear(?:est)?|\bOh)\s*$""")
_STEP = 250  # Characters.
_REACHES = {"line": 1, "page": 5, "chapter": 30}  # In steps.


class Company:
    """Counts for each two forms of name, which add up to those of any two people who bear them."""

    def __init__(self, book: Book, people: Sequence[Identity]) -> None:
        self._genders = np.array([one.gender for one in people for _ in one.forms])
        self._numbers = {form: number for number, form in enumerate(form for one in people for form in one.forms)}
        usages = (each for one in people for each in one.forms.values())
        uses = sorted((*span, number) for number, usage in enumerate(usages) for span in usage.spans)
        self._starts, self._ends, self._forms = (np.array(column) for column in zip(*uses, strict=True))
        self._paragraphs = np.array(book.paragraphs)
        self._at: np.ndarray = np.searchsorted(self._paragraphs[:, 0], self._starts, "right") - 1
        self._turns = np.array([(-1, -1, -1), *(turn[:3] for turn in find_turns(book))])
        self._spoken = self._starts < self._turns[np.searchsorted(self._turns[:, 0], self._starts, "right") - 1, 1]
        self._addressed = self._spoken & np.array([_is_set_off(book.text, *use[:2]) for use in uses])
        self._find_speakers(book.text, [at for one in people for usage in one.forms.values() for at in usage.tags])
        links = (*self._in_speech(), *self._in_a_row(book.text), *self._in_turn())
        size = len(self._numbers)
        self._links = {name: _counts(ours, theirs, (size, size)) for name, ours, theirs in links}
        self._steps = _counts(self._forms, self._starts // _STEP, (size, len(book.text) // _STEP + 1))

    def _find_speakers(self, text: str, tags: list[int]) -> None:
        """For each paragraph, the form of its subject, its speaker and the one it addresses, or -1."""
        owns = np.array([text[end : end + 1] in "'’" for end in self._ends.tolist()])
        # Two spare places at the end stand for the paragraphs before the first and after the last.
        subject, self._hearer = np.full((2, len(self._paragraphs) + 2), -1)
        for chosen, found in (
            (~self._spoken & ~owns, subject),
            (np.isin(self._starts, tags), subject),
            (self._addressed, self._hearer),
        ):
            paragraphs, firsts = np.unique(self._at[chosen], return_index=True)
            found[paragraphs] = self._forms[chosen][firsts]
        talks = np.isin(np.arange(len(subject)), self._turns[1:, 2])
        self._tagged = np.where(talks, subject, -1)
        self._speaker = np.where((self._tagged < 0) & talks & np.roll(talks, 1), np.roll(self._tagged, 2), self._tagged)
        self._subject = np.where(subject < 0, self._speaker, subject)

    def _in_speech(self) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
        """Links between a name in speech and those who speak around it."""
        addressed, speaker, tagged, hearer = self._addressed, self._speaker, self._tagged, self._hearer
        called, at, named = self._forms[addressed], self._at[addressed], self._spoken & ~addressed
        yield "answers", called, self._subject[at + 1]
        yield "prompts", called, speaker[at - 1]
        yield "addressed by", called, speaker[at]
        yield "spoken of by", self._forms[named], tagged[self._at[named]]
        yield "addressed next", hearer, np.roll(hearer, 1)
        yield "addressed again", hearer, np.roll(hearer, 2)
        yield "speaks next", tagged, np.roll(tagged, 1)
        yield "speaks again", tagged, np.roll(tagged, 2)

    def _in_a_row(self, text: str) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
        gaps = zip(self._ends[:-1].tolist(), self._starts[1:].tolist(), strict=True)
        kinds = np.array([next((kind for kind in _GAPS if _GAPS[kind].fullmatch(text, *gap)), "") for gap in gaps], str)
        for kind in _GAPS:
            yield kind, self._forms[:-1][kinds == kind], self._forms[1:][kinds == kind]

    def _in_turn(self) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
        """Links to the next and the last one of a name's gender whom the narrator names. Its own tag is passed over."""
        genders = self._genders[self._forms]
        after = np.where(self._spoken, self._paragraphs[self._at, 1], self._ends)
        before = np.where(self._spoken, self._paragraphs[self._at, 0], self._starts)
        for name, origins, shift in (("follows", after, 0), ("precedes", before, -1)):
            nearest = np.full(len(self._forms), -1)
            for gender, opposite in (("female", "male"), ("male", "female"), ("unknown", "")):
                ours, theirs = genders == gender, ~self._spoken & (genders != opposite)
                at = np.searchsorted(self._starts[theirs], origins[ours]) + shift
                is_near = abs(np.append(self._starts[theirs], 0)[at] - origins[ours]) < 8 * _STEP
                nearest[ours] = np.where(is_near, np.append(self._forms[theirs], -1)[at], -1)
            yield name, self._forms, nearest

    def among(self, groups: Sequence[Identity], people: int) -> Ties:
        """The first `people` of the groups are the book's people, and any others are parts of them."""
        members = np.array([(number, self._numbers[form]) for number, one in enumerate(groups) for form in one.forms])
        holds = _counts(members[:, 0], members[:, 1], (len(groups), len(self._numbers)))
        ties = Ties(groups, people, (holds @ holds.T).toarray() > 0)
        for name, links in self._links.items():
            both_ways = name in _GAPS or name.endswith(("next", "again"))
            ours = holds @ (links + links.T if both_ways else links)
            ties.add(name, (ours @ holds.T).toarray(), ties.uses if name in _GAPS else ours.sum(1), both_ways)
        steps = holds @ self._steps
        for name, reach in _REACHES.items():
            size = steps.shape[1]
            offsets = range(-min(reach, size - 1), min(reach, size - 1) + 1)
            around = (steps @ diags_array([1.0] * len(offsets), offsets=offsets, shape=(size, size))) > 0
            ties.add_scenes(name, (steps @ around.T).toarray(), around.sum(1) / size)
        return ties


def _is_set_off(text: str, start: int, end: int) -> bool:
    return text[end : end + 1] in ",.?!;—-" and _ADDRESS.search(text[max(start - 9, 0) : start]) is not None


def _counts(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    """How often each pair occurs. -1 stands for nobody."""
    known = (rows >= 0) & (columns >= 0)
    return csr_array((np.ones(known.sum()), (rows[known], columns[known])), shape=shape)
