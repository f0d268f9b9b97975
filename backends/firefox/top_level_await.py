"""Wraps a script with a top-level `await`, which BiDi cannot run, in a function that returns its last statement.

Nothing here parses JavaScript. It asks the browser whether pieces compile.
"""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable

_BOUNDARY = re.compile(r"(?<=[;}\n])")
_TRAILER = re.compile(r";(?:[\s;]|//[^\n]*+)*+\Z")
_DECLARATION = re.compile(r"\s*(?:\{|(?:async\s+)?function\b|class\b)")
# A line that starts like this continues an unfinished statement before it.
_CONTINUATION = re.compile(r"\s*[(\[`+/-]")
_MOST_TRIES = 300


async def runnable(source: str, compiles: Callable[[str], Awaitable[bool]]) -> str:
    # In a block, a later script can declare the same names again.
    plain = f"{{{source}\n}}"
    # A static block may hold async functions, but no `await` of its own.
    if "await" not in source or await compiles(f"(class {{ static {plain} }})"):
        return plain
    if not await compiles(whole := f"(async () => {plain})()"):
        return whole
    for trimmed in dict.fromkeys((_TRAILER.sub("", source), source)):
        for start in [0, *reversed([found.start() for found in _BOUNDARY.finditer(trimmed)])][:_MOST_TRIES]:
            head, tail = trimmed[:start], trimmed[start:]
            if not tail.strip() or _DECLARATION.match(tail):
                continue
            if _CONTINUATION.match(tail) and await compiles(f"async () => {{{head}\n* 1}}"):
                continue
            # Only a whole expression fits both kinds of bracket, and only in a comment does `@` compile.
            fits = await compiles(f"async () => {{{head}\n;({tail}\n);[{tail}\n]}}")
            if fits and not await compiles(f"async () => {{{head}@\n}}"):
                return f"(async () => {{{head}\n;return ({tail}\n)}})()"
    return whole
