"""Time `longfic run` on each test split, from an empty cache. With LONGFIC_MIRROR set, no download is timed."""

from tempfile import TemporaryDirectory

from commands import command, line

SYSTEMS = {"DialGen": "retrieval", "DialSpk": "ranker", "DialGen-zh": "retrieval", "DialSpk-zh": "ranker"}

if __name__ == "__main__":
    for config, model in SYSTEMS.items():
        with TemporaryDirectory() as folder, line(config):
            flags = ("--config", config, "--model", model, "--jobs", 1, "--out", f"{folder}/runs")
            command("run", "dialstory", *flags, LONGFIC_CACHE=folder)
