"""Which addresses and files a panel may be given."""

from __future__ import annotations

import ipaddress
import os
import re
from pathlib import Path
from urllib.parse import urlsplit

from backends.origins import origin_of
from horizon._wire.results import Refusal, invalid

BLANK = "about:blank"
_HAS_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_NO_HOST = re.compile(r"[\s<>^|%\"]")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return f".{host.rstrip('.')}".endswith(".localhost")


def checked_url(address: str) -> str:
    """The address in full. A bare host means HTTPS, and a bare loopback one HTTP."""
    # Browsers drop these characters, and read a backslash before the query as a slash.
    url = re.sub(r"[\t\r\n]", "", address.strip())
    if url == BLANK:
        return url
    url = re.sub(r"^[^?#]*", lambda start: start[0].replace("\\", "/"), url)
    try:
        if not _HAS_SCHEME.match(url):
            url = url.removeprefix("//")
            url = f"{'http' if _is_loopback(urlsplit(f'//{url}').hostname or '') else 'https'}://{url}"
        parts = urlsplit(url)
    except ValueError:
        parts = None
    if parts is None or origin_of(url) is None or _NO_HOST.search(parts.hostname or ""):
        message = "That is no HTTP or HTTPS address. Agents load a local file with file_path, and markup with html."
        raise Refusal("invalid_url", message)
    if "@" in parts.netloc:
        raise Refusal("url_credentials_refused", "An address may hold no name or password. Use browser_http_auth.")
    return url


def for_audit(address: str) -> str:
    """Without the query, the fragment and `;parameters`, where tokens live."""
    try:
        url = checked_url(address)
    except Refusal:
        return "(refused)"
    return url if url == BLANK else f"{origin_of(url)}{urlsplit(url).path.partition(';')[0]}"[:500]


def allowed_path(name: str, project: Path | None) -> Path:
    """A path within the project folder, links resolved. A relative one starts there."""
    if project is None:
        raise Refusal("file_not_allowed", "This agent has no project folder, so it may use no files. Pass --project.")
    try:
        path = (project / Path(name).expanduser()).resolve()
    except (OSError, ValueError, RuntimeError):
        raise invalid("That is no usable path.") from None
    if not path.is_relative_to(project):
        raise Refusal("file_not_allowed", f"Only files within the project folder, {project}, may be used.")
    return path


def allowed_file(name: str, project: Path | None) -> Path:
    path = allowed_path(name, project)
    if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises for a name that is too long.
        raise invalid(f"There is no file {path}.")
    return path
