"""Files of word vectors: word2vec text and binary, GloVe text, fastText's `.bin` and gensim's pickles."""

import re
import struct
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import IO, TYPE_CHECKING

import numpy as np

from longfic.errors import LongficError
from longfic.files.digests import file_digest
from longfic.files.writing import replacing, write_text
from longfic.progress import note, progress
from longfic.wording import amount

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

# word2vec's Google News vectors have 900 million.
MAX_NUMBERS = 10_000_000_000
_HEAD_BYTES = 1 << 16
_MAX_LINE_BYTES = 1 << 22
# More odd words than both of these mean that the file is in another encoding or layout.
_ODD_WORDS, _ODD_SHARE = 10, 0.001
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
    with replacing(path) as scratch:
        vectors.save_word2vec_format(str(scratch.absolute()), binary=True)


def cached_vectors(path: Path, make: Callable[[], "KeyedVectors"]) -> "KeyedVectors":
    """The vectors at `path`, which one process makes if the file is missing or damaged."""
    from filelock import FileLock

    checksum = path.with_suffix(".sha256")
    try:
        with FileLock(path.with_suffix(".lock")):
            if not (path.is_file() and checksum.is_file() and checksum.read_bytes() == file_digest(path).encode()):
                write_vectors(make(), path)
                write_text(checksum, file_digest(path))
    except OSError as error:
        raise LongficError(f"Cannot cache vectors in {path.parent}: {error.strerror}. Set LONGFIC_CACHE.") from None
    return read_vectors(path)


def _open(path: Path) -> IO[bytes]:
    from gensim.utils import open as open_compressed

    return open_compressed(str(path.absolute()), "rb")  # Absolute, so that it is never taken for a URL.


def _is_binary(body: bytes, dimensions: int) -> bool:
    """Whether the first word is followed by packed floats. Numbers in text have no control or non-ASCII bytes."""
    numbers = b"".join(body.split(b" ", 1)[1:])[: 4 * dimensions]
    first_line = body.lstrip().partition(b"\n")[0].split()[1:][-dimensions:]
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
    vectors = KeyedVectors.load_word2vec_format(
        str(path.absolute()), binary=True, limit=cut_off, unicode_errors="replace"
    )
    # A space ends a word in this format, so what follows one inside a word is read as huge numbers.
    if np.nanmax(vectors.vectors) > 1e15 or np.nanmin(vectors.vectors) < -1e15:
        raise LongficError(f"{path} is damaged, or has a word with a space in it. Save the vectors as text.")
    odd = [word for word in vectors.index_to_key if word is not None and (not word or "\ufffd" in word)]
    _note_odd(path, list(map(repr, odd)), "They match no term")
    return vectors


def _note_odd(path: Path, words: Sequence[str], outcome: str) -> None:
    if words:
        named = ", ".join(words[:5]) + (", ..." if len(words) > 5 else "")
        note(f"{path} has words that are blank, not UTF-8 or unclear: {len(words):,} ({named}). {outcome}.")


def _read_text(path: Path, header: tuple[int, int] | None, cut_off: int | None) -> "KeyedVectors":
    from gensim.models import KeyedVectors

    def entries() -> Iterator[tuple[int, bytes]]:
        return islice(_lines(path), bool(header), cut_off and cut_off + bool(header))

    words = sum(1 for _ in entries())
    if header and words != min(header[0], cut_off or header[0]):
        raise LongficError(f"{path} announces {amount(header[0], 'word')} in its first line, but has {words:,}.")
    # The commonest length, since the first word may be blank or hold a space.
    lengths = Counter(len(line.split()) - 1 for _, line in islice(entries(), 100))
    dimensions = header[1] if header else max(lengths, key=lengths.__getitem__, default=0)
    _check_size(path, words, dimensions)
    matrix, index = np.empty((words, dimensions), np.float32), dict[str, int]()
    odd = []
    with progress(f"Reading {path.name}", words, unit="word") as advance:
        for number, line in entries():
            spelling, vector = _entry(path, number, line, dimensions)
            if (word := _word(spelling)) is None:
                odd.append(f"{spelling[:40].decode(errors='replace')!r} on line {number}")
            elif word not in index:
                matrix[len(index)] = vector
                index[word] = len(index)
            advance(1)
    if not index or len(odd) > max(_ODD_WORDS, _ODD_SHARE * words):
        raise LongficError(
            f"{path} has {amount(len(odd), 'word that is', 'words that are')} blank, not UTF-8 or unclear, "
            f"the first {odd[0]}. Save it in UTF-8, with a word and {dimensions} numbers on each line."
        )
    _note_odd(path, odd, "They are left out")
    if repeats := words - len(odd) - len(index):
        note(f"{path} repeats {amount(repeats, 'word')}. The first vector of each is used, as in gensim.")
    vectors = KeyedVectors(dimensions)
    vectors.vectors, vectors.key_to_index, vectors.index_to_key = matrix[: len(index)], index, list(index)
    return vectors


def _lines(path: Path) -> Iterator[tuple[int, bytes]]:
    with _open(path) as file:
        for number, line in enumerate(iter(lambda: file.readline(_MAX_LINE_BYTES), b""), 1):
            if len(line) == _MAX_LINE_BYTES:
                raise LongficError(f"{path}, line {number}: over the limit of {_MAX_LINE_BYTES:,} bytes for a vector.")
            if line := line.removeprefix(_BOM if number == 1 else b"").rstrip():
                yield number, line


def _word(spelling: bytes) -> str | None:
    """None for an odd word: a blank one, one that is not UTF-8, or `route 66`, which may be a row that is too long."""
    try:
        return spelling.decode() if spelling and not re.search(rb"\s-?\d+$", spelling) else None
    except UnicodeDecodeError:
        return None


def _entry(path: Path, number: int, line: bytes, dimensions: int) -> tuple[bytes, np.ndarray]:
    """A line's word and vector."""
    # From the right, since GloVe's largest file has words with spaces in them, such as ". . .".
    fields = line.rsplit(None, dimensions)
    word, *numbers = [b"", *fields] if len(fields) == dimensions and line[:1].isspace() else fields
    try:
        with np.errstate(over="ignore"):
            vector = np.array(list(map(float, numbers)), np.float32)
        is_too_long = re.search(rb"\S\s+-?\d*(\.\d+|\de-?\d+)(e-?\d+)?$", word)
        if len(vector) == dimensions and np.isfinite(vector).all() and not is_too_long:
            return word.strip(), vector
    except ValueError:
        pass
    raise LongficError(
        f"{path}, line {number}: expected a word and {dimensions} finite numbers with spaces between them, "
        f"but found {line[:60].decode(errors='replace')!r}."
    )
