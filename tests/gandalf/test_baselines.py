import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from gandalf import baselines
from gandalf.builder import Gandalf
from gandalf.tricks import counting, shortcuts
from gandalf.tricks.cues import learned_cues
from longfic import read_book


def test_tfidf_equals_a_plain_scikit_learn_search():
    text, rows = read_book("sample").text, list(Gandalf("Name2Desc", "sample").rows("test"))
    vectorizer = TfidfVectorizer()
    paragraphs = vectorizer.fit_transform(text.replace("_", " ").split("\n\n"))
    queries = ([f"{row['question']} {choice}" for choice in row["choices"]] for row in rows)
    best = (cosine_similarity(vectorizer.transform(each), paragraphs).max(axis=1) for each in queries)
    assert baselines.tfidf(rows, text, 0) == [np.argmax(scores.round(10)) for scores in best]


def test_each_trick_does_what_its_name_says():
    choices = ["Mr. Odo Marsh", "Dr. Lo", "Lady Henrietta Crane", "Captain Ferry"]
    rows = [{"id": "1", "question": "the widow of the man with the ferry", "choices": choices}]
    tricks = (shortcuts.position, shortcuts.shortest, shortcuts.longest, shortcuts.gender_cue, shortcuts.most_overlap)
    assert [trick(rows, "", 0)[0] for trick in tricks] == [0, 1, 2, 2, 3]
    assert {shortcuts.least_overlap(rows, "", seed)[0] for seed in range(30)} == {0, 1, 2}


def test_counting_goes_by_the_words_that_tell_the_choices_apart():
    rows = [{"id": "1", "question": "", "choices": ["Odo Marsh", "Ida Marsh", "Mrs. Marsh", "Wat Hume"]}]
    text = "Marsh, Marsh, Marsh. Odo met Ida, and Ida met Mrs. Marsh. Mrs. Marsh liked Ida, not Odo. Hume left."
    assert (counting.most_named(rows, text, 0), counting.least_named(rows, text, 0)) == ([1], [3])


def test_learned_cues_find_a_gender_that_a_description_shows():
    choices = ["Mr. Odo Marsh", "Captain Hume", "Mrs. Crane", "Sir John Lowe"]
    rows = [{"id": "1", "question": "the mother of Tom", "choices": choices}]
    assert learned_cues("Desc2Name-Rep", rows, "", 0) == [2]
