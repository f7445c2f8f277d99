import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import longfic
from longfic.books.selection import select

TALE = "THE LOCK\n\n" + "\n\n".join(f"Chapter {n}\n\n“Řeka is number {n},” said Bo Reed." for n in range(1, 5))
RUSSIAN = (
    "Сторож открыл ворота, и баржа медленно пошла вниз по реке, как это было каждый день в том году.\n\n"
    "— Пора домой, — сказал Пётр Ильич.\n\n— Нет, — ответила Анна. — Ещё рано.\n"
)


@pytest.fixture
def tale(tmp_path):
    (tmp_path / "tale.txt").write_bytes(TALE.encode("cp1250"))
    return tmp_path / "tale.txt"


def test_the_text_the_chapters_and_what_was_left_out(longfic_command, tale):
    shown = longfic_command("book", tale, "--encoding", "cp1250")
    assert shown.out == TALE.removeprefix("THE LOCK\n\n") + "\n"
    assert "4 chapters" in shown.err and "Left out the title page (8 characters)" in shown.err
    assert longfic_command("book", tale, "--left-out").out == "[the title page] THE LOCK\n"
    lines = longfic_command("book", tale, "--chapters", "--keep", "3-").out.splitlines()
    assert [line.split() for line in lines] == [[n, "44", "characters", "Chapter", n] for n in "34"]
    assert longfic_command("book", tale, "--whole").out.startswith("THE LOCK")
    assert [
        each["number"] for each in longfic_command("book", "sample", "--keep", "2", "--json").json()["chapters"]
    ] == [2]


def test_saved_settings_hold_wherever_the_book_is_read(longfic_command, tale):
    before = select(tale)[0].fingerprint()
    longfic_command("book", tale, "--keep", "1,3-4", "--encoding", "cp1250", "--save")
    settings = tale.with_name("tale.book.toml")
    settings.write_text(settings.read_text() + "# mine\n")
    longfic_command("book", tale, "--language", "fr", "--save")
    assert settings.read_text() == 'format = 1\nkeep = "1,3-4"\nencoding = "cp1250"\n# mine\nlanguage = "fr"\n'

    (chosen,) = select(tale.parent)
    book = chosen.read()
    assert (chosen.cast, book.language) == (None, "fr")
    assert [book.text[each.start : each.end] for each in book.chapters] == [
        f"Chapter {n}\n\n“Řeka is number {n},” said Bo Reed." for n in (1, 3, 4)
    ]
    assert len(longfic.read_book(tale, keep="all").chapters) == 4
    turns = [json.loads(line) for line in longfic_command("dialstory", "turns", tale).out.splitlines()]
    assert [TALE[turn["start"] : turn["end"]] for turn in turns] == [f"Řeka is number {n}," for n in (1, 3, 4)]

    assert chosen.fingerprint()[1] != before[1]
    settings.unlink()
    assert chosen.fingerprint() == before


def test_settings_change_a_benchmarks_rows(longfic_command, own_book):
    def text():
        return longfic.load("gandalf", "books", split="test", books=[own_book])[0]["text"]

    story = text()
    longfic_command("book", own_book.with_suffix(".txt"), "--whole", "--save")
    assert story.startswith("Chapter 1") and text() == f"By Weight Alone\n\n{story}"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--keep", "3-9"], "Cannot keep chapter 9: tale.txt has only 4"),
        (["--keep", "0-2"], "not a range"),
        (["--keep", "3-2"], "not a range"),
        (["--keep", "one"], "not a range"),
        (["--language", "?"], "not a language"),
        (["--encoding", "klingon"], "not an encoding"),
        (["--encoding", "utf-8"], "line 5 has other bytes. Name its encoding with --encoding."),
        ([], "--save needs"),
    ],
)
def test_bad_settings_are_refused_and_not_saved(longfic_command, tale, flags, message):
    assert message in longfic_command("book", tale.name, *flags, "--save").error()
    assert not tale.with_name("tale.book.toml").exists()


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        ('format = 2\nkeep = "1"', "Upgrade"),
        ("format = 1\nkep = 1", "use keep"),
        ("format = 1\nkeep = 0", "not a range"),
    ],
)
def test_a_bad_settings_file_is_named(tale, saved, message):
    tale.with_name("tale.book.toml").write_text(saved)
    with pytest.raises(longfic.LongficError, match=rf"tale\.book\.toml.*{message}"):
        longfic.read_book(tale)


def test_encoding_works_on_every_verb_that_reads_one_book(longfic_command, tale):
    tale.write_bytes(("“Go on,” said Ondřej. Then Ondřej went home, and the gate was shut.\n\n" * 20).encode("cp1250"))
    for verb in (["cast", tale], ["concordance", tale, "gate"], ["dialstory", "turns", tale]):
        assert "Ondřej" in longfic_command(*verb, "--encoding", "cp1250").out


def test_a_language_whose_names_are_not_found_gets_a_message(longfic_command):
    Path("ru.txt").write_text(RUSSIAN, "utf-8")
    Path("el.txt").write_text("«Είναι αργά», είπε ο Νίκος και έκλεισε την πόρτα.", "utf-8")
    assert "is in Russian, whose names" in longfic_command("cast", "ru.txt").error()
    assert "is in Greek" in longfic_command("dialstory", "turns", "el.txt").error()
    finished = longfic_command("dialstory", "turns", "ru.txt")
    assert [json.loads(line)["text"] for line in finished.out.splitlines()] == ["Пора домой,", "Нет,", "Ещё рано."]
    assert "every speaker is null" in finished.err


def test_turns_keep_their_offsets_in_a_file_with_cuts(longfic_command):
    text = "“Go[1] to the lock\xadgate,” said Bo.\n\n[1] Not “Go on.”\n\n[Illustration: “Go on.”]\n\n“Go on.”\n"
    Path("a.txt").write_text(text, "utf-8")
    turns = [json.loads(line) for line in longfic_command("dialstory", "turns", "a.txt").out.splitlines()]
    assert [turn["text"] for turn in turns] == ["Go[1] to the lock\xadgate,", "Go on."]
    assert turns[1]["start"] == text.rindex("Go on.")


def test_output_is_utf8_whatever_the_code_page(tmp_path):
    (tmp_path / "渡.txt").write_text("他说：“走吧。”", "utf-8")
    command = [sys.executable, "-m", "longfic", "book", tmp_path / "渡.txt"]
    finished = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, check=True)
    assert finished.stdout.decode().strip() == "他说：“走吧。”" and "渡" in finished.stderr.decode()


@pytest.fixture
def noted_book(own_book, tmp_path, monkeypatch):
    """A book with two notes, on its encoding and on what is left out, and an empty cache."""
    monkeypatch.setenv("LONGFIC_CACHE", str(tmp_path / "cache"))
    text = own_book.with_suffix(".txt")
    text.write_bytes(text.read_text("utf-8").encode("cp1252", "replace"))
    return own_book


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_command_says_each_note_on_a_book_once(longfic_command, noted_book, jobs):
    flags = ["--config", "Desc2Name,Desc2Name-Swap,Standard", "--books", noted_book, "--out", "data", "--jobs", jobs]
    err = longfic_command("build", "gandalf", *flags).err
    assert (err.count("lift.txt: left out"), err.count("is not UTF-8"), err.count("no rows in train")) == (1, 1, 1)


def test_so_does_each_call_from_python(noted_book, capsys):
    longfic.run_all(books=noted_book)
    assert capsys.readouterr().err.count("lift.txt: left out") == 1
    longfic.read_book(noted_book.with_suffix(".txt"))
    assert capsys.readouterr().err.count("lift.txt: left out") == 1
