"""Has a headless Chromium name itself as its ordinary window does: `Chrome`, and not `HeadlessChrome`.

Only a switch reaches every request and worker, and it must be known before the start. It also empties the detailed
client hints, which each session is then given back. So a browser without the switch is asked for both, once a version.
"""

from __future__ import annotations

import asyncio
import contextlib
import json
import platform
from pathlib import Path
from typing import NamedTuple

from horizon._json import Json
from horizon.backends.conditions import MockResponse
from horizon.backends.contract import BackendError, Context, Size

NOTE = "chromium-user-agent.json"
NOTE_FORMAT = 1
_ASK_SECONDS = 15
_DETAILS = [
    "architecture", "bitness", "formFactors", "fullVersionList", "model", "platformVersion", "uaFullVersion", "wow64",
]  # fmt: skip
_EMPTY_PAGE = MockResponse(200, [("Content-Type", "text/html")])


class UserAgent(NamedTuple):
    version: str
    """Of the browser that said so."""
    text: str
    hints: Json
    """As CDP's `userAgentMetadata`. Empty if the browser would not tell."""

    def with_hints(self, headers: dict[str, str]) -> dict[str, str]:
        """Fills in the hints that the switch has emptied, for a request that was made before its tab was set up."""
        if not self.hints or headers.get("User-Agent") != self.text:
            return headers
        hints, quoted = self.hints, json.dumps
        brands = (f"{quoted(one['brand'])};v={quoted(one['version'])}" for one in hints.get("fullVersionList", ()))
        true = {
            "sec-ch-ua-arch": quoted(hints["architecture"]),
            "sec-ch-ua-bitness": quoted(hints.get("bitness", "")),
            "sec-ch-ua-form-factors": ", ".join(map(quoted, hints.get("formFactors", ()))),
            "sec-ch-ua-full-version": quoted(hints["fullVersion"]),
            "sec-ch-ua-full-version-list": ", ".join(brands),
            "sec-ch-ua-platform-version": quoted(hints["platformVersion"]),
        }
        emptied = {name for name, value in headers.items() if value in ("", '""') and name.lower() in true}
        return headers | {name: true[name.lower()] for name in emptied}


UNCHANGED = UserAgent("", "", {})


def in_a_window(headless: str) -> str:
    """Some versions of Edge also say `HeadlessEdg`."""
    return headless.replace("Headless", "")


async def hints_of(context: Context) -> Json:
    """Only a secure page is told them, which here is a mock. A policy may forbid even that."""
    with contextlib.suppress(BackendError, TimeoutError):
        async with asyncio.timeout(_ASK_SECONDS):
            tab = await context.open_tab(Size(100, 100))
            await tab.mock(lambda _: _EMPTY_PAGE)
            await tab.navigate("https://horizon.invalid/")
            asking = f"await navigator.userAgentData.getHighEntropyValues({json.dumps(_DETAILS)})"
            hints: Json = json.loads(await tab.evaluate(asking, "(value) => JSON.stringify(value)", _ASK_SECONDS))
            hints["fullVersion"] = hints.pop("uaFullVersion")
            return hints
    return {}


def _subject(program: Path) -> list[object]:
    """The hints name the system's version too."""
    return [NOTE_FORMAT, str(program), platform.release(), platform.version()]


def recall(note: Path, program: Path) -> UserAgent | None:
    """Blocks."""
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        kept = json.loads(note.read_bytes())
        if kept["subject"] == _subject(program):
            return UserAgent(**kept["user_agent"])
    return None


def remember(note: Path, program: Path, user_agent: UserAgent) -> None:
    """A note that is lost costs only the time to ask again. Blocks."""
    with contextlib.suppress(OSError):
        note.touch(0o600)
        note.write_text(json.dumps({"subject": _subject(program), "user_agent": user_agent._asdict()}))
