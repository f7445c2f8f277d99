"""Side-by-side verdicts reduced to counts, in an order that depends on neither the rows' order nor any name.

The same seed then draws the same rounds however the data was sorted or its systems were called.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from longfic.errors import LongficError
from longfic.stats.columns import as_list, encode
from longfic.stats.intervals import group_codes
from longfic.stats.verdicts import VERDICTS, normalize_verdict

__all__ = ["Comparisons", "count_comparisons"]

# Time grows with the cube of this number. Public leaderboards have a few hundred.
MAX_SYSTEMS = 1000
_A, _B, _TIE, _NONE = range(4)


@dataclass(frozen=True)
class Comparisons:
    """The units to resample (groups, or else rows), with identical units kept once and counted.

    Entry e: a unit of kind `unit[e]` holds `times[e]` wins of `winner[e]` over `loser[e]`, or ties if `tie[e]`.
    """

    systems: list[Any]
    twins: np.ndarray  # equal for systems that only their names tell apart
    counts: np.ndarray  # units of each kind
    unit: np.ndarray
    winner: np.ndarray
    loser: np.ndarray
    tie: np.ndarray
    times: np.ndarray
    groups: int  # 0 if the units are rows
    left_out: int


def count_comparisons(system_a: Any, system_b: Any, verdict: Any, groups: Any) -> Comparisons:
    left, right = as_list(system_a, "system_a"), as_list(system_b, "system_b")
    verdicts = as_list(verdict, "verdict")
    group = group_codes(groups, system_a=left, system_b=right, verdict=verdicts)
    systems, a, b = _system_codes(left, right)
    codes, spellings = encode(verdicts, "verdict")
    outcome = np.array([VERDICTS.index(normalize_verdict(spelling)) for spelling in spellings])[codes]
    kept = outcome != _NONE
    if not kept.any():
        raise LongficError("Every verdict is 'none', so there is nothing to rank. Add other verdicts.")

    size = len(systems)
    n_groups = 0 if group is None else int(np.count_nonzero(np.bincount(group[kept])))
    keys = _pack(group if group is not None and n_groups > 1 else 0, a, b, outcome == _B, outcome == _TIE, size)
    keys, times = np.unique(keys[kept], return_counts=True)
    unit, winner, loser, tie = _unpack(keys, size)

    place, twins = _canonical_places(unit, winner, loser, tie, times, size)
    cells = _pack(0, place[winner], place[loser], False, tie, size)
    if n_groups > 1:
        digests = _sums(unit, _mix(cells, times), unit.max() + 1)
        present = np.unique(unit)
        _, first, counts = np.unique(digests[present], return_index=True, return_counts=True)
        kind = np.full(len(digests), -1)
        kind[present[first]] = np.arange(len(first))
        chosen = kind[unit] >= 0
        keys, times = (kind[unit] * 2 * size**2 + cells)[chosen], times[chosen]
        order = np.argsort(keys)
        keys, times = keys[order], times[order]
    else:
        order = np.argsort(cells)
        keys, counts, times = np.arange(len(cells)) * 2 * size**2 + cells[order], times[order], np.ones_like(times)
    by_place = np.argsort(place)
    unit, winner, loser, tie = _unpack(keys, size)
    return Comparisons(
        systems=[systems[system] for system in by_place],
        twins=twins[by_place],
        counts=counts,
        unit=unit,
        winner=winner,
        loser=loser,
        tie=tie,
        times=times,
        groups=n_groups if n_groups > 1 else 0,
        left_out=int((~kept).sum()),
    )


def _system_codes(left: list[Any], right: list[Any]) -> tuple[list[Any], np.ndarray, np.ndarray]:
    (a, names_a), (b, names_b) = encode(left, "system_a"), encode(right, "system_b")
    names = {*names_a, *names_b}
    if not (all(isinstance(name, str) and name.strip() for name in names) or all(type(name) is int for name in names)):
        raise LongficError("Systems must be named all by strings that aren't blank, or all by integers.")
    if len(names) > MAX_SYSTEMS:
        raise LongficError(
            f"There are {len(names):,} systems, and the limit is {MAX_SYSTEMS:,}. "
            "Check that `system_a` and `system_b` hold the systems' names, not their answers."
        )
    index = {name: code for code, name in enumerate(sorted(names))}
    a, b = np.array([index[name] for name in names_a])[a], np.array([index[name] for name in names_b])[b]
    if (a == b).any():
        row = int(np.argmax(a == b))
        raise LongficError(f"Row {row} compares {left[row]!r} with itself, which ranks nothing. Leave such rows out.")
    return list(index), a, b


def _pack(unit: Any, a: np.ndarray, b: np.ndarray, b_won: Any, tie: np.ndarray, size: int) -> np.ndarray:
    """One integer for each comparison, the same whichever side a system stood on."""
    pair = np.where(b_won | (tie & (a > b)), b * size + a, a * size + b)
    return (unit * size**2 + pair) * 2 + tie


def _unpack(keys: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    return keys // (2 * size**2), keys // (2 * size) % size, keys // 2 % size, keys % 2 == 1


def _canonical_places(
    group: np.ndarray, winner: np.ndarray, loser: np.ndarray, tie: np.ndarray, times: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """Numbers the systems by their records alone (colour refinement), and marks those whose records are alike."""
    system, opponent, groups = np.r_[winner, loser], np.r_[loser, winner], np.r_[group, group]
    results = _mix(np.r_[np.where(tie, 0, 1), np.where(tie, 0, 2)], np.r_[times, times])

    def refine(colours: np.ndarray) -> np.ndarray:
        while colours.max() < size - 1:
            records = _mix(results, colours[system], colours[opponent])
            records = _mix(records, _sums(groups, records, group.max() + 1)[groups])
            finer = np.unique(_mix(colours, _sums(system, records, size)), return_inverse=True)[1]
            if finer.max() == colours.max():
                break
            colours = finer
        return colours

    twins = places = refine(np.zeros(size, dtype=np.int64))
    while places.max() < size - 1:
        # Twins can stand in for each other, so singling out any one of them gives the same table.
        singled = np.arange(size) == np.argmax(places == np.argmax(np.bincount(places)))
        places = refine(np.unique(2 * places + singled, return_inverse=True)[1])
    return places, twins


def _mix(*columns: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each row of integers."""
    state = np.zeros(len(columns[0]), dtype=np.uint64)
    for column in columns:
        state += column.astype(np.uint64) + np.uint64(1)
        for _ in range(2):
            state *= np.uint64(0x9E3779B97F4A7C15)
            state ^= state >> np.uint64(29)
    return state


def _sums(index: np.ndarray, hashes: np.ndarray, size: int) -> np.ndarray:
    """Hashes of unordered collections."""
    sums = np.zeros(size, dtype=np.uint64)
    np.add.at(sums, index, hashes)
    return sums
