"""Finding many short phrases in one book, through an index that is made once."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from longfic.books.book import Span

# What makes a word go on. Not `\w`, which has the underscore of _italics_, and Chinese, which parts no words.
# Its ranges take milliseconds to compile, so it is kept out of the patterns that are made for each name.
_LETTER = re.compile(r"[^\W_\u3400-\u9fff\U00020000-\U000323af]")
_KEY = 8  # The characters by which places are sorted, a byte each.
_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3002)])  # The last stands for all higher codes.


def occurrences(
    text: str, phrases: Iterable[str], *, match_case: bool = False, within: Sequence[Span] | None = None
) -> list[Span]:
    """Where any of the phrases stands as whole words, with any spacing and either apostrophe, in order.

    With `within`, which are in order of start and of end, only those that start in one of these spans.
    """
    index = _index(text)
    return sorted({span for phrase in phrases for span in index.find(phrase, match_case, within)})


def stands_alone(text: str, start: int, end: int) -> bool:
    """Whether the span is whole words."""
    return not _LETTER.search(text[start - 1 : start] + text[end : end + 1])


def most_occurrences(text: str, phrase: str) -> int:
    """An upper limit that costs next to nothing."""
    return len(_index(text).candidates(phrase))


class _Index:
    """The text with one space for each gap between words, and the places where a word may start, sorted."""

    def __init__(self, text: str) -> None:
        codes = _codes(_evened(text))
        is_space = _IS_SPACE.take(codes, mode="clip")
        is_kept = ~(is_space & np.append(False, is_space[:-1]))
        self._offsets = np.flatnonzero(is_kept).astype(np.uint32)
        self._cased = np.where(is_space, np.uint32(32), codes)[is_kept].tobytes().decode("utf-32-le", "surrogatepass")
        self._folded = _folded(self._cased)
        codes = _codes(self._folded)
        starts = np.flatnonzero(np.append(True, codes - ord("a") >= 26))
        padded = codes.astype(np.uint8).tobytes() + bytes(_KEY)
        keys = np.ndarray(len(codes) + 1, ">u8", padded, strides=(1,))[starts].astype(np.uint64)
        order = keys.argsort()
        self._keys, self._starts = keys[order], starts[order].astype(np.uint32)

    def candidates(self, phrase: str) -> np.ndarray:
        key = bytes(ord(character) % 256 for character in _folded(_spaced(phrase))[:_KEY])
        low, high = (np.uint64(int.from_bytes(key.ljust(_KEY, fill))) for fill in (b"\0", b"\xff"))
        return self._starts[self._keys.searchsorted(low) : self._keys.searchsorted(high, "right") if key else 0]

    def find(self, phrase: str, match_case: bool, within: Sequence[Span] | None) -> Iterator[Span]:
        starts = self.candidates(phrase)
        if within is not None:
            opening, closing = np.array(within, np.int64).reshape(-1, 2).T
            offsets = self._offsets[starts]
            starts = starts[opening.searchsorted(offsets, "right") > closing.searchsorted(offsets, "right")]
        text, phrase = (self._cased, _spaced(phrase)) if match_case else (self._folded, _folded(_spaced(phrase)))
        for start in starts.tolist():
            end = start + len(phrase)
            if text.startswith(phrase, start) and stands_alone(text, start, end):
                yield Span(self._offsets.item(start), self._offsets.item(end - 1) + 1)


_index = lru_cache(maxsize=1)(_Index)


def _evened(text: str) -> str:
    """An underscore marks _italics_, and so parts words."""
    return text.replace("’", "'").replace("_", " ")


def _spaced(phrase: str) -> str:
    return " ".join(_evened(phrase).split())


def _folded(text: str) -> str:
    # İ is the one letter that grows when lowered, which would shift the offsets.
    return text.replace("İ", "i").lower()


def _codes(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
