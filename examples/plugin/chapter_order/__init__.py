"""A fifth benchmark for longfic: which of four passages opens the chapter after this one?"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, ClassVar

from datasets import Features, List, Value

from longfic import Baseline, Benchmark, Builder, ChoiceTask, Chosen, Config, Part, select, shuffled

TEXT = Value("string")
QUESTION = Features(id=TEXT, book_id=TEXT, question=TEXT, choices=List(TEXT), label=Value("int64"))


def book_tables(chosen: Chosen, seed: int) -> dict[tuple[str, str], list[dict[str, Any]]]:
    """One book's rows, by config and split."""
    book = chosen.read()
    openings = [" ".join(book.text[each.start : each.end].partition("\n")[2].split()[:12]) for each in book.chapters]
    rows = []
    for number, (opening, right) in enumerate(pairwise(openings)):
        wrong = shuffled(set(openings) - {opening, right}, book.id, seed, number)[:3]
        choices = shuffled([right, *wrong], book.id, seed, number, "order")
        asked = {"question": opening, "choices": choices, "label": choices.index(right)}
        rows.append({"id": f"{book.id}-{number}", "book_id": book.id, **asked})
    return {("next", "test"): rows, ("books", "test"): [{"book_id": book.id, "text": book.text}]}


class ChapterOrder(Builder):
    NAME = "chapter_order"
    VERSION = "1.0.0"
    CONFIGS: ClassVar[Mapping[str, Config]] = {
        "next": Config(("test",), QUESTION, "The next chapter.", texts="books", task="chapter_order:NextChapter"),
        "books": Config(("test",), Features(book_id=TEXT, text=TEXT), "The books."),
    }

    def parts(self) -> Sequence[Part]:
        return [Part(book_tables, (book, self.options["seed"]), book.id) for book in self.books or select("sample")]


def search(rows: Sequence[dict[str, Any]], text: str, seed: int) -> list[int]:
    """The choice that the text has soonest after the question's passage."""
    flat = " ".join(text.split())
    gaps = ([(flat.find(each) - flat.find(row["question"])) % len(flat) for each in row["choices"]] for row in rows)
    return [each.index(min(each)) for each in gaps]


class NextChapter(ChoiceTask):
    def question(self, row: dict[str, Any]) -> str:
        return f"Question: A chapter opens with “{row['question']}”. How does the next one open?"

    @property
    def baselines(self) -> Mapping[str, Baseline]:
        return {**super().baselines, "search": Baseline(search, reads_book=True)}


BENCHMARK = Benchmark(
    "chapter_order", "Say how the next chapter opens.", Path(__file__).parent, "chapter_order:ChapterOrder"
)
