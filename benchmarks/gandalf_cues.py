"""Fit the baseline `learned-cues` on GANDALF's `train` split, and write its weights."""

import json
from collections import Counter

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

import longfic
from gandalf.tricks.cues import WEIGHTS, cues

CONFIGS = ("Name2Desc", "Desc2Name", "Name2Desc-Rep", "Desc2Name-Rep", "Desc2Name-Swap")
# A cue must hold for so many choices, and weigh so much, to be kept.
FEWEST, LIGHTEST = 50, 0.03


def fit(config: str) -> dict[str, float]:
    """A logistic regression on the differences between the right choice's cues and each wrong one's."""
    rows = longfic.load("gandalf", config, split="train").to_list()
    found = [cues(row) for row in rows]
    counts = Counter(cue for choices in found for each in choices for cue in each)
    differences, signs = [], list[int]()
    for row, choices in zip(rows, found, strict=True):
        for place, wrong in enumerate(choices):
            if place != row["label"]:
                signs.append(sign := (-1) ** len(signs))
                difference = Counter(choices[row["label"]])
                difference.subtract(wrong)
                differences.append({cue: sign * n for cue, n in difference.items() if n and counts[cue] >= FEWEST})
    vectorizer = DictVectorizer()
    model = LogisticRegression(C=0.02, fit_intercept=False, max_iter=500)
    model.fit(vectorizer.fit_transform(differences), signs)
    weights = zip(vectorizer.feature_names_, model.coef_[0], strict=True)
    return {cue: round(float(weight), 2) for cue, weight in weights if abs(weight) >= LIGHTEST}


if __name__ == "__main__":
    WEIGHTS.write_text(json.dumps({config: fit(config) for config in CONFIGS}, indent=0) + "\n", "utf-8")
