"""Joins JavaScript modules of `assets` into one expression."""

from __future__ import annotations

import json
import posixpath
import re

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


def bundle(entry: str, **constants: object) -> str:
    """An expression for the exports of the module `entry`. Each module has a scope of its own."""
    variables: dict[str, str] = {}
    scopes = [f"const {name} = {json.dumps(value)};" for name, value in constants.items()]

    def load(module: str) -> str:
        def imported(found: re.Match[str]) -> str:
            return f"const {found[1] or '{}'} = {load(posixpath.normpath(f'{module}/../{found[2]}'))};"

        if module not in variables:
            source = _IMPORT.sub(imported, without_comments(assets.text(f"{module}.js")))
            exports = ", ".join(name for _, name in _EXPORT.findall(source))
            body = _EXPORT.sub(r"\1", source)
            variables[module] = f"${len(variables)}"
            scopes.append(f"const {variables[module]} = (() => {{\n{body}\nreturn {{ {exports} }};\n}})();\n")
        return variables[module]

    result = load(entry)
    # With one wide letter, Firefox keeps all the text in two bytes a letter, and is slower to hand it to each document.
    source = _NOT_ASCII.sub(lambda letter: json.dumps(letter[0])[1:-1], "".join(scopes))
    return f'(() => {{ "use strict"; {source} return {result}; }})()'
