"""Joining a person's pet names and other spellings, which no list can hold: Tink is Tinker Bell."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher

from longfic.books.characters.identities import Identity
from longfic.books.characters.lexicon import NAME_GENDERS, SHORT_FORMS, given_names
from longfic.books.characters.links import SCENE, are_apart, closeness, share_sentences
from longfic.books.characters.names import Form

_PET_ENDING = re.compile(r"(?:ie|e?y)$")


def join_variants(people: Sequence[Identity], text: str, surnames: Counter[str]) -> None:
    """Move each variant's forms to the one person whom it fits. `surnames` counts the uses of each word as one."""
    alike: defaultdict[str, list[Identity]] = defaultdict(list)
    for one in people:
        for key in _keys(one):
            alike[key].append(one)
    for variant in sorted(people, key=lambda one: one.count):
        others = dict.fromkeys(one for key in _keys(variant) for one in alike[key] if one.forms and one is not variant)
        fitting = [one for one in others if _is_variant(variant, one, text, surnames)]
        best = max(fitting, key=lambda one: one.count, default=None)
        if best is None or best.count < 0.8 * sum(one.count for one in fitting):
            continue
        if _are_spellings(variant.last, best.last):
            best.other_last.append(variant.last)
            best.add(variant.forms)
            variant.forms = {}
        else:
            best.absorb(variant)


def _keys(one: Identity) -> list[str]:
    """What a name shares with any variant of it: the opening or the ending of a word."""
    words = " ".join([one.first, *one.other_first, one.last]).split()
    return [key for word in words for key in (word[:2], word[-3:])]


def _is_variant(variant: Identity, one: Identity, text: str, surnames: Counter[str]) -> bool:
    word = variant.first or variant.last
    if " " in variant.last:  # Mrs. Joshua Lane, if she is nearly always Mrs. Lane.
        usual = one.forms.get(Form("Mrs", (variant.last.split()[-1],)))
        fits = usual is not None and len(usual.spans) >= 5 * variant.count
    elif variant.first and variant.last:
        if variant.last == one.last:
            fits = any(_is_pet_form(word, name) or _are_spellings(word, name) for name in one.called)
        else:
            fits = variant.first == one.first and _are_spellings(variant.last, one.last)
    elif _are_spellings(variant.last, one.last):
        fits = variant.titles <= one.titles and variant.count <= one.count
    elif variant.titles & {"Mr", "Mrs"} or surnames[word] > 1 or variant.count > 50 * one.count:
        return False
    elif word not in NAME_GENDERS and any(_is_pet_form(word, name) for name in one.called):
        # A narrator may use both Gwen and Gwendolen in a scene's speech tags, so only shared sentences part them.
        usages = (list(each.forms.values()) for each in (variant, one))
        return _keep_company(variant, one) and not share_sentences(text, next(usages), next(usages), 1 / 10)
    else:
        # Garny is Mr. Garnet, but Johnny is not Mr. Johnson.
        of_surname = len(word) > 3 and word not in NAME_GENDERS and _is_pet_form(word, one.last)
        if of_surname and word.endswith(("y", "ie")):  # Only a friend or two may use it, so it keeps less company.
            return _keep_company(variant, one, 0.2) and not are_apart(text, variant, one)
        respelt = variant.count <= one.count and any(_are_spellings(word, name) for name in one.called)
        fits = of_surname or respelt or any(_is_pet_form(word, name) for name in one.called)
    return fits and _keep_company(variant, one) and not are_apart(text, variant, one)


def _keep_company(variant: Identity, one: Identity, share: float = 0.5) -> bool:
    return variant.agrees_with(one) and closeness(variant, one, 2 * SCENE) >= share


def _is_pet_form(pet: str, name: str) -> bool:
    """Whether one word is the other cut short or with a pet ending: Tink of Tinker, Elfie of Elfride, Dicky of Dick."""
    if pet in SHORT_FORMS:  # Mary is a name in its own right, and no form of Marian.
        return False
    stem = _PET_ENDING.sub("", pet) if len(pet) > 3 else pet
    if stem == pet:
        return len(name) >= len(pet) + 2 and name.startswith(pet)
    undoubled = stem[:-1] if stem[-1] == stem[-2:-1] else stem
    return pet != name and len(undoubled) >= 3 and name.startswith(undoubled)


def _are_spellings(one: str, other: str) -> bool:
    """Whether two words differ in one letter, other than as Francis and Frances or a name and its plural do."""
    if one == other or min(len(one), len(other)) < 5 or abs(len(one) - len(other)) > 1:
        return False
    if f"{one}s" == other or f"{other}s" == one or (one in given_names() and other in given_names()):
        return False
    same = sum(block.size for block in SequenceMatcher(None, one, other).get_matching_blocks())
    return same == max(len(one), len(other)) - 1
