from dataclasses import replace

import pytest

import longfic
from longfic.cli.compare import print_gaps
from longfic.runs.comparing import gaps

RUN = ("run", "gandalf", "--config", "Desc2Name-Rep", "--books", "sample", "--json")


def test_differences_are_paired_and_by_level(longfic_command):
    runs = longfic_command(*RUN, "--model", "tfidf", "--model", "position").json()["runs"]
    [found] = longfic_command("compare", *(run["predictions"] for run in runs), "--json").json()["comparisons"]
    assert (found["a"], found["b"]) == ("tfidf", "position")
    keys = ["accuracy", *(f"accuracy_level_{level}" for level in (1, 2, 3, 4))]
    for gap, key in zip(found["gaps"], keys, strict=True):
        assert gap["difference"] == pytest.approx(runs[0]["scores"][key] - runs[1]["scores"][key])
        assert gap["ci_low"] < gap["difference"] < gap["ci_high"] and gap["detectable"] > 0
    assert "position minus tfidf" in longfic_command("compare", "longfic-runs").out


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--seed", 4), "seed 0 against 4"),
        (("--split", "level_1"), "split test against level_1"),
        (("--limit", 5), "--limit None against 5"),
        (("--option", "gender=swap"), "option.gender default against swap"),
        (("--books", "shelf"), "books only in the second: lift"),
    ],
)
def test_other_data_is_refused_with_what_differs(longfic_command, own_book, flags, message):
    runs = [longfic_command(*RUN, "--model", "random", *more).json()["predictions"] for more in ((), flags)]
    assert message in longfic_command("compare", *runs).error()


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"model": "other", "chat": "off"}, []),
        ({"context": "none"}, ["context full against closed-book"]),
        ({"prompt": "likelihood-2"}, ["by letter against by likelihood"]),
        ({"prompt": "letter-2"}, ["other wording of the prompts"]),
        ({"chat": "on", "thinking_tokens": "64"}, ["chat off against on", "thinking_tokens 0 against 64"]),
        ({"prompt": "none"}, []),
        ({"prompt": "unknown", "context": "unknown"}, []),
    ],
)
def test_a_pair_says_how_it_was_asked_differently(changes, expected):
    run = longfic.run("gandalf", "Desc2Name", model="tfidf", books="sample", limit=5)
    first = replace(run, setup={**run.setup, "prompt": "letter-1", "chat": "off"})
    comparison = longfic.compare(first, replace(first, setup={**first.setup, **changes}))
    assert comparison.to_dict()["comparisons"][0]["asked_differently"] == expected


def test_the_command_says_that_one_run_was_closed_book(longfic_command):
    for context in ("full", "none"):
        longfic_command(*RUN, "--model", "tfidf", "--context", context, "--limit", 5)
    out = longfic_command("compare", "longfic-runs").out
    assert "asked in different ways: context full against closed-book." in out and out.count("closed-book") == 2


def test_a_gap_over_chance_stays_within_what_scores_allow_and_zero_has_no_minus(capsys):
    run = longfic.run("gandalf", "Desc2Name", model="random", books="sample", limit=10)
    records = [{**each, "prediction": -1 if place else each["row"]["label"]} for place, each in enumerate(run.records)]
    found = gaps(replace(run, records=records), 0.1)
    ends = [end for gap in found for end in (gap.difference.ci_low, gap.difference.ci_high) if end is not None]
    assert min(ends) == -0.1 and max(ends) <= 0.9
    print_gaps("Over chance", found)
    assert "-0.0" not in capsys.readouterr().out
