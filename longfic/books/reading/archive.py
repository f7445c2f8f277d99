"""The files within an EPUB, found as leniently as e-readers find them."""

import posixpath
import re
import unicodedata
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import unquote
from zipfile import ZipFile

from longfic.books.reading.markup import close_tags, xml_encoding
from longfic.errors import LongficError
from longfic.files.text import decode

if TYPE_CHECKING:
    from turbohtml import Document

NAME_ENCODING = "Name its encoding with `encoding=`."


class Archive:
    def __init__(self, zipped: ZipFile, max_text_bytes: int, encoding: str | None) -> None:
        self.path = zipped.filename
        self._zipped = zipped
        self._limit = max_text_bytes
        self._encoding = encoding
        self.names = [name for name in zipped.namelist() if not name.startswith("__MACOSX/")]
        self._exact = set(self.names)
        self._folded = {_fold(name): name for name in self.names}
        self.style = cache(self._style)

    def find(self, href: str, base: str = "") -> str | None:
        """The file that a link in the file `base` means, whatever its letter case, slashes and escapes."""
        path = href.partition("#")[0].replace("\\", "/")
        for spelling in (unquote(path), path):
            for folder in (posixpath.dirname(base), ""):
                name = posixpath.normpath(posixpath.join(folder, spelling)).lstrip("/") if path else base
                if found := name if name in self._exact else self._folded.get(_fold(name)):
                    return found
        return None

    def check(self, names: list[str]) -> None:
        """Refuse files before they are unpacked. `zipfile` never unpacks more than the size that one declares."""
        members = [self._zipped.getinfo(name) for name in names]
        if any(member.flag_bits & 1 for member in members):
            raise self.locked()
        if (size := sum(member.file_size for member in members)) > self._limit:
            raise LongficError(f"The text of {self.path} unpacks to {size:,} bytes, over the limit of {self._limit:,}.")

    def text(self, name: str) -> str:
        self.check([name])
        data = self._zipped.read(name)
        # In XML the declaration counts, and without an encoding it means UTF-8, whatever a <meta> says.
        declared = xml_encoding(data) or ("utf-8" if data.startswith(b"<?xml") else None)
        return decode(data, f"{name} in {self.path}", self._encoding or declared, NAME_ENCODING)

    def parse(self, name: str) -> "Document":
        """An XML file by HTML's rules, which forgive a bare & or an undeclared prefix. Tags lose their prefixes."""
        import turbohtml

        text = re.sub(r"(</?)\w+:", r"\1", self.text(name))
        return turbohtml.parse(close_tags(re.sub(r"<!\[CDATA\[|\]\]>", "", text)), positions=False)

    def _style(self, name: str | None) -> str:
        if name is None:
            return ""
        self.check([name])
        return self._zipped.read(name).decode("utf-8-sig", "replace")

    def damaged(self, cause: str) -> LongficError:
        return damaged(self.path, cause)

    def locked(self) -> LongficError:
        return LongficError(f"{self.path} is locked with DRM or a password. Use a copy without the lock.")


def damaged(path: object, cause: str) -> LongficError:
    return LongficError(f"{path} is not a whole EPUB: {cause}. Export or download it again.")


def _fold(name: str) -> str:
    with suppress(UnicodeError):  # Some programs write UTF-8 names without saying so.
        name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name.replace("\\", "/")).casefold()
