"""The pinned upstream files."""

import csv
from functools import cache
from pathlib import Path

from longfic.files.sources import Source


@cache
def sources(dataset: str) -> dict[str, Source]:
    """By file name."""
    with Path(__file__).with_name("sources.tsv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["dataset"] == dataset]
    return {row["path"].rpartition("/")[2]: Source(row["path"], row["sha256"]) for row in rows}
