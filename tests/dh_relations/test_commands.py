import json

import datasets
import pytest
from gensim.models import KeyedVectors

import longfic
from dh_relations.kinds import CONFIGS
from longfic import LongficError
from longfic.books.catalog import SAMPLE_DIR

SAMPLE = ("--books", "sample")
ANALOGY, DOESNT_MATCH = ("--config", "classics_analogy", *SAMPLE), ("--config", "classics_doesnt_match", *SAMPLE)


def test_the_baselines_run_offline_on_the_built_in_story(cli):
    runs = {
        (run["config"], run["model"]): run["scores"] for run in cli("run", "dh_relations", *SAMPLE, "--json")["runs"]
    }
    assert {config for config, _ in runs} == {name for name in CONFIGS if name.startswith("classics")}
    assert 0.1 < runs["classics_doesnt_match", "random"]["accuracy"] < 0.4
    assert (
        runs["classics_doesnt_match", "w2v-default"]["coverage"]
        == runs["classics_analogy", "w2v-default"]["coverage"]
        == 1
    )


def test_train_then_score_and_analyse_agree_with_gensim(cli, tmp_path):
    trained = cli("dh_relations", "train", *SAMPLE, "--recipe", "w2v-default,W2V-cbow", "--out", "v", "--json")[
        "trained"
    ]
    assert json.loads((tmp_path / "v/w2v-CBOW.json").read_text()) == trained[1]
    vectors = KeyedVectors.load_word2vec_format(tmp_path / "v/w2v-default.bin", binary=True)
    rows = longfic.load("dh_relations", "classics_doesnt_match", split="test", books="sample")
    expected = sum(vectors.doesnt_match(row["terms"]) == row["answer"] for row in rows) / len(rows)

    from_file = cli("run", "dh_relations", *DOESNT_MATCH, "--model", "vectors:v/w2v-default.bin", "--json")["scores"]
    assert from_file["accuracy"] == expected
    assert cli("run", "dh_relations", *DOESNT_MATCH, "--model", "w2v-default", "--json")["scores"] == from_file
    assert cli("dh_relations", "analyse", "v", *DOESNT_MATCH, "--json")["analyses"][0]["scores"] == from_file
    printed = cli("dh_relations", "analyse", "v", *SAMPLE).stdout
    assert all(part in printed for part in ("w2v-CBOW", "Pugsley-family", "husband-wife", "By level", "Correlation"))


def test_other_epochs_are_trained_and_recorded(cli, tmp_path):
    def train(folder, *flags):
        trained = cli("dh_relations", "train", *SAMPLE, "--recipe", "w2v-CBOW", "--out", folder, *flags, "--json")
        return trained["trained"][0]["recipe"]["epochs"], (tmp_path / folder / "w2v-CBOW.bin").read_bytes()

    default, five, one = train("default"), train("five", "--epochs", 5), train("one", "--epochs", 1)
    assert default == five and one[0] == 1 and one[1] != five[1]


def test_case_and_cut_off_change_the_score_and_the_signature(cli, keyed, tmp_path):
    """A first name is its family's axis, and the surname that axis plus a shared one."""
    families = {"vellacott": "doreen aubrey", "pugsley": "nesta osbert lavinia", "incledon": "rollo marjorie"}
    words, matrix = [], []
    for place, (surname, members) in enumerate(families.items()):
        for word in (surname, *members.split()):
            words.append(word)
            matrix.append([*(axis == place for axis in range(3)), word == surname])
    keyed(words, matrix).save_word2vec_format(tmp_path / "lower.txt", write_header=False)

    def run(*options):
        flags = [part for option in options for part in ("--model-option", option)]
        return cli("run", "dh_relations", *ANALOGY, "--model", "vectors:lower.txt", *flags, "--json")

    assert "ignore_case=true" in cli("run", "dh_relations", *ANALOGY, "--model", "vectors:lower.txt").stderr
    kept, ignored, cut = run(), run("ignore_case=true"), run("ignore_case=true", "cut_off=7")
    assert [each["scores"]["n_answerable"] for each in (kept, ignored, cut)] == [0, 34, 12]
    assert ignored["scores"]["accuracy"] >= 32 / 38 and cut["scores"]["accuracy_answerable"] == 1
    assert "case:kept|cut_off:none" in kept["signature"] and "case:ignored|cut_off:7" in cut["signature"]


def test_a_pickle_is_opened_only_when_asked(cli, keyed, tmp_path):
    keyed(["Doreen"]).save(str(tmp_path / "v.kv"))
    command = ("run", "dh_relations", *ANALOGY, "--model", "vectors:v.kv", "--json")
    with pytest.raises(LongficError, match="can run any code"):
        cli(*command)
    assert cli(*command, "--model-option", "allow_pickle=true")["scores"]["coverage"] == 0


def test_own_predictions(cli, tmp_path):
    rows = longfic.load("dh_relations", "classics_analogy_ngram", split="test", books="sample").to_list()
    typed = ["", "wrong", *(row["answer"].lower().replace("_", ". ") for row in rows[2:])]
    lines = [f"{row['id']};{answer}" for row, answer in zip(rows, typed, strict=True)]
    (tmp_path / "mine.csv").write_text("\n".join(["id;prediction", *lines]))
    scores = cli(
        "score", "mine.csv", "--benchmark", "dh_relations", "--config", "classics_analogy_ngram", *SAMPLE, "--json"
    )
    assert (scores["scores"]["accuracy"], scores["scores"]["coverage"]) == (28 / 30, 29 / 30)


def test_questions_and_counts_of_a_definition_file(cli, tmp_path):
    (tmp_path / "mine.txt").write_text(": job\nKotecha doctor\nDallyn vicar\n")
    assert cli("dh_relations", "questions", "mine.txt").stdout.splitlines() == [
        ": job",
        "Kotecha doctor Dallyn vicar",
        "Dallyn vicar Kotecha doctor",
    ]
    counted = cli("dh_relations", "count", "mine.txt", SAMPLE_DIR / "relations.txt", *SAMPLE)
    assert "vicar\t8\n" in counted.stdout and "Kotecha" in counted.stderr and "vicar" not in counted.stderr


def test_definitions_without_books_say_what_a_baseline_lacks(cli):
    definitions = f"definitions={SAMPLE_DIR / 'relations.txt'}"
    with pytest.raises(LongficError, match="Name it with `books=`"):
        cli("run", "dh_relations", "--config", "classics_analogy", "--option", definitions)


def test_the_corpus_of_a_definition_file_is_not_said_to_lack_rows(cli):
    definitions = f"definitions={SAMPLE_DIR / 'relations.txt'}"
    result = cli("run", "dh_relations", *DOESNT_MATCH, "--option", definitions, "--model", "frequency")
    assert "rows:100-" in result.stdout and "no rows" not in result.stderr


def test_comparisons_resample_what_the_interval_does(cli):
    runs = cli("run", "dh_relations", *ANALOGY, "--json")["runs"]
    compared = cli("compare", *(run["predictions"] for run in runs), "--json")
    assert (
        f'"ci_groups": {runs[0]["scores"]["ci_groups"]},' in json.dumps(compared)
        and runs[0]["scores"]["ci_groups"] == 6
    )


def test_the_export_loads(cli, tmp_path):
    cli("build", "dh_relations", *SAMPLE, "--out", "data")
    rows = datasets.load_dataset(str(tmp_path / "data"), "classics_doesnt_match", split="level_1")
    assert (
        rows.to_list()
        == longfic.load("dh_relations", "classics_doesnt_match", split="level_1", books="sample").to_list()
    )


def test_the_originals_have_baselines_but_no_text(cli, mirror):
    runs = cli("run", "dh_relations", "--config", "hp_doesnt_match_ngram,hp_analogy_ngram", "--json")["runs"]
    assert [run["model"] for run in runs] == ["random", "frequency", "random"]
    assert runs[0]["scores"]["accuracy"] == pytest.approx(0.25, abs=0.03)
    with pytest.raises(LongficError, match="in copyright"):
        cli("run", "dh_relations", "--config", "hp_analogy", "--model", "GloVe")


def test_one_term_in_lower_case_is_singular(cli, tmp_path):
    (tmp_path / "mine.txt").write_text(": s\nDoreen Marjorie\nWilfred Pugsley\n")
    (tmp_path / "lower.txt").write_text("doreen 1 2\nMarjorie 2 1\nWilfred 1 1\nPugsley 0 1\n")
    flags = ("--option", "definitions=mine.txt", "--model", "vectors:lower.txt")
    assert "has 1 term in lower case" in cli("run", "dh_relations", *ANALOGY, *flags).stderr
