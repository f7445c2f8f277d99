"""The books that longfic knows by id."""

import csv
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from longfic.files.sources import Source

SAMPLE = "sample"
CATALOG_DIR = Path(__file__).parent.parent / "catalog"
CASTS = CATALOG_DIR / "casts"
SAMPLE_DIR = CATALOG_DIR / "sample"


@dataclass(frozen=True)
class Entry:
    """A book of the catalog, and where its file is."""

    id: str
    title: str
    author: str
    language: str
    encoding: str
    source: Source
    well_known: bool  # a classic, which a model may remember from its training
    tokens: int  # of its clean text, by the estimate


@cache
def catalog() -> dict[str, Entry]:
    with (CATALOG_DIR / "catalog.tsv").open(encoding="utf-8", newline="") as file:
        return {
            row["id"]: Entry(
                row["id"],
                row["title"],
                row["author"],
                row["language"],
                row["encoding"],
                Source(row["path"], row["sha256"]),
                row["well_known"] == "yes",
                int(row["tokens"]),
            )
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        }
