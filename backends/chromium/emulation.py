"""The commands that put one session under an emulation. The device's size is the tab's to set."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from horizon._json import Json
from horizon.backends.chromium.connection import Session
from horizon.backends.chromium.user_agent import UserAgent
from horizon.backends.conditions import SLOW_BYTES_A_SECOND, SLOW_LATENCY_MILLIS, Emulation

if TYPE_CHECKING:
    from horizon.backends.chromium import cdp_methods

_FINGERS = 5


def _hints(user_agent: str, own: UserAgent) -> Json:
    """Client hints that match the user agent. Chromium would send none, and some servers go by them."""
    systems = {"Android": "Android", "iPhone": "iOS", "iPad": "iOS", "Windows": "Windows", "Macintosh": "macOS"}
    platform = next((name for word, name in systems.items() if word in user_agent), "Linux")
    blank = dict.fromkeys(("platformVersion", "architecture", "model"), "")
    return {"userAgentMetadata": {**own.hints, **blank, "platform": platform, "mobile": "Mobile" in user_agent}}


def _naming(wanted: Emulation, own: UserAgent) -> Json:
    language = {"acceptLanguage": wanted.locale} if wanted.locale else {}
    if wanted.user_agent:
        return {"userAgent": wanted.user_agent, **_hints(wanted.user_agent, own), **language}
    return ({"userAgent": own.text, "userAgentMetadata": own.hints} if own.hints else {"userAgent": ""}) | language


def _commands(wanted: Emulation, own: UserAgent, has_documents: bool) -> Iterator[tuple[cdp_methods.Command, Json]]:
    is_slow = wanted.network == "slow"
    yield "Network.setUserAgentOverride", _naming(wanted, own)
    rates = dict.fromkeys(("downloadThroughput", "uploadThroughput"), SLOW_BYTES_A_SECOND if is_slow else -1)
    line = {"offline": wanted.network == "offline", "latency": SLOW_LATENCY_MILLIS if is_slow else 0}
    yield "Network.emulateNetworkConditions", line | rates
    if not has_documents:
        return
    motion = "reduce" if wanted.reduced_motion else "no-preference"
    media = {"prefers-color-scheme": wanted.color_scheme, "prefers-reduced-motion": motion}
    yield "Emulation.setEmulatedMedia", {"features": [{"name": name, "value": media[name]} for name in media]}
    yield "Emulation.setTouchEmulationEnabled", {"enabled": wanted.touch, "maxTouchPoints": _FINGERS}
    yield "Emulation.setScrollbarsHidden", {"hidden": wanted.touch}
    yield "Emulation.setLocaleOverride", {"locale": wanted.locale or ""}
    yield "Emulation.setTimezoneOverride", {"timezoneId": wanted.timezone or ""}
    if place := wanted.position:
        yield "Emulation.setGeolocationOverride", {"latitude": place[0], "longitude": place[1], "accuracy": 1}
    else:
        yield "Emulation.clearGeolocationOverride", {}


def changes(
    old: Emulation, new: Emulation, own: UserAgent, has_documents: bool
) -> list[tuple[cdp_methods.Command, Json]]:
    unchanged = list(_commands(old, own, has_documents))
    return [command for command in _commands(new, own, has_documents) if command not in unchanged]


def post_changes(session: Session, old: Emulation, new: Emulation, own: UserAgent, has_documents: bool) -> None:
    for method, params in changes(old, new, own, has_documents):
        session.post(method, **params)


def start(session: Session, wanted: Emulation, own: UserAgent, has_documents: bool) -> None:
    """A new session follows the system's theme and lacks the detailed client hints, so those are always set."""
    other: Literal["light", "dark"] = "light" if wanted.color_scheme == "dark" else "dark"
    post_changes(session, Emulation(color_scheme=other, user_agent="unset"), wanted, own, has_documents)
