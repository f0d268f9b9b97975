"""The scripts that a backend injects into pages, bundled from `assets/page`."""

from __future__ import annotations

import functools
import json
import secrets

from horizon.assets.bundler import bundle, bundle_in_two
from horizon.backends.contract import PageScripts
from horizon.capture.secret_names import FIELD_PATTERNS

CHANNEL = secrets.token_hex(12)
"""The two worlds speak through events under this name, which no page can guess."""
SHARED_CHANNEL = secrets.token_hex(12)
"""For browsers with no private world, where a page can learn the name."""
SCRIPT_NAME = "horizon_evaluate"
"""The file name of an agent's script, by which the probe knows it in a call stack."""


def _constants(shared_world: bool) -> dict[str, object]:
    channel = SHARED_CHANNEL if shared_world else CHANNEL
    return {"CHANNEL": channel, "LATE": shared_world, "SCRIPT_NAME": SCRIPT_NAME, "SECRET_FIELD_NAMES": FIELD_PATTERNS}


@functools.cache
def _library(shared_world: bool) -> tuple[str, str]:
    """An expression for the library, and a statement that gives that its rare methods, once."""
    constants = _constants(shared_world)
    api, rare = bundle_in_two("page/api", "page/rare_methods", **constants)
    kept = f"globalThis[{json.dumps(constants['CHANNEL'])}]"
    adding = f"(api) => {{ if (api?.modules) {{ ({rare})(api.modules); delete api.modules; }} }}"
    return f"({kept} ??= {api}).library", f"({adding})({kept})"


def rare_methods() -> str:
    """For the private world of a frame whose library lacks a method."""
    return _library(False)[1]


@functools.cache
def page_scripts(shared_world: bool = False) -> PageScripts:
    """With `shared_world`, both run in the page's own world, after its scripts, and the library is whole at once."""
    library, rare = _library(shared_world)
    probe = bundle("page/probe/index", **_constants(shared_world))
    return PageScripts(probe=f"{probe};", library=f"[{library}, {rare}][0]" if shared_world else library)


ENCODE = f"{bundle('page/inspect/encode_value')}.encode"
