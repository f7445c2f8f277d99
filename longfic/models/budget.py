"""How many output tokens a served model gets beside its answer's, when the user has set no budget for thinking."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from longfic.models.answers import answer_of
from longfic.models.protocols import GenerationRequest, Reply, Usage
from longfic.models.thinking import split_thinking

__all__ = ["THINKING_TOKENS", "Attempt", "Budget", "budget_identity"]

THINKING_TOKENS = 16_384
# For a model that shows no thinking. Small, because a weak model that repeats itself will use it all.
_EXPLAINING_TOKENS = 1_024
_TRIAL_TOKENS = 4_096  # Spent once, to see whether a closing tag follows what looks like a long answer.


def budget_identity(thinking_tokens: int | None) -> dict[str, str]:
    """What a signature says of the budget. An automatic one is named by its rule, which holds for the whole run."""
    return {"thinking": "auto"} if thinking_tokens is None else {"thinking_tokens": str(thinking_tokens)}


@dataclass(frozen=True)
class Attempt:
    reply: Reply
    output: str  # As the server sent it.
    cut_off: bool  # Even if the reply had reached a stop string by then.
    thought: bool

    def as_thinking(self) -> Reply:
        """The reply of a model that is known to think. Its template may have opened a tag that it never closed."""
        if self.cut_off and not self.thought and split_thinking(self.output)[0] == self.output:
            return replace(self.reply, text="", status="cut_off", thinking=self.output.strip())
        return self.reply


@dataclass
class Budget:
    """Asks again with more tokens while a reply is unfinished, and remembers what the model needs."""

    thinks: bool = False
    _explains: bool = False  # It gives its reasons before its letter.
    _runs_on: bool = False  # Its written answers are cut off only because they are long.

    def reply(self, request: GenerationRequest, ask: Callable[[int, int], Attempt | None]) -> Reply:
        """`ask(most, least)` sends the request with so many extra tokens, and gives None if the least don't fit."""
        extra = THINKING_TOKENS if self.thinks else _EXPLAINING_TOKENS if self._explains and request.choices else 0
        first = last = ask(extra, 0)
        assert first is not None and last is not None
        spent = Usage()
        while (more := self._needed(request, last)) > extra and (again := ask(more, extra + 1)):
            spent += last.reply.usage or Usage()
            extra, last = more, again
        reply = last.as_thinking() if extra == THINKING_TOKENS else last.reply
        if last is not first and not self.thinks:
            if request.choices:
                self._explains |= answer_of(reply, request.choices).status == "ok"
            else:  # No closing tag came, so the first reply was the answer, at the length that every model gets.
                self._runs_on, reply = True, first.reply
        return replace(reply, usage=last.reply.usage and last.reply.usage + spent)

    def _needed(self, request: GenerationRequest, attempt: Attempt) -> int:
        self.thinks |= attempt.thought
        answered = answer_of(attempt.reply, request.choices).status == "ok"
        if attempt.thought:
            return THINKING_TOKENS if attempt.cut_off and not answered else 0
        if not attempt.cut_off:
            return 0
        if self.thinks:
            return THINKING_TOKENS
        if request.choices:
            return 0 if answered else _EXPLAINING_TOKENS
        return 0 if self._runs_on else _TRIAL_TOKENS
