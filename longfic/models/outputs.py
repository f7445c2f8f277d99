"""From the text that a model wrote to its answer. Runs and lm-eval's tasks share this."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from longfic.models.letters import parse_letter, strip_lead_in
from longfic.models.thinking import sounds_like_thinking, split_thinking

# "cut_off": the model ran out of output tokens. "failed": this one request got no reply, though others may.
Status = Literal["ok", "refused", "cut_off", "failed"]
# A server that doesn't know the model's end token leaves it in the text, and may go on after it.
_END_OF_TURN = re.compile(r"<\|(?:im_end|eot_id|end|endoftext|return)\|>|<end_of_turn>|<turn\|>|</s>")
# Any other finish reason, such as DeepSeek's `insufficient_system_resource`, is a failure.
_FINISH_REASONS: dict[Status, str] = {
    "ok": r"|stop|stop_sequence|end_turn|end|eos|eos_token|complete|completed|normal",
    "cut_off": r"length|max_tokens|max_output_tokens|model_length|model_context_window_exceeded",
    "refused": r"content_filter.*|refusal|safety|recitation|blocklist|prohibited_content|spii|sensitive",
}


@dataclass(frozen=True)
class Answer:
    value: int | str  # A choice's index or -1; without choices, the text or "".
    status: Status | Literal["unparseable", "empty"]
    final: bool  # False if the model never got to answer, so that a later run should ask again.


def finish_status(reason: str | None) -> Status:
    """What a server's finish reason says of its reply."""
    found = (status for status, known in _FINISH_REASONS.items() if re.fullmatch(known, reason or "", re.I))
    return next(found, "failed")


def split_reply(output: str, stop: Sequence[str], *, cut_off: bool) -> tuple[str, str, bool]:
    """The text up to its first stop string, the thinking that came before it, and whether the text is unfinished."""
    # The split strips the answer, and a stop string such as a newline may be its very end.
    text, thinking = split_thinking(output + "\0")
    if cut_off and text == output + "\0" and sounds_like_thinking(text):
        return "", output.strip(), True
    cut_off |= not text.endswith("\0")  # It ends in its thinking.
    text = text.removesuffix("\0").lstrip()
    start = len(text) - len(strip_lead_in(text))  # "The answer is:" may have a line of its own.
    ends = [text.index(string, start) for string in stop if string and string in text[start:]]
    ends += [found.start() for found in _END_OF_TURN.finditer(text)]
    return text[: min(ends, default=None)].rstrip(), thinking.removesuffix("\0").strip(), cut_off and not ends


def written_answer(text: str, cut_off: bool) -> Answer:
    """A text that is cut off is final: it has used up the length that it may have."""
    return Answer(text, "cut_off" if cut_off else "ok" if text else "empty", final=bool(text))


def letter_answer(text: str, choices: Sequence[str], cut_off: bool) -> Answer:
    if (index := parse_letter(text, choices, cut_off=cut_off)) is not None:
        return Answer(index, "ok", final=True)
    return Answer(-1, "cut_off" if cut_off else "unparseable" if text else "empty", final=bool(text) and not cut_off)
