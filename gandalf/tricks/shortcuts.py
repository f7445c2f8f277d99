"""Tricks that need no book. If one of them scores well above chance, the questions give their answers away."""

import re
from collections.abc import Callable, Sequence

from longfic.books.passages.retrieval import words
from longfic.books.renaming.names import given_name_genders
from longfic.files.digests import shuffled
from longfic.runs.task import Row

_GENDERED = {
    "female": "mrs miss ms lady madame madam mademoiselle countess duchess princess queen baroness aunt woman girl "
    "wife widow mother stepmother grandmother godmother daughter granddaughter sister niece bride fiancée maid "
    "housemaid governess housekeeper landlady hostess heiress mistress schoolmistress actress spinster she her herself",
    "male": "mr sir lord monsieur master count duke prince king baron earl squire uncle captain colonel major general "
    "admiral man boy lad gentleman husband widower father stepfather grandfather godfather son grandson brother nephew "
    "bridegroom fiancé suitor bachelor baronet clergyman priest landlord schoolmaster he his himself",
}
_GENDER_OF = {word: gender for gender, listed in _GENDERED.items() for word in listed.split()}


def position(rows: Sequence[Row], text: str, seed: int) -> list[int]:
    return [0] * len(rows)


def longest(rows: Sequence[Row], text: str, seed: int) -> list[int]:
    return _best(rows, seed, lambda question, choice: len(choice))


def shortest(rows: Sequence[Row], text: str, seed: int) -> list[int]:
    return _best(rows, seed, lambda question, choice: -len(choice))


def most_overlap(rows: Sequence[Row], text: str, seed: int) -> list[int]:
    return _best(rows, seed, _overlap)


def least_overlap(rows: Sequence[Row], text: str, seed: int) -> list[int]:
    return _best(rows, seed, lambda question, choice: -_overlap(question, choice))


def gender_cue(rows: Sequence[Row], text: str, seed: int) -> list[int]:
    """A choice of the question's gender, as titles, first names and a description's first gendered word show it."""

    def agreement(question: str, choice: str) -> int:
        asked, offered = gender_of(question), gender_of(choice)
        return 0 if not (asked and offered) else 1 if asked == offered else -1

    return _best(rows, seed, agreement)


def best_choices(rows: Sequence[Row], seed: int, scores: Callable[[Row], Sequence[float]]) -> list[int]:
    """Each row's choice with the highest score. Ties are broken at random, so that no trick goes by position."""
    return [
        max(shuffled(range(len(row["choices"])), "ties", seed, row["id"]), key=scores(row).__getitem__) for row in rows
    ]


def _best(rows: Sequence[Row], seed: int, score: Callable[[str, str], int]) -> list[int]:
    return best_choices(rows, seed, lambda row: [score(row["question"], choice) for choice in row["choices"]])


def _overlap(question: str, choice: str) -> int:
    return len(set(words(question)) & set(words(choice)))


def gender_of(text: str) -> str:
    """The gender that a name or a description shows, if any."""
    # Only a description's own clause is about its subject: it ends where another person comes in.
    own = re.split(r" (?:(?:of|by|to|with|for|from) (?:the|an?) |[A-Z])", text)[0] if text[:1].islower() else text
    found = (_GENDER_OF.get(word.lower()) or given_name_genders().get(word) for word in re.findall(r"\w+", own))
    return next(filter(None, found), "")
