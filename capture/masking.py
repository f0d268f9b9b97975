"""The one place that all recorded text passes on its way to a file or a reply.

Pages choose this text, so every pattern here takes time in proportion to its length.
"""

from __future__ import annotations

import base64
import codecs
import functools
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from horizon.capture import spellings

Json = dict[str, Any]
MASK = "*masked*"

_OWN_KEYS = ("sequence", "at", "kind", "id", "redirected_from", "method", "resource_type", "level")
_MOST_LEARNED = 64
_LEARNABLE = re.compile(r"(?=.*\d)[\w.~+/=%-]{16,2000}")
# Past the cut, so that a secret which straddles it is still recognised.
_MARGIN = 8192

_NAME = (
    r"(?P<name>token|secret|pass(?:word|wd|code|phrase)(?:[_-]?(?:\d|confirm(?:ation)?))?|authorization|cookie"
    r"|(?:api|secret|private|access|subscription)[_-]?key|credential|sess(?:ion)?[_-]?id|jwt|[cx]srf|assertion"
    r"|samlresponse|code[_-]?verifier|(?:one[_-]?time|verification|mfa|2fa|auth|otp)[_-]?code"
    r"|(?<![a-z])(?:pass|pwd|t?otp|pin|sid|auth|session|cvv|cvc))"
)
_MENTIONS_A_NAME = re.compile(
    r"token|secret|pass|auth|cookie|key|cred|sess|jwt|srf|assert|saml|code|pwd|otp|pin|si[dg]|cv"
)
_IN_QUERY = r"[^&#\s\"'<>\\]"
_FIELDS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        # JSON, also within a JSON string; scripts; attributes.
        _NAME + r"""\]?(?:\\{0,3}["'])?\s{0,9}[:=][\s\[]{0,20}(?P<q>\\{0,3}["'])(?P<value>(?:(?!(?P=q))\\?.)++)""",
        _NAME + r'":\s{0,9}(?P<value>\d++)',
        # Queries, fragments and forms, also within another's value.
        r"(?:^|[?&#\n])[\w.%\[\]-]{0,60}?" + _NAME + rf"(?:\]|%5D)?=(?P<value>{_IN_QUERY}++)",
        _NAME + rf"(?:%22%3A%22|%3D)(?P<value>(?:(?!%2[26]){_IN_QUERY})++)",
        rf"[?&#](?:x-\w{{1,9}}-)?(?P<name>code|key|sig|signature)=(?P<value>{_IN_QUERY}{{12,}}+)",
        # Multipart forms; XML; the fields of a page.
        _NAME + r'\]?"\r\n(?:[\w-]{1,40}:[^\r\n]{0,200}\r\n){0,3}\r\n(?P<value>[^\r]++)',
        _NAME + r">(?P<value>[^<>]++)</",
        _NAME + r"""\]?["']?\s[^<>]{0,200}?\b(?:value|content)=["']?(?P<value>[^"'<>\s]++)""",
        r"""\b(?:value|content)=["'](?P<value>[^"'<>]++)["'][^<>]{0,200}?\bname=["'][\w\[-]{0,60}?"""
        + _NAME
        + r"""\]?["']""",
    )
]
_ANYWHERE = {
    "bearer token": re.compile(r"Bearer (?P<value>[\w.~+/=-]{12,}+)"),
    "JSON web token": re.compile(r"(?P<value>eyJ(?<![\w-]eyJ)[\w-]++\.eyJ[\w-]++\.[\w-]*+)"),
    "password in an address": re.compile(r"://[^/\s:@\"']{0,200}:(?P<value>[^/\s@\"']{1,200})@"),
}
_SECRET_HEADER = re.compile(_NAME + "$", re.IGNORECASE)
_COOKIE = re.compile(r"(?:^|;)(?:[^=;]*+=)?+(?P<value>[^;]++)")
_SET_COOKIE = re.compile(r"^(?:[^=;\n]*+=)?+(?P<value>[^;\n]++)", re.MULTILINE)
_SESSION_COOKIE = re.compile(r"sess|sid|token|auth", re.IGNORECASE)


@functools.lru_cache(maxsize=32)
def _typed_pattern(whole: tuple[str, ...], partial: tuple[str, ...]) -> re.Pattern[str]:
    """What is short or half typed would match ordinary words, so it counts only as a field's whole value."""
    anywhere, alone = [], []
    for secret in sorted({*whole, *partial}, key=len, reverse=True):
        if secret in whole and len(secret) >= spellings.SHORTEST:
            anywhere.append(spellings.anywhere(secret))
        else:
            alone.append(spellings.escaped(secret))
    fields = [rf'(?:(?<![^=\n])|(?<=:")|(?<=: "))(?:{"|".join(alone)})(?![^"&\r])'] if alone else []
    return re.compile("|".join(anywhere + fields))


class TypedValues(NamedTuple):
    """What secret fields have held."""

    whole: tuple[str, ...] = ()
    partial: tuple[str, ...] = ()


class Masker:
    """One panel's. It is used from several threads, so its lists are only replaced."""

    def __init__(
        self, enabled: bool = True, scrub: Callable[[str], str] = str, typed: Callable[[], TypedValues] = TypedValues
    ) -> None:
        """`scrub` takes out configured secrets, which nobody can unmask."""
        self.enabled = enabled
        self._scrub = scrub
        self._typed = typed
        self._learned: tuple[str, ...] = ()

    def _learn(self, value: str) -> None:
        """A token that was seen under its name is then known wherever it turns up."""
        if value not in self._learned and _LEARNABLE.fullmatch(value):
            self._learned = (*self._learned, value)[-_MOST_LEARNED:]

    def _secrets_in(self, text: str) -> Iterator[tuple[int, int, str]]:
        if not self.enabled:
            return
        if (typed := self._typed()).whole:
            yield from ((*found.span(), "typed password or code") for found in _typed_pattern(*typed).finditer(text))
        for pattern in _FIELDS if _MENTIONS_A_NAME.search(text.lower()) else ():
            for found in pattern.finditer(text):
                self._learn(found["value"])
                yield *found.span("value"), f"{found['name'].lower()} field"
        for what, pattern in _ANYWHERE.items():
            yield from ((*found.span("value"), what) for found in pattern.finditer(text))
        for value in self._learned:
            if value in text:
                yield from ((*found.span(), "token") for found in re.finditer(re.escape(value), text))

    def text(self, text: str, masked: set[str]) -> str:
        """Adds to `masked` what kinds of thing it took out."""
        if (scrubbed := self._scrub(text)) != text:
            text = scrubbed
            masked.add("configured secret")
        pieces, done = [], 0
        for start, end, what in sorted(self._secrets_in(text), key=lambda span: (span[0], -span[1])):
            if start >= done and text[start:end] != MASK:
                is_json_number = text[max(0, start - 3) : start].rstrip().endswith('":') and text[start:end].isdigit()
                pieces += [text[done:start], f'"{MASK}"' if is_json_number else MASK]
                masked.add(what)
                done = end
            elif start < done:
                done = max(done, end)
        return "".join([*pieces, text[done:]])

    def _header(self, name: str, value: str, masked: set[str]) -> str:
        def cookie(found: re.Match[str]) -> str:
            start = found[0][: found.start("value") - found.start()]
            if _SESSION_COOKIE.search(start):
                self._learn(found["value"])
            return start + MASK

        if self.enabled and _SECRET_HEADER.search(name):
            masked.add(f"{name.lower()[:60]} header")
            if pattern := {"cookie": _COOKIE, "set-cookie": _SET_COOKIE}.get(name.lower()):
                return pattern.sub(cookie, value)
            self._learn(value.rpartition(" ")[2])
            return MASK
        return self.text(value, masked)

    def _value(self, value: Any, masked: set[str]) -> Any:
        if isinstance(value, str):
            return self.text(value, masked)
        if isinstance(value, list):
            return [self._value(item, masked) for item in value]
        if isinstance(value, dict):
            return {key: self._value(item, masked) for key, item in value.items()}
        return value

    def _payload(self, record: Json, largest: int, masked: set[str]) -> Json:
        given = record["payload"]
        raw = given.encode(errors="replace") if isinstance(given, str) else given
        content = self.text(raw[: largest + _MARGIN].decode(errors="surrogateescape"), masked)
        kept = content.encode(errors="surrogateescape")
        fields: Json = {"payload_bytes": len(raw)}
        if len(raw) > largest + _MARGIN or len(kept) > largest:
            kept = kept[:largest]
            fields["truncated"] = True
        try:
            # A cut may fall within a character, and what is left is text all the same.
            text = codecs.getincrementaldecoder("utf-8")().decode(kept, final="truncated" not in fields)
            if isinstance(given, str) or not (record["kind"].startswith("websocket") or "\0" in text):
                return {**fields, "payload": text}
        except UnicodeDecodeError:
            pass
        return {**fields, "encoding": "base64", "payload": base64.b64encode(kept).decode()}

    def record(self, record: Json, largest_payload: int = 0) -> Json:
        """The record as it may be written: masked, with its payload cut and made text."""
        masked: set[str] = set()
        result: Json = {}
        for key, value in record.items():
            if key.endswith("headers"):
                result[key] = [[name, self._header(name, text, masked)] for name, text in value]
            elif key != "payload":
                result[key] = value if key in _OWN_KEYS else self._value(value, masked)
        if "payload" in record:
            result |= self._payload(record, largest_payload, masked)
        return result | ({"masked": sorted(masked)} if masked else {}) | ({} if self.enabled else {"unmasked": True})
