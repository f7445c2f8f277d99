"""How the questions are asked, and scored against their reference answers."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from longfic.errors import LongficError
from longfic.runs.fame import by_fame
from longfic.runs.prompts import Prompt
from longfic.runs.task import Baseline, Example, Row, Task
from longfic.stats.overlap import answer_overlap, rouge_l, token_f1
from longspan_qa.baselines import Extractor, reference


class _Length(NamedTuple):
    """Both scores punish an answer for being longer or shorter than its reference, so the prompt says how long."""

    asked: str
    max_tokens: int
    extracted: int  # Characters.


_SHORT = _Length("in a phrase or one short sentence", 64, 1)
_SENTENCES = _Length("in two or three sentences", 192, 250)
_LENGTHS = {
    "novels": _SENTENCES,
    "novels-Rep": _SENTENCES,
    "squality": _Length("in 100 to 400 words", 768, 1000),
    "fairytaleqa": _SHORT,
    "narrativeqa": _SHORT,
}


def about(row: Row) -> str:
    """Without the title, a model that is given no text could not know which story is meant."""
    return f'the story "{row["title"]}"' if row["title"] else "the story"


class AnswerTask(Task):
    """A question whose answer is written, and scored by the words that it shares with the references."""

    @property
    def samples_by_book(self) -> bool:
        return self.config.startswith("novels")

    @property
    def baselines(self) -> Mapping[str, Baseline]:
        extractor = Extractor(_LENGTHS[self.config].extracted)
        return {
            "random": Baseline(extractor.anywhere, reads_book=True),
            "extractive": Baseline(extractor.nearest, reads_book=True),
            "reference": Baseline(reference, in_demo=False),
        }

    def prompts(self, row: Row) -> Sequence[Prompt]:
        length = _LENGTHS[self.config]
        text = f"Answer this question about {about(row)} {length.asked}.\nQuestion: {row['question']}"
        # A base model goes on to ask the next question itself.
        return [Prompt(text, max_tokens=length.max_tokens, stop=("\nQuestion:",))]

    def read_prediction(self, row: Row, value: Any) -> str:
        if isinstance(value, list | dict):
            raise LongficError("an answer must be one text, not a list or an object.")
        return "" if value is None else str(value).strip()

    def score(self, rows: Sequence[Row], predictions: Sequence[str]) -> dict[str, Any]:
        scores = answer_overlap(predictions, [row["answers"] for row in rows], [row["book_id"] for row in rows])
        if len({row.get("well_known") for row in rows}) > 1:
            scores |= by_fame(
                "rouge_l",
                rows,
                [rouge_l(answer, row["answers"]) for row, answer in zip(rows, predictions, strict=True)],
            )
        return scores

    def row_scores(self, row: Row, prediction: str) -> dict[str, float]:
        return {"rouge_l": rouge_l(prediction, row["answers"]), "f1": token_f1(prediction, row["answers"])}

    @property
    def headline(self) -> Mapping[str, str]:
        return {
            "rouge_l": "ROUGE-L",
            "f1": "F1",
            "rouge_l_well_known": "well known",
            "rouge_l_little_known": "little known",
        }

    @property
    def summary(self) -> str:
        return "Answer a question on a whole story. ROUGE-L is word overlap with a reference."

    @property
    def example(self) -> Example:
        asked = _LENGTHS[self.config].asked
        lines = [
            """about = f'the story "{row["title"]}"' if row["title"] else "the story\"""",
            f'question = f"Answer this question about {{about}} {asked}.\\n"',
            """question += f"Question: {row['question']}\\nAnswer:\"""",
        ]
        return Example("\n".join(lines), 'row["answers"][0]')

    def explain(self, row: Row, prediction: str) -> tuple[str, str, str]:
        return row["question"], prediction or "(no answer)", row["answers"][0]
