"""How an lm-eval model counts tokens and how many it reads, since lm-eval's own models cut a long context silently."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from longfic.models.local.architectures import positions
from longfic.models.tokens import EstimatedTokens


class Reader(NamedTuple):
    tokenizer: str  # Its name in a signature.
    count: Callable[[str], int]
    window: int | None


def find_reader(given: Mapping[str, Any]) -> Reader:
    """From the model's arguments. The window leaves room for special tokens and a chat template."""
    window = int(given["max_length"]) if given.get("max_length") else None
    name = given.get("tokenizer") or given.get("pretrained")
    if not isinstance(name, str):
        return Reader(EstimatedTokens().name, EstimatedTokens().count, window)
    from transformers import AutoConfig, AutoTokenizer

    options = {"revision": given.get("revision") and str(given["revision"]), "trust_remote_code": False}
    tokenizer = AutoTokenizer.from_pretrained(name, **options)
    if window is None and (limit := positions(AutoConfig.from_pretrained(name, **options), tokenizer)):
        empty = [{"role": "user", "content": ""}]
        chat = tokenizer.chat_template and tokenizer.apply_chat_template(
            empty, tokenize=False, add_generation_prompt=True
        )
        window = limit - len(tokenizer.encode(chat or ""))
    shown = Path(name).resolve().name if Path(name).is_dir() else name  # A signature holds no private path.
    return Reader(
        f"hf:{shown}", lambda text: len(tokenizer.encode(text, add_special_tokens=False, verbose=False)), window
    )
