"""The rows that a run answers, and the part of its signature that names them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Any

from longfic.books.selection import Books
from longfic.data.builder import Builder
from longfic.data.configs import choose_configs, share_options
from longfic.errors import LongficError, NoRows
from longfic.files.digests import digest
from longfic.options import Option
from longfic.progress import note
from longfic.registry import Benchmark, pick
from longfic.runs.systems import Item
from longfic.runs.task import Row, Task, in_sample_order, sample


@dataclass(frozen=True)
class Questions:
    """The rows of one config and split that a run asks, with their task."""

    builder: Builder
    task: Task
    split: str
    rows: Sequence[Row]
    limit: int | None = None
    only: Sequence[str] | None = None  # The ids of the texts that were kept, if not all were.

    def narrowed(self, only: Sequence[str] | None, limit: int | None) -> "Questions":
        """The questions on some of the texts, or on all, and of those a sample, which is the same for every model."""
        _check_limit(limit)
        kept = set(self.groups if only is None else only)
        rows = sample(self.task, [row for row in self.rows if self.task.group(row) in kept], limit)
        return replace(self, rows=rows, limit=limit and int(limit), only=only)

    @property
    def texts(self) -> Mapping[str, str]:
        return {} if self.builder.texts is None else self.builder.texts

    @cached_property
    def items(self) -> list[Item]:
        return [Item.of(self.task, row) for row in self.rows]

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
        only = {"only": self.only} if self.only else {}
        return {"books": books or None, "options": self.builder.options, "limit": self.limit, **only}


def open_questions(
    benchmark: Benchmark,
    config: str,
    split: str = "test",
    books: Books | None = None,
    options: Mapping[str, Option] | None = None,
    limit: int | None = None,
) -> Questions:
    """Build the rows. `limit` keeps a random sample of that size, which is the same for every model and seed."""
    builder = benchmark.builder_class(config, books, **(options or {}))
    if not builder.spec.has_questions:
        raise LongficError(f"{benchmark.name} {builder.config_name} holds texts, not questions.")
    split = pick(f"{builder.config_name} split", split, builder.spec.splits)
    _check_limit(limit)
    task = benchmark.open_task(builder.config_name)
    rows, untried = _enough_rows(builder, task, split, limit)
    if not rows and split == "test" and builder.books and len(builder.filled_splits) == 1:
        # Where a benchmark splits by book, naming the books has chosen the split already.
        split = builder.filled_splits[0]
        note(f"In {builder.config_name} these books are in the {split} split, so that is scored.")
        rows, untried = _enough_rows(builder, task, split, limit)
    if not rows:
        raise builder.no_rows(split)
    if (expected := builder.expected_book_ids - untried) and (absent := expected - {row["book_id"] for row in rows}):
        note(f"{builder.config_name} has no rows in {split} for these books: {', '.join(sorted(absent))}.")
    return Questions(builder, task, split, rows).narrowed(None, limit)


def _enough_rows(builder: Builder, task: Task, split: str, limit: int | None) -> tuple[list[Row], set[str]]:
    """The rows of the books that a sample of this size draws on, and the books that were not built."""
    if not (limit and task.samples_by_book and (books := builder.book_ids(split))):
        return list(builder.rows(split, with_contexts=False)), set()
    order, tried, missing = in_sample_order(books), 0, int(limit)
    rows: list[Row] = []
    while missing > 0 and tried < len(order):  # A book may give no rows.
        tried += missing
        rows = list(builder.rows(split, with_contexts=False, of_books=set(order[:tried])))
        missing = limit - len({row["book_id"] for row in rows})
    return rows, set(order[tried:])


def _check_limit(limit: int | None) -> None:
    if limit is not None and not (isinstance(limit, Integral) and limit >= 1):
        raise LongficError(f"`limit=` must be 1 or more, not {limit!r}.")


def open_configs(
    benchmark: Benchmark,
    named: Sequence[str],
    split: str,
    books: Books | None,
    options: Mapping[str, Option],
    limit: int | None,
) -> list[Questions]:
    """The questions of the named configs, or of the default ones. A config without rows is left out, with a note."""
    builder = benchmark.builder_class
    configs = choose_configs(builder, named, has_books=books is not None)
    if not named:
        configs = [name for name in configs if builder.CONFIGS[name].has_questions]
        configs = [name for name in configs if split.lower() in builder.CONFIGS[name].splits] or configs
    found, empty = [], []
    for name, share in share_options(builder, configs, options).items():
        try:
            found.append(open_questions(benchmark, name, split, books, share, limit))
        except NoRows as error:
            empty.append(error)
    if empty and not found:
        raise empty[0]
    for message in dict.fromkeys(map(str, empty)):
        note(message)
    return found
