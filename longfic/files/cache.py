"""Where longfic keeps what it can fetch or build again."""

import os
from pathlib import Path


def cache_dir(*parts: str) -> Path:
    """A folder under `LONGFIC_CACHE`, or under the user's cache folder. It may not exist yet."""
    default = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "longfic"
    return Path(os.environ.get("LONGFIC_CACHE") or default).expanduser().absolute().joinpath(*parts)
