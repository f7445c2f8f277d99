import pytest
from hypothesis import given
from hypothesis import strategies as st

from longfic import LongficError, read_book
from longfic.books.book import Span
from longfic.books.passages.context import Excerpts, Policy, read_policy
from longfic.books.passages.retrieval import Bm25Index, TfidfIndex, passages
from longfic.models.tokens import EstimatedTokens

TEXT = read_book("sample").text


def count_words(text):
    return len(text.split())


@pytest.mark.parametrize(
    ("typed", "meant"), [("None", "none"), (" FULL", "full"), ("head:4k", "head:4000"), ("Tail: 1,000", "tail:1000")]
)
def test_policies_as_people_type_them(typed, meant):
    assert str(read_policy(typed)) == meant


@pytest.mark.parametrize("typed", ["", "head", "head:0", "head:-5", "head:1.5", "middle:9", "full:9", "tail:999999999"])
def test_a_wrong_policy_names_the_right_ones(typed):
    with pytest.raises(LongficError, match="retrieve:N"):
        read_policy(typed)


@given(st.integers(1, 7000))
def test_head_and_tail_are_exactly_the_first_and_last_words(budget):
    for kind, expected in (("head", TEXT.split()[:budget]), ("tail", TEXT.split()[-budget:])):
        excerpts = Excerpts(TEXT, Policy(kind, budget), count_words)
        assert excerpts.text(excerpts.find()).split() == expected


@given(
    st.sampled_from(["head", "tail", "retrieve", "bm25", "evidence"]),
    st.integers(1, 60),
    st.text("ab 字。\n", min_size=1, max_size=400),
    st.integers(0, 399),
)
def test_any_excerpt_is_within_budget_and_in_book_order(kind, budget, text, start):
    count = EstimatedTokens().count
    excerpts = Excerpts(text, Policy(kind, budget), count)
    excerpt = excerpts.find("ab 字", [Span(start % len(text), len(text))])
    assert excerpt.tokens == count(excerpts.text(excerpt)) <= budget
    ends = [offset for span in excerpt.spans for offset in span]
    assert ends == sorted(set(ends)) and all(0 <= offset <= len(text) for offset in ends)


def test_finding_the_head_takes_a_few_counts():
    calls = []
    Excerpts(TEXT, Policy("head", 3000), lambda text: calls.append(text) or count_words(text)).find()
    assert len(calls) <= 10


@pytest.mark.parametrize("kind", ["retrieve", "bm25"])
def test_retrieval_finds_the_passage_and_fills_the_budget(kind):
    excerpts = Excerpts(TEXT, Policy(kind, 600), count_words)
    excerpt = excerpts.find("Who was left a walnut piano?")
    assert "walnut piano" in excerpts.text(excerpt)
    assert 430 < excerpt.tokens <= 600


def test_evidence_is_kept_and_the_text_around_it_fills_the_budget():
    evidence = [Span(0, 300), Span(20_000, 20_400)]
    excerpts = Excerpts(TEXT, Policy("evidence", 1000), count_words)
    excerpt = excerpts.find("", evidence)
    assert excerpt.covers(evidence) and not excerpt.evidence_cut
    assert 995 <= excerpt.tokens <= 1000
    assert len(excerpt.spans) == 2


def test_evidence_that_does_not_fit_is_flagged():
    excerpts = Excerpts(TEXT, Policy("evidence", 20), count_words)
    seen = excerpts.seen(excerpts.find("", [Span(1000, 2000)]), [Span(1000, 2000)])
    assert (seen["evidence"], seen["evidence_cut"]) == (False, True)
    assert 15 <= seen["tokens"] <= 20


@given(st.text("ab. \n字", max_size=3000))
def test_passages_lose_nothing(text):
    spans = passages(text * 8)
    assert all(end - start <= 800 for start, end in spans)
    assert "".join("".join((text * 8)[start:end].split()) for start, end in spans) == "".join(text.split()) * 8


@pytest.mark.parametrize("index", [TfidfIndex, Bm25Index])
def test_italics_and_chinese_are_searched(index):
    found = index(["a _secret_ door", "他在花園裡", "nothing here"])
    assert [found.scores(query).argmax() for query in ("secret", "花園")] == [0, 1]
    assert not found.scores("absent").any()
