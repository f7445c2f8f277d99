import pytest
from hypothesis import given
from hypothesis import strategies as st

from longfic.books.book import Span
from longfic.books.renaming.replacing import Replacer

TABLE = {
    "Ida": "Constance",
    "Marsh": "Lyle",
    "Lyle": "Marsh",
    "Crane": "Voss",
    "de Vere": "Holt",
    "Zoë": "Jemima",
    "Doe": "Pym",
    "Don": "Felix",
    "Liv": "Greta",
    "McBain": "Orme",
    "Lee-Hart": "Quill",
}
RENAME = Replacer(TABLE, ordinary={"does"})


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Ida Marsh and Lyle", "Constance Lyle and Marsh"),
        ("Ida's, Ida’s", "Constance's, Constance’s"),
        ("the Marshes and the Cranes' house", "the Lyles and the Vosses' house"),
        ("IDA CRANE, THE CRANES, McBAIN", "CONSTANCE VOSS, THE VOSSES, ORME"),
        ("_Ida_--Crane—“Ida”", "_Constance_--Voss—“Constance”"),
        ("Lady de\nVere. De Vere", "Lady Holt. Holt"),
        ("Cra-\nne, Cra- ne, Lee-\nHart", "Voss, Voss, Quill"),
        ("Zoë, Zoe, ZOË", "Jemima, Jemima, JEMIMA"),
    ],
)
def test_every_form_of_a_name_is_replaced(old, new):
    assert RENAME(old) == new


@pytest.mark.parametrize("text", ["a crane in the marsh", "Idaho, Marshal, FLORIDA", "Does he? Don't.", "CHAPTER LIV"])
def test_other_words_stay(text):
    assert RENAME(text) == text


@given(st.lists(st.sampled_from(["Ida", "Marshes", "CRANE", "went", "home."]), min_size=1), st.data())
def test_a_moved_span_holds_the_same_words_renamed(words, data):
    first = data.draw(st.integers(0, len(words) - 1))
    last = data.draw(st.integers(first, len(words) - 1))
    start, inside = len("".join(f"{word} " for word in words[:first])), " ".join(words[first : last + 1])
    replaced = RENAME.replace(" ".join(words))
    assert replaced.text[slice(*replaced.move(Span(start, start + len(inside))))] == RENAME(inside)
