"""Finds, fills in and writes the parameters in a flow's texts.

`${name}` is a parameter. `$${` stands for a plain `${`, and `${$}` for a plain `$` just before a parameter.
"""

from __future__ import annotations

import re
from collections.abc import Mapping

from horizon._step_model.patterns import escaped

# Group 1 is an escaped `$`, and group 2 a parameter's name.
PARAMETER = re.compile(r"\$\{?(\$)(?:(?<=\{\$)\}|(?<=\$\$)(?=\{))|\$\{([A-Za-z_]\w*)\}")


def names_in(text: str) -> set[str]:
    return {found[2] for found in PARAMETER.finditer(text) if found[2]}


def filled(text: str, values: Mapping[str, str]) -> str:
    return PARAMETER.sub(lambda found: found[1] or values[found[2]], text)


def templated(
    text: str, values: Mapping[str, str], *, as_pattern: bool = False, anywhere: Mapping[str, str] | None = None
) -> str:
    """Replaces each value by its parameter, where it is a whole word. A very short value must be the whole text.

    The values of `anywhere` are replaced also within a word. With `as_pattern`, case is ignored and the rest escaped.
    """
    words = {name: value for name, value in values.items() if value and (len(value) > 2 or value == text)}
    sought = [
        *((name, re.escape(value)) for name, value in longest_first(anywhere or {})),
        *((name, rf"(?<![^\W_]){re.escape(value)}(?![^\W_])") for name, value in longest_first(words)),
    ]
    return with_parameters(text, sought, as_pattern)


def with_parameters(text: str, sought: list[tuple[str, str]], as_pattern: bool = False) -> str:
    """`sought` has each parameter's name, and a regex for the parts of the text that it replaces."""
    either = "|".join(f"(?P<{name}>{regex})" for name, regex in sought)
    places = re.finditer(either, text, re.IGNORECASE if as_pattern else 0) if sought else ()
    spelled = escaped if as_pattern else str
    pieces, done = [], 0
    for found in places:
        plain = spelled(text[done : found.start()].replace("${", "$${"))
        pieces += [re.sub(r"\$(?=\$*\Z)", "${$}", plain), f"${{{found.lastgroup}}}"]
        done = found.end()
    return "".join([*pieces, spelled(text[done:].replace("${", "$${"))])


def longest_first(values: Mapping[str, str]) -> list[tuple[str, str]]:
    return sorted(values.items(), key=lambda item: -len(item[1]))
