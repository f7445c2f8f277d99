"""Ten-way questions from a book's descriptions (the paper's section 4.6)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gandalf.check import CHOICES
from gandalf.descriptions import Description, names_in
from longfic.books.characters.casts import Character
from longfic.files.digests import draw, shuffled


@dataclass(frozen=True)
class Question:
    id: str
    description: Description  # The right one.
    rivals: Sequence[Description]  # Those of the wrong choices.
    question: str
    choices: tuple[str, ...]
    label: int


def name_to_description(book_id: str, descriptions: Sequence[Description], *, negate: bool) -> Iterator[Question]:
    """Wrong choices describe nine different characters, at the same level."""
    named = _named(descriptions)
    for right in (each for each in descriptions if each.is_asked):
        key = f"{book_id}-{right.key}"
        rivals = _rivals(key, right, descriptions, {each for each in named if right.subject.id in named[each]})
        texts = [right.text, *(rival.text for rival in rivals[: CHOICES - 1])]
        if negate:  # Five pairs, each both ways round: every description is once affirmed and once denied.
            texts = [_affirm(texts[place], texts[place ^ 1], key, place // 2) for place in range(CHOICES)]
        yield _question(key, right, rivals, right.subject.name, texts)


def description_to_name(book_id: str, descriptions: Sequence[Description], *, negate: bool) -> Iterator[Question]:
    """Wrong choices are characters who are the answer to other questions of the level, so fame gives nothing away."""
    named = _named(descriptions)
    for right in (each for each in descriptions if each.is_asked):
        key = f"{book_id}-{right.key}"
        rivals = _rivals(key, right, descriptions, {d.key for d in descriptions if d.subject.id in named[right.key]})
        question = _affirm(right.text, rivals[0].text, key) if negate else right.text
        yield _question(key, right, rivals, question, [each.subject.name for each in (right, *rivals[: CHOICES - 1])])


def _named(descriptions: Sequence[Description]) -> dict[str, set[str]]:
    """For each description, the characters who share a name with it."""
    people: dict[str, Character] = {each.subject.id: each.subject for each in descriptions}
    with_names = (each for each in descriptions if not each.text.islower())
    named = {each.key: {key for key, person in people.items() if names_in(each.text, person)} for each in with_names}
    return {each.key: named.get(each.key, set()) for each in descriptions}


def _rivals(key: str, right: Description, descriptions: Sequence[Description], obvious: set[str]) -> list[Description]:
    """One description for each other character, in random order.

    No description names its own subject, so a pair that shares a name is `obvious`ly wrong. Those come last, after
    those that are never asked.
    """

    def lateness(each: Description) -> tuple[bool, bool]:
        return each.key in obvious, not each.is_asked

    level = [each for each in descriptions if each.level == right.level and each.subject is not right.subject]
    mixed = sorted(shuffled(level, key, key=lambda each: each.key), key=lateness)
    one_each: dict[str, Description] = {}
    for each in mixed:
        one_each.setdefault(each.subject.id, each)
    return sorted((one_each[subject] for subject in shuffled(one_each, key)), key=lateness)


def _affirm(true: str, false: str, *seed: object) -> str:
    """The negation probe (section 7.1). The denied part comes first or last at random."""
    return f"not {false}, but {true}" if draw(2, "negation", *seed) else f"{true}, and not {false}"


def _question(
    key: str, right: Description, rivals: Sequence[Description], question: str, texts: Sequence[str]
) -> Question:
    """`texts` has the right choice first."""
    order = shuffled(range(CHOICES), key, "order")
    return Question(key, right, rivals[: CHOICES - 1], question, tuple(texts[place] for place in order), order.index(0))
