"""The base of the metric scripts: evaluate's interface without its Arrow cache.

That cache makes every column mandatory, casts 0.9 to 0, takes seconds for a million rows and holds a file lock.
"""

import inspect
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import wraps
from typing import Any, ClassVar, NamedTuple

import evaluate

from longfic.errors import LongficError
from longfic.stats.columns import as_list, check_lengths, plain

__all__ = ["InMemoryMetric"]

_PLURALS = {"prediction": "predictions", "reference": "references"}


class _CombinedCall(NamedTuple):
    """A call of `add`, `add_batch` or `compute` on the result of `evaluate.combine`."""

    metrics: Sequence[Any]
    inputs: set[str]


_combined_call: ContextVar[_CombinedCall | None] = ContextVar("combined_call", default=None)


def _recorded(method: Callable[..., Any]) -> Callable[..., Any]:
    """The same method of `CombinedEvaluations`, with its call in `_combined_call` while it runs."""

    @wraps(method)
    def call(self: Any, *args: Any, **inputs: Any) -> Any:
        token = _combined_call.set(_CombinedCall(self.evaluation_modules, {*_PLURALS.values(), *inputs}))
        try:
            return method(self, *args, **inputs)
        finally:
            _combined_call.reset(token)

    return call


# evaluate.combine has no place for an optional column: it drops a column that a metric doesn't name, and fails on a
# name that the batch lacks. Nor does it tell a metric what it was given, so its methods are wrapped to do that.
for _name in ("add", "add_batch", "compute"):
    setattr(evaluate.CombinedEvaluations, _name, _recorded(getattr(evaluate.CombinedEvaluations, _name)))


class InMemoryMetric(evaluate.Metric, ABC):
    """Keeps rows as they were given and passes them to `_compute` as lists.

    A subclass declares all its columns as features, says in `required` which of them make a complete input, and takes
    its options as further keywords of `_compute`.
    """

    # Alternative sets of columns; a feature that is in none of them is optional.
    required: ClassVar[tuple[tuple[str, ...], ...]] = (("predictions", "references"),)

    def __init__(self, *args: Any, seed: int | None = None, **kwargs: Any) -> None:
        super().__init__(*args, seed=0 if seed is None else seed, **kwargs)
        self._rows: dict[str, list[Any]] = {}
        if self.num_process != 1:
            raise LongficError(
                f"{self.name} scores in one process, so `num_process` must be 1. Gather the predictions first, "
                "as Trainer and Accelerator.gather_for_metrics do."
            )

    # Being abstract is also what makes evaluate.load pass over this class when a script imports it.
    @abstractmethod
    def _compute(self, *args: Any, **kwargs: Any) -> dict[str, Any]: ...

    def __len__(self) -> int:
        return max(map(len, self._rows.values()), default=0)

    def add(self, **row: Any) -> None:
        """Add one row for the next `compute`."""
        row = {_PLURALS.get(name, name): value for name, value in row.items()}
        given = {name for name, value in row.items() if value is not None}
        # In a required column None is a value (a missing rating, or an error to report); elsewhere it is no column.
        kept = given.union(self._required_for(given))
        self.add_batch(**{name: [plain(value)] for name, value in row.items() if name in kept})

    def add_batch(self, **columns: Any) -> None:
        """Add rows for the next `compute`. Every batch must have the same columns."""
        for name, values in self._checked(columns).items():
            # Inner lists are copied because a loop may reuse them.
            self._rows.setdefault(name, []).extend(value[:] if type(value) is list else value for value in values)

    def compute(self, **inputs: Any) -> dict[str, Any]:
        """Score the rows added so far and those given here, then start afresh."""
        columns = {name: value for name, value in inputs.items() if name in self.features and value is not None}
        options = {name: value for name, value in inputs.items() if name not in self.features and value is not None}
        accepted = inspect.signature(self._compute).parameters
        # evaluate.combine gives every metric the inputs of all.
        for other in self._call().metrics:
            for name in inspect.signature(other._compute).parameters.keys() - accepted.keys():
                options.pop(name, None)
        self._refuse_unknown(options, list(accepted))
        if "seed" in accepted:
            options.setdefault("seed", self.seed)
        try:
            if columns and self._rows:
                self.add_batch(**columns)
            rows = self._rows or self._checked(columns)
            check_lengths(**rows)
            scores = self._compute(**rows, **options)
        finally:
            self._rows = {}
        for message in scores.get("warnings", ()):
            warnings.warn(message, stacklevel=2)
        return scores

    def _feature_names(self) -> list[str]:
        """The columns that evaluate.combine is to pass on."""
        return [name for name in self.features if name in self._call().inputs]

    def _call(self) -> _CombinedCall:
        """The combined call that this metric is part of, or one of this metric alone with all its columns."""
        call = _combined_call.get()
        return call if call and self in call.metrics else _CombinedCall([self], set(self.features))

    def _required_for(self, given: set[str]) -> tuple[str, ...]:
        return next((names for names in self.required if given.intersection(names)), self.required[0])

    def _checked(self, columns: dict[str, Any]) -> dict[str, list[Any]]:
        batch = {name: column for name, column in columns.items() if column is not None}
        self._refuse_unknown(batch, list(self.features))
        if missing := [name for name in self._required_for(set(batch)) if name not in batch]:
            needs = ", or ".join(" and ".join(f"`{name}`" for name in names) for names in self.required)
            raise LongficError(f"{self.name} got no `{missing[0]}`. Give {needs} to compute, add_batch or add.")
        if self._rows and set(batch) != set(self._rows):
            raise LongficError(
                f"This batch has the columns {sorted(batch)}, but earlier ones had {sorted(self._rows)}. "
                "Give the same columns every time."
            )
        batch = {name: as_list(column, name) for name, column in batch.items()}
        if any(batch.values()):
            check_lengths(**batch)
        return batch

    def _refuse_unknown(self, inputs: dict[str, Any], known: list[str]) -> None:
        for name in inputs:
            if name not in known:
                raise LongficError(f"{self.name} takes no `{name}` here. It takes: {', '.join(known)}.")
