"""How closely any two of a list of people are tied, against chance and against their rivals."""

from collections.abc import Sequence

import numpy as np

from longfic.books.characters.identities import Identity
from longfic.books.characters.revising.trees import Table

_RIVALLED = ("answers", "prompts", "follows", "precedes", "page", "chapter")
_AS_TWO = ("listed", "clause", "speaks next", "addressed by", "spoken of by")


class Ties:
    """Measures of each group's tie to each other one, a row for each group."""

    def __init__(self, groups: Sequence[Identity], people: int, overlap: np.ndarray) -> None:
        self.uses = np.array([one.count for one in groups], float)
        self._people, self._overlap = people, overlap
        genders = np.array([{"female": -1, "unknown": 0, "male": 1}[one.gender] for one in groups])
        self._rivals = ((np.outer(genders, genders) >= 0) & ~overlap)[:, :people]
        self._mutual: Table = {}
        self._directed: Table = {}

    def add(self, name: str, counts: np.ndarray, totals: np.ndarray, both_ways: bool) -> None:
        (self._mutual if both_ways else self._directed)[f"{name} count"] = counts
        (self._mutual if both_ways else self._directed)[name] = counts / (totals[:, None] + 1)

    def add_scenes(self, name: str, counts: np.ndarray, covered: np.ndarray) -> None:
        """`covered` is the share of the book that lies within reach of each group, which chance alone would give."""
        expected = self.uses[:, None] * covered
        self._directed[f"{name} share"] = counts / self.uses[:, None]
        self._directed[name] = (counts - expected) / (self.uses[:, None] - expected + 1)

    def companions(self, most: int) -> set[tuple[int, int]]:
        """Each of the people with the few of their gender to whom they are tied most, the later in the list first."""
        tie = sum(self._directed[name] for name in _RIVALLED) + 3 * self._mutual["renamed"]
        tie = np.where(self._rivals, tie[:, : self._people], 0)[: self._people]
        best = np.argsort(-tie, kind="stable")[:, :most].tolist()
        return {(max(a, b), min(a, b)) for a, row in enumerate(best) for b in row if tie[a, b] > 0}

    def table(self, ours: np.ndarray, theirs: np.ndarray) -> Table:
        table = {name: values[ours, theirs] for name, values in self._mutual.items()}
        for way, a, b in (("", ours, theirs), ("other's ", theirs, ours)):
            table |= {f"{way}{name}": values[a, b] for name, values in self._directed.items()}
            rivals = self._rivals[a] & ~self._overlap[b, : self._people]
            for name in _RIVALLED:
                values = self._directed[name]
                table[f"{way}{name} lead"] = values[a, b] - np.where(rivals, values[a, : self._people], 0).max(1)

        def total(*names: str) -> np.ndarray:
            return np.sum([table[f"{name} count"] + table.get(f"other's {name} count", 0) for name in names], 0)

        # Meeting as two people do, and answering for each other, are weighed by how often the two could have.
        meetings, answers = total(*_AS_TWO), total("answers", "prompts")
        together = table["page share"] * self.uses[ours]
        return table | {
            "meetings": meetings,
            "meetings in a page": meetings / (together + 2),
            "answers in a page": answers / (together + 2),
            "answers over meetings": (answers + 1) / (answers + meetings + 2),
        }
