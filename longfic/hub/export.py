"""A benchmark as Parquet files and a card, which stock `load_dataset` reads without longfic."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq

from longfic.books.selection import Books
from longfic.data.builder import Builder
from longfic.data.configs import plan_splits, share_options
from longfic.data.parts import Row, prepare
from longfic.errors import LongficError
from longfic.files.digests import digest
from longfic.files.writing import write_text
from longfic.hub.card import WrittenConfig, WrittenSplit, write_card
from longfic.hub.task_files import write_tasks
from longfic.options import Option
from longfic.progress import note
from longfic.registry import Benchmark

# A dot keeps `load_dataset` from taking it for data.
MANIFEST = ".longfic-export.json"
FORMAT = {"format": "longfic-export", "version": 1}
# Of uncompressed JSON. A streaming reader fetches a row group at a time.
_GROUP_BYTES = 8_000_000
_SHARD_BYTES = 300_000_000


def export(
    benchmark: Benchmark,
    out: Path,
    books: Books | None = None,
    configs: Sequence[str] = (),
    options: Mapping[str, Option] | None = None,
    *,
    with_unlicensed: bool = True,
    address: str | None = None,
    data_only: bool = False,
) -> list[WrittenConfig]:
    """Write the folder. An earlier export in it is replaced once the new one is whole; other files are left alone.

    `address` is the repo that the card's examples name. `data_only` leaves out the card and the lm-eval tasks.
    """
    owned = _owned_files(out)
    builder = benchmark.builder_class
    kept, withheld = plan_splits(builder, configs, has_books=books is not None, with_unlicensed=with_unlicensed)
    shares = share_options(builder, list(kept), options or {})
    try:
        out.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=out, prefix=".partial-") as scratch:
            staged = Path(scratch)
            builders = [builder(name, books, **share) for name, share in shares.items()]
            prepare([part for each in builders for part in each.parts()], f"Building {benchmark.name}")
            _note_empty_splits(builders, kept)
            written = [_write_config(each, kept[each.config_name], staged) for each in builders]
            written = [config for config in written if config.splits]
            if not written:
                raise LongficError(f"{benchmark.name} has no rows for these books.")
            if not data_only:
                write_tasks(benchmark, written, staged)
                write_card(benchmark, written, withheld, staged, address)
            digests = {f"{config.name}/{split.name}": split.digest for config in written for split in config.splits}
            _move_in(staged, out, owned, {"benchmark": benchmark.name, "data": builder.VERSION, "digests": digests})
    except OSError as error:
        raise LongficError(f"Cannot export to {out}: {error}.") from None
    return written


def write_manifest(folder: Path, files: Iterable[str], about: Mapping[str, object]) -> None:
    """List the files that a later export or upload may replace."""
    write_text(folder / MANIFEST, json.dumps({**FORMAT, **about, "files": sorted(files)}, indent=1))


def _owned_files(out: Path) -> list[str]:
    if (out / MANIFEST).is_file():
        try:
            manifest = json.loads((out / MANIFEST).read_bytes())
            if all(manifest[key] == value for key, value in FORMAT.items()):
                return [name for name in manifest["files"] if out.resolve() in (out / name).resolve().parents]
        except (ValueError, KeyError, TypeError):
            pass
        raise LongficError(f"{out / MANIFEST} is damaged, or from a later longfic. Choose another folder.")
    if (out / "README.md").exists():
        raise LongficError(f"{out} has a README.md that longfic did not write. Choose another folder.")
    return []


def _move_in(staged: Path, out: Path, owned: Sequence[str], about: Mapping[str, object]) -> None:
    files = sorted(path.relative_to(staged).as_posix() for path in staged.rglob("*") if path.is_file())
    if foreign := [name for name in files if name not in owned and (out / name).exists()]:
        raise LongficError(f"{out / foreign[0]} is there already, and longfic did not write it. Choose another folder.")
    # Both lists are owned until the move is over, so that an interrupted one can be done again.
    write_manifest(out, {*files, *owned}, about)
    for name in files:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (staged / name).replace(out / name)
    for name in set(owned) - set(files):
        (out / name).unlink(missing_ok=True)
    write_manifest(out, files, about)


def _note_empty_splits(builders: Sequence[Builder], wanted: Mapping[str, Sequence[str]]) -> None:
    """One note for all configs that lack the same splits."""
    lacking: dict[str, list[str]] = {}
    for builder in builders:
        if empty := [split for split in wanted[builder.config_name] if split not in builder.filled_splits]:
            lacking.setdefault(", ".join(empty), []).append(builder.config_name)
    for splits, configs in lacking.items():
        have = "has" if len(configs) == 1 else "have"
        note(f"{', '.join(configs)} {have} no rows in {splits} for these books, so that is left out.")


def _write_config(builder: Builder, wanted: Sequence[str], folder: Path) -> WrittenConfig:
    splits = tuple(_write_split(builder, split, folder) for split in wanted if split in builder.filled_splits)
    return WrittenConfig(builder.config_name, builder.spec, builder.options, splits)


def _write_split(builder: Builder, split: str, folder: Path) -> WrittenSplit:
    schema = builder.spec.features.arrow_schema
    (folder / builder.config_name).mkdir(exist_ok=True)
    files: list[str] = []
    digests, books = [], set()
    count = shard_bytes = 0
    writer = None
    try:
        for rows, size in _row_groups(builder.rows(split)):
            if writer is None or shard_bytes > _SHARD_BYTES:
                if writer:
                    writer.close()
                files.append(f"{builder.config_name}/{split}-{len(files):05d}.parquet")
                writer, shard_bytes = pq.ParquetWriter(folder / files[-1], schema, compression="zstd"), 0
            writer.write_table(pa.Table.from_pylist(rows, schema))
            digests.append(digest(rows))
            books |= {row["book_id"] for row in rows if "book_id" in row}
            count, shard_bytes = count + len(rows), shard_bytes + size
    finally:
        if writer:
            writer.close()
    return WrittenSplit(split, tuple(files), count, frozenset(books), digest(digests))


def _row_groups(rows: Iterable[Row]) -> Iterator[tuple[list[Row], int]]:
    group: list[Row] = []
    size = 0
    for row in rows:
        group.append(row)
        if (size := size + len(json.dumps(row, ensure_ascii=False))) > _GROUP_BYTES:
            yield group, size
            group, size = [], 0
    if group:
        yield group, size
