"""From a model's spec, such as hf:NAME, to the back end that runs it."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache, lru_cache
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import Any, Protocol

from longfic.errors import LongficError
from longfic.models.protocols import Generator
from longfic.options import Option, typed_like

# It is called with what follows the colon, and with those settings and model options that it has keywords for.
Opener = Callable[..., Generator]


@dataclass(frozen=True)
class ModelSettings:
    """The settings that back ends share. None leaves a setting to the back end."""

    revision: str | None = None
    dtype: str | None = None
    device: str | None = None
    chat: bool | None = None
    thinking_tokens: int | None = None
    base_url: str | None = None
    concurrency: int | None = None
    timeout: float | None = None
    window: int | None = None
    tokenizer: str | None = None  # From Python, also the tokenizer of a model in memory.

    def given(self, model: str, allowed: tuple[str, ...] = ()) -> dict[str, Any]:
        """The settings that were made. One that the model has no use for is refused, not ignored."""
        given = {each.name: value for each in fields(self) if (value := getattr(self, each.name)) is not None}
        if unused := [f"`{name}=`" for name in given if name not in allowed]:
            raise LongficError(f"{', '.join(unused)} does not apply to the model {model}.")
        return given


@cache
def backends() -> dict[str, Opener | str]:
    """The openers by prefix: ours, those in the entry-point group `longfic.backends`, and those registered since."""
    ours = {"hf": "longfic.models.local:LocalModel", "openai": "longfic.models.served:ServedModel"}
    return {**{entry.name.lower(): entry.value for entry in entry_points(group="longfic.backends")}, **ours}


def register_backend(prefix: str, opener: Opener) -> None:
    """Let the spec PREFIX:NAME mean `opener(NAME, **settings)`, which gives a `Generator`, and perhaps a `Scorer`."""
    if not prefix.replace("-", "_").isidentifier():
        raise LongficError(f"A back end's prefix is one word without the colon, not {prefix!r}.")
    backends()[prefix.lower()] = opener


def is_language_model(spec: str) -> bool:
    return ":" in spec and spec.partition(":")[0].lower() in backends()


class ModelSource(Protocol):
    def open(self) -> Generator: ...

    def pinned(self) -> "ModelSource":
        """The source with the settings that this machine has resolved, for workers."""


@dataclass(frozen=True)
class _Named:
    """A model that any process can open."""

    opener: Opener
    name: str
    keywords: tuple[tuple[str, Any], ...] = field(repr=False)  # An address may hold a password.

    def open(self) -> Generator:
        return _open(self)

    def pinned(self) -> "_Named":
        # Another package's back end may have nothing to pin.
        resolved: dict[str, Any] = getattr(self.open(), "pinned", dict)()
        return replace(self, keywords=tuple((dict(self.keywords) | resolved).items()))


# A worker is sent the source with every book, and must load the weights once.
@lru_cache(maxsize=1)
def _open(source: _Named) -> Generator:
    return source.opener(source.name, **dict(source.keywords))


@dataclass(frozen=True)
class _InMemory:
    model: Generator

    def open(self) -> Generator:
        return self.model

    def pinned(self) -> "_InMemory":
        return self


def find_model(model: Any, settings: ModelSettings, options: Mapping[str, Any]) -> ModelSource:
    """The source of a spec or of a transformers model in memory. A setting that it has no use for is refused."""
    if not isinstance(model, str):
        from longfic.models.local import LocalModel

        if options:
            raise LongficError("`model_option=` does not apply to a model in memory.")
        given = settings.given("in memory", ("tokenizer", "chat", "thinking_tokens"))
        return _InMemory(LocalModel(model, **given))
    prefix, _, rest = model.partition(":")
    if not is_language_model(model) or not rest.strip():
        raise LongficError(f"{model!r} is not a language model. Give {' or '.join(f'{p}:NAME' for p in backends())}.")
    found = backends()[prefix.lower()]
    opener = resolve_name(found) if isinstance(found, str) else found
    _, *parameters = inspect.signature(opener).parameters.values()
    defaults = {each.name: each.default for each in parameters}
    own = {key: value for key, value in defaults.items() if key not in vars(settings)}
    keywords = settings.given(model, tuple(defaults))
    for key, value in options.items():
        if key not in own:
            raise LongficError(f"`model_option=` {key} does not apply to the model {model}.")
        keywords[key] = typed_like(own[key], key, value) if isinstance(own[key], Option) else value
    _open.cache_clear()  # The environment, or a folder's files, may have changed since an earlier call.
    return _Named(opener, rest, tuple(keywords.items()))
