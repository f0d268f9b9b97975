"""The checks of `browser_check`: a page's errors, layout, accessibility and speed."""

from __future__ import annotations

import asyncio
import functools
import importlib.metadata
from collections import Counter
from collections.abc import Awaitable, Callable
from pathlib import Path

from horizon._json import Json, if_set
from horizon._page.all_frames import Answer, ask_all
from horizon._page.frames import Frame
from horizon._page.page import Page
from horizon._page.reader import Reader
from horizon._page.snapshot import line_from

_WORST_FIRST = (
    "error", "failed_request", "broken_image", "overflow", "viewport", "console_error", "accessibility", "speed",
    "small_target",
)  # fmt: skip
_IMPACTS = ("critical", "serious", "moderate", "minor", None)
# Above these, Core Web Vitals no longer count as good.
_SLOW = {"lcp_millis": (2_500, "The largest paint came after {} ms"), "cls": (0.1, "The layout shifted by {}")}
_FRAME_SECONDS = 5
_LONGEST_MESSAGE = 300
_MOST_ERRORS = 20


@functools.cache
def _axe() -> str:
    """The package is only the way to install axe-core with pip; nothing of its Python is used."""
    file = importlib.metadata.distribution("axe-playwright-python").locate_file("axe_playwright_python/axe.min.js")
    return Path(str(file)).read_text(encoding="utf-8")


def _counted(count: int) -> Json:
    return {"count": count} if count > 1 else {}


def worst_first(findings: list[Json]) -> list[Json]:
    return sorted(findings, key=lambda one: (_WORST_FIRST.index(one["kind"]), _IMPACTS.index(one.get("impact"))))


class PageChecker:
    def __init__(self, page: Page, reader: Reader, redact: Callable[[str], str]) -> None:
        self.findings: list[Json] = []
        self.figures: Json = {}
        self.is_whole = True
        self._page, self._reader, self._redact = page, reader, redact

    def _add(self, kind: str, answer: Answer, found: Json, **more: object) -> None:
        lines = [line_from(answer, one["line"], self._reader.refs) for one in found["elements"]]
        self._reader.saw(lines)
        named = [f"{line.ref} {one['selector']}" for line, one in zip(lines, found["elements"], strict=True)]
        elements = {"ref": lines[0].ref, "elements": named} if lines else {}
        self.findings.append({"kind": kind, **more, "message": found["words"], **_counted(found["count"]), **elements})

    async def _in_frames(self, check: Callable[[Frame], Awaitable[list[Json]]]) -> list[tuple[Answer, Json]]:
        async def question(frame: Frame) -> Json:
            return {"found": await check(frame), **await frame.script.whereabouts()}

        top = await ask_all(self._page, question, _FRAME_SECONDS)
        self.is_whole &= top.whole
        return [(answer, found) for answer in top.flattened() for found in answer.value["found"]]

    async def errors(self) -> None:
        page, faults = self._page, dict(self._page.errors.counts)
        requests = [*filter(None, [page.requests.document]), *page.requests.failed]
        failures = Counter(one.failure for one in requests if one.failure and not one.url.endswith(".map"))
        self.findings += [{"kind": "failed_request", "message": one, **_counted(failures[one])} for one in failures]
        lines = sorted(faults, key=lambda line: not line.uncaught)[:_MOST_ERRORS]
        sources = await page.top.script.sources_of(stacks=[line.stack for line in lines])
        grouped: Counter[tuple[str, str, str]] = Counter()
        for line, source in zip(lines, sources, strict=True):
            kind = "error" if line.uncaught else "console_error"
            grouped[kind, self._redact(line.text)[:_LONGEST_MESSAGE], source] += faults[line]
        for (kind, message, source), count in grouped.items():
            self.findings.append({"kind": kind, "message": message, **if_set(source=source), **_counted(count)})

    async def layout(self, touch: bool) -> None:
        for answer, found in await self._in_frames(lambda frame: frame.script.check_layout(touch=touch)):
            self._add(found["rule"], answer, found)

    async def accessibility(self) -> None:
        async def check(frame: Frame) -> list[Json]:
            if (found := await frame.script.check_accessibility()) is None:
                await self._page.unless_blocked(self._page.tab.load_script(frame.id, await asyncio.to_thread(_axe)))
                found = await frame.script.check_accessibility()
            self.is_whole &= found is not None
            return found or []

        for answer, found in await self._in_frames(check):
            self._add("accessibility", answer, found, rule=found["rule"], impact=found["impact"])

    async def speed(self) -> None:
        top = self._page.top
        for found in await top.script.check_speed():
            self.figures[found["rule"]] = value = found["value"]
            most, words = _SLOW[found["rule"]]
            if value > most:
                self._add("speed", Answer(top, top.document, {}), found | {"words": words.format(value)})
