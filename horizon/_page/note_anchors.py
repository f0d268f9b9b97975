"""Finds the element that one of the person's notes is pinned to, even after the page has redrawn it."""

from __future__ import annotations

import contextlib

from horizon._page.connection import NO_RESULT
from horizon._page.frames import Element
from horizon._page.page import Page
from horizon._page.search import in_viewport
from horizon.backends.contract import Box


async def refind(page: Page, element: Element, url: str, selector: str) -> tuple[Element, Box | None] | None:
    """The element, or the one that has its selector now, and where it shows in the viewport."""

    async def placed(one: Element) -> tuple[Element, Box | None]:
        box = await one.script.shown_box()
        return one, box and await in_viewport(one.frame, box)

    with contextlib.suppress(*NO_RESULT):
        if element.frame.page is page:
            return await placed(element)
    with contextlib.suppress(*NO_RESULT):
        if page.url == url and (number := await page.top.script.sole(selector=selector)):
            return await placed(page.top.element(number))
    return None
