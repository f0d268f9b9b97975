"""Joins JavaScript modules of `assets` into one expression."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Mapping

from horizon import assets

_IMPORT = re.compile(r'^import (?:(\{[^}]*\}) from )?"([\w./]+)\.js";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?(?:const|class|function\*?) (\w+))", re.MULTILINE)
_COMMENT = re.compile(
    r"""
    ( "(?:[^"\\\n]|\\.)*" | '(?:[^'\\\n]|\\.)*' | `(?:[^`\\]|\\.)*` )  # A string is matched only to be kept.
    | \n[ ]*//[^\n]*
    | /\*\*\s.*?\*/ (?:\n[ ]*)?
    """,
    re.VERBOSE | re.DOTALL,
)
_CAST = re.compile(r"/\*\* @type \{[^\n]*?\} \*/ (?=\()")
"""These also stand in the `${}` of a template, which `_COMMENT` takes for a string."""
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")


def without_comments(source: str) -> str:
    """Drops JSDoc and comment-only lines. A `//` after code stays: only a parser can tell it from part of a regex."""
    return _COMMENT.sub(r"\1", "\n" + _CAST.sub("", source))


class _Modules:
    """Gives each module a scope of its own, and a variable for its exports."""

    def __init__(self, constants: Mapping[str, object]) -> None:
        self.variables: dict[str, str] = {}
        self._constants = [f"const {name} = {json.dumps(value)};" for name, value in constants.items()]

    def _load(self, module: str, scopes: list[str]) -> str:
        def imported(found: re.Match[str]) -> str:
            return f"const {found[1] or '{}'} = {self._load(posixpath.normpath(f'{module}/../{found[2]}'), scopes)};"

        if module not in self.variables:
            source = _IMPORT.sub(imported, without_comments(assets.text(f"{module}.js")))
            exports = ", ".join(name for _, name in _EXPORT.findall(source))
            body = _EXPORT.sub(r"\1", source)
            self.variables[module] = f"${len(self.variables)}"
            scopes.append(f"const {self.variables[module]} = (() => {{\n{body}\nreturn {{ {exports} }};\n}})();\n")
        return self.variables[module]

    def statements(self, entry: str) -> str:
        """They run `entry` and what it imports, but for the modules of earlier calls."""
        self._load(entry, scopes := [*self._constants])
        # One wide letter has Firefox keep all the text in two bytes a letter, and hand it to each document more slowly.
        return _NOT_ASCII.sub(lambda letter: json.dumps(letter[0])[1:-1], "".join(scopes))


def bundle(entry: str, **constants: object) -> str:
    """An expression for the exports of the module `entry`."""
    modules = _Modules(constants)
    return f'(() => {{ "use strict"; {modules.statements(entry)} return {modules.variables[entry]}; }})()'


def bundle_in_two(entry: str, later: str, **constants: object) -> tuple[str, str]:
    """An expression for the exports of `entry` and its `modules`, and a function that runs `later` with those."""
    modules = _Modules(constants)
    first, shared = modules.statements(entry), f"{{ {', '.join(modules.variables.values())} }}"
    return (
        f'(() => {{ "use strict"; {first} return {{ ...{modules.variables[entry]}, modules: {shared} }}; }})()',
        f'(modules) => {{ "use strict"; const {shared} = modules; {modules.statements(later)} }}',
    )
