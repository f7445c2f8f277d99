"""Which forms of name belong to one person. Mr. and Mrs. Bennet are two; Lizzy and Miss Elizabeth Bennet are one."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from longfic.books.book import Span
from longfic.books.characters.lexicon import NAME_GENDERS, SHORT_FORMS, TITLE_GENDERS, words
from longfic.books.characters.names import Form, Usage

_PLACES, _CALENDAR = words("words", "places"), words("words", "calendar")
_BEFORE_GIVEN_NAME = frozenset({"Sir", "Don", "Doña", "Dame"})
_NOBLE = _BEFORE_GIVEN_NAME | {"Lady", "Lord"}
_RANKS = frozenset({"Captain", "Colonel", "Major", "General", "Admiral", "Dr", "Professor", "Count", "Inspector"})
_SCENE = 1000  # Characters.
_SENTENCE_BREAK = re.compile(r"""[.!?;"“”‘\n]|\s'|,['’]""")


@dataclass(eq=False)
class Identity:
    first: str = ""
    last: str = ""
    forms: dict[Form, Usage] = field(default_factory=dict)
    signs: Counter[str] = field(default_factory=Counter)
    count: int = 0
    plural: bool = False  # The Bennets.

    def add(self, forms: dict[Form, Usage]) -> None:
        self.forms |= forms
        for usage in forms.values():
            self.signs.update(usage.signs)
            self.count += len(usage.spans)

    @property
    def titles(self) -> set[str]:
        return {form.title for form in self.forms} - {""}

    @property
    def gender(self) -> str:
        votes: Counter[str] = Counter()
        for form, usage in self.forms.items():
            lone = form.words[0] if len(form.words) == 1 else ""
            votes[TITLE_GENDERS.get(form.title or lone, "unknown")] += len(usage.spans)
        if votes["female"] != votes["male"]:
            return "female" if votes["female"] > votes["male"] else "male"
        known = NAME_GENDERS.get(self.first)
        female, male = (self.signs[gender] + 6 * (known == gender) for gender in ("female", "male"))
        female += 2 * (not known and self.first.endswith(("a", "ine", "ette", "een")))
        return "female" if female > 1.5 * male else "male" if male > 1.5 * female else "unknown"

    @property
    def is_person(self) -> bool:
        signs = self.signs
        if self.last in _PLACES and not self.titles and not signs["speaks"]:
            return False
        if self.plural:
            return False
        if self.titles:
            return True
        if (self.first or self.last) in _CALENDAR or (self.first or self.last) in TITLE_GENDERS:
            return signs["speaks"] >= max(2, self.count / 20)
        human = 3 * signs["speaks"] + signs["acts"] + signs["addressed"] / 2 + 3 * (self.first in NAME_GENDERS)
        if signs["article"] > self.count / 2:
            return signs["speaks"] >= max(1, self.count / 25)
        return human >= max(2, self.count / 15, signs["place"])


def merge_aliases(text: str, names: dict[Form, Usage]) -> list[Identity]:
    """Full names first, since they show which words are given names; then titled names; then bare words."""
    names = _without_run_ons(names)
    ranked = sorted(names, key=lambda form: (-len(names[form].spans), form))
    people = _People(text, names, ranked)
    for form in ranked:
        if len(form.words) > 1:
            people.add_full_name(form)
    singles = [form for form in ranked if len(form.words) == 1]
    given = [form for form in singles if people.is_given(form)]
    for form in sorted(given, key=lambda form: bool(form.title)):
        people.add_given_name(form)
    people.join_short_forms()
    for form in sorted((form for form in singles if form not in people.placed), key=lambda form: not form.title):
        people.add_surname(form)
    for identity in people.all:
        family = identity.last.removesuffix("s")
        identity.plural = family != identity.last and people.as_last[family] > 1 and not identity.signs["speaks"] > 2
    return [identity for identity in people.all if identity.forms]


def _without_run_ons(names: dict[Form, Usage]) -> dict[Form, Usage]:
    """In "at Moscow Levin felt" two names touch. Such a pair is rare, and its first word is nobody's name."""
    kept = dict(names)
    for form, usage in names.items():
        head, tail = Form("", form.words[:1]), Form("", form.words[1:])
        if form.title or len(form.words) != 2 or tail not in names or form.words[0] in NAME_GENDERS:
            continue
        alone = Identity()
        alone.add({head: names[head]} if head in names else {})
        if len(names[tail].spans) >= 20 * len(usage.spans) and alone.count and not alone.is_person:
            spans = [*kept[tail].spans, *(Span(end - len(form.words[1]), end) for _, end in usage.spans)]
            kept[tail] = replace(kept[tail], spans=sorted(spans))
            del kept[form]
    return kept


class _People:
    def __init__(self, text: str, names: dict[Form, Usage], ranked: list[Form]) -> None:
        self.text = text
        self.names = names
        self.all: list[Identity] = []
        self.placed: set[Form] = set()
        self.by_first: defaultdict[str, list[Identity]] = defaultdict(list)
        self.by_last: defaultdict[str, list[Identity]] = defaultdict(list)
        self.as_first: Counter[str] = Counter()
        self.as_last: Counter[str] = Counter()
        for form in ranked:
            count = len(names[form].spans)
            if len(form.words) > 1 and form.words[-1] not in _PLACES:
                self.as_first[form.words[0]] += count
                self.as_last[form.words[-1]] += count
            elif len(form.words) == 1 and form.title in ("Mr", "Mrs") and NAME_GENDERS.get(form.words[0]) != "female":
                self.as_last[form.words[0]] += count

    def is_given(self, form: Form) -> bool:
        word = form.words[0]
        return form.title in _BEFORE_GIVEN_NAME or self.as_first[word] + 3 * (word in NAME_GENDERS) > self.as_last[word]

    def add_full_name(self, form: Form) -> None:
        first, last = form.words[0], form.words[-1]
        # Mrs. John Knightley bears her husband's names.
        husband = self.names.get(Form("Mr", form.words)) or NAME_GENDERS.get(first) == "male"
        if form.title == "Mrs" and (husband or self._alone(Form("", (first,))).gender == "male"):
            self._place(form, None, "", f"{first} {last}")
            return
        same = [one for one in self.by_first[first] if one.last == last and self._fits(form, one)]
        self._place(form, _most_mentioned(same), first, last)

    def add_given_name(self, form: Form) -> None:
        word = form.words[0]
        if form.title == "Mrs" and NAME_GENDERS.get(word) != "female":
            wives = [one for last, ones in self.by_last.items() if last.startswith(f"{word} ") for one in ones]
            self._place(form, _most_mentioned(wives), "", "")
            return
        bearers = [one for one in self.by_first[word] if self._fits(form, one) and one.last not in _PLACES]
        if form.title in _NOBLE:
            bearers = [one for one in bearers if form.title in one.titles] or [
                one for one in bearers if not self._clash(form, one)
            ]
        else:
            # Sir Thomas is seldom plain Thomas: that is more likely his son.
            count = len(self.names[form].spans)
            bearers = [one for one in bearers if not one.titles & _NOBLE] or [
                one for one in bearers if self._count(one.titles & _NOBLE, word) < count
            ]
            bearers = [one for one in bearers if 2 * one.count >= max(other.count for other in bearers)]
        self._place(form, self._closest(form, bearers), word, "")

    def join_short_forms(self) -> None:
        for name, shorts in SHORT_FORMS.items():
            for short in (one for word in shorts for one in self.by_first.get(word, ()) if one.forms):
                bearers = [
                    one
                    for one in self.by_first.get(name, ())
                    if one.forms and (short.last in ("", one.last) or not one.last)
                    if not self._count(_NOBLE, name) > one.count / 2
                    if not any(self._clash(form, one) for form in short.forms)
                ]
                if full := self._closest(next(iter(short.forms)), bearers):
                    if short.last and not full.last:
                        full.last = short.last
                        self.by_last[full.last].append(full)
                    full.add(short.forms)
                    short.forms = {}

    def add_surname(self, form: Form) -> None:
        word = form.words[0]
        family = [one for one in self.by_last[word] if one.forms and self._fits(form, one)]
        if not form.title:
            # A bare surname is nearly always a man's.
            alone = self._alone(form).signs
            female = alone["female"] > 2 * alone["male"] + 2
            family = [one for one in family if (one.gender == "female") == female] or family
        else:
            family = [one for one in family if self._may_bear(form, one) and not self._clash(form, one)]
            gender = TITLE_GENDERS[form.title]
            family = [one for one in family if one.gender == gender] or family
            # Miss Bennet is the eldest, who is never Miss Jane.
            family = [one for one in family if not self._count({form.title}, one.first)] or family
        self._place(form, self._closest(form, family), "", word)

    def _count(self, titles: Iterable[str], *words: str) -> int:
        return sum(len(self.names[form].spans) for title in titles if (form := Form(title, words)) in self.names)

    def _may_bear(self, form: Form, one: Identity) -> bool:
        # Mr. John Knightley is so called because Mr. Knightley is his elder.
        if form.title == "Mr" and self._count({"Mr"}, one.first, one.last) >= max(5, self._count({""}, one.first) / 2):
            return False
        if form.title in one.titles:
            return True
        if form.title in ("Mrs", "Lady") and (Form("Miss", form.words) in self.names and not one.titles):
            # Unless the book says otherwise, a woman with a given name is the Miss of her family.
            sisters = [other for other in self.by_last[one.last] if other.first and other.gender == "female"]
            if len(sisters) < 2 or len(self.names[Form("Miss", form.words)].spans) > 2:
                return False
        formal = {"Mr", "Mrs", "Miss", "Sir", "Lady", "Lord", "Master"} | _RANKS
        return form.title not in formal or not one.titles & formal

    def _alone(self, form: Form) -> Identity:
        identity = Identity()
        identity.add({form: self.names[form]} if form in self.names else {})
        return identity

    def _fits(self, form: Form, one: Identity) -> bool:
        gender = TITLE_GENDERS.get(form.title, "unknown")
        return "unknown" in (gender, one.gender) or gender == one.gender

    def _clash(self, form: Form, one: Identity) -> bool:
        """Two names are two people if they share sentences, or speech tags in a scene."""
        ours = self.names[form]
        others = [usage for other, usage in one.forms.items() if len(other.words) == 1 and other.words != form.words]
        fewer, more = sorted((ours.spans, sorted(span for usage in others for span in usage.spans)), key=len)
        shared = 0
        for span in fewer:
            at = bisect_left(more, span)
            gaps = (sorted((*span, *other))[1:3] for other in more[max(at - 1, 0) : at + 1])
            shared += any(
                end - start < 120 and not _SENTENCE_BREAK.search(self.text, start, end) for start, end in gaps
            )
        seldom, often = sorted((ours.tags, sorted(at for usage in others for at in usage.tags)), key=len)
        return shared >= max(2, len(fewer) / 30) or _near(seldom, often, _SCENE) >= max(2, len(seldom) / 5)

    def _closest(self, form: Form, candidates: list[Identity]) -> Identity | None:
        """The candidate who is most often the nearest one named."""
        if len(candidates) < 2:
            return next(iter(candidates), None)
        starts = sorted(
            (span.start, number)
            for number, one in enumerate(candidates)
            for usage in one.forms.values()
            for span in usage.spans
        )
        votes: Counter[int] = Counter()
        for start, _ in self.names[form].spans:
            at = bisect_left(starts, (start, 0))
            votes[min((abs(other - start), number) for other, number in starts[max(at - 1, 0) : at + 1])[1]] += 1
        return candidates[votes.most_common(1)[0][0]]

    def _place(self, form: Form, identity: Identity | None, first: str, last: str) -> None:
        if identity is None:
            identity = Identity(first, last)
            self.all.append(identity)
            self.by_first[first].append(identity)
            self.by_last[last].append(identity)
        identity.add({form: self.names[form]})
        self.placed.add(form)


def _most_mentioned(identities: Iterable[Identity]) -> Identity | None:
    return max(identities, key=lambda one: one.count, default=None)


def _near(ours: list[int], theirs: list[int], reach: int) -> int:
    """How many of our offsets have one of theirs, which are in order, within reach."""
    return sum(bisect_left(theirs, at - reach) < bisect_left(theirs, at + reach) for at in ours)
