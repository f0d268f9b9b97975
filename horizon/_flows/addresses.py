"""The addresses in a flow: making them relative to its base, comparing them, and encoding parameters into them."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from urllib.parse import quote, unquote, unquote_plus, urlsplit

from horizon._flows import placeholders
from horizon._step_model import patterns
from horizon._wire.results import invalid
from horizon.backends.origins import is_local_site
from horizon.capture.request import Request

_UP_TO_THE_HOST = re.compile(r"(?!\.)(?:[a-z]+://)?[^/?#]*", re.IGNORECASE)
_UP_TO_THE_PATH = re.compile(r"(?:[a-z]+://)?[^/?#]*/", re.IGNORECASE)
_ENCODED = re.compile(r"(?:[\w.~+*@:,/=-]|%[0-9a-f]{2})+", re.IGNORECASE | re.ASCII)


def path_of(url: str, base_url: str) -> str:
    """An address as an expectation stores it: with no query or fragment, and relative if it is under `base_url`."""
    place = re.split(r"[?#]", url)[0]
    if is_local_site(place):
        return urlsplit(place).path[1:] or "./"
    return (place.removeprefix(base_url) or "./") if base_url and place.startswith(base_url) else place


def is_at(pattern: str, url: str, base_url: str) -> bool:
    return any(patterns.matches(pattern, spell(path_of(url, base_url))) for spell in (str, unquote))


def line_of(request: Request, base_url: str) -> str:
    """A request's method and path. The host is left out, as the flow may be run against another server."""
    place = path_of(request.url, base_url)
    return f"{request.method} {unquote(urlsplit(place).path if '//' in place else place)}"


def signs_kept(before: str, after: str, default: str) -> str | None:
    """The characters that are not percent-encoded in a parameter between `before` and `after`. None means all."""
    if _UP_TO_THE_HOST.fullmatch(before):
        return None
    if "?" in before:
        return ""
    is_whole_path = _UP_TO_THE_PATH.fullmatch(before) and after[:1] in ("", "?", "#")
    return "/:@" if is_whole_path or "/" in default else ":@"


def filled(template: str, values: Mapping[str, str], defaults: Mapping[str, str]) -> str:
    """Fills in the parameters, each encoded for its part of the address. Raises Refusal."""
    url, done = "", 0
    for found in placeholders.PARAMETER.finditer(template):
        url, done = url + template[done : found.start()], found.end()
        value = found[1] or values[found[2]]
        kept = None if found[1] else signs_kept(url, template[done:], defaults.get(found[2], ""))
        if kept and value in (".", ".."):
            raise invalid(f"The parameter {found[2]} is {value}, which cannot be a part of a path.")
        url += value if kept is None else quote(value, safe=kept)
    return url + template[done:]


def decoded(value: str, before: str) -> str:
    """Undoes the percent-encoding of a value that was taken from an address, where it followed `before`."""
    if not _ENCODED.fullmatch(value) or _UP_TO_THE_HOST.fullmatch(before):
        return value
    return unquote_plus(value) if "?" in before else unquote(value)


def _any_spelling(value: str) -> str:
    def spellings(character: str) -> str:
        encoded = "".join(f"%{byte:02X}" for byte in character.encode(errors="replace"))
        plain = "[ +]" if character == " " else re.escape(character)
        return f"(?:{plain}|(?i:{encoded}))"

    return "".join(map(spellings, value))


def templated(url: str, values: Mapping[str, str], only_here: Collection[str]) -> str:
    """Replaces each value by its parameter, however it is encoded.

    A very short value is replaced only as the query's value of the same name. If its parameter is in `only_here`, it
    may be any whole value of the query or segment of the path.
    """

    def pattern(name: str, value: str) -> str:
        spelled = _any_spelling(value)
        if len(value) > 2:
            word = rf"(?:(?<![^\W_])(?<!%)|(?<=%[0-9A-Fa-f]{{2}})){spelled}(?![^\W_])"
            return rf"(?!(?<=[?&]){spelled}=){word}"
        start = "(?<=[=/])" if name in only_here else rf"(?<=[?&]{name}=)"
        return rf"{start}{spelled}(?=[&/?#]|$)"

    sought = [(name, pattern(name, value)) for name, value in placeholders.longest_first(values) if value]
    return placeholders.with_parameters(url, sought)
