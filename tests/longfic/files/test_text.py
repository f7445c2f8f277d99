import random

import pytest

from longfic.errors import LongficError
from longfic.files.text import decode, read_text

WESTERN = "“Zoë paid £5 for the café’s last crème brûlée,” said the baker, who had wanted it.\nNobody else came.\n"
CHINESE = "那一年冬天，鎮上的人都說橋下住著一個會算帳的老人，可是誰也沒有見過他。\n孩子們每天都去看。\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(WESTERN, encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")]
    + [(CHINESE, encoding) for encoding in ("utf-8", "gb18030", "big5")],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_give_the_same_text(text, encoding, newline, capsys):
    assert decode(text.replace("\n", newline).encode(encoding), "tale.txt") == text
    assert ("tale.txt is not UTF-8" in capsys.readouterr().err) != encoding.startswith("utf")


def test_utf8_in_mixed_scripts_stays_utf8():
    for cut in range(1, len(CHINESE)):
        text = WESTERN[: cut * 2] + CHINESE[:cut] + WESTERN
        assert decode(text.encode(), "tale.txt") == text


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
