"""Bundles the modules of `assets/page` into the scripts that a backend injects."""

from __future__ import annotations

import json
import re
import secrets

import assets
from backends.contract import PageScripts

CHANNEL = secrets.token_hex(12)
"""The two worlds speak through events under this name, which no page can guess."""
SHARED_CHANNEL = secrets.token_hex(12)
"""For browsers with no private world, where a page can learn the name."""
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./(\w+)\.js";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?(?:const|class|function\*?) (\w+))", re.MULTILINE)


def bundle(entry: str, name: str, **constants: object) -> str:
    """An expression for what the module `entry` exports as `name`. Each module has a scope of its own."""
    scopes: dict[str, str] = {}

    def add(module: str) -> None:
        source = assets.text(f"page/{module}.js")
        for _, imported in _IMPORT.findall(source):
            if imported not in scopes:
                add(imported)
        exports = ", ".join(exported for _, exported in _EXPORT.findall(source))
        body = _EXPORT.sub(r"\1", _IMPORT.sub(r"const \1 = $\2;", source))
        scopes[module] = f"const ${module} = (() => {{\n{body}\nreturn {{ {exports} }};\n}})();\n"

    add(entry)
    declared = "".join(f"const {key} = {json.dumps(value)};" for key, value in constants.items())
    return f'(() => {{ "use strict"; {declared}\n{"".join(scopes.values())}return ${entry}.{name}; }})()'


def page_scripts(shared_world: bool = False) -> PageScripts:
    """With `shared_world`, both run in the page's own world, after its scripts."""
    channel = SHARED_CHANNEL if shared_world else CHANNEL
    return PageScripts(
        probe=f"{bundle('probe', 'probe', CHANNEL=channel, LATE=shared_world)}();",
        library=f"(globalThis[{json.dumps(channel)}] ??= {bundle('api', 'library', CHANNEL=channel, LATE=shared_world)})",
    )


ENCODE = bundle("encode", "encode")
