"""WordNet's ordinary words, to flag name terms that are words too (the paper's appendix B)."""

import os
from functools import cache
from pathlib import Path
from zipfile import Path as ZipPath

HOW_TO_GET = "run `python -m nltk.downloader wordnet`, install Debian's wordnet-base, or set WNSEARCHDIR"


@cache
def ordinary_words() -> frozenset[str] | None:
    """The lemmas that WordNet writes in lower case, so not its proper names. None if WordNet is not installed."""
    folder = _find()
    if folder is None:
        return None
    words: set[str] = set()
    for part in ("noun", "verb", "adj", "adv"):
        for line in (folder / f"data.{part}").read_text(encoding="utf-8").splitlines():
            if line[:1].isdigit():
                # offset, file number, part of speech, number of words in hexadecimal, then each word with an id
                fields = line.split(" ")
                words.update(word.partition("(")[0] for word in fields[4 : 4 + 2 * int(fields[3], 16) : 2])
    return frozenset(word for word in words if word.islower())


def _find() -> Path | ZipPath | None:
    folder = Path(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet"))
    if (folder / "data.noun").is_file():
        return folder
    import nltk.data

    for corpora in (Path(root, "corpora") for root in nltk.data.path):
        if (corpora / "wordnet" / "data.noun").is_file():
            return corpora / "wordnet"
        if (corpora / "wordnet.zip").is_file():
            return ZipPath(corpora / "wordnet.zip", "wordnet/")
    return None
