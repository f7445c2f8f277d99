import re
from itertools import product

import pytest

from longfic.books.book import Span
from longfic.books.characters.wordnet import ordinary_words
from longfic.books.renaming.finding import Finder
from longfic.books.renaming.names import given_name_genders, place_names, shipped_names
from longfic.books.renaming.renamed import Renamed, rename_book
from longfic.books.renaming.roster import Roster
from longfic.books.renaming.survivors import leftover_names

PEOPLE = [
    ("John Marsh", "male", "John", "Marsh"),
    ("Ida Crane", "female", "Ida", "Crane"),
    ("Lady de Vere", "female", "", "Vere"),
    ("Zoë Lee-Hart", "female", "Zoë", "Lee-Hart"),
    ("Don Doe", "male", "Don", "Doe"),
    ("Liv McBain", "female", "Liv", "McBain"),
    ("Will Quibbins", "male", "", "Quibbins"),
    ("Grey Paw", "male", "", "Paw"),
    ("King Henry", "male", "Henry"),
    ("George", "male", "George"),
]
PLACES = ("Pellbridge Hall", "Dreary House", "the Plover", "Marsh Lodge", "Ostrania", "Tuppen's Bank")
TABLE = dict(
    pair.split(">")
    for pair in (
        "John>Edgar,Marsh>Lyle,Ida>Constance,Crane>Voss,Vere>Holt,Zoë>Jemima,Lee-Hart>Quill,Don>Felix,Doe>Pym,"
        "Liv>Greta,McBain>Orme,Will>Basil,Quibbins>Tate,Grey>Hugo,Paw>Reed,Henry>Oscar,George>Ralph,"
        "Pellbridge>Aldwick,Pellbridge Hall>Aldwick Hall,Dreary House>Elmby House,Plover>Tarnholm,"
        "Marsh Lodge>Lyle Lodge,Ostrania>Norlcote,Tuppen>Kirnby,Tuppen's Bank>Kirnby's Bank"
    ).split(",")
)
BACKGROUND = "So said Will, and said Will, and said Will. He does; he will. A grey plover, a dreary marsh, a crane.\n\n"


@pytest.fixture
def rename(story):
    def renamed(text):
        book, cast = story(BACKGROUND + text, PEOPLE, PLACES, keep=("Mount Ida",))
        return Renamed(book, Finder(Roster(cast), book.text), TABLE).text.partition("\n\n")[2]

    return renamed


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Ida's, Ida’s", "Constance's, Constance’s"),
        ("the Marshes and the Cranes' house", "the Lyles and the Vosses' house"),
        ("IDA CRANE, THE CRANES, McBAIN", "CONSTANCE VOSS, THE VOSSES, ORME"),
        ("_Ida_--Crane—“Ida”", "_Constance_--Voss—“Constance”"),
        ("Lady de\nVere. De Vere", "Lady Holt. Holt"),
        ("Cra-\nne, Cra- ne, Lee-\nHart", "Voss, Voss, Quill"),
        ("Zoë, Zoe, ZOË", "Jemima, Jemima, JEMIMA"),
        ("an Ida, A McBain, a Quibbinsian joke", "a Constance, An Orme, a Tatian joke"),
        ("Quibbins' hat, but 'Quibbins' to us", "Tate's hat, but 'Tate' to us"),
        # Words of a name that are no terms.
        ("Will Quibbins and Grey Paw", "Basil Tate and Hugo Reed"),
        ("Will turned. Will's hat fell. “Will!” Poor Will.", "Basil turned. Basil's hat fell. “Basil!” Poor Basil."),
        ("He gave the book to John.", "He gave the book to Edgar."),
        ("Will Marsh come?", "Will Lyle come?"),
        # Initials.
        ("He signed J. Marsh, or J. R. MARSH, or John M.", "He signed E. Lyle, or E. R. LYLE, or Edgar L."),
        ("Marsh cut J. M. and J.M. in it", "Lyle cut E. L. and E.L. in it"),
        ("Ask Mrs. C. or Mr. Q. now", "Ask Mrs. V. or Mr. T. now"),
        ("John wrote: Yours ever,\n\n“J.”", "Edgar wrote: Yours ever,\n\n“E.”"),
        ("T. Marsh, said I. Crane left.", "T. Lyle, said I. Voss left."),
        # Places.
        ("Pellbridge Hall, Pellbridge's mill, PELLBRIDGE", "Aldwick Hall, Aldwick's mill, ALDWICK"),
        ("Dreary House. Dreary days.", "Elmby House. Dreary days."),
        ("the _Plover_ sailed. Plover cried.", "the _Tarnholm_ sailed. Plover cried."),
        ("an Ostranian, two Ostranians", "a Norlcotian, two Norlcotians"),
        ("Tuppen’s Bank, Tuppen's, Marsh Lodge", "Kirnby's Bank, Kirnby's, Lyle Lodge"),
        # The character is the king.
        ("King Henry, Henry VIII, King John Marsh", "King Oscar, Oscar VIII, King Edgar Lyle"),
    ],
)
def test_every_form_of_a_name_is_replaced(rename, old, new):
    assert rename(old) == new


@pytest.mark.parametrize(
    "text",
    [
        "Idaho, Marshal, FLORIDA",
        "Does he? Don't.",
        "CHAPTER LIV",
        "Will you come? He read the Will. Grey clouds hid the Grey Hills.",
        "King John, St. John, Saint George, Pope John, KING JOHN, St. John's Wood",
        "George III, George the Third, George I., John the Baptist",
        "the Gospel of John, John 3:16, John iii. 16, John Milton, John Bull, by George",
        "Mount Ida, MOUNT IDA",
        "At 4 P.M. he read J. S. Mill. P.S. Plan B. failed.\n\nI.\n\nC.",
    ],
)
def test_other_words_and_allusions_stay(rename, text):
    assert rename(text) == text


def test_a_character_whom_the_book_mostly_calls_king_is_renamed(rename):
    assert "George" not in rename("King George spoke. " * 5)


def test_a_short_story_tells_a_name_from_a_word_too(story):
    renamed = rename_book(*story("Will turned. Will you come?", PEOPLE))
    assert renamed.text == f"{renamed.table['Will']} turned. Will you come?"


def test_a_question_is_renamed_as_the_book_is(story):
    renamed = rename_book(*story(BACKGROUND + "At Pellbridge Hall.", PEOPLE, PLACES, title="Dreary House"))
    new = renamed.table
    assert renamed.label("Will") == new["Will"]
    assert renamed.label("Will King John see Pellbridge?") == f"Will King John see {new['Pellbridge']}?"
    assert re.fullmatch(r"\w+ House", renamed.title) and "Dreary" not in renamed.title
    assert (new["Pellbridge Hall"], new["Marsh Lodge"]) == (f"{new['Pellbridge']} Hall", f"{new['Marsh']} Lodge")


@pytest.mark.parametrize(
    ("opening", "left"),
    [
        ("Ferry\n\nBy Ann Other.\n\n", "Ferry\n\n"),
        ("Ferry\n\nBY\n\nANN B. OTHER\n\nCopyright © 2020 Ann Other\n\n", "Ferry\n\n"),
        ("Ferry\n\n_A novel by Ann de Other_\n\n", "Ferry\n\n"),
        ("The Old Ferry, by Ann Other\n\n", "The Old Ferry\n\n"),
        ("Ferry\n\nPat Writer\n\n", "Ferry\n\n"),
        *((same, same) for same in ("Death by Water\n\n", "By Jove.\n\n", "It was built by Ann Other.\n\n")),
    ],
)
def test_the_byline_goes(story, opening, left):
    book, cast = story(f"{opening}The end.", PEOPLE, author="Pat Writer")
    renamed = rename_book(book, cast)
    assert renamed.text == f"{left}The end."
    assert renamed.move(Span(len(opening), len(book.text))) == (len(left), len(renamed.text))


@pytest.mark.parametrize("seed", range(10))
def test_only_a_nickname_becomes_a_nickname(story, seed):
    people = [
        ("Joe", "male", "Joe,Joseph"),
        ("Ivan", "male", "Ivan,Vanya,Ilyitch,Lvov"),
        ("Kitty", "female", "Kitty,Catherine"),
    ]
    new = rename_book(*story("Ivan Ilyitch and Ivan Lvov.", people), seed).table
    nicknames = {name.name: name.nicknames for name in shipped_names()}
    assert {new[term] for term in ("Joseph", "Ivan", "Ilyitch", "Lvov", "Catherine")} <= nicknames.keys()
    for short, formal in (("Joe", "Joseph"), ("Vanya", "Ivan"), ("Kitty", "Catherine")):
        assert new[short] in nicknames[new[formal]]


@pytest.mark.parametrize("seed", range(5))
def test_an_initial_that_fits_two_names_still_fits_both(story, seed):
    people = [("Mr. Bray", "male", "", "Bray"), ("Mr. Bunce", "male", "", "Bunce")]
    bray, bunce, initial = rename_book(*story("Bray, Bunce, Mr. B.", people), seed).text.split(", ")
    assert initial == f"Mr. {bray[0]}." == f"Mr. {bunce[0]}." != "Mr. B."


def test_the_largest_cast_gets_names(story):
    words = ["".join(parts).capitalize() for parts in product(["ba", "de", "fi", "go", "hu", "ka"], repeat=4)][:1000]
    people = [(f"{word}ra {word}x", "female", f"{word}ra", f"{word}x") for word in words]
    renamed = rename_book(*story(". ".join(name for name, *_ in people), people))
    assert len(set(renamed.table.values())) == 2000
    assert set(re.findall(r"\w+", renamed.text)) == set(renamed.table.values())


def test_the_lists_hold_no_repeat_and_no_surname_that_is_a_word():
    names = [*shipped_names(), *place_names()]
    assert len({name.name for name in names}) == len(names)
    assert not {name.name for name in names} & {nickname for name in names for nickname in name.nicknames}
    assert not {name.name.lower() for name in names if name.kind != "first"} & (ordinary_words() or set())
    assert [given_name_genders()[name] for name in ("Abdullah", "Mabel", "Huck")] == ["male", "female", "male"]


def test_leftover_names_are_those_that_renaming_did_not_put_there():
    text = "Edgar met Mr. Tuppen at Dreary House. Tuppen left the Plover on Monday. Then Edgar's aunt saw the Lyles."
    assert leftover_names(text, ["Edgar", "Lyle"]) == {"Mr Tuppen": 2, "Dreary House": 1, "the Plover": 1}
