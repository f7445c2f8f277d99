import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score
from statsmodels.stats.proportion import proportion_confint

from longfic.errors import LongficError
from longfic.stats.speakers import speaker_accuracy

TURN = st.tuples(st.integers(-1, 2), st.integers(0, 2))


@given(st.lists(st.lists(TURN, min_size=1, max_size=5), min_size=1, max_size=12))
def test_it_equals_scikit_learn(stories):
    predictions, references = ([[turn[side] for turn in story] for story in stories] for side in (0, 1))
    scores = speaker_accuracy(predictions, references, rounds=40)
    assert scores["dac"] == pytest.approx(accuracy_score(np.concatenate(references), np.concatenate(predictions)))
    assert scores["sac"] == pytest.approx(accuracy_score(list(map(str, references)), list(map(str, predictions))))
    assert scores["dac_ci_low"] <= scores["dac"] <= scores["dac_ci_high"]
    whole = round(scores["sac"] * len(stories))
    wilson = proportion_confint(whole, len(stories), method="wilson")
    assert (scores["sac_ci_low"], scores["sac_ci_high"]) == pytest.approx(wilson, abs=1e-9)


def test_types_names_and_no_answer():
    scores = speaker_accuracy([["A", None], [-1]], [["A", "B"], ["B"]], [["Explicit", "implicit"], ["explicit"]])
    assert (scores["dac_explicit"], scores["dac_implicit"], scores["n_explicit"], scores["n_unanswered"]) == (
        0.5,
        0,
        2,
        2,
    )


def test_turns_that_stand_or_fall_together_widen_the_interval():
    together = speaker_accuracy([[0] * 10, [1] * 10] * 10, np.zeros((20, 10), int))
    apart = speaker_accuracy([[0, 1] * 5] * 20, np.zeros((20, 10), int))
    assert together["dac_ci_low"] < apart["dac_ci_low"] - 0.1
    by_book = speaker_accuracy([[0] * 10, [1] * 10] * 10, np.zeros((20, 10), int), groups=list("abcd") * 5)
    assert by_book["ci_groups"] == 4
    assert by_book["dac_ci_low"] < together["dac_ci_low"]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (([0, 1], [0, 1]), "a list for each story"),
        (([[0]], [[0, 1]]), "a length of 1, not 2"),
        (([[0.9]], [[0]]), "all indices"),
        (([["Emma"]], [[0]]), "all indices"),
        (([[0]], [[None]]), "all indices"),
        (([[]], [[]]), "is empty"),
        (([], []), "nothing to score"),
        (([[0]], [[0]], [[]]), "types"),
    ],
)
def test_bad_input(columns, message):
    with pytest.raises(LongficError, match=message):
        speaker_accuracy(*columns)
