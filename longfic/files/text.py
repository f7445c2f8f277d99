"""Users' files as text, whatever encoding and line ends they were saved with."""

import unicodedata
from pathlib import Path

from longfic.errors import LongficError
from longfic.progress import note

# War and Peace has 3.3 MB.
MAX_BYTES = 200_000_000
# Given every code page to choose from, the detector often takes Western text for Baltic or Central European.
_ENCODINGS = "utf_8 utf_16 utf_16_le utf_16_be utf_32 cp1252 cp1251 gb18030 cp950 cp932 cp949".split()


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise LongficError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > max_bytes:
        raise LongficError(f"{path} is over the limit of {max_bytes:,} bytes.")
    return decode(data, str(path))


def decode(data: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    # The detector ranks by how ordinary the text looks, and so may put valid UTF-8 in mixed scripts second.
    # At its default threshold it drops valid UTF-8 altogether if a short file has a few emoji.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1)
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None or "\0" in str(match):
        raise LongficError(f"{name} is not a text file, or has binary bytes in it. Save it as plain text in UTF-8.")
    if not match.encoding.startswith("utf"):
        note(f"{name} is not UTF-8 and was read as {match.encoding}. If letters look wrong, save it as UTF-8.")
    text = str(match).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    # So that a name with an accent matches however the accent was typed.
    return unicodedata.normalize("NFC", text)
