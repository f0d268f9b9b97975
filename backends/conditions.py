"""The conditions that a tab can be put under: an emulated device, and mocked requests."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, NotRequired, TypedDict

from horizon.backends.network import Headers

SLOW_LATENCY_MILLIS = 400
SLOW_BYTES_A_SECOND = 200_000


@dataclass(frozen=True)
class Emulation:
    """A field that is None keeps the browser's own value."""

    screen: tuple[int, int] | None = None
    pixel_ratio: float | None = None
    touch: bool = False
    """The left button is a finger, and nothing hovers."""
    user_agent: str | None = None
    color_scheme: Literal["light", "dark"] = "light"
    reduced_motion: bool = False
    locale: str | None = None
    timezone: str | None = None
    position: tuple[float, float] | None = None
    network: Literal["online", "offline", "slow"] = "online"


class InterceptedRequest(NamedTuple):
    """A request that has not been sent yet."""

    method: str
    url: str
    headers: Headers
    body: bytes | None = None


@dataclass(frozen=True)
class MockResponse:
    status: int | None = None
    """If None, the request goes on to its server, unless it `fails`."""
    headers: Headers = field(default_factory=list)
    body: bytes = b""
    seconds: float = 0
    fails: bool = False


Mocker = Callable[[InterceptedRequest], MockResponse | None]


class Partition(TypedDict):
    topLevelSite: str
    """With its scheme. The cookie is sent only within pages of this site."""
    hasCrossSiteAncestor: bool
    """It belongs to a frame that is, or lies within, one of another site."""


class Cookie(TypedDict):
    """As Playwright and CDP spell it. A domain with a dot in front takes in its subdomains."""

    name: str
    value: str
    domain: str
    path: str
    expires: float
    """-1 for the end of the session."""
    httpOnly: bool
    secure: bool
    sameSite: NotRequired[Literal["Strict", "Lax", "None"]]
    partition: NotRequired[Partition]
