"""A ranking as tables."""

from collections.abc import Mapping, Sequence
from typing import Any

from longfic.cli.printing import percent, print_table
from longfic.wording import amount

Figures = Mapping[str, Any]


def print_ranking(ranking: Figures) -> None:
    if ranking["ranking"]:
        _standings(ranking)
    if ranking["judges"]:
        _judges(ranking["judges"])
    for key, title in (("agreement", "on pairs"), ("support_agreement", "on support")):
        if ranking[key]:
            rows = [
                [each["a"], each["b"], _fixed(each["kappa"]), _interval(each), percent(each["agreement"]), each["n"]]
                for each in ranking[key]
            ]
            columns = ["judge", "against", "kappa", "95% CI", "agree %", "n"]
            print_table(f"Agreement {title} (Cohen's kappa)", columns, rows, text_columns=2)
    if people := ranking["people"]:
        print(
            f"Among {people['raters']:,} people, on {amount(people['n'], 'pair')}: "
            f"Fleiss' kappa {_fixed(people['kappa'])} ({_interval(people)}), "
            f"Krippendorff's alpha {_fixed(people['alpha'])}.\n"
        )
    if ranking["support"]:
        rows = [[each["judge"], each["system"], _share(each), each["n"]] for each in ranking["support"]]
        print_table("Answers found supported", ["judge", "system", "% (95% CI)", "n"], rows, text_columns=2)
    if ranking["ratings"]:
        rows = [[each["judge"], each["system"], f"{each['mean']:.1f}", each["n"]] for each in ranking["ratings"]]
        print_table("Ratings", ["judge", "system", "mean", "n"], rows, text_columns=2)


def _standings(ranking: Figures) -> None:
    standings = ranking["ranking"]
    # Ranks and scores of systems that never met say nothing about each other, so they get tables of their own.
    components = sorted({each["component"] for each in standings})
    for component in components:
        rows = [
            [
                each["rank"] or "-",
                each["system"] + (f" ({each['flag']})" if each["flag"] else ""),
                _fixed(each["score"]),
                _interval(each),
                "-" if each["elo"] is None else f"{each['elo']:.0f}",
                *(each[key] for key in ("wins", "ties", "losses")),
            ]
            for each in standings
            if each["component"] == component
        ]
        title = ranking["title"] + (f", set {component} of {len(components)}" if len(components) > 1 else "")
        print_table(title, ["", "system", "score", "95% CI", "Elo", "wins", "ties", "losses"], rows, text_columns=2)
    units = f"{ranking['ci_groups']:,} questions" if ranking["ci_groups"] else "rows"
    judges = ranking["ranked_by"]
    print(
        f"Bradley-Terry log strengths from {amount(ranking['n'], 'verdict')} by "
        f"{'; '.join(judges) if len(judges) < 4 else f'{len(judges):,} judges'}. "
        f"Intervals resample {units}. Left out as both wrong: {ranking['n_none']:,}.\n"
    )


def _judges(judges: Sequence[Figures]) -> None:
    rows = [
        [
            each["judge"],
            each["n"],
            each["n_unparseable"],
            percent((each["position"] or {}).get("consistency")),
            *(_share(each[key]) for key in ("position", "length", "own")),
        ]
        for each in judges
    ]
    columns = ["judge", "verdicts", "no verdict", "same if swapped", "first wins", "longer wins", "own wins"]
    print_table("Judges, in per cent (95% CI)", columns, rows)


def _fixed(value: float | None) -> str:
    return "-" if value is None else f"{round(value, 2) + 0.0:.2f}"


def _interval(figures: Figures) -> str:
    low, high = figures["ci_low"], figures["ci_high"]
    if low is None and high is None:
        return "-"
    return f"{'-inf' if low is None else _fixed(low)} to {'inf' if high is None else _fixed(high)}"


def _share(figures: Figures | None) -> str:
    if not figures or figures["share"] is None:
        return "-"
    return f"{100 * figures['share']:.0f} ({100 * figures['ci_low']:.0f}-{100 * figures['ci_high']:.0f})"
