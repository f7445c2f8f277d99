"""A model's layers by faster CPU kernels. Results differ from stock torch's by float32 rounding alone.

Torch multiplies float32 matrices with MKL, which is half as fast as oneDNN on an AMD processor with AVX-512. On
Intel's, MKL is the faster.
"""

from functools import cache
from typing import Any

import torch
from torch import Tensor
from transformers.activations import NewGELUActivation
from transformers.pytorch_utils import Conv1D

FEWEST_WEIGHTS = 2**16  # Below this, handing tensors to oneDNN costs more than it saves.


def use_fast_layers(model: Any) -> None:
    for module in model.modules():
        if hasattr(module, "_hf_hook"):  # Accelerate's own `forward` brings its weights or inputs to their device.
            continue
        if type(module) is NewGELUActivation and model.dtype == torch.float32:  # GPT-2's, in eight operations.
            module.forward = torch.nn.GELU("tanh").forward
        elif type(module) in (torch.nn.Linear, Conv1D) and _is_worth_onednn(module.weight):
            module.forward = _Product(module)


def suits_onednn(tensor: Tensor, *, widened: bool = False) -> bool:
    """With `widened`, a tensor of half precision counts too, since it will be turned into float32."""
    dtypes = (torch.float32, torch.bfloat16, torch.float16) if widened else (torch.float32,)
    return tensor.device.type == "cpu" and tensor.dtype in dtypes and _slow_under_mkl()


def onednn_product(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """What `torch.nn.functional.linear` gives."""
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")


def _is_worth_onednn(weight: Tensor) -> bool:
    return suits_onednn(weight) and weight.numel() >= FEWEST_WEIGHTS


@cache
def _slow_under_mkl() -> bool:
    wide = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"
    return wide and "AMD" in torch.cpu.get_capabilities().get("cpu_name", "")


class _Product:
    def __init__(self, module: Any) -> None:
        self._weight, self._bias = module.weight.data, None if module.bias is None else module.bias.data
        if type(module) is Conv1D:  # Stores its weights transposed.
            self._weight = self._weight.T.contiguous()
            module.weight.data = self._weight.T

    def __call__(self, inputs: Tensor) -> Tensor:
        if not inputs.numel():  # The head, in a pass that needs no logits.
            return torch.nn.functional.linear(inputs, self._weight, self._bias)
        return onednn_product(inputs, self._weight, self._bias)
