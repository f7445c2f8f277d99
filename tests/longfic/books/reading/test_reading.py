import csv
import hashlib
import re
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest

from longfic.books.catalog import catalog
from longfic.books.reading.gutenberg import bounds_of
from longfic.books.reading.opening import read_book
from longfic.errors import LongficError
from longfic.files.sources import fetch
from longfic.models.tokens import EstimatedTokens

with Path(__file__).with_name("clean_texts.tsv").open(encoding="utf-8") as file:
    PINNED = {row["id"]: row for row in csv.DictReader(file, delimiter="\t")}
RESIDUE = (
    *(
        "project gutenberg",
        "transcriber's",
        "transcriber’s",
        " e-text",
        "\ne-text",
        "\nproduced by",
        "\ncontents\n",
        "[illus",
    ),
    *(
        "[illlus",
        "[footnote",
        "[picture",
        ".jpg",
        "<a ",
        "<img",
        "line-art",
        "\r",
        "\0",
        "\ufeff",
        "  ",
        "\n\n\n",
        " \n",
        "\n ",
    ),
)
# As the printed books have them, with prologues and epilogues.
KNOWN_CHAPTERS = {
    **{"11": 12, "46": 5, "54": 24, "76": 43, "84": 28, "98": 45, "135": 365, "158": 55, "996": 126, "1184": 117},
    **{"1260": 38, "1342": 61, "1399": 239, "1400": 59, "1661": 12, "4217": 5, "4300": 18, "5323": 36, "6593": 208},
    **{"14155": 35, "17340": 22, "19942": 30, "23950": 120, "23962": 100, "24264": 120, "25332": 9, "64317": 9},
    **{"28906": 41, "52560": 53, "70233": 5, "73734": 23, "75921": 26},
    **{"23818": 100, "24099": 108, "25327": 41, "25350": 71, "26161": 100, "26970": 341, "27330": 64},
}
LEAST_KEPT = {"24032": 0.95}  # Its file repeats two chapters.


def test_every_catalog_book_has_bounds_and_a_pin():
    assert list(PINNED) == list(catalog()) and len(PINNED) == 322
    for book_id in catalog():
        numbers = [number for stretch in bounds_of(book_id).lines for number in stretch]
        assert numbers and numbers == sorted(numbers)


def test_the_catalog_tells_classics_from_other_books():
    kinds = Counter((entry.language, entry.well_known) for entry in catalog().values())
    assert (kinds["en", True], kinds["en", False]) == (186, 100)
    assert (kinds["zh", True], kinds["zh", False]) == (5, 28)
    assert catalog()["1342"].well_known and not catalog()["41323"].well_known


@pytest.mark.parametrize("book_id", PINNED)
def test_catalog_book(mirror, book_id):
    book, entry = read_book(book_id), catalog()[book_id]
    assert entry.tokens == EstimatedTokens().count(book.text)
    lowered = book.text.lower()
    assert [mark for mark in RESIDUE if mark in lowered] == []
    assert book.text.count("\n") == 2 * book.text.count("\n\n")
    if book.chapters:
        assert (book.chapters[0].start, book.chapters[-1].end) == (0, len(book.text))
        assert all(book.text[one.end : other.start] == "\n\n" for one, other in pairwise(book.chapters))
    assert len(book.chapters) == KNOWN_CHAPTERS.get(book_id, int(PINNED[book_id]["chapters"]))

    # Without the cleaning rules: from its first line to its last, the book keeps nearly every character, and adds none.
    lines = fetch(entry.source).read_text(entry.encoding).split("\n")
    stretches = bounds_of(book_id).lines
    source = " ".join(lines[stretches[0][0] - 1 : stretches[-1][1]])
    had, has = (len("".join(text.split())) for text in (source, book.text))
    assert LEAST_KEPT.get(book_id, 0.97) * had < has <= had

    # Offsets in every data set rest on this text. A change here needs new versions of them.
    assert hashlib.sha256(book.text.encode()).hexdigest()[:16] == PINNED[book_id]["sha256"]


def test_chinese_is_unwrapped_without_spaces(mirror):
    book = read_book("23950")
    body = "".join(book.text[chapter.start + len(chapter.title) : chapter.end] for chapter in book.chapters)
    assert book.language == "zh" and " " not in body
    assert max(end - start for start, end in book.paragraphs) > 500


def test_sentences_are_rejoined_across_page_breaks(mirror):
    assert not re.search(r"[a-z]\n\n[a-z]|\n\d+\b", read_book("54").text)


def test_the_sample_needs_no_download():
    book = read_book("sample")
    assert (book.id, book.title) == ("sample", "By Weight Alone")
    assert len(book.chapters) > 3
    for number, chapter in enumerate(book.chapters, 1):
        assert chapter.title.startswith(f"Chapter {number}. ")
        assert book.text.startswith(f"{chapter.title}\n\n", chapter.start)


@pytest.mark.parametrize(
    ("book", "message"),
    [
        ("999999", "Book 999999 is not among the 322"),
        ("pride and predjudice", r"Did you mean 1342 \(Pride and Prejudice\)"),
        ("", "Unknown book ''"),
        ("x" * 5000, "Unknown book"),
        ("no-such-novel.txt", "no file no-such-novel.txt"),
        (Path("1342"), "no file 1342"),
        (Path(__file__).parent, "is a folder"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_what_is_no_book_gets_a_message(book, message):
    with pytest.raises(LongficError, match=message):
        read_book(book)
