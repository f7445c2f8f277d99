import random

import pytest

from longfic.errors import LongficError
from longfic.files.text import decode, read_text

WESTERN = "“Zoë paid £5 for the café’s last crème brûlée,” said the baker, who had wanted it.\nNobody else came.\n"
CHINESE = "那一年冬天，鎮上的人都說橋下住著一個會算帳的老人，可是誰也沒有見過他。\n孩子們每天都去看。\n"
RUSSIAN = "Старый паром стоял у берега, и никто не хотел плыть в такую погоду.\nВетер не стихал.\n"
CZECH = "Starý přívoz stál u břehu a nikdo nechtěl přes řeku.\n"
PLAIN = "The lock-keeper wound the gates open and let the barge go through.\n" * 40


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(WESTERN, encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")]
    + [(CHINESE, encoding) for encoding in ("utf-8", "gb18030", "gbk", "cp950")]
    + [(RUSSIAN, "cp1251")],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_give_the_same_text(text, encoding, newline, capsys):
    assert decode(text.replace("\n", newline).encode(encoding), "tale.txt") == text
    assert ("tale.txt is not UTF-8" in capsys.readouterr().err) != encoding.startswith("utf")


@pytest.mark.parametrize("around", ["", PLAIN], ids=["alone", "in a page"])
@pytest.mark.parametrize(
    "line", ["Her protégée’s début.", "Ann’s dog didn’t bark.", "It cost £5.", "naïve", "Cæsar", "‘“No,”’ he said."]
)
def test_english_with_few_other_characters_is_windows_1252(line, around):
    text = f"{around}{line}\n{around}"
    assert decode(text.encode("cp1252"), "tale.txt") == text


def test_a_declared_charset_is_obeyed():
    page = f'<meta charset="iso-8859-2"><p>{CZECH}'
    assert decode(page.encode("iso-8859-2"), "tale.html") == page


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(CZECH, "cp1250"), (CZECH, "latin2"), (WESTERN, "mac-roman"), (WESTERN, "utf-32"), (WESTERN, "UTF-16LE")],
)
def test_any_other_encoding_can_be_named(text, encoding, capsys):
    assert decode(text.encode(encoding), "tale.txt", encoding) == text
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("encoding", ["klingon", "base64", "a\0"])
def test_an_unknown_encoding_is_refused(encoding):
    with pytest.raises(LongficError, match="is not an encoding"):
        decode(b"Rain.", "tale.txt", encoding)


@pytest.mark.parametrize("encoding", [None, "utf-8"])
def test_a_stray_byte_in_utf8_is_refused_with_its_line(encoding):
    data = ("“Go on,” said the lock-keeper.\n" * 30).encode() + b"The caf\xe9 was shut.\n"
    with pytest.raises(LongficError, match="line 31 "):
        decode(data, "tale.txt", encoding)


def test_utf8_in_mixed_scripts_stays_utf8():
    for cut in range(1, len(CHINESE)):
        text = WESTERN[: cut * 2] + CHINESE[:cut] + WESTERN
        assert decode(text.encode(), "tale.txt") == text


@pytest.mark.parametrize("text", ["", PLAIN], ids=["empty", "plain"])
def test_ascii_gets_no_note(text, capsys):
    assert decode(text.encode(), "tale.txt") == text
    assert capsys.readouterr().err == ""


def test_accents_are_composed():
    assert decode("Zoe\u0308 came home.".encode(), "tale.txt") == "Zoë came home."


@pytest.mark.parametrize("data", [bytes(2000), random.Random(0).randbytes(5000)], ids=["zeros", "noise"])
def test_binary_is_refused(data):
    with pytest.raises(LongficError, match="not a text file"):
        decode(data, "tale.txt")


def test_missing_and_oversized_files_are_refused(tmp_path):
    path = tmp_path / "tale.txt"
    with pytest.raises(LongficError, match="No such file"):
        read_text(path)
    path.write_text("eleven long")
    assert read_text(path, 11) == "eleven long"
    with pytest.raises(LongficError, match="limit of 10 bytes"):
        read_text(path, 10)
