"""A trained speaker model's folder, and the system that scores it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from longfic.errors import LongficError, missing_extra
from longfic.files.digests import digest, file_digest
from longfic.runs.systems import NO_CONTEXT, Item, Outcome, System, as_outcomes

FORMAT = 1
# What the folder holds beside the encoder's config and tokenizer. The description is written last.
DESCRIPTION, WEIGHTS = "speaker_model.json", "model.safetensors"


def saved_folder(spec: str) -> Path | None:
    """The folder that a model spec names, with or without `hf:`, if a speaker model is saved there."""
    try:
        folder = Path(spec.removeprefix("hf:")).expanduser()
        return folder.resolve() if (folder / DESCRIPTION).is_file() else None
    except (OSError, RuntimeError):  # No path at all: too long, or under an unknown user's home.
        return None


def read_description(path: Path) -> dict[str, Any]:
    try:
        description = json.loads(path.read_text("utf-8"))
        if description["format"] != FORMAT:
            raise LongficError(f"{path} is in format {description['format']}, which needs a newer longfic.")
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise LongficError(f"{path} cannot be read ({error}). Train the model again, in another folder.") from error
    return description


@dataclass(frozen=True)
class SavedSystem(System):
    folder: Path
    config: str
    context = NO_CONTEXT

    def signature(self, items: Sequence[Item]) -> Mapping[str, str]:
        description = read_description(self.folder / DESCRIPTION)
        if description["config"] != self.config:
            raise LongficError(f"The model in {self.folder} is for {description['config']}, not {self.config}.")
        if both := sorted({item.group for item in items} & set(description["books"])):
            raise LongficError(f"The model in {self.folder} was trained on book {both[0]}. Score another split.")
        if not (self.folder / WEIGHTS).is_file():
            raise LongficError(f"{self.folder} lacks {WEIGHTS}. Run `longfic dialstory train` on it again.")
        return {"model": self.folder.name, "revision": self._revision[:8], "prompt": "none"}

    @property
    def _revision(self) -> str:
        return digest([file_digest(self.folder / name) for name in (DESCRIPTION, WEIGHTS)])

    def predict(self, items: Sequence[Item], text: str) -> Iterator[tuple[int, Outcome]]:
        speakers = _loaded(self.folder, self._revision)
        return as_outcomes(speakers(item.row) for item in items)


@lru_cache(maxsize=1)
def _loaded(folder: Path, revision: str) -> Any:
    """A function from a row to its speakers. The revision tells a folder from what it held before."""
    try:
        import torch
        from safetensors import SafetensorError
        from safetensors.torch import load_model
        from transformers import AutoConfig, AutoModel, AutoTokenizer
    except ModuleNotFoundError as error:
        raise missing_extra("hf", "A trained speaker model needs torch and transformers") from error
    from dialstory.learned.inputs import Reader, batch
    from dialstory.learned.model import SpeakerModel
    from dialstory.learned.ranker import rank

    description = read_description(folder / DESCRIPTION)
    try:
        reader = Reader(AutoTokenizer.from_pretrained(folder), description["ranker"])
        encoder = AutoModel.from_config(AutoConfig.from_pretrained(folder))
        model = SpeakerModel(encoder, description["widths"], description["characters"])
        model.in_context = description["in_context"]
        load_model(model, folder / WEIGHTS)
    except (OSError, KeyError, ValueError, RuntimeError, SafetensorError) as error:
        raise LongficError(f"The model in {folder} cannot be loaded: {error}") from error
    device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
    model.to(device).eval()

    @torch.inference_mode()
    def speakers(row: dict[str, Any]) -> list[int]:
        if (story := reader.ask(row)) is None:
            return rank(row, reader.passes)
        return (model(**{key: value.to(device) for key, value in batch([story]).items()})["speakers"][0] - 1).tolist()

    return speakers
