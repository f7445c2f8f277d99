"""How a run was asked, in the words that tables, comparisons and reports use."""

from collections.abc import Mapping, Sequence

from longfic.runs.results import Result, way_in

_WAYS = {
    "likelihood": "by likelihood",
    "normalized": "by likelihood per character",
    "letter": "by letter",
    "first-token": "by first token",
    "generation": "in writing",
    "none": "baseline",
    "unknown": "own predictions",
}
# Settings of a signature that change what a model is sent or may write, each with its value when it is left out.
_SETTINGS = {"chat": None, "thinking_tokens": "0"}
# A name shows these keys only where nothing else tells two runs apart.
_MINOR = ("rows", "tokenizer", "prompt")


def context_of(result: Result) -> str:
    """The context's name, where `none` is spelled out as closed-book."""
    return result.task.without_context if result.setup["context"] == "none" else result.setup["context"]


def way_of(result: Result) -> str:
    """The way of answering."""
    way = way_in(result.setup)
    return _WAYS.get(way, way)


def is_prompted(result: Result) -> bool:
    return result.setup["prompt"] not in ("none", "unknown")


def label(result: Result) -> str:
    """The model, its context and its way of answering."""
    return f"{result.setup['model']}, {_context_phrase(result)}, {way_of(result)}"


def told_apart(names: Sequence[str], setups: Sequence[Mapping[str, str]]) -> list[str]:
    """Each name, followed by the settings in which it differs from others of that name."""
    found = []
    for name, setup in zip(names, setups, strict=True):
        alike = [other for own, other in zip(names, setups, strict=True) if own == name]
        varying = [key for key, value in setup.items() if any(other.get(key) != value for other in alike)]
        shown = [key for key in varying if key not in _MINOR] or varying
        found.append(", ".join([name, *(f"{key} {setup[key][: 12 if key == 'revision' else None]}" for key in shown)]))
    return found


def numbered(names: Sequence[str]) -> list[str]:
    """Names that are still equal get (1), (2) and so on."""
    return [f"{name} ({names[:n].count(name) + 1})" if names.count(name) > 1 else name for n, name in enumerate(names)]


def differences_in_asking(a: Result, b: Result) -> list[str]:
    """What, beside the model, may explain a gap between two runs on the same questions."""
    if "unknown" in (a.setup["prompt"], b.setup["prompt"]):
        return []
    found = []
    if context_of(a) != context_of(b):
        found.append(f"{_context_phrase(a)} against {_context_phrase(b)}")
    if not (is_prompted(a) and is_prompted(b)):
        return found
    if way_of(a) != way_of(b):
        found.append(f"{way_of(a)} against {way_of(b)}")
    elif a.setup["prompt"] != b.setup["prompt"]:
        found.append("other wording of the prompts")
    for key, default in _SETTINGS.items():
        one, other = a.setup.get(key, default), b.setup.get(key, default)
        if one and other and one != other:
            found.append(f"{key} {one} against {other}")
    return found


def _context_phrase(result: Result) -> str:
    return context_of(result) if result.setup["context"] == "none" else f"context {context_of(result)}"
