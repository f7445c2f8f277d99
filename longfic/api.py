"""The library's functions. Their keywords are the command line's flags, and without `out` they write nothing."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Any, Literal, overload

from longfic.books.passages.context import read_policy
from longfic.books.selection import Books
from longfic.errors import LongficError
from longfic.hub.clone import export_in_place, folder_in_clone
from longfic.hub.export import export
from longfic.models.local.model import token_counter
from longfic.models.specs import ModelSettings
from longfic.models.tokens import EstimatedTokens
from longfic.options import Option, typed_like
from longfic.progress import without_repeats
from longfic.registry import benchmarks, find_benchmark, pick
from longfic.reports.contents import gather
from longfic.reports.report import Report
from longfic.runs import running
from longfic.runs.comparing import Comparison, compare_results
from longfic.runs.demo import demo_systems, open_demo
from longfic.runs.own_predictions import gather_results, own_result
from longfic.runs.planning import Consent, confirm_cost, fitting_texts
from longfic.runs.prompt_column import with_prompts
from longfic.runs.prompts import ANSWER_BY
from longfic.runs.questions import open_configs, open_questions
from longfic.runs.results import Result
from longfic.runs.running import DryRun
from longfic.runs.standard import plan_lengths, run_lengths
from longfic.runs.stored import Source, find_runs, flattened, store
from longfic.runs.systems import Settings
from longfic.workers import workers

Location = str | PathLike[str]
Options = Mapping[str, Option]


@overload
def run(benchmark: str, config: str, *, model: Any, dry_run: Literal[False] = False, **keywords: Any) -> Result: ...
@overload
def run(benchmark: str, config: str, *, model: Any, dry_run: Literal[True], **keywords: Any) -> DryRun: ...
def run(benchmark: str, config: str | None = None, *, model: Any, dry_run: bool = False, **keywords: Any) -> Any:
    """Score one model on one config. The further keywords are those of `run_all`.

    `model` is a baseline's name, a spec such as `hf:NAME`, a transformers model in memory (give its `tokenizer`), or a
    function from a `Question` to a reply or a choice's index (give it a `name`).
    """
    if not isinstance(config, str) or "," in config or isinstance(model, list | tuple) or model is None:
        configs = [name for name, spec in find_benchmark(benchmark).builder_class.CONFIGS.items() if spec.has_questions]
        raise LongficError(f"Name one model and one config of {', '.join(configs)}. `longfic.run_all` takes several.")
    return run_all(benchmark, config, model=model, dry_run=dry_run, **keywords)[0]


@without_repeats()
def run_all(
    benchmark: str | None = None,
    config: str | Sequence[str] | None = None,
    *,
    model: Any = None,
    books: Books | None = None,
    context: str | None = None,
    split: str = "test",
    limit: int | None = None,
    seed: int = 0,
    option: Options | None = None,
    answer_by: str | None = None,
    model_option: Options | None = None,
    name: str | None = None,
    out: Location | None = None,
    fit: bool = False,
    dry_run: bool = False,
    yes: Consent = False,
    jobs: int | None = 1,
    cluster: str | None = None,
    **model_settings: Any,
) -> list[Any]:
    """Score every model on every config, and give a `Result` for each, or with `dry_run` a `DryRun`.

    The defaults are the main baselines, the default configs and, without a benchmark, every benchmark on the built-in
    story. With `out`, predictions are kept in that folder as they are made, and the same call resumes.
    `fit` keeps only the books that fit the models' windows, and `yes` allows a served run of over 50 million tokens.
    `model_settings` are those such as `device`, `base_url` and `tokenizer`.
    """
    if benchmark is None and (config or option):
        raise LongficError(f"`config=` and `option=` need a benchmark: {', '.join(benchmarks())}.")
    settings = _settings(context, answer_by, seed, model_option, name, model_settings)
    options, first_limit = {"seed": seed, **(option or {})}, None if fit else limit
    folder = None if out is None else Path(out).expanduser()
    with workers(jobs, cluster):
        if benchmark is None:
            sets = open_demo(split, books or ["sample"], options, first_limit)
        else:
            sets = open_configs(find_benchmark(benchmark), _listed(config), split, books, options, first_limit)
        work = []
        for questions in sets:
            if benchmark is None and not (books or _listed(model)):
                systems = demo_systems(questions, settings)
            else:
                main = [key for key, found in questions.task.baselines.items() if found.in_demo]
                systems = [running.open_system(each, questions, settings) for each in _listed(model) or main]
            asked = questions.narrowed(fitting_texts(questions, systems), limit) if fit else questions
            work += [(asked, system) for system in systems]
        if not work:
            raise LongficError("No benchmark has questions for these books." if not sets else "Name a `model=`.")
        if dry_run:
            return [running.dry_run(*each, folder) for each in work]
        confirm_cost(work, folder, yes)
        return running.run_systems(work, folder)


@without_repeats()
def standard(
    *,
    model: Any,
    lengths: str | Sequence[str] | None = None,
    limit: int | None = None,
    books: Books | None = None,
    seed: int = 0,
    context: str | None = None,
    answer_by: str | None = None,
    model_option: Options | None = None,
    name: str | None = None,
    out: Location | None = None,
    dry_run: bool = False,
    yes: Consent = False,
    jobs: int | None = 1,
    cluster: str | None = None,
    **model_settings: Any,
) -> Any:
    """Run the standard evaluation, and give a `StandardResult`, or with `dry_run` a `DryRun` a length.

    `lengths` are some of 8k, 16k, 32k, 64k, 128k and 256k. One that does not fit the model's window is not run.
    The other keywords are those of `run`.
    """
    settings = _settings(context, answer_by, seed, model_option, name, model_settings)
    folder = None if out is None else Path(out).expanduser()
    typed = [each for given in _listed(lengths) for each in str(given).split(",")]
    with workers(jobs, cluster):
        work, not_run = plan_lengths(model, typed, books, limit, settings)
        if dry_run:
            return [running.dry_run(*each, folder) for each in work]
        confirm_cost(work, folder, yes)
        return run_lengths(work, not_run, folder)


def _settings(
    context: str | None,
    answer_by: str | None,
    seed: int,
    model_option: Options | None,
    name: str | None,
    model_settings: Mapping[str, Any],
) -> Settings:
    known = [each.name for each in fields(ModelSettings)]
    if unknown := [key for key in model_settings if key not in known]:
        raise LongficError(
            f"There is no keyword {unknown[0]}. Model settings are {', '.join(known)}; a config's go in `option=`."
        )
    policy = None if context is None else read_policy(context)
    seed = int(typed_like(0, "seed", seed))
    return Settings(ModelSettings(**model_settings), policy, answer_by, seed, model_option or {}, name)


def score(predictions: Source | Mapping[str, Any], *arguments: str, **keywords: Any) -> Result:
    """Score one stored run again, or predictions of your own. The further arguments are those of `score_all`."""
    first, *others = score_all([predictions], *arguments, **keywords)
    if others:
        raise LongficError(f"{predictions} holds {len(others) + 1} runs. `longfic.score_all` gives them all.")
    return first


@without_repeats()
def score_all(
    sources: Source | Iterable[Source | Mapping[str, Any]],
    benchmark: str | None = None,
    config: str | None = None,
    *,
    books: Books | None = None,
    split: str = "test",
    limit: int | None = None,
    seed: int = 0,
    option: Options | None = None,
    name: str | None = None,
    out: Location | None = None,
) -> list[Result]:
    """Score stored runs, folders of them, and your own predictions: files, or mappings from id to prediction.

    Your own answer the questions that `benchmark`, `config` and the keywords name, or else those of the runs beside
    them. `out` stores the results as runs in that folder.
    """
    given = [sources] if isinstance(sources, Result | str | PathLike) else list(sources)
    mappings = [each for each in given if isinstance(each, Mapping)]
    paths = flattened(each for each in given if not isinstance(each, Mapping))
    if not (benchmark and config):
        if benchmark or config or books or limit or seed or option or name or mappings or split != "test":
            raise LongficError("A run names its own questions. Your own predictions need `benchmark=` and `config=`.")
        results = gather_results(paths)
    else:
        runs, files = find_runs(paths)
        if runs:
            raise LongficError(f"{runs[0].path or 'A result'} is a run, which names its own questions. Give it alone.")
        asked = open_questions(find_benchmark(benchmark), config, split, books, {"seed": seed, **(option or {})}, limit)
        own: list[Path | Mapping[str, Any]] = [*files, *mappings]
        results = [own_result(each, asked, name) for each in own]
    if not results:
        raise LongficError(f"There is no finished run in {', '.join(map(str, paths))}.")
    return results if out is None else [store(result, Path(out).expanduser()) for result in results]


@without_repeats()
def compare(*sources: Source | Iterable[Source]) -> Comparison:
    """Paired differences between results, stored runs, folders of runs and predictions files, on the same questions."""
    return compare_results(gather_results(sources))


@without_repeats()
def report(
    *sources: Source | Iterable[Source],
    out: Location | None = None,
    csv: Location | None = None,
    max_errors: int | None = None,
) -> Report:
    """Draw results, stored runs, rankings and folders of them on one page. `csv` is a folder for its tables."""
    if out is not None and Path(out).suffix.lower() not in (".html", ".htm"):
        raise LongficError(f"`out=` names the page, so it must end in .html, not {out}.")
    if max_errors is not None and max_errors < 0:
        raise LongficError(f"`max_errors=` must be 0 or more, not {max_errors}.")
    page, tables = (None if each is None else Path(each).expanduser() for each in (out, csv))
    return Report.written(gather(flattened(sources)), max_errors, page, tables)


@dataclass(frozen=True)
class Export:
    """A folder that `datasets.load_dataset` reads."""

    path: Path
    rows: dict[str, dict[str, int]]  # Their number, by config and split.


@without_repeats()
def build(
    benchmark: str,
    config: str | Sequence[str] | None = None,
    *,
    out: Location | None = None,
    books: Books | None = None,
    seed: int = 0,
    option: Options | None = None,
    jobs: int | None = 1,
    cluster: str | None = None,
) -> Export:
    """Write a benchmark as Parquet files with a card and lm-eval tasks, which need no longfic.

    In a clone, `out` may be left out: the data then goes into the benchmark's own folder, where git ignores it.
    """
    found = find_benchmark(benchmark)
    folder, write = (folder_in_clone(found), export_in_place) if out is None else (Path(out).expanduser(), export)
    with workers(jobs, cluster):
        written = write(found, folder, books, _listed(config), {"seed": seed, **(option or {})})
    return Export(folder, {each.name: {split.name: split.rows for split in each.splits} for each in written})


@without_repeats()
def load(
    benchmark: str,
    config: str | None = None,
    *,
    split: str | None = None,
    books: Books | None = None,
    with_text: bool = False,
    context: str | None = None,
    answer_by: str | None = None,
    tokenizer: Any = None,
    **options: Any,
) -> Any:
    """Build one config, or take it from the cache: a `datasets.Dataset`, or without `split` a `DatasetDict`.

    `books` are catalog ids, `"sample"`, or your own files, casts and folders. `options` are the config's own.
    `with_text` adds the book's `text` to each row as it is read; like any `with_transform`, it is not in
    `column_names`. `context` adds the column `prompt`, as a run with that context, `answer_by` (default: `letter`) and
    `tokenizer` (default: the estimate) sends it.
    """
    found = find_benchmark(benchmark)
    if config is None:
        raise LongficError(f"Name a config of {benchmark}: {', '.join(found.builder_class.CONFIGS)}.")
    builder = found.builder_class(config, books, **options)
    if with_text and builder.texts is None:
        raise LongficError(
            f"The rows of {benchmark} {builder.config_name} point into no book, so there is none to join."
        )
    if context is None and (answer_by or tokenizer):
        raise LongficError('`answer_by=` and `tokenizer=` shape prompts, so give a `context=`, if only "none".')
    if context is not None and not builder.spec.has_questions:
        raise LongficError(f"{benchmark} {builder.config_name} holds texts, not questions, so it has no prompts.")
    data = builder.dataset(split)
    if context is not None:
        counter = EstimatedTokens() if tokenizer is None else token_counter(tokenizer)
        way = pick("way to answer", answer_by or "letter", ANSWER_BY)
        how = (builder, found.open_task(builder.config_name), read_policy(context), way, counter)
        data = with_prompts(data, *how) if split else type(data)({key: with_prompts(data[key], *how) for key in data})
    return data.with_transform(builder.texts.join) if with_text else data


def _listed(value: Any) -> list[Any]:
    """One value or several as a list, without repeats."""
    values = [] if value is None else value if isinstance(value, list | tuple) else [value]
    return list({each if isinstance(each, str) else id(each): each for each in values}.values())
