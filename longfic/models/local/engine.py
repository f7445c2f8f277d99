"""A model that scores and generates tokens by the fastest path that is exact for it."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import Any, TypeVar

import torch

from longfic.errors import LongficError
from longfic.models.local import attention
from longfic.models.local.architectures import OWN_ATTENTION, Path, path_for, positions
from longfic.models.local.checkpoint import SPREAD, Checkpoint, choose_device, choose_dtype, within_memory
from longfic.models.local.forked import BatchedReader, ForkedReader
from longfic.models.local.in_memory import InMemory
from longfic.models.local.kernels import use_fast_layers
from longfic.models.local.packed import PackedReader
from longfic.models.local.passes import Reader
from longfic.models.local.tokens import Job, Pair, Tokens
from longfic.models.local.whole import Seq2SeqReader, WholeReader
from longfic.models.protocols import ContextTooLong
from longfic.progress import note

Request = TypeVar("Request")
Result = TypeVar("Result")
_note_once = cache(note)

READERS: dict[Path, Callable[[Any], Reader]] = {
    "packed": PackedReader,
    "batched": BatchedReader,
    "forked": ForkedReader,
    "whole": WholeReader,
    "seq2seq": Seq2SeqReader,
}


class Engine:
    """Loads the weights at the first request, after all the requests are known to fit."""

    def __init__(self, checkpoint: Checkpoint, dtype: str | None, device: str | None) -> None:
        self.checkpoint = checkpoint
        if isinstance(checkpoint, InMemory):
            self.device, self.dtype = checkpoint.model.device, str(checkpoint.model.dtype).removeprefix("torch.")
        else:
            self.device = choose_device(device)
            self.dtype = choose_dtype(dtype, self.device, checkpoint)
        self._spread = device == SPREAD
        self._turn = object()

    @cached_property
    def limit(self) -> int | None:
        """The most tokens in one sequence."""
        return positions(self.checkpoint.config, self.checkpoint.tokenizer)

    @cached_property
    def model(self) -> Any:
        model = self.checkpoint.weights(self.dtype, SPREAD if self._spread else self.device)
        use_fast_layers(model)
        return model

    @cached_property
    def path(self) -> Path:
        config = self.model.config
        path = path_for(config, config._attn_implementation)
        if path in ("packed", "batched", "forked") and not _take(self.model, path):
            path = "forked" if path != "forked" and _take(self.model, "forked") else "whole"
            if path == "forked":
                _note_once(f"This {config.model_type} model can't score choices together, so each takes its own pass.")
        if path == "whole":
            _note_once(
                f"This {config.model_type} model isn't known to give exact scores from a cached prefix, "
                "so it reads the whole context again for every choice."
            )
        return path

    @cached_property
    def end_tokens(self) -> frozenset[int]:
        stated = self.model.generation_config.eos_token_id
        tokens = [self.checkpoint.tokenizer.eos_token_id, *(stated if isinstance(stated, list) else [stated])]
        return frozenset(token for token in tokens if token is not None)

    def score(self, pairs: Sequence[Pair]) -> Iterator[tuple[int, tuple[float, bool]]]:
        """Yield each pair's index, with its log-probability and whether greedy decoding would produce it."""
        self._check_fit((len(pair.prompt), len(pair.continuation), 1) for pair in pairs)
        return self._run(lambda pending: _totals(self._reader, pending), pairs)

    def generate(self, jobs: Sequence[Job]) -> Iterator[tuple[int, list[int]]]:
        if any(job.budget < 1 for job in jobs):
            raise LongficError("A reply needs room for at least one token.")
        self._check_fit((len(job.prompt), job.budget, 0) for job in jobs)
        return self._run(lambda pending: self._reader.generate(pending), jobs)

    @cached_property
    def _reader(self) -> Reader:
        return READERS[self.path](self.model)

    def _check_fit(self, sizes: Iterable[tuple[int, int, int]]) -> None:
        """Each size is a prompt, an answer, and how many of the answer's tokens are only predicted, never read."""
        apart = self.checkpoint.config.is_encoder_decoder
        needed = max((max(p, a) if apart else p + a - unread for p, a, unread in sizes), default=0)
        if self.limit is not None and needed > self.limit:
            raise ContextTooLong(
                f"A request needs {needed:,} tokens and {self.checkpoint.name} can read {self.limit:,}. Nothing is "
                "cut silently: choose a shorter context, such as head:N or retrieve:N, or a model with a longer window."
            )

    def _run(
        self, work: Callable[[list[Request]], Iterator[tuple[int, Result]]], requests: Sequence[Request]
    ) -> Iterator[tuple[int, Result]]:
        if isinstance(self.checkpoint, InMemory):  # It may have been trained since the last request.
            for name in ("model", "path", "_reader"):
                vars(self).pop(name, None)
        pending = dict(enumerate(requests))
        while pending:
            turn = self._turn = object()
            indices = list(pending)
            with within_memory():
                for place, result in work(list(pending.values())):
                    del pending[indices[place]]
                    yield indices[place], result
                    if self._turn is not turn:  # The caller used the model meanwhile, so the cache has changed.
                        break


def _totals(reader: Reader, pairs: Sequence[Pair]) -> Iterator[tuple[int, tuple[float, bool]]]:
    missing = [len(pair.continuation) for pair in pairs]
    totals = [(0.0, True)] * len(pairs)
    for scores in reader.score(pairs):
        for index, score, greedy in scores:
            if math.isnan(score):
                raise LongficError("The model's output is not a number. If its dtype is float16, use float32.")
            totals[index] = (totals[index][0] + score, totals[index][1] and greedy)
            missing[index] -= 1
            if not missing[index]:
                yield index, totals[index]


def _take(model: Any, path: Path) -> bool:
    """Set the model up for the path, if a tiny trie scores there as it does in a plain pass.

    This guards the listed architectures against options and releases that no test has seen.
    """
    prompt = Tokens.of([11, 12, 13, 14])
    pairs = [Pair(prompt, (15, 16, 17)), Pair(prompt, (18, 19, 20))]
    usual = model.config._attn_implementation
    with within_memory():
        ((_, (expected, _)),) = _totals(WholeReader(model), pairs[1:])
    if path != "forked" and model.config.model_type not in OWN_ATTENTION:
        model.set_attn_implementation(attention.NAME)
    try:
        with within_memory():
            found, _ = dict(_totals(READERS[path](model), pairs))[1]
    except (AttributeError, RuntimeError, TypeError):
        found = math.nan
    # Rounding alone moves a sum by a few units in the last place of the logits.
    agrees = math.isclose(found, expected, rel_tol=max(1e-4, 8 * torch.finfo(model.dtype).eps))
    if not agrees:
        model.set_attn_implementation(usual)
    return agrees
