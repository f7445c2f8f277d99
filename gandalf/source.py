"""A book with its cast, and the work on it that several configs share."""

from functools import cached_property, lru_cache
from pathlib import Path

from gandalf.check import fatal_problems, missing_evidence
from gandalf.descriptions import Description, describe
from gandalf.evidence import Evidence
from longfic.books.characters.casts import read_cast
from longfic.books.renaming.finding import Finder
from longfic.books.renaming.renamed import Renamed, rename_found
from longfic.books.renaming.roster import Roster
from longfic.books.selection import Chosen, cast_of
from longfic.data.parts import Row
from longfic.errors import LongficError
from longfic.models.tokens import EstimatedTokens

# The seed, the value of the option `gender`, and the user's list of names.
Renaming = tuple[int, str, Path | None]


class Source:
    """Each piece is worked out when a config first needs it."""

    def __init__(self, chosen: Chosen) -> None:
        self.chosen, self.cast, self.book = chosen, read_cast(cast_of(chosen)), chosen.read()

    @cached_property
    def evidence(self) -> Evidence:
        """A cast that would give a wrong question is refused."""
        evidence = Evidence(self.cast, self.book.text)
        if problems := [*fatal_problems(self.cast), *missing_evidence(evidence)]:
            more = f" `longfic gandalf check` lists {len(problems) - 1} more." if problems[1:] else ""
            raise LongficError(f"{self.chosen.cast}: {problems[0]}.{more}")
        return evidence

    @cached_property
    def descriptions(self) -> list[Description]:
        return describe(self.evidence)

    @cached_property
    def finder(self) -> Finder:
        return Finder(Roster(self.cast), self.book.text)

    def renamed(self, renaming: Renaming) -> Renamed:
        return rename_found(self.book, self.cast, self.finder, *renaming)

    def columns(self, texts: str, text: str) -> Row:
        """The columns that all the questions on one text share."""
        return {
            "book_id": self.chosen.id,
            "label_source": self.cast.label_source,
            "well_known": self.chosen.is_well_known,
            "book_tokens": EstimatedTokens().count(text),
            "texts": texts,
        }


def open_source(chosen: Chosen) -> Source:
    """A book's parts are built one after another, so the last source is kept until its files change."""
    return _last_source(chosen, *chosen.fingerprint())


@lru_cache(maxsize=1)
def _last_source(chosen: Chosen, *_: str) -> Source:
    return Source(chosen)
