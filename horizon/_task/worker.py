"""Runs inside the sandbox: starts the browser when told to, and reads one page."""

from __future__ import annotations

import asyncio
import contextlib
import sys
from pathlib import Path

from horizon._guard.egress import copy_stream
from horizon._guard.origin_list import MOST_BLOCKED
from horizon._json import Json
from horizon._page.standalone_page import StandalonePage, standalone_engine
from horizon._task.bubblewrap import PROXY_SOCKET
from horizon._task.pipes import Parent
from horizon._task.receipts import LONGEST_BLOCKED_URL, LONGEST_URL
from horizon._wire.results import Refusal
from horizon.backends.contract import BackendError, BrowserUnavailable, FrameGone, NavigationFailed, Size
from horizon.backends.origins import origin_of

_VIEWPORT = Size(1280, 800)
_LONGEST_PATIENCE_SECONDS = 10
_SCROLLED_PIXELS = 16_000
_LOOK_SECONDS = 0.05


async def _relay(from_browser: asyncio.StreamReader, to_browser: asyncio.StreamWriter) -> None:
    """Joins a loopback port to the proxy's Unix socket, as a browser can only use a proxy on a port."""
    if sys.platform != "win32":
        from_proxy, to_proxy = await asyncio.open_unix_connection(PROXY_SOCKET)
        await asyncio.gather(copy_stream(from_browser, to_proxy), copy_stream(from_proxy, to_browser))


class _Blocked:
    """The full addresses of blocked requests, as the proxy sees only hosts and ports."""

    def __init__(self, origins: list[str]) -> None:
        self.origins = origins
        self.requests: list[Json] = []
        self.total = 0

    def note(self, url: str, is_service_worker: bool) -> None:
        if is_service_worker or origin_of(url) not in (None, *self.origins):
            self.total += 1
            if len(self.requests) < MOST_BLOCKED:
                code = "service_worker" if is_service_worker else "origin_not_listed"
                self.requests.append({"url": url[:LONGEST_BLOCKED_URL], "code": code})


async def _read(visit: StandalonePage, url: str, most: int, patience: float) -> Json:
    """A page that never comes to rest is read as it stands, once it is parsed."""
    await visit.go(url)
    settled = False
    with contextlib.suppress(TimeoutError, FrameGone):
        async with asyncio.timeout(min(patience, _LONGEST_PATIENCE_SECONDS)):
            await visit.settle()
            await visit.wake(_SCROLLED_PIXELS)
            await visit.settle()
            settled = True
    while True:
        visit.check()
        if visit.parsed:
            with contextlib.suppress(FrameGone):
                await visit.wake(0)
                seen = await visit.script.visible_text(most=most)
                page = {"url": seen["url"][:LONGEST_URL], "text": seen["text"]}
                return {"page": page, "more": seen["more"], "status": visit.status, "settled": settled}
        await asyncio.sleep(_LOOK_SECONDS)


async def _work(launcher: Parent) -> None:
    engine, browser = standalone_engine(), Path(sys.argv[1])
    found = engine.find(browser)
    if found.path is None:
        raise Refusal("browser_unavailable", f"{browser} does not run in the sandbox. A snap or a Flatpak cannot.")
    launcher.tell("ready", found.version)
    blocked = _Blocked(await launcher.hear("start"))
    relay = await asyncio.start_server(_relay, "127.0.0.1", 0)
    try:
        async with StandalonePage.open(engine, browser, relay.sockets[0].getsockname()[1], _VIEWPORT) as visit:
            sealed = await visit.inspector.seal(blocked.note)
            denied = {"service_workers": False, "downloads": False, "clipboard": False, "permissions": []}
            launcher.tell(
                "context", {"browser_build": sealed.browser_version, "facts": {"fresh": sealed.fresh, **denied}}
            )
            reading = await _read(visit, **await launcher.hear("read"))
            launcher.tell(
                "reading", {**reading, "blocked_requests": blocked.requests, "blocked_requests_total": blocked.total}
            )
    except BrowserUnavailable as error:
        raise Refusal("browser_unavailable", str(error)) from None
    except NavigationFailed as error:
        strayed = origin_of(visit.url) not in blocked.origins
        raise Refusal("origin_not_allowed" if strayed else "navigation_failed", str(error)) from None
    except BackendError as error:
        raise Refusal("task_failed", str(error)) from None


if __name__ == "__main__":
    asyncio.run(Parent().serve(_work))
