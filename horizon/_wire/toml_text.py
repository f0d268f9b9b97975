"""Parses the TOML that a person or an agent wrote."""

from __future__ import annotations

import re
import tomllib

from horizon._json import DEEPEST, Json, TooDeep, require_shallow

# tomllib takes time and memory by the square of a dotted key's length.
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_LONG_KEY = re.compile(rf"(?:^|[{{,])[ \t\[]*+(?:{_KEY_PART}[ \t]*+\.[ \t]*+){{{DEEPEST}}}", re.MULTILINE)


def parse_toml(text: str) -> Json:
    """Raises ValueError: TooDeep, TOMLDecodeError, or a plain one for a number of thousands of digits."""
    if _LONG_KEY.search(text):
        raise TooDeep
    try:
        table = tomllib.loads(text)
    except RecursionError:
        raise TooDeep from None
    require_shallow(table)
    return table
