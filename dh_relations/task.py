"""How a row is asked, and how its answer is read and scored."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from dh_relations import analysis
from dh_relations.corpus import words
from dh_relations.items import ANALOGY, LEVELS
from dh_relations.kinds import CLASSICS, CONFIGS
from longfic.errors import LongficError
from longfic.runs.choices import read_choice
from longfic.runs.task import Baseline, Prompt, Row, Task

if TYPE_CHECKING:
    from longfic.runs.systems import Settings, System

# A language model is told no more than vectors are: neither the work nor the section.
_ANALOGY = "Complete this analogy from a work of fiction. Write the missing word or name and nothing else."
_DOESNT_MATCH = "Three of these terms from a work of fiction belong together: {}. Which one does not belong?"
# The longest original answer is Lord_Randyll_Tarly.
_ANSWER_TOKENS = 12


class RelationsTask(Task):
    DEMO = ("classics_analogy", "classics_doesnt_match")

    @property
    def _is_analogy(self) -> bool:
        return CONFIGS[self.config].task == ANALOGY

    @property
    def baselines(self) -> Mapping[str, Baseline]:
        from dh_relations.baselines import baselines

        return baselines(CONFIGS[self.config])

    def system(self, spec: str, settings: "Settings") -> "System | None":
        from dh_relations.training.recipes import RECIPES
        from dh_relations.vectors.systems import own_system

        if CONFIGS[self.config].series != CLASSICS and spec.lower() in (recipe.name.lower() for recipe in RECIPES):
            raise LongficError(
                f"The text of {self.config} is in copyright, so {spec} cannot be trained on it here. Train on your own "
                'copy with `longfic dh_relations train`, and give `model="vectors:PATH"`.'
            )
        return own_system(spec, CONFIGS[self.config], settings)

    def prompts(self, row: Row) -> Sequence[Prompt]:
        if self._is_analogy:
            return [Prompt(_ANALOGY, cue=f"\n{_opening(row)}", max_tokens=_ANSWER_TOKENS, stop=("\n",))]
        terms = tuple(map(_spaced, row["terms"]))
        return [Prompt(_DOESNT_MATCH.format(", ".join(terms)), terms)]

    def prediction(self, row: Row, answers: Sequence[Any]) -> str:
        """A reply without an answer is wrong, not unanswerable."""
        if not self._is_analogy:
            return row["terms"][answers[0]] if answers[0] >= 0 else ""
        said, opening = words(answers[0]), words(_opening(row))
        if _folded(said[: len(opening)]) == _folded(opening):
            said = said[len(opening) :]
        # A base model goes on after its answer.
        return _as_term(row, said[: len(words(row["answer"]))])

    def read_prediction(self, row: Row, value: Any) -> str | None:
        """An empty cell means that the model could not answer."""
        typed = "" if value is None else str(value).strip()
        if self._is_analogy:
            return None if typed in ("", "-1") else _as_term(row, words(typed))
        index = read_choice(_spaced(typed), list(map(_spaced, row["terms"])))
        return row["terms"][index] if index >= 0 else None

    def score(self, rows: Sequence[Row], predictions: Sequence[Any]) -> dict[str, Any]:
        return analysis.score(rows, predictions)

    def row_scores(self, row: Row, prediction: Any) -> dict[str, float]:
        return {"acc": float(prediction == row["answer"])}

    @property
    def headline(self) -> Mapping[str, str]:
        levels = {} if self._is_analogy else {f"accuracy_level_{level}": f"Level {level}" for level in LEVELS}
        return {"accuracy": "Accuracy", **levels, "coverage": "Coverage", "accuracy_answerable": "Of answerable"}

    def query(self, row: Row) -> str:
        return " ".join(map(_spaced, row["terms"]))

    def cluster(self, row: Row) -> str:
        return analysis.cluster(row)

    def explain(self, row: Row, prediction: Any) -> tuple[str, str, str]:
        asked = f"{_opening(row)} ?" if self._is_analogy else ", ".join(map(_spaced, row["terms"]))
        return asked, "(no vector)" if prediction is None else _spaced(prediction), _spaced(row["answer"])

    def tables(self, rows: Sequence[Row], predictions: Sequence[Any]) -> Mapping[str, Sequence[Mapping[str, Any]]]:
        return analysis.tables(rows, predictions)


def _spaced(term: str) -> str:
    return term.replace("_", " ")


def _opening(row: Row) -> str:
    return "{} is to {} as {} is to".format(*map(_spaced, row["terms"]))


def _folded(said: Sequence[str]) -> list[str]:
    return [word.casefold() for word in said]


def _as_term(row: Row, said: Sequence[str]) -> str:
    """Written answers count whatever their letter case and punctuation: `mr. darcy` is `Mr_Darcy`."""
    return row["answer"] if said and _folded(said) == _folded(words(row["answer"])) else "_".join(said)
