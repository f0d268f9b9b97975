"""Joins the modules of `assets/page` into the scripts that a backend injects."""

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
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w.]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)


def joined(name: str, done: set[str]) -> str:
    """A module after those that it imports. They share one scope, so top-level names are unique."""
    if name in done:
        return ""
    done.add(name)
    source = assets.text(f"page/{name}")
    imported = "".join(joined(other, done) for other in _IMPORT.findall(source))
    return imported + _EXPORT.sub("", _IMPORT.sub("", source))


def page_scripts(shared_world: bool = False) -> PageScripts:
    """With `shared_world`, both run in the page's own world, after its scripts."""
    channel, late = json.dumps(SHARED_CHANNEL if shared_world else CHANNEL), json.dumps(shared_world)
    library = f'"use strict"; const CHANNEL = {channel}, LATE = {late};\n{joined("api.js", set())}\nreturn library;'
    return PageScripts(
        probe=f'(() => {{ "use strict";\n{joined("probe.js", set())}\nprobe({channel}, {late}); }})();',
        library=f"(globalThis[{channel}] ??= (() => {{ {library} }})())",
    )


ENCODE = joined("encode.js", set()).partition("\n")[2]
