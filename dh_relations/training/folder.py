"""A training run's folder: a word2vec binary file a recipe, each with a record of how it was made."""

import hashlib
import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from dh_relations.corpus import MIN_COUNT, read_corpus
from dh_relations.training.recipes import Recipe, train
from dh_relations.vectors.files import write_vectors
from longfic.books.book import Book
from longfic.errors import LongficError
from longfic.files.writing import replacing

FORMAT = 1


def vector_path(folder: Path, recipe: Recipe, ngram: bool) -> Path:
    return folder / (f"{recipe.name}_ngram.bin" if ngram else f"{recipe.name}.bin")


def train_into(
    folder: Path,
    books: Sequence[Book],
    recipes: Sequence[Recipe],
    *,
    ngram: bool = False,
    seed: int = 0,
    workers: int = 1,
) -> Iterator[dict[str, Any]]:
    """Yield each recipe's record as soon as its files are written."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise LongficError(f"Cannot make the folder {folder}: {error.strerror}.") from None
    corpus = read_corpus(books, ngram=ngram)
    digest = hashlib.sha256()
    for stream in corpus:
        digest.update(" ".join(stream).encode() + b"\n")
    for recipe in recipes:
        started = time.process_time()
        vectors = train(corpus, recipe, seed=seed, workers=workers)
        path = vector_path(folder, recipe, ngram)
        record = {
            "format": FORMAT,
            "file": path.name,
            "recipe": asdict(recipe),
            "books": [book.id for book in books],
            "corpus_sha256": digest.hexdigest(),
            "words": sum(map(len, corpus)),
            "vocabulary": len(vectors),
            "min_count": MIN_COUNT,
            "ngram": ngram,
            "seed": seed,
            "workers": workers,
            "cpu_seconds": round(time.process_time() - started, 1),
        }
        # If the vectors cannot be written, the old record stays beside the old vectors.
        with replacing(path.with_suffix(".json")) as scratch:
            scratch.write_text(json.dumps(record, indent=2) + "\n", "utf-8")
            write_vectors(vectors, path)
        yield record
