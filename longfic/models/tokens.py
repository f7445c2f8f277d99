"""Token counts when no tokenizer is at hand."""

import re
from dataclasses import dataclass

__all__ = ["EstimatedTokens", "fewest_tokens"]

_CHARACTERS_PER_TOKEN = 4
_FEWEST_PER_WORD = 0.9
_FEWEST_PER_CJK = 0.4  # Tokenizers made for Chinese join most characters in pairs.
# Hangul, CJK punctuation, kana, ideographs and full-width forms.
_CJK = re.compile(
    "[\u1100-\u11ff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\ufe30-\ufe4f\uff00-\uffef\U00020000-\U000323af]+"
)
_PAGES_WITHOUT_CJK = bytes([*range(0x11), *range(0x12, 0x2E)])  # The high bytes of UTF-16.


@dataclass(frozen=True)
class EstimatedTokens:
    """A token for each CJK character and for every four others, rounded up."""

    @property
    def name(self) -> str:
        return "estimate-4-chars"

    def count(self, text: str) -> int:
        others = len(_without_cjk(text))
        return len(text) - others + -(-others // _CHARACTERS_PER_TOKEN)


def fewest_tokens(text: str) -> int:
    """A count that no model's tokenizer goes below on prose: nearly a token a word, and two for five CJK characters."""
    others = _without_cjk(text)
    words = min(len(others.split()), len(others) / _CHARACTERS_PER_TOKEN)
    return int(words * _FEWEST_PER_WORD + (len(text) - len(others)) * _FEWEST_PER_CJK)


def _without_cjk(text: str) -> str:
    """Most books have none, which the high bytes show several times faster than a search."""
    may_have = text.encode("utf-16-le", "surrogatepass")[1::2].translate(None, _PAGES_WITHOUT_CJK)
    return _CJK.sub("", text) if may_have else text
