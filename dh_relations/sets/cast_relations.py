"""The relations that a cast states: who bears which surname, and who is a woman or a man."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from dh_relations.corpus import MIN_COUNT, words
from dh_relations.sets.definitions import INTRUDERS_A_LEVEL, Group, Section
from longfic.books.characters.casts import Cast

# Eight members give 56 triples. More would let one group outweigh the rest.
_MOST_MEMBERS = 8
# Levels 3 and 4 take the first of these that the book uses often enough.
_PERSONS = "doctor", "servant", "stranger", "child", "friend", "neighbour", "neighbor", "master", "people", "person"
_THINGS = "door", "water", "morning", "table", "road", "window", "letter", "house", "years", "minutes"


def cast_sections(cast: Cast, counts: Mapping[str, int]) -> list[Section]:
    """Only names that are one word, frequent enough for a vector, and no other character's are used."""
    people = list(cast.characters.values())
    bearers = Counter(term for person in people for term in set(person.terms))
    first_names = {term for person in people for term in person.first}

    def frequent(terms: Iterable[str]) -> list[str]:
        usable = (term for term in dict.fromkeys(terms) if words(term) == [term] and counts.get(term, 0) >= MIN_COUNT)
        return sorted(usable, key=lambda term: -counts[term])

    owners = {person.first[0]: person for person in people if person.first and bearers[person.first[0]] == 1}
    named = {name: owners[name] for name in frequent(owners)}
    surnames = frequent(term for person in people for term in person.last if term not in first_names)
    ordinary = [[word for word in options if counts.get(word, 0) >= MIN_COUNT] for options in (_PERSONS, _THINGS)]

    def groups(members: list[str], outsiders: list[str], further: list[str]) -> list[Group]:
        levels = tuple(tuple(level[:INTRUDERS_A_LEVEL]) for level in (outsiders, further, *ordinary))
        return [Group(tuple(members[:_MOST_MEMBERS]), levels)] if len(members) >= 3 and any(levels) else []

    # Someone with a maiden and a married name has no one right answer.
    pairs = [(name, person.last[0]) for name, person in named.items() if len(person.last) == 1]
    pairs = [pair for pair in pairs if pair[1] in surnames]
    sections = [Section("firstname-lastname", pairs if len({last for _, last in pairs}) > 1 else [])]
    by_gender = defaultdict(list)
    for name, person in named.items():
        by_gender[person.gender].append(name)
    for gender, other in (("female", "male"), ("male", "female")):
        sections.append(Section(f"{gender}-first-names", groups=groups(by_gender[gender], by_gender[other], surnames)))
    for surname in dict.fromkeys(term for person in named.values() for term in person.last):
        family = [name for name, person in named.items() if surname in person.last]
        # A character whose surname the cast does not give may be one of the family.
        others = [name for name, person in named.items() if person.last and surname not in person.last]
        theirs = {term for name in family for term in named[name].last}
        unrelated = [term for term in surnames if term not in theirs]
        sections.append(Section(f"{surname}-family", groups=groups(family, others, unrelated)))
    return [section for section in sections if section.pairs or section.groups]
