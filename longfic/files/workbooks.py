"""The cells of Excel and OpenDocument workbooks, as text."""

import unicodedata
import zipfile
from pathlib import Path

from longfic.errors import LongficError

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx or .ods, and .xls
MAX_UNPACKED_BYTES = 500_000_000
MAX_CELLS = 20_000_000

# The rows that are not empty, each with its number from 1.
Rows = list[tuple[int, list[str]]]


def read_workbook(path: Path) -> dict[str, Rows]:
    """Each worksheet by name. A formula gives the value that was saved with it."""
    from python_calamine import CalamineError, CalamineWorkbook

    way_out = 'Save the table as .xlsx without a password, or as CSV ("CSV UTF-8" in Excel).'
    sheets = {}
    try:
        if _unpacked_size(path) > MAX_UNPACKED_BYTES:
            raise LongficError(f"{path} unpacks to over the limit of {MAX_UNPACKED_BYTES:,} bytes. Save it as CSV.")
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            for name in workbook.sheet_names:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                if sheet.height * sheet.width > MAX_CELLS:
                    raise LongficError(f"{path}, sheet {name!r}, is over the limit of {MAX_CELLS:,} cells.")
                rows = enumerate(sheet.to_python(), 1 + (sheet.start or (0, 0))[0])
                texts = ((number, list(map(_text, row))) for number, row in rows)
                sheets[name] = [(number, row) for number, row in texts if "".join(row).strip()]
    except (CalamineError, OSError, zipfile.BadZipFile) as error:
        raise LongficError(f"Cannot read {path} as a workbook: {error}. {way_out}") from None
    return sheets


def _unpacked_size(path: Path) -> int:
    if not zipfile.is_zipfile(path):
        return path.stat().st_size
    with zipfile.ZipFile(path) as archive:
        return sum(member.file_size for member in archive.infolist())


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    return unicodedata.normalize("NFC", str(cell)).replace("\r\n", "\n")
