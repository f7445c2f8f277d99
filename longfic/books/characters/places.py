"""Which named things are a book's own towns, houses, ships and firms."""

from longfic.books.characters.identities import CALENDAR, PLACE_WORDS, Identity
from longfic.books.characters.lexicon import TITLE_GENDERS, given_names, words
from longfic.books.characters.names import Form

_NOT_INVENTED = words("places", "real") | words("places", "also_names") | words("places", "not_invented") | CALENDAR
# Most streets that a novel names once or twice are real.
STREETS = frozenset({"Street", "Road", "Square", "Avenue"})


def is_real(name: tuple[str, ...]) -> bool:
    """Whether a name has a word of a well-known real place, a month, a language or the like."""
    return not _NOT_INVENTED.isdisjoint(name)


def possible_name(identity: Identity) -> Form | None:
    """The name to list if a thing is a place. A well-known real one has none."""
    forms = [form for form in identity.forms if not form.title and not set(form.words) <= PLACE_WORDS]
    if not forms or any(is_real(each.words) for each in forms):
        return None
    return max(forms, key=lambda form: len(identity.forms[form].spans))


def place_name(identity: Identity) -> Form | None:
    """The name to list for a thing that is spoken of as a place."""
    signs, count, form = identity.signs, identity.count, possible_name(identity)
    if form is None or identity.plural or identity.namesake:
        return None
    usage = identity.forms[form]
    if form.words[-1] in PLACE_WORDS:
        least = 8 if form.words[-1] in STREETS else 5 if usage.signs["ordinary"] else 3
        return form if len(usage.spans) >= least else None
    if len(form.words) == 1 and (usage.signs["lower case"] or form.words[0] in TITLE_GENDERS | given_names()):
        return None
    is_vessel = signs["vessel"] >= max(1, count / 40) and signs["article"] >= count / 2
    is_visited = signs["place"] >= max(1, count / 12) and signs["place"] + signs["direction"] >= max(2, count / 5)
    is_people = form.words[-1].endswith(("s", "an", "ese", "men", "ish"))
    is_entered = signs["within"] >= max(3, count / 4) and not is_people and not usage.signs["ordinary"]
    return form if count >= 3 and (is_vessel or is_visited or is_entered) else None
