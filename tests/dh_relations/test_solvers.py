import tracemalloc
from itertools import permutations

import numpy as np
import pytest
from gensim.models import FastText
from hypothesis import given
from hypothesis import strategies as st

from dh_relations import solve_analogies, solve_doesnt_match
from dh_relations.vectors import analogies, intruders
from dh_relations.vectors.answers import answer_rows
from longfic import LongficError


def names(count):
    return [f"w{index}" for index in range(count)]


def most_similar(vectors, triples):
    return [vectors.most_similar(positive=[b, c], negative=[a], topn=1)[0][0] for a, b, c in triples]


def drawn(words, shape, seed):
    return np.random.default_rng(seed).choice(words, shape).tolist()


@given(st.integers(0, 10_000), st.integers(4, 300), st.integers(2, 20), st.sampled_from([0, 3]))
def test_answers_equal_gensims_across_blocks_and_batches(keyed, seed, size, dimensions, offset):
    """The offset puts all words in one narrow cone, as training on little text does. Terms repeat within items."""
    random = np.random.default_rng(seed)
    matrix = (random.standard_normal((size, dimensions)) + offset) * random.uniform(0.1, 9, (size, 1))
    vectors = keyed(names(size), matrix)
    triples = drawn(names(size)[-12:], (60, 3), seed)
    lists = [terms for length in (1, 2, 3, 4, 7) for terms in drawn(names(size)[-12:], (12, length), seed)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(analogies, "_FIRST_BLOCK_WORDS", 4)
        patch.setattr(analogies, "_BLOCK_WORDS", 64)
        patch.setattr(analogies, "_BATCH_TERMS", 10 if seed % 2 else 512)
        patch.setattr(intruders, "_TABLE_TERMS", 0 if seed % 2 else 1024)
        patch.setattr(intruders, "_BLOCK_NUMBERS", 100)
        for triple, ours, theirs in zip(
            triples, solve_analogies(vectors, triples), most_similar(vectors, triples), strict=True
        ):
            if ours != theirs:  # gensim's order among exactly equal scores is arbitrary.
                scores = vectors.most_similar(positive=triple[1:], negative=triple[:1], topn=None)
                assert scores[vectors.get_index(ours)] == scores[vectors.get_index(theirs)]
        assert solve_doesnt_match(vectors, lists) == [vectors.doesnt_match(terms) for terms in lists]


def test_all_pairs_of_a_section_equal_gensims(keyed):
    vectors = keyed(names(6000), dimensions=30)
    pairs = drawn(names(6000), (20, 2), 1)
    triples = [(a, b, c) for (a, b), (c, _) in permutations(pairs, 2)]
    assert solve_analogies(vectors, triples) == most_similar(vectors, triples)


@pytest.mark.parametrize("ignore_case", [False, True])
@pytest.mark.parametrize("cut_off", [None, 40])
def test_case_and_cut_off_give_gensims_verdicts(keyed, tmp_path, ignore_case, cut_off):
    words = list(np.random.default_rng(0).permutation([*names(30), *(name.upper() for name in names(20))]))
    vectors = keyed(list(map(str, words)), dimensions=3)
    questions = [
        terms for terms in drawn([*names(32), "W3", "W25"], (2500, 4), 2) if len({t.upper() for t in terms}) == 4
    ]
    (tmp_path / "q.txt").write_text(": all\n" + "\n".join(map(" ".join, questions)))
    accuracy, sections = vectors.evaluate_word_analogies(str(tmp_path / "q.txt"), cut_off or 10**6, ignore_case)

    rows = [{"terms": terms[:3], "answer": terms[3]} for terms in questions]
    predictions = answer_rows(vectors, rows, ignore_case=ignore_case, cut_off=cut_off)
    verdicts = {"correct": [], "incorrect": []}
    for terms, prediction in zip(questions, predictions, strict=True):
        if prediction is not None:
            spelled = tuple(term.upper() if ignore_case else term for term in terms)
            verdicts["correct" if prediction == terms[3] else "incorrect"].append(spelled)
    assert accuracy > 0 and None in predictions
    assert verdicts == {key: sections[0][key] for key in verdicts}


def test_a_term_without_a_vector_gives_none(keyed):
    vectors = keyed("a b c d zero broken".split(), [[1, 0], [0, 1], [1, 1], [-1, 3], [0, 0], [np.nan, 1]])
    triples = [("a", "b", "c"), ("a", "b", "missing"), ("zero", "b", "c"), ("a", "broken", "c"), ("A", "b", "c")]
    assert solve_analogies(vectors, iter(triples)) == ["d", None, None, None, None]
    assert solve_doesnt_match(vectors, [["a", "b", "missing"], list("bcda"), ["a", "b", "zero"]]) == [None, "a", None]
    assert solve_doesnt_match(vectors, [list("BCDA")], ignore_case=True) == ["A"]
    assert solve_doesnt_match(vectors, [list("bcda")], cut_off=3) == [None]
    assert solve_analogies(vectors, [("a", "b", "c")], cut_off=3) == [None]
    assert solve_analogies(vectors, []) == solve_doesnt_match(vectors, []) == []


def test_fasttext_builds_missing_terms_from_subwords():
    sentences = drawn([f"word{index}" for index in range(40)], (50, 20), 0)
    vectors = FastText(sentences, vector_size=10, bucket=500, epochs=1, workers=1).wv
    lists = drawn(["word1", "word2", "word3", "words", "sword7"], (30, 4), 0)
    assert solve_doesnt_match(vectors, lists) == [vectors.doesnt_match(terms) for terms in lists]
    triples = [terms[:3] for terms in lists]
    assert solve_analogies(vectors, triples) == most_similar(vectors, triples)


def test_memory_does_not_grow_with_terms_times_words(keyed):
    vectors = keyed(names(120_000), dimensions=4)
    terms = names(1800)
    tracemalloc.start()
    assert None not in solve_analogies(vectors, [terms[start : start + 3] for start in range(0, 1800, 3)])
    assert None not in solve_doesnt_match(vectors, [terms[start : start + 4] for start in range(0, 1800, 4)])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 120e6  # All the cosines would take 864 MB.


def test_malformed_arguments_are_named(keyed):
    vectors = keyed(names(5))
    with pytest.raises(LongficError, match=r"triples\[1\].*3 terms"):
        solve_analogies(vectors, [names(3), names(4)])
    with pytest.raises(LongficError, match=r"term_lists\[0\]"):
        solve_doesnt_match(vectors, names(4))
    with pytest.raises(LongficError, match="cut-off"):
        solve_analogies(vectors, [names(3)], cut_off=0)
