"""Masks credentials and personal numbers. All recorded text passes through here on its way to a file or a reply."""

from __future__ import annotations

import base64
import codecs
import re
from collections.abc import Callable, Iterator
from typing import Any

from horizon._json import Json
from horizon.capture import known_secrets, personal_data
from horizon.capture.credentials import CredentialSpan, named_credentials, shaped_credentials
from horizon.capture.known_secrets import KnownSecrets, TypedValues
from horizon.capture.secret_names import is_opaque, secrecy_of
from horizon.capture.text_replacement import replaced

MASK = "*masked*"

_OWN_KEYS = ("sequence", "at", "kind", "id", "request_id", "redirected_from", "method", "resource_type", "level")
_MOST_LEARNED = 64
_LEARNABLE = re.compile(r"[\w.~+/=%-]{16,2000}")
# So many bytes past a payload's limit are searched too, to recognise a secret that straddles the limit.
_MARGIN = 8192
# With none of these, a text has no structure that could hold a credential.
_STRUCTURE = re.compile(r"[:=>%]|Bearer |eyJ")
_COOKIE = re.compile(r"(?:^|;)(?:[^=;]*+=)?+(?P<value>[^;]++)")
_SET_COOKIE = re.compile(r"^(?:[^=;\n]*+=)?+(?P<value>[^;\n]++)", re.MULTILINE)
_SESSION_COOKIE = re.compile(r"sess|sid|token|auth", re.IGNORECASE)


class Masker:
    """Each panel has one. Several threads use it, so `_learned` is replaced and never changed in place."""

    def __init__(
        self,
        enabled: bool = True,
        configured: Callable[[], KnownSecrets] = KnownSecrets,
        typed: Callable[[], TypedValues] = TypedValues,
    ) -> None:
        """The `configured` secrets are masked even when `enabled` is false."""
        self.enabled = enabled
        self._configured = configured
        self._typed = typed
        self._learned: tuple[str, ...] = ()

    def _learn(self, value: str) -> None:
        """Remembers a token that was found by its name, so that it is also masked where it has none."""
        if value not in self._learned and _LEARNABLE.fullmatch(value) and is_opaque(value):
            self._learned = (*self._learned, value)[-_MOST_LEARNED:]

    def _credentials_in(self, text: str) -> Iterator[CredentialSpan]:
        yield from map(CredentialSpan._make, personal_data.spans_in_record(text))
        if (typed := self._typed()).whole:
            found = [(start, end) for start, end, _ in known_secrets.typed(typed, MASK).find(text)]
            for start, end in (*found, *known_secrets.in_boxes(text, typed.whole)):
                yield CredentialSpan(start, end, "typed password or code")
        if _STRUCTURE.search(text):
            named = list(named_credentials(text))
            for span in named[-_MOST_LEARNED:]:
                self._learn(text[span.start : span.end])
            yield from named
            yield from shaped_credentials(text)
        for value in self._learned if len(text) >= 16 else ():
            end = 0
            while (start := text.find(value, end)) >= 0:
                yield CredentialSpan(start, end := start + len(value), "token")

    def text(self, text: str, masked: set[str]) -> str:
        """The masked text. The kinds of thing that it took out are added to `masked`."""
        if (scrubbed := self._configured().replace(text)) != text:
            text = scrubbed
            masked.add("configured secret")
        if not self.enabled:
            return text
        done, replacements = 0, []
        for start, end, what in sorted(self._credentials_in(text), key=lambda span: (span.start, -span.end)):
            if start >= done and text[start:end] != MASK:
                masked.add(what)
            done = max(done, end)
            replacements.append((start, end, MASK))
        return replaced(text, replacements) if replacements else text

    def _header(self, name: str, value: str, masked: set[str]) -> str:
        def cookie(found: re.Match[str]) -> str:
            start = found[0][: found.start("value") - found.start()]
            if _SESSION_COOKIE.search(start):
                self._learn(found["value"])
            return start + MASK

        secrecy, ending = secrecy_of(name) or ("", "")
        # Access-Control-Allow-Credentials only says whether they may be sent.
        if self.enabled and secrecy in ("secret", "numeric") and (ending, value) != ("credentials", "true"):
            masked.add(f"{name.lower()[:60]} header")
            if pattern := {"cookie": _COOKIE, "set-cookie": _SET_COOKIE}.get(name.lower()):
                return pattern.sub(cookie, value)
            self._learn(value.rpartition(" ")[2])
            return MASK
        return self.text(value, masked)

    def stored(self, name: str, value: str) -> str:
        """Masks an item of a page's storage. What looks like a token is masked under any name."""
        value = self._header(name, value, set())
        return MASK if _LEARNABLE.fullmatch(value.strip('"')) and is_opaque(value) else value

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
        if masked:
            result["masked"] = sorted(masked)
        if not self.enabled:
            result["unmasked"] = True
        return result
