"""How a row is asked, and how its answer is read and scored."""

from collections.abc import Mapping, Sequence
from typing import Any

from dh_relations import analysis
from dh_relations.baselines import baselines
from dh_relations.corpus import words
from dh_relations.items import LEVELS
from dh_relations.kinds import CONFIGS
from longfic.models.letters import strip_lead_in
from longfic.runs.choices import ChoiceTask, read_choice
from longfic.runs.prompts import Prompt
from longfic.runs.task import Baseline, Example, Row, Task

# A language model is told no more than vectors are: neither the work nor the section.
_ANALOGY = "Complete this analogy from a work of fiction. Write the missing word or name and nothing else."
_DOESNT_MATCH = "Three of these terms from a work of fiction belong together: {}. Which one does not belong?"
# The longest original answer is Lord_Randyll_Tarly.
_ANSWER_TOKENS = 12
_TERMS_CODE = 'terms = [term.replace("_", " ") for term in row["terms"]]'


class _RelationTask(Task):
    """What both tasks share. A prediction is a term, or None where vectors cannot answer."""

    @property
    def baselines(self) -> Mapping[str, Baseline]:
        return baselines(CONFIGS[self.config])

    def score(self, rows: Sequence[Row], predictions: Sequence[Any]) -> dict[str, Any]:
        return analysis.score(rows, predictions)

    def row_scores(self, row: Row, prediction: Any) -> dict[str, float]:
        names = ["acc", f"acc_level_{row['level']}"] if "level" in row else ["acc"]
        return dict.fromkeys(names, float(prediction == row["answer"]))

    @property
    def headline(self) -> Mapping[str, str]:
        levels = {f"accuracy_level_{level}": f"Level {level}" for level in LEVELS}
        return {"accuracy": "Accuracy", **levels, "coverage": "Coverage", "accuracy_answerable": "Of answerable"}

    def query(self, row: Row) -> str:
        return " ".join(map(_spaced, row["terms"]))

    def bootstrap_unit(self, row: Row) -> str:
        return analysis.bootstrap_unit(row)

    def explain(self, row: Row, prediction: Any) -> tuple[str, str, str]:
        asked = ", ".join(map(_spaced, row["terms"])) if "level" in row else f"{_opening(row)} ?"
        return asked, "(no vector)" if prediction is None else _spaced(prediction), _spaced(row["answer"])

    def tables(self, rows: Sequence[Row], predictions: Sequence[Any]) -> Mapping[str, Sequence[Mapping[str, Any]]]:
        return analysis.tables(rows, predictions)


class AnalogyTask(_RelationTask):
    """A is to B as C is to what? A language model writes the term."""

    def prompts(self, row: Row) -> Sequence[Prompt]:
        return [Prompt(f"{_ANALOGY}\n{_opening(row)}", cue="", max_tokens=_ANSWER_TOKENS, stop=("\n",))]

    def references(self, row: Row) -> Sequence[int | str]:
        return [_spaced(row["answer"])]

    def prediction(self, row: Row, answers: Sequence[str]) -> str:
        said, opening = words(strip_lead_in(answers[0])), words(_opening(row))
        if _folded(said[: len(opening)]) == _folded(opening):
            said = said[len(opening) :]
        # A base model goes on after its answer.
        return _as_term(row, said[: len(words(row["answer"]))])

    def read_prediction(self, row: Row, value: Any) -> str | None:
        """An empty cell means that the model could not answer."""
        typed = "" if value is None else str(value).strip()
        return None if typed in ("", "-1") else _as_term(row, words(typed))

    @property
    def summary(self) -> str:
        return "A is to B as C is to which word of the book?"

    @property
    def demo(self) -> Sequence[tuple[str, str | None]]:
        """One short story is too little to train vectors on, and no other baseline can answer."""
        return []

    @property
    def example(self) -> Example:
        lines = [_TERMS_CODE, f'question = "{_ANALOGY}\\n"', 'question += "{} is to {} as {} is to".format(*terms)']
        return Example("\n".join(lines), 'row["answer"].replace("_", " ")')


class DoesntMatchTask(_RelationTask, ChoiceTask):
    """Which of four terms does not belong?"""

    def question(self, row: Row) -> str:
        return _DOESNT_MATCH.format(", ".join(self.choices(row)))

    def choices(self, row: Row) -> Sequence[str]:
        return [_spaced(term) for term in row["terms"]]

    def label(self, row: Row) -> int:
        return row["terms"].index(row["answer"])

    def prediction(self, row: Row, answers: Sequence[int]) -> str:
        """A reply without an answer is wrong, not unanswerable."""
        return row["terms"][answers[0]] if answers[0] >= 0 else ""

    def read_prediction(self, row: Row, value: Any) -> str | None:
        index = read_choice(_spaced("" if value is None else str(value)), self.choices(row))
        return row["terms"][index] if index >= 0 else None

    @property
    def summary(self) -> str:
        return "Which of four terms from a novel does not belong with the others?"

    @property
    def demo(self) -> Sequence[tuple[str, str | None]]:
        """One short story is too little to train vectors on."""
        return [("random", None), ("frequency", None)]

    @property
    def example(self) -> Example:
        lines = [_TERMS_CODE, f'template = "{_DOESNT_MATCH}"', 'question = template.format(", ".join(terms))']
        return Example("\n".join(lines), 'row["terms"].index(row["answer"])', "terms")


def _spaced(term: str) -> str:
    return term.replace("_", " ")


def _opening(row: Row) -> str:
    return "{} is to {} as {} is to".format(*map(_spaced, row["terms"]))


def _folded(said: Sequence[str]) -> list[str]:
    return [word.casefold() for word in said]


def _as_term(row: Row, said: Sequence[str]) -> str:
    """Written answers count whatever their letter case and punctuation: `mr. darcy` is `Mr_Darcy`."""
    return row["answer"] if said and _folded(said) == _folded(words(row["answer"])) else "_".join(said)
