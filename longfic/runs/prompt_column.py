"""The exact prompts of a run, as a column of a data set."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from longfic.books.passages.context import Excerpts, Policy
from longfic.data.builder import Builder
from longfic.errors import LongficError
from longfic.models.protocols import Tokenizer
from longfic.runs.prompts import as_context
from longfic.runs.task import Task

# About 2 GB of memory. A whole novel in each of its questions passes it at some twenty novels.
MAX_CHARACTERS = 1_000_000_000


def with_prompts(rows: Any, builder: Builder, task: Task, policy: Policy, answer_by: str, tokenizer: Tokenizer) -> Any:
    """The `Dataset` with the column `prompt`: a string, or a list of them where a row has several."""
    if policy.kind != "none" and builder.texts is None:
        raise LongficError(f"The rows of {builder.config_name} point into no book, so they take no `context=`.")
    column, size = [], 0
    for prompts in _prompts(rows, builder, task, policy, answer_by, tokenizer):
        column.append(prompts if task.SEVERAL_PROMPTS else prompts[0])
        if (size := size + sum(map(len, prompts))) > MAX_CHARACTERS:
            raise LongficError(
                f"These prompts have over {MAX_CHARACTERS:,} characters. Choose fewer `books=` or a shorter "
                "`context=`, or join each book once with `with_text=True`."
            )
    return rows.add_column("prompt", column)


def _prompts(
    rows: Any, builder: Builder, task: Task, policy: Policy, answer_by: str, tokenizer: Tokenizer
) -> Iterator[list[str]]:
    for book, own in groupby(rows, task.group):
        text = builder.texts[book] if builder.texts is not None and policy.kind != "none" else ""
        excerpts = Excerpts(text, policy, tokenizer.count)
        for row in own:
            context = as_context(excerpts.text(excerpts.find(task.query(row), task.anchors(row))))
            yield [context + prompt.render(answer_by) for prompt in task.prompts(row)]
