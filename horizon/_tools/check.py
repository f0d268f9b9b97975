"""The tool that checks a page for errors, and for faults of layout, accessibility and speed."""

from __future__ import annotations

import asyncio
import contextlib
from pathlib import Path
from typing import Literal

from pydantic import Field

from horizon._arguments import Items, Short, Shown
from horizon._json import Json, if_set
from horizon._page.load_waits import before_reading
from horizon._page.page_checks import PageChecker, worst_first
from horizon._page.screenshot import photograph
from horizon._steps.call import Call
from horizon._tools.declaration import OnPanel, Tool
from horizon._tools.screenshots import save_picture
from horizon._wire.results import invalid
from horizon.capture.picture_diff import NoPicture, compare, read_png

Aspect = Literal["errors", "accessibility", "layout", "speed"]
_MOST_FINDINGS = 20
_LOAD_SECONDS = 3


class Check(OnPanel):
    only: Shown[Items[Aspect] | None] = None
    baseline: Shown[Short | None] = Field(None, description="PNG to compare with")


async def _against(call: Call, baseline: Path) -> Json:
    try:
        old = await asyncio.to_thread(read_png, baseline)
    except NoPicture as fault:
        raise invalid(f"{baseline.name} {fault}. Make a baseline with browser_screenshot.") from None
    is_tall = old.height > call.panel.tabs.viewport.height
    png, _ = await photograph(call.page, call.reader.refs, None, is_tall, False, call.panel.secrets())
    ratio, marked, same_size = await asyncio.to_thread(compare, old, png)
    path = await save_picture(call, marked, "changes.png")
    return {"changed_ratio": ratio, "path": path, **if_set(size_differs=not same_size)}


@Tool(
    read_only=True,
    capability="test_conditions",
    open_world=True,
    caption=lambda _: ("inspect", ""),
    returns="`total`, and `page.findings`, worst first, each with `kind`, `message` and, where it has one, `ref` or "
    "`source`; `lcp_millis` and `cls` where the engine has them; `unchecked` for what ran out of time. With "
    "`baseline`: `changed_ratio`, and the `path` of a marked picture. "
    "See [Test conditions](test-conditions.md#checking-a-page).",
)
async def browser_check(call: Call, given: Check) -> Json:
    """What is wrong with the page: errors with source lines, failed requests, layout, accessibility, speed."""
    await before_reading(page := call.page)
    await page.until(lambda: page.load.reached("load"), _LOAD_SECONDS)
    result = await _against(call, call.saved_file(given.baseline)) if given.baseline else {}
    checker = PageChecker(page, call.reader, call.redact)
    checks = {
        "errors": checker.errors,
        "speed": checker.speed,
        "layout": lambda: checker.layout(call.panel.tabs.emulation.touch),
        "accessibility": checker.accessibility,
    }
    unchecked = [aspect for aspect in checks if aspect in (given.only or checks)]
    with contextlib.suppress(TimeoutError):
        while unchecked:
            await checks[unchecked[0]]()
            del unchecked[0]
    if not checker.is_whole:
        unchecked.append("a frame")
    findings = worst_first(checker.findings)
    result |= {"total": len(findings), **checker.figures, **if_set(unchecked=unchecked)}
    return {**result, "page": {"findings": findings[:_MOST_FINDINGS]}}
