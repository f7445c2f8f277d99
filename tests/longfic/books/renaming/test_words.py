import re

from hypothesis import given, settings
from hypothesis import strategies as st

from longfic.books.renaming.words import plain, vocabulary


@settings(max_examples=300)
@given(st.text("abAÉé橋 \n\xa0_-'’—1\0") | st.text())
def test_a_vocabulary_has_the_words_that_a_regular_expression_finds(text):
    words, found = re.findall(r"[^\W\d_]+", text), vocabulary(text)
    assert found.words == {plain(word).lower() for word in words}
    assert found.ordinary == {word for word in words if word.islower()}
