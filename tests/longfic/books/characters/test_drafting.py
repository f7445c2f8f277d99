import pytest

from longfic.books.book import Book
from longfic.books.characters.casts import read_cast
from longfic.books.characters.drafting import draft_cast, draft_text
from longfic.books.characters.revising.found import find_for_draft

RAIN = "\n\nIt rained all day, and the yard was full of mud." * 3 + "\n\n"


def scenes(name, pronoun="he", times=8):
    return (
        f'"Sit down," said {name}, and {pronoun} shut the door.\n\n"Why, {name}?" said Nora. She waited.{RAIN}' * times
    )


def drafted(text, author=""):
    book = Book("test", "A Wet Year", text, author)
    return draft_cast(book, find_for_draft(book), 60)


def people(text, author=""):
    return {each.name: each for each in drafted(text, author).cast.characters.values()}


@pytest.mark.parametrize(
    ("name", "aside"),
    [
        ("Mr. Newton", "The curate owned a portrait of Isaac Newton."),
        ("Mr. Pope", "To err is human, as Alexander Pope says."),
        ("William", "The cook called her poker Billy Blackstick."),
        ("Oliver", "The wall was knocked down by Oliver Cromwell."),
        ("Lord Tarn", "In the old wars Hedger Tarn took a fort."),
    ],
)
def test_a_namesake_met_once_gives_nobody_a_name(name, aside):
    found = people(scenes(name) + aside)
    assert found.keys() == {name, "Nora"}
    assert found[name].aliases == () and len(found[name].terms) == 1


def test_a_full_name_that_brings_the_person_in_is_theirs():
    assert people(f"The mill belonged to Odo Tarn.{RAIN}{scenes('Mr. Tarn')}")["Odo Tarn"].aliases == ("Mr. Tarn",)


def test_a_narrator_is_not_his_dead_father():
    found = people(f"I am the only son of the late Henry Tarn.{RAIN}{scenes('Mr. Tarn')}")
    assert found.keys() == {"Mr. Tarn", "Henry Tarn", "Nora"} and found["Mr. Tarn"].first == ()


def test_one_name_of_a_list_brings_nobody_in():
    opening = "It might be George Tarn, or John Tarn, or Hugh Tarn."
    assert people(opening + RAIN + scenes("Mr. Tarn")).keys() == {"Mr. Tarn", "Nora"}


@pytest.mark.parametrize(
    ("parent", "pronoun", "child"),
    [
        ("Mrs. Tarn", "she", "Felix"),
        ("Mrs. Tarn", "she", "Osk"),
        ("Mrs. Tarn", "she", "Lucy"),
        ("Mr. Tarn", "he", "Hugh"),
    ],
)
def test_a_parent_and_a_child_are_two(parent, pronoun, child):
    aside = f'Nora had loved young {child} Tarn.\n\n"Poor {child}," said Nora. "Did {child} Tarn love me? {child} did."'
    found = people(scenes(parent, pronoun) + aside)
    assert found.keys() == {parent, f"{child} Tarn", "Nora"}
    assert found[parent].gender == {"she": "female", "he": "male"}[pronoun]


def test_a_father_and_a_son_whom_the_narrator_names_in_turn_are_two():
    text = f"Walter Tarn came home.{RAIN}" + f"Walter looked up. Dr. Tarn nodded.{RAIN}" * 6
    assert people(text).keys() == {"Walter Tarn", "Dr. Tarn"}


@pytest.mark.parametrize(
    ("name", "pet"), [("Tinder Wick", "Tind"), ("Gwendolen Wick", "Gwen"), ("Elfrida Wick", "Elfie")]
)
def test_a_pet_name_joins_its_owner(name, pet):
    found = people(
        f'{name} sat down, and she wept.\n\n"Go home, {pet}," said Nora. {pet} looked up, and she left.{RAIN}' * 4
    )
    assert found.keys() == {name, "Nora"}
    assert found[name].aliases == (pet,) and found[name].first == (name.split()[0], pet)


def test_a_doctor_and_his_cousin_of_one_surname_are_two():
    found = people(f"Mr. Odo Tarn came home.{RAIN}" + f"Mr. Tarn looked up.{RAIN}Dr. Tarn nodded.{RAIN}" * 6)
    assert found.keys() == {"Mr. Odo Tarn", "Dr. Tarn"}


def test_names_that_only_begin_alike_are_two():
    text = f'Gwen and Gwendolen Wick sat down. "No," said Gwen to Gwendolen.{RAIN}' * 4
    assert people(text).keys() == {"Gwen", "Gwendolen Wick"}


@pytest.mark.parametrize(
    ("author", "front"),
    [
        ("Edith Quarle", "Edith Quarle wrote this at home. Miss Quarle took a year over it.\n\n"),
        ("Quarle, Edith", "Miss Edith Quarle took a year over this.\n\n"),
        ("E. M. Quarle", "Edith Quarle took a year over this.\n\n"),
        ("", "A Wet Year\n\nby Edith Quarle\n\n"),
        ("", "A WET YEAR\n\nBY\n\nEDITH QUARLE\n\n"),
    ],
)
def test_the_author_is_not_listed(author, front):
    draft = drafted(front + scenes("Edith", "she"), author)
    assert [each.name for each in draft.cast.characters.values()] == ["Edith", "Nora"]
    assert "quarle" not in draft_text(draft, "book.txt").lower()


def test_a_character_may_have_the_authors_surname():
    assert "Mr. Quarle" in people(scenes("Mr. Quarle"), "Edith Quarle")


def test_the_draft_counts_each_name_and_lists_only_sure_aliases(tmp_path):
    brothers = '"No," said Odo Tarn. "Yes," said Hugh Tarn. "Come, Odo," said Hugh. "Go, Mr. Tarn," said Nora.'
    draft = drafted((brothers + RAIN) * 3)
    text = draft_text(draft, "book.txt")
    assert "[characters.odo-tarn]\n# Uses: Odo Tarn 3, Odo 3\n" in text
    assert "# Left out, as they may mean another: Mr. Tarn 3\n" in text
    (path := tmp_path / "cast.toml").write_text(text, "utf-8")
    assert read_cast(path).characters == draft.cast.characters
    assert {alias for each in draft.cast.characters.values() for alias in each.aliases} == {"Odo", "Hugh"}


def test_invented_places_are_drafted_and_real_ones_are_not():
    journey = (
        "Nora lived in Pellwick, at Osier Hall, and went to Pellwick from London in June. She stayed in Paris, "
        "walked in Hyde Park, spoke in French and sailed on board the Marwen. "
    )
    assert set(drafted(journey * 4).cast.places) == {"Pellwick", "Osier Hall", "Marwen"}


def test_a_name_that_is_a_word_too_keeps_its_only_term():
    found = people(scenes("Curly") + "His hair was curly. " * 6)
    assert found["Curly"].first == ("Curly",)
