"""From a model's output to a reply, and from a reply to an answer."""

from collections.abc import Sequence

from longfic.models.outputs import Answer, letter_answer, split_reply, written_answer
from longfic.models.protocols import Reply

__all__ = ["Answer", "answer_of", "read_reply"]


def read_reply(output: str, stop: Sequence[str] = (), *, cut_off: bool = False) -> Reply:
    """A model's raw output as a reply."""
    text, thinking, cut_off = split_reply(output, stop, cut_off=cut_off)
    return Reply(text, "cut_off" if cut_off else "ok", thinking)


def answer_of(reply: Reply, choices: Sequence[str] = ()) -> Answer:
    """What a reply answers, and whether that is final. `choices` are those of a question that asked for a letter."""
    if reply.status in ("refused", "failed"):
        return Answer(-1 if choices else "", reply.status, final=reply.status == "refused")
    text, cut_off = reply.text.strip(), reply.status == "cut_off"
    return letter_answer(text, choices, cut_off) if choices else written_answer(text, cut_off)
