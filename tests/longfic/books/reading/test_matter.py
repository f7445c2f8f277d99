"""Contents, front and back matter and chapters in files that do not say which is which."""

import pytest

from longfic.books.reading.opening import read_book

PROSE = "The barge was late again, and the keeper waited by the gate. " * 30 + "Nobody came."
HEADINGS = ["CHAPTER I", "CHAPTER II", "CHAPTER III"]
STORY = [text for heading in HEADINGS for text in (heading, PROSE)]


@pytest.fixture
def read(tmp_path):
    def read(*paragraphs, suffix=".txt", **settings):
        path = tmp_path / f"tale{suffix}"
        path.write_text("\n\n".join(paragraphs), "utf-8")
        return read_book(path, **settings)

    return read


def titles(book):
    return [chapter.title for chapter in book.chapters]


FRONTS = {
    "title page": ["THE LOCK", "By Bo Reed.", "Copyright 1921 by Bo Reed. All rights reserved.", "To my old aunt."],
    "contents": ["CONTENTS", "CHAPTER I", "Rain 1", "CHAPTER II", "Sun 9", "CHAPTER III", "Snow 17"],
    "contents without a heading": HEADINGS,
    "contents in another style": ["Contents", "1. Rain", "2. Sun", "3. Snow"],
    "contents with summaries": ["Contents", *(t for each in HEADINGS for t in (each, "In which a barge is late."))],
    "contents run together": ["CONTENTS", "CHAPTER I. In which it rains CHAPTER II. Sun CHAPTER III. Snow 17"],
    "contents, then a preface": ["CONTENTS", *HEADINGS, "PREFACE", "I wrote this book in a wet year.", "B. R."],
    "an epigraph, then contents": ["All waters run to the sea.", "Contents", *HEADINGS],
    "French": ["L’ÉCLUSE", "PRÉFACE", "Ce livre fut écrit sous la pluie."],
}


@pytest.mark.parametrize("front", FRONTS)
def test_front_matter_is_cut(read, front, capsys):
    book = read(*FRONTS[front], *STORY)
    assert (book.text.split("\n\n"), titles(book)) == (STORY, HEADINGS)
    assert "tale.txt: left out the " in capsys.readouterr().err


@pytest.mark.parametrize(
    "back",
    [
        ["Acknowledgments", "I thank my old aunt.", "About the Author", "Bo Reed lives on a barge."],
        ["TABLE DES MATIÈRES", *HEADINGS],
        ["NOTES", "CHAPTER I", "The gate is of oak.", "CHAPTER III", "The keeper was real."],
        ["Transcriber’s note:", "Some commas were added."],
    ],
    ids=lambda back: back[0],
)
def test_back_matter_is_cut(read, back):
    book = read(*STORY, *back)
    assert (book.text.split("\n\n"), titles(book)) == (STORY, HEADINGS)


def test_nothing_follows_the_end(read):
    assert read(*STORY, "THE END", "Ask for our other books.").text.endswith("Nobody came.\n\nTHE END")


@pytest.mark.parametrize(
    "story",
    [
        ["“Help!”", "It was the night that the lock broke.", *STORY],
        ["Prologue", "The lock broke.", *STORY, "Epilogue", "It was mended."],
        ["INTRODUCTION", PROSE, *STORY],
        [*STORY[:4], "Dedication", PROSE, *STORY[4:]],
        [*STORY, "CHAPTER IV", "Notes", PROSE],
        [*STORY, "Notes.", "That was all that the keeper had left."],
        ["BOOK I", "CHAPTER I", "It rained.", "CHAPTER II", "It cleared.", "BOOK II", *STORY],
        ["Preface", *[PROSE] * 4],
        ["THE LOCK", "By Bo Reed", PROSE],
    ],
    ids=range(9),
)
def test_story_that_looks_like_matter_stays(read, story, capsys):
    assert read(*story).text.split("\n\n") == story
    assert capsys.readouterr().err == ""


def test_whole_keeps_the_matter_in_chapters_of_its_own(read):
    paragraphs = ["PREFACE", "I found these papers in a barge.", *STORY, "Glossary", "A lock lifts boats."]
    book = read(*paragraphs, whole=True)
    assert (book.text.split("\n\n"), titles(book)) == (paragraphs, ["PREFACE", *HEADINGS, "Glossary"])


@pytest.mark.parametrize(
    "headings",
    [["THE LOCK", "MR. REED’S BARGE", "RAIN", "A LONG WAY DOWN"], ["Letter 1", "Letter 2", "Letter 3", "Letter 4"]],
)
def test_a_text_without_chapter_numbers(read, headings):
    story = [text for heading in headings for text in (heading, PROSE, "The sign said:", "NO MOORING", PROSE)]
    assert titles(read(*story)) == headings


P = f"<p>{PROSE}</p>"
PAGES = {
    "matter at a higher level": (
        f"<h1>The Lock</h1><h2>CONTENTS</h2><p>There are two.<h2>ILLUSTRATIONS</h2><p>None."
        f"<h3>Rain</h3>{P}<h3>Sun</h3>{P}",
        ["Rain", "Sun"],
    ),
    "a byline at the chapters' level": (
        f"<h1>The Lock</h1><h2>Bo Reed</h2><hr><h2>Rain</h2>{P}<hr><h2>Sun</h2>{P}<h2>The End</h2>",
        ["Rain", "Sun"],
    ),
    "titles at the numbers' level": (
        f"<h3>Chapter 1</h3><h3>Who goes there?</h3>{P}<h3>Interlude</h3>{P}<h3>Chapter 2</h3><h3>Sun</h3>{P}",
        ["Chapter 1 Who goes there?", "Interlude", "Chapter 2 Sun"],
    ),
    "parts with names": (
        "".join(f"<h1>{part}</h1><h2>1</h2>{P}<h2>2</h2>{P}" for part in ("Spring", "Autumn")),
        ["1", "2", "1", "2"],
    ),
    "a story with sections": (f"<h2>Rain</h2><h3>I</h3>{P}<h3>II</h3>{P}<h2>Sun</h2>{P}", ["Rain", "Sun"]),
}


@pytest.mark.parametrize("name", PAGES)
def test_heading_levels(read, name):
    page, expected = PAGES[name]
    book = read(page, suffix=".html")
    assert titles(book) == expected
    assert book.text.startswith(("Rain", "Chapter 1", "Spring")) and "* * *" not in book.text
