"""`rank` on published verdicts, against what others computed from them."""

import json

import choix
import pandas as pd
import pytest

from longfic.files.sources import Source, fetch
from longspan_qa.sets.sources import sources
from tests.longfic.stats.test_published_values import GOLDEN, JUDGES, LLMBAR

pytestmark = pytest.mark.usefixtures("mirror")


def test_squalitys_human_ratings(verb):
    ranking = verb("rank", "squality", "--json").json()
    means = {each["system"]: round(each["mean"], 1) for each in ranking["ratings"]}
    assert means == {"bart": 18.1, "bart-dpr": 27.9, "human": 91.3}
    human, dpr, bart = ranking["ranking"]
    assert (human["system"], dpr["system"], bart["system"]) == ("human", "bart-dpr", "bart")
    assert (human["wins"], human["ties"] + human["losses"], ranking["ci_groups"]) == (592, 8, 100)
    assert human["ci_low"] > dpr["ci_high"] and ranking["judges"][0]["position"] is None

    names, halves = ["human", "bart-dpr", "bart"], []
    for story in map(json.loads, fetch(sources("squality_ratings")["all-responses.jsonl"]).read_bytes().splitlines()):
        for answers in story["questions"].values():
            by = [{each["worker_id"]: each["overall-rating"] for each in answers[name]["reviews"]} for name in names]
            for worker, i, j in ((worker, i, j) for worker in by[0] for i in range(3) for j in range(3) if i != j):
                halves += [(i, j)] * ((by[i][worker] > by[j][worker]) + (by[i][worker] >= by[j][worker]))
    assert [each["score"] for each in ranking["ranking"]] == pytest.approx(choix.ilsr_pairwise(3, halves), abs=1e-6)


def test_llmfao(verb):
    ranking = verb("rank", "llmfao", "--rounds", 0, "--json").json()
    golden = pd.read_csv(fetch(GOLDEN)).query("algorithm == 'bradley_terry'").set_index("item").score
    assert [each["system"] for each in ranking["ranking"]] == list(golden.sort_values(ascending=False).index)
    assert {each["system"]: each["strength"] for each in ranking["ranking"]} == pytest.approx(dict(golden), rel=1e-7)
    assert (ranking["n"], ranking["ci_groups"], ranking["warnings"]) == (8931, 13, [])


def test_llmbars_judges_in_both_orders(verb, table):
    rows = []
    for judge in ("GPT-4", "ChatGPT"):
        results = json.loads(fetch(Source(f"{LLMBAR}/{judge}/Vanilla/result.json", JUDGES[judge])).read_bytes())
        for number, each in enumerate(results):
            for swap, shown in ((False, "12"), (True, "21")):
                rows.append((judge, number, *shown, each["results"][0][f"swap = {swap}"]["winner"]))
    ranking = verb("rank", table("bar.csv", "judge,question_id,model_a,model_b,winner", rows), "--json").json()
    kappas = {each["judge"]: each["position"]["kappa"] for each in ranking["judges"]}
    assert kappas == pytest.approx({"GPT-4": 0.897709, "ChatGPT": 0.428684}, abs=1e-6)
