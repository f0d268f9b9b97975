"""Browser extensions as their manifests describe them, and the rules for loading them into a profile."""

from __future__ import annotations

import json
import logging
import re
from collections.abc import Awaitable, Callable, Iterable, Sequence
from pathlib import Path

from horizon._json import Json
from horizon.backends.contract import BackendError, BrowserUnavailable, Extension

log = logging.getLogger(__name__)

_LARGEST_MANIFEST = 1024 * 1024
_LONGEST_CAUSE = 300
# Both browsers allow comments in a manifest.
_TEXT_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_GOES_ROUND = "may change the browser's proxy, and so could go round the policy"


def _made_for(manifest: Json) -> str | None:
    background = manifest.get("background")
    runs = set(background) if isinstance(background, dict) else set()
    names_firefox = bool({"browser_specific_settings", "applications"} & set(manifest))
    if "service_worker" in runs:
        return None if runs & {"scripts", "page"} else "chromium"
    if "minimum_chrome_version" in manifest:
        return None if names_firefox else "chromium"
    return "firefox" if names_firefox or manifest["manifest_version"] == 2 or runs & {"scripts", "page"} else None


def sets_proxy(*permissions: object) -> bool:
    return any(isinstance(listed, list) and "proxy" in listed for listed in permissions)


def read_extension(folder: Path) -> Extension:
    """Raises ValueError, which names the fault. Blocks."""
    file = folder / "manifest.json"
    try:
        if not file.is_file():
            raise ValueError(f"{folder} is no folder with a manifest.json. Name the folder of an unpacked extension")
        with file.open(encoding="utf-8-sig") as opened:
            manifest = json.loads(_TEXT_OR_COMMENT.sub(lambda found: found[1] or "", opened.read(_LARGEST_MANIFEST)))
    except OSError as error:
        raise ValueError(f"{file} cannot be read: {error.strerror}") from None
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ValueError(f"{file} is not valid JSON: {error}") from None
    if not (isinstance(manifest, dict) and {"manifest_version", "name", "version"} <= set(manifest)):
        raise ValueError(f"{file} is no extension's manifest, which has a manifest_version, a name and a version")
    if sets_proxy(manifest.get("permissions"), manifest.get("optional_permissions")):
        raise ValueError(f"{folder} {_GOES_ROUND}. Take it off the list")
    return Extension(folder.resolve(), _made_for(manifest))


def refuse_proxy_setters(names: Iterable[str]) -> None:
    """`names` are those of a profile's own extensions that have the proxy permission."""
    for name in names:
        raise BrowserUnavailable(
            f"This profile's extension {name[:_LONGEST_CAUSE]!r} {_GOES_ROUND}. "
            "Open the profile with `horizon sign-in`, and remove it there."
        )


async def load_all(extensions: Sequence[Extension], family: str, load: Callable[[Path], Awaitable[object]]) -> None:
    """One that the browser refuses is passed over if it was made for the other. Raises BrowserUnavailable."""
    for folder, made_for in extensions:
        try:
            await load(folder)
        except BackendError as error:
            refused = f"{family} did not load the extension in {folder} ({str(error)[:_LONGEST_CAUSE]})."
            if made_for in (None, family):
                raise BrowserUnavailable(f"{refused} Mend it, or take it off browser.extensions.") from None
            log.warning("%s It seems to be made for %s.", refused, made_for)
