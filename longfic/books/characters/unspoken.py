"""Quotations that nobody says aloud: names, thoughts and what is written. The words around them show it."""

import re

_THINKS = (
    r"(?:thought|thinks|reflected|mused|(?:said|says|asked|told) (?:\w+ ){0,2}?(?:to )?(?:him|her|my)self"
    r"|(?:said|added|exclaimed|cried|replied|answered) (?:\w+ ){0,2}(?:mentally|inwardly)|pensa|pensait|pensó|dachte)"
)
_WRITES = r"(?:wrote|writes|had written|écrivait|escribió|schrieb)"
_PAPER = r"(?:letter|note|telegram|postscript|inscription|advertisement|placard|epistle|missive)"
_SUBJECT = r"(?:he|she|I|they|the \w+(?: \w+)?|(?:poor |old |little )?(?:[A-Z][\w’'-]*\.? ?){1,3})"
_UNSPOKEN_AFTER = re.compile(
    rf"[\s,_)(—–-]*(?:(?:{_SUBJECT} ?(?:had |would )?)?(?:{_THINKS}|{_WRITES})\b"
    r"(?! (?:of|about|it|that|for|a|on|down)\b)"
    rf"|(?:it|the {_PAPER}) (?:ran|read|said|began|went on|continued)\b|ran (?:the|his|her) \w+)"
)
_UNSPOKEN_BEFORE = re.compile(
    rf"(?:\b(?:{_THINKS}|thinking|(?:saying|thought|thinking) to (?:him|her|my)self|{_WRITES}|written)(?: {_SUBJECT})?"
    rf"|\b(?:ran|read|wrote|written|worded) (?:as follows|thus|these words|the following(?: \w+)?)"
    rf"|\b(?:following|this) {_PAPER}|\b(?:it|{_PAPER}) (?:ran|read|was as follows))[,:—–\s_-]*[,:—–-][\s_]*$"
)
_SALUTATION = re.compile(r"(?:M[Yy] )?D(?:ear|EAR)(?:est|EST)? [\w .’']{1,30}(?:[,:]$|[,:.] ?(?:--|—))")
_CHINESE_BEFORE = re.compile(
    "(?:[想思忖]|[尋寻]思|思量|[想思忖][著着]|心[中裏裡里內内下]暗?[喜驚惊]?[說说]?|暗暗?[喜忖]?|[寫写][著着的]?是?"
    "|(?:[書书詩诗詞词詔诏榜偈]|略)(?=[曰云]))[道曰云]?[：:﹕，]?$"
)
# A memorial, a notice or a eulogy, if it is long. These are given names too: 劉表, 呼延贊.
_CHINESE_DOCUMENT = re.compile("[表文贊讚赞][曰云][：:﹕，]?$")
_SHORTEST_DOCUMENT = 32  # Characters: four lines of seven, with their stops.
_CHINESE_AFTER = re.compile("[^，。：！？“「]{0,6}(?:想|心[裏裡里][說说]|[寫写]道)[。，]")
# The words before a name or title: known as "Old Thistle", whom the village called "Red Finch".
_NAMING = re.compile(
    r"(?:\b(?:(?:nick|sur)?named?|names|dubbed|christened|styled|termed|(?:en)?titled?|so[u]?briquet|alias|epithet"
    r"|(?:known|famous)(?: \w+){0,4} as"
    r"|(?:call(?:s|ed|ing)?|(?:nick)?nam(?:ed|ing)|dubbed) (?:him|her|it|them|me|\w+self)"
    r"|(?:was|were|is|are|be|been|whom?|which|as)(?: \w+){0,3} called)(?: of| was| is)?[,:]?[\s_]*"
    r"|(?:名|[號号]|人都?|都)叫[：:]?)$"
)
_SMALL_WORDS = frozenset("a an the of and in on at to o' de du la le von van".split())


def is_unspoken(said: str, before: str, after: str) -> bool:
    """Whether a quotation is thought or written. `before` is what leads into it, and `after` what follows its mark."""
    return bool(
        _UNSPOKEN_BEFORE.search(before)
        or _CHINESE_BEFORE.search(before[-6:])
        or (len(said) >= _SHORTEST_DOCUMENT and _CHINESE_DOCUMENT.search(before[-6:]))
        or _CHINESE_AFTER.match(after)
        or _SALUTATION.match(said)
        # After a full stop, "She thought a while" is a sentence of its own.
        or (_UNSPOKEN_AFTER.match(after) and (not said.endswith(".") or after.lstrip()[:1].islower()))
    )


def is_announced_as_name(before: str) -> bool:
    return bool(_NAMING.search(before))


def looks_like_name(said: str) -> bool:
    """Whether every word but the small ones has a capital, and nothing is asked or exclaimed."""
    return not said.endswith(("!", "?")) and all(word[0].isupper() or word in _SMALL_WORDS for word in said.split())
