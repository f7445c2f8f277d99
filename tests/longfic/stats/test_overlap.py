import pytest
from hypothesis import given
from hypothesis import strategies as st
from lm_eval.tasks.mlqa.utils import f1_score
from rouge_score.rouge_scorer import RougeScorer

import longfic
from longfic.stats.overlap import rouge_l, token_f1

WORDS = "the a An ferry ferries Ferryman's loses losing boat, boats. 1851 well-made _so_ ? flood".split()
texts = st.lists(st.sampled_from(WORDS), max_size=80).map(" ".join)
ROUGE = RougeScorer(["rougeL"], use_stemmer=True)


@given(texts, st.lists(texts, min_size=1, max_size=3))
def test_rouge_l_is_rouge_scores(answer, references):
    assert rouge_l(answer, references) == pytest.approx(ROUGE.score_multi(references, answer)["rougeL"].fmeasure)


@given(texts, st.lists(texts.map("flood {}".format), min_size=1, max_size=3))
def test_f1_is_squads(answer, references):
    assert token_f1(answer, references) == pytest.approx(max(f1_score(answer, each, "en") for each in references))


def test_rouge_l_on_long_human_answers(mirror):
    rows = [row["answers"] for row in longfic.load("longspan_qa", "squality", split="test")]
    plain = [answers for answers in rows if not any(c.isalnum() and not c.isascii() for c in "".join(answers))][:10]
    assert len(plain) == 10
    for first, *others in plain:
        assert rouge_l(first, others) == pytest.approx(ROUGE.score_multi(others, first)["rougeL"].fmeasure)


@pytest.mark.parametrize("score", [rouge_l, token_f1])
def test_other_scripts_are_words_too(score):
    assert score("船夫丢了船。", ["船夫卖了船"]) == pytest.approx(0.8)
    assert score("Паромщик уплыл", ["паромщик остался"]) == 0.5
    assert score("", [""]) == 0
