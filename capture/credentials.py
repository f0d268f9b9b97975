"""Finds credentials in text by its structure: members of JSON and scripts, parameters, form parts and markup.

Pages choose this text, so the time is linear in its length. One fast pass finds the names, and only those are parsed.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from horizon.capture.secret_names import Secrecy, backwards, is_opaque, secrecy_of
from horizon.capture.secret_spellings import fold


class CredentialSpan(NamedTuple):
    start: int
    end: int
    what: str


# The text is searched backwards, so that a match starts at the rare sign after a name and not at every letter.
_NAME_BACKWARDS = re.compile(
    (
        r"""[:=>%](?:[\s"'\\\]]{1,12}+|22%|d5%|)(?=(?:\d[_-]?)?"""
        + backwards("numeric", "secret", "if_opaque")
        + r")(?P<name>[\w.-]{1,80}+)"
    ).encode()
)
_WEAK_PARAMETER_BACKWARDS = re.compile(
    rf"=(?P<name>{backwards('if_opaque_in_address')}(?:-\w{{1,9}}-x)?)[?&#]".encode()
)

_MEMBER = re.compile(
    r"""\]?(?:\\{0,3}["'])?\]?\s{0,9}[:=]\s{0,40}+"""
    r"""(?:(?P<quote>\\{0,3}["'])|(?P<open>[{\[])|(?P<digits>\d{3,}+(?![.\w])))"""
)
_IN_ADDRESS = r"""[^&#\s"'<>\\]"""
_PARAMETER = re.compile(rf"(?:\]|%5[Dd])?=(?P<value>{_IN_ADDRESS}++)")
_PATH_PARAMETER = re.compile(r"""=(?P<value>[^&#?;/\s"'<>\\]++)""")
_BEFORE_PARAMETER = re.compile(r"(?:^|[?&#;\n])[\w.%\[\]-]{0,60}\Z")
_ENCODED_PARAMETER = re.compile(rf"(?:%22%3[Aa]%22|%3[Dd])(?P<value>(?:(?!%2[26]){_IN_ADDRESS})++)")
_ELEMENT = re.compile(r">(?P<value>[^<>]++)</")
_STRING_CONTENT = {
    '"': re.compile(r'(?:[^"\\\n]++|\\.)*+'),
    "'": re.compile(r"(?:[^'\\\n]++|\\.)*+"),
    # JSON within a string of JSON.
    '\\"': re.compile(r'(?:[^"\\\n]++|\\\\(?:\\.|[^"\\])|\\[^"\\])*+'),
}
_PLAIN_CONTENT = re.compile(r"""[^"'\\\n]*+""")
_IN_CONTAINER = re.compile(r"""[{}\[\]();]|\\{0,3}["']""")
_IS_KEY = re.compile(r"\s*+:")

_FORM_PART = re.compile(
    r'form-data; name="(?P<name>[^"\r\n]{1,200})"\r\n(?:[\w-]{1,40}:[^\r\n]{0,200}\r\n){0,3}\r\n(?P<value>[^\r]++)'
)
_TAG = re.compile(r"<(?i:input|meta)\s[^<>]*+")
_ATTRIBUTE = re.compile(r"""\s(?P<name>[A-Za-z]{2,7})=(?:\\?"([^"\\]*+)|'([^']*+)|([^\s"'\\]++))""")
_ANYWHERE = {
    "bearer token": re.compile(r"Bearer (?P<value>[\w.~+/=-]{12,}+)"),
    "JSON web token": re.compile(r"(?P<value>eyJ(?<![\w-]eyJ)[\w-]++\.eyJ[\w-]++\.[\w-]*+)"),
    "password in an address": re.compile(r"://[^/\s:@\"']{0,200}:(?P<value>[^/\s@\"']{1,200})@"),
}


def _string_end(text: str, start: int, quote: str) -> int:
    content = _STRING_CONTENT.get(quote, _PLAIN_CONTENT).match(text, start)
    assert content
    return content.end()


def _strings_within(text: str, place: int) -> tuple[list[tuple[int, int]], int]:
    """The string values in the object or list that opens at `place`, and its end. It stops early at script code."""
    found, depth = [], 0
    while (sign := _IN_CONTAINER.search(text, place)) and sign[0] not in "();":
        place = sign.end()
        if sign[0] in "{}[]":
            if (depth := depth + (1 if sign[0] in "{[" else -1)) == 0:
                break
        else:
            end = _string_end(text, place, sign[0])
            if not _IS_KEY.match(text, end + len(sign[0])):
                found.append((place, end))
            place = end + len(sign[0])
    return found, sign.end() if sign else len(text)


def _values_of(text: str, start: int, end: int, secrecy: Secrecy) -> tuple[list[tuple[int, int]], int]:
    """The spans of the values that belong to the name at `start:end`, and the position up to which it has read."""
    member = _MEMBER.match(text, end)
    if member and member["quote"]:
        last = _string_end(text, member.end(), member["quote"])
        return [(member.end(), last)], last
    if member and member["open"]:
        return _strings_within(text, member.start("open"))
    form = _ENCODED_PARAMETER if text.startswith("%", end) and text[end + 1 : end + 3].upper() != "5D" else _ELEMENT
    if _BEFORE_PARAMETER.search(text, max(0, start - 61), start) and text.startswith(("=", "]", "%5"), end):
        form = _PATH_PARAMETER if text[start - 1 : start] == ";" else _PARAMETER
    if found := form.match(text, end):
        return [found.span("value")], found.end("value")
    return ([member.span("digits")], member.end()) if member and secrecy == "numeric" else ([], end)


def _named(text: str, backward: bytes, names: re.Pattern[bytes]) -> Iterator[CredentialSpan]:
    done = 0
    for last, first in reversed([found.span("name") for found in names.finditer(backward)]):
        start, end = len(text) - first, len(text) - last
        if start >= done and (judged := secrecy_of(text[start:end])):
            secrecy, ending = judged
            values, done = _values_of(text, start, end, secrecy)
            for begins, ends in values:
                if begins < ends and (not secrecy.startswith("if_opaque") or is_opaque(text[begins:ends])):
                    yield CredentialSpan(begins, ends, f"{ending} field")


def _is_secret(name: str) -> str | None:
    judged = secrecy_of(name)
    return f"{judged[1]} field" if judged and not judged[0].startswith("if_opaque") else None


def _in_markup(text: str) -> Iterator[CredentialSpan]:
    for tag in _TAG.finditer(text):
        spans = {one["name"].lower(): one.span(one.lastindex or 0) for one in _ATTRIBUTE.finditer(text, *tag.span())}
        value = spans.get("value") or spans.get("content")
        names = (text[slice(*spans[key])] for key in ("name", "id") if key in spans)
        if value and value[0] < value[1] and (what := next(filter(None, map(_is_secret, names)), None)):
            yield CredentialSpan(*value, what)


def named_credentials(text: str) -> Iterator[CredentialSpan]:
    backward = fold(text)[::-1]
    yield from _named(text, backward, _NAME_BACKWARDS)
    yield from _named(text, backward, _WEAK_PARAMETER_BACKWARDS)
    for part in _FORM_PART.finditer(text):
        if what := _is_secret(part["name"]):
            yield CredentialSpan(*part.span("value"), what)
    yield from _in_markup(text)


def shaped_credentials(text: str) -> Iterator[CredentialSpan]:
    """Credentials that are recognised by their shape alone, such as a bearer token."""
    for what, pattern in _ANYWHERE.items():
        for found in pattern.finditer(text):
            yield CredentialSpan(*found.span("value"), what)
