"""The lm-eval task that builds its rows with the installed longfic."""

from collections.abc import Mapping
from typing import Any

from longfic.books.passages.context import Excerpts
from longfic.harness.task import LmEvalTask, QuestionSet
from longfic.models.outputs import letter_answer
from longfic.progress import note
from longfic.registry import find_benchmark
from longfic.runs.questions import open_questions


class LongficTask(LmEvalTask):
    EXCERPTS = Excerpts
    LETTER_ANSWER = letter_answer

    def open(self, benchmark: str, config: str, split: str, given: Mapping[str, Any]) -> QuestionSet:
        declared, books = find_benchmark(benchmark), given.get("books")
        spec = declared.builder_class.CONFIGS[config]
        if books and not spec.takes_books:  # The same metadata goes to every task of a command.
            note(f"{benchmark} {config} is a fixed set, so `books` does not apply to it.")
        found = open_questions(
            declared, config, split, books if spec.takes_books else None, given.get("options"), given.get("limit")
        )
        # A set that is about no book may still have a text, which it is given only if the metadata asks.
        has_text = spec.is_about_books or ("context" in given and found.builder.texts is not None)
        return QuestionSet(found.task, found.rows, found.texts if has_text else None, found.signature)
