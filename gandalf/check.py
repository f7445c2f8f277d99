"""All that a program can verify about a cast. Whether a description is true takes a reader."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from gandalf.descriptions import LEVELS, Description, describe, is_bare, names_in, shown_passages, stated
from gandalf.evidence import Evidence
from longfic.books.catalog import CASTS
from longfic.books.characters.casts import SLOT, Cast, Character, Fact, read_cast
from longfic.books.characters.wordnet import ordinary_words
from longfic.books.passages.cues import MAX_CUE_WORDS, explain_miss
from longfic.books.passages.phrases import occurrences
from longfic.books.selection import Chosen
from longfic.errors import LongficError
from longfic.wording import amount

CHOICES = 10
# With fewer characters to ask about, knowing who they are would be much of the answer.
FEWEST_ASKED = 5


@dataclass(frozen=True)
class Review:
    """A cast checked against its book."""

    descriptions: int
    problems: list[str]
    remarks: list[str]  # What is allowed, but gives fewer questions.
    shown: list[str]  # Each description, and each fact's passage.


def review(book: Chosen, *, show: bool = False) -> Review:
    if book.cast is None:
        raise LongficError(f"Book {book.id} has no cast. `longfic cast {book.file or book.id}` drafts one.")
    evidence = Evidence(read_cast(book.cast), book.read().text)
    descriptions = describe(evidence)
    asked = [each for each in descriptions if each.is_asked]
    problems = [f"{book.cast}: {each}" for each in check_cast(evidence, ordinary_words() or ())]
    remarks = []
    for level, reason in thin_levels(descriptions).items():
        # A shipped cast serves every config. A user's may be meant for swap questions, which need no ten.
        if level <= 2 and (book.cast.parent == CASTS or not descriptions):
            problems.append(f"{book.cast}: {reason}")
        else:
            remarks.append(f"{book.cast}: {reason}, except in swap questions")
    return Review(len(asked), problems, remarks, list(_shown(asked, evidence)) if show else [])


def check_cast(evidence: Evidence, ordinary: Collection[str] = ()) -> list[str]:
    """One line for each problem."""
    cast, text = evidence.cast, evidence.text
    return [
        *fatal_problems(cast),
        *missing_evidence(evidence),
        *_cues(cast),
        *_names(cast, text),
        *_ambiguous(cast, text, ordinary),
    ]


def thin_levels(descriptions: Sequence[Description]) -> dict[int, str]:
    """The levels that have too few characters for a question, each with the reason."""
    thin = {}
    for level in LEVELS:
        own = [each for each in descriptions if each.level == level]
        described, asked = {each.subject.id for each in own}, {each.subject.id for each in own if each.is_asked}
        if len(described) < CHOICES:
            thin[level] = f"level {level}: {_having(described)} a description, and {CHOICES} choices need {CHOICES}"
        elif len(asked) < FEWEST_ASKED:
            thin[level] = f"level {level}: {_having(asked)} a description that takes two steps, and {FEWEST_ASKED} must"
    return thin


def _having(characters: Collection[str]) -> str:
    return amount(len(characters), "character has", "characters have")


def fatal_problems(cast: Cast) -> Iterator[str]:
    """Problems that would make a question wrong, found without the book."""
    descriptions = stated(cast)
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


def missing_evidence(evidence: Evidence) -> Iterator[str]:
    for character in evidence.cast.characters.values():
        for fact in character.facts:
            if evidence.passage(character, fact) is None:
                yield f"{character.id}: no evidence for {fact.text!r}: {explain_miss(evidence.text, fact.cues)}"


def _shown(descriptions: Iterable[Description], evidence: Evidence) -> Iterator[str]:
    text = evidence.text
    for description in descriptions:
        yield f"{description.subject.name}, level {description.level}: {description.text}"
        for start, end in shown_passages(description, evidence) if description.level <= 2 else ():
            yield f"    [{start / len(text):.0%}] {' '.join(text[start:end].split())}"


def _repeats(cast: Cast, descriptions: list[Description]) -> Iterator[str]:
    people = cast.characters.values()
    owners = Counter(form for each in people for form in {each.name, each.short, *each.aliases})
    yield from (f"{form!r} is a name of {count} characters" for form, count in owners.items() if count > 1)
    texts = Counter(each.text.lower() for each in descriptions)
    yield from (f"the description {text!r} stands {count} times" for text, count in texts.items() if count > 1)


def wording_problems(cast: Cast, subject: Character, fact: Fact) -> Iterator[str]:
    words = SLOT.sub("", fact.text)
    if fact in subject.level_1 and fact.slots:
        yield "has a slot, but level 1 stands alone"
    if fact in subject.level_2 and not fact.slots:
        yield "has no {slot}, but level 2 refers to another character"
    if fact.bare and not is_bare(fact):
        yield 'is marked bare, so it must be as short as "the employer of {slot}" or "the person who marries {slot}"'
    if "{" in words or "}" in words:
        yield "has a brace that belongs to no slot"
    if not re.match(r"(the|an?) ", fact.text) or fact.text.endswith((".", "!", "?")):
        yield "must be a phrase that fits into another: start with `the`, `a` or `an`, and end without a full stop"
    others = (other for other in cast.characters.values() if other is not subject)
    if names := sorted({name for other in others for name in names_in(words, other)}):
        yield f"names {', '.join(names)} outside a slot"


def _cues(cast: Cast) -> Iterator[str]:
    for character in cast.characters.values():
        for fact in character.facts:
            if len(set(fact.cues)) < 2 or any(len(cue.split()) > MAX_CUE_WORDS for cue in fact.cues):
                yield f"{character.id}: {fact.text!r} needs two or more cues of at most {MAX_CUE_WORDS} words each"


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


def _ambiguous(cast: Cast, text: str, ordinary: Collection[str]) -> Iterator[str]:
    terms = {term for character in cast.characters.values() for term in character.terms}
    # In a script without capitals, a name's own uses would pass for lower-case ones.
    for term in sorted(term for term in terms - set(cast.unambiguous) if term.upper() != term.lower()):
        uses = len(occurrences(text, [term.lower()], match_case=True))
        known = term.lower() in ordinary
        if uses or known:
            yield (
                f"the term {term!r} is an ordinary word too ({'in WordNet, and ' if known else ''}{uses} times in the "
                "book in lower case); drop it, or list it under `unambiguous` if with a capital it is always the name"
            )
