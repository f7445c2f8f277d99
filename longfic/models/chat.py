"""One chat completion from an OpenAI-compatible server, and what its failures mean."""

import json
import re
from dataclasses import dataclass, field
from threading import Lock
from typing import TYPE_CHECKING, Any

from longfic.errors import LongficError
from longfic.models.endpoint import Endpoint
from longfic.models.protocols import ContextTooLong, Status
from longfic.progress import note

if TYPE_CHECKING:
    from openai import OpenAI

__all__ = ["Chat", "Completion"]

_SHOWN_CHARACTERS = 500
_RESUME = "Run the same command again to resume."
_TOO_LONG = re.compile(
    r"context[ _](length|size|window|limit)|max(imum)?[ _-]model[ _-]len|(prompt|input)( is|s are)? too long"
    r"|exceeds the maximum number of tokens|`inputs` tokens|`inputs` must have less",
    re.IGNORECASE,
)
_FILTERED = re.compile(
    r"content[ _](filter|policy|management policy)|data_inspection_failed|(was|been) flagged", re.IGNORECASE
)
_UNSUPPORTED = re.compile(r"unsupported|(not|n't) (support|allowed|permitted)|deprecated|only .{0,30}allowed", re.I)
_STATUS: dict[str, Status] = {
    "length": "cut_off",
    "max_tokens": "cut_off",
    "model_length": "cut_off",
    "content_filter": "refused",
    "refusal": "refused",
}


@dataclass(frozen=True)
class Completion:
    content: str
    status: Status
    reasoning: str = ""
    prompt_tokens: int = 0  # 0 if the server doesn't say.


@dataclass
class Chat:
    """Shared by threads. Remembers which parameters the model rejects."""

    endpoint: Endpoint
    model: str
    _rejected: set[str] = field(default_factory=set)
    _noted: set[str] = field(default_factory=set)
    _lock: Lock = field(default_factory=Lock)

    def complete(self, client: "OpenAI", prompt: str, max_tokens: int) -> Completion:
        import openai

        while True:
            settings: dict[str, Any] = {
                "max_completion_tokens" if "max_tokens" in self._rejected else "max_tokens": max_tokens
            }
            if "temperature" not in self._rejected:
                settings["temperature"] = 0
            try:
                # Raw, because the client would hand over any body, an HTML page too, as if it were a completion.
                body = client.chat.completions.with_raw_response.create(
                    model=self.model, messages=[{"role": "user", "content": prompt}], **settings
                ).text
            except openai.APIStatusError as error:
                status, body = error.status_code, error.response.text
                if status in (400, 422) and self._learn(body, settings):
                    continue
                return self._refusal(status, body)
            except openai.APITimeoutError:
                raise self._error(f"timed out. Raise `timeout=` or lower `concurrency=`. {_RESUME}") from None
            except openai.APIConnectionError as error:
                cause = self._shown(str(error.__cause__ or error))
                raise self._error(
                    f"can't be reached ({cause}). Check that it runs, and `base_url=`. {_RESUME}"
                ) from None
            return self._read(body)

    def note_once(self, message: str) -> None:
        with self._lock:
            if message not in self._noted:
                self._noted.add(message)
                note(message)

    def _learn(self, body: str, settings: dict[str, Any]) -> bool:
        """Whether the error rejects a parameter that the next request can do without."""
        if "max_tokens" in settings and "max_tokens" in body and _UNSUPPORTED.search(body):
            self._rejected.add("max_tokens")
            return True
        if "temperature" in settings and "temperature" in body.lower() and _UNSUPPORTED.search(body):
            self._rejected.add("temperature")
            self.note_once(f"{self.model} doesn't take temperature 0, so its replies may differ from run to run.")
            return True
        return False

    def _read(self, body: str) -> Completion:
        try:
            data = json.loads(body)
            failed = data.get("error") or data["choices"][0].get("finish_reason") in ("error", "abort")
            if not failed:
                return _completion(data)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            sent = f"something other than a chat completion: {self._shown(body)!r}" if body.strip() else "an empty body"
            raise self._error(f"sent {sent}. Check `base_url=`, which usually ends in /v1.") from None
        return self._refusal(200, body)  # Gateways report errors this way.

    def _refusal(self, status: int, body: str) -> Completion:
        """The one error that is the model's answer is a content filter's. Any other is raised."""
        said = self._shown(_message(body))
        if status in (200, 400, 403, 422, 451) and _FILTERED.search(body):
            return Completion("", "refused")
        if status == 401:  # Its message is left out: servers quote parts of the key.
            fix = "Check OPENAI_API_KEY." if self.endpoint.key else "Set OPENAI_API_KEY."
            raise self._error(f"rejected the credentials (HTTP 401). {fix}") from None
        if status != 429 and _TOO_LONG.search(body):
            raise ContextTooLong(
                f"A request is too long for {self.model}. The server said: {said!r}. "
                "Choose a shorter `context=`, such as head:N or retrieve:N."
            ) from None
        if status == 429:
            fix = f"Lower `concurrency=`, or check your quota. {_RESUME}"
        elif status >= 500 or status in (200, 408, 409):
            fix = _RESUME
        elif status == 413:
            fix = "Choose a shorter `context=`, or raise the server's limit on the size of a request."
        elif status == 403:
            fix = f"Check that OPENAI_API_KEY may use {self.model!r}."
        else:
            fix = f"Check that it serves a model named {self.model!r}, and `base_url=`, which usually ends in /v1."
        raise self._error(f"failed (HTTP {status}{f': {said!r}' if said else ''}). {fix}") from None

    def _shown(self, text: str) -> str:
        # Hidden first: the cut could leave half a key.
        return " ".join(self.endpoint.hide(text).split())[:_SHOWN_CHARACTERS]

    def _error(self, what: str) -> LongficError:
        return LongficError(f"The server at {self.endpoint.url} {what}")


def _message(body: str) -> str:
    """The sentence in an error's body, and llama.cpp's numbers, which stand beside it."""
    try:
        error = json.loads(body)
    except (ValueError, RecursionError):
        return body
    if isinstance(error, dict):
        error = error.get("error") or error.get("detail") or error
    if isinstance(error, dict) and error.get("message"):
        numbers = [f"{name}={error[name]}" for name in ("n_prompt_tokens", "n_ctx") if name in error]
        return " ".join([str(error["message"]), *numbers])
    return str(error)


def _completion(data: dict[str, Any]) -> Completion:
    choice = data["choices"][0]
    status = _STATUS.get(str(choice.get("finish_reason")).lower(), "ok")
    message = (choice.get("message") or {}) if status == "refused" else choice["message"]
    if refusal := message.get("refusal"):
        return Completion(_text(refusal), "refused")
    content = message.get("content")
    reasoning = _text(message.get("reasoning_content") or message.get("reasoning"))
    if isinstance(content, list):
        reasoning += "".join(_text(part.get("thinking")) for part in content)
    tokens = (data.get("usage") or {}).get("prompt_tokens")
    return Completion(_text(content), status, reasoning, tokens if isinstance(tokens, int) else 0)


def _text(content: Any) -> str:
    """Content is a string, null, or a list of parts."""
    if content is None or isinstance(content, str):
        return content or ""
    return "".join(part["text"] for part in content if part.get("type") == "text")
