"""The paper's eight sets, read from their pinned upstream files."""

import csv
import pickle
from functools import cache
from pathlib import Path
from typing import NoReturn

from dh_relations.items import ANALOGY, Item
from dh_relations.sets.question_files import parse_questions
from longfic.errors import LongficError
from longfic.files.sources import Source, fetch


@cache
def sources() -> dict[str, Source]:
    """By file name."""
    with Path(__file__).with_name("sources.tsv").open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return {row["path"].rpartition("/")[2]: Source(row["path"], row["sha256"]) for row in rows}


def definition_name(series: str, task: str, ngram: bool) -> str:
    stem = "soiaf" if series == "asoif" else series  # Upstream spells it both ways.
    return f"{stem}_{'analogies' if task == ANALOGY else task}{'_ngram' * ngram}.txt"


def original_items(series: str, task: str, ngram: bool) -> list[Item]:
    name = f"questions_{definition_name(series, task, ngram)}"
    return list(parse_questions(fetch(sources()[name]).read_text("utf-8"), name))


def original_counts(series: str, ngram: bool) -> dict[str, int]:
    """Upstream counted the terms of its doesn't-match sets only."""
    return read_counts(fetch(sources()[f"freq_{series}{'_ngram' * ngram}.pickle"]))


def read_counts(path: Path) -> dict[str, int]:
    with path.open("rb") as file:
        return dict(_DataOnly(file, encoding="utf-8").load())


class _DataOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise LongficError(f"A file of term counts refers to {module}.{name}. Only plain data is read.")
