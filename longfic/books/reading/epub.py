"""An EPUB's documents, in the reading order that its spine gives."""

import posixpath
import zlib
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from longfic.books.reading.draft import Draft
from longfic.books.reading.markup import read_html
from longfic.errors import LongficError
from longfic.files.text import decode

# With its pictures and fonts, which are never unpacked.
MAX_UNPACKED_BYTES = 1_000_000_000
_CONTAINER = "META-INF/container.xml"
_ENCRYPTION = "META-INF/encryption.xml"


def read_epub(path: Path, max_text_bytes: int) -> Draft:
    try:
        with ZipFile(path) as archive:
            if (size := sum(member.file_size for member in archive.infolist())) > MAX_UNPACKED_BYTES:
                raise LongficError(f"{path} unpacks to {size:,} bytes, over the limit of {MAX_UNPACKED_BYTES:,}.")
            return _read_spine(archive, max_text_bytes)
    except (BadZipFile, ElementTree.ParseError, zlib.error, EOFError, NotImplementedError, OSError) as error:
        raise _damaged(path, str(error)) from None


def _read_spine(archive: ZipFile, limit: int) -> Draft:
    rootfile = _parse(archive, _CONTAINER, limit).find(".//{*}rootfile")
    if rootfile is None:
        raise _damaged(archive.filename, f"{_CONTAINER} names no package")
    package_name = rootfile.get("full-path", "")
    package = _parse(archive, package_name, limit)
    items = {item.get("id"): item for item in package.iterfind(".//{*}manifest/{*}item")}
    title, author, language = (
        " ".join(package.findtext(f".//{{*}}{tag}", "").split()) for tag in ("title", "creator", "language")
    )
    book = Draft(title=title, author=author, language=language)

    names = []
    for reference in package.iterfind(".//{*}spine/{*}itemref"):
        item = items.get(reference.get("idref"))
        if item is None:
            raise _damaged(archive.filename, f"its spine names {reference.get('idref')!r}, which its manifest lacks")
        if "nav" in item.get("properties", "").split():
            book.left_out.append("the table of contents")
        elif item.get("media-type", "").startswith("image/"):
            book.left_out.append("pictures")
        else:
            href = unquote(item.get("href", ""))
            names.append(posixpath.normpath(posixpath.join(posixpath.dirname(package_name), href)))

    # Fonts are often listed here in books that anyone can read.
    if _ENCRYPTION in archive.namelist():
        listed = _parse(archive, _ENCRYPTION, limit).iterfind(".//{*}CipherReference")
        if {unquote(cipher.get("URI", "")) for cipher in listed} & set(names):
            raise _locked(archive)
    _check(archive, names, limit)
    for name in names:
        document = read_html(decode(archive.read(name), f"{name} in {archive.filename}"))
        book.paragraphs += document.paragraphs
        book.headings |= document.headings
        book.left_out += document.left_out
    return book


def _parse(archive: ZipFile, name: str, limit: int) -> ElementTree.Element:
    _check(archive, [name], limit)
    return ElementTree.fromstring(decode(archive.read(name), f"{name} in {archive.filename}").lstrip())


def _check(archive: ZipFile, names: list[str], limit: int) -> None:
    """Before anything is unpacked. `zipfile` never unpacks more than the size that a member declares."""
    members = {member.filename: member for member in archive.infolist()}
    for name in names:
        if name not in members:
            raise _damaged(archive.filename, f"it has no {name}")
        if members[name].flag_bits & 1:
            raise _locked(archive)
    if (size := sum(members[name].file_size for name in names)) > limit:
        raise LongficError(f"The text of {archive.filename} unpacks to {size:,} bytes, over the limit of {limit:,}.")


def _damaged(path: object, cause: str) -> LongficError:
    return LongficError(f"{path} is not a whole EPUB: {cause}. Export or download it again.")


def _locked(archive: ZipFile) -> LongficError:
    return LongficError(f"{archive.filename} is locked with DRM or a password. Use a copy without the lock.")
