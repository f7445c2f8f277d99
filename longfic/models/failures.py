"""What a server's error means: whose failure it is, and whether sending the request again can help."""

import json
import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Literal

__all__ = ["Failure", "Kind", "advice", "classify", "retry_after", "sentence"]

Kind = Literal[
    "filtered",  # A content filter refused the prompt.
    "unfinished",  # The output limit came in mid-thought, which OpenAI reports as an error.
    "too_long",  # The prompt and the output limit exceed the window.
    "too_large",  # They exceed a limit on one request's size.
    "output_limit",  # The model can't write as much as was allowed.
    "rejected",  # The server won't take this request.
    "passing",  # A fault that may be gone in a moment.
    "busy",  # A rate limit or an overload, which may last a minute.
    "server",  # No request can succeed.
]

RESUME = "Run the same command again to resume."
_READ_CHARACTERS = 4_000  # Past its first lines, an error may be quoting the book.
_TOO_LONG = re.compile(
    r"context[ _](length|size|window|limit)|max(imum)?[ _-]model[ _-]len|(prompt|input)( is|s are)? too long"
    r"|exceeds the maximum number of tokens|`inputs` tokens|`inputs` must have less|maximum prompt length",
    re.I,
)
_FILTERED = re.compile(
    r"content[ _](filter|policy|management policy|exists risk)|data_inspection_failed|(was|been) flagged", re.I
)
_OUTPUT_LIMIT = re.compile(r"max_?(completion_?|output_?|new_?)?tokens", re.I)
_QUOTA = re.compile(r"insufficient[ _](quota|balance)|current quota|per[ _]?day|credit balance|billing_hard", re.I)
# Gemini words its per-minute limit as OpenAI words an empty account.
_PER_MINUTE = re.compile(r"per[ _]?min|retry in|retryDelay", re.I)
_PER_DAY = re.compile(r"per[ _]?day", re.I)
_BAD_SETTING = re.compile(r"api[ _]key|model_not_found|(invalid|unknown) model|model .{0,80}not (exist|found)", re.I)


class Failure(Exception):
    """A request that got no completion. `message` is for users, and `body`, which may hold a key, is not."""

    def __init__(self, kind: Kind, message: str, status: int = 0, body: str = "", wait: float | None = None) -> None:
        super().__init__(message)
        self.kind, self.message, self.status, self.body, self.wait = kind, message, status, body, wait


class Unsupported(Failure):
    """A server that works, but lacks something that the run needs. `way_out` says what to do instead."""

    def __init__(self, message: str, way_out: str) -> None:
        super().__init__("server", message)
        self.way_out = way_out


def classify(status: int, body: str) -> Kind:
    """The kind of an error. Gateways send theirs with the status 200."""
    body = body[:_READ_CHARACTERS]
    if status in (200, 400, 403, 422, 451) and _FILTERED.search(body):
        return "filtered"
    if "could not finish the message" in body.lower():
        return "unfinished"
    if status == 413 or "request too large" in body.lower():
        return "too_large"
    if status in (401, 402) or _is_out_of_quota(body):
        return "server"
    if status != 429 and _TOO_LONG.search(body):
        return "too_long"
    if status in (429, 503, 529):
        return "busy"
    if status in (200, 408, 409) or (status >= 500 and status != 501):
        return "passing"
    if status not in (400, 415, 422, 451) or _BAD_SETTING.search(body):
        return "server"
    return "output_limit" if _OUTPUT_LIMIT.search(body) else "rejected"


def advice(failure: Failure, model: str) -> str:
    """What to change when a failure stops the run."""
    if isinstance(failure, Unsupported):
        return failure.way_out
    if failure.status == 401:
        return "Set OPENAI_API_KEY to a key that it accepts."
    if failure.status == 402 or _is_out_of_quota(failure.body):
        return f"Check your account's credit and quota. {RESUME}"
    if failure.status == 403 or (failure.kind == "server" and "api key" in failure.body.lower()):
        return f"Check that OPENAI_API_KEY may use {model!r}."
    if failure.status == 429:
        return f"Lower `concurrency=`, or check your quota. {RESUME}"
    if "chat template" in failure.body[:_READ_CHARACTERS].lower():
        return 'For a base model, give `answer_by="first-token"`.'
    if failure.kind == "output_limit":
        return "Lower `thinking_tokens=`."
    if failure.kind in ("passing", "busy"):
        return RESUME
    return f"Check that it serves a model named {model!r}, and `base_url=`, which usually ends in /v1."


def retry_after(headers: Mapping[str, str], body: str) -> float | None:
    """The seconds that a server asks for: in a header, as a number or a date, or in Gemini's `retryDelay`."""
    for name, seconds in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * seconds
    if date := parsedate_tz(headers.get("retry-after")):
        return max(0.0, mktime_tz(date) - time.time())
    delay = re.search(r'"retryDelay": ?"(\d+(?:\.\d+)?)s"', body)
    return float(delay[1]) if delay else None


def sentence(body: str) -> str:
    """The sentence in an error's body, and llama.cpp's numbers, which stand beside it."""
    try:
        error = json.loads(body)
    except (ValueError, RecursionError):
        return body
    if isinstance(error, list) and error:  # Gemini
        error = error[0]
    if isinstance(error, dict):
        error = error.get("error") or error.get("detail") or error
    if isinstance(error, dict) and error.get("message"):
        numbers = [f"{name}={error[name]}" for name in ("n_prompt_tokens", "n_ctx") if name in error]
        return " ".join([str(error["message"]), *numbers])
    return str(error)


def _is_out_of_quota(body: str) -> bool:
    return bool(_QUOTA.search(body) and (_PER_DAY.search(body) or not _PER_MINUTE.search(body)))
