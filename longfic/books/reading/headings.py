"""What headings look like in English, French, German, Spanish, Russian and Chinese."""

import re

from longfic.books.reading.paragraphs import CHINESE_CHAPTER, CHINESE_EXTRA, CHINESE_PART

MAX_HEADING_CHARACTERS = 500
_MAX_PART_CHARACTERS = 120
_MAX_NAME_CHARACTERS = 80

_ROMAN = r"(?=[IVXLC])C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})"
_SPELLED = (
    "(?:twent|thirt|fort|fift|sixt|sevent|eight|ninet)(?:y|ieth)|(?:thir|four|fif|six|seven|eigh|nine)teen(?:th)?"
    "|(?:four|six|seven|ten|eleven)(?:th)?|one|two|three|five|eight|nine|twelve|first|second|third|fifth|eighth|ninth"
    "|twelfth|last"
)
_NUMBER = rf"(?:\d{{1,4}}(?:\.{_ROMAN})?|(?i:{_ROMAN}|(?:the )?(?:{_SPELLED})(?:-(?:{_SPELLED}))?))(?![^\W_])"
_FOREIGN_WORD = "|".join(
    [
        r"premi[eè]re?|seconde?|derni[eè]re?|\w+i[eè]me|un|deux|trois|quatre|cinq|six|sept|huit|neuf|dix|onze|douze",
        "treize|quatorze|quinze|seize|vingt|trente|quarante|cinquante|soixante",
        r"(?:eins|einund|erst|zwei|zwanzig|drei|dritt|vier|fünf|sech|sieb|acht|neun|zehn|elf|zwölf|letzt)\w*",
        r"(?:primer|segund|tercer|cuart|quint|sext|s[eé]p?tim|octav|noven|(?:un|duo)?d[eé]cim|\w+g[eé]sim|[uú]ltim)\w*",
        r"uno|dos|tres|cuatro|cinco|seis|siete|ocho|nueve|diez|once|doce|trece|catorce|quince|(?:dieci|veint)\w+",
        "treinta|cuarenta|cincuenta",
        r"(?:перв|втор|трет|четв[её]рт|пят|шест|седьм|восьм|девят|десят|\w+дцат|сорок|последн)\w*",
    ]
)
_FOREIGN_NUMBER = rf"(?i:(?:{_FOREIGN_WORD})(?:[ -](?:et[ -]|y )?(?:{_FOREIGN_WORD})){{0,2}})(?![^\W_])"
_ANY_NUMBER = rf"(?:{_NUMBER}|{_FOREIGN_NUMBER})"
_NUMBER_FIRST = rf"(?:{_FOREIGN_NUMBER}|\d{{1,3}}\.|{_ROMAN}\.)"
_FOREIGN_CHAPTER = "(?i:chapitre|cap[ií]tulo|capitolo|kapitel|глава)"
# After the number comes nothing or a title: not the rest of a sentence such as "Chapter 3 was dull".
_THEN_TITLE = r"(?=[\W_]*$|\s*[.:—–-]|[\W_]+[^\W_a-zß-ÿа-яё])"

# From the surest style of chapter heading to the least sure. A match ends where the title starts.
STYLES = [
    re.compile(
        rf"[_*]*(?:(?:(?i:chapter|chap\.|stave) {_NUMBER}|{_NUMBER_FIRST} {_FOREIGN_CHAPTER}"
        rf"|{_FOREIGN_CHAPTER} {_ANY_NUMBER}){_THEN_TITLE}"
        rf"|\S+es Kapitel\W*$|{CHINESE_CHAPTER})"
    ),
    re.compile(rf"[-_\[ ]*(?:\d{{1,3}}|{_ROMAN}|(?=[A-Z]){_NUMBER})[-_\]. ]*$"),
    re.compile(rf"(?:\d{{1,3}}|{_ROMAN})(?:\. |--|—)(?=\W*[A-ZА-Я])"),
]
# For a user's book that the styles above leave mostly undivided: "Letter 4", "IV The Quay", and titles in capitals.
LAST_STYLES = [
    re.compile(rf"(?i:adventure|canto|day|episode|letter|night|section|story|tale) {_NUMBER}{_THEN_TITLE}"),
    re.compile(rf"(?:\d{{1,3}}|{_ROMAN}) [A-Z].{{0,80}}\w$"),
    re.compile(r"(?=.*[A-ZА-Я]{3})(?:MRS?\.|DR\.|ST\.|[A-ZА-Я]|(?<=.)[\d ,'’-]){3,80}(?<=\w)\.?$"),
]
_PART = re.compile(
    rf"(?:(?i:book|part|volume|phase) {_NUMBER}|{_NUMBER_FIRST} (?i:partie|parte|teil|buch|band|часть)"
    rf"|(?i:livre|partie|tome|libro|parte|tomo|teil|buch|часть|книга|том) {_ANY_NUMBER}){_THEN_TITLE}"
    rf"|\S+ PARTIE$|{CHINESE_PART}"
)
_NAMED = re.compile(
    r"[_*]*(?:(?i:(?:the )?(?:prologue|epilogue|prelude|finale|conclusion|introduction|foreword|afterword)"
    r"|épilogue|prolog|epilog|pr[oó]logo|ep[ií]logo|пролог|эпилог)[\W_]*$"
    rf"|(?:PROLOGUE|EPILOGUE|Prologue|Epilogue)[.:—-]|{CHINESE_EXTRA})"
)
_BARE = re.compile(
    rf"[\W_]*(?:(?:\w+ |(?i:chap)\. )?{_NUMBER}|{_FOREIGN_CHAPTER} {_FOREIGN_NUMBER}|{_NUMBER_FIRST} {_FOREIGN_CHAPTER}"
    r"|第\w{1,8}[章回])[\W_]*"
)
_ONE = re.compile(
    r"(?i)\b(?:0*1|i|one|first|premi\w+|un|uno|primer\w*|eins|erste\w?|перв\w+)\b|第\s*0*[一1]\s*[章回卷部]"
)
_BYLINE = re.compile(r"[\W_]*(?:(?i:(?:written |illustrated |translated |edited )?by|par|von|por) [A-Z]|作者).{0,50}")
_THE_END = re.compile(r"(?i)[\W_]*(?:the end|finis|fin|ende|конец|全[书書文]完)[\W_]*")

CONTENTS = "the contents"
NOTES = "notes"
TITLE_PAGE = "the title page"
# Headings of front and back matter. An introduction is not among them, since it often frames the story.
_MATTER = {
    CONTENTS: "(?:table of |brief |detailed )?contents(?: of vol.*)?|list of chapters|table(?: des mati[eè]res)?"
    "|sommaire|inhalt(?:sverzeichnis)?|[ií]ndice|contenido|оглавление|содержание|目 ?[录錄次]",
    "the list of illustrations": "(?:list of )?(?:full page )?(?:illustrations|maps|plates)",
    TITLE_PAGE: "(?:front |back )?cover(?: page)?|(?:half ?)?title ?page|half title|couverture|page de titre|titelseite"
    "|portada|cubierta|обложка|封面|扉[页頁]",
    "the imprint": "copyright(?: page| notice| information)?|imprint|colophon|credits|licen[cs]e|impressum|créditos"
    "|mentions légales|版[权權](?:信息|[页頁])?",
    "the dedication": "dedication|dédicace|widmung|dedicatoria|посвящение",
    "the epigraph": "epigraph",
    "the preface": r"(?:the |a )?(?:\w+ s |original )?(?:preface|foreword)(?: (?:to|of|by) .*)?|prefatory note"
    "|(?:note|introduction) to th[a-z ]+ edition|préface|avant propos|vorwort|prefacio|предисловие|前言|自序",
    "the afterword": "afterword|postface|nachwort|послесловие|[后後][记記]|完[本结結]感言",
    "the summary": "summary|synopsis|about (?:the|this) book|аннотация|(?:[内內]容|作品)?[简簡]介",
    "the list of characters": "dramatis person(?:ae|æ)|(?:list|cast) of characters|personnages|personajes",
    NOTES: r"(?:end ?|foot ?|explanatory )?notes|(?:author|editor|translator|publisher|transcriber) ?s? notes?"
    "|a note on the .*|footnotes .*|notes? to chapter .*|glossary|index|errata"
    "|anmerkungen|fußnoten|notas|примечания|注[释釋]",
    "the acknowledgements": "acknowledge?ments?|remerciements|danksagung|agradecimientos|благодарности|致[谢謝]",
    "the note on the author": r"about the (?:author|translator|illustrator|publisher)s?|biographical note"
    "|à propos de l auteur|über (?:den autor|die autorin)|sobre (?:el autor|la autora)|об авторе|作者[简簡]介",
    "advertisements": "(?:also|(?:other |more )?(?:books|titles|novels|works)) (?:by|from) .*|by the same author"
    "|(?:advance )?praise for .*|advertisements|newsletters?|du même auteur",
}
_MATTER_NAME = re.compile("|".join(f"({names})" for names in _MATTER.values()))


def is_heading(line: str) -> bool:
    """Whether the line is a numbered chapter heading beyond doubt."""
    return bool(STYLES[0].match(line))


def is_part(paragraph: str) -> bool:
    """Whether it heads a volume, book or part."""
    return len(paragraph) <= _MAX_PART_CHARACTERS and bool(_PART.match(paragraph))


def is_named(paragraph: str) -> bool:
    """Whether it heads a chapter that has a name in place of a number, such as an epilogue."""
    return len(paragraph) <= MAX_HEADING_CHARACTERS and bool(_NAMED.match(paragraph))


def is_bare(heading: str) -> bool:
    """Whether it is a number without a title, such as "IV." or "Chapter 4"."""
    return len(heading) <= MAX_HEADING_CHARACTERS and bool(_BARE.fullmatch(heading))


def is_title(paragraph: str) -> bool:
    """Whether it could be the title under a bare number."""
    if len(paragraph) > MAX_HEADING_CHARACTERS or is_bare(paragraph):
        return False
    if paragraph.isupper():
        return not paragraph.endswith(('!"', "!”"))
    return len(paragraph) <= _MAX_NAME_CHARACTERS and paragraph[0].isupper() and paragraph[-1].isalpha()


def is_byline(paragraph: str) -> bool:
    return len(paragraph) <= _MAX_NAME_CHARACTERS and bool(_BYLINE.fullmatch(paragraph))


def is_the_end(paragraph: str) -> bool:
    return len(paragraph) <= _MAX_NAME_CHARACTERS and bool(_THE_END.fullmatch(paragraph))


def numbering(paragraph: str) -> str:
    """A numbered heading without its title, such as "chapter iv". Empty for any other paragraph."""
    if len(paragraph) > MAX_HEADING_CHARACTERS:
        return ""
    match = next(filter(None, (pattern.match(paragraph) for pattern in (*STYLES, _PART))), None)
    return plain_words(match[0]) if match else ""


def is_first(heading: str) -> bool:
    """Whether it has the number one."""
    return bool(_ONE.search(numbering(heading)))


def matter_named(heading: str) -> str:
    """The front or back matter that has such a heading, if any."""
    match = _MATTER_NAME.fullmatch(plain_words(heading)) if len(heading) <= _MAX_NAME_CHARACTERS else None
    return list(_MATTER)[match.lastindex - 1] if match and match.lastindex else ""


def plain_words(text: str) -> str:
    """In lower case and without punctuation."""
    return re.sub(r"[\W_]+", " ", text).strip().lower()
