"""Scoring a model while `transformers.Trainer` trains it."""

from typing import Any

from longfic.api import run
from longfic.errors import missing_extra

try:
    from transformers import TrainerCallback
except ModuleNotFoundError as error:
    raise missing_extra("hf", "The callback needs transformers") from error


class ScoreCallback(TrainerCallback):
    """Scores the trainer's model on the same sample of questions at each evaluation, and logs the numbers.

    They are named `eval_PREFIX_accuracy`, `eval_PREFIX_accuracy_level_1` and so on, and `metric_for_best_model` can
    name one. The keywords are those of `longfic.run`. `results` keeps each evaluation's result, by training step.
    """

    def __init__(
        self,
        trainer: Any,
        benchmark: str,
        config: str,
        *,
        limit: int | None = 100,
        prefix: str = "longfic",
        **keywords: Any,
    ) -> None:
        self._trainer, self._prefix = trainer, prefix
        self._questions = (benchmark, config)
        self._keywords = {"limit": limit, "tokenizer": trainer.processing_class, **keywords}
        self.results: dict[int, Any] = {}
        # A wrong argument, or a context that does not fit, should not wait for the first evaluation.
        run(*self._questions, model=trainer.model, dry_run=True, **self._keywords)

    def on_evaluate(self, args: Any, state: Any, control: Any, metrics: dict[str, float], **_: Any) -> None:
        # Every process scores the same questions, so that all agree on the best checkpoint. One of them writes.
        keywords: dict[str, Any] = self._keywords | ({} if state.is_world_process_zero else {"out": None})
        result = self.results[state.global_step] = run(*self._questions, model=self._trainer.model, **keywords)
        numbers = {key: value for key, value in result.scores.items() if isinstance(value, int | float)}
        named = {f"eval_{self._prefix}_{key}": value for key, value in numbers.items()}
        metrics.update(named)
        self._trainer.log(named)
