import pytest

from longfic.models.tokens import EstimatedTokens, fewest_tokens


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("", 0),
        ("a", 1),
        ("four", 1),
        ("five.", 2),
        ("“café”!!", 2),
        ("你好，世界。", 6),
        ("Anna 说话", 4),
        ("𠀀かな한", 4),
    ],
)
def test_counts(text, tokens):
    assert EstimatedTokens().count(text) == tokens


@pytest.mark.parametrize(
    ("text", "tokens"), [("mill " * 100, 90), ("a b " * 100, 90), ("mill" + " " * 999, 0), ("磨坊" * 100, 80)]
)
def test_the_fewest_tokens_follow_words_and_not_white_space(text, tokens):
    assert fewest_tokens(text) == tokens


def test_name_says_it_is_an_estimate():
    assert "estimate" in EstimatedTokens().name
