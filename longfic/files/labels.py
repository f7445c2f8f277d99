"""Reading and writing label files (casts, questions), which are TOML that people type."""

import re
import tomllib
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, TypeVar

import tomlkit
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, ValidationInfo, model_validator
from pydantic_core import PydanticCustomError

from longfic.errors import LongficError
from longfic.files.text import read_text

# The largest shipped file has under 30 kB.
MAX_BYTES = 2_000_000
T = TypeVar("T")


class Table(BaseModel):
    """A TOML table whose keys may be in any letter case. Its fields' validators raise messages that name the key."""

    model_config = ConfigDict(defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, values: object) -> dict[str, Any]:
        known = cls.model_fields
        if not isinstance(values, dict):
            raise _table_error(f"expected a table with the keys {', '.join(known)}")
        lowered = {key.lower(): value for key, value in values.items()}
        if len(lowered) < len(values):
            raise _table_error("a key stands twice, in different letter case")
        for key in lowered:
            if key not in known:
                raise _table_error(f"unknown key {key!r}; use {' or '.join(get_close_matches(key, known, 1) or known)}")
        # A missing key goes to its validator as None, so that the message shows what to type.
        return {key: None for key, field in known.items() if field.is_required()} | lowered


def _table_error(problem: str) -> PydanticCustomError:
    return PydanticCustomError("table", "{problem}", {"problem": problem})


def _text(value: object, info: ValidationInfo) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int) or not str(value).strip():
        raise ValueError(f'needs {info.field_name} = "some text"')
    return " ".join(str(value).split())


def _flag(value: object, info: ValidationInfo) -> bool:
    if not isinstance(value, bool):
        raise ValueError(f"{info.field_name} must be true or false")
    return value


def _as_list(value: object) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def _sections(value: object, info: ValidationInfo) -> dict[str, Any]:
    if not isinstance(value, dict) or not value:
        raise ValueError(f"needs sections that start with [{info.field_name}.ID]")
    return value


def one_of(options: Collection[str]) -> BeforeValidator:
    """A validator that takes one of these words, in any letter case."""

    def choose(value: object, info: ValidationInfo) -> str:
        if value is None:
            raise ValueError(f"needs {info.field_name}, which is one of {', '.join(options)}")
        word = _text(value, info).lower()
        if word not in options:
            raise ValueError(f"{info.field_name} is {word!r}, but must be one of {', '.join(options)}")
        return word

    return BeforeValidator(choose)


Text = Annotated[str, BeforeValidator(_text)]  # A whole number counts as text.
Flag = Annotated[bool, BeforeValidator(_flag)]
Several = Annotated[tuple[T, ...], BeforeValidator(_as_list)]  # A list, or one item alone.
Sections = Annotated[dict[str, T], BeforeValidator(_sections)]  # The tables `[key.ID]`, by ID.
AnyTable = TypeVar("AnyTable", bound=Table)


def read_labels(path: Path, version: int, schema: type[AnyTable]) -> AnyTable:
    """Read a file of any format up to `version`. The first mistake is reported with its file and section."""
    try:
        values = tomllib.loads(read_text(path, MAX_BYTES))
    except tomllib.TOMLDecodeError as error:
        raise LongficError(f"{path} is not valid TOML: {error}.") from None
    found = next((values.pop(key) for key in list(values) if key.lower() == "format"), None)
    if found is None:
        raise LongficError(f"{path}: the first line must be format = {version}.")
    if str(found) not in map(str, range(1, version + 1)):
        raise LongficError(f"{path} has format {found}, and this longfic reads format {version}. Upgrade longfic.")
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        keys = [key for key in first["loc"] if isinstance(key, str)]
        section = ".".join(keys if first["type"] == "table" else keys[:-1])
        where = f"{path}, {section}" if section else str(path)
        raise LongficError(f"{where}: {first['msg'].removeprefix('Value error, ')}.") from None


def labels_text(values: Mapping[str, Any], key: str, sections: Mapping[str, Mapping[str, Any]]) -> str:
    """TOML with the top-level `values`, then each section as `[key.ID]`. Empty texts and lists are left out."""
    document = tomlkit.document()
    document.update(_entries(values))
    document[key] = {name: _entries(section) for name, section in sections.items()}
    # tomlkit writes ESC as TOML 1.1's `\e`, which tomllib refuses. No encoding holds a lone surrogate.
    text = re.sub(r"\\.", lambda escape: r"\u001b" if escape[0] == r"\e" else escape[0], tomlkit.dumps(document))
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def _entries(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: _inline(value) for key, value in values.items() if value not in (None, "", (), [])}


def _inline(value: Any) -> Any:
    """The value with its tables written inline, one a line in a list."""
    if isinstance(value, Mapping):
        table = tomlkit.inline_table()
        table.update(_entries(value))
        return table
    if isinstance(value, list | tuple):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array.multiline(any(isinstance(item, Mapping) for item in value))
    return value
