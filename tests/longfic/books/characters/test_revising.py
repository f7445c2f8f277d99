import numpy as np
import pytest

from longfic.books.book import Book
from longfic.books.characters.drafting import draft_cast, draft_text
from longfic.books.characters.entities import find_characters
from longfic.books.characters.revising import likeness, pairs
from longfic.books.characters.revising.found import find_for_draft
from longfic.books.characters.revising.trees import Trees, as_table

RAIN = "\n\nIt rained all day, and the yard was full of mud." * 3 + "\n\n"
OTHERS = f'"Is it far?" asked Hugh Wick, and he sat down.\n\n"No," said Nora Lamb, and she left.{RAIN * 12}'


def book(*scenes):
    """Other people come and go between the scenes."""
    return Book("test", "A Wet Year", OTHERS + OTHERS.join(scenes) + OTHERS)


def drafted(story):
    return draft_cast(story, find_for_draft(story), 60)


def entry(story, name):
    (found,) = (each for each in drafted(story).cast.characters.values() if name in (each.name, *each.aliases))
    return found


def rule_entries(story, *names):
    return [each for each in find_characters(story) if {each.name, *each.aliases} & set(names)]


def at_home(name, called, pronoun):
    return (
        f'Mr. Tarn came in. "You look tired, {called}," he said.\n\n'
        f'"I am tired," said {name}, and {pronoun} shut the door.\n\n'
        f'"Then rest, {called}."\n\n{name} sighed, and {pronoun} went upstairs.{RAIN * 12}'
        f"{name} looked out. {name} had a letter, and {pronoun} read it.{RAIN}"
        f'"Good day, {name}," said the postman. {name} nodded.{RAIN * 12}'
    )


@pytest.mark.parametrize(
    ("name", "called", "pronoun", "last"),
    [("Mrs. Tarn", "Helen", "she", "Tarn"), ("Colonel Quibell", "Arthur", "he", "Quibell")],
)
def test_a_given_name_joins_the_titled_surname_that_answers_to_it(name, called, pronoun, last):
    story = book(*[at_home(name, called, pronoun)] * 6)
    assert len(rule_entries(story, name, called)) == 2
    person = entry(story, name)
    assert {person.name, *person.aliases} == {name, called}
    assert (person.first, person.last) == ((called,), (last,))


def test_two_who_talk_to_each_other_stay_two():
    scene = f'"You look tired, Helen," said Mrs. Tarn.\n\n"So do you, Mrs. Tarn," said Helen, and she left.{RAIN * 12}'
    story = book(*[scene] * 6)
    assert entry(story, "Helen").last == () and entry(story, "Mrs. Tarn").first == ()
    assert "May be the same" not in draft_text(drafted(story), "book.txt")


@pytest.mark.parametrize(
    ("usual", "rare", "terms"),
    [
        ("Larry Osk", "Lawrence Osk", {"Larry", "Lawrence", "Osk"}),
        ("Big Joe Osk", "Joe Osk", {"Joe", "Osk"}),
    ],
)
def test_two_forms_of_one_name_are_joined_and_keep_their_terms(usual, rare, terms):
    scene = f'"Sit down," said {usual}, and he shut the door.{RAIN * 12}'
    story = book(f"{rare} came home, and he ate.{RAIN}{scene}", *[scene] * 5)
    assert len(rule_entries(story, usual, rare)) == 2
    assert entry(story, usual) == entry(story, rare) and terms <= set(entry(story, usual).terms)


def test_a_girls_mother_is_taken_out_of_her_entry():
    scene = f'"Sit down," said Anne, and she shut the door.{RAIN}'
    story = book(f"Miss Anne Osk came home.{RAIN}", *[scene * 6] * 5, '"Is Mrs. Osk in?" he asked. "Ask Mrs. Osk."\n\n')
    assert len(rule_entries(story, "Anne", "Mrs. Osk")) == 1
    assert entry(story, "Mrs. Osk").first == () and entry(story, "Anne").last == ("Osk",)


def test_a_pair_that_is_not_sure_is_named_in_both_comments():
    scene = f'"Sit down," said Anne, and she shut the door.{RAIN}'
    asked = f'"Are you in, Mrs. Osk?" he asked.\n\n"I am," said Anne.{RAIN}'
    story = book(f"Miss Anne Osk came home.{RAIN}", *[scene * 8] * 5, asked)
    draft = drafted(story)
    assert draft.doubles["Mrs. Osk"] == ["Miss Anne Osk"] and draft.doubles["Miss Anne Osk"] == ["Mrs. Osk"]
    assert "# Uses: Mrs. Osk 1\n# May be the same person as Miss Anne Osk\n" in draft_text(draft, "book.txt")


def test_a_bare_title_is_not_the_name_of_its_bearer():
    scene = f'"Sit down," said Captain Osk. The Captain shut the door, and he ate. "Well?" said the Captain.{RAIN * 12}'
    assert entry(book(*[scene] * 6), "Captain Osk").name == "Captain Osk"


def test_a_servant_whom_the_rules_took_for_a_thing_is_drafted():
    said = "I heard it from Geraghty, the butler. And I told Geraghty that I had written to Geraghty's wife."
    story = book(f'"I spoke to Geraghty," he said. "{said}"\n\n')
    assert not rule_entries(story, "Geraghty")
    assert entry(story, "Geraghty").terms == ("Geraghty",)


@pytest.mark.parametrize("text", ["", "It rained.", "Nora sat down, said Nora.", "He lived in Pellwick."])
def test_a_text_with_hardly_a_name_is_drafted(text):
    names = [each.name for each in drafted(Book("test", "", text)).cast.characters.values()]
    assert names == ["Nora"] * ("Nora" in text)


def test_the_size_of_a_batch_changes_no_draft(monkeypatch):
    story = book(*[at_home("Mrs. Tarn", "Helen", "she") + "Hugh saw Nora. Mr. Wick left Miss Lamb.\n\n"] * 6)
    whole = drafted(story)
    monkeypatch.setattr(pairs, "_BATCH", 2)
    assert drafted(story) == whole


@pytest.mark.parametrize(
    ("one", "other", "closeness"),
    [
        ("Berndorf", "Berndorff", likeness.SPELLING),
        ("Kitty", "Kittie", likeness.SPELLING),
        ("Poldy", "Leopold", likeness.PET_FORM),
        ("Osk", "Osks", likeness.ALIKE),
        ("Jenny", "Hugh", likeness.UNLIKE),
    ],
)
def test_how_close_two_words_are(one, other, closeness):
    assert likeness.closeness(one, other) == likeness.closeness(other, one) == closeness


def test_trees_add_their_leaves_to_the_base():
    trees = Trees(["b", "a"], -1, [[1, 0.5, 1, [0, 2, 0, 2]], 0])
    table = as_table([{"a": 0.5, "b": 9}, {"a": 1, "b": 2}, {"a": 1, "b": 3}])
    assert trees.chances(table) == pytest.approx(1 / (1 + np.exp([0, 1, -1])))
