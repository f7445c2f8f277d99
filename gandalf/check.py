"""All that a program can verify about a cast. Whether a description is true takes a reader."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

from gandalf.descriptions import LEVELS, Description, describe, names_in
from gandalf.evidence import find_evidence
from longfic.books.characters.casts import SLOT, Cast, Character, Fact
from longfic.books.passages.cues import MAX_CUE_WORDS, explain_miss, occurrences

CHOICES = 10


def check_cast(cast: Cast, text: str, ordinary_words: Collection[str] = ()) -> list[str]:
    """One line for each problem."""
    return [
        *fatal_problems(cast),
        *thin_levels(cast).values(),
        *_evidence(cast, text),
        *_names(cast, text),
        *_ambiguous(cast, text, ordinary_words),
    ]


def thin_levels(cast: Cast) -> dict[int, str]:
    """The levels that have too few characters for a question, each with the reason."""
    subjects = Counter(level for level, _ in {(each.level, each.subject.id) for each in describe(cast)})
    return {
        level: f"level {level}: {subjects[level]} characters have a description, and {CHOICES} choices need {CHOICES}"
        for level in LEVELS
        if subjects[level] < CHOICES
    }


def asked_descriptions(cast: Cast) -> list[Description]:
    thin = thin_levels(cast)
    return [each for each in describe(cast) if each.level not in thin]


def fatal_problems(cast: Cast) -> Iterator[str]:
    """Problems that would make a question wrong, found without the book."""
    descriptions = describe(cast)
    yield from _repeats(cast, descriptions)
    for description in descriptions:
        if names := names_in(description.text, description.subject):
            yield f"{description.key}: {description.text!r} names its own subject ({', '.join(names)})"
    for character in cast.characters.values():
        if character.facts and not any(term in character.name for term in character.terms):
            yield f"{character.id}: {character.name!r} has no first or last term, so it cannot be renamed"
        for fact in character.facts:
            yield from (
                f"{character.id}: {fact.text!r} {problem}" for problem in wording_problems(cast, character, fact)
            )


def _repeats(cast: Cast, descriptions: list[Description]) -> Iterator[str]:
    people = cast.characters.values()
    owners = Counter(form for each in people for form in {each.name, each.short, *each.aliases})
    yield from (f"{form!r} is a name of {count} characters" for form, count in owners.items() if count > 1)
    texts = Counter(each.text.lower() for each in descriptions)
    yield from (f"the description {text!r} stands {count} times" for text, count in texts.items() if count > 1)


def wording_problems(cast: Cast, subject: Character, fact: Fact) -> Iterator[str]:
    bare = SLOT.sub("", fact.text)
    if fact in subject.level_1 and fact.slots:
        yield "has a slot, but level 1 stands alone"
    if fact in subject.level_2 and not fact.slots:
        yield "has no {slot}, but level 2 refers to another character"
    if "{" in bare or "}" in bare:
        yield "has a brace that belongs to no slot"
    if not re.match(r"(the|an?) ", fact.text) or fact.text.endswith((".", "!", "?")):
        yield "must be a phrase that fits into another: start with `the`, `a` or `an`, and end without a full stop"
    others = (other for other in cast.characters.values() if other is not subject)
    if names := sorted({name for other in others for name in names_in(bare, other)}):
        yield f"names {', '.join(names)} outside a slot"


def _evidence(cast: Cast, text: str) -> Iterator[str]:
    for (character_id, fact), passage in find_evidence(cast, text).items():
        if passage is None:
            yield f"{character_id}: no evidence for {fact.text!r}: {explain_miss(text, fact.cues)}"
        if len(set(fact.cues)) < 2 or any(len(cue.split()) > MAX_CUE_WORDS for cue in fact.cues):
            yield f"{character_id}: {fact.text!r} needs two or more cues of at most {MAX_CUE_WORDS} words each"


def _names(cast: Cast, text: str) -> Iterator[str]:
    terms = {term for character in cast.characters.values() for term in character.terms}
    for character in cast.characters.values():
        words = re.findall(r"[^\W\d_]{2,}", f"{character.name} {character.short}")
        for form in dict.fromkeys([*character.terms, *character.aliases, *words]):
            if not occurrences(text, [form]):
                yield f"{character.id}: the book does not have the name {form!r}"
        for term in character.terms:
            if term.islower():
                yield f"{character.id}: the term {term!r} has no capital, so renaming would change ordinary words"
        for word in terms.intersection(words) - {word for term in character.terms for word in term.split()}:
            yield f"{character.id}: {word!r} is a term of another character; list it here too"
    yield from (
        f"unambiguous lists {term!r}, which is no character's term" for term in cast.unambiguous if term not in terms
    )


def _ambiguous(cast: Cast, text: str, ordinary_words: Collection[str]) -> Iterator[str]:
    terms = {term for character in cast.characters.values() for term in character.terms}
    for term in sorted(terms - set(cast.unambiguous)):
        uses = len(occurrences(text, [term.lower()], match_case=True))
        known = term.lower() in ordinary_words
        if uses or known:
            yield (
                f"the term {term!r} is an ordinary word too ({'in WordNet, and ' if known else ''}{uses} times in the "
                "book in lower case); drop it, or list it under `unambiguous` if with a capital it is always the name"
            )
