import pytest

from dialstory.builder import DialStory
from dialstory.candidates.chinese import PEOPLE, listed_people, with_mentions
from dialstory.candidates.english import STRUCK
from dialstory.candidates.lists import Candidates
from dialstory.labelling.corpora import cast_member
from longfic.books.book import Book, Span
from longfic.books.catalog import catalog
from longfic.books.characters.casts import Cast
from longfic.books.characters.entities import Entity, find_characters
from longfic.books.passages.phrases import occurrences


def listed(text, characters, start=0, book_id="test"):
    names = Candidates(Book(book_id, "", text), characters).named_in([Span(start, len(text))])
    return [forms[0] for forms in names.values()]


def entity(text, name, gender="unknown", first=(), last=(), in_cast=False):
    """Every use of the name that is not inside "Mr. NAME"."""
    spans = [span for span in occurrences(text, [name], match_case=True) if not text[: span.start].endswith("Mr. ")]
    return Entity(name, (), gender, first, last, tuple(spans), cast_id=name if in_cast else None)


def speaking(*names):
    return "\n\n".join(f"“It rains,” said {name}." for name in names * 2)


def listed_from_cast(earlier, story, *members, book_id="test"):
    """The story's list, in a book that begins with `earlier`. A member is a name, aliases and a gender."""
    text = f"{earlier}\n\n{story}"
    cast = Cast("test", "", (), {member[0]: cast_member(member[0], *member) for member in members})
    return listed(text, find_characters(Book("test", "", text), cast), len(earlier), book_id)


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

    text = speaking("Miss Crane", "Birdie", "Birdie")
    assert names(text) == ["Miss Crane"]
    assert names(f"{text}\n\nMiss Crane was called Birdie. Miss Crane, or Birdie, sighed.") == ["Miss Crane"]
    assert names(f"{text}\n\nMiss Crane looked at Birdie. Birdie ran to Miss Crane.") == ["Miss Crane", "Birdie"]


def test_places_titles_and_words_are_nobody():
    text = (
        speaking("Ida", "the Captain") + "\n\nThey dug at Queen Sheba. Will it rain? It will, it will. At Marsh Hall."
    )
    people = [entity(text, name) for name in ("Captain", "Queen Sheba")]
    people += [entity(text, name, "unknown", (name,), ("Lee",), True) for name in ("Ida", "Will", "Marsh")]
    assert listed(text, people) == ["Ida"]


@pytest.mark.parametrize(
    ("story", "names"),
    [
        ("They waited, and Marsh walked in.", ["Marsh"]),
        ("It was Mr. Marsh.", ["Mr. Marsh"]),
        ("They passed the old Marsh cottage.", []),
        ("She met a family named Marsh.", []),
        ("They knew all of Marsh family lore.", []),
        ("She wrote to Messrs. Marsh.", []),
        ("He worked for Petty & Marsh.", []),
        ("He worked for Marsh & Petty.", []),
        ("It is said that Castle Marsh belonged to her.", []),
        ("They slept in Hotel Marsh.", []),
        ("It was in the days of Marsh II.", []),
        ("He called him Marsh'n.", []),
    ],
)
def test_the_story_must_use_a_name_as_one_persons(story, names):
    assert listed_from_cast(speaking("Marsh", "Mr. Marsh"), story, ("Mr. Marsh", ["Marsh"], "male")) == names


def test_sisters_are_not_one_person():
    member = ("Miss Crane", ["Misses Crane"], "female")
    assert listed_from_cast(speaking("Miss Crane"), "She wrote to her Misses Crane.", member) == []


def test_a_casts_animals_are_left_off_unless_they_talk():
    members = [(name, [], "male") for name in ("Odo", "Toby", "Sir Rex", "Eeyore")]
    earlier = speaking("Odo", "Eeyore", "Eeyore") + "\n\nThey had a dog named Sir Rex, and Eeyore, the donkey."
    story = "Then Odo waved. Then Toby trotted up. Then Sir Rex jumped. Then Eeyore sighed."
    assert listed_from_cast(earlier, story, *members) == ["Odo", "Eeyore"]


def test_a_struck_name_is_left_off_in_its_own_book():
    arguments = speaking("Laska"), "Then Laska jumped.", ("Laska", [], "female")
    assert (listed_from_cast(*arguments), listed_from_cast(*arguments, book_id="1399")) == (["Laska"], [])
    assert {line.split("\t")[0] for line in STRUCK.read_text("utf-8").splitlines()[1:]} <= set(catalog())


def test_a_bare_title_counts_only_for_one_who_has_no_name():
    members = ("the Marquis Orme", ["Marquis", "Orme"], "male"), ("Queen", [], "female")
    earlier = speaking("the Marquis", "Orme", "the Queen")
    assert listed_from_cast(earlier, "Then the Marquis bowed, and the Queen smiled.", *members) == ["Queen"]


def test_a_namesake_with_a_rare_title_and_a_bird_that_speaks_once_are_left_off():
    members = ("Ida", ["Sister Ida"], "female"), ("Polly", [], "female")
    earlier = speaking("Ida") + "\n\n“Crackers,” said Polly."
    story = "He waited as Sister Ida waited in the tale. Then Polly looked up."
    assert listed_from_cast(earlier, story, *members) == []
    assert listed_from_cast(speaking("Ida", "Sister Ida", "Polly"), story, *members) == ["Sister Ida", "Polly"]


def test_a_wifes_title_may_be_her_sister_in_laws_too():
    members = ("Stella Crane", ["Stella", "Mrs. Crane"], "female"), ("Louie Crane", ["Louie"], "female")
    earlier = speaking("Stella", "Louie")
    assert listed_from_cast(earlier, "Then Mrs. Crane rose. Then Louie sighed.", *members) == []
    assert listed_from_cast(earlier, "Then Stella rose. Then Louie sighed.", *members) == ["Stella", "Louie"]


def test_a_surname_in_speech_may_be_the_sons():
    members = ("Ray Wendell", ["Ray"], "male"), ("Mr. Wendell", [], "male")
    earlier = speaking("Ray", "Ray", "Mr. Wendell")
    assert listed_from_cast(earlier, "“We spoke of Mr. Wendell today,” she said to Ray.", *members) == ["Ray"]
    assert listed_from_cast(earlier, "Then Mr. Wendell frowned at Ray.", *members) == ["Mr. Wendell", "Ray"]


def test_a_name_that_is_called_out_far_from_its_owner_is_borrowed():
    members = ("Mr. Arris", ["Arris"], "male"), ("Odo", [], "male")
    earlier, story = speaking("Arris", "Odo"), "“Welcome, Arris!” they cried, and Odo bowed."
    assert listed_from_cast(earlier, story, *members) == ["Arris", "Odo"]
    assert listed_from_cast(earlier + "\n\nThe years went by." * 300, story, *members) == ["Odo"]


def test_an_outsider_must_speak_or_have_a_title_in_the_story():
    earlier, member = speaking("Miss Crane", "Henry", "Henry"), ("Miss Crane", [], "female")
    assert listed_from_cast(earlier, "Then Miss Crane thought of Henry.", member) == ["Miss Crane"]
    assert listed_from_cast(earlier, "“Go,” said Henry, and Miss Crane went.", member) == ["Henry", "Miss Crane"]


def test_a_description_is_no_name():
    member = ("Mr. Jay", ["my guardian"], "male")
    assert listed_from_cast(speaking("Mr. Jay"), "“Go,” said my guardian.", member) == []
    assert listed_from_cast(speaking("Mr. Jay"), "“Go,” said my guardian. It was Mr. Jay.", member) == ["Mr. Jay"]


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


def test_a_chinese_role_or_epithet_is_no_candidate():
    text = "宋江道：「酒來。」酒保道：「來了。」那怪道：「來了。」都頭道：「好。」宋公明又叫船家。"
    assert listed(text, listed_people("23863", text)) == ["宋公明"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("他向前走去，又向前面看。", []),
        ("向前说：“走。”", ["向前"]),
        ("他看见李向前了。", ["李向前"]),
        ("他吩咐明月去。", ["明月"]),
        ("李夫人道：「請。」李七侯道：「請。」", ["李夫人", "李七侯"]),
        ("張老爺來了。", []),
        ("王氏弟兄來了。", []),
        ("王氏來了。", ["王氏"]),
        ("李爺道：「請。」李七侯道：「請。」", ["李爺"]),
        ("李昆道：「請。」李七侯道：「請。」", ["李昆", "李七侯"]),
    ],
)
def test_chinese_words_and_pieces_of_names(text, names):
    people = [["李向前", "向前"], ["張老"], ["王氏"], ["李昆", "李爺"], ["李七侯"], ["李夫人"], ["明月"]]
    assert listed(text, with_mentions(people, text)) == names


@pytest.mark.parametrize(
    ("book", "names"),
    [
        ("26904", ("花虹", "花子能")),
        ("26904", ("李芳", "李榮春")),
        ("23825", ("施忠", "黃天霸")),
        ("25376", ("楊芳", "倪忠")),
    ],
)
def test_a_courtesy_name_or_a_changed_name_is_the_same_persons(book, names):
    text = "".join(f"{name}道：「請。」" for name in names)
    assert len(listed(text, listed_people(book, text))) == 1


def test_a_longer_name_hides_the_name_in_it():
    text = "阿金大道：「來哉。」"
    assert listed(text, listed_people("26872", text)) == ["阿金大"]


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
