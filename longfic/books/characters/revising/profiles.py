"""What the uses of one person's or thing's names show, as numbers."""

from collections import Counter

from longfic.books.characters.identities import Identity
from longfic.books.characters.lexicon import NAME_GENDERS, TITLE_GENDERS, given_names
from longfic.books.characters.revising.likeness import is_bare

_TITLES = {
    "Mr": "Mr Herr Signor Señor",
    "Mrs": "Mrs Widow Frau Signora Señora Mistress",
    "Miss": "Miss Fräulein Signorina Señorita",
    "Master": "Master Massa Marse",
    "aunt or uncle": "Aunt Uncle Cousin",
    "elder": "Granny Grandma Grandmother Grandmamma Grandpa Grandfather Grandpapa Mother Father",
    "Sir": "Sir Don",
    "Lady": "Lady Countess Duchess Baroness Princess Queen Marchioness",
    "Lord": "Lord Count Duke Baron Earl Marquis Viscount Comte Prince King",
}
_KINDS = {title: kind for kind, titles in _TITLES.items() for title in titles.split()}
_SHAPES = ("full name", "given name", "titled given name", "surname", "titled surname")
_SIGNS = ("narrated", "speaks", "acts", "addressed", "article", "ordinary", "child", "absent", "introduced")


def profile(one: Identity, length: int) -> dict[str, float]:
    """Who someone seems to be, in a text of that length."""
    uses: Counter[str] = Counter()
    for form, usage in one.forms.items():
        part = "given name" if form.words[0] in (one.first, *one.other_first) else "surname"
        uses["full name" if len(form.words) > 1 else f"titled {part}" if form.title else part] += len(usage.spans)
        uses[_KINDS.get(form.title, "rank") if form.title else ""] += len(usage.spans)
    spans, word = one.spans, one.first or one.last
    return {
        "uses": one.count,
        "forms": len(one.forms),
        "words": max(len(form.words) for form in one.forms),
        "gender": {"female": -1, "unknown": 0, "male": 1}[one.gender],
        "has given name": bool(one.first),
        "has surname": bool(one.last),
        "husband's name": " " in one.last or not word,
        "bare": is_bare(one),
        "office": word in TITLE_GENDERS,
        "known given name": (word in given_names()) + (word in NAME_GENDERS),
        "pet ending": word.endswith(("y", "ie")),
        "letters": len(word),
        "first use": spans[0].start / length,
        "stretch": (spans[-1].start - spans[0].start) / length,
        **{kind: uses[kind] / one.count for kind in (*_SHAPES, *_TITLES, "rank")},
        **{sign: one.signs[sign] / (one.count + 1) for sign in _SIGNS},
    }
