from collections import Counter
from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dh_relations.items import Item, faults
from dh_relations.sets.definitions import Group, Section, generate, read_definitions
from dh_relations.sets.question_files import format_questions, parse_questions
from longfic import LongficError

INTRUDERS = " ".join(f"x{index}" for index in range(20))
CLEAN = f"\" A comment\n: child-father\nZoë Odo\nIda Odo\nEm'ly Dan\n\n: the crew\nAl Bo Cy Di :: {INTRUDERS}\n:end\n"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "relations.txt").write_bytes(text.encode(encoding))
        return read_definitions(tmp_path / "relations.txt")

    return read


def test_pairs_with_the_same_second_term_make_no_analogy(read):
    assert [(*item.terms, item.answer) for item in generate(read(CLEAN)[:1])] == [
        ("Zoë", "Odo", "Em'ly", "Dan"),
        ("Ida", "Odo", "Em'ly", "Dan"),
        ("Em'ly", "Dan", "Zoë", "Odo"),
        ("Em'ly", "Dan", "Ida", "Odo"),
    ]


@given(st.integers(3, 7), st.integers(0, 99))
def test_every_triple_meets_every_intruder_once(members, seed):
    levels = tuple(tuple(f"x{level}{index}" for index in range(5)) for level in (1, 2, 3, 4))
    items = generate([Section("s", groups=[Group(tuple("abcdefg"[:members]), levels)])], seed)
    assert len({frozenset(item.terms) for item in items}) == len(items) == 20 * comb(members, 3)
    assert all(item.answer in item.terms and item.answer[:2] == f"x{item.level}" for item in items)


def test_term_order_is_even_fixed_and_local(read):
    items = generate(read(f": s\na b c d e f g h :: {INTRUDERS}"))
    assert all(230 < count < 330 for count in Counter(item.terms.index(item.answer) for item in items).values())
    assert generate(read(f": r\nA B\nC D\n: s\na b c d e f g h :: {INTRUDERS}"))[2:] == items
    assert generate(read(f": s\na b c d e f g h :: {INTRUDERS}"), seed=1) != items


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace(" ", "\t"), "utf-16"),
        (CLEAN.replace("ë", "e\u0308").replace("'", "’").replace('"', "“"), "utf-8"),
        (CLEAN.replace("Al Bo Cy Di :: ", "Al, Bo, Cy, Di::").replace(" Odo", ";Odo;;"), "utf-8"),
        (CLEAN.replace("\n", "  \n\n  ").replace(":end", ": END").replace(": the", ":the"), "utf-8"),
    ],
)
def test_a_file_as_people_save_it_reads_the_same(read, text, encoding):
    assert read(text, encoding) == read(CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (": s\na b\nMr Darcy Pemberley", "line 3: expected a pair.*underscores"),
        ("My relations\n: s\na b\nc d", "line 1: 'My relations' is in no section"),
        (": s\na b\nc d\n:end\ne f", "line 5: .* no section"),
        (f": s\n\na b :: {INTRUDERS}", "line 3: a group needs three"),
        (": s\na b c :: x y z", "line 2: found 3 intruders"),
        (": s\na b c :: x", "line 2: found 1 intruder,"),
        (": s\na", "found 1 term and"),
        (f": s\na b\na b c :: {INTRUDERS}", "line 3: .* both pairs and groups"),
        (": s\na b\nc d\n: s\ne f", "line 4: each section needs a name of its own"),
        (': s\na b\n"c","d"', "line 3: .* without quotation marks"),
        (": s\na b\nc\u200e d", r"line 3: 'c\\u200e' has an invisible character"),
        ('" format 2\n: s\na b\nc d', "line 1: .* Upgrade"),
        (": s\na b\nc b", "'s' gives no question"),
        ('" nothing', "defines nothing"),
    ],
)
def test_a_malformed_line_is_reported_with_its_number(read, text, message):
    with pytest.raises(LongficError, match=message):
        read(text)


def test_too_many_questions_are_refused_before_any_is_made(read):
    with pytest.raises(LongficError, match="over the limit"):
        generate(read(f": s\n{' '.join(f'm{index}' for index in range(2000))} :: {INTRUDERS}"))


def test_question_files_round_trip(read):
    items = generate(read(CLEAN))
    assert list(parse_questions("\n".join(format_questions(items)), "file")) == items
    with pytest.raises(LongficError, match="file, line 2"):
        list(parse_questions(": s\na b c", "file"))


def test_faults():
    repeated = Item("s", ("a", "b", "a", "x"), "x", 1)
    items = [repeated, repeated, Item("s", ("a", "b", "a"), "d"), Item("s", ("a", "b", "c"), "a")]
    assert list(faults(items)) == [["repeated_term"], ["repeated_term", "duplicate"], [], ["answer_in_question"]]
