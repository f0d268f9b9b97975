"""What Chromium says of a profile's extensions, and which addresses are theirs."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from horizon.backends.chromium.stored_preferences import stored_values
from horizon.backends.extensions import sets_proxy

_EXTENSION_SCHEMES = ("chrome-extension:", "extension:")  # The second is Edge's.
# No web page can go to these, but an extension can send a tab there.
_BROWSER_SCHEMES = ("chrome:", "chrome-untrusted:", "edge:", "devtools:", "file:", "view-source:")
# Built in, or loaded for one run from the command line.
_NOT_INSTALLED = (5, 8, 10)


def is_of_extension(url: str) -> bool:
    return url.removeprefix("blob:").removeprefix("filesystem:").startswith(_EXTENSION_SCHEMES)


def is_privileged(url: str) -> bool:
    return is_of_extension(url) or url.startswith(_BROWSER_SCHEMES)


def proxy_setters(folder: Path) -> Iterator[str]:
    """The names of the enabled extensions in a profile that may change its proxy. Blocks."""
    for installed in stored_values(folder, "extensions", "settings"):
        for extension_id, one in installed.items():
            is_enabled = not one.get("disable_reasons") and one.get("location") not in _NOT_INSTALLED
            if is_enabled and sets_proxy(one.get("active_permissions", {}).get("api")):
                yield one.get("manifest", {}).get("name") or one.get("path") or extension_id
