"""Files of word vectors: word2vec text and binary, GloVe text, fastText's `.bin` and gensim's pickles."""

import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import IO, TYPE_CHECKING
from uuid import uuid4

import numpy as np

from longfic.errors import LongficError
from longfic.progress import note, progress

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

# word2vec's Google News vectors have 900 million.
MAX_NUMBERS = 10_000_000_000
_HEAD_BYTES = 1 << 16
_MAX_LINE_BYTES = 1 << 22
_BOM = b"\xef\xbb\xbf"
_FASTTEXT_MAGIC = struct.pack("<i", 793712314)
_PICKLE = re.compile(rb"\x80[\x02-\x05]")
_HEADER = re.compile(rb"\s*(\d{1,18})[ \t]+(\d{1,18})[ \t\r]*\n")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
_FORMATS = "word2vec text or binary, GloVe text, fastText .bin, or gensim's own"


def read_vectors(path: Path, *, allow_pickle: bool = False, cut_off: int | None = None) -> "KeyedVectors":
    """Vectors in the format that the file's first bytes show, plain or as .gz or .bz2.

    Reading a word2vec or GloVe file stops after `cut_off` words.
    """
    if not path.is_file():
        raise LongficError(f"There is no file of vectors at {path}.")
    try:
        with _open(path) as file:
            head = file.read(_HEAD_BYTES)
        if _PICKLE.match(head):
            return _read_pickle(path, allow_pickle)
        if head.startswith(_FASTTEXT_MAGIC):
            return _read_fasttext(path)
        header = _HEADER.match(head.removeprefix(_BOM))
        if header and head[:1].isdigit() and _is_binary(head[header.end() :], int(header[2])):
            return _read_binary(path, int(header[1]), int(header[2]), cut_off)
        if b"\0" in head:
            raise LongficError(f"{path} is neither UTF-8 text nor a binary format that longfic reads: {_FORMATS}.")
        return _read_text(path, (int(header[1]), int(header[2])) if header else None, cut_off)
    except MemoryError:
        raise LongficError(f"{path} does not fit in memory. A vocabulary cut-off reads only its first words.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise LongficError(f"Cannot read {path}, which may be damaged or cut short: {error}") from None


def write_vectors(vectors: "KeyedVectors", path: Path) -> None:
    """As word2vec binary. The file appears whole or not at all."""
    partial = path.with_suffix(f".{uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        vectors.save_word2vec_format(str(partial.absolute()), binary=True)
        partial.replace(path)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        raise LongficError(f"Cannot write {path}: {error.strerror}.") from None


def _open(path: Path) -> IO[bytes]:
    from gensim.utils import open as open_compressed

    return open_compressed(str(path.absolute()), "rb")  # Absolute, so that it is never taken for a URL.


def _is_binary(body: bytes, dimensions: int) -> bool:
    """Whether the first word is followed by packed floats. Numbers in text have no control or non-ASCII bytes."""
    numbers = b"".join(body.split(b" ", 1)[1:])[: 4 * dimensions]
    first_line = body.lstrip().partition(b"\n")[0].split()[1:]
    return bool(_CONTROL.search(numbers)) or not (first_line and all(field.isascii() for field in first_line))


def _check_size(path: Path, words: int, dimensions: int) -> None:
    if words < 1 or dimensions < 1:
        raise LongficError(f"{path} holds no vectors. longfic reads {_FORMATS}.")
    if words * dimensions > MAX_NUMBERS:
        raise LongficError(f"{path} has {words:,} × {dimensions:,} numbers, over the limit of {MAX_NUMBERS:,}.")


def _read_pickle(path: Path, allowed: bool) -> "KeyedVectors":
    from gensim.models import KeyedVectors

    if not allowed:
        raise LongficError(
            f"{path} is a pickle, as gensim's own files are, and opening one can run any code. "
            'If you trust it, add `model_option={"allow_pickle": True}` to `run`, or --allow-pickle to `analyse`.'
        )
    try:
        model = KeyedVectors.load(str(path.absolute()))
    except Exception as error:  # Unpickling raises whatever the file makes it raise.
        raise LongficError(f"gensim cannot load {path}: {error}") from None
    vectors = getattr(model, "wv", model)
    if not isinstance(vectors, KeyedVectors):
        raise LongficError(f"{path} holds a {type(model).__name__}, which has no word vectors.")
    return vectors


def _read_fasttext(path: Path) -> "KeyedVectors":
    from gensim.models.fasttext import load_facebook_vectors

    try:
        return load_facebook_vectors(str(path.absolute()))
    except (AssertionError, NotImplementedError, ValueError, struct.error) as error:
        raise LongficError(f"{path} is a fastText file that is damaged, quantised or supervised: {error}") from None


def _read_binary(path: Path, words: int, dimensions: int, cut_off: int | None) -> "KeyedVectors":
    from gensim.models import KeyedVectors

    _check_size(path, min(words, cut_off or words), dimensions)
    # word2vec cuts long words at a byte limit, sometimes inside a character.
    return KeyedVectors.load_word2vec_format(str(path.absolute()), binary=True, limit=cut_off, unicode_errors="replace")


def _read_text(path: Path, header: tuple[int, int] | None, cut_off: int | None) -> "KeyedVectors":
    from gensim.models import KeyedVectors

    def entries() -> Iterator[tuple[int, bytes]]:
        return islice(_lines(path), bool(header), cut_off and cut_off + bool(header))

    words = sum(1 for _ in entries())
    if header and words != min(header[0], cut_off or header[0]):
        raise LongficError(f"{path} announces {header[0]:,} words in its first line, but has {words:,}.")
    dimensions = header[1] if header else len(next(entries(), (0, b""))[1].split()) - 1
    _check_size(path, words, dimensions)
    matrix, index = np.empty((words, dimensions), np.float32), dict[str, int]()
    with progress(f"Reading {path.name}", words, unit="word") as advance:
        for number, line in entries():
            word, vector = _entry(path, number, line, dimensions)
            if word not in index:
                matrix[len(index)] = vector
                index[word] = len(index)
            advance(1)
    if len(index) < words:
        note(f"{path} repeats {words - len(index):,} words. The first vector of each is used, as in gensim.")
    vectors = KeyedVectors(dimensions)
    vectors.vectors, vectors.key_to_index, vectors.index_to_key = matrix[: len(index)], index, list(index)
    return vectors


def _lines(path: Path) -> Iterator[tuple[int, bytes]]:
    with _open(path) as file:
        for number, line in enumerate(iter(lambda: file.readline(_MAX_LINE_BYTES), b""), 1):
            if len(line) == _MAX_LINE_BYTES:
                raise LongficError(f"{path}, line {number}: over the limit of {_MAX_LINE_BYTES:,} bytes for a vector.")
            if line := line.removeprefix(_BOM if number == 1 else b"").strip():
                yield number, line


def _entry(path: Path, number: int, line: bytes, dimensions: int) -> tuple[str, np.ndarray]:
    # From the right, since GloVe's largest file has words with spaces in them, such as ". . .". A word that ends in a
    # number is taken for a row that is too long.
    word, *numbers = line.rsplit(None, dimensions)
    try:
        with np.errstate(over="ignore"):
            vector = np.array(list(map(float, numbers)), np.float32)
        if (
            len(vector) == dimensions
            and np.isfinite(vector).all()
            and not re.search(rb"\s-?[\d.]*\d(?:e-?\d+)?$", word)
        ):
            return word.decode(), vector
    except UnicodeDecodeError:
        raise LongficError(f"{path}, line {number}: the word is not in UTF-8. Save the file in UTF-8.") from None
    except ValueError:
        pass
    raise LongficError(
        f"{path}, line {number}: expected a word and {dimensions} finite numbers with spaces between them, "
        f"but found {line[:60].decode(errors='replace')!r}."
    )
