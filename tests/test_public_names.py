"""Every name, command and flag that 7216fc2 offered its users is still there. New ones may join them."""

import inspect
import runpy
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import pytest
import typer

import longfic
from longfic.cli.app import build_app

# The parameters that can be given by place, in order; then, after the star, those given by name.
FUNCTIONS = {
    "longfic:load": "benchmark config * split books with_text",
    "longfic:read_book": "book *",
    "longfic:metric_path": "name *",
    "longfic:tasks_path": "benchmark *",
    "longfic.books.characters:find_characters": "book cast *",
    "longfic.books.characters:find_entities": "book cast *",
    "longfic.models.local:LocalModel": "name * revision dtype device chat thinking_tokens",
    "longfic.models.local:LocalModel.score": "self requests *",
    "longfic.models.local:LocalModel.generate": "self requests *",
    "longfic.models.protocols:ChoiceRequest": "context question choices *",
    "longfic.models.protocols:GenerationRequest": "context question max_tokens *",
    "longfic.registry:Benchmark": "* name summary folder builder",
    "longfic.stats.accuracy:level_accuracy": "predictions references levels groups * rounds seed",
    "longfic.stats.agreement:cohen_kappa": "predictions references groups * weights labels rounds seed",
    "longfic.stats.agreement:rater_agreement": "ratings groups * level labels rounds seed",
    "longfic.stats.bradley_terry:bradley_terry": "system_a system_b verdict groups * rounds seed",
    "longfic.stats.dialogue:dialogue_generation": "predictions references groups * rounds seed",
    "longfic.stats.paired:paired_difference": "scores_a scores_b groups * rounds seed",
    "longfic.stats.speakers:speaker_accuracy": "predictions references types groups * rounds seed",
    "dh_relations:solve_analogies": "vectors triples * ignore_case cut_off",
    "dh_relations:solve_doesnt_match": "vectors term_lists * ignore_case cut_off",
}

MODEL = (
    "--model --revision --dtype --device --chat --no-chat --thinking-tokens "
    "--base-url --concurrency --timeout --window --tokenizer"
)
WORKERS = "--jobs --cluster"
ROWS = "--config --books --split --limit --option"
COMMANDS = {
    "run": f"{MODEL} {WORKERS} {ROWS} --context --seed --answer-by --model-option --out --dry-run --json",
    "score": f"{ROWS} --benchmark --seed --json",
    "compare": "--json",
    "report": "--out --csv --max-errors",
    "build": f"{WORKERS} --out --config --books --seed --option",
    "concordance": "--width --most",
    "list": "--json",
    "harness": "",
    "cast": f"{MODEL} --characters --out",
    "gandalf check": "--show --jobs",
    "gandalf survivors": "--books --seed --json",
    "gandalf audit": "--out --books --size --seed",
    "gandalf audited": "",
    "gandalf leakage": f"{MODEL} {WORKERS} --context --config --books --limit --seed --answer-by --out --json",
    "dialstory turns": "--confidence",
    "dialstory sheet": f"{ROWS} --seed",
    "dialstory agree": "--again --out --json",
    "longspan_qa check": "--show",
    "longspan_qa generate": f"{MODEL} --books --context --entities --answer-by --out --dry-run --json",
    "longspan_qa answer": f"{MODEL} {WORKERS} {ROWS} --context --questions --out --dry-run --json",
    "longspan_qa judge": (
        f"{MODEL} --context --reference --no-reference --support --no-support --config --limit --answer-by --out "
        "--dry-run --json"
    ),
    "longspan_qa sheet": "--out --reference --no-reference --config --limit --seed",
    "longspan_qa rank": "--by --key --rounds --seed --title --out --json",
    "dh_relations train": "--out --books --recipe --ngram --epochs --seed --threads --json",
    "dh_relations analyse": "--config --books --option --ignore-case --cut-off --allow-pickle --json",
    "dh_relations questions": "--seed",
    "dh_relations count": "--books --ngram",
}

GANDALF = ["Name2Desc", "Desc2Name", "Name2Desc-Rep", "Desc2Name-Rep"]
QUESTION_SETS = ["novels", "squality", "fairytaleqa", "nocha", "narrativeqa"]
RELATIONS = [
    f"{series}_{task}{phrases}"
    for series in ("asoif", "hp", "classics")
    for task in ("analogy", "doesnt_match")
    for phrases in ("", "_ngram")
]
CONFIGS = {
    "gandalf": [*GANDALF, "books", "books-Rep"],
    "dialstory": ["DialGen", "DialSpk", "DialGen-zh", "DialSpk-zh"],
    "longspan_qa": [*QUESTION_SETS, *(f"{name}_texts" for name in QUESTION_SETS)],
    "dh_relations": RELATIONS,
}
STORIES = "min_tokens max_tokens min_turns min_dialogue max_dialogue min_characters"
# A config's baselines, and its options.
CHOICES = {
    "gandalf Desc2Name-Rep": (
        "random tfidf position longest shortest most-overlap least-overlap gender-cue",
        "gender names negate",
    ),
    "dialstory DialSpk": ("random most-mentioned nearest-mention ranker", f"{STORIES} asked_turns"),
    "dialstory DialGen": ("retrieval", f"{STORIES} mask_share keep_first keep_last"),
    "longspan_qa novels": ("extractive random reference", "questions"),
    "longspan_qa nocha": ("random always-true", ""),
    "longspan_qa narrativeqa": ("extractive random reference", "splits"),
    "dh_relations classics_doesnt_match": (
        "random frequency w2v-default w2v-ww12-300-ns w2v-CBOW fastText GloVe LexVec",
        "drop_faulty definitions",
    ),
}


@pytest.mark.parametrize(
    ("package", "names"),
    [
        ("longfic", "LongficError load metric_path read_book tasks_path"),
        ("dh_relations", "solve_analogies solve_doesnt_match"),
    ],
)
def test_packages_export_their_names(package, names):
    module = import_module(package)
    assert set(names.split()) <= {name for name in module.__all__ if hasattr(module, name)}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions_take_their_arguments(name):
    if "LocalModel" in name:
        pytest.importorskip("transformers")
    by_place, by_name = map(str.split, FUNCTIONS[name].split("*"))
    parameters = inspect.signature(resolve_name(name)).parameters
    positional = [each.name for each in parameters.values() if each.kind is each.POSITIONAL_OR_KEYWORD]
    assert positional[: len(by_place)] == by_place
    assert set(by_name) <= set(parameters)


def test_results_have_their_attributes():
    book = longfic.read_book("sample")
    results = [
        (book, "title author language text paragraphs chapters"),
        (book.chapters[0], "start end"),
        (resolve_name("longfic.books.characters:find_characters")(book)[0], "name aliases gender mentions"),
        (
            resolve_name("longfic.stats.paired:paired_difference")([1, 0, 1], [0, 0, 1]),
            "difference ci_low ci_high detectable significant",
        ),
    ]
    assert [name for result, names in results for name in names.split() if not hasattr(result, name)] == []


def test_a_local_model_describes_itself():
    pytest.importorskip("transformers")
    model = resolve_name("longfic.models.local:LocalModel")
    assert [name for name in ("identity", "window", "tokenizer") if not hasattr(model, name)] == []


def test_importing_the_harness_registers_its_model():
    registry = pytest.importorskip("lm_eval.api.registry")
    import_module("longfic.harness")
    arguments = "pretrained device dtype revision max_length add_bos_token prefix_token_id enable_thinking"
    assert set(arguments.split()) <= set(inspect.signature(registry.get_model("longfic")).parameters)


@pytest.mark.parametrize(
    "name", ["level_accuracy", "bradley_terry", "kappa", "speaker_accuracy", "dialogue_generation"]
)
def test_metrics_have_their_scripts(name):
    path = Path(longfic.metric_path(name))
    assert (path if path.suffix == ".py" else path / f"{name}.py").is_file()


@pytest.fixture(scope="module")
def root_command():
    return typer.main.get_command(build_app())


@pytest.mark.parametrize("words", COMMANDS)
def test_commands_take_their_flags(root_command, words):
    command = root_command
    for word in words.split():
        command = command.commands[word]
    flags = {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}
    assert set(COMMANDS[words].split()) <= flags


def test_upload_takes_its_flags(monkeypatch, capsys):
    script = Path(__file__).parents[1] / "upload.py"
    monkeypatch.setattr("sys.argv", ["upload.py", "--help"])
    with pytest.raises(SystemExit):
        runpy.run_path(str(script), run_name="__main__")
    shown = capsys.readouterr().out
    flags = "--namespace --only --private --include-unlicensed --books --dry-run --jobs".split()
    assert [flag for flag in flags if flag not in shown] == []


def test_configs_have_their_baselines_and_options(longfic_command):
    tables = longfic_command("list", "--json").json()
    listed = {f"{benchmark} {row['config']}": row for benchmark in CONFIGS for row in tables[benchmark]}
    assert {f"{benchmark} {config}" for benchmark, configs in CONFIGS.items() for config in configs} <= set(listed)
    for config, (baselines, options) in CHOICES.items():
        assert set(baselines.split()) <= set(listed[config]["baselines"]), config
        assert set(options.split()) <= set(listed[config]["options"]), config


def test_lm_eval_tasks_keep_their_names(longfic_command):
    asked = {**CONFIGS, "gandalf": GANDALF, "longspan_qa": QUESTION_SETS}
    tasks = {f"{name}_{config}".lower().replace("-", "_") for name, configs in asked.items() for config in configs}
    with_choices = ("gandalf", "dialspk", "nocha", "doesnt_match")
    tasks |= {f"{task}_letter" for task in tasks if any(word in task for word in with_choices)}
    assert tasks <= {row["task"] for row in longfic_command("list", "tasks", "--json").json()["tasks"]}
