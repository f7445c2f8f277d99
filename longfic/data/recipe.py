"""The digest of the code and data files that rows, baselines and trained vectors depend on."""

import sys
from functools import cache
from pathlib import Path
from typing import Any

from longfic.files.digests import digest, file_digest

_LONGFIC = Path(__file__).parent.parent
# All of longfic that a benchmark's code can compute with. Casts count where they are used, by their content.
_SHARED = ("books", "catalog/*.tsv", "data", "files", "models/tokens.py", "runs", "stats")
_SUFFIXES = (".py", ".tsv", ".toml", ".txt", ".json")


def code_digest(member: Any) -> str:
    """A digest that changes with any file in the package of a function or class, or in the parts of longfic it uses."""
    return _package_digest(member.__module__.partition(".")[0])


@cache
def _package_digest(package: str) -> str:
    origin = Path(sys.modules[package].__file__ or "")
    places = [place for pattern in _SHARED for place in sorted(_LONGFIC.glob(pattern))]
    if package != "longfic":
        places.append(origin.parent if origin.stem == "__init__" else origin)
    files = (path for place in places for path in (sorted(place.rglob("*")) if place.is_dir() else [place]))
    # A hidden file is no source, such as the manifest of a build in a clone.
    return digest([file_digest(path) for path in files if path.suffix in _SUFFIXES and not path.name.startswith(".")])
