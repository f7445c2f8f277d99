"""Users' files as text, whatever encoding and line ends they were saved with."""

import codecs
import unicodedata
from pathlib import Path

from longfic.errors import LongficError
from longfic.progress import note_once

# War and Peace has 3.3 MB.
MAX_BYTES = 200_000_000
SAVE_AS_UTF8 = "Save it as plain text in UTF-8."
# What Windows writes under these names, which is more than Python's codecs of the same names read.
_SUPERSETS = {
    "iso8859-1": "cp1252",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}


def read_bytes(path: Path, max_bytes: int = MAX_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise LongficError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > max_bytes:
        raise LongficError(f"{path} is over the limit of {max_bytes:,} bytes.")
    return data


def read_text(path: Path, max_bytes: int = MAX_BYTES, encoding: str | None = None, advice: str = SAVE_AS_UTF8) -> str:
    return decode(read_bytes(path, max_bytes), str(path), encoding, advice)


def decode(data: bytes, name: str, encoding: str | None = None, advice: str = SAVE_AS_UTF8) -> str:
    """The text of the file `name`, with Unix line ends. `advice` tells the user what to do if it is misread.

    Without `encoding`, it is the one that a byte-order mark or `<meta charset>` declares, or else a detected one.
    """
    codec = codec_named(encoding or _detected(data))
    try:
        text = data.decode(codec)
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise LongficError(f"{name} is not a text file in {codec}: line {line:,} has other bytes. {advice}") from None
    if "\0" in text:
        raise LongficError(f"{name} is not a text file, or has binary bytes in it. {advice}")
    if not encoding and not codec.startswith("utf") and not data.isascii():
        line = data.decode("utf-8", "replace").partition("\ufffd")[0].count("\n") + 1
        note_once(f"{name} is not UTF-8 and was read as {codec}. Do the letters in line {line:,} look wrong? {advice}")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    # So that a name with an accent matches however the accent was typed.
    return unicodedata.normalize("NFC", text)


def codec_named(encoding: str) -> str:
    """Python's name for a text encoding."""
    try:
        "a".encode(encoding)  # Unlike `lookup`, this refuses base64 and its like.
    except (LookupError, ValueError):
        raise LongficError(f"{encoding!r} is not an encoding. Some are utf-8, cp1250, koi8-r and mac-roman.") from None
    codec = codecs.lookup(encoding).name
    return _SUPERSETS.get(codec, codec)


def _detected(data: bytes) -> str:
    from turbohtml.detect import Detection, detect

    # A browser's detector, set as for a British site. Otherwise English with one £ is taken for Polish, and curly
    # quotation marks for DOS Cyrillic.
    match = detect(data, Detection(tld="uk", excluded=frozenset({"ibm866"})))
    # Nothing speaks for a guess of no confidence, but English in Windows-1252 can score as low.
    return match.encoding if match.encoding and (match.confidence or match.encoding == "windows-1252") else "utf-8"
