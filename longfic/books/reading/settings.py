"""How one of a user's books is to be read. `STEM.book.toml` beside the book holds this for every later use."""

import os
import re
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import tomlkit

from longfic.books.reading.language import language_code
from longfic.errors import LongficError
from longfic.files.labels import Flag, Table, Text, read_labels
from longfic.files.text import codec_named, read_text
from longfic.files.writing import write_text

FORMAT = 1
SETTINGS_SUFFIX = ".book.toml"
_RANGE = re.compile(r"(\d{1,6})|(\d{0,6})(?:-|–|\.\.)(\d{0,6})")


@dataclass(frozen=True)
class Settings:
    """None leaves a matter to the file itself."""

    keep: str | None = None  # chapter numbers, such as "3-20" or "1,4-", or "all"
    language: str | None = None
    encoding: str | None = None
    whole: bool | None = None  # whether front and back matter stay

    def __post_init__(self) -> None:
        if self.keep is not None:
            _ranges(self.keep)
        if self.language is not None and not language_code(self.language):
            raise LongficError(f"{self.language!r} is not a language. Give a code such as en, fr or zh.")
        if self.encoding is not None:
            codec_named(self.encoding)

    def given(self) -> dict[str, str | bool]:
        return {name: value for name, value in asdict(self).items() if value is not None}

    def over(self, saved: "Settings") -> "Settings":
        return replace(saved, **self.given())  # type: ignore[arg-type]

    def kept_chapters(self, count: int, book: str) -> list[int] | None:
        """The numbers of the chapters to keep, counted from 1. None if the book is kept whole."""
        ranges = _ranges(self.keep or "all")
        if ranges and (highest := max(last or first for first, last in ranges)) > count:
            has = f"only {count:,} (`longfic book FILE --chapters --keep all` lists them)" if count else "no chapters"
            raise LongficError(f"Cannot keep chapter {highest:,}: {book} has {has}.")
        return sorted({number for first, last in ranges for number in range(first, (last or count) + 1)}) or None


def _ranges(keep: str) -> list[tuple[int, int | None]]:
    ranges: list[tuple[int, int | None]] = []
    typed = "".join(str(keep).split()).lower()
    for each in [] if typed == "all" else typed.split(","):
        match = _RANGE.fullmatch(each)
        first, last = (int(match[1] or match[2] or 1), match[1] or match[3]) if match else (0, "")
        if first < 1 or (last and int(last) < first):
            raise LongficError(f"{keep!r} is not a range of chapters. They count from 1, as in 3-20, 3- or 1,4-9.")
        ranges.append((first, int(last) if last else None))
    return ranges


class _File(Table):
    keep: Text | None = None
    language: Text | None = None
    encoding: Text | None = None
    whole: Flag | None = None


def settings_path(book: Path) -> Path:
    """Beside the file itself, so that a link to a book has the same settings."""
    file = book.resolve()
    return file.with_name(file.stem + SETTINGS_SUFFIX)


def saved_settings(book: Path) -> Settings:
    path = settings_path(book)
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        return Settings()
    values = read_labels(path, FORMAT, _File).model_dump()
    try:
        return Settings(**values)
    except LongficError as error:
        raise LongficError(f"{path}: {error}") from None


def save_settings(book: Path, settings: Settings) -> Path:
    """Add these settings to those saved. The file's comments stay."""
    path = settings_path(book)
    document = tomlkit.parse(read_text(path) if path.is_file() else f"format = {FORMAT}\n")
    for name, value in settings.given().items():
        document[next((key for key in document if key.lower() == name), name)] = value
    write_text(path, tomlkit.dumps(document))
    return path
