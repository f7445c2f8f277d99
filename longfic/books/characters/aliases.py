"""Which forms of name belong to one person. Mr. and Mrs. Bennet are two; Lizzy and Miss Elizabeth Bennet are one."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from longfic.books.book import Span
from longfic.books.characters.identities import PLACE_WORDS, Identity
from longfic.books.characters.lexicon import NAME_GENDERS, SHORT_FORMS, TITLE_GENDERS, given_names
from longfic.books.characters.links import (
    SCENE,
    are_apart,
    are_both_narrated,
    clash,
    closeness,
    closest,
    without_namesakes,
)
from longfic.books.characters.names import Form, Usage
from longfic.books.characters.variants import join_variants

_BEFORE_GIVEN_NAME = frozenset({"Sir", "Don", "Doña", "Dame"})
_NOBLE = _BEFORE_GIVEN_NAME | {"Lady", "Lord"}
_RANKS = frozenset({"Captain", "Colonel", "Major", "General", "Admiral", "Dr", "Professor", "Count", "Inspector"})
_OFFICES = frozenset({"Judge", "President", "Senator", "Sheriff", "Constable", "Superintendent"})
_FORMAL = _RANKS | {"Mr", "Mrs", "Miss", "Sir", "Lady", "Lord", "Master"}
_MARRIED = frozenset({"Mrs", "Lady", "Widow"})


def merge_aliases(text: str, names: dict[Form, Usage]) -> list[Identity]:
    """Full names first, since they show which words are given names; then titled names; then bare words."""
    names = _without_run_ons(names)
    ranked = sorted(names, key=lambda form: (-len(names[form].spans), form))
    people = _People(text, names, ranked)
    for form in sorted((form for form in ranked if len(form.words) > 1), key=lambda form: -len(form.words)):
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
        is_slight = identity.count <= 4 and not identity.titles and not identity.signs["speaks"] > 1
        identity.namesake = is_slight and identity in people.passed_over
    join_variants([one for one in people.all if one.forms and one.is_person], text, people.as_last)
    return [identity for identity in people.all if identity.forms]


def _without_run_ons(names: dict[Form, Usage]) -> dict[Form, Usage]:
    """In "at Moscow Levin felt" two names touch. Such a pair is rare, and its first word is nobody's name."""
    kept = dict(names)
    for form, usage in names.items():
        head, tail = Form("", form.words[:1]), Form("", form.words[1:])
        if form.title or len(form.words) != 2 or tail not in names or form.words[0] in given_names():
            continue
        alone = Identity().add({head: names[head]} if head in names else {})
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
        self.passed_over: set[Identity] = set()
        self.by_first: defaultdict[str, list[Identity]] = defaultdict(list)
        self.by_last: defaultdict[str, list[Identity]] = defaultdict(list)
        self.as_first: Counter[str] = Counter()
        self.as_last: Counter[str] = Counter()
        for form in ranked:
            if len(form.words) > 1 and not self._is_place_word(form.words[-1]):
                self.as_first[form.words[0]] += len(names[form].spans)
                self.as_last[form.words[-1]] += len(names[form].spans)
        for form in (form for form in ranked if len(form.words) == 1 and TITLE_GENDERS.get(form.title)):
            word, count = form.words[0], len(names[form].spans)
            # Mrs. Joe and Mr. Herbert have given names.
            is_given = word in given_names() and self.as_first[word] > self.as_last[word]
            if form.title in _RANKS | {"Mr", "Mrs"} and NAME_GENDERS.get(word) != "female" and not is_given:
                self.as_last[word] += count

    def is_given(self, form: Form) -> bool:
        word = form.words[0]
        known = 3 if word in NAME_GENDERS else word in given_names()
        return form.title in _BEFORE_GIVEN_NAME or self.as_first[word] + known > self.as_last[word]

    def add_full_name(self, form: Form) -> None:
        first, last = form.words[0], form.words[-1]
        if len(form.words) > 2 and self._count({"Mr"}, form.words[-2]) > self.as_last[last]:
            last = form.words[-2]  # Josiah Bounderby Esquire.
        # Mrs. John Knightley bears her husband's names.
        husband = self.names.get(Form("Mr", form.words)) or given_names().get(first) == "male"
        if form.title == "Mrs" and (husband or self._alone(Form("", (first,))).gender == "male"):
            self._place(form, _most_mentioned(self.by_last[f"{first} {last}"]), "", f"{first} {last}")
            return
        bearers = [one for one in self.by_first[first] if _fits(form, one)]
        same = [one for one in bearers if one.last == last]
        # Sally Lou is Sally Lou Burford.
        longer = (one for one in bearers if any(each.words[: len(form.words)] == form.words for each in one.forms))
        self._place(form, _most_mentioned(same or longer), first, last)

    def add_given_name(self, form: Form) -> None:
        word, name = form.words[0], self._alone(form, first=form.words[0])
        if form.title == "Mrs" and given_names().get(word) != "female":
            wives = [one for last, ones in self.by_last.items() if last.startswith(f"{word} ") for one in ones]
            self._place(form, _most_mentioned(wives), "", "")
            return
        bearers = [one for one in self.by_first[word] if _fits(form, one) and not self._is_place_word(one.last)]
        bearers = self._without_namesakes(name, bearers)
        if form.title in _NOBLE:
            bearers = [one for one in bearers if form.title in one.titles] or [
                one for one in bearers if not are_apart(self.text, name, one)
            ]
        else:
            # Sir Thomas is seldom plain Thomas: that is more likely his son.
            bearers = [one for one in bearers if not one.usual_titles & _NOBLE] or [
                one for one in bearers if self._count(one.titles & _NOBLE, word) < name.count
            ]
            bearers = [one for one in bearers if 2 * one.count >= max(other.count for other in bearers)]
        self._place(form, closest(name, bearers), word, "")

    def join_short_forms(self) -> None:
        """Join the forms of a given name that the lexicon lists, each to an earlier one of its group."""
        for formal, shorts in SHORT_FORMS.items():
            group = [formal, *shorts]
            for at, word in enumerate(shorts, 1):
                for short in (one for one in self.by_first.get(word, ()) if one.forms):
                    bearers = [
                        one
                        for name in group[:at]
                        for one in self.by_first.get(name, ())
                        if one.forms and one is not short and short.agrees_with(one)
                        if short.last in ("", one.last) or not one.last
                        if not self._count(_NOBLE, name) > one.count / 2
                        if self._may_share_given_name(short, one)
                    ]
                    if full := closest(short, bearers):
                        if short.last and not full.last:
                            self.by_last[short.last].append(full)
                        full.absorb(short)

    def add_surname(self, form: Form) -> None:
        word = form.words[0]
        name = self._alone(form, last=word)
        family = [one for one in self.by_last[word] if one.forms and _fits(form, one)]
        if name.count < 5:
            family = [one for one in family if one not in self.passed_over or one.count > 4]
        if not form.title:
            # A bare surname is nearly always a man's.
            female = name.signs["female"] > 2 * name.signs["male"] + 2
            male = name.signs["male"] > 2 * name.signs["female"] + 2
            family = [one for one in family if (one.gender == "female") == female] or ([] if male else family)
        else:
            family = [one for one in family if self._may_bear(form, one) and not are_apart(self.text, name, one)]
            family = [one for one in family if one.gender == TITLE_GENDERS[form.title]] or family
            # Miss Bennet is the eldest, who is never Miss Jane.
            family = [one for one in family if not self._count({form.title}, one.first)] or family
        self._place(form, closest(name, self._without_namesakes(name, family)), "", word)

    def _may_share_given_name(self, one: Identity, other: Identity) -> bool:
        rarer, commoner = sorted((one, other), key=lambda each: each.count)
        if are_apart(self.text, one, other):
            return False
        if one.last and one.last == other.last:
            return True
        if rarer.last and not self._without_namesakes(commoner, [rarer]):
            return False
        return closeness(one, other, 2 * SCENE) >= 0.5

    def _without_namesakes(self, name: Identity, candidates: list[Identity]) -> list[Identity]:
        kept = without_namesakes(name, candidates, self.as_last)
        self.passed_over.update(one for one in candidates if one not in kept)
        return kept

    def _is_place_word(self, word: str) -> bool:
        return word in PLACE_WORDS and not self._count(("Mr", "Mrs", "Miss"), word)

    def _count(self, titles: Iterable[str], *words: str) -> int:
        return sum(len(self.names[form].spans) for title in titles if (form := Form(title, words)) in self.names)

    def _may_bear(self, form: Form, one: Identity) -> bool:
        """Whether a title and surname can be this member of the family's."""
        usage, title = self.names[form], form.title
        # Mr. John Knightley is so called because Mr. Knightley is his elder.
        if title == "Mr" and self._count({"Mr"}, one.first, one.last) >= max(
            5, self._count({""}, one.first) / 2, len(usage.spans) / 10
        ):
            return False
        if any(each.title == title and len(each.words) > 1 for each in one.forms):
            return True
        # A woman's title needs a woman, and a rank most often has a man.
        if TITLE_GENDERS[title] == "female" and one.gender != "female":
            return False
        if title in _RANKS | _OFFICES and one.gender == "female" and usage.signs["female"] <= usage.signs["male"]:
            return False
        # Young Lucy Harlow, or one who is dead while Mrs. Harlow speaks, is another member of the family.
        is_child = title not in ("Miss", "Master") and one.signs["child"] >= max(1, one.count / 15)
        if is_child or (one.signs["absent"] >= one.count / 4 and usage.tags and not one.signs["speaks"]):
            return False
        given = [each for name, each in one.forms.items() if len(name.words) == 1 and name.words != form.words]
        if title != "Miss" and are_both_narrated(usage, given):
            return False
        if title in one.titles:
            return True
        if title in _MARRIED and Form("Miss", form.words) in self.names and not one.titles:
            # Unless the book says otherwise, a woman with a given name is the Miss of her family.
            sisters = [other for other in self.by_last[one.last] if other.first and other.gender == "female"]
            if len(sisters) < 2 or self._count({"Miss"}, one.last) > 2:
                return False
        titles = one.usual_titles & _FORMAL
        if title not in _FORMAL or not titles:
            return True
        # Inspector Hill is Mr. Hill to some.
        both = titles | {title}
        if "Mr" in both and len(both) == 2 and both & _RANKS:
            titled = [self.names[name] for each in titles if (name := Form(each, form.words)) in self.names]
            return not are_both_narrated(usage, titled) and not clash(self.text, [usage], titled)
        return False

    def _alone(self, form: Form, first: str = "", last: str = "") -> Identity:
        return Identity(first, last).add({form: self.names[form]} if form in self.names else {})

    def _place(self, form: Form, identity: Identity | None, first: str, last: str) -> None:
        if identity is None:
            identity = Identity(first, last)
            self.all.append(identity)
            self.by_first[first].append(identity)
            self.by_last[last].append(identity)
        identity.add({form: self.names[form]})
        self.placed.add(form)


def _fits(form: Form, one: Identity) -> bool:
    gender = TITLE_GENDERS.get(form.title, "unknown")
    return "unknown" in (gender, one.gender) or gender == one.gender


def _most_mentioned(identities: Iterable[Identity]) -> Identity | None:
    return max(identities, key=lambda one: one.count, default=None)
