"""The lm-eval task that builds its rows with the installed longfic."""

from collections.abc import Mapping
from typing import Any

from longfic.books.passages.context import Excerpts
from longfic.harness.task import LmEvalTask, QuestionSet
from longfic.models.outputs import letter_answer
from longfic.registry import find_benchmark
from longfic.runs.questions import open_questions


class LongficTask(LmEvalTask):
    EXCERPTS = Excerpts
    LETTER_ANSWER = letter_answer

    def open(self, benchmark: str, config: str, split: str, given: Mapping[str, Any]) -> QuestionSet:
        chosen = (given.get(key) for key in ("books", "options", "limit"))
        found = open_questions(find_benchmark(benchmark), config, split, *chosen)
        return QuestionSet(found.task, found.rows, found.texts, found.signature)
