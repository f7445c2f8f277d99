"""A user's Chinese book: its cues are found, and it is never passed off as renamed."""

import pytest

import longfic
from longfic.errors import LongficError

NAMES = ["王小明", "李大山", "張玉蘭", "趙文秀", "孫長青", "周海平", "吳秋月", "鄭天成", "馮國安", "陳美華"]
THINGS = ["雨傘", "燈籠", "茶壺", "鑰匙", "竹籃", "棋盤", "銅鏡", "草帽", "風箏", "算盤"]
ENGLISH = "an umbrella, a lantern, a teapot, a key, a basket, a board, a mirror, a hat, a kite, an abacus".split(", ")


@pytest.fixture
def cast(tmp_path):
    pairs = list(zip(NAMES, THINGS, strict=True))
    (tmp_path / "town.txt").write_text(
        "\n\n".join(f"那天{name}在河邊丟了{thing}就回家了。" for name, thing in pairs), "utf-8"
    )
    people = (
        f'[characters.p{number}]\nname = "{name}"\ngender = "unknown"\nfirst = ["{name}"]\n'
        f'level_1 = {{ text = "the person who loses {ENGLISH[number]}", cues = ["丟了{thing}", "河邊"] }}\n'
        for number, (name, thing) in enumerate(pairs)
    )
    path = tmp_path / "town.toml"
    path.write_text('format = 2\nbook = "town.txt"\nlabel_source = "model-labelled"\n' + "".join(people), "utf-8")
    return path


def test_cues_and_names_stand_among_other_letters(cast):
    rows = longfic.load("gandalf", "Desc2Name", split="test", books=cast, with_text=True)
    assert len(rows) == 10
    for row in rows:
        passage = row["text"][row["evidence"][0]["start"] : row["evidence"][0]["end"]]
        assert (
            row["choices"][row["label"]] in passage
            and THINGS[ENGLISH.index(row["question"].partition("loses ")[2])] in passage
        )


@pytest.mark.parametrize("config", ["Desc2Name-Rep", "books-Rep", "Desc2Name-Swap"])
def test_it_is_not_renamed(cast, config):
    with pytest.raises(LongficError, match="Chinese book cannot be renamed"):
        longfic.load("gandalf", config, split="test", books=cast)


def test_the_default_commands_go_on_with_what_it_can_give(cast, longfic_command):
    run = longfic_command("run", "gandalf", "--books", cast, "--model", "random", "--json")
    assert {each["config"] for each in run.json()["runs"]} == {"Desc2Name", "Name2Desc"}
    assert "cannot be renamed" in run.err
    assert longfic_command("gandalf", "check", cast).code == 0
    assert longfic_command("build", "gandalf", "--config", "Desc2Name", "--books", cast, "--out", "data").code == 0
