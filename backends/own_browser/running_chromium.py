"""Reads cookies and local storage from the person's running Chrome, Chromium, Edge or Brave."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from horizon.backends.chromium.connection import Session
from horizon.backends.chromium.context import cookie_of
from horizon.backends.contract import BackendError
from horizon.backends.origins import origin_of
from horizon.backends.own_browser.data_folders import OwnBrowser
from horizon.backends.own_browser.debugging_connection import allowed_session
from horizon.backends.own_browser.sites import Site, SiteData, host_of, is_wanted

if TYPE_CHECKING:
    from horizon.backends.chromium import cdp

_READ_SECONDS = 90
_MOST_ORIGINS = 100
_EMPTY_PAGE = [{"name": "Content-Type", "value": "text/html"}, {"name": "Cache-Control", "value": "no-store"}]


def _likely_origins(sites: Sequence[Site], open_urls: list[str], cookies: list[cdp.Cookie]) -> Iterator[str]:
    """The browser does not list the origins that have local storage."""
    yield from (f"{site.scheme}://{site}" for site in sites)
    yield from open_urls
    for cookie in cookies:
        host, port = host_of(cookie_of(cookie)), cookie.get("sourcePort", -1)
        # On loopback a secure cookie counts as from a secure source, also over plain HTTP.
        is_plain = cookie.get("sourceScheme") == "NonSecure"
        yield f"{'http' if is_plain else 'https'}://{host}:{port}" if port > 0 else f"https://{host}"
    yield from (f"https://www.{site}" for site in sites if site.scheme == "https" and not site.port)


async def _add_local_storage(browser: Session, origins: list[str], data: SiteData) -> None:
    """Only a page of an origin reaches its storage. A hidden, mocked one leaves no history and sends no request."""

    def answer(paused: cdp.RequestPaused) -> None:
        empty = {"responseCode": 200, "responseHeaders": _EMPTY_PAGE, "body": ""}
        page.post("Fetch.fulfillRequest", requestId=paused["requestId"], **empty)

    target = await browser.send("Target.createTarget", url="about:blank", hidden=True, background=True)
    page = browser.child((await browser.send("Target.attachToTarget", **target, flatten=True))["sessionId"])
    page.on("Fetch.requestPaused", answer)
    await page.send("Network.enable")
    await page.send("Network.setBypassServiceWorker", bypass=True)
    await page.send("Fetch.enable")
    for origin in origins:
        try:
            await page.send("Page.navigate", url=f"{origin}/robots.txt")
            area = {"storageKey": f"{origin}/", "isLocalStorage": True}
            entries = (await page.send("DOMStorage.getDOMStorageItems", storageId=area))["entries"]
            data.local_storage[origin] = [(name, value) for name, value in entries]
        except BackendError:
            if page.ended:
                raise
            data.left_out.append(f"the local storage of {origin}: the browser would not open it")
    # It would also end with the connection.
    with contextlib.suppress(BackendError):
        await browser.send("Target.closeTarget", **target)


async def _read(browser: Session, sites: Sequence[Site]) -> SiteData:
    data = SiteData()
    # The browser gives all its cookies or none. Those of other sites are dropped here.
    held = (await browser.send("Storage.getCookies"))["cookies"]
    wanted = await asyncio.to_thread(
        list, (one for one in held if not one.get("partitionKeyOpaque") and is_wanted(cookie_of(one), sites))
    )
    for found in wanted:
        cookie = cookie_of(found)
        if found["size"] == len((cookie["name"] + cookie["value"]).encode(errors="replace")):
            data.cookies.append(cookie)
        else:  # The browser has dropped the bytes that are no text.
            data.leave_out_unreadable(cookie)
    targets = (await browser.send("Target.getTargets"))["targetInfos"]
    read_from = (await browser.send("Target.getBrowserContexts")).get("defaultBrowserContextId")
    open_urls = [one["url"] for one in targets]
    # The person may be signed in there as somebody else, and mean that account.
    elsewhere = [
        one["url"] for one in targets if one["type"] == "page" and read_from not in (None, one.get("browserContextId"))
    ]
    data.left_out += [
        f"the sign-in of {site} in an Incognito window or another profile of the browser"
        for site in sites
        if any(map(site.has_origin, elsewhere))
    ]
    likely = dict.fromkeys(filter(None, map(origin_of, _likely_origins(sites, open_urls, wanted))))
    origins = [origin for origin in likely if any(site.has_origin(origin) for site in sites)]
    if beyond := origins[_MOST_ORIGINS:]:
        data.left_out.append(f"the local storage of {len(beyond)} more origins: name their hosts")
    await _add_local_storage(browser, origins[:_MOST_ORIGINS], data)
    return data


async def read(browser: OwnBrowser, sites: Sequence[Site]) -> SiteData:
    """Raises BackendError."""
    try:
        async with allowed_session(browser) as session, asyncio.timeout(_READ_SECONDS):
            return await _read(session, sites)
    except TimeoutError:
        raise BackendError(f"There was no answer from {browser.title} in time. Try again.") from None
