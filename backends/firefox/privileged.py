"""Calls to the scripts in `assets/firefox/privileged`, and their reports."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Literal, NotRequired, TypedDict

from horizon.assets.bundler import bundle
from horizon.backends.contract import BackendError
from horizon.backends.firefox.connection import Connection, text

if TYPE_CHECKING:
    from horizon.backends.firefox import bidi

_CALL = "(request) => horizon(request)"
_CHANNEL = "reports"


class ChooserReport(TypedDict):
    kind: Literal["chooser"]
    tab: str | None
    multiple: bool
    folder: bool


class TabReport(TypedDict):
    """A tab has crashed, or gone back or forward within its document; or some window has opened."""

    kind: Literal["crash", "traversal", "window"]
    tab: NotRequired[str | None]


Report = ChooserReport | TabReport


class Privileged:
    def __init__(self, connection: Connection, on_report: Callable[[Report], None]) -> None:
        self._connection = connection
        self._window = ""
        self._on_report = on_report
        connection.on("script.message", self._on_message)

    def _on_message(self, message: bidi.Message) -> None:
        if message["channel"] == _CHANNEL:
            self._on_report(json.loads(message["data"]["value"]))

    async def install(self) -> None:
        """The script lives in the window that Firefox starts with, which no tab ever uses."""
        tree = await self._connection.send("browsingContext.getTree", **{"maxDepth": 0, "moz:scope": "chrome"})
        self._window = tree["contexts"][0]["context"]
        script = bundle("firefox/privileged/index")
        channel = {"type": "channel", "value": {"channel": _CHANNEL}}
        await self._run(f"async (send) => {{ globalThis.horizon = {script}.privileged(send); }}", channel)

    async def _run(self, function: str, argument: Mapping[str, object]) -> bidi.RemoteValue:
        reply = await self._connection.send(
            "script.callFunction",
            functionDeclaration=function,
            arguments=[argument],
            target={"context": self._window},
            awaitPromise=True,
        )
        if reply["type"] == "exception":
            raise BackendError(reply["exceptionDetails"]["text"].removeprefix("Error: "))
        return reply["result"]

    async def call(self, method: str, **given: Any) -> Any:
        """Returns a string, a boolean or None."""
        return (await self._run(_CALL, text(json.dumps({"method": method, **given})))).get("value")
