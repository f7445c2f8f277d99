"""A person or thing as the forms of name gathered for it so far, and what those forms show."""

from collections import Counter
from dataclasses import dataclass, field

from longfic.books.book import Span
from longfic.books.characters.lexicon import NAME_GENDERS, TITLE_GENDERS, given_names, words
from longfic.books.characters.names import Form, Usage

PLACE_WORDS, CALENDAR = words("words", "places"), words("words", "calendar")
_REAL_PLACES = words("places", "real")


@dataclass(eq=False)
class Identity:
    first: str = ""
    last: str = ""
    forms: dict[Form, Usage] = field(default_factory=dict)
    signs: Counter[str] = field(default_factory=Counter)
    count: int = 0
    plural: bool = False  # The Bennets.
    namesake: bool = False  # Named in passing, with a word of a character's name: Adam Smith.
    other_first: list[str] = field(default_factory=list)  # Pet names and other spellings.
    other_last: list[str] = field(default_factory=list)

    def add(self, forms: dict[Form, Usage]) -> "Identity":
        self.forms |= forms
        for usage in forms.values():
            self.signs.update(usage.signs)
            self.count += len(usage.spans)
        return self

    def absorb(self, part: "Identity") -> None:
        """Take over the forms of one who turns out to be the same person under another given name."""
        if part.called:
            if not self.first and not self.titles and len(self.forms) == 1:
                self.first, self.last = self.last, ""
            self.other_first += part.called
        if part.first and not self.last:
            self.last = part.last
        self.add(part.forms)
        part.forms = {}

    def agrees_with(self, other: "Identity") -> bool:
        return {self.gender, other.gender} != {"female", "male"}

    @property
    def spans(self) -> list[Span]:
        return sorted(span for usage in self.forms.values() for span in usage.spans)

    @property
    def called(self) -> list[str]:
        """Its given name and pet names, or the one bare word that it goes by."""
        if self.first:
            return [self.first, *self.other_first]
        return [] if self.titles else [self.last]

    @property
    def titles(self) -> set[str]:
        return {form.title for form in self.forms} - {""}

    @property
    def usual_titles(self) -> set[str]:
        """Its titles, without one that an often named person is given once, perhaps in jest."""
        uses: Counter[str] = Counter()
        for form, usage in self.forms.items():
            uses[form.title] += len(usage.spans)
        return {title for title, count in uses.items() if title and (count > 1 or self.count < 20)}

    @property
    def gender(self) -> str:
        votes: Counter[str] = Counter()
        for form, usage in self.forms.items():
            lone = form.words[0] if len(form.words) == 1 else ""
            votes[TITLE_GENDERS.get(form.title or lone, "unknown")] += len(usage.spans)
        if votes["female"] != votes["male"]:
            return "female" if votes["female"] > votes["male"] else "male"
        known, weight = given_names().get(self.first), 6 if self.first in NAME_GENDERS else 4
        female, male = (self.signs[gender] + weight * (known == gender) for gender in ("female", "male"))
        female += 2 * (not known and self.first.endswith(("a", "ine", "ette", "een")))
        return "female" if female > 1.5 * male else "male" if male > 1.5 * female else "unknown"

    @property
    def is_person(self) -> bool:
        signs, word = self.signs, self.first or self.last
        if self.plural or self.namesake or (self.last in PLACE_WORDS and not self.titles and not signs["speaks"]):
            return False
        if self.titles:
            return True
        if word == "St" or word in CALENDAR or word in TITLE_GENDERS or word in _REAL_PLACES:
            return signs["speaks"] >= max(2, self.count / 20)
        if signs["article"] > self.count / 2:
            return signs["speaks"] >= max(1, self.count / 25)
        human = 3 * signs["speaks"] + signs["acts"] + signs["addressed"] / 2 + 2 * signs["introduced"]
        if word in given_names():
            human += 3 if self.first else 2
        if signs["place"] + signs["article"] <= self.count / 8 and signs["ordinary"] < self.count:
            human += signs["does"] + signs["owns"] / 2 + signs["addressed"] / 2
            is_bare = not signs["article"] and signs["direction"] <= self.count / 3
            if is_bare and self.count > 1:
                human += 2 if self.first and self.last else 1
        return human >= max(2, self.count / 15, signs["place"])
