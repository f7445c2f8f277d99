"""The least chance at which each verdict of the trees is acted on, and the cases that they have few examples of."""

import numpy as np

from longfic.books.characters.revising.likeness import PET_FORM, SAME, SPELLING
from longfic.books.characters.revising.trees import Table

# The casts omit many people and places that are named in passing, which lowers the chances of all such names.
PLACE, PERSON, UNLIKELY_PERSON = 0.2, 0.015, 0.1
OWN_FORM, SURE_FORM = 0.4, 0.8
# A wrong join spoils two people and a missed one only one, so a join needs more than even odds.
JOIN, JOIN_BY_NAME, JOIN_AGAINST_SIGNS = 0.62, 0.15, 0.92
HINT, HINT_AGAINST_GENDER = 0.1, 0.5


def for_person(things: Table) -> np.ndarray:
    """Adam Smith, in a book about a Smith, needs more than a new name does, and so does Cupid, whom many books name."""
    return np.where((things["namesake"] > 0) | (things["least share as a person"] < 0.3), UNLIKELY_PERSON, PERSON)


def for_alias(forms: Table) -> np.ndarray:
    """A full name that has its bearer's title is in no doubt, if it stays with them at all."""
    return np.where((forms["is full name"] == 1) & (forms["same title"] > 0), OWN_FORM, SURE_FORM)


def for_join(pairs: Table) -> np.ndarray:
    given, surnames = pairs["given names agree"], pairs["surnames agree"]
    by_name = (pairs["Miss and Mrs"] == 0) & (
        ((given >= PET_FORM) & (surnames >= SPELLING))  # Larry Donovan and Lawrence Donovan.
        | ((given >= SPELLING) & (surnames == 0))  # Kitty and Kittie Percival.
        | ((surnames == SPELLING) & (given == 0) & (pairs["same title"] > 0))  # Mr. Dykes and Mr. Dikes.
        | ((pairs["within the other"] > 0) & (pairs["family"] == 0))  # Joe Turner and Big Joe Turner.
    )
    against = (pairs["same gender"] < 0) | is_her_mother(pairs) | _are_generations(pairs)
    return np.where(against, JOIN_AGAINST_SIGNS, np.where(by_name, JOIN_BY_NAME, JOIN))


def for_hint(pairs: Table) -> np.ndarray:
    return np.where(pairs["same gender"] < 0, HINT_AGAINST_GENDER, HINT)


def is_her_mother(pairs: Table) -> np.ndarray:
    """Mrs. Poole, where Anne Poole is also Miss Poole or is named far more often."""
    is_mrs = (pairs["is Mrs"] == 1) & (pairs["is titled surname"] == 1) & (pairs["same surname"] > 0)
    is_girl = (pairs["other is has given name"] > 0) & (pairs["other is Mrs"] == 0)
    return is_mrs & is_girl & ((pairs["other is Miss"] > 0) | (pairs["ratio of uses"] < 0.1))


def _are_generations(pairs: Table) -> np.ndarray:
    """Two who share just a surname, where one is called young or late, or the narrator names each in turn."""
    is_other_age = (pairs["is child"] >= 1 / 15) | (pairs["other is child"] >= 1 / 15) | (pairs["is absent"] >= 1 / 4)
    share_surname = (pairs["surnames agree"] == SAME) & (pairs["given names agree"] < PET_FORM)
    return share_surname & (is_other_age | (pairs["both narrated"] >= 1 / 3))
