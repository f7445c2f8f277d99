"""An EPUB's documents in reading order, with what its package and navigation say about them."""

import posixpath
import zlib
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote
from zipfile import BadZipFile, ZipFile

from longfic.books.reading.archive import Archive, damaged
from longfic.books.reading.brackets import PICTURES
from longfic.books.reading.draft import Draft
from longfic.books.reading.headings import CONTENTS, matter_named
from longfic.books.reading.markup import read_html
from longfic.books.reading.navigation import mark_entries, read_entries
from longfic.books.reading.roles import MATTER_OF_TYPE, types_of
from longfic.errors import LongficError
from longfic.progress import note_once

if TYPE_CHECKING:
    from turbohtml import Element

# With its pictures and fonts, which are never unpacked.
MAX_UNPACKED_BYTES = 1_000_000_000


def read_epub(path: Path, max_text_bytes: int, encoding: str | None = None) -> Draft:
    try:
        with ZipFile(path) as zipped:
            if (size := sum(member.file_size for member in zipped.infolist())) > MAX_UNPACKED_BYTES:
                raise LongficError(f"{path} unpacks to {size:,} bytes, over the limit of {MAX_UNPACKED_BYTES:,}.")
            return _Package(Archive(zipped, max_text_bytes, encoding)).read()
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, OSError) as error:
        raise damaged(path, str(error)) from None


class _Package:
    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self.name = _package_name(archive)
        self.package = archive.parse(self.name)
        self.items = {item.attr("id"): item for item in self.package.select("manifest item")}
        self.draft = Draft(title=self._field("title"), author=self._field("creator"), language=self._field("language"))
        self.anchors: dict[str, dict[str, int]] = {}  # of each document; "" is its start

    def read(self) -> Draft:
        documents = self._spine()
        self._refuse_drm(documents)
        self.archive.check(list(documents))
        for name, cut in documents.items():
            self._add(name, cut)
        self._mark_landmarks(self.package.select("guide reference"), self.name)
        for name in self._navigation_files():
            page = self.archive.parse(name)
            self._mark_landmarks(page.select("nav a"), name)
            if entries := read_entries(page, partial(self._locate, name)):
                mark_entries(entries, self.draft.paragraphs)
                break
        return self.draft

    def _field(self, tag: str) -> str:
        element = self.package.select_one(tag)
        return " ".join(element.text.split()) if element else ""

    def _file(self, item: "Element") -> str | None:
        return self.archive.find(item.attr("href") or "?", self.name)

    def _spine(self) -> dict[str, str]:
        """The documents in reading order, each with what it is if it is not story."""
        documents: dict[str, str] = {}
        references = self.package.select("spine itemref")
        for place, reference in enumerate(references):
            item = self.items.get(reference.attr("idref"))
            href = (item.attr("href") if item else reference.attr("idref")) or "?"
            name = self.archive.find(href, self.name)
            cut = "pages outside the reading order" if reference.attr("linear") == "no" else ""
            if item and (item.attr("media-type") or "").startswith("image/"):
                self.draft.removed[PICTURES] += 0
            elif item and _is_nav(item):
                self.draft.removed[CONTENTS] += 0
            elif name:
                documents.setdefault(name, cut)
            elif item and not cut and 0 < place < len(references) - 1 and not matter_named(_stem(href)):
                raise self.archive.damaged(f"it has no {unquote(href)}, which stands amid its reading order")
            else:
                note_once(f"{self.archive.path} lists the page {unquote(href)!r}, but does not have it.")
        if not documents:
            raise self.archive.damaged("it has none of the pages that it should list")
        return documents

    def _refuse_drm(self, documents: dict[str, str]) -> None:
        """Fonts are often encrypted in books that anyone can read."""
        if name := self.archive.find("META-INF/encryption.xml"):
            listed = self.archive.parse(name).select("cipherreference")
            if any(self.archive.find(cipher.attr("uri") or "?") in documents for cipher in listed):
                raise self.archive.locked()

    def _add(self, name: str, cut: str) -> None:
        document = read_html(self.archive.text(name), lambda href: self.archive.style(self.archive.find(href, name)))
        start = len(self.draft.paragraphs)
        self.anchors[name] = {"": start} | {anchor: start + at for anchor, at in document.anchors.items()}
        for paragraph in document.paragraphs:
            paragraph.cut = paragraph.cut or cut
        if not document.paragraphs and matter_named(_stem(name)):
            del self.anchors[name]
        for first in document.story()[:1]:
            first.starts_file = True
            if not first.opens and _stem(name) != "index":
                first.matter = matter_named(_stem(name))
        self.draft.paragraphs += document.paragraphs
        self.draft.removed.update(document.removed)
        self.draft.language = self.draft.language or document.language

    def _navigation_files(self) -> list[str]:
        pages = [item for item in self.items.values() if _is_nav(item)]
        pages += [item for item in self.items.values() if (item.attr("href") or "").lower().endswith(".ncx")]
        return list(filter(None, map(self._file, pages)))

    def _locate(self, base: str, href: str) -> int | None:
        anchors = self.anchors.get(self.archive.find(href, base) or "", {})
        at = anchors.get(unquote(href.partition("#")[2]))
        return at if at is not None and at < len(self.draft.paragraphs) else None

    def _mark_landmarks(self, links: list["Element"], base: str) -> None:
        for link in links:
            kinds = [(link.attr("type") or "").lower(), *types_of(link)]
            matter = next((MATTER_OF_TYPE[kind] for kind in kinds if kind in MATTER_OF_TYPE), "")
            at = self._locate(base, link.attr("href") or "?")
            if matter and at is not None and not self.draft.paragraphs[at].opens:
                self.draft.paragraphs[at].matter = matter


def _package_name(archive: Archive) -> str:
    """As the container names it, or else the archive's first package file."""
    container = archive.find("META-INF/container.xml")
    rootfile = archive.parse(container).select_one("rootfile") if container else None
    named = archive.find(rootfile.attr("full-path") or "?") if rootfile else None
    if name := named or next((name for name in archive.names if name.lower().endswith(".opf")), None):
        return name
    raise archive.damaged("it has no package file")


def _is_nav(item: "Element") -> bool:
    return "nav" in (item.attr("properties") or "").split()


def _stem(name: str) -> str:
    return posixpath.splitext(posixpath.basename(name))[0].lower()
