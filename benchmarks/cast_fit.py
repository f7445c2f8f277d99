"""Fit the trees that revise a drafted cast, on the shipped casts of the well-known novels and the tuning half.

python benchmarks/cast_fit.py
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from cast_drafts import bearers, forms, half, is_same_place, words
from sklearn.ensemble import HistGradientBoostingClassifier

from longfic.books.book import Book
from longfic.books.catalog import CASTS, catalog
from longfic.books.characters.casts import Cast, read_cast
from longfic.books.characters.entities import find_identities, spellings
from longfic.books.characters.identities import Identity
from longfic.books.characters.names import Form, Usage
from longfic.books.characters.places import place_name, possible_name
from longfic.books.characters.revising.company import Company
from longfic.books.characters.revising.likeness import PET_FORM, Names, closeness
from longfic.books.characters.revising.pairs import Pairs, forms_and_bearers, possible_doubles
from longfic.books.characters.revising.revision import COMPARED, FITTED, MINOR, Judges, parted, ranked, with_joins
from longfic.books.characters.revising.things import Familiar, contexts, sample, thing_table, words_of
from longfic.books.characters.revising.trees import Table, Trees
from longfic.books.reading.opening import read_book

OUTSIDER = "not in the cast"
FAMILIAR = 4  # So many novels have a familiar word.
COMMON = 40  # So many names have a context that counts.
# More of these can only make one person likelier, or only less likely. That keeps the trees from fitting chance.
FOR = (
    "answers, prompts, follows, precedes, page, chapter, renamed, speaks again, addressed again, answers in a page, "
    "answers over meetings, given names agree, surnames agree, all agree, any agree, within the other, same gender, "
    "same given name, same surname, same title, office is title, short for given name, long for given name, "
    "short for surname, listed nickname, same sound, given names alike, makes a full name"
).split(", ")
AGAINST = (
    "listed, clause, speaks next, addressed by, spoken of by, addressed next, meetings, meetings in a page, "
    "both narrated"
).split(", ")
# The evidence, and for each row whether it is so. None is a row that the cast does not settle.
Examples = tuple[Table, Sequence[bool | None]]


class Novel:
    """A book's names as the rules group them, and whose they are by its cast."""

    def __init__(self, book: Book, identities: list[Identity], cast: Cast) -> None:
        self.book, self.identities, self.cast = book, identities, cast
        self.people = ranked(one for one in identities if one.is_person)[:COMPARED]
        self.things = [one for one in identities if not one.is_person]
        self.owners = {form: self._owner(form, usage) for one in identities for form, usage in one.forms.items()}
        self.words = {(word, one.is_person) for one in identities for word in words_of(one)}

    @cached_property
    def company(self) -> Company:
        return Company(self.book, self.people)

    def _owner(self, form: Form, usage: Usage) -> str | None:
        written = spellings(self.book.text, usage.spans).most_common(1)[0][0]
        found = bearers(written, self.cast)
        if not found:  # It may yet be a fuller name than the cast gives.
            is_fuller = any(
                each.terms and set(form.words) & set(each.first or form.words) and set(form.words) & set(each.last)
                for each in self.cast.characters.values()
            )
            return None if is_fuller and len(form.words) > 1 else OUTSIDER
        person = found[0]
        if form.title and not set(form.words) & set(person.first) and words(written) not in map(words, forms(person)):
            # A title that the cast does not give them may be that of a relative whom it leaves out.
            if {form.title, *(word for each in forms(person) for word in words(each))} >= {"Miss", "Mrs"}:
                return OUTSIDER if len(usage.spans) < 10 else None
            if len(usage.spans) < 3:
                return None
        return person.id if len(found) == 1 else None

    def whose(self, one: Identity) -> str | None:
        votes: Counter[str] = Counter()
        for form, usage in one.forms.items():
            if owner := self.owners[form]:
                votes[owner] += len(usage.spans)
        return next((owner for owner, count in votes.items() if count >= 0.75 * votes.total()), None)

    def are_one(self, one: Identity, other: Identity) -> bool | None:
        owners = {self.whose(one), self.whose(other)}
        if None in owners or owners == {OUTSIDER}:
            return None
        for outsider, member in ((one, other), (other, one)):
            if self.whose(outsider) == OUTSIDER and _may_be_overlooked(outsider, member):
                return None
        return len(owners) == 1

    def thing_examples(self, familiar: Familiar) -> tuple[Examples, Examples]:
        """For the judges of people and of places. The novel's own words are taken out of the familiar ones."""
        rest = {
            word: [count - ((word, kind) in self.words) for kind, count in enumerate(familiar.words[word])]
            for word in familiar.words.keys() & {word for word, _ in self.words}
        }
        others = familiar._replace(words={word: books for word, books in rest.items() if sum(books) >= FAMILIAR})
        # Seldom named people are examples too, as few of the things are people.
        minor = [one for one in self.identities if one.is_person and one.count <= MINOR]
        table = thing_table([*self.things, *minor], self.identities, self.book.text, others)
        found = {OUTSIDER, None, *(self.whose(one) for one in self.identities if one.is_person)}
        people = [self.whose(one) not in found for one in self.things]
        people += (self.whose(one) not in (OUTSIDER, None) for one in minor)
        return (table, people), (table, [*map(self.is_place, self.things), *(None for _ in minor)])

    def is_place(self, one: Identity) -> bool | None:
        form = possible_name(one)
        return any(is_same_place(" ".join(form.words), each) for each in self.cast.places) if form else None

    def kinds(self) -> Iterator[tuple[Identity, int]]:
        """Its characters without a title as 0, its invented places as 1, and its other things as 2."""
        for one in self.identities:
            if not one.titles and self.whose(one) not in (OUTSIDER, None):
                yield one, 0
            elif not one.is_person:
                yield one, 1 if self.is_place(one) or place_name(one) else 2

    def form_examples(self) -> Examples:
        """A single word that the cast lacks is as likely a spelling that it overlooked as another's name."""
        pairs, table = forms_and_bearers(self.people, self.company, len(self.book.text))
        return table, [self._is_own(*pair) for pair in pairs]

    def _is_own(self, part: Identity, rest: Identity) -> bool | None:
        if self.whose(part) == self.whose(rest) == OUTSIDER:  # Else the trees would learn to part every minor person.
            return True
        return None if self._is_stray_word(part) or self._is_stray_word(rest) else self.are_one(part, rest)

    def _is_stray_word(self, one: Identity) -> bool:
        return self.whose(one) == OUTSIDER and all(len(form.words) == 1 and not form.title for form in one.forms)

    def double_examples(self, own_form: Trees) -> list[Examples]:
        """The pairs as drafting first meets them, and those that the right joins then make."""
        length = len(self.book.text)
        people = parted(self.people, self.company, length, own_form)[0]
        first = possible_doubles(people, self.company, length)
        later = with_joins(people, (pair for pair in first.pairs if self.are_one(*pair)))
        second = possible_doubles(later, self.company, length)
        return [self._labelled(first, set(people)), self._labelled(second, set(later) - set(people))]

    def _labelled(self, pairs: Pairs, new: set[Identity]) -> Examples:
        return pairs.evidence, [self.are_one(*pair) if new & set(pair) else None for pair in pairs.pairs]


def _may_be_overlooked(outsider: Identity, member: Identity) -> bool:
    """Casts list few bare titles and not every spelling or pet name, and they leave out nobody who is often named."""
    own = Names.of(outsider).words - words_of(member)
    is_variant = bool(own) and all(any(closeness(word, each) >= PET_FORM for each in words_of(member)) for word in own)
    is_office = bool(Names.of(outsider).offices & member.titles)
    return is_variant or is_office or outsider.count >= 30


def fit(examples: Iterable[Examples], rounds: int, leaves: int) -> Trees:
    tables, answers = zip(*(each for each in examples if each[0]), strict=True)
    features, labels = list(tables[0]), np.array([label for each in answers for label in each], float)
    known = ~np.isnan(labels)
    values = np.column_stack([np.concatenate([table[name] for table in tables])[known] for name in features])
    model = HistGradientBoostingClassifier(
        learning_rate=0.06,
        max_iter=rounds,
        max_leaf_nodes=leaves,
        l2_regularization=5,
        max_features=0.2,
        max_bins=31,
        monotonic_cst=[_direction(name) for name in features],
        early_stopping=False,
        random_state=0,
    ).fit(values, labels[known])
    print(f"{known.sum():,} examples, {labels[known].sum():,.0f} of them true")
    trees = [_nested(tree.nodes, 0) for (tree,) in model._predictors]
    return Trees(features, round(model._baseline_prediction.item(), 3), trees)


def _direction(feature: str) -> int:
    kind = feature.removeprefix("other's ").removesuffix(" lead").removesuffix(" count").removesuffix(" share")
    return (kind in FOR) - (kind in AGAINST)


def _nested(nodes: np.ndarray, at: int) -> Any:
    node = nodes[at]
    if node["is_leaf"]:
        return round(float(node["value"]), 3)
    # Rounding may not put a threshold below a value that equals it.
    threshold = float(np.ceil(node["num_threshold"] * 1e4) / 1e4)
    return [int(node["feature_idx"]), threshold, _nested(nodes, node["left"]), _nested(nodes, node["right"])]


def familiar_in(novels: Sequence[Novel]) -> Familiar:
    books: defaultdict[str, list[int]] = defaultdict(lambda: [0, 0])
    for word, is_person in (each for novel in novels for each in novel.words):
        books[word][is_person] += 1
    names: defaultdict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
    for novel in novels:
        for one, kind in novel.kinds():
            for key in {key for span in sample(one) for key in contexts(novel.book.text, span)}:
                names[key][kind] += 1
    common = sorted(key for key in names if sum(names[key]) >= COMMON)
    counts = np.array([names[key] for key in common]) + 2.0
    person, place, other = counts.T
    odds = np.log([person / (place + other), place / other]).T
    odds -= np.log([person.sum() / (place + other).sum(), place.sum() / other.sum()])
    return Familiar(
        {word: books[word] for word in sorted(books) if sum(books[word]) >= FAMILIAR},
        dict(zip(common, np.rint(10 * odds).astype(int).tolist(), strict=True)),
    )


def fit_judges(novels: Sequence[Novel]) -> Judges:
    familiar = familiar_in(novels)
    people, places = zip(*(novel.thing_examples(familiar) for novel in novels), strict=True)
    own_form = fit((novel.form_examples() for novel in novels), 150, 12)
    same = fit((each for novel in novels for each in novel.double_examples(own_form)), 300, 16)
    return Judges(fit(people, 200, 12), fit(places, 150, 12), own_form, same, familiar)


def main() -> None:
    known = [each.id for each in catalog().values() if each.language == "en" and each.well_known]
    books = (read_book(name) for name in (*known, *half("tuning")) if (CASTS / f"{name}.toml").exists())
    novels = [Novel(book, find_identities(book), read_cast(CASTS / f"{book.id}.toml")) for book in books]
    print(f"{len(novels)} novels")
    for name, judge in fit_judges(novels)._asdict().items():
        text = json.dumps(judge._asdict(), separators=(",", ":"))
        (FITTED / f"{name}.json").write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    main()
