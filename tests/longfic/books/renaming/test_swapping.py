import random
import re
from itertools import pairwise

import pytest

from longfic import LongficError, read_book
from longfic.books.book import Book, Span
from longfic.books.catalog import CASTS, SAMPLE_DIR
from longfic.books.characters.casts import read_cast
from longfic.books.characters.wordnet import ordinary_words
from longfic.books.renaming.names import given_name_genders, swap_pool
from longfic.books.renaming.swapping import RULE, Swappable, swap_names

PEOPLE = [
    ("Margaret Crane", "female", "Margaret,Peg", "Crane", "Margaret"),
    ("Ida Crane", "female", "Ida", "Crane", "Ida"),
    ("Mrs. Crane", "female", "", "Crane"),
    ("Odo Marsh", "male", "Odo", "Marsh", "Mr. Marsh"),
    ("Nina Marsh", "female", "Nina", "Marsh", "Nina", ["Miss Marsh"]),
    ("Ivo de Vere", "male", "Ivo", "Vere"),
]
NAMES = {
    "margaret-crane": "Marlow",
    "ida-crane": "Belden",
    "mrs-crane": "Corley",
    "odo-marsh": "Hanlon",
    "nina-marsh": "Tedder",
    "ivo-de-vere": "Renner",
}
BACKGROUND = "Peg, Peg, Ida, Mrs. Crane, Mr. Marsh, Nina and Ivo. She returns in brown.\n\n"


def whole(book):
    return Span(0, len(book.text))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Margaret Crane, Miss Margaret, Peg’s, PEG CRANE", "Marlow, Miss Marlow, Marlow’s, MARLOW"),
        ("Odo Marsh, Mr. Marsh, Marsh, MR. MARSH", "Hanlon, Mr. Hanlon, Hanlon, MR. HANLON"),
        ("Miss Marsh, Mrs. Crane", "Miss Tedder, Mrs. Corley"),
        ("Ivo de Vere, Mr. de Vere, De Vere", "Renner, Mr. Renner, Renner"),
        ("an Ida, two Idas, _Ida_, Ida _Crane_", "a Belden, two Beldens, _Belden_, _Belden_"),
        ("Margaret “Peg” Crane gave Marsh Ida's hat", "Marlow gave Hanlon Belden's hat"),
        ("O. Marsh, Ivo: Mr. V. left. Yours, O. M.", "Hanlon, Renner: Mr. Renner left. Yours, Hanlon."),
        ("Ida Returns", "Belden Returns"),
        # What is nobody's own keeps its fixed name.
        ("the Marshes, the Marsh family, a Marsh", "the {Marsh}s, the {Marsh} family, a {Marsh}"),
        ("Miss Crane, Mr. Crane, Mrs. Marsh", "Miss {Crane}, Mr. {Crane}, Mrs. {Marsh}"),
        ("Mrs. Odo Marsh, Ida Marsh, Captain Marsh", "Mrs. {Odo} {Marsh}, {Ida} {Marsh}, Captain {Marsh}"),
        ("Sarah Marsh and Ida Brown arrived", "Sarah {Marsh} and {Ida} Brown arrived"),
        ("Marsh Street, the Vere Arms, Lake Ida", "{Marsh} Street, the {Vere} Arms, Lake {Ida}"),
        ("at the Ivo, the brig Nina, Marsh and Marsh", "at the {Ivo}, the brig {Nina}, {Marsh} and {Marsh}"),
        ("Her name was Margaret, and we called her Peg.", "Her name was {Margaret}, and we called her Marlow."),
        ("Peg, or Margaret, sat.", "Marlow, or {Margaret}, sat."),
        ("Vere is his father's family name.", "{Vere} is his father's family name."),
        ("My mother's name was Ida.", "My mother's name was {Ida}."),
    ],
)
def test_a_swapping_name_stands_for_all_of_a_characters_own_forms_and_nothing_else(story, old, new):
    book = Swappable(*story(BACKGROUND + old, PEOPLE))
    expected = new.format(**book.renamed.table)
    assert book.render(whole(book), NAMES).text.rpartition("\n\n")[2] == expected
    assert book.label(old, NAMES) == expected


def test_a_notice_exchanges_two_names_and_one_may_be_a_spare(story):
    book = Swappable(*story("Ida woke.\n\nIda met Peg.\n\nIda fed Peg.\n\nIda left Peg.\n\nPeg slept.", PEOPLE))
    starts = [match.start() for match in re.finditer("[^\n]+", book.text)]
    swaps = [(starts[2], "Belden", "Marlow"), (starts[3], "Quinby", "Marlow"), (starts[3], "Marlow", "Belden")]
    rendered = book.render(Span(starts[1], starts[4] - 2), NAMES, swaps)
    notices = [f"[From here on, {first} and {second} exchange names.]" for _, first, second in swaps]
    expected = [RULE, "Belden met Marlow.", notices[0], "Marlow fed Belden.", *notices[1:], "Quinby left Marlow."]
    assert rendered.text.split("\n\n") == expected
    assert [rendered.text[slice(*span)] for span in rendered.notices] == notices
    assert rendered.text[slice(*rendered.move(Span(starts[2], starts[3] - 2)))] == "Marlow fed Belden."
    assert book.characters == ("margaret-crane", "ida-crane")
    with pytest.raises(ValueError, match="No paragraph starts"):
        book.render(whole(book), NAMES, [(3, "Belden", "Marlow")])


def test_a_name_of_several_parts_is_never_doubled(story):
    people = [
        ("Guy of Orme", "male", "Guy", "Orme"),
        ("Nan-the-Bun", "female", "Nan,Bun"),
        ("Felix Young", "male", "Felix"),
    ]
    book = Swappable(*story("Guy of Orme met Nan-the-Bun, G.Orme and Felix Young. Young men left.", people))
    names = dict(zip(book.characters, ("Marlow", "Belden", "Hanlon"), strict=True))
    assert book.render(whole(book), names).text.endswith("Marlow met Belden, Marlow and Hanlon. Young men left.")


def test_two_characters_who_are_mostly_called_by_one_name_do_not_swap(story):
    people = [("Ida Crane", "female", "Ida", "Crane"), ("Ida Marsh", "female", "Ida", "Marsh"), PEOPLE[5]]
    book = Swappable(*story("Ida Crane saw Ida Marsh. Ida wept, and Ida laughed at Ivo.", people))
    assert book.characters == ("ivo-de-vere",)
    assert book.unsure_names() == {"Ida": 2}


def replay(book, cast, seed):
    """Follows the notices in the rendered text alone, and holds every pool name there to a mention of its bearer."""
    swappable, rng = Swappable(book, cast, seed), random.Random(seed)
    pool = swap_names(book, len(swappable.characters) + 3, seed, cast)
    starts = [match.start() for match in re.finditer("(?<=\n\n).", swappable.text)]
    swaps = [(start, *rng.sample(pool, 2)) for start in sorted(rng.choices(starts, k=60))]
    bearers = dict(zip(pool, swappable.characters, strict=False))
    rendered = swappable.render(whole(swappable), {key: name for name, key in bearers.items()}, swaps)
    found = []
    names = rf"(?<![^\W_])(?i:({'|'.join(pool)})s?)(?![^\W_])"
    for match in re.finditer(rf"\[From here on, (\w+) and (\w+) exchange names\.\]|{names}", rendered.text):
        if match[1]:
            bearers[match[1]], bearers[match[2]] = bearers.get(match[2]), bearers.get(match[1])
        else:
            found.append((match.start(), bearers[match[3].capitalize()]))
    mentions = [(rendered.move(span), key) for key, spans in swappable.mentions.items() for span in spans]
    assert found == sorted((start + (rendered.text[start] == "_"), key) for (start, _), key in mentions)
    assert len(swappable.characters) >= 10


@pytest.mark.parametrize("seed", range(3))
def test_the_sample_obeys_its_notices(seed):
    replay(read_book("sample"), read_cast(SAMPLE_DIR / "cast.toml"), seed)


def test_a_novel_obeys_its_notices(mirror):
    replay(read_book("1342"), read_cast(CASTS / "1342.toml"), 0)


def test_the_pool_is_plain_and_no_name_opens_another():
    pool = sorted(swap_pool())
    assert len(pool) >= 300 and all(re.fullmatch("[A-Z][a-z]{4,5}[^s]", name) for name in pool)
    assert not any(later.startswith(name) for name, later in pairwise(pool))
    assert not {name.lower() for name in pool} & (ordinary_words() or set())
    assert not given_name_genders().keys() & pool


def test_drawn_names_are_new_to_the_book_and_follow_the_seed():
    first, second, *rest = swap_names(Book("a", "", ""), 20, 0)
    book = Book("a", "", f"{first.upper()} and the {second}s")
    assert not {first, second} & set(swap_names(book, len(swap_pool()) - 2, 0))
    assert len({name[:3] for name in rest}) == 18 and swap_names(Book("a", "", ""), 20, 1)[2:] != rest
    with pytest.raises(LongficError, match="only"):
        swap_names(book, len(swap_pool()), 0)
