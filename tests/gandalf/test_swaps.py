"""Questions on names that swap."""

import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import longfic
from gandalf.builder import Gandalf
from gandalf.source import open_source
from gandalf.swaps.edition import Edition, SwapBook
from gandalf.swaps.replay import row_problems
from gandalf.swaps.standard import LENGTHS, listed_lengths
from longfic.books.book import Span

NOTICE = r"\[From here on, (\w+) and (\w+) exchange names\.\]"


def built(books="sample", config="Desc2Name-Swap", split="test", **options):
    builder = Gandalf(config, books, **options)
    return [(row, row.get("context") or builder.texts[row["book_id"]]) for row in builder.rows(split)]


@pytest.fixture(scope="module")
def source():
    return SwapBook(open_source(longfic.select("sample")[0]), seed=0)


def edition(source, seed):
    source.seed, whole = seed, Span(0, len(source.swappable.text))
    return Edition(source, whole, list(source.askable(whole)), 2)


@settings(max_examples=15)
@given(seed=st.integers())
def test_every_row_replays_from_the_text_under_any_seed(source, seed):
    made = edition(source, seed)
    rows = list(made.questions())
    assert rows and not [problem for row in rows for problem in row_problems(row, made.text)]


def test_the_label_follows_from_the_swaps_column_and_the_text_obeys_it():
    [book] = Gandalf("books-Swap", "sample").rows("test")
    text = book["text"]
    assert [(*each.span(), list(each.groups())) for each in re.finditer(NOTICE, text)] == [
        (each["start"], each["end"], each["names"]) for each in book["swaps"]
    ]
    for row, _ in built():
        name, passage = row["opening_name"], row["evidence"][0]
        names = {0: name}
        for swap in book["swaps"]:
            if name in swap["names"]:
                names[swap["start"]] = name = swap["names"][1 - swap["names"].index(name)]
        assert row["choices"][row["label"]] == name
        at_last_mention = names[max(at for at in names if at < len(text) - row["distance"])]
        assert text[: len(text) - row["distance"]].lower().rstrip("_s").endswith(at_last_mention.lower())
        assert any(each in text[passage["start"] : passage["end"]] for each in names.values())


def test_the_checker_finds_a_wrong_row():
    row, text = built()[0]
    wrong = {
        "the notices lead": row | {"label": (row["label"] + 1) % 10},
        "the last mention lies": row | {"distance": row["distance"] + 9},
        "the evidence lacks": row | {"evidence": row["evidence"][:-1]},
    }
    for message, each in wrong.items():
        assert any(message in problem for problem in row_problems(each, text))
    on_stage = f"{text}\n\n{row['choices'][row['label'] - 1]} came back."
    assert any("on stage" in problem for problem in row_problems(row, on_stage))


def test_no_name_that_the_text_makes_prominent_is_likelier_than_another(source):
    """Over many seeds, the answer's rank among the choices is even, by any count that ignores the question."""
    ranks = {"uses": Counter(), "last use": Counter(), "first notice": Counter(), "opening": Counter()}
    for seed in range(300):
        made = edition(source, seed)
        row, story = next(made.questions()), re.sub(NOTICE, "", made.text)
        keys = {
            "uses": lambda name: (story.count(name), name),  # noqa: B023
            "last use": lambda name: (story.rfind(name), name),  # noqa: B023
            "first notice": lambda name: [name in each["names"] for each in made.swaps].index(True),  # noqa: B023
            "opening": lambda name: (name != row["opening_name"], name),  # noqa: B023
        }
        for kind, key in keys.items():
            ranks[kind][sorted(sorted(row["choices"]), key=key).index(row["choices"][row["label"]])] += 1
        assert len({sum(name in each["names"] for each in made.swaps[-15:]) for name in row["choices"]}) == 1
    for counts in ranks.values():
        assert sum((counts[rank] - 30) ** 2 / 30 for rank in range(10)) < 27.9  # Chi-squared, 9 degrees, p = 0.001.


def test_a_new_seed_gives_new_answers_to_the_same_questions_and_a_users_book_works(own_book):
    first, second = ({row["id"]: row["choices"][row["label"]] for row, _ in built(seed=seed)} for seed in (0, 1))
    assert first.keys() == second.keys() and sum(first[key] == second[key] for key in first) < len(first) / 4
    own = built([own_book])
    assert own and not [problem for row, text in own for problem in row_problems(row, text)]


@pytest.mark.parametrize("context", ["full", "none", "head:20%", "tail:20%"])
def test_perfect_memory_needs_the_whole_text(context):
    result = longfic.run("gandalf", "Desc2Name-Swap", books="sample", model="perfect-memory", context=context)
    assert result.score.value == 1 if context == "full" else result.score.value < 0.3


def test_the_verb_replays_every_row(longfic_command):
    assert "Problems: 0." in longfic_command("gandalf", "replay", "--books", "sample").out


def test_real_novels_replay(mirror):
    rows = built("43,768,41323")
    assert len(rows) > 20 and not [problem for row, text in rows for problem in row_problems(row, text)]


def test_standard_contexts_differ_only_in_length(mirror, small_model):
    from transformers import AutoTokenizer

    book = next(key for key, lengths in listed_lengths().items() if len(lengths) == len(LENGTHS))
    tokenizer = AutoTokenizer.from_pretrained(small_model)
    for length, tokens in LENGTHS.items():
        rows = [row for row, _ in built(book, "Standard", length)]
        assert Counter(row["level"] for row in rows) == {1: len(rows) / 3, 2: 2 * len(rows) / 3}
        assert {len(row["swaps"]) for row in rows} == {25}
        assert not [problem for row in rows for problem in row_problems(row, row["context"])]
        assert 2 / 3 * 1.024 * tokens < len(tokenizer.encode(rows[0]["context"], verbose=False)) < tokens - 200
