"""The evidence for and against two names being one person's."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence

from longfic.books.characters.identities import Identity
from longfic.books.characters.names import Usage

SCENE = 1000  # Characters.
_PEERS = frozenset({"Lord", "Lady"})  # A full name with their surname is as likely an ancestor's.
_ROYAL = frozenset({"Prince", "Princess", "King", "Queen"})
_SENTENCE_BREAK = re.compile(r"""[.!?;"“”‘\n]|\s'|,['’]""")


def are_apart(text: str, one: Identity, other: Identity) -> bool:
    """Whether one's names clash with the other's short ones. A full name often stands beside its own short form."""
    ours = {form.words for form in one.forms}
    theirs = [usage for form, usage in other.forms.items() if len(form.words) == 1 and form.words not in ours]
    return clash(text, list(one.forms.values()), theirs)


def clash(text: str, ours: Sequence[Usage], theirs: Sequence[Usage]) -> bool:
    """Two names are two people if they share sentences, or speech tags in a scene."""
    seldom, often = sorted((sorted(at for usage in side for at in usage.tags) for side in (ours, theirs)), key=len)
    return _near(seldom, often, SCENE) >= max(2, len(seldom) / 5) or share_sentences(text, ours, theirs, 1 / 30)


def share_sentences(text: str, ours: Sequence[Usage], theirs: Sequence[Usage], share: float) -> bool:
    """Whether that share of the rarer name's mentions, and at least two, have the other in their sentence."""
    fewer, more = sorted((sorted(span for usage in side for span in usage.spans) for side in (ours, theirs)), key=len)
    shared = 0
    for span in fewer:
        at = bisect_left(more, span)
        gaps = (sorted((*span, *other))[1:3] for other in more[max(at - 1, 0) : at + 1])
        shared += any(end - start < 120 and not _SENTENCE_BREAK.search(text, start, end) for start, end in gaps)
    return shared >= max(2, share * len(fewer))


def are_both_narrated(usage: Usage, others: Sequence[Usage]) -> bool:
    """Whether the narrator uses both names. A narrator mostly keeps to one for a person, whatever speakers say."""
    ours, theirs = (
        sum(each.signs["narrated"] for each in side if each.signs["narrated"] >= len(each.spans) / 3)
        for side in ([usage], others)
    )
    return min(ours, theirs) >= max(3, max(ours, theirs) / 6)


def closeness(one: Identity, other: Identity, reach: int = SCENE) -> float:
    """The share of the rarer name's mentions that have the other name within reach."""
    fewer, more = sorted(([span.start for span in each.spans] for each in (one, other)), key=len)
    return _near(fewer, more, reach) / len(fewer)


def closest(name: Identity, candidates: Sequence[Identity]) -> Identity | None:
    """The candidate who is most often the nearest one named."""
    if len(candidates) < 2:
        return next(iter(candidates), None)
    starts = sorted((span.start, number) for number, one in enumerate(candidates) for span in one.spans)
    votes: Counter[int] = Counter()
    for start, _ in name.spans:
        at = bisect_left(starts, (start, 0))
        votes[min((abs(other - start), number) for other, number in starts[max(at - 1, 0) : at + 1])[1]] += 1
    return candidates[votes.most_common(1)[0][0]]


def without_namesakes(name: Identity, candidates: Sequence[Identity], kin: Counter[str]) -> list[Identity]:
    """The candidates who may own an often used name. One who is named in passing needs evidence: Adam Smith has none.

    `kin` counts the uses of each surname.
    """
    passing = [one for one in candidates if one.first and one.last and not _is_present(name, one, kin)]
    # A book often gives a full name just once, as it brings the person in.
    opening = [one for one in passing if _brings_in(_in_full(one), name) and not name.titles & _PEERS]
    return [one for one in candidates if one not in passing or opening == [one]]


def _is_present(name: Identity, one: Identity, kin: Counter[str]) -> bool:
    """Whether more than a shared word ties the bearer of a full name to the often used one."""
    full = _in_full(one)
    if name.last and name.count >= 20 and one.count == 1 and one.titles == {"Miss"}:  # As likely her sister.
        return False
    if name.count < max(5, 4 * full.count) or one.titles & name.titles or full.signs["introduced"]:
        return True
    if _is_absent(full) or (name.titles & _PEERS and one.count == full.count and not one.titles):
        return False
    if name.titles & _ROYAL and name.count >= 10 * full.count:  # Princess Mary is not just any Mary.
        return False
    if name.first and kin[one.last] >= 3 * full.count:  # Tom, in a book about the Gradgrinds.
        return name.count >= 15 or closeness(name, one, 5 * SCENE) > 0
    if full.count >= 3 or one.titles or any(full.signs[sign] for sign in ("speaks", "acts", "addressed")):
        return closeness(name, one, 3 * SCENE) > 0
    return one.count >= full.count + 2 and closeness(name, one) >= 0.5


def _in_full(one: Identity) -> Identity:
    """Someone's names of several words, or all of them if they have none."""
    return Identity().add({form: usage for form, usage in one.forms.items() if len(form.words) > 1} or one.forms)


def _is_absent(one: Identity) -> bool:
    return 2 * one.signs["absent"] >= one.count


def _brings_in(one: Identity, name: Identity) -> bool:
    first, spans = one.spans[0].start, name.spans
    before = bisect_left(spans, (first, 0))
    return not _is_absent(one) and before <= min(3, len(spans) // 5) and spans[before].start - first < 5 * SCENE


def _near(ours: list[int], theirs: list[int], reach: int) -> int:
    """How many of our offsets have one of theirs, which are in order, within reach."""
    return sum(bisect_left(theirs, at - reach) < bisect_left(theirs, at + reach) for at in ours)
