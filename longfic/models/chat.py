"""One chat completion from an OpenAI-compatible server, with retries."""

import json
import random
from dataclasses import dataclass, field
from threading import Lock
from time import sleep
from typing import TYPE_CHECKING, Any

from longfic.errors import LongficError
from longfic.models.completions import Completion, read_completion
from longfic.models.dialect import Dialect, Marks
from longfic.models.endpoint import Endpoint
from longfic.models.failures import Failure, advice, classify, retry_after, sentence
from longfic.progress import note

if TYPE_CHECKING:
    from openai import OpenAI

__all__ = ["Chat"]

_SHOWN_CHARACTERS = 500
# The first wait in seconds, which then doubles. Five waits for a busy server outlast a per-minute limit.
_FIRST_WAIT = {"passing": 0.5, "busy": 4.0}
_LONGEST_BACK_OFF = 64.0
_LONGEST_WAIT = 600.0  # A server that asks for more has run out of quota.
_PASSING_REASONS = ("error", "abort", "aborted", "insufficient_system_resource")
_TRIVIAL_QUESTION = "Reply with the word OK."
_TRIVIAL_TOKENS = 16


@dataclass
class Chat:
    """A model on a server. Shared by threads."""

    endpoint: Endpoint
    model: str
    retries: int
    dialect: Dialect = field(default_factory=Dialect)
    _answered: int = 0
    _working: bool = False  # Whether the last request was answered.
    _noted: set[str] = field(default_factory=set)
    _lock: Lock = field(default_factory=Lock)

    def complete(self, client: "OpenAI", context: str, question: str, max_tokens: int, *, mark: bool) -> Completion:
        """Raises the Failure that is left after the retries. With `mark`, the context is marked for prompt caches."""
        tries, answered = 0, self._answered
        while True:
            try:
                return self._send(client, context, question, max_tokens, self.dialect.marks if mark else frozenset())
            except Failure as failure:
                if failure.status == 429 and answered != self._answered:
                    tries, answered = 0, self._answered  # Others get through, so this request's turn will come.
                if failure.kind not in _FIRST_WAIT or tries >= self.retries:
                    raise
                if (failure.wait or 0) > _LONGEST_WAIT:
                    raise self._stop(failure, f" It asks to wait {failure.wait:,.0f} seconds.") from None
                seconds = _wait(failure, tries)
            sleep(seconds)
            tries += 1

    def raise_if_server_failed(self, client: "OpenAI", failure: Failure) -> None:
        """Raise a LongficError, unless the failure is its request's own.

        Where that is in doubt, a trivial request tells: after a fault that outlasted the retries, or a rejection
        that follows no success.
        """
        if failure.kind in ("server", "output_limit"):
            raise self._stop(failure) from None
        in_doubt = failure.kind in _FIRST_WAIT or (failure.kind == "rejected" and not self._working)
        if in_doubt:
            try:
                self._send(client, "", _TRIVIAL_QUESTION, _TRIVIAL_TOKENS, frozenset())
            except Failure:
                raise self._stop(failure) from None
        self._working = False

    def note_once(self, message: str) -> None:
        with self._lock:
            if message not in self._noted:
                self._noted.add(message)
                note(message)

    def _send(self, client: "OpenAI", context: str, question: str, max_tokens: int, marks: Marks) -> Completion:
        """One try, in plainer forms for as long as the server seems to object to the form."""
        marked, objection = bool(marks), None
        while True:
            body = self.dialect.body(context, question, max_tokens, marks)
            try:
                completion = self._post(client, body)
                break
            except Failure as failure:
                if (fewer := self.dialect.next_try(failure, body, marks)) is None:
                    raise
                if fewer != marks:
                    marks, objection = fewer, failure
        if marked:
            self.dialect.worked(marks, objection)
        if completion.from_ollama:  # It makes each part a turn of its own, and drops the turns that don't fit.
            self.dialect.marks = frozenset()
        if "temperature" not in body:
            self.note_once(f"{self.model} doesn't take temperature 0, so its replies may differ from run to run.")
        self._answered += 1
        self._working = True
        return completion

    def _post(self, client: "OpenAI", body: dict[str, Any]) -> Completion:
        import openai

        try:
            text = self._create(client, body)
        except openai.APIStatusError as error:
            text = error.response.text
            return self._read_error(error.status_code, text, retry_after(error.response.headers, text))
        except openai.APITimeoutError:
            raise Failure("passing", "timed out. Raise `timeout=` or lower `concurrency=`.", 408) from None
        except openai.APIConnectionError as error:
            cause = self._shown(str(error.__cause__ or error))
            raise Failure("passing", f"can't be reached ({cause}). Check that it runs, and `base_url=`.") from None
        return self._read(text)

    def _create(self, client: "OpenAI", body: dict[str, Any]) -> str:
        # Raw, because the client would hand over any body, an HTML page too, as if it were a completion.
        return client.chat.completions.with_raw_response.create(model=self.model, **body).text

    def _read(self, text: str) -> Completion:
        try:
            data = json.loads(text)
            completion = None if data.get("error") else self._completion(data)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            sent = f"something other than a chat completion: {self._shown(text)!r}" if text.strip() else "an empty body"
            # From a server that has answered before, this is no sign of a wrong address.
            raise Failure("passing" if self._answered else "server", f"sent {sent}.", 502) from None
        if completion is None:
            return self._read_error(200, text, None)
        if completion.status == "failed":
            reason = completion.finish_reason
            said = f"ended the reply with the reason {self._shown(reason)!r}."
            raise Failure("passing" if reason in _PASSING_REASONS else "rejected", said, 502)
        return completion

    def _completion(self, data: dict[str, Any]) -> Completion:
        return read_completion(data)

    def _read_error(self, status: int, text: str, wait: float | None) -> Completion:
        """The two errors that are the model's reply. Any other is raised."""
        kind = classify(status, text)
        if kind in ("filtered", "unfinished"):
            return Completion("", "refused" if kind == "filtered" else "cut_off")
        if status == 401:  # Its message is left out: servers quote parts of the key.
            raise Failure("server", "rejected the credentials (HTTP 401).", status) from None
        said = self._shown(sentence(text))
        raise Failure(kind, f"failed (HTTP {status}{f': {said!r}' if said else ''}).", status, text, wait) from None

    def _shown(self, text: str) -> str:
        # Hidden first: the cut could leave half a key.
        return " ".join(self.endpoint.hide(text).split())[:_SHOWN_CHARACTERS]

    def _stop(self, failure: Failure, more: str = "") -> LongficError:
        return LongficError(f"The server at {self.endpoint.url} {failure.message}{more} {advice(failure, self.model)}")


def _wait(failure: Failure, tries: int) -> float:
    """Seconds before the next try: never fewer than the server asks for, and more each time that those were too few."""
    back_off = min(_FIRST_WAIT[failure.kind] * 2**tries, _LONGEST_BACK_OFF)
    seconds = max(failure.wait, min(failure.wait * 4**tries, back_off)) if failure.wait else back_off
    return seconds * random.uniform(1, 1.2)  # So that threads don't all come back at once.
