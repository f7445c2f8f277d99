"""Upstream files, pinned by commit and SHA-256, fetched once into the cache."""

import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, urlsplit

from longfic.errors import LongficError
from longfic.files.cache import cache_dir
from longfic.progress import note, progress

if TYPE_CHECKING:
    from requests import Response

UPSTREAM = "https://raw.githubusercontent.com"
# The largest pinned file has under 20 MB.
MAX_BYTES = 500_000_000
_TIMEOUT_SECONDS = 30
_CHUNK_BYTES = 1 << 16
# Seconds before each new try at a busy server that names no time. Together they outlast a limit per minute.
_WAITS = (1, 2, 4, 8, 16, 32)
_LONGEST_WAIT = 600
_BUSY = (408, 429, 500, 502, 503, 504)
_WAY_OUT = (
    f"Set LONGFIC_MIRROR to a folder or URL that holds the files of {UPSTREAM} as OWNER/REPO/COMMIT/PATH, "
    'or work offline on the built-in story with `books="sample"`.'
)


@dataclass(frozen=True)
class Source:
    path: str  # OWNER/REPO/COMMIT/PATH
    sha256: str


def fetch(source: Source) -> Path:
    """The verified local copy of a source. Safe to call from several threads and processes at once."""
    target = cache_dir("sources", source.sha256)
    try:
        if not _is_intact(target, source):
            _store(source, target)
    except OSError as error:
        raise LongficError(
            f"Could not cache {source.path} in {target.parent}: {error.strerror}. "
            "Set LONGFIC_CACHE to a folder that you can write to and that has room."
        ) from None
    return target


def _store(source: Source, target: Path) -> None:
    from filelock import FileLock

    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if _is_intact(target, source):
            return  # Another process fetched it while this one waited.
        target.unlink(missing_ok=True)
        partial = target.with_suffix(".part")
        try:
            _download(source, partial)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def _is_intact(path: Path, source: Source) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == source.sha256


def _download(source: Source, partial: Path) -> None:
    base = os.environ.get("LONGFIC_MIRROR") or UPSTREAM
    try:
        address = urlsplit(base)
    except ValueError:
        raise LongficError(f"LONGFIC_MIRROR is neither a folder nor a valid URL. {_WAY_OUT}") from None
    remote = address.scheme in ("http", "https")
    # A mirror's URL may carry a password, which must not reach a message.
    origin = f"{address.scheme}://{address.netloc.rpartition('@')[2]}{address.path}" if remote else base
    failure = f"Could not get {source.path} from {origin}"
    chunks = _from_url(base, source, failure) if remote else _from_folder(base, source, failure)
    with partial.open("wb") as file:
        for chunk in chunks:
            file.write(chunk)
            if file.tell() > MAX_BYTES:
                raise LongficError(
                    f"{failure}: it is over {MAX_BYTES:,} bytes, so it is not the pinned file. {_WAY_OUT}"
                )
    if not _is_intact(partial, source):
        raise LongficError(f"{failure}: its SHA-256 is not the pinned {source.sha256}. Nothing was cached. {_WAY_OUT}")


def _from_folder(folder: str, source: Source, failure: str) -> Iterator[bytes]:
    try:
        with (Path(folder.removeprefix("file://")).expanduser() / source.path).open("rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                yield chunk
    except OSError as error:
        raise LongficError(f"{failure}: {error.strerror}. {_WAY_OUT}") from None


def _from_url(base: str, source: Source, failure: str) -> Iterator[bytes]:
    import requests

    connected = False
    try:
        with _get(f"{base.rstrip('/')}/{quote(source.path)}", failure) as response:
            connected = True
            if not response.ok:
                raise LongficError(f"{failure}: the server answered {response.status_code}. {_WAY_OUT}")
            # The header counts compressed bytes, and we count them after decompression.
            length = "" if "Content-Encoding" in response.headers else response.headers.get("Content-Length", "")
            size = int(length) if length.isdecimal() else None
            with progress(f"Downloading {Path(source.path).name}", size, unit="B") as advance:
                for chunk in response.iter_content(_CHUNK_BYTES):
                    advance(len(chunk))
                    yield chunk
    except requests.RequestException as error:
        cause = "the transfer broke off" if connected else "no connection"
        raise LongficError(f"{failure}: {cause} ({type(error).__name__}). {_WAY_OUT}") from None


def _get(url: str, failure: str) -> "Response":
    """The server's answer. A busy server is asked again, after as long as its Retry-After says."""
    import requests
    from urllib3.exceptions import InvalidHeader
    from urllib3.util import Retry

    waits = iter(_WAITS)
    while True:
        response = requests.get(url, stream=True, timeout=_TIMEOUT_SECONDS)
        wait: float | None = next(waits, None)
        if response.status_code not in _BUSY or wait is None:
            return response
        response.close()
        with suppress(InvalidHeader):
            wait = max(wait, Retry().get_retry_after(response.raw) or 0)
        answer = f"{failure}: the server answered {response.status_code}"
        if wait > _LONGEST_WAIT:
            raise LongficError(f"{answer}, and asks to wait {wait / 60:.0f} minutes. Try again then. {_WAY_OUT}")
        note(f"{answer}. Trying again in {wait:.0f} s.")
        time.sleep(wait)
