"""The file that a judge's verdicts are kept in. docs/longspan-qa.md has the format."""

from longfic.files.journal import Record
from longfic.models.letters import parse_letter

FORMAT = "longfic-verdicts"
VERSION = 2
PAIR_CHOICES = ("Answer A is better", "Answer B is better", "They are equally good", "Both are wrong")
PAIR_VERDICTS = ("a", "b", "tie", "none")  # What each of those means.
SUPPORT_CHOICES = ("Yes", "No")
SUPPORTED = 0


def verdict_of(record: Record) -> str | None:
    """`a`, `b`, `tie` or `none` for a pair, `supported` or `unsupported` for one answer. None if unparseable."""
    choice, is_support = record["answer"], record["kind"] == "support"
    if choice < 0 and record.get("status") == "unparseable":  # A stored reply may hold more than was read from it then.
        choice = parse_letter(record.get("reply", ""), SUPPORT_CHOICES if is_support else PAIR_CHOICES)
    if choice is None or choice < 0:
        return None
    if is_support:
        return "supported" if choice == SUPPORTED else "unsupported"
    return PAIR_VERDICTS[choice]
