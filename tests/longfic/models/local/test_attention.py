"""Our attention, by each of its kernels, against attention as the textbook writes it."""

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AttentionInterface, AttentionMaskInterface

from longfic.models.local import attention, attention_kernels
from tests.tiny_models import DEVICE

HEADS, WIDTH = 4, 16


def textbook(query, key, value, parents, window, softcap, sinks):
    """`parents` gives each slot's parent. A token sees its ancestors, and itself."""
    visible = torch.zeros((len(parents), len(parents)), dtype=torch.bool)
    for slot in range(len(parents)):
        visible[slot, ancestry(parents, slot)[:window]] = True
    key, value = (each.repeat_interleave(HEADS // key.shape[1], 1) for each in (key, value))
    scores = query @ key.mT / WIDTH**0.5
    if softcap:
        scores = softcap * (scores / softcap).tanh()
    weights = scores.exp() * visible[-query.shape[2] :]
    total = weights.sum(-1, keepdim=True) + (0 if sinks is None else sinks.exp()[:, None, None])
    return (weights / total @ value).transpose(1, 2), visible


def ancestry(parents, slot):
    return [] if slot < 0 else [slot, *ancestry(parents, parents[slot])]


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("kernel", ["onednn", "cpu", "gpu"])
@settings(max_examples=60)
@given(data=st.data())
def test_any_tree_window_cap_and_sink(kernel, dtype, data):
    cached, plain, branched = (data.draw(st.integers(0, most)) for most in (20, 12, 12))
    plain += not branched
    common = data.draw(st.integers(0, cached + plain))
    parents = list(range(-1, cached + plain - 1))
    parents += [data.draw(st.integers(common - 1, len(parents) + n - 1)) for n in range(branched)]
    window, softcap = data.draw(st.none() | st.integers(1, 15)), data.draw(st.sampled_from([None, None, 2.0]))
    torch.manual_seed(0)
    sinks = data.draw(st.sampled_from([None, None, torch.randn(HEADS).to(dtype)]))
    groups = data.draw(st.sampled_from([1, 2, HEADS]))
    query = torch.randn(1, HEADS, plain + branched, WIDTH).to(dtype)
    key, value = torch.randn(2, 1, groups, len(parents), WIDTH).to(dtype)
    exact = [each.double() for each in (query, key, value)]
    expected, _ = textbook(*exact, parents, window, softcap, sinks)
    _, visible = textbook(*exact, parents, None, None, None)
    depths = torch.tensor([len(ancestry(parents, slot)) - 1 - common for slot in range(common, len(parents))])
    branches = attention.Branching(visible[-branched:, common:], depths) if branched else None

    device = DEVICE if kernel == "gpu" else "cpu"
    with pytest.MonkeyPatch.context() as patch, attention.branching(branches):
        patch.setattr("longfic.models.local.kernels._slow_under_mkl", lambda: kernel == "onednn")
        patch.setattr(attention_kernels, "is_cpu", lambda _: kernel != "gpu")
        patch.setattr(attention, "BAND_ROWS", 5)
        for name in ("FEWEST_CELLS", "MASK_CELLS"):
            patch.setattr(attention_kernels, name, 0)
        patch.setattr(attention_kernels, "FEWEST_ROWS", 7)
        for name in ("CPU_TILE", "GPU_TILE"):
            patch.setattr(attention_kernels, name, attention_kernels.Tile(9, 6, 0))
        found, _ = AttentionInterface()[attention.NAME](
            None,
            *(each.to(device) for each in (query, key, value)),
            AttentionMaskInterface()[attention.NAME](local_size=window),
            softcap=softcap,
            s_aux=None if sinks is None else sinks.to(device),
        )
    torch.testing.assert_close(found.double().cpu(), expected, rtol=0, atol=1e-5 if dtype == torch.float32 else 0.05)
