"""The body of a chat completion, in the dialects that servers send."""

from dataclasses import dataclass
from typing import Any

from longfic.models.outputs import finish_status
from longfic.models.protocols import Status, Usage

__all__ = ["Completion", "read_completion", "read_usage"]


@dataclass(frozen=True)
class Completion:
    content: str
    status: Status
    finish_reason: str = ""
    reasoning: str = ""
    thought: bool = False  # Whether the server says that the model thought, even if it keeps the thinking to itself.
    usage: Usage | None = None
    from_ollama: bool = False
    top_tokens: tuple[tuple[str, float], ...] = ()  # For the first place, with their log-probabilities.


def read_completion(data: dict[str, Any]) -> Completion:
    """Raises LookupError, TypeError or AttributeError if the data is no chat completion."""
    choice = data["choices"][0]
    reason = str(choice.get("finish_reason") or "").lower()
    status = finish_status(reason)
    message = choice["message"] if status == "ok" else choice.get("message") or {}
    counts = data.get("usage") or {}
    if refusal := message.get("refusal"):
        return Completion(_text(refusal), "refused", reason, usage=read_usage(counts))
    content = message.get("content")
    reasoning = _text(message.get("reasoning_content") or message.get("reasoning"))
    if isinstance(content, list):
        reasoning += "".join(_text(part.get("thinking")) for part in content)
    usage = read_usage(counts)
    unlisted = usage is not None and usage.output_tokens > _count(counts, "completion_tokens") > 0
    thought = bool(reasoning.strip() or unlisted or _count(counts.get("completion_tokens_details"), "reasoning_tokens"))
    from_ollama = data.get("system_fingerprint") == "fp_ollama"
    return Completion(_text(content), status, reason, reasoning, thought, usage, from_ollama)


def read_usage(counts: dict[str, Any]) -> Usage | None:
    prompt, output, total = (_count(counts, f"{name}_tokens") for name in ("prompt", "completion", "total"))
    details = counts.get("prompt_tokens_details")
    cached = _count(details, "cached_tokens") or _count(
        counts, "prompt_cache_hit_tokens", "cache_read_input_tokens", "cached_tokens"
    )
    written = _count(details, "cache_write_tokens") or _count(counts, "cache_creation_input_tokens")
    # Gateways to Anthropic may follow it in leaving what the cache read or wrote out of the prompt's count.
    if max(cached, written) > prompt or total == prompt + cached + written + output:
        prompt += cached + written
    # Gemini counts the thinking only in the total.
    return Usage(prompt, cached, max(output, total - prompt)) if prompt else None


def _count(counts: Any, *names: str) -> int:
    """The first of these counts that the server gives, or 0."""
    found = (counts.get(name) for name in names) if isinstance(counts, dict) else ()
    return next((count for count in found if isinstance(count, int) and count > 0), 0)


def _text(content: Any) -> str:
    """Content is a string, null, or a list of parts."""
    if content is None or isinstance(content, str):
        return content or ""
    return "".join(part["text"] for part in content if part.get("type") == "text")
