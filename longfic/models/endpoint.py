"""A server's address and credentials, kept apart so that the credentials are never shown."""

import base64
import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, quote, quote_plus, unquote, urlencode, urlsplit

from longfic.errors import LongficError, missing_extra

if TYPE_CHECKING:
    from openai import OpenAI

__all__ = ["Endpoint", "find_endpoint"]

_OPENAI = "https://api.openai.com/v1"
_CONNECT_SECONDS = 10.0
_HIDDEN = "[hidden]"
# Local servers take any key, and people type "x" or "anything": hiding that in a reply would change an answer.
_SHORTEST_KEY = 8


@dataclass(frozen=True)
class Endpoint:
    url: str  # Without user, password or query.
    key: str = field(repr=False)
    login: str = field(repr=False)  # "user:password" from the URL.
    query: tuple[tuple[str, str], ...] = field(repr=False)

    @property
    def full_url(self) -> str:
        """The URL with its credentials, from which `find_endpoint` finds this server on any machine."""
        user, _, password = self.login.partition(":")
        login = f"{quote(user, safe='')}:{quote(password, safe='')}@" if self.login else ""
        return self.url.replace("://", f"://{login}", 1) + (f"?{urlencode(self.query)}" if self.query else "")

    @contextmanager
    def connect(self, timeout: float) -> Iterator["OpenAI"]:
        try:
            import openai
        except ImportError:
            raise missing_extra("api", "Served models need the openai package") from None
        if self.url == _OPENAI and not self.key:
            raise LongficError("Set OPENAI_API_KEY to use OpenAI, or give `base_url=` to use another server.")
        if not (self.key.isascii() and self.key.isprintable()):
            raise LongficError("OPENAI_API_KEY holds a line break or a character that no key has. Copy it again.")
        with openai.OpenAI(
            api_key=self.key or "none",
            base_url=self.url,
            default_headers={"Authorization": f"Basic {self._basic}"} if self.login else None,
            default_query=dict(self.query),
            timeout=openai.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
            max_retries=0,  # Its retries end within seconds, and don't tell a rate limit from an empty account.
        ) as client:
            # These libraries log URLs and the server's headers. The filter stays: an abandoned request may yet log.
            for name in list(logging.root.manager.loggerDict):
                if name.startswith(("openai", "httpx", "httpcore")):
                    logging.getLogger(name).addFilter(_LogFilter(self))
            yield client

    def hide(self, text: str, *, in_reply: bool = False) -> str:
        """The text without credentials. In a reply, those that could be ordinary words stay."""
        user, _, password = self.login.partition(":")
        secrets = {self.key, self._basic, password or user, *(value for _, value in self.query)} - {""}
        forms = {form for secret in secrets for form in (secret, quote(secret, safe=""), quote_plus(secret))}
        for form in sorted(forms, key=len, reverse=True):
            if len(form) >= _SHORTEST_KEY and not (in_reply and form.isalpha() and form.islower()):
                text = text.replace(form, _HIDDEN)
            elif not in_reply:
                text = re.sub(rf"(?<![\w.]){re.escape(form)}(?!\w)", _HIDDEN, text)
        return text

    @property
    def _basic(self) -> str:
        return base64.b64encode(self.login.encode()).decode()


@dataclass(frozen=True)
class _LogFilter:
    """Equal for equal endpoints, so a logger takes it once."""

    endpoint: Endpoint

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = self.endpoint.hide(record.getMessage()), ()
        return True


def find_endpoint(base_url: str | None) -> Endpoint:
    """From the argument, else OPENAI_BASE_URL, else OpenAI itself; the key from OPENAI_API_KEY."""
    key = os.environ.get("OPENAI_API_KEY", "").strip()
    # An empty address is refused: it is a variable that was never filled in, and must not send a book to OpenAI.
    given = (os.environ.get("OPENAI_BASE_URL", _OPENAI) if base_url is None else base_url).strip()
    try:
        parts = urlsplit(given)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and given.isprintable()
    except ValueError:
        usable = False
    # An "@" after the host means that a "/", "?" or "#" in a password ended the host early.
    if not usable or "@" in parts.path + parts.query + parts.fragment:
        raise LongficError(  # A URL that can't be parsed can't be shown: its password could be anywhere.
            "The base URL (`base_url=` or OPENAI_BASE_URL) must look like http://127.0.0.1:8000/v1, "
            "with any special characters in a password percent-encoded."
        )
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    login = f"{unquote(parts.username or '')}:{unquote(parts.password or '')}" if "@" in parts.netloc else ""
    url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"
    return Endpoint(url, key, login, tuple(parse_qsl(parts.query)))
