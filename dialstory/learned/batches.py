"""The batches that the speaker model trains on. Each is made when asked for, and is the same whenever it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, islice
from random import Random

from dialstory.learned.hiding import Lesson, harder
from dialstory.learned.inputs import Reader
from dialstory.learned.tables import Tables, event_count

_POOL = 16  # So many batches' stories are sorted by length, which saves padding.


@dataclass(frozen=True)
class Batches:
    reader: Reader
    plan: Sequence[Sequence[Lesson]]
    seed: str

    @classmethod
    def of(cls, reader: Reader, lessons: Sequence[Lesson], stories: int, size: int, seed: str) -> "Batches":
        """So many stories in all, in passes over the lessons."""
        chance, lengths = Random(seed), [event_count(lesson.scene) for lesson in lessons]
        passes = (chance.sample(range(len(lessons)), len(lessons)) for _ in count())
        order = list(islice((at for one in passes for at in one), stories))
        pools = (
            sorted(order[at : at + _POOL * size], key=lengths.__getitem__) for at in range(0, stories, _POOL * size)
        )
        chosen = [lessons[at] for pool in pools for at in pool]
        return cls(reader, [chosen[at : at + size] for at in range(0, stories, size)], seed)

    def __len__(self) -> int:
        return len(self.plan)

    def __getitem__(self, number: int) -> list[Tables]:
        chance = Random(f"{self.seed} {number}")
        return [self.reader.read(*harder(lesson, chance)) for lesson in self.plan[number]]
