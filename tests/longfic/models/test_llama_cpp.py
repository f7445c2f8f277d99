"""Against llama.cpp's server, with a tiny random model for which a byte is a token."""

import json
import shutil
import socket
import subprocess
import time
from urllib.request import urlopen

import numpy as np
import pytest

from longfic.models.protocols import ContextTooLong, GenerationRequest
from longfic.models.served import ServedModel

WINDOW = 8192
BOOK = "The miller counted his sacks again.\n" * 120
TEMPLATE = "{% for m in messages %}[{{ m.role }}]{{ m.content }}{% endfor %}[assistant]"
LETTERS = "abcdefgh"  # All that the model ever writes.


def write_model(path):
    gguf = pytest.importorskip("gguf")
    tokens = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256)), "▁"]
    kind, size = gguf.TokenType, 32
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(WINDOW)
    writer.add_embedding_length(size)
    writer.add_feed_forward_length(size)
    writer.add_block_count(1)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(tokens)
    writer.add_token_scores([0.0] * len(tokens))
    writer.add_token_types([kind.UNKNOWN, kind.CONTROL, kind.CONTROL, *[kind.BYTE] * 256, kind.NORMAL])
    writer.add_chat_template(TEMPLATE)
    random = np.random.default_rng(0)
    output = np.zeros((len(tokens), size))
    rows = random.normal(size=(len(LETTERS) // 2, size))
    output[[3 + ord(letter) for letter in LETTERS]] = [*rows, *-rows]  # So one of them always wins.
    output[[3 + ord(letter) for letter in "ABC"]] = [[0.3], [0.6], [-0.3]] * rows[0]  # Likely, but never the likeliest.
    tensors = {"token_embd": random.normal(size=output.shape), "output": output}
    tensors |= {name: np.ones(size) for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm")}
    for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
        tensors[f"blk.0.{name}"] = random.normal(0, 0.2, (size, size))
    for name, tensor in tensors.items():
        writer.add_tensor(f"{name}.weight", tensor.astype(np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    if not (program := shutil.which("llama-server")):
        pytest.skip("needs llama.cpp's llama-server on PATH")
    folder = tmp_path_factory.mktemp("llama")
    write_model(folder / "tiny.gguf")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [program, "--model", folder / "tiny.gguf", "--host", "127.0.0.1", "--port", str(port)]
    command += ["--ctx-size", str(WINDOW), "--parallel", "1", "--threads", "1", "--offline"]
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 60
        while True:
            assert process.poll() is None and time.monotonic() < deadline, (folder / "log").read_text()
            try:
                urlopen(f"http://127.0.0.1:{port}/health").close()
                break
            except OSError:
                time.sleep(0.1)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        process.kill()
        process.wait()


def test_a_book_in_parts_is_read_whole_and_once(url):
    model = ServedModel("tiny", base_url=url, thinking_tokens=0)
    replies = dict(model.generate([GenerationRequest(BOOK, question, 4) for question in ("Who?", "Why?", "How?")]))
    assert "prompt_cache_breakpoint" in model._chat.dialect.marks  # The server took the parts.
    for reply in replies.values():
        assert (len(reply.text), reply.status, reply.usage.output_tokens) == (4, "cut_off", 4)
        assert set(reply.text) <= set(LETTERS)
        assert len(BOOK) < reply.usage.prompt_tokens < len(BOOK) + 40
    assert replies[0].usage.cached_tokens < 40
    assert min(replies[1].usage.cached_tokens, replies[2].usage.cached_tokens) >= len(BOOK)


def test_letters_are_scored_by_the_first_token_and_the_book_is_read_once(url):
    book = BOOK.replace("miller", "baker")
    requests = [
        GenerationRequest(book, question, 1, choices=("Ann", "Bo", "Cy")) for question in ("Who?", "Why", "How:")
    ]
    replies = dict(ServedModel("tiny", base_url=url).first_tokens(requests))
    assert replies[0].usage.cached_tokens < 40
    assert min(replies[1].usage.cached_tokens, replies[2].usage.cached_tokens) >= len(book)
    for index, reply in replies.items():
        asked = {"prompt": book + requests[index].question, "n_predict": 1, "n_probs": 260, "temperature": 0}
        with urlopen(url.replace("/v1", "/completion"), json.dumps(asked).encode()) as native:
            every = json.load(native)["completion_probabilities"][0]["top_logprobs"]
        top = {each["id"]: pytest.approx(each["logprob"], abs=0.05) for each in every[:20]}
        assert reply.logprobs == tuple(top.get(3 + ord(letter)) for letter in "ABC") != (None,) * 3


def test_a_book_that_is_too_long(url):
    with pytest.raises(ContextTooLong, match=f"n_ctx={WINDOW}"):
        list(ServedModel("tiny", base_url=url).generate([GenerationRequest(BOOK * 2, "Who?", 4)] * 2))


def test_a_model_that_never_names_a_choice_is_given_more_room_once(url):
    request = GenerationRequest("", "Who?", 4, choices=("Anna", "Jane"))
    ((_, reply),) = ServedModel("tiny", base_url=url).generate([request])
    assert (reply.status, reply.usage.output_tokens) == ("cut_off", 4 + 1028)
