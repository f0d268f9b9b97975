"""Recovers the bytes that a server sent from a HAR file's text, which the browser had decoded and saved as UTF-8.

A page must get those bytes again: its forms, its scripts and its own decoding all depend on them.
"""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator

_IN_HEADER = re.compile(r";\s*charset=[\"']?([\w:.-]+)[\"']?", re.IGNORECASE)
_IN_TEXT = re.compile(
    r"""(?:<meta[^>]*charset\s*=\s*|^@charset |^<\?xml[^>]*encoding=)["']?([\w:.-]+)""", re.IGNORECASE
)
_DECLARED_WITHIN = 1024
# Browsers read these names as wider sets than Python does.
_WIDER = {
    "iso-8859-1": "cp1252", "latin1": "cp1252", "us-ascii": "cp1252", "iso-8859-9": "cp1254", "shift_jis": "cp932",
    "euc-kr": "cp949", "gb2312": "gb18030", "gbk": "gb18030",
}  # fmt: skip
# For a body that is not UTF-8, Firefox gives one character for each byte.
_BYTE_FOR_BYTE = "latin-1"
# Chromium takes an undeclared text for Windows-1252, and both browsers drop a byte order mark.
_UNDECLARED = ("utf-8", "utf-8-sig", _BYTE_FOR_BYTE, "cp1252", "utf-16")


def _encoded(text: str, *charsets: str) -> Iterator[bytes]:
    for charset in charsets:
        with contextlib.suppress(LookupError, UnicodeError):
            yield text.encode(charset)


def as_served(content: bytes, content_type: str, length: int | None) -> tuple[bytes, str]:
    """The bytes and their content type, which changes only if they must stay UTF-8. `length` is Content-Length."""
    if len(content) == length:
        return content, content_type
    try:
        text = content.decode()
    except UnicodeDecodeError:
        return content, content_type
    named = _IN_HEADER.search(content_type) or _IN_TEXT.search(text[:_DECLARED_WITHIN])
    charset = named[1].lower() if named else ""
    declared = (_BYTE_FOR_BYTE, _WIDER.get(charset, charset)) if charset and not charset.startswith("utf") else ()
    if length is not None:
        for served in _encoded(text, *declared, *_UNDECLARED):
            if len(served) == length:
                return served, content_type
    for served in _encoded(text, *declared):
        return served, content_type
    is_text = content_type.lower().startswith("text/") or "script" in content_type
    if charset != "utf-8" and (charset or (is_text and not text.isascii())):
        return content, f"{_IN_HEADER.sub('', content_type)}; charset=utf-8"
    return content, content_type
