"""Against the values that others published for public data."""

import json

import numpy as np
import pandas as pd
import pytest

from longfic.files.sources import Source, fetch
from longfic.stats.agreement import cohen_kappa, rater_agreement
from longfic.stats.bradley_terry import bradley_terry

pytestmark = pytest.mark.usefixtures("mirror")

EVALICA = "dustalov/evalica/2ebe79e3a191875aa0c4cc295c7f1c192e24214b"
LLMBAR = "princeton-nlp/LLMBar/900616bff90b6c6c8e1681f7d079250637c55992/Dataset/LLMBar/Natural/evaluators"
VOTES = Source(
    "dustalov/llmfao/9e224e94a40129fd6e1e1529b962307e84af40da/crowd-comparisons.csv",
    "106564a4bf06f047a4662979384313c22d9b4ca901e780f9e8419f8e5581adb1",
)
GOLDEN = Source(f"{EVALICA}/llmfao-golden.csv", "e860654541c6e8aac859ba513f7f3458e1ac9f326a2f6895960688bb2d171145")
CODINGS = Source(f"{EVALICA}/codings.csv", "d7dd6590768f396d7e888f34ad041a55c94251eda0e0a28dc5a3bce02a653c23")
JUDGES = {
    "GPT-4": "4e3f72a6490e2cbac3243c0a144105a1b1c34baec2a82964bf181e9bbf8d5b4b",
    "ChatGPT": "94062f9b5c4b4be7fc74ce8d23315b53b97c97bdcbe613be089a0ffa188e686c",
    "PaLM2": "aa2b70fa90dbcec25a134c2fb80cbe0d89ee2cd361fadaa45eddee14d12cb4ae",
}


def both_orders(judge):
    rows = json.loads(fetch(Source(f"{LLMBAR}/{judge}/Vanilla/result.json", JUDGES[judge])).read_bytes())
    return ([row["results"][0][f"swap = {swap}"]["winner"] for row in rows] for swap in (False, True))


def test_llmfao():
    votes = pd.read_csv(fetch(VOTES))
    golden = pd.read_csv(fetch(GOLDEN)).query("algorithm == 'bradley_terry'").set_index("item").score
    result = bradley_terry(votes.left, votes.right, votes.winner, votes.prompt)
    assert (result.n, len(result.ranking), result.ci_groups, result.warnings) == (8931, 59, 13, [])
    assert [row.system for row in result.ranking] == list(golden.sort_values(ascending=False).index)
    assert {row.system: row.strength for row in result.ranking} == pytest.approx(golden.to_dict(), rel=1e-7)


def test_llmfao_intervals_are_wider_by_prompt(monkeypatch):
    votes = pd.read_csv(fetch(VOTES))

    def width(groups):
        ranking = bradley_terry(votes.left, votes.right, votes.winner, groups).ranking
        return np.median([row.ci_high - row.ci_low for row in ranking])

    by_row = width(None)
    assert width(votes.prompt) / by_row == pytest.approx(2.1, abs=0.1)
    # Plain percentiles, with no allowance for there being only 13 prompts.
    monkeypatch.setattr("longfic.stats.bradley_terry.widening", lambda sizes, counts: 1.0)
    assert width(votes.prompt) / by_row == pytest.approx(1.6, abs=0.1)


@pytest.mark.parametrize(("level", "alpha"), [("nominal", 0.743421), ("ordinal", 0.815388), ("interval", 0.849107)])
def test_krippendorffs_codings(level, alpha):
    items = pd.read_csv(fetch(CODINGS), header=None).T
    assert rater_agreement(items, level=level).alpha == pytest.approx(alpha, abs=1e-6)


@pytest.mark.parametrize(("judge", "kappa"), [("GPT-4", 0.897709), ("ChatGPT", 0.428684)])
def test_llmbar_between_orders(judge, kappa):
    assert cohen_kappa(*both_orders(judge)).kappa == pytest.approx(kappa, abs=1e-6)


def test_llmbar_verdicts_that_are_missing_do_not_agree():
    result = cohen_kappa(*both_orders("PaLM2"))
    assert (result.n, result.n_skipped, result.agreement) == (98, 2, pytest.approx(78 / 98))
