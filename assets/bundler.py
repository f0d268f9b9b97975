"""Runs the scripts in `assets` that are not bundled. Each is a module that exports one function."""

from __future__ import annotations

from horizon import assets


def calling(name: str, *arguments: str) -> str:
    """An expression that calls that function, in a scope of its own. The arguments are JavaScript."""
    source = assets.text(name).replace("export function", "const exported = function")
    return f"(() => {{ {source}\nreturn exported; }})()({', '.join(arguments)})"
