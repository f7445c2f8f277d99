"""A model on the Hub or in a folder: its revision, config and tokenizer, and, only when asked, its weights."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import EntryNotFoundError
from transformers.modeling_utils import get_state_dict_dtype, load_state_dict
from transformers.models.auto import modeling_auto

from longfic.errors import LongficError
from longfic.progress import note, progress

SPREAD = "auto"  # As a device: accelerate spreads the layers over the GPUs, and what is left over memory and disk.
_DTYPES = ("float32", "bfloat16", "float16", "float64")
# Files that loading reads. Others, such as a trainer's state or results saved there, leave the revision alone.
_MODEL_FILES = (
    "*config.json",
    "*.safetensors",
    "pytorch_model*.bin",
    "*.index.json",
    "*token*",
    "vocab*",
    "merges.txt",
    "*.model",
    "chat_template.*",
)
_WEIGHT_FILES = (
    "model.safetensors",
    "model.safetensors.index.json",
    "pytorch_model.bin",
    "pytorch_model.bin.index.json",
)
_BLOCK_BYTES = 2**24


class Checkpoint:
    def __init__(self, name: str, revision: str | None) -> None:
        folder = Path(name).expanduser()
        self._folder = folder.resolve() if name and folder.is_dir() else None
        self._asked = revision
        # A folder goes by its last name, so that signatures hold no private path; its revision tells it apart.
        self.name = self._folder.name if self._folder else name
        if self._folder is None and (not name or name.startswith((".", "/", "~")) or folder.is_file()):
            raise LongficError(f"{name!r} is not a folder. Give a model's folder, or its Hub name such as org/model.")
        if self._folder and not (self._folder / "config.json").is_file():
            raise LongficError(f"{name} has no config.json. Give a folder written by `save_pretrained`.")
        if self._folder and revision not in (None, "main") and revision != self.revision:
            raise LongficError(
                f"{name} is a folder, which has no revisions but its files' digest, and that is not {revision!r}. "
                "Leave `revision=` out, or give every machine the same files."
            )

    @cached_property
    def revision(self) -> str:
        """The Hub commit, or a digest of a folder's model files."""
        if self._folder:
            return _digest(self._folder)
        try:
            return Path(hf_hub_download(self.name, "config.json", revision=self._asked)).parent.name
        except (OSError, ValueError) as error:
            at = f" at revision {self._asked!r}" if self._asked else ""
            raise LongficError(
                f"Can't get the model {self.name!r}{at}: it is neither a folder nor available from the Hugging Face "
                f"Hub ({_gist(error)}). Check the name and the connection; a gated model needs `hf auth login`."
            ) from error

    @cached_property
    def config(self) -> Any:
        config = self._load("config", transformers.AutoConfig)
        kind = config.model_type
        if config.is_encoder_decoder:
            usable = kind in modeling_auto.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES
        else:
            # BERT and its kin load as causal models, but would see the answer that they are asked to predict.
            masked = kind in modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES and not getattr(config, "is_decoder", 0)
            usable = kind in modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES and not masked
            usable |= _loads_with_vision(config)
        if not usable:
            raise LongficError(f"{self.name} ({kind}) doesn't continue text. Use a causal or seq2seq language model.")
        return config

    @cached_property
    def tokenizer(self) -> Any:
        tokenizer = self._load("tokenizer", transformers.AutoTokenizer)
        # Without its files, transformers makes a tokenizer that has nothing but special tokens.
        if not tokenizer.decode(tokenizer.encode("a"), skip_special_tokens=True).strip():
            raise LongficError(f"{self.name} has no tokenizer. Save one beside the weights with `save_pretrained`.")
        return tokenizer

    @cached_property
    def dtype(self) -> str:
        """The dtype that the config states for the model or its text part, or else that of the weights."""
        stated = self.config.dtype or self.config.get_text_config().dtype
        return str(stated or self._stored_dtype()).removeprefix("torch.")

    def weights(self, dtype: str, device: torch.device | str) -> Any:
        seq2seq = self.config.is_encoder_decoder
        loader = transformers.AutoModelForSeq2SeqLM if seq2seq else transformers.AutoModelForCausalLM
        if not seq2seq and _loads_with_vision(self.config):
            loader = transformers.AutoModelForImageTextToText
        model, report = self._load("weights", loader, dtype=dtype, device_map=device, output_loading_info=True)
        if missing := sorted(report["missing_keys"]):
            raise LongficError(
                f"{self.name} lacks {len(missing)} of its weights, such as {missing[0]}, so its scores would be "
                "random. Use a checkpoint that was saved with its language-model head."
            )
        if device == SPREAD:
            _note_places(self.name, model)
        return model.eval()

    def _stored_dtype(self) -> torch.dtype:
        """As transformers finds it: from the first file of weights, which is downloaded but not loaded."""
        with self._loading("weights"):
            found = next(filter(None, map(self._file, _WEIGHT_FILES)), None)
            if found and found.endswith(".json"):
                found = self._file(min(json.loads(Path(found).read_bytes())["weight_map"].values()))
            if not found:
                raise FileNotFoundError("it has no file of weights")
            return get_state_dict_dtype(load_state_dict(found, map_location="meta"))

    def _file(self, name: str) -> str | None:
        if self._folder:
            return str(self._folder / name) if (self._folder / name).is_file() else None
        try:
            return hf_hub_download(self.name, name, revision=self.revision)
        except EntryNotFoundError:
            return None

    def _load(self, part: str, loader: Any, **options: Any) -> Any:
        source, revision = (str(self._folder), None) if self._folder else (self.name, self.revision)
        with self._loading(part):
            return loader.from_pretrained(source, revision=revision, trust_remote_code=False, **options)

    @contextmanager
    def _loading(self, part: str) -> Iterator[None]:
        try:
            with within_memory():
                yield
        except LongficError:
            raise
        except Exception as error:  # Each file format's library has error classes of its own.
            raise LongficError(
                f"Can't load the {part} of {self.name}: {_gist(error)}. Check that its files are complete, and that "
                "transformers supports it without remote code."
            ) from error


def choose_device(name: str | None) -> torch.device:
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    if name in (None, SPREAD):
        return accelerator or torch.device("cpu")
    available = [SPREAD, "cpu"]
    if accelerator:
        available += [accelerator.type, *(f"{accelerator.type}:{i}" for i in range(torch.accelerator.device_count()))]
    if name not in available:
        raise LongficError(f"The device {name!r} isn't available. This machine has: {', '.join(available)}.")
    return torch.device(name)


def choose_dtype(name: str | None, device: torch.device, checkpoint: Checkpoint) -> str:
    """By default float32 on a CPU, where half precision is slow or coarse, and the checkpoint's own elsewhere."""
    if name is None and device.type == "cpu":
        return "float32"
    if name in (None, "auto"):
        return checkpoint.dtype
    if name not in _DTYPES:
        raise LongficError(f"Unknown dtype {name!r}. Use {', '.join(_DTYPES)} or auto.")
    return name


@contextmanager
def within_memory() -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        # Only CUDA has an error class for this.
        told = any(words in str(error).lower() for words in ("out of memory", "allocate memory"))
        if not (told or isinstance(error, MemoryError | torch.OutOfMemoryError)):
            raise
        raise LongficError(
            "The model ran out of memory. Use a shorter context, the dtype bfloat16, a smaller model, "
            "or the device auto, which spreads it over all GPUs."
        ) from error


def _note_places(name: str, model: Any) -> None:
    places = sorted({f"GPU {at}" if isinstance(at, int) else at for at in getattr(model, "hf_device_map", {}).values()})
    if places:
        slow = " Weights that don't fit are fetched for every pass, which is slow." * bool({"cpu", "disk"} & {*places})
        note(f"{name} lies on: {', '.join(places)}.{slow}")


def _loads_with_vision(config: Any) -> bool:
    """Whether it is a causal model that transformers loads only with its vision encoder, as it does Mistral 3."""
    causal, kind = modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES, config.model_type
    reads_images = kind in modeling_auto.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES
    return reads_images and kind not in causal and config.get_text_config().model_type in causal


def _digest(folder: Path) -> str:
    files = sorted({file for pattern in _MODEL_FILES for file in folder.glob(pattern) if file.is_file()})
    digest = hashlib.sha256()
    with progress(f"Hashing {folder.name}", sum(file.stat().st_size for file in files), unit="B") as advance:
        for file in files:
            digest.update(f"{file.name}\0{file.stat().st_size}\0".encode())
            with file.open("rb") as stream:
                while block := stream.read(_BLOCK_BYTES):
                    digest.update(block)
                    advance(len(block))
    return digest.hexdigest()[:40]


def _gist(error: Exception) -> str:
    lines = str(error).strip().splitlines()
    return lines[0].rstrip(".") if lines else type(error).__name__
