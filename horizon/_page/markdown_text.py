"""Markdown's running text and code. What a page wrote is escaped, so that it stays text."""

from __future__ import annotations

import re
from itertools import groupby
from typing import NamedTuple
from urllib.parse import quote

# Each escape costs a token, so a sign that cannot be taken for markup where it stands gets none.
_MARKUP = re.compile(r"[\\`\[\]~]|(?<! )\*|\*(?! )|(?<![^\W_])_|_(?![^\W_])|<(?![\s=])|&(?=#?\w+;|#?\w*$)")
_BLOCK_START = re.compile(r"^(?:\d{1,9}(?=[.)](?:\s|$))|(?=[>|*]|#+(?:\s|$)|[-+](?:\s|$)|[-:=][-:=|\s]*$))")
_ENDS_ADDRESS = re.compile(r"[\s()<>\\|`]")


class Piece(NamedTuple):
    words: str
    href: str = ""
    is_code: bool = False
    is_struck: bool = False


def escaped(words: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", words)


def _ticks(code: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", code))])


def fenced(code: str, language: str = "") -> list[str]:
    fence = _ticks(code, 3)
    return [fence + language, *re.split(r"\r\n?|\n", code), fence]


def _around(text: str, before: str, after: str) -> str:
    """The marks go inside any white space at its ends."""
    core = text.strip()
    return text.replace(core, before + core + after, 1) if core else text


def _styled(piece: Piece) -> str:
    if piece.is_code:
        ticks, pad = _ticks(piece.words, 1), " " * ("`" in piece.words)
        text = _around(re.sub(r"[\r\n]", " ", piece.words), ticks + pad, pad + ticks)
    else:
        text = escaped(piece.words.replace("\r", " "))
    return _around(text, "~~", "~~") if piece.is_struck else text


def inline(pieces: list[Piece]) -> str:
    parts = [""]
    for href, group in groupby(pieces, lambda piece: piece.href):
        text = "".join(map(_styled, group))
        if href:
            text = _around(text, "[", f"]({_ENDS_ADDRESS.sub(lambda found: quote(found[0]), href)})")
            # It would turn the link into an image.
            if text.startswith("[") and parts[-1].endswith("!"):
                parts[-1] = parts[-1][:-1] + "\\!"
        parts.append(text)
    return "".join(parts)


def paragraph(pieces: list[Piece]) -> list[str]:
    """Its lines. Two spaces at the end of one keep the break that the page draws."""
    lines = [_BLOCK_START.sub(r"\g<0>\\", line.strip()) for line in inline(pieces).strip().split("\n")]
    return [line and f"{line}  " for line in lines[:-1]] + lines[-1:] if any(lines) else []
