"""Which configs a command works on when it is given several, or none."""

from collections.abc import Mapping, Sequence

from longfic.data.builder import Builder
from longfic.errors import LongficError
from longfic.options import Option
from longfic.registry import pick


def choose_configs(builder: type[Builder], named: Sequence[str], *, has_books: bool) -> list[str]:
    """The named ones, or else the default ones that can take the books."""
    names = [name for typed in named for name in typed.split(",") if name.strip()]
    if names:
        return list(dict.fromkeys(pick(f"{builder.NAME} config", name, builder.CONFIGS) for name in names))
    return [name for name, spec in builder.CONFIGS.items() if spec.by_default and (spec.takes_books or not has_books)]


def plan_splits(
    builder: type[Builder], named: Sequence[str], *, has_books: bool, with_unlicensed: bool
) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """By config, the splits that an export holds, and those that it withholds for want of a licence."""
    names = choose_configs(builder, named, has_books=has_books)
    names += [texts for name in names if (texts := builder.CONFIGS[name].texts)]
    kept: dict[str, list[str]] = {}
    withheld: dict[str, list[str]] = {}
    for name in dict.fromkeys(names):
        for split in builder.CONFIGS[name].splits:
            is_kept = with_unlicensed or split not in builder.CONFIGS[name].unlicensed
            (kept if is_kept else withheld).setdefault(name, []).append(split)
    return kept, withheld


def share_options(
    builder: type[Builder], configs: Sequence[str], options: Mapping[str, Option]
) -> dict[str, dict[str, Option]]:
    """Each config's own share of the options. One that no config takes is refused."""
    known = {"seed", *(name for spec in builder.CONFIGS.values() for name in spec.options)}
    given = {pick(f"{builder.NAME} option", name, sorted(known)): value for name, value in options.items()}
    shares = {
        config: {name: value for name, value in given.items() if name in ("seed", *builder.CONFIGS[config].options)}
        for config in configs
    }
    for name in given:
        if not any(name in share for share in shares.values()):
            takers = [config for config, spec in builder.CONFIGS.items() if name in spec.options]
            raise LongficError(f"The option {name} applies only to {', '.join(takers)}.")
    return shares
