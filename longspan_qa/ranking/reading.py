"""Everything that `rank` is given, as one set of verdicts."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from longfic.errors import LongficError
from longfic.files.journal import Record, journal_format, read_journal
from longfic.files.sources import fetch
from longspan_qa.judging.records import FORMAT, VERSION, verdict_of
from longspan_qa.judging.sheet import KEY_FORMAT
from longspan_qa.ranking.own_files import read_own_file
from longspan_qa.ranking.pool import Pool, pooled
from longspan_qa.ranking.verdicts import Batch, Mark, Verdict, Verdicts, longer_side
from longspan_qa.sets.sources import sources

# Published human verdicts, by the name that stands for them and their data set in sources.tsv.
PUBLIC = {"squality": "squality_ratings", "llmfao": "llmfao"}
_TABLES = (".csv", ".tsv", ".jsonl", ".xlsx", ".xls", ".ods")


def read_verdicts(places: Sequence[Path], keys: Sequence[Path] = ()) -> Pool:
    files = list({path.resolve(): path for place in places for path in _files(place)}.values())
    formats = {path: journal_format(path) for path in files}
    keys = [*keys, *(path for path in files if formats[path] == KEY_FORMAT)]
    journals = {path: read_journal(path, FORMAT, VERSION) for path in files if formats[path] == FORMAT}
    signatures = [header.get("signature", {}) for header, _ in journals.values()]
    found = Verdicts()
    for path in files:
        if path in journals:
            found.extend(_judged(path, *journals[path], signatures))
        elif str(formats[path]).startswith("longfic-") and path not in keys:
            raise LongficError(f"{path} is a {formats[path]} file. `longfic longspan_qa judge` makes verdicts.")
        elif path not in keys:
            name = str(path) if sum(other.stem == path.stem for other in files) > 1 else path.stem
            own = read_own_file(path, name, keys)
            if not any(own.batches):
                raise LongficError(f"{path} holds no comparison of two systems.")
            found.extend(own)
    if len(configs := sorted({signature["config"] for signature in signatures})) > 1:
        found.warnings.append(f"Verdicts on {' and '.join(configs)} are pooled. Name the files to rank them apart.")
    return pooled(found)


def _files(place: Path) -> Iterator[Path]:
    if place.is_dir():
        inside = [
            path for path in sorted(place.iterdir()) if path.suffix.lower() in _TABLES and path.name[0] not in ".~"
        ]
        if not (verdicts := [path for path in inside if journal_format(path) in (None, FORMAT)]):
            raise LongficError(f"{place} holds no verdicts. `longfic longspan_qa judge` makes some.")
        yield from verdicts
    elif place.exists():
        yield place
    elif dataset := PUBLIC.get(str(place).lower()):
        yield from map(fetch, sources(dataset).values())
    else:
        raise LongficError(f"There is no {place}. Give verdict files, folders of them, or {' or '.join(PUBLIC)}.")


def _judged(path: Path, header: Record, records: Mapping[str, Record], others: Sequence[Record]) -> Verdicts:
    found, pairs = Verdicts(), []
    try:
        judge = _judge_name(header["signature"], others)
        for record in records.values():
            if record["kind"] == "pair":
                a, b = record["systems"]
                verdict, longer = verdict_of(record), longer_side(record["lengths"])
                pairs.append(Verdict(judge, "", record["question_id"], a, b, verdict, longer))
            elif record["kind"] == "support":
                value = {"supported": 1.0, "unsupported": 0.0, None: None}[verdict_of(record)]
                found.support.append(Mark(judge, record["question_id"], record["systems"][0], value))
        found.batches.append(Batch(pairs))
    except (IndexError, KeyError, TypeError, ValueError):
        raise LongficError(f"{path} has a damaged record. Move the file, and judge again.") from None
    begun = [key for key in records if key.startswith("begun-")]
    if begun and begun[-1].replace("begun", "ended") not in records:
        found.warnings.append(f"{path} is unfinished. Its `judge` command resumes.")
    return found


def _judge_name(signature: Record, others: Sequence[Record]) -> str:
    alike = [other for other in others if all(other[key] == signature[key] for key in ("model", "context"))]
    varying = [key for key, value in signature.items() if any(other.get(key) != value for other in alike)]
    shown = [key for key in varying if key not in ("config", "prompt")] or [key for key in varying if key == "prompt"]
    return ", ".join([f"{signature['model']} @ {signature['context']}", *(f"{key} {signature[key]}" for key in shown)])
