"""The process that opens one PDF. It takes the file on its input and a request as its argument, and prints JSON."""

from __future__ import annotations

import base64
import ctypes
import faulthandler
import json
import sys
import time
from collections.abc import Iterator

import pypdfium2 as pdfium
from pypdfium2 import raw

from horizon._documents.pdf_layout import Letter, placed, text_from
from horizon._json import Json

# PDFium's sign for a hyphen that ends a line.
_HYPHENS = {2: "-", 0xFFFE: "-"}
_PIXELS_A_POINT = 2
_LONGEST_SIDE = 2_400


def _letters(page: pdfium.PdfPage) -> Iterator[Letter]:
    text = page.get_textpage()
    x, y, box, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF(), raw.FS_MATRIX()
    for index in range(text.count_chars()):
        code = raw.FPDFText_GetUnicode(text.raw, index)
        letter = _HYPHENS.get(code) or (chr(code) if 0 < code <= sys.maxunicode else "\ufffd")
        if letter.isspace():
            yield Letter(letter)
            continue
        raw.FPDFText_GetCharOrigin(text.raw, index, x, y)
        raw.FPDFText_GetLooseCharBox(text.raw, index, box)
        # FPDFText_GetCharAngle would take the slant of italics for a turn.
        raw.FPDFText_GetMatrix(text.raw, index, matrix)
        corners = (box.left, box.bottom, box.right, box.top)
        yield placed(letter if letter >= " " else "\ufffd", (matrix.a, matrix.b), (x.value, y.value), corners)


def _flattened(document: pdfium.PdfDocument, number: int) -> pdfium.PdfPage:
    """What is filled into a form becomes a part of the page, once that is loaded again."""
    page = document[number - 1]
    raw.FPDFPage_Flatten(page.raw, raw.FLAT_NORMALDISPLAY)
    page.close()
    return document[number - 1]


def _picture(page: pdfium.PdfPage) -> Json:
    scale = min(_PIXELS_A_POINT, _LONGEST_SIDE / max(page.get_size()))
    bitmap = page.render(scale=scale, rev_byteorder=True, force_bitmap_format=raw.FPDFBitmap_BGRx)
    return {"width": bitmap.width, "height": bitmap.height, "rgbx": base64.b64encode(bitmap.buffer).decode()}


def _read(document: pdfium.PdfDocument, number: int, pictured: bool) -> Json:
    try:
        page = _flattened(document, number)
        found = {"text": text_from(_letters(page)), "drawn": raw.FPDFPage_CountObjects(page.raw) > 0}
        found |= {"picture": _picture(page)} if pictured else {}
    except pdfium.PdfiumError:
        return {"number": number, "text": "", "broken": True}
    page.close()
    return {"number": number, **found}


def _answer(content: bytes, request: Json) -> Json:
    try:
        document = pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        return {"fault": "password" if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY) else "broken"}
    document.init_forms()
    count, pages, enough = len(document), [], time.monotonic() + request["seconds"] / 2
    if any(first > count for first, _ in request["ranges"]):
        return {"fault": "range", "count": count}
    wanted = sorted({one for first, last in request["ranges"] for one in range(first, min(last or count, count) + 1)})
    for number in wanted[: request["most"]]:
        pages.append(_read(document, number, request["pictured"]))
        if time.monotonic() > enough:
            break
    return {"count": count, "pages": pages, "next": next(iter(wanted[len(pages) :]), None)}


if __name__ == "__main__":
    given = json.loads(sys.argv[1])
    # It must end even if the app is killed before it can end it.
    faulthandler.dump_traceback_later(2 * given["seconds"], exit=True)
    json.dump(_answer(sys.stdin.buffer.read(), given), sys.stdout)
