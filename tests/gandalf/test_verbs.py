import csv
import re
from pathlib import Path

import pytest

import longfic
from longfic.books.catalog import SAMPLE_DIR
from longfic.books.characters.casts import read_cast
from tests.chat_server import chat_server, prompt

STORY = SAMPLE_DIR / "story.txt"


def test_a_draft_finds_the_characters_and_is_a_cast_that_lacks_only_descriptions(longfic_command, tmp_path):
    (draft := tmp_path / "draft.toml").write_text(longfic_command("cast", STORY).out, "utf-8")
    drafted = {term for each in read_cast(draft).characters.values() for term in each.terms}
    described = [each for each in read_cast(SAMPLE_DIR / "cast.toml").characters.values() if each.facts]
    missed = [each for each in described if not drafted & set(each.terms)]
    assert len(missed) <= 2
    assert all(each.first[0] in draft.read_text("utf-8").partition("Other frequent names")[2] for each in missed)
    problems = longfic_command("gandalf", "check", draft).out.splitlines()
    assert len(problems) == 4 and all("0 characters have a description" in each for each in problems)
    assert "too few described characters" in longfic_command("run", "gandalf", "--books", draft).error()


def test_a_draft_says_what_it_kept_only_if_it_left_some_out(longfic_command):
    assert re.search(r"Found \d+ characters\.", longfic_command("cast", STORY).err)
    assert "and kept the 5 most often named." in longfic_command("cast", STORY, "--characters", 5).err


def test_a_standard_ebook_goes_from_a_draft_to_swap_questions_with_descriptions_alone(
    mirror, longfic_command, tmp_path
):
    path = Path(mirror).resolve().parent / "samples" / "pair-of-blue-eyes.epub"
    if not path.is_file():
        pytest.skip(f"needs {path.name} in the folder `samples` beside the mirror")
    assert longfic_command("cast", path, "--out", "eyes.toml").code == 0
    draft = tmp_path / "eyes.toml"
    cast = read_cast(draft)
    genders = {each.name: each.gender for each in cast.characters.values()}
    assert (genders["Stephen Smith"], genders["Mrs. Jethway"], genders["Felix Jethway"]) == ("male", "female", "male")
    assert not genders.keys() & {"Adam Smith", "Thomas Hardy"}
    assert "Endelstow" in cast.places and "London" not in cast.places

    facts = {
        "william-worm": '{ text = "the servant who lets in a visitor at night", cues = ["horn lantern", "let us in"] }',
        "robert-lickpan": '{ text = "the driver who points out a rich widow", cues = ["portmanteau", "widder"] }',
    }
    text = draft.read_text("utf-8")
    for key, fact in facts.items():
        text = text.replace(f"[characters.{key}]\n", f"[characters.{key}]\nlevel_1 = {fact}\n")
    draft.write_text(text, "utf-8")
    assert "Descriptions: 2. Problems: 0." in longfic_command("gandalf", "check", draft).out
    rows = longfic.load("gandalf", "Desc2Name-Swap", split="test", books=[draft])
    assert len(rows) == 2 and all(len(set(choices)) == 10 for choices in rows["choices"])
    assert "Questions: 2. Problems: 0." in longfic_command("gandalf", "replay", "--books", draft).out
    assert "Desc2Name-Swap" in longfic.build("gandalf", books=[draft], out=tmp_path / "data").rows
    (book,) = longfic.load("gandalf", "books-Swap", split="test", books=[draft])
    assert not re.search(r"\b(Elfride|Elfie|Swancourt|Lickpan|Jethway|Endelstow)\b", book["text"])


def test_a_cast_with_one_description_passes_the_check_and_is_told_what_it_lacks(longfic_command, tmp_path):
    (tmp_path / "mill.txt").write_text('In the flood the ferry was lost. "Wait," said Odo Marsh.', "utf-8")
    text = longfic_command("cast", "mill.txt").out
    fact = 'level_1 = { text = "the ferryman", cues = ["ferry", "flood"] }\n'
    (tmp_path / "mill.toml").write_text(text.replace("gender =", f"{fact}gender ="), "utf-8")
    checked = longfic_command("gandalf", "check", "mill.toml").out
    assert "level 1: 1 character has a description" in checked and "Problems: 0." in checked
    built = longfic_command("build", "gandalf", "--books", "mill.toml", "--out", "data")
    assert built.code == 0 and "Desc2Name-Swap needs fewer" in built.err and "its last quarter" in built.err


def test_a_models_descriptions_are_kept_only_if_they_pass_the_check(longfic_command, tmp_path):
    def reply(body):
        name = prompt(body).rpartition("\n")[2].removesuffix(" is")
        other = re.search(r'end with "(.+?)"', prompt(body))
        number = len(server.requests)
        if number % 4 == 0:
            return f"the one who is called {name}"
        return (
            f'"The holder of ticket {number} who greets {other[1]}."'
            if other
            else f"{name} is the holder of seat {number}."
        )

    with chat_server(reply) as server:
        flags = ("--model", "openai:any", "--base-url", server.url, "--concurrency", 1)
        finished = longfic_command("cast", STORY, "--out", "draft.toml", *flags)
    assert "names its subject" in finished.err
    cast = read_cast(tmp_path / "draft.toml")
    assert cast.label_source == "model-labelled"
    assert not any("is called" in fact.text for each in cast.characters.values() for fact in each.facts)
    assert "Problems: 0." in longfic_command("gandalf", "check", "draft.toml").out
    run = longfic_command(
        "run", "gandalf", "--books", "draft.toml", "--config", "Desc2Name-Rep", "--model", "tfidf", "--json"
    )
    assert run.json()["scores"]["n_level_2"] >= 10
    assert "may hold somebody's work" in longfic_command("cast", STORY, "--out", "draft.toml").error()


@pytest.mark.parametrize(
    ("content", "message"), [(b"", "empty"), (bytes(range(256)) * 9, "not a text file"), (b"it rained.", "No named")]
)
def test_a_file_that_is_no_story(longfic_command, tmp_path, content, message):
    (tmp_path / "book.txt").write_bytes(content)
    assert message in longfic_command("cast", "book.txt").error()


def test_survivors_shows_a_kept_name_and_a_character_that_the_cast_lacks(longfic_command, own_book):
    assert longfic_command("gandalf", "survivors", "--books", own_book, "--json").json() == {"lift": {}}
    with own_book.with_suffix(".txt").open("a") as file:
        file.write("\nThey prayed to St. Hilda" + ", and to Mrs. Quibell" * 99 + ".\n")
    assert longfic_command("gandalf", "survivors", "--books", own_book, "--json").json() == {"lift": {"Hilda": 1}}
    assert "not in the cast: Mrs Quibell 99, " in longfic_command("gandalf", "survivors", "--books", own_book).out


def test_an_audit_sheet_goes_out_and_comes_back(longfic_command, tmp_path):
    longfic_command("gandalf", "audit", "--books", "sample", "--size", 20, "--out", "audit.csv")
    with (tmp_path / "audit.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert sorted(row["level"] for row in rows) == sorted("1234" * 5) and all(row["evidence"] for row in rows)
    assert "line 2: mark `true`" in longfic_command("gandalf", "audited", "audit.csv").error()
    with (tmp_path / "audit.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(
            row | {"true": "Yes", "unique": "n" if n < 2 else "y", "grammatical": 1} for n, row in enumerate(rows)
        )
    assert re.search(r"all +18 +20 +90\.0", longfic_command("gandalf", "audited", "audit.csv").out)


def test_an_audit_sheet_may_be_retyped_but_its_levels_must_be_levels(longfic_command, tmp_path):
    sheet = "book_id,level,true,unique,grammatical\nsample,1,y,y,y\n{},{},y,y,n\n"
    results = []
    for book, level in (("sample", "1"), ("Sample", "1.0"), ("sample", "n/a")):
        (tmp_path / "audit.csv").write_text(sheet.format(book, level), encoding="utf-8")
        results.append(longfic_command("gandalf", "audited", "audit.csv"))
    assert results[0].out == results[1].out
    assert "line 3: the level is 1, 2, 3 or 4, not 'n/a'" in results[2].error()


def test_leakage_tells_a_model_that_only_remembers(longfic_command):
    from gandalf.builder import Gandalf

    known = {row["question"]: row["choices"][row["label"]] for row in Gandalf("Desc2Name", "sample").rows("test")}

    def remember(body):
        name = known.get(re.search(r"Who is (.*)\?", prompt(body).rpartition("Question:")[2])[1], "")
        found = re.search(rf"^([A-J])\. {re.escape(name)}$", prompt(body), re.MULTILINE)
        return found[1] if found else "A"

    with chat_server(remember) as server:
        flags = ("--model", "openai:any", "--base-url", server.url, "--books", "sample", "--limit", 60, "--json")
        first = longfic_command("gandalf", "leakage", "--context", "head:200", *flags).json()
        assert longfic_command("gandalf", "leakage", "--context", "head:200", *flags).json() == first
    assert len(server.requests) == 4 * 60 and first["seed"] != 0
    over_chance, survives, memory, reading = (gaps[0] for gaps in list(first["gaps"].values())[:4])
    assert over_chance["difference"] == pytest.approx(0.9) and survives["mean_b"] == pytest.approx(0.1)
    assert memory["ci_low"] > 0.5 and memory["mean_a"] == 1
    assert reading["difference"] == 0 and not reading["significant"]
