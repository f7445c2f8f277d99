"""Counting tokens with a transformers tokenizer. A book's count is kept in the cache, since it takes seconds."""

from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from typing import Any

from longfic.errors import LongficError
from longfic.files.cache import cache_dir
from longfic.files.writing import write_text

KEPT_CHARACTERS = 20_000


class TokenCounter:
    def __init__(self, name: str, tokenizer: Any) -> None:
        self.name, self._tokenizer = name, tokenizer

    def count(self, text: str) -> int:
        if len(text) < KEPT_CHARACTERS or not self._rules:
            return self._count(text)
        path = cache_dir("counts", sha256(self._rules + text.encode("utf-8", "surrogatepass")).hexdigest())
        with suppress(OSError, ValueError):
            return int(path.read_bytes())
        count = self._count(text)
        with suppress(LongficError):  # A cache that can't be written costs only time.
            write_text(path, str(count))
        return count

    def _count(self, text: str) -> int:
        return len(self._tokenizer.encode(text, add_special_tokens=False, verbose=False))

    @cached_property
    def _rules(self) -> bytes:
        """A digest of all that the tokens depend on, if the tokenizer can tell."""
        backend = getattr(self._tokenizer, "backend_tokenizer", None)
        return sha256(backend.to_str().encode()).digest() if backend else b""
