"""Full network detail, which a context reports only to a `Tap`. Every string here may have been written by the page.

The events of one request or socket come in the order of their classes here. Each hop of a redirect is a request.
"""

from __future__ import annotations

import http.client
import re
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from horizon.backends.contract import Tab
    from horizon.backends.page_visits import PageVisit

Headers = list[tuple[str, str]]
LARGEST_BODY = 32 * 1024 * 1024
"""Browsers hand a body over whole or not at all, so a larger one is not asked for."""
RECENT_REQUESTS = 300
LARGEST_RECENT_BODY = 2 * 1024 * 1024
"""With no tap, a browser keeps bodies up to this size, for as long as it has room."""
TOO_LARGE = "It is over 32 MiB."
NOT_KEPT = "The browser no longer had it, or never kept it."
RECODED = "Its length differs from the server's: the browser has recoded or cut it."
LEFT_OUT = secrets.token_hex(16).encode()
"""In the body that a mock is asked with, this stands for bytes that the browser would not give."""
_CERTIFICATE_ERROR = re.compile(r"ERR_CERT_|SEC_ERROR_|PKIX_ERROR_|SSL_ERROR_BAD_CERT")
_OWN_PAGE = re.compile(rb"\s*<(!doctype html|html)", re.IGNORECASE)


@dataclass
class NetworkEvent:
    id: str
    url: str
    at: float = field(default_factory=time.time, kw_only=True)
    mocked: bool | None = field(default=None, kw_only=True)


@dataclass
class HttpRequest(NetworkEvent):
    method: str
    resource_type: str
    headers: Headers
    redirected_from: str | None = None
    payload: bytes | None = None
    body_unavailable: str | None = None
    visit: PageVisit | None = None
    """A service worker's request has none."""

    def set_body(self, content: bytes | None) -> None:
        """For a request that had a body. None says that the browser did not keep it."""
        self.payload = content
        self.body_unavailable = NOT_KEPT if content is None else None


@dataclass
class HttpResponse(NetworkEvent):
    status: int
    status_text: str
    protocol: str
    headers: Headers
    request_headers: Headers | None = None
    """As they were sent, where the browser adds to them after `HttpRequest`."""
    request_bytes_missing: int | None = None
    """How much more was sent than the request's payload holds."""


@dataclass
class HttpBody(NetworkEvent):
    payload: bytes | None = None
    body_unavailable: str | None = None
    body_substituted: str | None = None
    """Why the payload is not what the server sent."""


@dataclass
class HttpCompleted(NetworkEvent):
    timings: dict[str, float]
    """Milliseconds, under HAR's names."""
    size: int | None = None
    """Of the body as it travelled."""


@dataclass
class HttpFailed(NetworkEvent):
    error: str


@dataclass
class SocketCreated(NetworkEvent):
    before_capture: bool | None = None
    visit: PageVisit | None = None


@dataclass
class SocketOpened(NetworkEvent):
    headers: Headers | None = None
    request_headers: Headers | None = None


@dataclass
class MessageSent(NetworkEvent):
    payload: str | bytes
    body_unavailable: str | None = None


@dataclass
class MessageReceived(MessageSent):
    pass


@dataclass
class SocketFailed(NetworkEvent):
    error: str


@dataclass
class SocketClosed(NetworkEvent):
    code: int | None = None


class Recalled(NamedTuple):
    request: HttpRequest
    response: HttpResponse | None = None
    body: HttpBody | None = None


class Coverage(NamedTuple):
    """How an engine gets bodies and WebSocket frames, and what it misses, in a few words each."""

    bodies: str
    frames: str
    not_covered: str


@dataclass(frozen=True, eq=False)
class Tap:
    """One network capture's subscription to a context: what it wants, and where its events go."""

    emit: Callable[[NetworkEvent], None]
    covers: Callable[[Tab], bool]
    """Traffic of no known tab, such as a service worker's, goes to every tap of the context."""
    wants: Callable[[str], bool]
    http: bool
    bodies: bool
    sockets: bool


def phases(**spans: tuple[float, float]) -> dict[str, float]:
    """The length of each phase that took place, from a browser's marks."""
    return {name: round(end - start, 3) for name, (start, end) in spans.items() if 0 <= start <= end}


def header(headers: Headers, name: str) -> str:
    return next((value for key, value in headers if key.lower() == name), "")


def has_body(response: HttpResponse) -> bool:
    is_redirect = response.status // 100 == 3 and header(response.headers, "location")
    return not is_redirect and response.status not in (204, 205, 304)


def counts_as_delivered(method: str, response_headers: Headers) -> bool:
    """Whether a request succeeded though its page dropped the answer unread, as it does with a beacon's."""
    return method != "GET" and not header(response_headers, "content-type").startswith("text/event-stream")


def judged_body(response: HttpResponse, method: str, content: bytes | None) -> HttpBody:
    """Marks a body that is missing, or not what the server sent. Browsers give some as empty, or as a viewer page."""
    body = HttpBody(response.id, response.url, content)
    kind, length, packed = (header(response.headers, f"content-{name}") for name in ("type", "length", "encoding"))
    should_have_content = length not in ("", "0") and not packed and method != "HEAD"
    if content is None or (not content and should_have_content):
        body.payload, body.body_unavailable = None, NOT_KEPT
    elif kind.startswith(("application/pdf", "image/", "video/", "audio/")) and _OWN_PAGE.match(content):
        body.body_substituted = "This is the browser's own viewer page."
    elif content and length.isdecimal() and not packed and length.lstrip("0") != str(len(content)):
        body.body_substituted = RECODED
    return body


def is_certificate_error(error: str) -> bool:
    """`error` is a browser's name for it."""
    return _CERTIFICATE_ERROR.search(error) is not None


def reason_of(status: int) -> str:
    return http.client.responses.get(status, "Unknown")
