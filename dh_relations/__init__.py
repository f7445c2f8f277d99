"""Relations in the digital humanities: analogies and doesn't-match items about the people and places of novels."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dh_relations.vectors.analogies import solve_analogies
    from dh_relations.vectors.intruders import solve_doesnt_match

__all__ = ["solve_analogies", "solve_doesnt_match"]

# `longfic --help` imports this package, and should not wait for NumPy.
_MODULES = {"solve_analogies": "vectors.analogies", "solve_doesnt_match": "vectors.intruders"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
