"""The file that a judge's verdicts are kept in. docs/longspan-qa.md has the format."""

import re

from longfic.files.journal import Record

FORMAT = "longfic-verdicts"
VERSION = 1
# What each choice means, in the prompts' order.
PAIR_VERDICTS = ("a", "b", "tie", "none")
SUPPORTED = 0
# Whole replies that name no letter, and yet leave no doubt.
_IN_WORDS = {"answer a": "a", "answer b": "b", "tie": "tie", "neither": "none", "none": "none"}


def verdict_of(record: Record) -> str | None:
    """`a`, `b`, `tie` or `none` for a pair, `supported` or `unsupported` for one answer. None if unparseable."""
    choice = record["answer"]
    if record["kind"] == "support":
        return None if choice < 0 else "supported" if choice == SUPPORTED else "unsupported"
    if choice >= 0:
        return PAIR_VERDICTS[choice]
    words = " ".join(re.findall(r"\w+", record.get("reply", "").lower()))
    return _IN_WORDS.get(words) if record["status"] == "unparseable" else None
