"""What a user does with the stock libraries, in a process that can import nothing of ours. Prints what came of it."""

import doctest
import json
import sys
from pathlib import Path

BENCHMARKS = ["gandalf", "dialstory", "longspan_qa", "dh_relations"]
sys.modules.update(dict.fromkeys(["longfic", *BENCHMARKS]))


def main(metrics):
    import datasets
    import evaluate
    import lm_eval
    from huggingface_hub import hf_hub_download, snapshot_download
    from lm_eval.tasks import TaskManager

    datasets.config.USE_PARQUET_EXPORT = False  # That is another host.
    arguments = {"path": "org/gandalf", "name": "Desc2Name-Rep", "split": "level_3"}
    found = {
        "rows": datasets.load_dataset(**arguments).to_list(),
        "streamed": list(datasets.load_dataset(**arguments, streaming=True)),
        "examples": {},
        "tasks": {},
    }
    for name in metrics:
        card = Path(hf_hub_download(f"org/{name}", "README.md", repo_type="space")).read_text("utf-8")
        examples = doctest.DocTestParser().get_doctest(card.replace("```", "\n"), {}, name, name, 0)
        found["examples"][name] = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples)
    found["kappa"] = evaluate.load("org/kappa", revision=sys.argv[1]).compute(predictions=[0, 1], references=[0, 1])[
        "kappa"
    ]
    for name in BENCHMARKS:
        tasks = Path(snapshot_download(f"org/{name}", repo_type="dataset", local_dir=name)) / "tasks"
        metadata = {"limit": 4} | ({"context": "retrieve:100", "books": "sample"} if name == "gandalf" else {})
        manager = TaskManager(include_path=str(tasks), include_defaults=False, metadata=metadata)
        names = [path.stem for path in tasks.glob("*.yaml") if not path.read_text("utf-8").startswith("group:")]
        found["tasks"][name] = lm_eval.simple_evaluate("dummy", tasks=names, task_manager=manager, bootstrap_iters=0)[
            "results"
        ]
    Path("found.json").write_text(json.dumps(found))


main(sys.argv[2:])
