"""Set a reasoning model's thinking apart from its answer."""

import re

__all__ = ["sounds_like_thinking", "split_thinking"]

_NAMES = "think|thinking|thought|reasoning|seed:think"
_OPENING = (
    rf"<(?:{_NAMES}|\|begin_of_thought\|)>",
    r"\[think\]",  # Magistral
    "◁think▷",  # Kimi
    r"<\|channel\|>analysis<\|message\|>",  # gpt-oss
    r"<\|channel>(?:thought)?",  # Gemma 4
)
_CLOSING = (
    rf"</(?:{_NAMES})>|<\|end_of_thought\|>",
    r"\[/think\]",
    "◁/think▷",
    r"<channel\|>|(?-i:assistantfinal)",  # The latter is gpt-oss's, where special tokens were dropped.
    r"(?:<\|end\|><\|start\|>assistant)?<\|channel\|>final<\|message\|>",
)
_TAG = re.compile(f"(?P<opening>{'|'.join(_OPENING)})|{'|'.join(_CLOSING)}", re.IGNORECASE)
_SELF_TALK = re.compile(
    r"\s*(?:(?:okay|ok|alright|first|so|well)[,.] )?(?:let(?: me|'s| us) (?:think|see|go through|analy|figure|break"
    r"|look at|start by|check|work|tackle|try to|recall|consider|reason|carefully|weigh)|(?:i|we) need to|the user"
    r"|we are asked|the question (?:is )?ask)|\s*(?:(?:okay|alright), so\b|hmm|(?:here's a )?thinking process|thought\n"
    r"|(?-i:analysis[A-Z])|嗯[，,]|(?:好的?，|首先，)?(?:我们?(?:现在)?(?:需要|来分析)|让我(?:们|想|来|仔细)|用户))",
    re.IGNORECASE,
)


def sounds_like_thinking(text: str) -> bool:
    """Whether a text opens as reasoning models open their thinking. If it was cut off, no tag may be left to tell."""
    return bool(_SELF_TALK.match(text))


def split_thinking(text: str) -> tuple[str, str]:
    """Return the answer and the thinking. A text without tags is the answer, unchanged.

    Some chat templates end the prompt with the opening tag, so whatever precedes a lone closing tag is thinking.
    So is whatever follows a tag that is never closed: the model ran out of tokens.
    """
    answer: list[str] = []
    thinking: list[str] = []
    inside = False
    position = 0
    for tag in _TAG.finditer(text):
        opens = tag["opening"] is not None
        (answer if opens and not inside else thinking).append(text[position : tag.start()])
        inside, position = opens, tag.end()
    if position == 0:
        return text, ""
    (thinking if inside else answer).append(text[position:])
    return "".join(answer).strip(), "\n\n".join(filter(None, map(str.strip, thinking)))
