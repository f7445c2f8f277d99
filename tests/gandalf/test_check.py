from dataclasses import replace

import pytest

from gandalf.check import check_cast
from gandalf.descriptions import describe, shown_passages
from gandalf.evidence import Evidence
from longfic import LongficError
from longfic.books.book import Book
from longfic.books.characters.casts import read_cast
from longfic.books.characters.drafting import draft_cast
from longfic.books.characters.revising.found import find_for_draft
from longfic.books.characters.wordnet import ordinary_words

TEXT = "Odo Marsh lost his ferry in the flood. Ida Crane was his niece, and Wat Hume her rival at chess."
CAST = """format = 1
book = "sample"
label_source = "test"
[characters.odo]
name = "Odo Marsh"
gender = "male"
first = "Odo"
last = ["Marsh"]
level_1 = { text = "the ferryman", cues = ["ferry", "flood"] }
level_2 = [{ text = "the uncle of {ida}", cues = ["niece", "his"] }]
[characters.ida]
name = "Ida Crane"
Gender = "Female"
first = ["Ida"]
level_2 = [
  { text = "the niece of {odo}", cues = ["niece", "his"] },
  { text = "the rival of {wat}", cues = ["rival", "chess"] },
]
[characters.wat]
name = "Wat Hume"
gender = "male"
last = ["Hume"]
"""


@pytest.fixture
def cast(tmp_path):
    def edited(old="", new=""):
        assert old in CAST
        (tmp_path / "cast.toml").write_text(CAST.replace(old, new, 1))
        return read_cast(tmp_path / "cast.toml")

    return edited


def problems(cast, words=()):
    return check_cast(Evidence(cast, TEXT), words)


FLOOD, NIECE, CHESS = (
    "Odo Marsh lost his ferry in the flood.",
    "Ida was his niece, said Odo.",
    "Ida beat her rival Hume at chess.",
)


def composed(cast, *scenes, gap=1200):
    """The descriptions at levels 3 and 4 of a book in which so many words lie between the scenes."""
    text = ("\n\n" + "word\n\n" * gap).join(scenes) + "\n\nword" * 6000
    return {
        (each.subject.id, each.level, each.text)
        for each in describe(Evidence(cast, text))
        if each.level > 2 and each.is_asked
    }


def test_levels_3_and_4_are_composed_from_bare_relations_and_never_lead_back(cast):
    both = {("ida", 3, "the niece of the ferryman"), ("odo", 4, "the uncle of the rival of Wat Hume")}
    assert composed(cast(), FLOOD, NIECE, CHESS) == both
    assert problems(cast()) == []
    assert composed(cast('niece of {odo}",', 'niece of {odo}", bare = false,'), FLOOD, NIECE, CHESS) < both
    assert composed(cast("the rival of {wat}", "the keen rival of {wat}"), FLOOD, NIECE, CHESS) < both


def test_a_description_that_one_place_answers_is_not_composed(cast):
    assert composed(cast(), FLOOD, NIECE, CHESS, gap=500) == set()
    assert composed(cast(), f"{FLOOD}\n\nIda looked on.", NIECE, f"{CHESS}\n\nOdo looked on.") == set()


def test_a_description_with_two_parses_is_not_composed(cast):
    relation = cast('the niece of {odo}",', 'the person who nurses {odo}", bare = true,')
    assert ("ida", 3, "the person who nurses the ferryman") in composed(relation, FLOOD, NIECE)
    odo = relation.characters["odo"]
    loose = replace(odo, level_1=(replace(odo.level_1[0], text="the person who loses a ferry and weeps"),))
    assert composed(replace(relation, characters=relation.characters | {"odo": loose}), FLOOD, NIECE) == set()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"the ferryman"', '"the ferryman Marsh"', "names its own subject (Marsh)"),
        ('name = "Ida Crane"', 'name = "Ida Marsh"', "'the niece of Odo Marsh' names its own subject"),
        ('"the ferryman"', '"the friend of Hume"', "names Hume outside a slot"),
        ('"the ferryman"', '"He rows."', "must be a phrase"),
        ('"the rival of {wat}"', '"the rival"', "has no {slot}"),
        ('"the rival of {wat}"', '"the niece of {odo}"', "stands 2 times"),
        ('"flood"', '"storm"', "odo: no evidence for 'the ferryman': the book does not have the cue 'storm'"),
        ('["Hume"]', '["Hulme"]', "wat: the book does not have the name 'Hulme'"),
        ('of {wat}"', 'who loses at chess twice a week to {wat}", bare = true', "is marked bare"),
        ('first = ["Ida"]', "", "cannot be renamed"),
    ],
)
def test_check_finds(cast, old, new, message):
    assert any(message in problem for problem in problems(cast(old, new)))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("{wat}", "{walt}", r"cast\.toml, characters\.ida: the slot {walt}"),
        ('"male"', '"man"', "characters.odo: gender is 'man'"),
        ("first =", "frist =", "unknown key 'frist'; use first"),
        ("format = 1", "format = 3", "Upgrade longfic"),
        ('"Odo Marsh"', '"Odo Marsh', "not valid TOML.*line 5"),
    ],
)
def test_a_mistake_names_file_character_and_cause(cast, old, new, message):
    with pytest.raises(LongficError, match=message):
        cast(old, new)


def test_wordnet_flags_a_term_that_is_a_word_too(cast):
    if ordinary_words() is None:
        pytest.skip("needs WordNet")
    [problem] = problems(cast(), ordinary_words())
    assert "'Marsh' is an ordinary word" in problem
    assert problems(cast("[characters.odo]", 'unambiguous = ["Marsh"]\n[characters.odo]'), ordinary_words()) == []


def test_the_verb_passes_a_good_cast_and_fails_a_bad_one(longfic_command, own_book):
    assert "Problems: 0." in longfic_command("gandalf", "check", own_book).out
    own_book.write_text(own_book.read_text("utf-8").replace('cues = ["', 'cues = ["zzz', 1), "utf-8")
    finished = longfic_command("gandalf", "check", own_book)
    assert "Problems: 1." in finished.error() and "lift.toml" in finished.out
    assert "zzz" in longfic_command("run", "gandalf", "--books", own_book).error()


def test_a_chinese_draft_has_no_problem_with_its_names():
    text = "張翠環道：「你來了。」王子平笑道：「我來了。」翠環道：「請坐。」子平道：「好。」王，你好。\n\n" * 12
    book = Book("test", "", text, language="zh")
    cast = draft_cast(book, find_for_draft(book), 60).cast
    assert {"翠環", "子平", "王"} <= {term for each in cast.characters.values() for term in each.terms}
    assert check_cast(Evidence(cast, text)) == []
    lacking = check_cast(Evidence(cast, text.replace("子平", "老殘")))
    assert "王子平: the book does not have the name '子平'" in lacking


@pytest.mark.parametrize(("gap", "is_stretched"), [(10, True), (100, False)])
def test_evidence_reaches_for_the_name_that_the_choices_use(tmp_path, gap, is_stretched):
    found = "Lady Crane lost her boat in the flood."
    text = f"A start.\n\nIda came home.\n\n{'Nothing happens here. ' * gap}\n\n{found}\n\nAn end."
    (path := tmp_path / "ida.toml").write_text(
        'format = 2\nbook = "sample"\nlabel_source = "model-labelled"\n[characters.ida]\nname = "Ida Marsh"\n'
        'aliases = ["Lady Crane"]\ngender = "female"\nfirst = ["Ida"]\nlast = ["Marsh", "Crane"]\n'
        'level_1 = { text = "the person who loses a boat", cues = ["her boat", "flood"] }\n'
    )
    evidence = Evidence(read_cast(path), text)
    ((start, end),) = shown_passages(describe(evidence)[0], evidence)
    assert text[start:end] == (text[text.index("Ida") : text.index("\n\nAn end")] if is_stretched else found)
