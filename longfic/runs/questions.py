"""The rows that a run answers, and the part of its signature that names them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from longfic.books.selection import Books
from longfic.data.builder import Builder
from longfic.data.options import Option
from longfic.errors import LongficError
from longfic.files.digests import digest
from longfic.progress import note
from longfic.registry import Benchmark, pick
from longfic.runs.task import Row, Task


@dataclass(frozen=True)
class Questions:
    builder: Builder
    task: Task
    split: str
    rows: Sequence[Row]
    limit: int | None = None

    @property
    def texts(self) -> Mapping[str, str]:
        return {} if self.builder.texts is None else self.builder.texts

    @cached_property
    def groups(self) -> dict[str, list[Row]]:
        groups: dict[str, list[Row]] = {}
        for row in self.rows:
            groups.setdefault(self.task.group(row), []).append(row)
        return groups

    @cached_property
    def signature(self) -> dict[str, str]:
        """`rows` is a digest of the rows themselves and of users' own texts: equal digests mean equal data."""
        builder = self.builder
        own = [book.fingerprint()[:2] for book in builder.books or () if book.file]
        changed = {
            key: value for key, value in builder.options.items() if builder.spec.options.get(key, value) != value
        }
        return {
            "benchmark": builder.NAME,
            "config": builder.config_name,
            "split": self.split,
            "data": builder.VERSION,
            "rows": f"{len(self.rows)}-{digest([digest(rows) for rows in self.groups.values()], own)[:12]}",
            "seed": str(builder.options["seed"]),
            **{f"option.{key}": str(value) for key, value in changed.items()},
        }

    @property
    def selection(self) -> dict[str, Any]:
        """What it takes to build the rows again."""
        books = [book.stored() for book in self.builder.books or ()]
        return {"books": books or None, "options": self.builder.options, "limit": self.limit}


def open_questions(
    benchmark: Benchmark,
    config: str,
    split: str = "test",
    books: Books | None = None,
    options: Mapping[str, Option] | None = None,
    limit: int | None = None,
) -> Questions:
    """With `limit`, a random sample of that size, which is the same for every model and seed."""
    if limit is not None and limit < 1:
        raise LongficError(f"`limit=` must be 1 or more, not {limit}.")
    builder = benchmark.builder_class(config, books, **(options or {}))
    if "id" not in builder.spec.features:
        raise LongficError(f"{benchmark.name} {builder.config_name} holds texts, not questions.")
    split = pick(f"{builder.config_name} split", split, builder.spec.splits)
    task, rows = benchmark.task_class(builder.config_name), list(builder.rows(split))
    if not rows and split == "test" and builder.books and len(builder.filled_splits) == 1:
        # Where a benchmark splits by book, naming the books has chosen the split already.
        split = builder.filled_splits[0]
        note(f"In {builder.config_name} these books are in the {split} split, so that is scored.")
        rows = list(builder.rows(split))
    if not rows:
        raise builder.no_rows(split)
    if (expected := builder.expected_book_ids) and (absent := expected - {row["book_id"] for row in rows}):
        note(f"{builder.config_name} has no rows in {split} for these books: {', '.join(sorted(absent))}.")
    return Questions(builder, task, split, task.sample(rows, limit), limit)
