"""A request's text as tokens: as it stands, or as the user's turn of a chat."""

from collections.abc import Sequence
from datetime import date
from functools import partial
from typing import Any

from longfic.errors import LongficError
from longfic.models.local.tokens import Encoder, Pair, SharedText, Tokens, common_length, pair

# Some templates print today's date, which would change a run that is resumed tomorrow.
_TEMPLATE_DATE = date(2025, 1, 1)
_SLOT = "LONGFICSLOT"


def control_tokens(tokenizer: Any) -> list[str]:
    return [token.content for token in tokenizer.added_tokens_decoder.values() if token.special]


class PlainPrompts:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder

    def overhead(self) -> int:
        """Tokens that are added to every prompt."""
        return sum(map(len, self._encoder.added("")))

    def reply_opening(self) -> str:
        """What the template writes after the user's text."""
        return ""

    def prompt(self, context: str, question: str) -> Tokens:
        return self._encoder.prompt(context, context + question)

    def pairs(self, context: str, question: str, choices: Sequence[str]) -> list[Pair]:
        return self._encoder.pairs(context, context + question, choices)


class ChatPrompts(PlainPrompts):
    def __init__(self, encoder: Encoder, name: str, *, thinking: bool) -> None:
        super().__init__(encoder)
        tokenizer = encoder.tokenizer
        if not tokenizer.chat_template:
            raise LongficError(f"{name} has no chat template. Turn chat off, or use an instruction-tuned model.")
        self._thinking = thinking
        self._controls = control_tokens(tokenizer)
        self._last: tuple[str, bool, str, bool] | None = None
        self._last_literal: tuple[str, list[int], SharedText] | None = None

    def overhead(self) -> int:
        return max(sum(map(len, self._frame(thinking))) for thinking in (False, self._thinking))

    def reply_opening(self) -> str:
        return self._render(_SLOT, self._thinking).partition(_SLOT)[2]

    def prompt(self, context: str, question: str) -> Tokens:
        if self._has_controls(context, question, self._thinking):
            return self._literal(context, question, self._thinking)
        shared, _ = self._about(context, self._thinking)
        return self._encoder.prompt(shared, self._render(context + question, self._thinking))

    def pairs(self, context: str, question: str, choices: Sequence[str]) -> list[Pair]:
        replies = [choice.removeprefix(" ") for choice in choices]  # A reply starts its own turn, as in lm-eval.
        if self._has_controls(context, question + "\n".join(replies), False):
            prompt = self._literal(context, question, False)
            return [pair(prompt, self._as_text(reply), reply) for reply in replies]
        return self._encoder.pairs(self._about(context, False)[0], self._render(context + question, False), replies)

    def _render(self, text: str, thinking: bool) -> str:
        return self._encoder.tokenizer.apply_chat_template(
            [{"role": "user", "content": text}],
            tokenize=False,
            add_generation_prompt=True,
            enable_thinking=thinking,
            strftime_now=_TEMPLATE_DATE.strftime,
        )

    def _frame(self, thinking: bool) -> tuple[list[int], list[int]]:
        """The tokens before and after the user's text."""
        before, _, after = self._render(_SLOT, thinking).partition(_SLOT)
        lead, trail = self._encoder.added(before)
        return lead + self._encoder.bare(before), self._encoder.bare(after) + trail

    def _about(self, context: str, thinking: bool) -> tuple[str, bool]:
        """How every prompt on this context begins, and whether the context spells out a control token."""
        if self._last is None or self._last[:2] != (context, thinking):
            # Gemma 4 turns thinking on before the user's text.
            one, other = (self._render(context + letter, thinking) for letter in "ab")
            has_controls = any(control in context for control in self._controls)
            self._last = (context, thinking, one[: common_length(one, other)], has_controls)
        return self._last[2:]

    def _has_controls(self, context: str, question: str, thinking: bool) -> bool:
        ending = context[-max(map(len, self._controls), default=1) :] + question
        return self._about(context, thinking)[1] or any(control in ending for control in self._controls)

    def _literal(self, context: str, question: str, thinking: bool) -> Tokens:
        """Tokenise the user's text apart from the template, so that `<|im_end|>` in a book can't end the turn."""
        before, after = self._frame(thinking)
        if self._last_literal is None or self._last_literal[:2] != (context, before):
            self._last_literal = (context, before, SharedText(self._as_text, context, before))
        return self._last_literal[2].encode(context + question, [""])[0] + after

    def _as_text(self, text: str) -> list[int]:
        encode = partial(self._encoder.tokenizer.encode, add_special_tokens=False, verbose=False)
        return encode(text, split_special_tokens=True)
