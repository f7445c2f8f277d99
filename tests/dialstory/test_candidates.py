import pytest

from dialstory.builder import DialStory
from dialstory.candidates.chinese import PEOPLE, listed_people, with_mentions
from dialstory.candidates.lists import Candidates
from dialstory.labelling.corpora import cast_member
from longfic.books.book import Book, Span
from longfic.books.catalog import catalog
from longfic.books.characters.casts import Cast
from longfic.books.characters.entities import Entity, find_characters
from longfic.books.passages.cues import occurrences


def listed(text, characters):
    names = Candidates(Book("test", "", text), characters).named_in([Span(0, len(text))])
    return [forms[0] for forms in names.values()]


def entity(text, name, gender="unknown", first=(), last=(), in_cast=False):
    """Every use of the name that is not inside "Mr. NAME"."""
    spans = [span for span in occurrences(text, [name], match_case=True) if not text[: span.start].endswith("Mr. ")]
    return Entity(name, (), gender, first, last, tuple(spans), cast_id=name if in_cast else None)


def speaking(*names):
    return "\n\n".join(f"“It rains,” said {name}." for name in names * 2)


def test_one_person_under_two_names_drops_the_story():
    text = speaking("Marsh", "Mr. Marsh", "Ida")
    people = [entity(text, name, "male", last=("Marsh",)) for name in ("Marsh", "Mr. Marsh")]
    assert listed(text, [*people, entity(text, "Ida", "female")]) == []


def test_a_man_and_his_wife_are_two():
    text = speaking("Mr. Marsh", "Mrs. Marsh")
    people = [entity(text, "Mr. Marsh", "male", last=("Marsh",)), entity(text, "Mrs. Marsh", "female", last=("Marsh",))]
    assert listed(text, people) == ["Mr. Marsh", "Mrs. Marsh"]


def test_a_possible_nickname_is_left_off_unless_the_two_meet():
    def names(text):
        return listed(text, [entity(text, "Miss Crane", "female", in_cast=True), entity(text, "Birdie", "female")])

    text = speaking("Miss Crane", "Birdie")
    assert names(text) == ["Miss Crane"]
    assert names(f"{text}\n\nMiss Crane was called Birdie. Miss Crane, or Birdie, sighed.") == ["Miss Crane"]
    assert names(f"{text}\n\nMiss Crane looked at Birdie. Birdie ran to Miss Crane.") == ["Miss Crane", "Birdie"]


def test_places_titles_and_words_are_nobody():
    text = (
        speaking("Ida", "the Captain") + "\n\nThey dug at Queen Sheba. Will it rain? It will, it will. At Marsh Hall."
    )
    people = [entity(text, name) for name in ("Captain", "Queen Sheba")]
    people += [entity(text, name, in_cast=True) for name in ("Ida", "Will", "Marsh")]
    assert listed(text, people) == ["Ida"]


def test_a_cast_joins_names():
    text = speaking("Miss Crane", "Birdie", "Mr. Marsh")
    members = [cast_member("ida", "Miss Crane", ["Birdie"], "female"), cast_member("odo", "Mr. Marsh", [], "male")]
    cast = Cast("test", "", (), {member.id: member for member in members})
    assert listed(text, find_characters(Book("test", "", text), cast)) == ["Miss Crane", "Mr. Marsh"]


def test_a_lone_chinese_character_is_no_candidate():
    told = "曹休来了。休曰：「走。」曹休去了。休曰：「来。」曹休又来了。\n\n"
    story = "张飞曰：「休得无礼！」刘备曰：「休要多言。」"
    book = Book("test", "", told + story)
    characters = find_characters(book)
    names = Candidates(book, characters).named_in([Span(len(told), len(book.text))])
    assert list(names.values()) == [["张飞"], ["刘备"]]
    assert all(span.end <= len(told) for one in characters if one.name == "曹休" for span in one.mentions)


def test_chinese_words_titles_and_wives():
    text = "王蓮生道：「好一輪明月。」王老爺道：「是。」周瑞家的來了。洪善卿道：「請。」"
    people = with_mentions([["王蓮生"], ["王老爺"], ["明月"], ["周瑞"], ["洪善卿"]], text)
    assert listed(text, people) == ["王蓮生", "洪善卿"]


def test_a_chinese_story_has_one_role_at_most():
    text = "宋江道：「酒來。」酒保道：「來了。」店小二道：「來了。」宋公明又叫船家。"
    assert listed(text, listed_people("23863", text)) == ["宋公明", "酒保"]


def test_every_chinese_novel_lists_its_people_once():
    lists = dict(line.split("\t") for line in PEOPLE.read_text("utf-8").splitlines())
    assert {entry.id for entry in catalog().values() if entry.language == "zh"} <= set(lists)
    for people in lists.values():
        names = people.replace("/", " ").split()
        assert len(set(names)) == len(names)
        assert min(map(len, names)) > 1


@pytest.mark.parametrize(
    ("config", "book", "one_person", "nobody"),
    [
        ("DialSpk", "2166", {"Sir Henry", "Curtis", "Sir Henry Curtis"}, {"Solomon", "King Solomon"}),
        ("DialSpk", "2852", {"Holmes", "Mr. Holmes", "Sherlock Holmes", "Mr. Sherlock Holmes"}, {"Baskerville Hall"}),
        ("DialSpk-zh", "23950", {"孔明", "諸葛亮"}, {"休", "高聲", "左右"}),
    ],
)
def test_real_novels(mirror, config, book, one_person, nobody):
    rows = list(DialStory(config, book, min_characters=3).rows("train"))
    assert any(one_person & set(row["candidates"]) for row in rows)
    for row in rows:
        assert len(one_person & set(row["candidates"])) <= 1
        assert not nobody & set(row["candidates"])
        assert all(name in row["story"] for name in row["candidates"])
