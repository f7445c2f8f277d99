"""Reading and writing cast files."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from longfic import LongficError
from longfic.books.characters.casts import GENDERS, Cast, Character, Fact, read_cast
from longfic.books.characters.drafting import cast_text

CAST = """format = 2
book = 17
label_source = "test"
Places = "Pellbridge"
keep = ["King  Odo"]
[characters.odo]
NAME = "Odo Marsh"
gender = "Male"
first = "Odo"
level_1 = [{ text = "the ferryman", cues = ["ferry", 1851] }, { text = "the swimmer", cues = "swam" }]
level_2 = { text = "the friend of {odo}", cues = ["friend", "self"], bare = false }
"""


@pytest.fixture
def edited(tmp_path):
    def read(old="", new=""):
        assert old in CAST
        (tmp_path / "cast.toml").write_text(CAST.replace(old, new, 1))
        return read_cast(tmp_path / "cast.toml")

    return read


@pytest.mark.parametrize("version", ["1", "2", '"2"'])
def test_a_cast_is_read_as_people_type_it(edited, version):
    events = (Fact("the ferryman", ("ferry", "1851")), Fact("the swimmer", ("swam",)))
    friend = Fact("the friend of {odo}", ("friend", "self"), False)
    odo = Character("odo", "Odo Marsh", "Odo Marsh", (), "male", ("Odo",), (), False, events, (friend,))
    cast = edited("format = 2", f"format = {version}")
    assert cast == Cast("17", "test", (), {"odo": odo}, ("Pellbridge",), ("King Odo",))
    assert len({odo, cast.characters["odo"], replace(odo, short="Odo")}) == 2


@pytest.mark.parametrize(
    ("text", "bare"),
    [
        ("the niece of {odo}", True),
        ("the sister-in-law of {odo-2}", True),
        ("the fiancée of {odo}", True),
        ("the elder sister of {odo}", False),
        ("a niece of {odo}", False),
        ("the niece of {odo} who sails", False),
        ("the ferryman", False),
    ],
)
def test_a_fact_is_bare_by_default_if_it_is_one_word_of_relation(text, bare):
    assert Fact(text, ("a", "b")).bare is bare
    assert Fact(text, ("a", "b"), not bare).bare is not bare


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 2", "", ": the first line must be format = 2."),
        ("book = 17", "", ': needs book = "some text".'),
        ("keep", "kepe", ": unknown key 'kepe'; use keep."),
        (CAST[CAST.index("[characters") :], "", ": needs sections that start with [characters.ID]."),
        ("[characters.odo]", "[characters]", ", characters.NAME: expected a table with the keys name, short,"),
        ('"Odo Marsh"', '" "', ', characters.odo: needs name = "some text".'),
        ('gender = "Male"', "", ", characters.odo: needs gender, which is one of female, male, unknown."),
        ('first = "Odo"', 'first = ["Odo", true]', ', characters.odo: needs first = "some text".'),
        ('first = "Odo"', 'name = "Odo"', ", characters.odo: a key stands twice, in different letter case."),
        ('first = "Odo"', 'narrator = "yes"', ", characters.odo: narrator must be true or false."),
        (', cues = "swam"', "", ', characters.odo.level_1: needs cues = ["a word", "another"]'),
        ('{ text = "the swimmer", cues = "swam" }', '"x"', ", characters.odo.level_1: expected a table with the keys"),
        ("bare = false", "bare = 0", ", characters.odo.level_2: bare must be true or false."),
        ("bare =", '"{bar}" =', ", characters.odo.level_2: unknown key '{bar}'; use bare."),
    ],
)
def test_a_mistake_names_file_section_and_cause(edited, old, new, message):
    with pytest.raises(LongficError) as caught:
        edited(old, new)
    assert "cast.toml" + message in str(caught.value)


texts = st.text("abe.=#[]\"'\\ \x00\x1b\x7fé宝😀", min_size=1).map(lambda text: " ".join(text.split())).filter(bool)
lists = st.lists(texts, max_size=2).map(tuple)
facts = st.lists(st.builds(Fact, texts, st.tuples(texts), st.none() | st.booleans()), max_size=2).map(tuple)
characters = st.builds(
    Character, texts, texts, texts, lists, st.sampled_from(GENDERS), lists, lists, st.booleans(), facts, facts
)
by_id = st.lists(characters, min_size=1, max_size=2).map(lambda found: {each.id: each for each in found})


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.builds(Cast, texts, texts, lists, by_id, lists, lists))
def test_any_written_cast_reads_back(tmp_path_factory, cast):
    path = tmp_path_factory.getbasetemp() / "any-cast.toml"
    path.write_text(cast_text(cast, cast.book_id), "utf-8")
    assert read_cast(path) == cast
