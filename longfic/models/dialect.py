"""The form of a chat request, and what a server has shown that it doesn't take."""

import hashlib
import re
from dataclasses import dataclass, field
from typing import Any

from longfic.models.failures import Failure

__all__ = ["Dialect", "Marks"]

Marks = frozenset[str]  # The cache marks in a request. With none, its content is one string.

# OpenAI's caches match only at the first, and those of Anthropic, Gemini and Qwen behind gateways at the second.
_PART_MARKS = {"prompt_cache_breakpoint": {"mode": "explicit"}, "cache_control": {"type": "ephemeral"}}
_KEY = "prompt_cache_key"  # Routes a book's requests to the machine that holds it.
_UNSUPPORTED = re.compile(r"unsupported|(not|n't) (support|allowed|permitted)|deprecated|only .{0,30}allowed", re.I)
# One crash may be chance, and to give up the marks for that would multiply a run's price.
_MOST_CRASHES = 3


@dataclass
class Dialect:
    """Shared by threads. A race costs at most a request that is sent twice."""

    marks: Marks = frozenset([*_PART_MARKS, _KEY])
    rejected: set[str] = field(default_factory=set)  # Parameters.
    _takes_marks: bool = False
    _crashes: int = 0

    def body(self, context: str, question: str, max_tokens: int, marks: Marks) -> dict[str, Any]:
        """A request's fields, but for the model's name."""
        content: Any = context + question
        if on_part := {name: mark for name, mark in _PART_MARKS.items() if name in marks}:
            content = [{"type": "text", "text": context, **on_part}, {"type": "text", "text": question}]
        body: dict[str, Any] = {"messages": [{"role": "user", "content": content}]}
        body["max_completion_tokens" if "max_tokens" in self.rejected else "max_tokens"] = max_tokens
        if "temperature" not in self.rejected:
            body["temperature"] = 0
        if _KEY in marks:
            body["extra_body"] = {_KEY: hashlib.sha256(context.encode(errors="replace")).hexdigest()[:32]}
        return body

    def next_try(self, failure: Failure, body: dict[str, Any], marks: Marks) -> Marks | None:
        """The marks to send the request with again, if the failure may be over its form. Otherwise None."""
        if failure.kind not in ("rejected", "output_limit", "passing"):
            return None
        if named := {mark for mark in marks if mark in failure.body}:
            return marks - named
        for name in ("max_tokens", "temperature"):
            if name in body and name in failure.body.lower() and _UNSUPPORTED.search(failure.body):
                self.rejected.add(name)
                return marks
        # A server that expects a string may say anything about a list, crash, or drop the connection (status 0).
        may_be_parts = failure.kind != "output_limit" and failure.status in (0, 200, 400, 415, 422, 500)
        return frozenset() if marks and may_be_parts and not self._takes_marks else None

    def worked(self, marks: Marks, after: Failure | None) -> None:
        """Remember the marks with which a request about a shared book succeeded, `after` failing with more."""
        if marks:
            self._takes_marks = True
        elif after and after.kind == "passing":
            self._crashes += 1
            if self._crashes < _MOST_CRASHES or self._takes_marks:
                return
        self.marks &= marks
