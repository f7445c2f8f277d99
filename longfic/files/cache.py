"""Where longfic keeps what it can fetch or build again."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_dir(*parts: str) -> Path:
    """A folder under `LONGFIC_CACHE`, or under the user's cache folder. It may not exist yet."""
    default = user_cache_path("longfic", appauthor=False)
    return Path(os.environ.get("LONGFIC_CACHE") or default).expanduser().absolute().joinpath(*parts)
