import pytest

from longfic.models.local.replies import Replies
from longfic.models.protocols import Reply
from tests.tiny_models import tiny_tokenizer

TOKENIZER = tiny_tokenizer()
TOKENIZER.add_special_tokens({"additional_special_tokens": ["[THINK]", "[/THINK]", "<|channel>", "<channel|>"]})


@pytest.mark.parametrize(
    ("opening", "text", "expected"),
    [
        ("", " Pepper</s>", Reply("Pepper")),
        ("", "</s>", Reply("")),
        ("", " Pep", Reply("Pep", "cut_off")),
        ("", "\n\nPepper\n", Reply("Pepper")),
        ("", "Pep<|turn|>per</s>", Reply("Pepper")),
        ("", "<think>\nA goat.\n</think>\n\nPepper\n", Reply("Pepper", "ok", "A goat.")),
        ("", "[THINK]A goat.\n[/THINK]Pepper</s>", Reply("Pepper", "ok", "A goat.")),
        ("", "<think>A goat.\nOr", Reply("", "cut_off", "A goat.\nOr")),
        ("assistant\n<think>\n", "A goat.\nOr", Reply("", "cut_off", "A goat.\nOr")),
        ("assistant\n<think>\n", "A goat.</think>Pepper</s>", Reply("Pepper", "ok", "A goat.")),
        ("", "<|channel>thought\nA goat.\n<channel|>Pepper</s>", Reply("Pepper", "ok", "A goat.")),
        ("", "<|channel>thought\nA goat.\nOr", Reply("", "cut_off", "A goat.\nOr")),
        ("model\n<|channel>thought\n<channel|>", "Pepper\n", Reply("Pepper")),
        ("", "Let me see\n", Reply("Let me see")),
        ("assistant\n", "Let me see.\nOr", Reply("", "cut_off", "Let me see.\nOr")),
        ("assistant\n<think>\n\n</think>\n\n", "Pepper\n", Reply("Pepper")),
    ],
)
def test_a_reply_ends_at_its_end_token_or_a_stop_string_outside_the_thinking(opening, text, expected):
    replies, tokens = Replies(TOKENIZER, {TOKENIZER.eos_token_id}, opening), TOKENIZER.encode(text)
    assert replies.read(tokens, ["\n"]) == expected
    finished = [replies.finished(tokens[:length], ["\n"]) for length in range(1, len(tokens) + 1)]
    assert finished == [False] * (len(tokens) - 1) + [expected.status == "ok"]
