"""Where a config's items come from: upstream, the classics' definitions, a user's, or a cast."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from dh_relations.corpus import count_terms, read_corpus
from dh_relations.items import ANALOGY, Item
from dh_relations.kinds import CLASSICS, Kind
from dh_relations.sets.cast_relations import cast_sections
from dh_relations.sets.definitions import generate, read_definitions
from dh_relations.sets.originals import original_counts, original_items
from longfic.books.catalog import SAMPLE
from longfic.books.characters.casts import read_cast
from longfic.books.selection import Chosen

CLASSICS_DIR = Path(__file__).with_name("classics")
# The corpus in which the sets' names were checked to be frequent and unambiguous. Another book could spoil that.
CLASSICS_BOOKS = ("33", "45", "82", "107", "145", "161", "345", "514", "766", "768", "1257", "1342", "1400", "2701")
LABELS = "relations.txt"


@dataclass(frozen=True)
class RelationSet:
    id: str
    items: list[Item]
    counts: Mapping[str, int]  # Uses in the corpus. A term that is missing was not counted.
    label_source: str


def classics_files(kind: Kind) -> tuple[Path, Path]:
    """Its definitions and its terms' counts."""
    suffix = "_ngram" * kind.ngram
    return CLASSICS_DIR / f"{kind.task}{suffix}.txt", CLASSICS_DIR / f"counts{suffix}.tsv"


def shipped_set(kind: Kind, seed: int = 0) -> RelationSet:
    if kind.series != CLASSICS:
        items = original_items(kind.series, kind.task, kind.ngram)
        return RelationSet(kind.series, items, original_counts(kind.series, kind.ngram), "domain experts (upstream)")
    definitions, counts_file = classics_files(kind)
    with counts_file.open(encoding="utf-8", newline="") as file:
        counts = {row["term"]: int(row["count"]) for row in csv.DictReader(file, delimiter="\t")}
    return RelationSet(CLASSICS, generate(read_definitions(definitions), seed), counts, "model-labelled")


def defined_set(kind: Kind, name: str, definitions: Path, books: Sequence[Chosen], seed: int) -> RelationSet:
    """One file serves all four configs: a section with a phrase in it belongs to the n-gram ones."""
    sections = [
        section
        for section in read_definitions(definitions)
        if section.has_phrases == kind.ngram and bool(section.pairs) == (kind.task == ANALOGY)
    ]
    counts = {}
    if books and sections:
        found = count_terms(read_corpus((book.read() for book in books), ngram=kind.ngram))
        counts = {term: found[term] for section in sections for term in section.terms}
    return RelationSet(name, generate(sections, seed), counts, "model-labelled" if name == SAMPLE else "user")


def cast_set(kind: Kind, book: Chosen, cast_file: Path, seed: int) -> RelationSet:
    """A cast gives no phrases, so its n-gram sets are empty."""
    cast = read_cast(cast_file)
    if kind.ngram:
        return RelationSet(book.id, [], {}, cast.label_source)
    counts = count_terms(read_corpus([book.read()]))
    items = [item for item in generate(cast_sections(cast, counts), seed) if item.task == kind.task]
    return RelationSet(book.id, items, counts, cast.label_source)
