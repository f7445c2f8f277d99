"""How GANDALF is asked and scored."""

from collections.abc import Mapping

from gandalf.baselines import BASELINES
from longfic.runs.choices import ChoiceTask
from longfic.runs.task import Baseline, Row


class WhoIsTask(ChoiceTask):
    """The paper's question, which holds a name or a description."""

    def question(self, row: Row) -> str:
        return f"Question: Who is {row['question']}?"

    @property
    def baselines(self) -> Mapping[str, Baseline]:
        return {**super().baselines, **BASELINES}
