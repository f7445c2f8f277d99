"""Speaker accuracy by turn (DAC) and by story (SAC), after Yao et al. 2022."""

from itertools import chain
from typing import Any

import numpy as np

from longfic.errors import LongficError
from longfic.stats.accuracy import NO_ANSWER
from longfic.stats.columns import as_list, check_lengths, encode, is_missing
from longfic.stats.intervals import group_codes, proportion_interval

__all__ = ["speaker_accuracy"]


def speaker_accuracy(
    predictions: Any, references: Any, types: Any = None, groups: Any = None, *, rounds: int = 1000, seed: int = 0
) -> dict[str, float]:
    """The share of turns, and of whole stories, that are right, with 95% intervals. Each column has a list a story.

    Speakers are all indices or all names. -1 or None is "no answer" and counts as wrong.
    """
    expected = by_story(references, "references")
    predicted = by_story(predictions, "predictions")
    kinds = None if types is None else by_story(types, "types")
    stories = check_lengths(predictions=predicted, references=expected, types=kinds)
    codes = group_codes(groups, predictions=predicted)
    _check(predicted, expected, kinds)

    answers = list(chain.from_iterable(predicted))
    silent = [is_missing(answer) or answer == NO_ANSWER for answer in answers]
    pairs = zip(silent, answers, chain.from_iterable(expected), strict=True)
    right = np.array([not unanswered and ours == theirs for unanswered, ours, theirs in pairs])
    story = np.repeat(np.arange(stories), list(map(len, expected)))
    whole = np.bincount(story, weights=~right) == 0
    scores = {"dac": float(right.mean()), "sac": float(whole.mean())}
    sizes = {}
    if kinds is not None:
        kind, names = encode([str(name).casefold() for name in chain.from_iterable(kinds)], "types")
        for name in sorted(names):
            chosen = right[kind == names.index(name)]
            scores[f"dac_{name}"], sizes[f"n_{name}"] = float(chosen.mean()), len(chosen)
    # A story's turns stand or fall together, so without groups it is stories that are resampled.
    units = story if codes is None else codes[story]
    scores["dac_ci_low"], scores["dac_ci_high"] = proportion_interval(right, units, rounds=rounds, seed=seed)
    scores["sac_ci_low"], scores["sac_ci_high"] = proportion_interval(whole, codes, rounds=rounds, seed=seed)
    ci_groups = 0 if codes is None else int(codes.max()) + 1
    return {**scores, "ci_groups": ci_groups, "n": stories, "n_turns": len(right), "n_unanswered": sum(silent), **sizes}


def by_story(column: Any, name: str) -> list[list[Any]]:
    """A column that has a list a story."""
    stories = as_list(column, name)
    for row, story in enumerate(stories):
        if isinstance(story, str | int | float | None):
            raise LongficError(f"`{name}[{row}]` is {story!r:.60}. Give a list for each story, with one value a turn.")
    return [as_list(story, f"{name}[{row}]") for row, story in enumerate(stories)]


def _check(predicted: list[list[Any]], expected: list[list[Any]], kinds: list[list[Any]] | None) -> None:
    by_name = isinstance(next(chain.from_iterable(expected), 0), str)

    def is_speaker(value: Any) -> bool:
        return isinstance(value, str) if by_name else isinstance(value, int) and value >= 0

    for row, (ours, theirs) in enumerate(zip(predicted, expected, strict=True)):
        if not theirs:
            raise LongficError(f"`references[{row}]` is empty. Leave out the stories that ask for no speaker.")
        if len(ours) != len(theirs):
            raise LongficError(
                f"`predictions[{row}]` has a length of {len(ours)}, not {len(theirs)}. Give one speaker a turn, "
                f"with {NO_ANSWER} for a turn that has no answer."
            )
        if kinds is not None and (len(kinds[row]) != len(theirs) or not all(isinstance(k, str) for k in kinds[row])):
            raise LongficError(f"`types[{row}]` must have a string for each of the story's {len(theirs)} turns.")
        answers = [answer for answer in ours if not is_missing(answer) and answer != NO_ANSWER]
        for name, speakers in (("references", theirs), ("predictions", answers)):
            for speaker in (speaker for speaker in speakers if not is_speaker(speaker)):
                raise LongficError(
                    f"`{name}[{row}]` has {speaker!r:.60}. Speakers must be all indices of candidates, or all names."
                )
