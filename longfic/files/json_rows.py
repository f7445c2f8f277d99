"""The values in JSON Lines or in one JSON array, each with its line."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from longfic.errors import LongficError

_GAP = re.compile(r"[\s,\ufeff]*")


def json_rows(text: str, start: int, error: Callable[[int, str], LongficError]) -> Iterator[tuple[int, object]]:
    """Decode the values from the offset `start` on, one by one. `error` makes an exception from a line and a cause."""
    decode = json.JSONDecoder(object_pairs_hook=_unique_keys).raw_decode
    end = len(text.rstrip())
    in_array = text.startswith("[", start)
    position, counted, line = start + in_array, 0, 1
    while (gap := _GAP.match(text, position)) and (position := gap.end()) < end:
        line += text.count("\n", counted, position)
        counted = position
        if in_array and text[position] == "]":
            if position + 1 < end:
                raise error(line, "more follows the array. Keep one array, or one object a line.")
            return
        try:
            value, position = decode(text, position)
        except json.JSONDecodeError as fault:
            below = fault.lineno - line
            where = f"column {fault.colno}" + (f", {below} lines further down" if below else "")
            cause = f"{fault.msg.removesuffix(' at')} at {where}"
            raise error(line, f"not valid JSON ({cause}). Correct or remove the row.") from None
        except (ValueError, RecursionError) as fault:
            raise error(line, f"not usable JSON ({fault}). Correct or remove the row.") from None
        yield line, value
    if in_array:
        raise error(line, "the array is never closed. If the file is complete, end it with ].")


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    row = dict(pairs)
    if len(row) < len(pairs):
        twice = next(key for (key, _), kept in zip(pairs, [*row, None], strict=False) if key != kept)
        raise ValueError(f"the key {twice!r} appears twice")
    return row
