"""What Firefox says of a profile's extensions."""

from __future__ import annotations

import contextlib
import json
from pathlib import Path

from horizon.backends.extensions import sets_proxy


def proxy_setters(profile: Path) -> list[str]:
    """The names of the enabled extensions in a profile that may change its proxy. Blocks."""
    installed = []
    with contextlib.suppress(OSError, ValueError, KeyError):
        installed = json.loads((profile / "extensions.json").read_bytes())["addons"]
    return [
        one["defaultLocale"]["name"]
        for one in installed
        if one.get("location") == "app-profile"
        and not (one.get("userDisabled") or one.get("appDisabled"))
        and sets_proxy(
            *((one.get(kind) or {}).get("permissions") for kind in ("userPermissions", "optionalPermissions"))
        )
    ]
