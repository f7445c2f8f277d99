"""Time before the first request: `longfic standard --dry-run` from an empty cache and a full one, and with a limit.

    LONGFIC_MIRROR=... python benchmarks/standard_cost.py

The model is a served one, which a dry run never calls.
"""

from tempfile import TemporaryDirectory

from commands import command, line

MODEL = ("--model", "openai:any", "--base-url", "http://127.0.0.1:8000/v1", "--dry-run")
CASES = (  # With whether the cache is the one that the case before it left.
    ("standard --jobs 1", False),
    ("standard", False),
    ("standard", True),
    ("standard --limit 5", False),
    ("run gandalf --config Desc2Name", False),
    ("run gandalf --config Desc2Name --limit 20", False),
)

if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for number, (typed, is_warm) in enumerate(CASES):
            with line(f"{typed}, {'warm' if is_warm else 'cold'}"):
                command(*typed.split(), *MODEL, LONGFIC_CACHE=f"{folder}/{number - is_warm}")
