"""The scripts that a backend injects into pages, bundled from `assets/page`."""

from __future__ import annotations

import functools
import json
import secrets

from horizon.assets.bundler import bundle
from horizon.backends.contract import PageScripts
from horizon.capture.secret_names import FIELD_PATTERNS

CHANNEL = secrets.token_hex(12)
"""The two worlds speak through events under this name, which no page can guess."""
SHARED_CHANNEL = secrets.token_hex(12)
"""For browsers with no private world, where a page can learn the name."""
SCRIPT_NAME = "horizon_evaluate"
"""The file name of an agent's script, by which the probe knows it in a call stack."""


@functools.cache
def page_scripts(shared_world: bool = False) -> PageScripts:
    """With `shared_world`, both run in the page's own world, after its scripts."""
    channel = SHARED_CHANNEL if shared_world else CHANNEL
    constants = {"CHANNEL": channel, "LATE": shared_world, "SCRIPT_NAME": SCRIPT_NAME}
    probe, api = (
        bundle(entry, SECRET_FIELD_NAMES=FIELD_PATTERNS, **constants) for entry in ("page/probe/index", "page/api")
    )
    return PageScripts(probe=f"{probe};", library=f"(globalThis[{json.dumps(channel)}] ??= {api}.library)")


ENCODE = f"{bundle('page/inspect/encode_value')}.encode"
