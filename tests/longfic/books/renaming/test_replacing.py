from hypothesis import given
from hypothesis import strategies as st

from longfic.books.book import Span
from longfic.books.renaming.replacing import Edit, apply_edits


@given(st.lists(st.tuples(st.text("ab", min_size=1), st.none() | st.text("XY")), min_size=1), st.data())
def test_a_moved_span_holds_the_same_pieces_edited(pieces, data):
    starts = [sum(len(old) for old, _ in pieces[:at]) for at in range(len(pieces) + 1)]
    edits = [Edit(starts[at], starts[at + 1], new) for at, (_, new) in enumerate(pieces) if new is not None]
    replaced = apply_edits("".join(old for old, _ in pieces), edits)
    first = data.draw(st.integers(0, len(pieces) - 1))
    stop = data.draw(st.integers(first + 1, len(pieces)))
    expected = "".join(old if new is None else new for old, new in pieces[first:stop])
    assert replaced.text[slice(*replaced.move(Span(starts[first], starts[stop])))] == expected


def test_an_edit_that_a_span_cuts_is_taken_in_and_an_insertion_at_its_edge_is_not():
    replaced = apply_edits("-- one two --", [Edit(3, 3, "["), Edit(7, 10, "three"), Edit(10, 10, "]")], Span(3, 10))
    assert replaced.text == "[one three]"
    assert [replaced.text[slice(*replaced.move(Span(*span)))] for span in ((3, 10), (8, 9))] == ["one three", "three"]
