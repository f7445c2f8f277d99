"""Fine-tuning the speaker model with `transformers.Trainer`, for `longfic dialstory train`."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import evaluate

from longfic.errors import LongficError, missing_extra

try:
    import accelerate  # noqa: F401  (Trainer needs it, and would say so only later.)
    import torch
    from safetensors.torch import save_file
    from transformers import (
        AutoModel,
        AutoTokenizer,
        PrinterCallback,
        Trainer,
        TrainerCallback,
        TrainerState,
        TrainingArguments,
    )
except ModuleNotFoundError as error:
    raise missing_extra("hf", "Training needs torch, transformers and accelerate") from error

from dialstory.learned import ranker
from dialstory.learned.batches import Batches
from dialstory.learned.hiding import lessons
from dialstory.learned.inputs import NO_LABEL, Reader, batch, widths
from dialstory.learned.model import SpeakerModel
from dialstory.learned.saved import DESCRIPTION, FORMAT, WEIGHTS, read_description
from dialstory.learned.tables import Tables
from longfic.files.digests import digest
from longfic.files.writing import replacing
from longfic.metric_paths import metric_path
from longfic.progress import note
from longfic.runs.task import Row
from longfic.wording import amount

ENCODERS = {
    "DialSpk": "sentence-transformers/all-MiniLM-L6-v2",
    "DialSpk-zh": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
_BEGUN = "training.json"


class _Stage(NamedTuple):
    name: str  # Its folder under checkpoints/.
    in_context: bool
    batch: int
    rate: float
    evaluations: int


# The new layers first learn from the encoder's word vectors, at a tenth of the cost of running the encoder.
_WORDS = _Stage("words", False, 16, 3e-3, 8)
_ENCODER = _Stage("encoder", True, 8, 2e-4, 2)
_ENCODER_RATE = 1e-4
_DECAY = 0.05


@dataclass(frozen=True)
class Recipe:
    config: str
    encoder: str
    characters: bool = True
    epochs: int = 12
    encoder_stories: int = 320
    seed: int = 0
    bf16: bool = False


def train(out: Path, recipe: Recipe, training: Sequence[Row], validation: Sequence[Row]) -> dict[str, Any]:
    """Train, or go on from the last checkpoint in `out`, and save the best on `validation`. Says which that is."""
    reader = Reader(_tokenizer(recipe.encoder), ranker.shipped(recipe.config))
    encoder = _encoder(recipe.encoder)
    description = {
        "format": FORMAT,
        **asdict(recipe),
        "stories": f"{len(training)}-{digest(training, validation)[:12]}",
        "books": sorted({row["book_id"] for row in training}),
        "ranker": reader.passes,
    }
    _claim(out, description)
    note(f"Reading {amount(len(training), 'training story', 'training stories')}.")
    taught, asked = lessons(training), [story for row in validation if (story := reader.ask(row))]
    if not taught or not asked:
        raise LongficError("No turn is recognised in the training stories, or in those for validation.")
    torch.manual_seed(recipe.seed)
    model = SpeakerModel(encoder, widths(asked[0]), recipe.characters)
    best: dict[str, Any] = {}
    for stage, stories in ((_WORDS, recipe.epochs * len(taught)), (_ENCODER, recipe.encoder_stories)):
        if not stories:
            continue
        batches = Batches(reader, taught, stories, stage.batch, f"{recipe.seed} {stage.name}")
        state = _run(out / "checkpoints" / stage.name, stage, recipe, model, batches, asked)
        if state.best_metric > best.get("validation_dac", -1):
            best = {"in_context": stage.in_context, "step": state.best_global_step, "validation_dac": state.best_metric}
            weights = {name: weight.detach().cpu().clone() for name, weight in model.state_dict().items()}
    reader.tokenizer.save_pretrained(out)
    encoder.config.save_pretrained(out)
    with replacing(out / WEIGHTS) as scratch:
        save_file(weights, scratch)
    _write(out / DESCRIPTION, description | {"widths": widths(asked[0])} | best)
    return best


def _run(
    folder: Path, stage: _Stage, recipe: Recipe, model: SpeakerModel, batches: Batches, asked: Sequence[Tables]
) -> TrainerState:
    """One stage, which leaves the model at its best checkpoint. To Trainer, an example is a whole batch."""
    model.in_context = stage.in_context
    trainer = Trainer(
        model,
        _arguments(folder, recipe, math.ceil(len(batches) / stage.evaluations), len(batches) // 20),
        data_collator=lambda groups: batch([story for group in groups for story in group]),
        train_dataset=batches,
        eval_dataset=[asked[at : at + stage.batch] for at in range(0, len(asked), stage.batch)],
        compute_metrics=partial(_accuracy, evaluate.load(metric_path("speaker_accuracy"))),
        optimizers=(_optimizer(model, stage.rate), None),
        callbacks=[_Notes("the encoder too" if stage.in_context else "the new layers")],
    )
    trainer.remove_callback(PrinterCallback)
    if last := _last_checkpoint(folder):
        note(f"Resuming from {last}.")
    trainer.train(resume_from_checkpoint=last and str(last))
    return trainer.state


def _tokenizer(name: str) -> Any:
    tokenizer = _from_hub(AutoTokenizer, name)
    if not tokenizer.is_fast or None in (tokenizer.cls_token, tokenizer.sep_token):
        raise LongficError(f"{name} has no fast tokenizer with start and end tokens. Name an encoder such as a BERT.")
    return tokenizer


def _from_hub(kind: Any, name: str) -> Any:
    try:
        return kind.from_pretrained(name)
    except (OSError, ValueError) as error:
        raise LongficError(f"The encoder {name} cannot be loaded: {str(error).splitlines()[0]}") from error


def _encoder(name: str) -> Any:
    """Dropout is off and the word vectors are fixed. Both cost a CPU much time, and a short training needs neither."""
    encoder = _from_hub(AutoModel, name).float()
    if encoder.config.is_encoder_decoder:
        raise LongficError(f"{name} has a decoder. Name an encoder such as a BERT.")
    encoder.get_input_embeddings().requires_grad_(False)
    for module in encoder.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
    return encoder


def _optimizer(model: SpeakerModel, rate: float) -> torch.optim.Optimizer:
    new = [weight for name, weight in model.named_parameters() if not name.startswith("encoder.")]
    groups = [{"params": model.encoder.parameters(), "lr": _ENCODER_RATE}, {"params": new, "lr": rate}]
    return torch.optim.AdamW(groups, weight_decay=_DECAY, fused=True)


def _arguments(folder: Path, recipe: Recipe, every: int, warmup: int) -> TrainingArguments:
    return TrainingArguments(
        str(folder),
        num_train_epochs=1,
        per_device_train_batch_size=1,
        per_device_eval_batch_size=1,
        warmup_steps=warmup,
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
    def __init__(self, trained: str) -> None:
        self._trained = trained

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        steps = amount(state.max_steps, "step")
        note(f"Training {self._trained} for {steps} on {args.device}.")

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
