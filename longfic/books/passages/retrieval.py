"""Finding a book's passages for a query, by TF-IDF or BM25."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from longfic.books.book import Span

# A run of letters or digits, or one Chinese character. `\w` would glue the underscores of _italics_ to a word.
_WORD = re.compile(r"[㐀-鿿]|[^\W_㐀-鿿]{2,}")
_PARAGRAPH = re.compile(r"[^\n]+(?:\n[^\n]+)*")
_PASSAGE_CHARACTERS = 800
_SENTENCE_END = re.compile(r"[.!?][\"'”’]? |[。！？][”」]?")
_BATCH = 50
_CELLS = 20_000_000  # Bounds a batch's memory in a book of very many paragraphs.
_DIGITS = 10  # Equal scores then tie on every machine, whatever the order of summing.


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def paragraphs(text: str) -> list[Span]:
    return [Span(*match.span()) for match in _PARAGRAPH.finditer(text)]


def passages(text: str) -> list[Span]:
    """Up to 800 characters each: short paragraphs are joined, and long ones cut between sentences."""
    found: list[Span] = []
    for start, end in paragraphs(text):
        if found and end - found[-1].start <= _PASSAGE_CHARACTERS:
            found[-1] = Span(found[-1].start, end)
            continue
        while end - start > _PASSAGE_CHARACTERS:
            low, high = start + _PASSAGE_CHARACTERS // 4, start + _PASSAGE_CHARACTERS
            ends = [match.end() for match in _SENTENCE_END.finditer(text, low, high)]
            cut = ends[-1] if ends else text.rfind(" ", low, high) + 1 or high
            found.append(Span(start, cut - text.endswith(" ", start, cut)))
            start = cut
        found.append(Span(start, end))
    return found


class TfidfIndex:
    """Cosine similarity under scikit-learn's default weighting."""

    def __init__(self, documents: Sequence[str]) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        self.size = len(documents)
        self.vectorizer = TfidfVectorizer(analyzer=words)
        has_words = any(_WORD.search(document) for document in documents)
        self.columns = self.vectorizer.fit_transform(documents).T.tocsr() if has_words else None

    def scores(self, query: str) -> np.ndarray:
        if self.columns is None:
            return np.zeros(self.size)
        return (self.vectorizer.transform([query]) @ self.columns).toarray()[0].round(_DIGITS)


def best_scores(index: TfidfIndex, queries: Sequence[str]) -> np.ndarray:
    """Each query's similarity to its nearest document. Products are dense, since common words join most pairs."""
    if index.columns is None:
        return np.zeros(len(queries))
    vectors, best = index.vectorizer.transform(queries), []
    step = min(_BATCH, max(1, _CELLS // index.size))
    for start in range(0, len(queries), step):
        batch = vectors[start : start + step]
        used = np.unique(batch.indices)
        best.append((index.columns[used].T @ batch[:, used].T.toarray()).max(axis=0, initial=0))
    return np.concatenate(best).round(_DIGITS)


class Bm25Index:
    def __init__(self, documents: Sequence[str]) -> None:
        import bm25s

        self._size = len(documents)
        tokens = [words(document) for document in documents]
        self._index: Any = bm25s.BM25() if any(tokens) else None
        if self._index:
            self._index.index(tokens, show_progress=False)

    def scores(self, query: str) -> np.ndarray:
        known = [word for word in words(query) if self._index and word in self._index.vocab_dict]
        return self._index.get_scores(known) if known else np.zeros(self._size)
