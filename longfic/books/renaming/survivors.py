"""Names of cast members that a renamed book still has."""

import re
from collections import Counter

from longfic.books.characters.casts import Cast, proper_words

# A shorter name opens too many other words.
_SHORTEST_STEM = 6


def survivors(cast: Cast, renamed_text: str) -> dict[str, int]:
    """Words of names and aliases that are no terms, and longer words that open with one, each with its count.

    A word that is also an ordinary word or a place is counted in every capitalised use.
    """
    forms = (form for each in cast.characters.values() for form in (each.name, each.short, *each.aliases, *each.terms))
    names = {word for form in forms for word in proper_words(form)}
    names |= {name.upper() for name in names}
    stems = tuple(name for name in names if len(name) >= _SHORTEST_STEM)
    words = Counter(re.findall(r"[A-ZÀ-Þ][^\W\d_]+", renamed_text))
    return {word: count for word, count in sorted(words.items()) if word in names or word.startswith(stems)}
