"""Context policies: which part of a book a model reads, within a budget of its own tokens."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from longfic.books.book import Span
from longfic.books.passages.retrieval import Bm25Index, TfidfIndex, passages
from longfic.errors import LongficError

POLICIES = "none, head:N, tail:N, head:N%, tail:N%, retrieve:N, bm25:N, evidence:N or full"
MAX_TOKENS = 100_000_000
_GAP = "\n\n[...]\n\n"
_LONGEST_WORD = 30


@dataclass(frozen=True)
class Policy:
    """What a model reads of a book."""

    kind: str
    tokens: int = 0
    percent: int = 0  # Of the book's characters, in the place of tokens.

    def __str__(self) -> str:
        if self.percent:
            return f"{self.kind}:{self.percent}%"
        return f"{self.kind}:{self.tokens}" if self.tokens else self.kind


def read_policy(typed: str) -> Policy:
    text = re.sub(r"[\s,_]", "", str(typed).lower())
    if text in ("none", "full"):
        return Policy(text)
    if share := re.fullmatch(r"(head|tail):(100|[1-9][0-9]?)%", text):
        return Policy(share[1], percent=int(share[2]))
    match = re.fullmatch(r"(head|tail|retrieve|bm25|evidence):([0-9]{1,12})(k?)", text)
    if not match or not 0 < (tokens := int(match[2]) * (1000 if match[3] else 1)) <= MAX_TOKENS:
        raise LongficError(f"The context {typed!r} must be {POLICIES}, where N is from 1 to {MAX_TOKENS:,} tokens.")
    return Policy(match[1], tokens)


@dataclass(frozen=True)
class Excerpt:
    spans: tuple[Span, ...]  # In book order.
    tokens: int
    evidence_cut: bool = False

    def covers(self, evidence: Iterable[Span]) -> bool:
        return all(any(span.start <= start and end <= span.end for span in self.spans) for start, end in evidence)


class Excerpts:
    """One book's excerpts. Its index is built once, and an excerpt that ignores the question is found once."""

    def __init__(self, text: str, policy: Policy, count: Callable[[str], int]) -> None:
        self._text, self._policy, self._count = text, policy, count
        self._passage_tokens: dict[Span, int] = {}
        self._last: tuple[tuple[Span, ...], str] = ((), "")

    def find(self, query: str = "", evidence: Sequence[Span] = ()) -> Excerpt:
        if self._policy.kind in ("retrieve", "bm25"):
            return self._retrieved(query)
        return self._around(evidence) if self._policy.kind == "evidence" else self._fixed

    def text(self, excerpt: Excerpt) -> str:
        if self._last[0] != excerpt.spans:
            self._last = (excerpt.spans, self._joined(excerpt.spans))
        return self._last[1]

    def seen(self, excerpt: Excerpt, evidence: Sequence[Span] = ()) -> dict[str, object]:
        """What a prediction records of its context."""
        characters = sum(end - start for start, end in excerpt.spans)
        seen = {"tokens": excerpt.tokens, "share": characters / max(len(self._text), 1), "spans": excerpt.spans}
        return seen | ({"evidence": excerpt.covers(evidence), "evidence_cut": excerpt.evidence_cut} if evidence else {})

    @cached_property
    def _fixed(self) -> Excerpt:
        size = len(self._text)
        if self._policy.kind == "none":
            return Excerpt((), 0)
        if self._policy.kind == "full":
            return self._measured([Span(0, size)])
        if share := size * self._policy.percent // 100:
            return self._measured([self._words(*((0, share) if self._policy.kind == "head" else (size - share, size)))])
        if self._policy.kind == "head":
            return self._widest(lambda width: [Span(0, width)], size)
        return self._widest(lambda width: [Span(size - width, size)], size)

    @cached_property
    def _index(self) -> tuple[list[Span], TfidfIndex | Bm25Index]:
        spans = passages(self._text)
        index = Bm25Index if self._policy.kind == "bm25" else TfidfIndex
        return spans, index([self._text[start:end] for start, end in spans])

    def _retrieved(self, query: str) -> Excerpt:
        spans, index = self._index
        ranked = [spans[place] for place in (-index.scores(query)).argsort(kind="stable")]
        taken, total = 0, 0
        for span in ranked:
            if span not in self._passage_tokens:
                self._passage_tokens[span] = self._count(self._text[span.start : span.end])
            if (total := total + self._passage_tokens[span]) > self._policy.tokens:
                break
            taken += 1
        while taken:  # The marks between passages cost tokens too.
            excerpt = self._measured(ranked[:taken])
            if (excess := excerpt.tokens - self._policy.tokens) <= 0:
                return excerpt
            while taken and excess > 0:
                taken -= 1
                excess -= self._passage_tokens[ranked[taken]]
        start, end = ranked[0] if ranked else (0, 0)
        return self._widest(lambda width: [Span(start, start + width)], end - start)

    def _around(self, evidence: Sequence[Span]) -> Excerpt:
        if not evidence:
            raise LongficError("These rows have no evidence passages, so evidence:N cannot be used. Try retrieve:N.")
        size = len(self._text)
        if self._measured(evidence).tokens <= self._policy.tokens:
            return self._widest(
                lambda width: [*evidence, *(self._words(max(a - width, 0), min(b + width, size)) for a, b in evidence)],
                size,
                whole_words=False,
            )
        # The question stays in the score, with the middle of each passage, so that every length has the same rows.
        middles = [((start + end) // 2, start, end) for start, end in evidence]
        cut = self._widest(
            lambda width: [Span(max(middle - width, a), min(middle + width, b)) for middle, a, b in middles],
            max(end - start for start, end in evidence),
        )
        return Excerpt(cut.spans, cut.tokens, evidence_cut=True)

    def _widest(self, spans_of: Callable[[int], list[Span]], most: int, *, whole_words: bool = True) -> Excerpt:
        """The excerpt of the greatest width up to `most` that is within the budget.

        Tokens grow almost in line with width, so interpolation needs a few counts where bisection would need twenty.
        """

        def measure(width: int) -> Excerpt:
            return self._measured([self._words(*span) if whole_words else span for span in spans_of(width)])

        budget = self._policy.tokens
        low, high, best = 0, most + 1, measure(0)
        base, width, steps = best.tokens, min(budget, most), 0
        while high - low > 1 and best.tokens < budget:
            excerpt = measure(width)
            if excerpt.tokens <= budget:
                low, best = width, excerpt
            else:
                high = width
            steps += 1
            guess = round(width * (budget + 0.5 - base) / max(excerpt.tokens - base, 1))
            if steps > 6:
                guess = (low + high) // 2 if high <= most else max(guess, low + 2 ** (steps - 6))
            width = min(max(guess, low + 1), high - 1)
        return best

    def _words(self, start: int, end: int) -> Span:
        """Without a broken word or a space at either end. Chinese has no spaces, and is cut anywhere."""
        text = self._text
        if start > 0 and not text[start - 1].isspace():
            opening = re.match(r"\S*(?=\s)", (text[start : start + _LONGEST_WORD] + " ")[:_LONGEST_WORD])
            start += opening.end() if opening else 0
        if end < len(text) and not text[end].isspace():
            closing = re.search(r"(?<=\s)\S*\Z", (" " + text[max(end - _LONGEST_WORD, 0) : end])[-_LONGEST_WORD:])
            end -= len(closing[0]) if closing else 0
        while start < end and text[start].isspace():
            start += 1
        while start < end and text[end - 1].isspace():
            end -= 1
        return Span(start, end)

    def _measured(self, spans: Iterable[Span]) -> Excerpt:
        merged: list[Span] = []
        for start, end in sorted(span for span in spans if span[0] < span[1]):
            if merged and (start <= merged[-1].end or self._is_blank(merged[-1].end, start)):
                merged[-1] = Span(merged[-1].start, max(merged[-1].end, end))
            else:
                merged.append(Span(start, end))
        return Excerpt(tuple(merged), self._count(self._joined(merged)))

    def _is_blank(self, start: int, end: int) -> bool:
        return end - start <= len(_GAP) and self._text[start:end].isspace()

    def _joined(self, spans: Sequence[Span]) -> str:
        return _GAP.join(self._text[start:end] for start, end in spans)
