"""A sample of `Standard` at 8k, end to end: longfic against lm-eval's `hf` and a server with its prompt cache on.

    python benchmarks/standard_peers.py [--gguf FILE]
    python benchmarks/standard_peers.py --model NAME --device cuda --length 32k --server vllm

Each line is a whole command, with its start and the loading of the weights, on one CPU thread or on the device.
Only the rows are built beforehand. `llama-server` or `vllm` must be on PATH, and listens on 127.0.0.1.
"""

import argparse
import json
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

from commands import command, line
from gguf_files import write_gguf
from workloads import SMOLLM2

import longfic


@contextmanager
def serving(program: Sequence[object], log: Path) -> Iterator[str]:
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    with log.open("w") as file:
        server = subprocess.Popen(
            [*map(str, program), "--host", "127.0.0.1", "--port", str(port)], stdout=file, stderr=file
        )
    try:
        while server.poll() is None:
            try:
                urlopen(f"http://127.0.0.1:{port}/health").close()
                break
            except OSError:
                time.sleep(0.2)
        else:
            sys.exit(log.read_text())
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.terminate()
        server.wait()


def compare(options: argparse.Namespace, folder: Path) -> None:
    rows = longfic.load("gandalf", "Standard", split=options.length, books=options.books)
    print(f"{options.model}, {options.length}: {len(rows)} questions on {len(set(rows['context_id']))} contexts")

    def standard(*flags: object) -> list[dict]:
        """Each question's request."""
        sample = ("--books", options.books, "--lengths", options.length)
        with TemporaryDirectory() as out:
            command("standard", *sample, "--out", out, "--yes", *flags)
            return [record["requests"][0] for record in longfic.score(out).records]

    def harness(task: str, *flags: object) -> None:
        model = ("--model", "hf", "--model_args", f"pretrained={options.model},dtype=bfloat16")
        chosen = ("--tasks", task, "--metadata", json.dumps({"books": options.books}))
        command("harness", *model, *chosen, "--device", options.device, *flags)

    local = ("--model", f"hf:{options.model}", "--device", options.device)
    for dtype in ("float32", "bfloat16") if options.device == "cpu" else ("bfloat16",):
        with line(f"longfic, {dtype}, names by likelihood"):
            standard(*local, "--dtype", dtype)
    with line("longfic, bfloat16, letters by first token"):
        ours = standard(*local, "--dtype", "bfloat16", "--answer-by", "first-token")

    window = 1024 * int(options.length.removesuffix("k"))
    if options.server == "vllm":
        title, program = "vLLM, bfloat16", ["vllm", "serve", options.model, "--dtype", "bfloat16"]
        program += ["--max-model-len", window, "--enable-prefix-caching"]
    else:
        title = f"llama.cpp, {options.gguf.name if options.gguf else 'float16'}"
        program = ["llama-server", "--model", options.gguf or write_gguf(options.model, folder / "model.gguf")]
        program += ["--ctx-size", window, "--parallel", 1, "--threads", 1, "--offline"]
    with line(f"{title}, letters by first token"), serving(program, folder / "log") as url:
        served = standard("--model", f"openai:{options.model}", "--base-url", url, "--answer-by", "first-token")
    cached, sent = (sum(each["usage"][key] for each in served) for key in ("cached_tokens", "prompt_tokens"))
    same = sum(one["answer"] == other["answer"] for one, other in zip(ours, served, strict=True))
    print(f"  {cached:,} of {sent:,} tokens were reported as cached; {same} of {len(rows)} answers are longfic's")

    with line("hf, bfloat16, letters written"):
        harness(f"longfic_{options.length}_letter")
    with line(f"hf, bfloat16, names by likelihood, the first {options.peer_questions} of the questions"):
        harness(f"longfic_{options.length}", "--limit", options.peer_questions)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default=SMOLLM2)
    parser.add_argument("--books", default="33")
    parser.add_argument("--length", default="8k")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--server", choices=("llama.cpp", "vllm"), default="llama.cpp")
    parser.add_argument("--gguf", type=Path, help="the model for llama.cpp; SmolLM2 is converted without it")
    parser.add_argument(
        "--peer-questions", type=int, default=1, help="for hf by likelihood, which takes a pass a choice"
    )
    options = parser.parse_args()
    if options.server == "llama.cpp" and not options.gguf and options.model != SMOLLM2:
        parser.error("give this model's --gguf")
    with TemporaryDirectory() as folder:
        compare(options, Path(folder))


if __name__ == "__main__":
    main()
