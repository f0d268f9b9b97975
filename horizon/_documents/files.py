"""Tells a PDF from a text file, and both from what cannot be read. Everything here blocks, and raises Refusal."""

from __future__ import annotations

from pathlib import Path

from horizon._documents.pdf import LARGEST_PDF
from horizon._documents.refusals import unreadable
from horizon._guard.project_files import text_of
from horizon._wire.results import refusing_os_errors

_HEAD_BYTES = 1024
_SUFFIXES = {
    "spreadsheet": ".xlsx .xlsm .xlsb .xls .ods .numbers",
    "picture": ".png .jpg .jpeg .gif .webp .avif .bmp .tif .tiff .heic",
    "other_kind": ".docx .doc .odt .pptx .ppt .odp .zip .gz .tar .7z .rar .mp3 .mp4 .webm .exe",
}
_KINDS = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


def _start_of(path: Path, count: int) -> bytes:
    with refusing_os_errors(f"{path} cannot be read"), path.open("rb") as file:
        return file.read(count)


def is_pdf(path: Path) -> bool:
    """By its name or its first bytes, as a download may have any name."""
    return path.suffix.lower() == ".pdf" or _start_of(path, _HEAD_BYTES).lstrip().startswith(b"%PDF-")


def checked_pdf(content: bytes) -> bytes:
    if b"%PDF-" not in content[:_HEAD_BYTES]:
        raise unreadable("not_pdf" if content else "broken")
    return content


def pdf_content(path: Path) -> bytes:
    return checked_pdf(_start_of(path, LARGEST_PDF + 1))


def plain_text(path: Path) -> str:
    if kind := _KINDS.get(path.suffix.lower()):
        raise unreadable(kind)
    if "\0" in (text := text_of(path)):
        raise unreadable("other_kind")
    return text.replace("\r\n", "\n").removesuffix("\n")
