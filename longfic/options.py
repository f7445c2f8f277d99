"""Options of a builder or a model, from Python or typed on the command line."""

import math
from collections.abc import Mapping
from numbers import Integral
from os import PathLike
from typing import Any

from longfic.errors import LongficError
from longfic.registry import pick

Option = bool | int | float | str

_FLAGS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def read_options(owner: str, defaults: Mapping[str, Option], given: Mapping[str, object]) -> dict[str, Any]:
    """The defaults, overridden by what was given. A value takes the type of its default."""
    options = dict(defaults)
    for typed, value in given.items():
        name = pick(f"{owner} option", typed, defaults)
        options[name] = typed_like(defaults[name], name, value)
    return options


def typed_like(default: Option, name: str, value: Any) -> Option:
    """The value in the type of the default."""
    try:
        if isinstance(default, bool):
            return _FLAGS[str(value).strip().lower()]
        if isinstance(default, int) and isinstance(value, str | Integral) and not isinstance(value, bool):
            return int(value)
        if isinstance(default, float) and math.isfinite(float(value)):
            return float(value)
        if isinstance(default, str) and isinstance(value, str | PathLike):
            return str(value)
    except (KeyError, TypeError, ValueError):
        pass
    kind = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}[type(default)]
    raise LongficError(f"The option {name} must be {kind}, not {value!r}.")
