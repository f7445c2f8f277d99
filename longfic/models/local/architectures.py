"""Which way each architecture is run. The tests hold every type listed here to a plain forward pass."""

from typing import Any, Literal

Path = Literal["packed", "batched", "forked", "whole", "seq2seq"]


def _types(names: str) -> frozenset[str]:
    return frozenset(names.split())


# Attention that depends on nothing but the mask and the position ids that it is given, unless the config sets a
# sliding window or ALiBi.
PACKED = _types(
    """apertus codegen cohere deepseek_v2 deepseek_v3 falcon gemma glm glm4 glm4_moe gpt2 gpt_bigcode gpt_neox gptj
    granite granitemoe llama ministral3 mistral mixtral olmo olmo2 olmoe opt phi phi3 phimoe qwen2 qwen2_moe qwen3
    qwen3_moe seed_oss smollm3 stablelm starcoder2 xglm"""
)
# A state of fixed size, and so no window.
RECURRENT = _types("falcon_mamba mamba mamba2 rwkv")
# Exact when continued from a cache by several tokens at once. Not so Bamba, which restarts its positions.
FORKED = RECURRENT | _types(
    """bloom cohere2 exaone4 falcon_h1 gemma2 gemma3 gemma3_text gemma4 gemma4_text gpt_neo gpt_oss granitemoehybrid
    jamba lfm2 ministral mpt olmo3 qwen3_5_moe_text qwen3_5_text qwen3_next"""
)
# Their attention is no function that transformers lets one replace.
OWN_ATTENTION = _types("bloom falcon gpt_neo mpt rwkv xglm")
# Only so with the cache in forked.py.
RESTARTING_SCAN = _types("falcon_mamba jamba mamba")
# These add a vision encoder to a language model, and on text they are that model.
_WRAPPERS = _types("mistral3")

_WINDOW_FIELDS = ("n_positions", "max_position_embeddings", "n_ctx", "max_seq_len")
_NO_LIMIT = 10**12  # Tokenizers without a limit state an absurd one.


def path_for(config: Any, attention: str | None = "sdpa") -> Path:
    if config.is_encoder_decoder:
        return "seq2seq"
    text = config.get_text_config(decoder=True)
    kind = text.model_type if config.model_type in _WRAPPERS else config.model_type
    if kind not in PACKED | FORKED or _depends_on_length(text):
        return "whole"
    if attention not in ("sdpa", "eager"):  # The caller chose the kernel.
        return "forked"
    if kind in PACKED and _attends_to_everything(text):
        return "packed"
    return "forked" if kind in OWN_ATTENTION else "batched"


def positions(config: Any, tokenizer: Any) -> int | None:
    """How many tokens the model can read, or None if it has no limit or states none."""
    if config.model_type in RECURRENT:
        return None
    text = config.get_text_config()
    stated = [*(getattr(text, name, None) for name in _WINDOW_FIELDS), tokenizer.model_max_length]
    limit = next((int(limit) for limit in stated if limit and 0 < limit < _NO_LIMIT), None)
    return limit and max(limit, _yarn_window(text))


def _ropes(config: Any) -> list[dict[str, Any]]:
    """The parameters of the rotary embedding, which may differ by the kind of layer."""
    rope = getattr(config, "rope_parameters", None) or {}
    return [part for part in (rope, *rope.values()) if isinstance(part, dict)]


def _yarn_window(config: Any) -> int:
    """The window that YaRN stretches to, or 0. Qwen's configs leave the unscaled one in `max_position_embeddings`."""
    yarns = [rope for rope in _ropes(config) if rope.get("rope_type") == "yarn" and rope.get("factor")]
    return min((int(rope["original_max_position_embeddings"] * rope["factor"]) for rope in yarns), default=0)


def _depends_on_length(config: Any) -> bool:
    """Whether a prefix's keys change with the length of what follows, so that no cache is exact."""
    kinds = [rope.get("rope_type") for rope in _ropes(config)]
    # Dynamic scaling starts only past the window, where requests are refused.
    return "longrope" in kinds or not getattr(config, "is_causal", True)


def _attends_to_everything(config: Any) -> bool:
    if getattr(config, "alibi", False):
        return False
    if any(kind != "full_attention" for kind in getattr(config, "layer_types", None) or ()):
        return False
    window = getattr(config, "sliding_window", None)
    return not window or window >= max(config.max_position_embeddings, _yarn_window(config))
