"""The parameters in a flow's texts. `${name}` is one, `$${` is a plain `${`, and `${$}` is a `$` before one."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping

from horizon._step_model.patterns import escaped

PARAMETER = re.compile(r"\$\{?(\$)(?:(?<=\{\$)\}|(?<=\$\$)(?=\{))|\$\{([A-Za-z_]\w*)\}")


def names_in(text: str) -> set[str]:
    return {found[2] for found in PARAMETER.finditer(text) if found[2]}


def filled(text: str, values: Mapping[str, str]) -> str:
    return PARAMETER.sub(lambda found: found[1] or values[found[2]], text)


def templated(
    text: str, values: Mapping[str, str], *, as_pattern: bool = False, anywhere: Mapping[str, str] | None = None
) -> str:
    """Each value becomes its parameter where it is a whole word; a very short one only where it is the whole text.

    Those of `anywhere` do so also within a word. In a pattern, case does not count.
    """
    words = {name: value for name, value in values.items() if value and (len(value) > 2 or value == text)}
    sought = [
        *((name, re.escape(value)) for name, value in _longest_first(anywhere or {})),
        *((name, rf"(?<![^\W_]){re.escape(value)}(?![^\W_])") for name, value in _longest_first(words)),
    ]
    either = "|".join(f"(?P<{name}>{pattern})" for name, pattern in sought)
    places = re.finditer(either, text, re.IGNORECASE if as_pattern else 0) if sought else ()
    return with_parameters(text, places, escaped if as_pattern else str)


def with_parameters(text: str, places: Iterable[re.Match[str]], spelled: Callable[[str], str] = str) -> str:
    """Each place becomes the parameter that its group is named for, and the rest stays plain."""
    pieces, done = [], 0
    for found in places:
        plain = spelled(text[done : found.start()].replace("${", "$${"))
        pieces += [re.sub(r"\$(?=\$*\Z)", "${$}", plain), f"${{{found.lastgroup}}}"]
        done = found.end()
    return "".join([*pieces, spelled(text[done:].replace("${", "$${"))])


def _longest_first(values: Mapping[str, str]) -> list[tuple[str, str]]:
    return sorted(values.items(), key=lambda item: -len(item[1]))
