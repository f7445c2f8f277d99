"""Telling which character a name in the text surely means.

Words that stand together are read as one name. Where a rule cannot be sure, the name means nobody.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from longfic.books.renaming.finding import Finder
from longfic.books.renaming.roster import Person
from longfic.books.renaming.runs import Run, find_runs
from longfic.books.renaming.spellings import Hit
from longfic.books.renaming.words import TITLE_GENDERS, WORD, listed

_RANKS, _MARRIED, _KIN = (listed("titles", key) for key in ("ranks", "married", "kin"))
_NAMING = re.compile(
    r"\b(?:(?:nick|sur)?nam(?:es?|ed)|christened|bapti[sz]ed|alias|known as|short for|for short"
    r"|call(?:s|ed|ing)? (?:him|her|me|you|it|\w+self)|(?:was|is|be|been|being|am|\w+ly|always) called)\b"
)
_SENTENCE_END = re.compile(r"(?<!\bMr)(?<!\bMrs)(?<!\bDr)(?<!\b[A-Z])[.!?]|\n")
_OTHERWISE = re.compile(r",? or,? (?:rather,? )?|,? alias | ?\(")
_SENTENCE_REACH = 300
# A form with this many uses is a habit of the book.
_HABIT = 5

# A word such as "old", a title and the terms.
Form = tuple[str, str, tuple[str, ...]]


class Mention(NamedTuple):
    """A name that stands for one character."""

    run: Run
    id: str


class Resolver:
    """Who is meant by each name of one book, or of a description of its characters."""

    def __init__(self, finder: Finder, text: str, hits: Sequence[Hit]) -> None:
        self._finder, self._roster = finder, finder.roster
        runs = find_runs(text, hits, finder)
        claims: dict[Form, set[str]] = {}
        for person in self._roster.people.values():
            for form in self._listed_forms(person):
                claims.setdefault(form, set()).add(person.id)
        self._listed = {form: next(iter(ids)) if len(ids) == 1 else None for form, ids in claims.items()}
        self._titles: dict[str, set[str]] = {key: set() for key in self._roster.people}
        self._by_surname: set[tuple[str, str]] = set()
        for (_, title, terms), ids in claims.items():
            for key in ids:
                self._titles[key].add(title)
                self._by_surname.update((key, term) for term in terms if len(terms) == 1)
        for run in runs:
            bearers = self._bearers(run) if run.title and len(run.terms) > 1 else []
            if len(bearers) == 1 and _agrees(run.title, bearers[0]):
                self._titles[bearers[0].id].add(run.title)
        self._title_uses: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
        for run in runs:
            if run.title not in _KIN and TITLE_GENDERS.get(run.title) != "female" and not run.is_another:
                self._title_uses[run.terms][run.title] += 1
        self._age_uses = Counter((run.age, run.terms) for run in runs)
        self._families = {run.terms[0] for run in runs if self._shows_relatives(run)}

        alike = {run[2:]: run for run in runs}  # Who is meant does not depend on where a name stands.
        known = {form: self._meant(run) for form, run in alike.items()}
        meant = [known[run[2:]] for run in runs]
        self._form_uses = Counter(run.terms for run, key in zip(runs, meant, strict=True) if key)
        self.characters = self._swappable(runs, meant)
        self.mentions = self._mentions(text, runs, meant)
        self.unsure = Counter(
            f"{run.title} {' '.join(run.terms)}".strip()
            for run, key in zip(runs, meant, strict=True)
            if not (key or run.age or run.plural or run.is_thing or run.is_another or run.is_family or run.is_generic)
        )

    def find(self, text: str, hits: Sequence[Hit]) -> list[Mention]:
        """The mentions in another text."""
        runs = find_runs(text, hits, self._finder)
        return self._mentions(text, runs, [self._meant(run) for run in runs])

    def _listed_forms(self, person: Person) -> Iterable[Form]:
        for form in person.forms:
            runs = find_runs(form, self._finder.find(form), self._finder)
            if len(runs) == 1 and not WORD.search(form, runs[0].end):
                yield runs[0].age, runs[0].title, runs[0].terms

    def _bearers(self, run: Run) -> list[Person]:
        return [each for each in self._roster.bearers[run.terms[0]] if set(run.terms) <= set(each.terms)]

    def _shows_relatives(self, run: Run) -> bool:
        """Whether the run shows that people outside the cast have a character's surname."""
        if len(run.terms) > 1 or run.terms[0] not in self._roster.surnames or run.is_thing:
            return False
        if run.is_family or run.is_another:
            return True
        is_listed = ("", run.title, run.terms) in self._listed
        return not is_listed and not any(self._suits(run.title, each) for each in self._bearers(run))

    def _suits(self, title: str, person: Person) -> bool:
        """Whether the person can have this title with their surname. "Mrs." is as likely their mother's."""
        titles = self._titles[person.id]
        if title in _MARRIED or (title == "Miss" and titles & _MARRIED):
            return title in titles
        return _agrees(title, person)

    def _meant(self, run: Run) -> str | None:
        if run.is_thing or run.is_another or run.is_family or run.is_unsure:
            return None
        bearers = self._bearers(run)
        is_shared = len(bearers) > 1 or (len(run.terms) == 1 and run.terms[0] in self._families)
        if is_shared and (run.plural or (run.is_generic and run.terms[-1] in self._roster.surnames)):
            return None
        if (run.age, run.title, run.terms) in self._listed:
            return self._listed[run.age, run.title, run.terms]
        is_surname = len(run.terms) == 1 and run.terms[0] in self._roster.surnames
        if run.age and is_surname and is_shared and self._sets_apart(run, bearers):
            return None
        if ("", run.title, run.terms) in self._listed:
            return self._listed["", run.title, run.terms]
        owner = self._listed.get(("", run.title, run.terms[:-1]))
        if run.title and owner and run.terms[-1] in self._roster.people[owner].last:
            return owner  # "Mrs. Joe Marsh" is Mrs. Joe.
        if is_surname:
            return self._meant_by_surname(run, bearers, is_shared)
        suited = [each for each in bearers if _agrees(run.title, each)]
        if run.age in ("little", "young") and len(run.terms) == 1:  # A child may be named after Mr. Marsh.
            suited = [each for each in suited if self._goes_by_given_name(each)]
        if run.title in _RANKS and len(run.terms) == 1:
            suited = [each for each in suited if run.title in self._titles[each.id]]
        return suited[0].id if len(suited) == 1 else None

    def _sets_apart(self, run: Run, bearers: list[Person]) -> bool:
        """Whether "old" or "young" may tell a relative from the character, and is not just what the book calls them."""
        if run.age == "little" and run.title:
            return False
        opposite = "old" if run.age == "young" else "young"
        is_habit = self._age_uses[run.age, run.terms] >= _HABIT and not self._age_uses[opposite, run.terms]
        return not is_habit or sum(_agrees(run.title or "Mr", each) for each in bearers) > 1

    def _goes_by_given_name(self, person: Person) -> bool:
        given, last = (sum(self._age_uses["", (term,)] for term in terms) for terms in (person.first, person.last))
        return given * 10 >= last

    def _meant_by_surname(self, run: Run, bearers: list[Person], is_shared: bool) -> str | None:
        if not is_shared:
            return bearers[0].id
        # Without a title, a shared surname means a man.
        suited = [each for each in bearers if self._suits(run.title or "Mr", each)]
        owner = self._listed.get(("", "", run.terms))
        suited = [each for each in suited if each.id == owner] or suited
        if len(suited) != 1 or run.title == "Master":
            return None
        key, titles = suited[0].id, self._titles[suited[0].id]
        if (key, run.terms[0]) in self._by_surname:
            # Where there is a Mr. Marsh, Captain Marsh is his relative.
            is_relative = titles - {""} == {"Mr"} and run.title not in ("", "Mr", *_KIN)
            return None if is_relative else key
        # The cast calls them by a given name, so "Mr. Marsh" may be a father and "Miss Marsh" an aunt.
        own = titles - {"Mr", "Mrs", "Miss"} | {""}
        if run.title:
            return key if run.title in own else None
        uses = self._title_uses[run.terms]
        other_men = sum(count for title, count in uses.items() if title not in own)
        return key if other_men * _HABIT <= uses[""] else None

    def _swappable(self, runs: Sequence[Run], meant: Sequence[str | None]) -> tuple[str, ...]:
        """Those with a mention, unless the book mostly calls them by a name that another bears too."""
        sure = Counter(key for key in meant if key)
        unsure = Counter(
            run.terms[0]
            for run, key in zip(runs, meant, strict=True)
            if not (key or run.title or run.is_thing or run.is_another or run.plural or run.terms[1:])
        )
        doubts = {
            person.id: sum(unsure[term] for term in person.terms if person.forms[0].startswith(term))
            for person in self._roster.people.values()
        }
        return tuple(key for key in self._roster.people if sure[key] > doubts[key])

    def _mentions(self, text: str, runs: Sequence[Run], meant: Sequence[str | None]) -> list[Mention]:
        swappable = set(self.characters)
        mentions = [Mention(run, key) for run, key in zip(runs, meant, strict=True) if key and key in swappable]
        explained = self._explained(text, mentions)
        return [mention for at, mention in enumerate(mentions) if at not in explained]

    def _explained(self, text: str, mentions: Sequence[Mention]) -> set[int]:
        """Where a sentence gives two names of one character ("Margaret, whom we called Peg"), the rarer stays fixed."""
        fixed: set[int] = set()
        latest: dict[str, int] = {}
        for at, (run, key) in enumerate(mentions):
            before, latest[key] = latest.get(key), at
            while before in fixed:
                before = next((each for each in range(before - 1, -1, -1) if mentions[each].id == key), None)
            if before is None:
                continue
            earlier = mentions[before].run
            if run.start - earlier.end > _SENTENCE_REACH or earlier.terms == run.terms:
                continue
            if _SENTENCE_END.search(text, earlier.end, run.start):
                continue
            opening = max((m.end() for m in _SENTENCE_END.finditer(text, earlier.start - 60, earlier.start)), default=0)
            about_names = _NAMING.search(text, max(opening, earlier.start - 60), run.end + 12)
            if about_names or _OTHERWISE.fullmatch(text, earlier.end, run.start):
                fixed.add(before if self._form_uses[earlier.terms] < self._form_uses[run.terms] else at)
        return fixed


def _agrees(title: str, person: Person) -> bool:
    gender = TITLE_GENDERS.get(title, "unknown")
    return "unknown" in (gender, person.gender) or gender == person.gender
