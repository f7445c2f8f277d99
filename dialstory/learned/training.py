"""Fine-tuning the speaker model with `transformers.Trainer`, for `longfic dialstory train`."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import evaluate

from longfic.errors import LongficError, missing_extra

try:
    import accelerate  # noqa: F401  (Trainer needs it, and would say so only later.)
    import torch
    from safetensors.torch import save_model
    from transformers import AutoModel, AutoTokenizer, PrinterCallback, Trainer, TrainerCallback, TrainingArguments
except ModuleNotFoundError as error:
    raise missing_extra("hf", "Training needs torch, transformers and accelerate") from error

from dialstory.learned import ranker
from dialstory.learned.inputs import NO_LABEL, Reader
from dialstory.learned.model import SpeakerModel
from dialstory.learned.saved import DESCRIPTION, FORMAT, WEIGHTS, read_description
from longfic.files.digests import digest
from longfic.files.writing import replacing
from longfic.metric_paths import metric_path
from longfic.progress import note
from longfic.runs.task import Row

ENCODERS = {
    "DialSpk": "sentence-transformers/all-MiniLM-L6-v2",
    "DialSpk-zh": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
_BEGUN = "training.json"
_EVALUATIONS = 4
_BATCH = 8
_ENCODER_RATE, _HEAD_RATE = 5e-5, 1e-3


@dataclass(frozen=True)
class Recipe:
    config: str
    encoder: str
    characters: bool = True
    epochs: int = 1
    seed: int = 0
    bf16: bool = False


def train(out: Path, recipe: Recipe, training: Sequence[Row], validation: Sequence[Row]) -> dict[str, Any]:
    """Train, or go on from the last checkpoint in `out`, and save the best on `validation`. Gives its step and DAC."""
    reader = Reader(_from_hub(AutoTokenizer, recipe.encoder), ranker.shipped(recipe.config))
    if not reader.tokenizer.is_fast or reader.tokenizer.pad_token is None:
        raise LongficError(f"{recipe.encoder} has no fast tokenizer that pads. Name an encoder such as a BERT.")
    torch.manual_seed(recipe.seed)
    model = SpeakerModel(_encoder(recipe.encoder), ranker.feature_count(reader.passes), recipe.characters)
    description = {
        "format": FORMAT,
        **asdict(recipe),
        "stories": f"{len(training)}-{digest(training, validation)[:12]}",
        "books": sorted({row["book_id"] for row in training}),
        "ranker": reader.passes,
    }
    _claim(out, description)
    steps = recipe.epochs * math.ceil(len(training) / _BATCH)
    trainer = Trainer(
        model,
        _arguments(out / "checkpoints", recipe, steps),
        data_collator=reader.batch,
        train_dataset=list(training),
        eval_dataset=list(validation),
        compute_metrics=partial(_accuracy, evaluate.load(metric_path("speaker_accuracy"))),
        optimizers=(_optimizer(model), None),
        callbacks=[_Notes()],
    )
    trainer.remove_callback(PrinterCallback)
    if last := _last_checkpoint(out / "checkpoints"):
        note(f"Resuming from {last}.")
    trainer.train(resume_from_checkpoint=last and str(last))
    best = {"step": trainer.state.best_global_step, "validation_dac": trainer.state.best_metric}
    reader.tokenizer.save_pretrained(out)
    model.encoder.config.save_pretrained(out)
    with replacing(out / WEIGHTS) as scratch:
        save_model(model, str(scratch))
    _write(out / DESCRIPTION, description | best)
    return best


def _from_hub(kind: Any, name: str) -> Any:
    try:
        return kind.from_pretrained(name)
    except (OSError, ValueError) as error:
        raise LongficError(f"The encoder {name} cannot be loaded: {str(error).splitlines()[0]}") from error


def _encoder(name: str) -> Any:
    """Dropout is off and the word vectors are fixed. Both cost a CPU much time, and an epoch or two needs neither."""
    encoder = _from_hub(AutoModel, name).float()
    if encoder.config.is_encoder_decoder:
        raise LongficError(f"{name} has a decoder. Name an encoder such as a BERT.")
    encoder.get_input_embeddings().requires_grad_(False)
    for module in encoder.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
    return encoder


def _optimizer(model: SpeakerModel) -> torch.optim.Optimizer:
    """The new layers learn faster than the pretrained ones."""
    head = [weight for name, weight in model.named_parameters() if not name.startswith("encoder.")]
    groups = [{"params": model.encoder.parameters(), "lr": _ENCODER_RATE}, {"params": head, "lr": _HEAD_RATE}]
    return torch.optim.AdamW(groups)


def _arguments(folder: Path, recipe: Recipe, steps: int) -> TrainingArguments:
    every = math.ceil(steps / _EVALUATIONS)
    return TrainingArguments(
        str(folder),
        num_train_epochs=recipe.epochs,
        per_device_train_batch_size=_BATCH,
        per_device_eval_batch_size=_BATCH,
        warmup_steps=steps // 20,
        eval_strategy="steps",
        eval_steps=every,
        save_steps=every,
        save_total_limit=2,
        load_best_model_at_end=True,
        metric_for_best_model="dac",
        label_names=["labels"],
        remove_unused_columns=False,
        seed=recipe.seed,
        bf16=recipe.bf16,
        use_cpu=not torch.accelerator.is_available(),
        dataloader_pin_memory=False,
        disable_tqdm=True,
        report_to="none",
    )


def _accuracy(metric: Any, outputs: Any) -> dict[str, float]:
    asked = outputs.label_ids != NO_LABEL
    predictions, references = (
        [story[kept].tolist() for story, kept in zip(column, asked, strict=True)]
        for column in (outputs.predictions, outputs.label_ids)
    )
    scores = metric.compute(predictions=predictions, references=references)
    return {"dac": scores["dac"], "sac": scores["sac"]}


class _Notes(TrainerCallback):
    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        note(f"Training for {state.max_steps:,} steps on {args.device}, with a checkpoint every {state.save_steps:,}.")

    def on_evaluate(self, args: Any, state: Any, control: Any, metrics: dict[str, float], **_: Any) -> None:
        note(f"Step {state.global_step:,} of {state.max_steps:,}: validation DAC {100 * metrics['eval_dac']:.1f}")


def _claim(out: Path, description: dict[str, Any]) -> None:
    """Take an empty folder, or one in which the same training was begun."""
    if (out / _BEGUN).is_file():
        begun = read_description(out / _BEGUN)
        if changed := [key for key, value in description.items() if begun.get(key) != value]:
            raise LongficError(f"{out} holds a training that differs in: {', '.join(changed)}. Name another folder.")
    elif out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise LongficError(f"{out} exists, and is neither an empty folder nor an earlier training. Name another.")
    else:
        _write(out / _BEGUN, description)


def _last_checkpoint(folder: Path) -> Path | None:
    """Trainer writes its state last, so a checkpoint without one was cut short."""
    whole = (state.parent for state in folder.glob("checkpoint-*/trainer_state.json"))
    return max(whole, key=lambda checkpoint: int(checkpoint.name.removeprefix("checkpoint-")), default=None)


def _write(path: Path, description: dict[str, Any]) -> None:
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(description, indent=1) + "\n", "utf-8")
