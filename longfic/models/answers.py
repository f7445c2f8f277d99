"""From a model's output to a reply, and from a reply to an answer. Runs and lm-eval's tasks both read replies so."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from longfic.models.letters import parse_letter, strip_lead_in
from longfic.models.protocols import Reply, Status
from longfic.models.thinking import sounds_like_thinking, split_thinking

__all__ = ["Answer", "answer_of", "read_reply"]

# A server that doesn't know the model's end token leaves it in the text, and may go on after it.
_END_OF_TURN = re.compile(r"<\|(?:im_end|eot_id|end|endoftext|return)\|>|<end_of_turn>|<turn\|>|</s>")


@dataclass(frozen=True)
class Answer:
    value: int | str  # A choice's index or -1; without choices, the text or "".
    status: Status | Literal["unparseable", "empty"]
    final: bool  # False if the model never got to answer, so that a later run should ask again.


def read_reply(output: str, stop: Sequence[str] = (), *, cut_off: bool = False) -> Reply:
    """A model's raw output as a reply: the thinking is set apart, and then the answer ends at its first stop string."""
    # The split strips the answer, and a stop string such as a newline may be its very end.
    text, thinking = split_thinking(output + "\0")
    if cut_off and text == output + "\0" and sounds_like_thinking(text):
        return Reply("", "cut_off", output.strip())
    in_thinking = not text.endswith("\0")
    text = text.removesuffix("\0").lstrip()
    start = len(text) - len(strip_lead_in(text))  # "The answer is:" may have a line of its own.
    ends = [text.index(string, start) for string in stop if string and string in text[start:]]
    ends += [found.start() for found in _END_OF_TURN.finditer(text)]
    status: Status = "cut_off" if (cut_off or in_thinking) and not ends else "ok"
    return Reply(text[: min(ends, default=None)].rstrip(), status, thinking.removesuffix("\0").strip())


def answer_of(reply: Reply, choices: Sequence[str] = ()) -> Answer:
    """What a reply answers, and whether that is final. `choices` are those of a question that asked for a letter."""
    nothing, text = -1 if choices else "", reply.text.strip()
    if reply.status in ("refused", "failed"):
        return Answer(nothing, reply.status, final=reply.status == "refused")
    cut_off = reply.status == "cut_off"
    if not text:
        return Answer(nothing, "cut_off" if cut_off else "empty", final=False)
    if not choices:
        return Answer(text, reply.status, final=True)  # If it is cut off, it has used up the length that it may have.
    if (index := parse_letter(text, choices, cut_off=cut_off)) is not None:
        return Answer(index, "ok", final=True)
    return Answer(nothing, "cut_off" if cut_off else "unparseable", final=not cut_off)
