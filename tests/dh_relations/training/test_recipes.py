from dataclasses import replace
from itertools import combinations, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dh_relations import solve_analogies, solve_doesnt_match
from dh_relations.training.cooccurrence import BOUNDARY, cooccurrences
from dh_relations.training.factors import random_factors
from dh_relations.training.glove import fit_glove
from dh_relations.training.lexvec import fit_lexvec, ppmi
from dh_relations.training.recipes import RECIPES, find_recipe, train
from longfic import LongficError

HOUSES, RANKS = range(6), range(3)


@pytest.fixture(scope="module")
def world():
    """Scenes about one person, among the words of their house and of their rank. Names share no subwords."""
    random = np.random.default_rng(0)

    def coin(*shape):
        letters = random.choice(list("abcdefghijklmnopqrstuvwxyz"), (*shape, 5))
        return np.array(["".join(word) for word in letters.reshape(-1, 5)]).reshape(shape)

    people, of_house, of_rank = coin(6, 3), coin(6, 12), coin(3, 12)
    # GloVe learns nothing from a pair that never meets, so any word may stray into any scene.
    strays = [*people.flat, *of_house.flat, *of_rank.flat]
    scenes = [
        random.choice([*[people[house, rank]] * 4, *of_house[house], *of_rank[rank]] * 15 + strays, 60).tolist()
        for _ in range(16)
        for house in HOUSES
        for rank in RANKS
    ]
    return people.tolist(), scenes


def accuracy(answers, questions):
    return np.mean([answer == terms[3] for answer, terms in zip(answers, questions, strict=True)])


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: recipe.name)
def test_each_recipe_learns_houses_and_ranks(world, recipe):
    people, scenes = world
    vectors = train(scenes, recipe)
    assert vectors.vectors.shape == (126, recipe.dimensions)
    lists = [[*people[house], people[other][rank]] for house, other in permutations(HOUSES, 2) for rank in RANKS]
    assert accuracy(solve_doesnt_match(vectors, lists), lists) > 0.8  # Chance is 1 in 4.
    questions = [
        (people[house][rank], people[house][higher], people[other][rank], people[other][higher])
        for house, other in permutations(HOUSES, 2)
        for rank, higher in combinations(RANKS, 2)
    ]
    among_people = vectors.vectors_for_all([person for house in people for person in house])
    assert accuracy(solve_analogies(among_people, [terms[:3] for terms in questions]), questions) > 0.4  # 1 in 15.


@pytest.mark.parametrize("name", ["w2v-default", "GloVe", "LexVec"])
def test_a_seed_repeats(world, name):
    recipe = replace(find_recipe(name), epochs=1, dimensions=8)
    first, again, other = (train(world[1], recipe, seed=seed).vectors for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).any()


def test_a_long_book_is_trained_to_its_end(world):
    """gensim stops at a sentence's 10,000th word."""
    book = [word for scene in world[1] for word in scene] * 3 + ["last", "words"] * 20
    vectors = train([book], replace(RECIPES[0], epochs=1, dimensions=50))
    assert np.linalg.norm(vectors["last"]) > 0.15  # At most 1 / sqrt(50) at the start.


def dense(stream, words, weights):
    matrix = np.zeros((words, words))
    for first, second in combinations(range(len(stream)), 2):
        if second - first <= len(weights) and BOUNDARY not in stream[first : second + 1]:
            matrix[stream[first], stream[second]] += weights[second - first - 1]
    return matrix + matrix.T


@given(st.lists(st.integers(BOUNDARY, 5), max_size=40), st.integers(1, 6))
def test_cooccurrences_equal_counting_by_hand(stream, window):
    weights = [1 / distance for distance in range(1, window + 1)]
    matrix = cooccurrences(np.array(stream, np.int32), 6, weights)
    np.testing.assert_allclose(matrix.toarray(), dense(stream, 6, weights), rtol=1e-6)


@pytest.fixture(scope="module")
def stream():
    """Runs of neighbouring ids, each id used ten times, so that LexVec thins none out."""
    random = np.random.default_rng(0)
    return np.concatenate([np.argsort(np.arange(30) + random.normal(0, 3, 30)) for _ in range(10)]).astype(np.int32)


@pytest.mark.parametrize("workers", [1, 2])
def test_glove_fits_the_log_counts(stream, workers):
    losses = list(fit_glove(random_factors(30, 30, 0), stream, 3, 400, workers))
    assert losses[-1] < losses[0] / 100


def test_lexvec_reconstructs_ppmi(stream):
    counts = dense(stream.tolist(), 30, [1, 1])
    contexts = counts.sum(0) ** 0.75 / (counts.sum(0) ** 0.75).sum()
    expected = np.log(np.maximum(counts / counts.sum(1, keepdims=True) / contexts, 1))
    np.testing.assert_allclose(ppmi(cooccurrences(stream, 30, [1.0, 1.0])).toarray(), expected, atol=1e-6)
    factors = random_factors(30, 40, 0)
    list(fit_lexvec(factors, stream, 2, 300, 1))
    assert np.abs(factors.words @ factors.contexts.T - expected).max() < 0.1 * expected.max()


def test_bad_requests_are_named():
    with pytest.raises(LongficError, match="too short"):
        train([["a", "b"] * 9], RECIPES[0])
    with pytest.raises(LongficError, match="1 word occurs"):
        train([["a"] * 9], RECIPES[0])
    with pytest.raises(LongficError, match="Choose from w2v-default"):
        find_recipe("word2vec")
