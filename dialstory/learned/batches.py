"""The batches that the speaker model trains on. Each is made when asked for, and is the same whenever it is."""

import math
from collections.abc import Sequence
from functools import cache
from random import Random

from dialstory.learned.hiding import Lesson, harder
from dialstory.learned.inputs import Reader
from dialstory.learned.tables import Tables, event_count

_VERSIONS = 4  # Of each story. Making one costs as much as training on it, so later passes use them again.
_POOL = 16  # So many batches' stories are sorted by length, which saves padding.


class Batches:
    """So many stories in all, in passes over the lessons."""

    def __init__(self, reader: Reader, lessons: Sequence[Lesson], stories: int, size: int, seed: str) -> None:
        self._reader, self._seed, self._count = reader, seed, math.ceil(stories / size)
        stories = min(stories, _VERSIONS * len(lessons))
        length = cache(lambda at: event_count(lessons[at].scene))
        chance, pool = Random(seed), _POOL * size
        order = [at for _ in range(_VERSIONS) for at in chance.sample(range(len(lessons)), len(lessons))][:stories]
        pools = (sorted(order[start : start + pool], key=length) for start in range(0, stories, pool))
        chosen = [lessons[at] for one in pools for at in one]
        self._plan = [chosen[at : at + size] for at in range(0, stories, size)]
        self._made: dict[int, list[Tables]] = {}

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, number: int) -> list[Tables]:
        number %= len(self._plan)
        if number not in self._made:
            chance = Random(f"{self._seed} {number}")
            self._made[number] = [self._reader.read(*harder(lesson, chance)) for lesson in self._plan[number]]
        return self._made[number]
