"""The digest of a user's function, so that an edited one does not resume the old one's run."""

import dis
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType, MethodType
from typing import Any

from longfic.files.digests import digest

_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
_PLAIN = (str, bytes, int, float, type(None))


def function_digest(function: Any) -> str:
    """A digest of its code, of the user's functions and classes that it names, and of the constants that they read.

    Lists, dicts and variables that the code itself assigns are state, such as a cache, and do not count.
    """
    return digest(_describe(function, set()))


def _describe(value: Any, seen: set[int]) -> object:
    if isinstance(value, _PLAIN):
        return repr(value)
    if isinstance(value, tuple | frozenset):
        items = [_describe(item, seen) for item in value]
        return items if isinstance(value, tuple) else sorted(items, key=str)
    if id(value) in seen:
        return None
    seen.add(id(value))
    if isinstance(value, partial):
        return _describe((value.func, value.args, tuple(value.keywords.items())), seen)
    if isinstance(value, MethodType):
        return _describe((value.__func__, value.__self__), seen)
    if isinstance(value, CodeType):
        return [value.co_code.hex(), value.co_names, _describe(value.co_consts, seen)]
    if callable(value) and hasattr(value, "__wrapped__"):
        return _describe(value.__wrapped__, seen)
    if isinstance(value, FunctionType):
        return _describe(_parts(value), seen) if _is_users(value) else value.__qualname__
    kind = value if isinstance(value, type) else type(value)
    methods = tuple(each for base in kind.__mro__ for each in vars(base).values() if _is_users(each))
    if not methods:
        return kind.__qualname__
    state = {name for each in methods if each.__name__ != "__init__" for name in _names(each.__code__, "STORE_ATTR")}
    attributes = {} if value is kind else getattr(value, "__dict__", {})
    return _describe((methods, tuple(item for item in attributes.items() if item[0] not in state)), seen)


def _parts(function: FunctionType) -> tuple[object, ...]:
    """Its code, its defaults, and the outer variables that it only reads."""
    code = function.__code__
    outer = {name: function.__globals__.get(name) for name in sorted(set(_names(code, "LOAD_GLOBAL")))}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # Not assigned yet.
            outer[name] = cell.cell_contents
    state = set(_names(code, "STORE_GLOBAL", "STORE_DEREF"))
    read = tuple(item for item in outer.items() if item[0] not in state)
    return code, function.__defaults__, tuple((function.__kwdefaults__ or {}).items()), read


def _is_users(value: object) -> bool:
    return isinstance(value, FunctionType) and not value.__code__.co_filename.startswith((*_LIBRARIES, "<frozen"))


def _names(code: CodeType, *operations: str) -> Iterator[str]:
    yield from (each.argval for each in dis.get_instructions(code) if each.opname in operations)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner, *operations)
