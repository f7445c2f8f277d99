"""SQuALITY, FairytaleQA and the NoCha sample, read from their pinned files. Their words are left as they are."""

import csv
import json
from collections.abc import Iterable

from longfic.books.book import Span
from longfic.books.catalog import catalog
from longfic.data.parts import Row, Tables
from longfic.files.sources import Source, fetch

HUMAN = "human-labelled"
NOCHA_BOOKS = {
    "anne_of_green_gables": "45",
    "little_women": "514",
    "the_adventures_of_sherlock_holmes": "1661",
    "the_great_gatsby": "64317",
}


def question_row(book_id: str, key: object, title: str, question: str, answers: Iterable[str]) -> Row:
    return {
        "id": f"{book_id}-{key}",
        "book_id": book_id,
        "title": title,
        "question": question.strip(),
        "answers": [answer.strip() for answer in answers],
        "label_source": HUMAN,
    }


def squality_tables(source: Source, split: str) -> Tables:
    rows, texts = [], []
    for story in map(json.loads, fetch(source).read_bytes().splitlines()):
        book = story["metadata"]["passage_id"]
        texts.append({"book_id": book, "title": "", "text": story["document"]})
        for asked in story["questions"]:
            answers = (response["response_text"] for response in asked["responses"])
            rows.append(question_row(book, asked["question_number"], "", asked["question_text"], answers))
    return {("squality", split): rows, ("squality_texts", split): texts}


def fairytale_tables(book: str, story: Source, questions: Source) -> Tables:
    split = "validation" if "/val/" in story.path else "test"
    title, text, sections = book.replace("-", " ").capitalize(), "", {}
    for section in _records(story):
        start = len(text) + 2 * bool(text)
        text += "\n\n" * bool(text) + section["text"].strip()
        sections[int(section["section"])] = Span(start, len(text))
    rows = [
        # Each of two annotators gave up to three wordings: answer1 to answer3, and answer4 to answer6.
        question_row(book, asked["question_id"], title, asked["question"], (asked["answer1"], asked["answer4"]))
        | {
            "kind": asked["attribute1"],
            "explicit": asked["ex-or-im1"] == "explicit",
            "evidence": [sections[number]._asdict() for number in sorted(map(int, asked["cor_section"].split(",")))],
        }
        for asked in _records(questions)
    ]
    return {
        ("fairytaleqa", split): rows,
        ("fairytaleqa_texts", split): [{"book_id": book, "title": title, "text": text}],
    }


def _records(source: Source) -> list[dict[str, str]]:
    with fetch(source).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def nocha_tables(source: Source) -> Tables:
    rows = []
    for claim in json.loads(fetch(source).read_bytes()):
        book = next(book for title, book in NOCHA_BOOKS.items() if claim["book_title"].startswith(title))
        truth = str(claim["type"])
        row = question_row(book, f"{claim['index']}-{truth.lower()}", catalog()[book].title, claim["claim"], [truth])
        rows.append(row | {"pair": f"{book}-{claim['index']}"})
    return {("nocha", "test"): sorted(rows, key=lambda row: (int(row["book_id"]), row["id"]))}
