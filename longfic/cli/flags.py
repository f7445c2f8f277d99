"""Flags that several verbs share, benchmarks' own verbs too."""

import inspect
import sys
from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option, confirm

from longfic.errors import LongficError
from longfic.models.specs import ModelSettings

RUNS = Path("longfic-runs")

BooksFlag = Annotated[
    list[str] | None,
    Option("--books", help="Catalog ids such as 1342,158; `sample`; your own books, casts or folders of them."),
]
EncodingFlag = Annotated[
    str | None, Option("--encoding", help="The book's encoding, such as cp1250. Default: declared or detected.")
]
ConfigsFlag = Annotated[list[str] | None, Option("--config", help="Default: the main ones. `longfic list` names all.")]
SplitFlag = Annotated[str, Option("--split", help="The split to score.")]
SeedFlag = Annotated[int, Option("--seed", help="For the data's random choices, such as renaming, and for baselines.")]
OptionsFlag = Annotated[list[str] | None, Option("--option", help="A builder option, as NAME=VALUE. Repeatable.")]
LimitFlag = Annotated[int | None, Option("--limit", help="A random sample of so many questions, the same for all.")]
ContextFlag = Annotated[
    str | None,
    Option("--context", help="full (the default), none, head:N, tail:N, retrieve:N, bm25:N or evidence:N, in tokens."),
]
AnswerByFlag = Annotated[
    str | None,
    Option(
        "--answer-by",
        help="likelihood (default for hf:), normalized (per character), letter (default for openai:) or first-token.",
    ),
]
OutFlag = Annotated[Path | None, Option("--out", help="The folder for predictions.", show_default=str(RUNS))]
ModelOptionsFlag = Annotated[list[str] | None, Option("--model-option", help="NAME=VALUE, for vectors: and the like.")]
DryRunFlag = Annotated[bool, Option("--dry-run", help="Print requests and tokens, and spend nothing.")]
YesFlag = Annotated[bool, Option("--yes", help="Do not ask before a served run of over 50 million input tokens.")]
JsonFlag = Annotated[bool, Option("--json", help="Print one JSON object.")]
JobsFlag = Annotated[
    int | None,
    Option("--jobs", help="Spread books over so many processes. Default: one, but up to four for a long build."),
]
ClusterFlag = Annotated[str | None, Option("--cluster", help="Spread books over the Dask scheduler at this address.")]

_MODEL_HELP = {
    "revision": "hf: a branch, tag or commit. openai: a label for the weights that are served.",
    "dtype": "hf: float32, bfloat16, float16 or auto.",
    "device": "hf: cpu, cuda, cuda:1, mps ..., or auto to spread it over all GPUs. Default: a GPU if there is one.",
    "chat": "hf: use the chat template always, or never. Default: to generate, not to score choices.",
    "thinking_tokens": "A reasoning model's budget for thinking, beside its answer.",
    "base_url": "openai: the server, such as http://127.0.0.1:8000/v1. The key comes from OPENAI_API_KEY.",
    "concurrency": "openai: requests at a time.",
    "timeout": "openai: seconds to wait for a reply.",
    "window": "openai: the server's context length in tokens.",
    "tokenizer": "openai: count tokens with this Hugging Face tokenizer, not by estimate.",
}


def with_model_settings(verb: Callable[..., None]) -> Callable[..., None]:
    """Turn a verb's keyword parameter `settings: ModelSettings` into one flag a setting."""
    flags = [
        inspect.Parameter(
            each.name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[each.type, Option(help=_MODEL_HELP[each.name], rich_help_panel="Model settings")],
        )
        for each in fields(ModelSettings)
    ]

    @wraps(verb)
    def with_flags(**arguments: Any) -> None:
        settings = ModelSettings(**{flag.name: arguments.pop(flag.name) for flag in flags})
        verb(**arguments, settings=settings)

    parameters = [each for each in inspect.signature(verb).parameters.values() if each.name != "settings"] + flags
    with_flags.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_flags.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_flags


def ask_to_go_on(cost: str) -> bool:
    """In a script there is nobody to ask, and the answer is no."""
    return sys.stdin.isatty() and confirm(f"{cost} Go on?", err=True)


def read_pairs(typed: Sequence[str] | None) -> dict[str, Any]:
    """NAME=VALUE flags."""
    pairs: dict[str, Any] = {}
    for pair in typed or ():
        name, equals, value = (part.strip() for part in pair.partition("="))
        if not name or not equals or pairs.setdefault(name, value) != value:
            raise LongficError(f"Give each option once, as NAME=VALUE, not {pair!r}.")
    return pairs


def read_books(typed: Sequence[str] | None) -> list[str] | None:
    """The flag may be repeated, and each may hold several books."""
    from longfic.books.selection import split_names

    return [name for each in typed for name in split_names(each)] if typed else None
