"""From `--model` and its settings to a back end."""

from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Any

from longfic.errors import LongficError
from longfic.models.protocols import Generator

_SETTINGS = {
    "hf": ("revision", "dtype", "device", "chat", "thinking_tokens"),
    "openai": ("revision", "base_url", "concurrency", "thinking_tokens", "timeout", "window", "tokenizer"),
}


@dataclass(frozen=True)
class ModelSettings:
    """None leaves a setting to the back end."""

    revision: str | None = None
    dtype: str | None = None
    device: str | None = None
    chat: bool | None = None
    thinking_tokens: int | None = None
    base_url: str | None = None
    concurrency: int | None = None
    timeout: float | None = None
    window: int | None = None
    tokenizer: str | None = None

    def given(self, model: str, allowed: tuple[str, ...] = ()) -> dict[str, Any]:
        """The settings that were made. One that the model has no use for is refused, not ignored."""
        given = {each.name: value for each in fields(self) if (value := getattr(self, each.name)) is not None}
        if unused := [f"`{name}=`" for name in given if name not in allowed]:
            raise LongficError(f"{', '.join(unused)} does not apply to the model {model}.")
        return given


def is_language_model(spec: str) -> bool:
    return ":" in spec and spec.partition(":")[0].lower() in _SETTINGS


# A worker is sent the spec with every book, and must load the weights once.
@lru_cache(maxsize=1)
def open_model(spec: str, settings: ModelSettings) -> Generator:
    kind, _, name = spec.partition(":")
    if not is_language_model(spec) or not name.strip():
        raise LongficError(f"{spec!r} is not a language model. Give hf:NAME_OR_PATH or openai:NAME.")
    given = settings.given(spec, _SETTINGS[kind.lower()])
    if kind.lower() == "hf":
        from longfic.models.local import LocalModel

        return LocalModel(name, **given)

    from longfic.models.served import ServedModel

    if settings.tokenizer:
        from longfic.models.local import LocalModel

        given["tokenizer"] = LocalModel(settings.tokenizer.removeprefix("hf:")).tokenizer
    return ServedModel(name, **given)
