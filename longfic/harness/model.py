"""The lm-eval model `longfic`, which gives the answers of `hf` and reads each shared prefix once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, Self

from longfic.errors import LongficError, missing_extra
from longfic.models.local.model import open_engine
from longfic.models.local.tokens import Encoder, Job, Pair, Tokens, common_length
from longfic.models.thinking import split_thinking
from longfic.progress import progress

try:
    import jinja2
    import lm_eval.models  # noqa: F401  (lm-eval loads its own models only if none is registered yet)
    from lm_eval.api.model import LM
    from lm_eval.api.registry import register_model
    from lm_eval.models.utils import normalize_gen_kwargs, postprocess_generated_text
    from lm_eval.utils import get_rolling_token_windows, make_disjoint_window, simple_parse_args_string

    from longfic.harness.reader import Output
except ModuleNotFoundError as error:
    raise missing_extra("harness", f"This needs {error.name}") from error

__all__ = ["LongficLM"]

# `hf`'s arguments that change no answer here. Passes are sized by tokens, and remote code is never run.
_IGNORED = {"batch_size", "max_batch_size", "logits_cache", "trust_remote_code"}
_GREEDY = {"do_sample": False, "num_beams": 1, "repetition_penalty": 1}
_SAMPLING_ONLY = {"temperature", "top_p", "top_k", "min_p"}


@register_model("longfic")
class LongficLM(LM):
    """A transformers model, by name or in memory, as an lm-eval model.

    Unlike `hf`, it refuses a request that is too long instead of cutting it, and generates only greedily.
    """

    def __init__(
        self,
        pretrained: Any = "",
        *,
        tokenizer: Any = None,
        device: str | None = None,
        dtype: object = None,
        revision: object = None,
        max_length: int | None = None,
        add_bos_token: bool | None = None,
        prefix_token_id: int | None = None,
        enable_thinking: bool | None = None,
        parallelize: bool = False,
        **others: object,
    ) -> None:
        super().__init__()
        if unknown := sorted(others.keys() - _IGNORED):
            raise LongficError(f"The model `longfic` doesn't take {', '.join(unknown)}. Leave it out, or use `hf`.")
        if isinstance(pretrained, str) and not pretrained:
            raise LongficError("Name the model: --model_args pretrained=NAME_OR_FOLDER")
        if max_length is not None and (not isinstance(max_length, int) or max_length < 1):
            raise LongficError(f"max_length must be a number of tokens, not {max_length!r}.")
        if parallelize:
            device = "auto"
        self._engine = open_engine(
            str(pretrained) if isinstance(pretrained, int | float) else pretrained,
            tokenizer=tokenizer,
            revision=None if revision is None else str(revision),
            dtype=None if dtype is None else str(dtype).removeprefix("torch."),
            device=None if device == "cuda:0" else device,  # lm-eval's default, whatever the machine has.
        )
        if max_length:
            self._engine.limit = min(max_length, self._engine.limit or max_length)
        self.max_length, self._device = self._engine.limit, self._engine.device
        self.tokenizer = self._engine.checkpoint.tokenizer
        self._encoder = Encoder(
            self.tokenizer,
            seq2seq=self._engine.checkpoint.config.is_encoder_decoder,
            special_tokens=add_bos_token is not False,
            start_token=prefix_token_id,
        )
        self._template_options = {} if enable_thinking is None else {"enable_thinking": enable_thinking}

    @classmethod
    def create_from_arg_obj(cls, arg_dict: dict[str, Any], additional_config: dict[str, Any] | None = None) -> Self:
        """The model's arguments win over the command line's defaults, with which they would otherwise collide."""
        return cls(**(additional_config or {}) | arg_dict)

    @classmethod
    def create_from_arg_string(cls, arg_string: str, additional_config: dict[str, Any] | None = None) -> Self:
        return cls.create_from_arg_obj(simple_parse_args_string(arg_string), additional_config)

    def loglikelihood(self, requests: Sequence[Any], disable_tqdm: bool = False) -> list[tuple[float, bool]]:
        order: list[int] = []
        pairs: list[Pair] = []
        for shared, context, indices in _by_prefix(requests):
            order += indices
            pairs += self._encoder.pairs(shared, context, [requests[index].args[1] for index in indices])
        results = ((order[place], result) for place, result in self._engine.score(pairs))
        return self._collect("loglikelihood", requests, results, disable_tqdm)

    def loglikelihood_rolling(self, requests: Sequence[Any], disable_tqdm: bool = False) -> list[float]:
        results = ((index, self._rolling(request.args[0])) for index, request in enumerate(requests))
        return self._collect("loglikelihood_rolling", requests, results, disable_tqdm)

    def generate_until(self, requests: Sequence[Any], disable_tqdm: bool = False) -> list[str]:
        order: list[tuple[int, list[str]]] = []
        jobs: list[Job] = []
        for shared, context, indices in _by_prefix(requests):
            prompt = self._encoder.prompt(shared, context)
            for index in indices:
                stop, budget = _stop_and_budget(requests[index].args[1])
                order.append((index, stop))
                jobs.append(Job(prompt, budget, partial(self._finished, stop)))
        results = (
            (order[place][0], self._output(tokens, order[place][1])) for place, tokens in self._engine.generate(jobs)
        )
        return self._collect("generate_until", requests, results, disable_tqdm)

    @property
    def tokenizer_name(self) -> str:
        return self.tokenizer.name_or_path.replace("/", "__")

    def chat_template(self, chat_template: bool | str = False) -> str | None:
        if not chat_template:
            return None
        if not self.tokenizer.chat_template:
            raise LongficError(f"{self._engine.checkpoint.name} has no chat template. Leave out --apply_chat_template.")
        return self.tokenizer.get_chat_template()

    def apply_chat_template(self, chat_history: list[dict[str, str]], add_generation_prompt: bool = True) -> str:
        render: Callable[..., str] = partial(
            self.tokenizer.apply_chat_template,
            chat_template=self.chat_template(True),
            tokenize=False,
            add_generation_prompt=add_generation_prompt,
            continue_final_message=not add_generation_prompt,
            **self._template_options,
        )
        try:
            return render(chat_history)
        except jinja2.TemplateError as error:  # `hf` drops the system message here.
            raise LongficError(f"The model's chat template refuses these messages: {error}") from error

    def get_model_info(self) -> dict[str, str]:
        return {"model_dtype": self._engine.dtype, "model_sha": self._engine.checkpoint.revision}

    def _rolling(self, text: str) -> float:
        lead, trail = self._encoder.added(text)
        tokens = lead + self._encoder.bare(text) + trail
        (start,) = self._encoder.start().tail
        windows = get_rolling_token_windows(tokens, start, self.max_length or max(1, len(tokens)), context_len=1)
        pairs = [Pair(Tokens.of(prompt), tuple(rest)) for prompt, rest in map(make_disjoint_window, windows)]
        return sum((score for _, (score, _) in self._engine.score(pairs)), 0.0)

    def _output(self, tokens: list[int], stop: list[str]) -> Output:
        """As `hf` decodes it, but special tokens that mark thinking are kept, so that a task can set it apart."""
        text = self.tokenizer.decode(tokens, skip_special_tokens=True)
        marked = self.tokenizer.decode([token for token in tokens if token not in self._engine.end_tokens])
        if split_thinking(marked)[1] and not split_thinking(text)[1]:
            text = marked
        output = Output(postprocess_generated_text(text, stop, None))
        output.finish_reason = "stop" if self._finished(stop, tokens) else "length"
        return output

    def _finished(self, stop: list[str], tokens: list[int]) -> bool:
        text = self.tokenizer.decode(tokens) if stop else ""
        return tokens[-1] in self._engine.end_tokens or any(string in text for string in stop)

    def _collect(self, kind: str, requests: Sequence[Any], results: Iterable[tuple[int, Any]], quiet: bool) -> list:
        """Results in the order of the requests. Each goes to lm-eval's `--use_cache` as soon as it is known."""
        ordered: list[Any] = [None] * len(requests)
        with progress(f"Running {kind} requests", len(requests)) as advance:
            for index, result in results:
                ordered[index] = result
                self.cache_hook.add_partial(kind, requests[index].args, result)
                if not quiet:
                    advance(1)
        return ordered


def _by_prefix(requests: Sequence[Any]) -> Iterator[tuple[str, str, list[int]]]:
    """Each distinct context, after the beginning that it shares with its neighbours, and with its requests' indices.

    The beginning is tokenised and stored once. Whatever else requests share, the engine finds in their tokens.
    """
    indices: dict[str, list[int]] = {}
    for index, request in enumerate(requests):
        indices.setdefault(request.args[0], []).append(index)
    groups: list[list[str]] = []
    lengths: list[int] = []
    for context in sorted(indices):
        common = common_length(groups[-1][0], context) if groups else 0
        if groups and 2 * common >= max(len(context), len(groups[-1][0])):
            groups[-1].append(context)
            lengths[-1] = common
        else:
            groups.append([context])
            lengths.append(len(context))
    for group, length in zip(groups, lengths, strict=True):
        shared = group[0][:length]
        yield from ((shared, context, indices[context]) for context in group)


def _stop_and_budget(asked: dict[str, Any]) -> tuple[list[str], int]:
    options = dict(normalize_gen_kwargs(asked))
    stop, budget = [string for string in options.pop("until") if string], options.pop("max_gen_toks")
    for name, value in options.items():
        if name not in _SAMPLING_ONLY and value is not None and value != _GREEDY.get(name):
            raise LongficError(
                f"The model `longfic` generates greedily, and the task asks for {name}={value}. Use `hf`."
            )
    return stop, budget
