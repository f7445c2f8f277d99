"""What an lm-eval model really reads and writes. lm-eval cuts a long prompt silently, and tells a task nothing."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from traceback import walk_stack
from typing import Any

from lm_eval.api.model import CachingLM
from lm_eval.models.dummy import DummyLM
from lm_eval.utils import simple_parse_args_string

from longfic.books.passages.context import Policy
from longfic.errors import LongficError
from longfic.models.outputs import finish_status, split_reply
from longfic.models.thinking import split_thinking
from longfic.models.tokens import EstimatedTokens
from longfic.runs.prompts import Prompt, check_window

_KEYS = ("context", "books", "split", "limit", "options", "tokenizer", "max_length")
_SPECIAL_TOKENS = 3  # At the start, at the end, and one that vLLM keeps free.
_SMALLEST_WINDOW = 500  # A server that counts fewer tokens has left out those in its cache.
_WAY_OUT = " If the model reads more, say so: --model_args max_length=N (for vllm and sglang, max_model_len=N)."


class Output(str):
    """A generated text, with its finish reason and the prompt's tokens where the model gave them."""

    finish_reason: str | None = None
    prompt_tokens = 0


class Reader:
    """The model under evaluation. `frame` is an empty prompt, and `budget` the user's `max_gen_toks`, or 0."""

    def __init__(self, given: Mapping[str, Any], frame: str = "", budget: int = 0) -> None:
        # lm-eval hands the model to no task, so it is taken from the call of `evaluate` further up the stack.
        calls = [call.f_locals for call, _ in walk_stack(None) if call.f_globals.get("__name__") == "lm_eval.evaluator"]
        model: Any = calls[0].get("lm") if calls else None
        # It also mixes the model's arguments into the metadata.
        arguments = (calls[-1].get("model_args") if calls else None) or {}
        arguments = simple_parse_args_string(arguments) if isinstance(arguments, str) else arguments
        if unknown := sorted(given.keys() - {*arguments, *_KEYS, "pretrained", "revision", "config_source"}):
            raise LongficError(f"The metadata has the unknown key {unknown[0]!r}. Use {', '.join(_KEYS)}.")
        self._model = model = model.lm if isinstance(model, CachingLM) else model
        self._stated, self._frame, self.budget = int(given.get("max_length") or 0), frame, budget
        self.tokenizer, self.count = _counter(model, given.get("tokenizer") or given.get("pretrained"))
        if hasattr(model, "parse_generations") and not isinstance(model.parse_generations, partial):
            model.parse_generations = partial(_as_outputs, model.parse_generations)

    def check(self, books: Iterable[tuple[str, int]], prompts: Iterable[Prompt], policy: Policy, way: str) -> None:
        """Refuse requests that would be cut, and a book where that cannot be known."""
        has_book, own = policy.kind != "none", getattr(self._model, "max_length", 0)
        if has_book and own == 0 and not self._stated and not isinstance(self._model, DummyLM):
            raise LongficError("""The model states no window. Give it: --metadata '{"max_length": N}'.""")
        window, budget = min(filter(None, (self._stated, own)), default=0), self.budget if way == "letter" else 0
        if way == "letter" and not getattr(self._model, "tokenized_requests", True):
            # Only the server could cut. Unless the user says more, it is trusted with lm-eval's default of 2,048.
            window, budget = self._stated or (own if has_book else 0), 0
        if window:
            room = window - self.count(self._frame) - _SPECIAL_TOKENS
            check_window(books, prompts, policy, way, self.count, room, budget, _WAY_OUT)

    def reply(self, output: str | None, prompt: Prompt, book_tokens: int) -> tuple[str, bool]:
        """The text of an output without its thinking, and whether it is unfinished."""
        if _SMALLEST_WINDOW < (counted := getattr(output, "prompt_tokens", 0)) < book_tokens / 2:
            raise LongficError(f"The server read {counted:,} of {book_tokens:,} tokens. Raise its context length.")
        reason = getattr(output, "finish_reason", None)
        text = output if output and finish_status(reason) in ("ok", "cut_off") else ""
        # Decoding and encoding again can lose a few tokens.
        is_full = self.count(text) + 1 >= 0.95 * (self.budget or prompt.output_tokens("letter"))
        cut_off = finish_status(reason) == "cut_off" if reason else is_full
        if cut_off and not split_thinking(self._frame + "\0")[0].endswith("\0"):
            text = f"<think>{text}"  # The chat template opened the thinking.
        text, _, cut_off = split_reply(text, prompt.stop, cut_off=cut_off)
        return text, cut_off


def _counter(model: Any, name: object) -> tuple[str, Callable[[str], int]]:
    """A name for signatures and a count of tokens: by the model's own tokenizer, else the named one, else estimated."""
    tokenizer = None if isinstance(model, DummyLM) else getattr(model, "tokenizer", None)
    if tokenizer is None and isinstance(name, str):
        from transformers import AutoTokenizer

        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    if tokenizer is None:
        return EstimatedTokens().name, EstimatedTokens().count
    if not hasattr(tokenizer, "name_or_path"):  # Such as tiktoken's, or a server's.
        return getattr(tokenizer, "name", type(tokenizer).__name__), lambda text: len(tokenizer.encode(text))
    path = Path(tokenizer.name_or_path)
    shown = path.resolve().name if path.is_dir() else tokenizer.name_or_path  # A signature holds no private path.
    return f"hf:{shown}", lambda text: len(tokenizer.encode(text, add_special_tokens=False, verbose=False))


def _as_outputs(parse: Callable[..., list[Any]], outputs: Any, **more: Any) -> list[Any]:
    """An API model's `parse_generations`, which would drop the finish reason and the usage."""
    texts = parse(outputs=outputs, **more)
    for choice in (outputs.get("choices") or ()) if isinstance(outputs, dict) else ():
        index = choice.get("index", 0)
        text = texts[index] = Output(texts[index] or "")
        text.finish_reason = choice.get("finish_reason")
        text.prompt_tokens = (outputs.get("usage") or {}).get("prompt_tokens") or 0
    return texts
