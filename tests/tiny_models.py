"""Tiny randomly initialised models, and the plain forward passes that they are checked against."""

import pytest
import torch
import transformers
from huggingface_hub import snapshot_download
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

STORY = (
    "The miller's daughter was called Wilhelmina. She kept a goat called Pepper, who ate the washing.\n\n"
    "“Where is my shirt?” asked the miller. Nobody answered, and the goat looked at the river.  It was 1851. "
)
TEMPLATE = (
    "{% for m in messages %}<|turn|>{{ m.role }}\n{{ m.content }}</s>\n{% endfor %}"
    "{% if add_generation_prompt %}<|turn|>assistant\n{% if enable_thinking %}<think>\n{% endif %}{% endif %}"
)
VOCABULARY = 320
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"

_SMALL = {
    ("vocab_size", "vocab_size_per_layer_input"): VOCABULARY,
    ("hidden_size", "n_embd", "d_model", "attention_hidden_size", "word_embed_proj_dim"): 32,
    ("intermediate_size", "ffn_dim", "n_inner", "d_ff", "ffn_hidden_size", "encoder_ffn_dim", "decoder_ffn_dim"): 48,
    ("moe_intermediate_size", "shared_expert_intermediate_size", "shared_intermediate_size"): 16,
    ("num_hidden_layers", "n_layer", "n_layers", "num_layers", "encoder_layers", "decoder_layers"): 2,
    ("num_attention_heads", "n_head", "n_heads", "num_heads", "encoder_attention_heads", "decoder_attention_heads"): 4,
    ("num_key_value_heads", "num_experts_per_tok"): 2,
    ("head_dim", "d_kv"): 8,
    ("num_local_experts", "num_experts", "n_routed_experts", "rotary_dim"): 4,
    ("max_position_embeddings", "n_positions", "max_seq_len"): 512,
    ("pad_token_id", "decoder_start_token_id"): 0,
    ("bos_token_id",): 1,
    ("eos_token_id",): 2,
}
_SLIDING = {"sliding_window": 8, "layer_types": ["sliding_attention", "full_attention"]}
_LATENT = {"num_key_value_heads": 4, "kv_lora_rank": 8, "q_lora_rank": 8, "qk_rope_head_dim": 8, "v_head_dim": 8}
_LATENT |= {"qk_nope_head_dim": 8, "n_group": 1, "topk_group": 1, "first_k_dense_replace": 1}
_SSM = {"mamba_n_heads": 4, "mamba_d_head": 16, "mamba_d_state": 4, "mamba_chunk_size": 8}
_DELTA = {"layer_types": ["linear_attention", "full_attention"], "linear_key_head_dim": 8, "linear_value_head_dim": 8}
_DELTA |= {"linear_num_key_heads": 2, "linear_num_value_heads": 2}
_PARTICULAR = {
    "bamba": _SSM | {"attn_layer_indices": [1]},
    "cohere2": _SLIDING,
    "deepseek_v2": _LATENT,
    "deepseek_v3": _LATENT,
    "exaone4": _SLIDING,
    "falcon_h1": _SSM | {"mamba_d_ssm": 64},
    "gemma2": _SLIDING,
    "gemma3_text": _SLIDING,
    "gemma4_text": _SLIDING | {"global_head_dim": 8, "hidden_size_per_layer_input": 8},
    "gpt_neo": {"attention_types": [[["global", "local"], 1]], "window_size": 8},
    "gpt_oss": _SLIDING,
    "granitemoehybrid": _SSM | {"layer_types": ["mamba", "attention"]},
    "jamba": {"attn_layer_period": 2, "attn_layer_offset": 1, "use_mamba_kernels": False},
    "lfm2": {"layer_types": ["conv", "full_attention"]},
    "mamba2": {"head_dim": 16, "n_groups": 1, "state_size": 4, "chunk_size": 8},
    "olmo3": _SLIDING,
    "qwen3_5_text": _DELTA,
    "qwen3_5_moe_text": _DELTA,
    "qwen3_next": _DELTA,
}
_VISION = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
_WRAPPERS = {"gemma3": {"vision_config": _VISION}, "gemma4": {}}


def tiny_config(kind, **options):
    config_class = transformers.CONFIG_MAPPING[kind]
    if kind in _WRAPPERS:
        return config_class(text_config=tiny_config(f"{kind}_text", **options).to_dict(), **_WRAPPERS[kind])
    fields = config_class().to_dict()
    small = {name: value for names, value in _SMALL.items() for name in names if name in fields}
    return config_class(**small | _PARTICULAR.get(kind, {}) | options)


def tiny_model(kind, **options):
    config = tiny_config(kind, **options)
    loader = transformers.AutoModelForSeq2SeqLM if config.is_encoder_decoder else transformers.AutoModelForCausalLM
    torch.manual_seed(0)
    model = loader.from_config(config).eval()
    # The usual small weights make a model all but deaf to its context, and a wrong mask would pass.
    with torch.no_grad():
        for name, weight in model.named_parameters():
            if weight.ndim > 1 and "A_log" not in name:
                weight.normal_(0, 0.2)
            elif name.endswith("dt_proj.bias"):
                weight.fill_(-3)
            elif name.endswith("dt_bias"):  # So that the state lasts.
                weight.fill_(-5)
    return model


def tiny_tokenizer(style="bytes", *, frame=None, chat_template=None):
    """`bytes` is GPT-2's kind; `pieces` is Llama 2's, whose merges can span words. `frame` adds special tokens."""
    tokenizer = Tokenizer(models.BPE())
    alphabet = []
    if style == "bytes":
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        tokenizer.decoder, alphabet = decoders.ByteLevel(), pre_tokenizers.ByteLevel.alphabet()
    else:
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first", split=False)
        tokenizer.decoder = decoders.Metaspace()
    specials = ["<pad>", "<s>", "</s>", "<|turn|>"]
    size = VOCABULARY if style == "bytes" else 120
    trainer = trainers.BpeTrainer(
        vocab_size=size, special_tokens=specials, initial_alphabet=alphabet, show_progress=False
    )
    tokenizer.train_from_iterator([STORY], trainer)
    if frame:
        tokenizer.post_processor = processors.TemplateProcessing(single=frame, special_tokens=[("<s>", 1), ("</s>", 2)])
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, pad_token="<pad>", bos_token="<s>", eos_token="</s>", chat_template=chat_template
    )


def save_tiny(folder, kind="llama", *, tokenizer=None, **options):
    tiny_model(kind, **options).save_pretrained(folder)
    (tokenizer or tiny_tokenizer()).save_pretrained(folder)
    return str(folder)


def downloaded(name):
    try:
        snapshot_download(name, allow_patterns=["*.json", "*.txt", "model.safetensors"], ignore_patterns=["*/*"])
    except Exception as error:
        pytest.skip(f"cannot get {name}: {type(error).__name__}")
    return name


@torch.inference_mode()
def _logits(model, prompt, continuation):
    """The logits that predict each token of the continuation."""
    if model.config.is_encoder_decoder:
        return model(input_ids=torch.tensor([prompt]), labels=torch.tensor([continuation])).logits[0]
    tokens = torch.tensor([[*prompt, *continuation[:-1]]])
    return model(input_ids=tokens, use_cache=False).logits[0, len(prompt) - 1 :]


def plain_score(model, prompt, continuation):
    logits = _logits(model, list(prompt), list(continuation))
    return logits.log_softmax(-1)[range(len(continuation)), list(continuation)].sum().item()


def plain_greedy(model, prompt, count):
    reply = []
    for _ in range(count):
        reply.append(int(_logits(model, list(prompt), [*reply, 0])[-1].argmax()))
    return reply
