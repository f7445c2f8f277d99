"""The three general metrics through the real evaluate and transformers."""

import datasets
import evaluate
import numpy as np
import pytest

from longfic.errors import LongficError
from longfic.metric_paths import metric_path
from longfic.stats.accuracy import level_accuracy
from longfic.stats.agreement import cohen_kappa, rater_agreement
from longfic.stats.bradley_terry import bradley_terry

ANSWERS = {"predictions": [0, 1, 2, 2, 1, 0], "references": [0, 1, 2, 0, 1, 1]}
QUESTIONS = {**ANSWERS, "levels": [1, 1, 2, 2, 3, 3], "groups": ["a", "b", "c"] * 2}
VOTES = {"system_a": ["x", "y"] * 30, "system_b": ["y", "x"] * 30, "verdict": ["A", "left", "tie"] * 20}
PAIRS = {"predictions": [None, "a", "b", "b", "a"], "references": ["a", "a", "b", "a", "a"]}
RATINGS = {"ratings": [[None], [1, 1, 2], [2, 2], [3, None, 3]]}
COHEN = {name: value for name, value in cohen_kappa(**PAIRS).to_dict().items() if "alpha" not in name}
CASES = [
    ("level_accuracy", ANSWERS, level_accuracy(**ANSWERS)),
    ("level_accuracy", QUESTIONS, level_accuracy(**QUESTIONS)),
    ("bradley_terry", VOTES, bradley_terry(**VOTES).to_dict()),
    ("kappa", PAIRS, COHEN),
    ("kappa", RATINGS, rater_agreement(**RATINGS).to_dict()),
]


def load(name):
    return evaluate.load(metric_path(name))


def part(columns, rows):
    return {name: column[rows] for name, column in columns.items()}


@pytest.fixture
def stock_accuracy():
    """A metric that keeps its rows in evaluate's own Arrow cache."""

    class Stock(evaluate.Metric):
        def _info(self):
            features = datasets.Features(predictions=datasets.Value("int32"), references=datasets.Value("int32"))
            return evaluate.MetricInfo(description="", citation="", features=features)

        def _compute(self, predictions, references):
            return {"stock": np.mean(np.equal(predictions, references))}

    return Stock(keep_in_memory=True)


@pytest.mark.parametrize(("name", "columns", "expected"), CASES)
@pytest.mark.parametrize("combined", [False, True])
def test_compute_add_batch_and_add_agree(name, columns, expected, combined):
    metric = evaluate.combine([metric_path(name)]) if combined else load(name)
    assert metric.compute(**columns) == expected
    metric.add_batch(**part(columns, slice(2)))
    metric.add_batch(**part(columns, slice(2, 3)))
    assert metric.compute(**part(columns, slice(3, None))) == expected
    singular = {"predictions": "prediction", "references": "reference"}
    for row in zip(*columns.values(), strict=True):
        metric.add(**{singular.get(column, column): value for column, value in zip(columns, row, strict=True)})
    assert metric.compute() == expected


def test_combined_with_a_stock_metric(stock_accuracy):
    both = evaluate.combine([load("level_accuracy"), stock_accuracy])
    assert both.compute(**ANSWERS) == {**level_accuracy(**ANSWERS), "stock": 4 / 6}
    both.add_batch(**QUESTIONS)
    assert both.compute() == {**level_accuracy(**QUESTIONS), "stock": 4 / 6}


def test_combined_metrics_each_take_their_own_inputs():
    both = evaluate.combine([load("level_accuracy"), load("kappa")])
    scores = both.compute(**QUESTIONS, weights="linear")
    assert (scores["accuracy_level_2"], scores["kappa"]) == (0.5, cohen_kappa(**ANSWERS, weights="linear").kappa)
    with pytest.raises(LongficError, match="takes no `wieghts`"):
        both.compute(**QUESTIONS, wieghts="linear")


def test_a_metric_that_failed_in_combine_is_alone_again_afterwards():
    metric = load("level_accuracy")
    with pytest.raises(LongficError, match="differ in length"):
        evaluate.combine([metric, load("kappa")]).compute(predictions=[0], references=[0, 1], weights="linear")
    with pytest.raises(LongficError, match="takes no `weights`"):
        metric.compute(**ANSWERS, weights="linear")


def test_combine_refuses_a_batch_that_lacks_an_earlier_column():
    both = evaluate.combine([load("level_accuracy"), load("kappa")])
    both.add_batch(QUESTIONS["predictions"], QUESTIONS["references"], groups=QUESTIONS["groups"])
    with pytest.raises(LongficError, match="same columns every time"):
        both.add_batch(**ANSWERS)


@pytest.mark.parametrize(
    "inputs",
    [
        {"predictions": [0, 1, -100], "references": [0, 1, -100]},
        {"predictions": [0, 1, 0], "references": np.array([0.0, 1.0, -100.0]), "weights": "linear"},
        {"ratings": [[0, 1, -100], [1, 1, 0]]},
    ],
)
def test_kappa_refuses_padding(inputs):
    with pytest.raises(LongficError, match="-100 looks like padding"):
        load("kappa").compute(**inputs)


def test_kappa_takes_negative_ratings_on_a_scale():
    kappa = load("kappa")
    assert kappa.compute(predictions=[-2, -2, -1, -1], references=[-2, -1, -1, -1])["kappa"] == 0.5
    pairs = {"predictions": [-100, -100, 0, 0], "references": [-100, 0, 0, 0]}
    assert kappa.compute(**pairs, labels=[-100, 0, 100])["kappa"] == 0.5


def test_two_instances_keep_their_own_rows():
    first, second = load("level_accuracy"), load("level_accuracy")
    first.add(prediction=1, reference=1)
    second.add(prediction=0, reference=1)
    assert (first.compute()["accuracy"], second.compute()["accuracy"]) == (1, 0)


@pytest.mark.parametrize(
    ("predictions", "message"), [([0.9, 1.0], "argmax"), ([0, None], "Use -1"), ([0], "differ in length")]
)
def test_floats_none_and_lengths_are_refused_by_every_route(predictions, message):
    metric = load("level_accuracy")
    for route in (metric, evaluate.combine([metric])):
        with pytest.raises(LongficError, match=message):
            route.compute(predictions=predictions, references=[0, 1])
        with pytest.raises(LongficError, match=message):
            route.add_batch(predictions=predictions, references=[0, 1])
            route.compute()
    assert metric.compute(**ANSWERS) == level_accuracy(**ANSWERS)


def test_misuse_is_named():
    metric, kappa = load("level_accuracy"), load("kappa")
    with pytest.raises(LongficError, match="got no `predictions`"):
        metric.compute()
    with pytest.raises(LongficError, match="takes no `level`"):
        metric.compute(**ANSWERS, level=[1] * 6)
    metric.add_batch(**ANSWERS)
    with pytest.raises(LongficError, match="same columns every time"):
        metric.add_batch(**QUESTIONS)
    with pytest.raises(LongficError, match="`num_process` must be 1"):
        evaluate.load(metric_path("level_accuracy"), num_process=2)
    for inputs, message in [
        ({**PAIRS, "level": "ordinal"}, "set `weights`"),
        ({**RATINGS, "weights": "linear"}, "set `level`"),
        ({"ratings": [[1, 1]] * 6, **ANSWERS}, "not both"),
    ]:
        with pytest.raises(LongficError, match=message):
            kappa.compute(**inputs)


def test_warnings_reach_the_user():
    with pytest.warns(UserWarning, match="Unbeaten.*: x"), pytest.warns(UserWarning, match="Winless.*: y"):
        load("bradley_terry").compute(system_a=["x"], system_b=["y"], verdict=["a"])


@pytest.mark.parametrize("by_batch", [False, True])
def test_in_a_trainer(tmp_path, by_batch):
    transformers = pytest.importorskip("transformers")
    metric, generator = load("level_accuracy"), np.random.RandomState(0)
    levels, books = [1, 2] * 10, list("abcd") * 5
    rows = datasets.Dataset.from_dict(
        {"input_ids": generator.randint(1, 20, (20, 10, 4)), "labels": generator.randint(10, size=20)}
    )

    def compute_metrics(output, compute_result=True):
        start, stop = len(metric), len(metric) + len(output.label_ids)
        metric.add_batch(
            predictions=output.predictions.argmax(-1),
            references=output.label_ids,
            levels=levels[start:stop],
            groups=books[start:stop],
        )
        return metric.compute() if compute_result else None

    transformers.set_seed(0)
    config = transformers.BertConfig(
        vocab_size=20, hidden_size=16, num_hidden_layers=1, num_attention_heads=1, intermediate_size=16
    )
    arguments = transformers.TrainingArguments(
        tmp_path,
        num_train_epochs=2,
        learning_rate=0.01,
        eval_strategy="epoch",
        save_strategy="epoch",
        metric_for_best_model="accuracy_level_2",
        batch_eval_metrics=by_batch,
        use_cpu=True,
        report_to=[],
        disable_tqdm=True,
    )
    model = transformers.BertForMultipleChoice(config)
    trainer = transformers.Trainer(
        model, arguments, train_dataset=rows, eval_dataset=rows, compute_metrics=compute_metrics
    )
    trainer.train()

    logged = [entry for entry in trainer.state.log_history if "eval_accuracy" in entry]
    assert [entry["eval_n"] for entry in logged] == [20, 20]
    assert trainer.state.best_metric == max(entry["eval_accuracy_level_2"] for entry in logged)
    chosen = model.eval()(rows.with_format("torch")[:]["input_ids"]).logits.argmax(-1)
    expected = level_accuracy(chosen, rows["labels"], levels, books)
    assert {name: logged[-1][f"eval_{name}"] for name in expected} == expected
