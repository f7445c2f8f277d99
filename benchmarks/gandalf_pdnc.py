"""The shipped casts' names and genders against PDNC's character lists, for the novels that are in both.

python benchmarks/gandalf_pdnc.py
"""

import re
from collections import Counter
from collections.abc import Iterable

from dialstory.labelling.corpora import pdnc_splits, read_pdnc
from longfic.books.catalog import CASTS
from longfic.books.characters.casts import Character, read_cast


def spelling(name: str) -> str:
    return " ".join(re.findall(r"\w+", name.lower())).removeprefix("the ")


def forms(character: Character) -> set[str]:
    return {spelling(name) for name in (character.name, character.short, *character.aliases)}


def counterpart(ours: Character, theirs: Iterable[Character]) -> Character | None:
    """The one who has our full name or, failing that, the most of our other names."""
    ranked = [((spelling(ours.name) in forms(each), len(forms(ours) & forms(each))), each) for each in theirs]
    (_, shared), best = max(ranked, key=lambda pair: pair[0])
    return best if shared else None


def main() -> None:
    counts: Counter[str] = Counter()
    for book in pdnc_splits():
        if not (path := CASTS / f"{book}.toml").exists():
            continue
        pdnc = read_pdnc(book)
        assert pdnc.cast is not None
        counts["novels"] += 1
        found = set()
        for ours in read_cast(path).characters.values():
            theirs = counterpart(ours, pdnc.cast.characters.values())
            found |= {theirs.id} if theirs else set()
            if not ours.facts:
                continue
            counts["described characters"] += 1
            if theirs is None:
                print(f"{book}: {ours.name} has no name in common with any of PDNC's characters")
                continue
            counts["... with a name that PDNC lists"] += 1
            if "unknown" not in (ours.gender, theirs.gender):
                counts["... with a gender in both"] += 1
                counts["... with the same gender"] += ours.gender == theirs.gender
                if ours.gender != theirs.gender:
                    print(f"{book}: {ours.name} is {ours.gender}, and PDNC's {theirs.name} is {theirs.gender}")
        counts["PDNC's major and intermediate characters"] += len(pdnc.leading)
        counts["... who are in our casts"] += len(found.intersection(pdnc.leading))
        for name in sorted(set(pdnc.leading) - found):
            print(f"{book}: PDNC's {name} is not in our cast by that name")
    for name, count in counts.items():
        print(f"{count:5} {name}")


if __name__ == "__main__":
    main()
