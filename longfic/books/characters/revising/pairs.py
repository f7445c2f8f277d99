"""The pairs to judge as one person or two, each with its evidence."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from longfic.books.characters.identities import Identity
from longfic.books.characters.revising.company import Company
from longfic.books.characters.revising.likeness import Names, alike_pairs, likeness
from longfic.books.characters.revising.parts import part_of
from longfic.books.characters.revising.profiles import profile
from longfic.books.characters.revising.ties import Ties
from longfic.books.characters.revising.trees import Table, as_table

_COMPANIONS = 4
_BATCH = 200  # Forms. The ties of a batch take memory by its square.


class Pairs(NamedTuple):
    pairs: list[tuple[Identity, Identity]]
    evidence: Table


def forms_and_bearers(people: Sequence[Identity], company: Company, length: int) -> Pairs:
    """Each form of name that is not its bearer's only one, with the bearer's other forms."""
    forms = [(number, form) for number, one in enumerate(people) if len(one.forms) > 1 for form in one.forms]
    pairs, tables = [], []
    for start in range(0, len(forms), _BATCH):
        groups, bearers = list(people), []
        for number, form in forms[start : start + _BATCH]:
            one = people[number]
            groups += [part_of(one, [form]), part_of(one, [each for each in one.forms if each != form])]
            bearers.append({number})
        numbers = [(at, at + 1) for at in range(len(people), len(groups), 2)]
        names, ties = [Names.of(one) for one in groups], company.among(groups, len(people))
        batch = _with_evidence(groups, names, len(people), numbers, bearers, ties, length)
        pairs += batch.pairs
        tables.append(batch.evidence)
    return Pairs(
        pairs, {name: np.concatenate([each[name] for each in tables]) for name in (tables[0] if tables else ())}
    )


def possible_doubles(people: Sequence[Identity], company: Company, length: int) -> Pairs:
    """Those with like names or close ties. The people come the most named first, and a pair has the rarer first."""
    names, ties = [Names.of(one) for one in people], company.among(people, len(people))
    numbers = sorted(alike_pairs(names) | ties.companions(_COMPANIONS))
    return _with_evidence(people, names, len(people), numbers, list(map(set, numbers)), ties, length)


def _with_evidence(
    groups: Sequence[Identity],
    names: Sequence[Names],
    people: int,
    numbers: list[tuple[int, int]],
    concerned: list[set[int]],
    ties: Ties,
    length: int,
) -> Pairs:
    if not numbers:
        return Pairs([], {})
    borne = [[(word, each.gender) for word in each.words] for each in names[:people]]
    rest = Counter(key for keys in borne for key in keys)
    rows = []
    for (a, b), aside in zip(numbers, concerned, strict=True):
        own = [key for number in aside for key in borne[number]]
        rest.subtract(own)
        rows.append(likeness(names[a], names[b], rest))
        rest.update(own)
    ours, theirs = np.array(numbers).T
    profiles = as_table([profile(one, length) for one in groups])
    evidence = as_table(rows) | ties.table(ours, theirs)
    evidence |= {f"is {name}": values[ours] for name, values in profiles.items()}
    evidence |= {f"other is {name}": values[theirs] for name, values in profiles.items()}
    evidence["ratio of uses"] = profiles["uses"][ours] / profiles["uses"][theirs]
    for name in ("narrated", "addressed", "speaks", "first use"):
        evidence[f"difference in {name}"] = profiles[name][ours] - profiles[name][theirs]
    narrated = [(profiles["narrated"] * (profiles["uses"] + 1))[side] for side in (ours, theirs)]
    evidence["both narrated"] = np.minimum(*narrated) / (np.maximum(*narrated) + 3)
    return Pairs([(groups[a], groups[b]) for a, b in numbers], evidence)
