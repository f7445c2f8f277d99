"""The lm-eval task that reads its rows from an exported folder. Each export carries a copy."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from datasets import load_dataset

from longfic.errors import LongficError
from longfic.files.digests import digest
from longfic.harness.task import LmEvalTask, QuestionSet
from longfic.runs.task import Asking, sample


class ExportedTask(LmEvalTask):
    FOLDER: ClassVar[Path]
    TASKS: ClassVar[Mapping[str, type[Asking]]]  # By config.
    DATA_VERSION: ClassVar[str]
    TEXTS: ClassVar[Mapping[str, str | None]]  # For each config, the one that holds its books.

    def open(self, benchmark: str, config: str, split: str, given: Mapping[str, Any]) -> QuestionSet:
        if given.get("options"):
            raise LongficError("These rows are fixed. For builder options, install longfic and use its own tasks.")
        task, data = self.TASKS[config](config), load_dataset(str(self.FOLDER), config, split=split)
        # Rows repeat their contexts, so each is kept in memory once.
        contexts = {row["context_id"]: row["context"] for row in data} if "context_id" in data.column_names else {}
        rows = (data.remove_columns("context") if contexts else data).to_list()
        if books := given.get("books"):
            wanted = {str(book).strip() for book in (books if isinstance(books, list) else str(books).split(","))}
            rows = [row for row in rows if row.get("book_id") in wanted]
            if missing := wanted - {row["book_id"] for row in rows}:
                raise LongficError(f"{config} has no rows in {split} for the books {', '.join(sorted(missing))}.")
        chosen = sample(task, rows, given.get("limit"))
        signature = {"benchmark": benchmark, "config": config, "split": split, "data": self.DATA_VERSION}
        texts = {row["context_id"]: contexts[row["context_id"]] for row in chosen} if contexts else None
        if self.TEXTS[config]:
            asked, splits = set(map(task.group, chosen)), load_dataset(str(self.FOLDER), self.TEXTS[config]).values()
            texts = {book["book_id"]: book["text"] for each in splits for book in each if book["book_id"] in asked}
        return QuestionSet(task, chosen, texts, signature | {"rows": f"{len(chosen)}-{digest(chosen)[:12]}"})
