import sys

from hypothesis import given, settings
from hypothesis import strategies as st

from longfic.books.reading.paragraphs import unwrap

SPACES = [chr(code) for code in range(sys.maxunicode) if chr(code).isspace()]


@settings(max_examples=300)
@given(st.text(st.sampled_from("aé. \n") | st.sampled_from(SPACES)))
def test_any_white_space_is_unwrapped_to_single_spaces(block):
    assert unwrap(block) == " ".join(block.split())
