"""A transformers model that the caller has in memory, in the place of a checkpoint."""

import copy
import hashlib
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import extract_model_from_parallel
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from longfic.errors import LongficError
from longfic.models.local.checkpoint import Checkpoint


class InMemory(Checkpoint):
    """The engine gets a copy of the modules that shares their tensors, so the caller's model is never touched."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        model = extract_model_from_parallel(model, keep_torch_compile=False)
        if hasattr(model, "get_base_model"):  # PEFT, whose adapters lie inside the base model.
            if model.active_peft_config.is_prompt_learning:
                raise LongficError("A PEFT model with learned prompts cannot be scored. Give a function that calls it.")
            model = model.get_base_model()
        if not (isinstance(model, PreTrainedModel) and model.can_generate()):
            raise LongficError(
                f"A {type(model).__name__} doesn't continue text. Give a transformers model with a language-model "
                "head, a spec such as hf:NAME, or a function."
            )
        source = tokenizer or model.name_or_path
        if isinstance(source, str | Path) and source:
            tokenizer = Checkpoint(str(source).removeprefix("hf:"), None).tokenizer
        if not isinstance(tokenizer, PreTrainedTokenizerBase):
            raise LongficError("Give the model's transformers tokenizer as `tokenizer=`.")
        self.model, self._tokenizer = model, tokenizer
        self.name = Path(model.name_or_path).name or type(model).__name__

    @property
    def revision(self) -> str:
        """A digest of the weights as they are now, and of the config and the tokenizer."""
        described = (self.model.config.to_json_string(), sorted(self._tokenizer.get_vocab().items()))
        digest = hashlib.sha256(repr((described, self._tokenizer.chat_template)).encode())
        for tensor in self.model.state_dict().values():
            if isinstance(tensor, torch.Tensor) and not tensor.is_meta:
                digest.update(tensor.detach().cpu().contiguous().view(-1).view(torch.uint8).numpy())
        return digest.hexdigest()[:40]

    def weights(self, dtype: str, device: torch.device | str) -> Any:
        shared: dict[int, Any] = {id(each): each for each in (*self.model.buffers(), *self.model.parameters())}
        for each in self.model.parameters():
            if type(each) is torch.nn.Parameter:  # The fast kernels may give it another layout.
                shared[id(each)] = torch.nn.Parameter(each.detach(), requires_grad=False)
        return copy.deepcopy(self.model, shared).eval()

    def _load(self, part: str, loader: Any, **options: Any) -> Any:
        return self._tokenizer if part == "tokenizer" else self.model.config
