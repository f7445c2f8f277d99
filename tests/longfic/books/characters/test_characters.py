from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from longfic.books.book import Book
from longfic.books.catalog import SAMPLE_DIR
from longfic.books.characters.casts import read_cast
from longfic.books.characters.entities import find_characters, find_entities
from longfic.books.reading.opening import read_book

STORY = """Margaret Crane lived in Dunwick with Mr. Crane and Mrs. Crane. Margaret said that she was tired of Dunwick.

"Come in, Maggie," said Mrs. Crane. Mr. Crane nodded, and shut his book.

"Good evening, Miss Crane," said Odo Marsh. Marsh took off his hat. The Cranes had known Mr. Marsh since Monday."""


def by_name(book, cast=None):
    return {name: one for one in find_characters(book, cast) for name in (one.name, *one.aliases)}


def test_aliases_merge_and_spouses_stay_apart():
    found = by_name(Book("test", "", STORY))
    assert {(one.name, one.gender, one.first, one.last, len(one.mentions)) for one in found.values()} == {
        ("Margaret Crane", "female", ("Margaret", "Maggie"), ("Crane",), 4),
        ("Odo Marsh", "male", ("Odo",), ("Marsh",), 3),
        ("Mr. Crane", "male", (), ("Crane",), 2),
        ("Mrs. Crane", "female", (), ("Crane",), 2),
    }


def test_places_are_entities_but_not_characters():
    others = {one.name for one in find_entities(Book("test", "", STORY)) if not one.is_character}
    assert others == {"Dunwick", "Cranes", "Monday"}


def test_a_cast_has_the_last_word(tmp_path):
    path = tmp_path / "cast.toml"
    path.write_text(
        'format = 1\nbook = "sample"\nlabel_source = "test"\n[characters.odo]\nname = "Odo Marsh"\n'
        'aliases = ["the ferryman"]\ngender = "male"\n'
    )
    found = by_name(Book("test", "", f"{STORY} Then the ferryman left."), read_cast(path))
    assert (found["the ferryman"].cast_id, len(found["Mr. Marsh"].mentions)) == ("odo", 4)
    assert found["Mrs. Crane"].cast_id is None


def test_the_built_in_story_agrees_with_its_cast():
    book, cast = read_book("sample"), read_cast(SAMPLE_DIR / "cast.toml")
    found = by_name(book)
    leads = [one for one in find_characters(book, cast) if one.cast_id][:8]
    assert [found[one.name].gender for one in leads] == [one.gender for one in leads]


def test_chinese():
    text = "却说赵文龙到了。文龙笑道：“好。”王夫人道：“坐。”众人道：“是。”赵文龙便走了。文龙道：“再会。”"
    found = find_characters(Book("test", "", text))
    assert [(one.name, one.gender, len(one.mentions)) for one in found] == [
        ("赵文龙", "unknown", 4),
        ("王夫人", "female", 1),
    ]


@given(st.lists(st.sampled_from([*STORY.split(), "\n\n", "Sir", "de", "V.", "MARSH", "张三道：“好。”"]), max_size=40))
def test_mentions_never_overlap(words):
    spans = sorted(span for one in find_entities(Book("test", "", " ".join(words))) for span in one.mentions)
    assert all(first.end <= second.start for first, second in pairwise(spans))


def test_real_novels(mirror):
    found = by_name(read_book("1342"))
    assert found["Lizzy"] is found["Elizabeth"] is next(iter(found.values()))
    assert found["Miss Bennet"] is found["Jane"]
    assert len({found[name].name for name in ("Mr. Bennet", "Mrs. Bennet", "Darcy", "Miss Darcy")}) == 4
    assert "Longbourn" not in found
    found = by_name(read_book("23950"))
    assert found["玄德"] is found["劉備"]
    assert found["操"].name == "曹操"
