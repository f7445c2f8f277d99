"""Long-span QA's `datasets` builder."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from datasets import Features, List, Value

from longfic.books.selection import Chosen, cast_of, select
from longfic.data.builder import Builder, Config
from longfic.data.parts import Part
from longfic.registry import pick
from longspan_qa.sets import narrativeqa, novels, public_sets
from longspan_qa.sets.sources import sources

_TEXT = Value("string")
_EVIDENCE = List({"start": Value("int64"), "end": Value("int64")})
_BOOK = Features(book_id=_TEXT, title=_TEXT, text=_TEXT)
_TEST, _ALL = ("test",), ("train", "validation", "test")


def _question(**more: Any) -> Features:
    return Features(
        id=_TEXT, book_id=_TEXT, title=_TEXT, question=_TEXT, answers=List(_TEXT), label_source=_TEXT, **more
    )


_NOVEL = _question(kind=_TEXT, entity=_TEXT, evidence=_EVIDENCE, well_known=Value("bool"))
_answered = partial(Config, task="longspan_qa.task:AnswerTask")
_SETS = {
    "novels": _answered(
        _TEST,
        _NOVEL,
        "Arcs, causes and consequences in whole novels.",
        options={"questions": ""},
        in_demo=True,
    ),
    "novels-Rep": _answered(
        _TEST, _NOVEL, "The same under new names, and without the title.", options={"questions": ""}
    ),
    "squality": _answered(_ALL, _question(), "SQuALITY 1.3: long answers on short stories.", takes_books=False),
    "fairytaleqa": _answered(
        ("validation", "test"),
        _question(kind=_TEXT, explicit=Value("bool"), evidence=_EVIDENCE),
        "FairytaleQA: short answers on fairy tales.",
        takes_books=False,
    ),
    "nocha": Config(
        _TEST,
        _question(pair=_TEXT),
        "The NoCha sample: true and false claims.",
        takes_books=False,
        task="longspan_qa.claims:ClaimTask",
    ),
    "narrativeqa": _answered(
        _ALL,
        _question(),
        "NarrativeQA: short answers on books and film scripts.",
        options={"splits": ",".join(_ALL)},
        takes_books=False,
        by_default=False,
    ),
}


class LongspanQa(Builder):
    NAME = "longspan_qa"
    VERSION = "2.0.0"
    CONFIGS: ClassVar[Mapping[str, Config]] = {
        **{name: replace(spec, texts=f"{name}_texts") for name, spec in _SETS.items()},
        **{
            f"{name}_texts": replace(
                spec, features=_BOOK, description=f"The texts that {name} asks about.", task="", in_demo=False
            )
            for name, spec in _SETS.items()
        },
    }

    def parts(self) -> Sequence[Part]:
        name = self.config_name.removesuffix("_texts")
        is_texts = name != self.config_name
        if name == "novels":
            return self._novels(is_texts)
        if name == "novels-Rep":
            return self._renamed_novels(is_texts)
        if name == "narrativeqa":
            splits = {pick("narrativeqa split", split, _ALL) for split in self.options["splits"].split(",")}
            make = narrativeqa.text_tables if is_texts else narrativeqa.question_tables
            return [Part(make, (split,)) for split in sorted(splits)]
        files = sources(name)
        if name == "squality":
            names = zip(("train.jsonl", "dev.jsonl", "test.jsonl"), _ALL, strict=True)
            return [Part(public_sets.squality_tables, (files[file], split)) for file, split in names]
        if name == "fairytaleqa":
            tales = sorted(file.removesuffix("-story.csv") for file in files if file.endswith("-story.csv"))
            return [
                Part(public_sets.fairytale_tables, (tale, files[f"{tale}-story.csv"], files[f"{tale}-questions.csv"]))
                for tale in tales
            ]
        if is_texts:
            books = select(public_sets.NOCHA_BOOKS.values())
            return [Part(novels.text_tables, (book, self.config_name), book.id) for book in books]
        return [Part(public_sets.nocha_tables, (files["data_sample.json"],))]

    def _novels(self, is_texts: bool) -> list[Part]:
        if is_texts:
            return [Part(novels.text_tables, (book, self.config_name), book.id) for book in self._novel_books()]
        return [Part(novels.question_tables, pair, pair[0].id) for pair in self._with_questions()]

    def _renamed_novels(self, is_texts: bool) -> list[Part]:
        seed = self.options["seed"]
        if is_texts:
            parts = [Part(novels.renamed_text_tables, (book, seed), book.id) for book in self._novel_books()]
        else:
            parts = [Part(novels.renamed_tables, (*pair, seed), pair[0].id) for pair in self._with_questions()]
        for book in self.books or ():
            cast_of(book)
        return parts

    def _novel_books(self) -> list[Chosen]:
        """A book needs no questions to have a text."""
        return self.books or [book for book, _ in self._with_questions()]

    def _with_questions(self) -> list[tuple[Chosen, Path]]:
        place = Path(self.options["questions"]).expanduser() if self.options["questions"] else None
        paired = novels.with_questions(self.books, place)
        if place:  # So that a run records the books that the files name, and signs their texts.
            self.books = [book for book, _ in paired]
        return paired
