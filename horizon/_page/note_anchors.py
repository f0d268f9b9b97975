"""Follows an element that the person pointed at, also after the page has drawn it anew."""

from __future__ import annotations

import contextlib

from horizon._page.connection import Interrupted
from horizon._page.frames import Element
from horizon._page.page import Page
from horizon._page.search import in_viewport
from horizon._wire.results import Refusal
from horizon.backends.contract import BackendError, Box

_GONE = (Refusal, BackendError, Interrupted, TimeoutError)


async def refind(page: Page, element: Element, url: str, selector: str) -> tuple[Element, Box | None] | None:
    """The element, or the one that has its selector now, and where it shows in the viewport."""

    async def placed(one: Element) -> tuple[Element, Box | None]:
        box = await one.script.shown_box()
        return one, box and await in_viewport(one.frame, Box(*box))

    with contextlib.suppress(*_GONE):
        if element.frame.page is page:
            return await placed(element)
    with contextlib.suppress(*_GONE):
        if page.url == url and (number := await page.top.script.sole(selector=selector)):
            return await placed(page.top.element(number))
    return None
