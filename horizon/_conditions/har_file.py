"""Reads the entries of a HAR file, or of a ZIP file of Playwright's, with the bodies that lie beside them."""

from __future__ import annotations

import base64
import json
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from pydantic import Field, ValidationError

from horizon._arguments import NullMeansUnset
from horizon._conditions.charsets import as_served
from horizon._conditions.request_bodies import NO_BODY, UNSTATED, Body, Upload, body_of, fields_of
from horizon._json import TooDeep, parse_json
from horizon._wire.results import Refusal, invalid
from horizon.backends.conditions import MockResponse
from horizon.backends.network import RECODED, Headers, header
from horizon.capture.masking import MASK

_MOST_BYTES = 256 * 1024 * 1024
# The file holds each body decompressed, so these headers no longer describe it.
_OUTDATED = ("content-encoding", "content-length", "transfer-encoding", "connection", "keep-alive")
_NOT_WHOLE = ("Body unavailable", "Not the real body", "Truncated")
_BAD_ARCHIVE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)


class _Pair(NullMeansUnset, coerce_numbers_to_str=True):
    name: str
    value: str = ""
    file_name: str = Field("", alias="fileName")


class _Content(NullMeansUnset):
    text: str | None = None
    file: str = Field("", alias="_file")
    encoding: str = ""
    own_encoding: str = Field("", alias="_encoding")
    mime_type: str = Field("", alias="mimeType")
    size: float = 0
    params: list[_Pair] = Field([])
    comment: str = ""

    @property
    def is_base64(self) -> bool:
        return "base64" in (self.encoding, self.own_encoding)


class _Message(NullMeansUnset):
    headers: list[_Pair] = Field([])

    @property
    def lines(self) -> Headers:
        return [(one.name, line) for one in self.headers for line in one.value.split("\n")]

    @property
    def length(self) -> int | None:
        """The body's length by its header, unless it was sent compressed."""
        length = header(self.lines, "content-length")
        is_known = length.isdecimal() and len(length) < 20 and not header(self.lines, "content-encoding")
        return int(length) if is_known else None


class _Request(_Message):
    method: str
    url: str
    sent: _Content | None = Field(None, alias="postData")
    size: float = Field(-1, alias="bodySize")


class _Response(_Message):
    status: int
    content: _Content = _Content.model_validate({})
    error: str = Field("", alias="_error")


class _Entry(NullMeansUnset):
    request: _Request
    response: _Response
    unfinished: bool = Field(False, alias="_unfinished")


class RecordedExchange(NamedTuple):
    method: str
    url: str
    body: Body | None
    """None if the file does not say what the page sent."""
    answer: MockResponse | None
    """None if the file does not say what the server sent."""


class _Fault(Exception):
    """A fault in one entry. Its message quotes nothing of the file, which may hold secrets and page text."""


class HarFile:
    def __init__(self, path: Path, allowed: Callable[[str], Path]) -> None:
        """`allowed` gives the file at a path, and refuses one that may not be used."""
        self._path, self._allowed = path, allowed
        self._archive: zipfile.ZipFile | None = None
        self._attached: dict[str, bytes] = {}
        self._room = _MOST_BYTES

    def entries(self) -> Iterator[RecordedExchange]:
        """Blocks. Raises Refusal."""
        try:
            if not zipfile.is_zipfile(self._path):
                yield from self._entries_in(self._read(self._path))
                return
            with zipfile.ZipFile(self._path) as self._archive:
                names = [name for name in self._archive.namelist() if name.endswith(".har")]
                if len(names) != 1:
                    raise invalid(f"{self._path.name} needs one .har file in it, and has {len(names)}.")
                yield from self._entries_in(self._unpack(self._archive, names[0]))
        except OSError as error:
            raise invalid(f"{self._path.name} could not be read: {error.strerror}.") from None
        except _BAD_ARCHIVE:
            raise invalid(f"{self._path.name} is a damaged or encrypted ZIP file.") from None

    def _take_room(self, size: int) -> None:
        self._room -= size
        if self._room < 0:
            raise invalid(f"{self._path.name} is over 256 MiB with its bodies.")

    def _read(self, path: Path) -> bytes:
        self._take_room(path.stat().st_size)
        return path.read_bytes()

    def _unpack(self, archive: zipfile.ZipFile, name: str) -> bytes:
        self._take_room(size := archive.getinfo(name).file_size)
        with archive.open(name) as file:
            return file.read(size)

    def _entries_in(self, content: bytes) -> Iterator[RecordedExchange]:
        name = self._path.name
        try:
            entries = parse_json(content)["log"]["entries"]
        except json.JSONDecodeError as error:
            raise invalid(f"{name} is not valid JSON, at line {error.lineno}: {error.msg}.") from None
        except UnicodeDecodeError as error:
            raise invalid(f"{name} is not UTF-8, at byte {error.start}. Save it as UTF-8.") from None
        except TooDeep as error:
            raise invalid(f"{name} cannot be read: {error}.") from None
        except (KeyError, TypeError, ValueError):
            entries = None
        if not isinstance(entries, list):
            raise invalid(f"{name} is no HAR file: it needs a list in log.entries.")
        for index, given in enumerate(entries):
            place = f"{name}, entry {index + 1} (log.entries[{index}])"
            try:
                entry = _Entry.model_validate(given)
                yield RecordedExchange(
                    entry.request.method.upper(), entry.request.url, self._body(entry), self._answer(entry)
                )
            except ValidationError as error:
                first = error.errors()[0]
                fault = {"missing": "required", "model_type": "must be an object"}.get(first["type"], first["msg"])
                raise invalid(f"{place}: {'.'.join(map(str, first['loc'])) or 'it'}: {fault}.") from None
            except _Fault as fault:
                raise invalid(f"{place}: {fault}.") from None
            except Refusal as refusal:
                raise Refusal(refusal.code, f"{place}: {refusal}") from None

    def _attachment(self, name: str, where: str) -> bytes:
        try:
            if self._archive:
                return self._unpack(self._archive, name)
            path = self._allowed(str(self._path.parent / name))
        except KeyError:
            raise _Fault(f"{where}._file is not in the ZIP file") from None
        except Refusal as refusal:
            if refusal.code == "file_not_allowed":
                raise Refusal(refusal.code, f"{where}._file lies elsewhere. {refusal}") from None
            raise _Fault(f"{where}._file names no file. Keep the bodies beside the HAR file") from None
        try:
            return self._read(path)
        except OSError as error:
            raise _Fault(f"{where}._file could not be read: {error.strerror}") from None

    def _bytes(self, content: _Content, where: str) -> bytes | None:
        if content.file:
            if content.file not in self._attached:
                self._attached[content.file] = self._attachment(content.file, where)
            return self._attached[content.file]
        if content.text is None:
            return None
        try:
            if content.is_base64:
                return base64.b64decode("".join(content.text.split()), validate=True)
        except ValueError:
            raise _Fault(f"{where}.text is not valid base64") from None
        return content.text.encode(errors="replace")

    def _body(self, entry: _Entry) -> Body | None:
        request, content = entry.request, entry.request.sent
        kind, size = header(request.lines, "content-type"), request.length or max(request.size, 0)
        if request.method.upper() in ("GET", "HEAD"):
            return NO_BODY
        if content is None:
            # A browser states the length of every POST and PUT, so these were written by hand.
            is_unstated = request.method.upper() in ("POST", "PUT") and request.length is None
            if size:
                return None
            return UNSTATED if is_unstated else NO_BODY
        sent = self._bytes(content, "request.postData") or b""
        kind = kind or content.mime_type
        if not sent and content.params:
            values = [Upload(one.file_name, None) if one.file_name else one.value for one in content.params]
            return Body("form", fields_of(zip((one.name for one in content.params), values, strict=True)))
        if not sent and size:
            return None
        # DevTools leaves the files out of a form, and says so only by its length.
        lacks_files = kind.lower().startswith("multipart/") and len(sent) < size and MASK.encode() not in sent
        return body_of(sent, kind, is_whole=not (lacks_files or content.comment.startswith(_NOT_WHOLE)))

    def _answer(self, entry: _Entry) -> MockResponse | None:
        response, content, status = entry.response, entry.response.content, entry.response.status
        body = self._bytes(content, "response.content")
        is_recoded = content.comment.endswith(RECODED)
        is_redirect = status // 100 == 3 and status != 304
        is_empty = is_redirect or status in (204, 205) or response.length == 0 or entry.request.method == "HEAD"
        is_cut = entry.unfinished or (response.error and (is_recoded or not body))
        is_missing = not body and (status == 304 or response.length or (content.size and body is None))
        is_marked = content.comment.startswith(_NOT_WHOLE) and not is_recoded
        if not 200 <= status <= 599 or (not is_empty and (is_cut or is_missing or is_marked)):
            return None
        kind = served_kind = header(response.lines, "content-type")
        if body and (is_recoded or not content.is_base64):
            body, served_kind = as_served(body, kind, None if status == 304 else response.length)
        headers = [
            (name, served_kind if line == kind and name.lower() == "content-type" else line)
            for name, line in response.lines
            if name.lower() not in _OUTDATED and not name.startswith(":") and MASK not in line
        ]
        return MockResponse(200 if status == 304 else status, headers, body or b"")
