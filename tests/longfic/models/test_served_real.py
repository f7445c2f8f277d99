"""Against `transformers serve`, a real OpenAI-compatible server."""

import os
import socket
import subprocess
import sys
import time

import pytest
from huggingface_hub import snapshot_download

from longfic.errors import LongficError
from longfic.models.letters import letter_question, parse_letter
from longfic.models.protocols import ContextTooLong, GenerationRequest
from longfic.models.served import ServedModel

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
STORY = "The miller's daughter was called Wilhelmina. She kept a goat called Pepper.\n\n"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """The model's name and the server's URL."""
    pytest.importorskip("uvicorn", reason="needs transformers[serving]")
    try:
        folder = snapshot_download(MODEL, allow_patterns=["*.json", "*.safetensors"], ignore_patterns=["*/*"])
    except Exception as error:
        pytest.skip(f"cannot get {MODEL}: {type(error).__name__}")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", folder]
    command += ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]
    log = tmp_path_factory.mktemp("serve") / "log"
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, env=os.environ | {"HF_HUB_OFFLINE": "1"})
    try:
        deadline = time.monotonic() + 300
        while True:
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.2)
        yield folder, f"http://127.0.0.1:{port}/v1"
    finally:
        process.kill()
        process.wait()


def test_answers_come_from_the_story_and_are_greedy(served):
    name, url = served
    who = GenerationRequest(STORY, "What was the miller's daughter called?", 16, (".",))
    essay = GenerationRequest(STORY, "Continue the story.", 3)
    replies = dict(ServedModel(name, base_url=url, concurrency=2, thinking_tokens=0).generate([who, essay, who]))
    assert "Wilhelmina" in replies[0].text
    assert replies[0].status == "ok"
    assert replies[2] == replies[0]
    assert replies[1].status == "cut_off"


def test_a_real_reply_is_read_as_a_letter(served):
    name, url = served
    choices = ["Wilhelmina", "Dorothy", "Agnes"]
    request = GenerationRequest(STORY, letter_question("What was the miller's daughter called?", choices), 16)
    ((_, reply),) = ServedModel(name, base_url=url).generate([request])
    # The model is too small to be right, but it gives a letter with that choice's words.
    assert [parse_letter(reply.text, choices)] == [index for index, name in enumerate(choices) if name in reply.text]


def test_a_book_that_is_too_long(served):
    name, url = served
    with pytest.raises(ContextTooLong, match="8192"):
        list(ServedModel(name, base_url=url).generate([GenerationRequest(STORY * 600, "Who?", 4)]))


def test_an_unknown_model(served):
    with pytest.raises(LongficError, match="a model named 'other'"):
        list(ServedModel("other", base_url=served[1]).generate([GenerationRequest("", "Who?", 4)]))
