"""Score a model with lm-eval on the story's first 300 tokens, through the back end that reads them once."""

import lm_eval
from lm_eval.tasks import TaskManager
from lm_eval.utils import make_table

import longfic.harness

model = {"pretrained": "distilbert/distilgpt2"}
settings = {"books": "sample", "split": "level_1", "context": "head:300"}
tasks = TaskManager(include_path=longfic.tasks_path("gandalf"), include_defaults=False, metadata=model | settings)
print(make_table(lm_eval.simple_evaluate("longfic", model, ["gandalf_desc2name"], task_manager=tasks)))
