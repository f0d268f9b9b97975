"""Runs JavaScript in a tab: the library in each frame's sandbox, and an agent's script in the page's world."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal, cast

from horizon._json import Json
from horizon.backends.contract import FrameGone, ScriptFailed
from horizon.backends.firefox.connection import CommandFailed, Connection, text, value_of
from horizon.backends.messages import text_of

if TYPE_CHECKING:
    from horizon.backends.firefox import bidi

_SANDBOX = "horizon"
_SHALLOW = {"maxObjectDepth": 0, "maxDomDepth": 0}
_NO_LIBRARY = {"type": "boolean", "value": False}
# `eval` is faster: Firefox compiles it lazily, but a command's own text all at once. A page's CSP does not apply.
_INSTALL = "Object.defineProperty(globalThis, 'library', { value: (0, eval)(source) })"
_OF_AN_EXTENSION = "That page belongs to an extension."
# Such a page is closed or emptied as soon as it is known, but a script may already be on its way there.
_NOT_IN_AN_EXTENSION = f'if (location.protocol === "moz-extension:") throw "{_OF_AN_EXTENSION}";'
# How Firefox fails on a promise that was rejected from the start.
_NO_STACK = "unable to build exceptionDetails for exception: "
# The elements that can hold a shadow root, besides custom ones.
_HOSTS = "article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span"
# BiDi is slow to describe each. On a page with more, only the likeliest are looked at.
_MOST_HOSTS = 20_000
_POSSIBLE_HOSTS = f"""(root = document) => {{
  const roots = [root], hosts = [];
  for (const root of roots) {{
    for (const element of root.querySelectorAll("*")) {{
      if (element.shadowRoot) roots.push(element.shadowRoot);
      else if (/^({_HOSTS})$|-/.test(element.localName)) hosts.push(element);
    }}
  }}
  if (hosts.length <= {_MOST_HOSTS}) return hosts;
  return hosts.filter((host) => host.localName.includes("-") || !host.firstChild).slice(0, {_MOST_HOSTS});
}}"""


def reference_to(node: bidi.RemoteValue) -> Json:
    """How a command's arguments name a node that an earlier one returned."""
    return {"sharedId": node.get("sharedId")}


class JavaScriptRunner:
    def __init__(self, connection: Connection, tab: str, library: str) -> None:
        self._connection = connection
        self._tab = tab
        self._library = library
        self._installs = 0

    async def _run(
        self, frame: str | None, function: str, *given: Mapping[str, object], **options: object
    ) -> bidi.RemoteValue:
        try:
            reply = await self._connection.send(
                "script.callFunction",
                functionDeclaration=function,
                arguments=given,
                target={"context": frame or self._tab, "sandbox": _SANDBOX},
                awaitPromise=True,
                **options,
            )
        except CommandFailed as error:
            raise FrameGone(str(error)) from None
        if reply["type"] == "exception" and reply["exceptionDetails"]["text"] == _OF_AN_EXTENSION:
            raise FrameGone(_OF_AN_EXTENSION)
        return value_of(reply)

    async def call(self, frame: str | None, request: str, *nodes: Json, then: str = "") -> bidi.RemoteValue:
        """`library(request, ...nodes)`, or the property of its value that `then` reads."""
        call, given = f"(await library(...given)){then}", (text(request), *nodes)
        if_installed = f"async (...given) => Object.hasOwn(globalThis, 'library') && {call}"
        installs = self._installs
        result = await self._run(frame, if_installed, *given)
        if result == _NO_LIBRARY and installs != self._installs:
            result = await self._run(frame, if_installed, *given)  # Another call has sent it meanwhile.
        if result == _NO_LIBRARY:
            self._installs += 1
            installing = f"async (source, ...given) => {{ {_NOT_IN_AN_EXTENSION} {_INSTALL}; return {call} }}"
            result = await self._run(frame, installing, text(self._library), *given)
        return result

    async def show_picker(self, frame: str | None, element: Json) -> None:
        await self._run(frame, "(input) => input.showPicker()", element, userActivation=True)

    async def load(self, frame: str | None, source: str) -> None:
        await self._run(frame, f"function () {{ {source}\n}}")

    async def child_frame(self, frame: str | None, request: str) -> str | None:
        window = await self.call(frame, request, then="?.contentWindow")
        return window["value"]["context"] if window["type"] == "window" else None

    async def reveal_closed_roots(self, frame: str | None, request: str, *within: Json) -> bool:
        """No script sees a closed root, but BiDi's description of its host names it."""
        found = await self._run(frame, _POSSIBLE_HOSTS, *within, serializationOptions={"maxDomDepth": 0})
        hosts = cast("list[bidi.NodeValue]", found.get("value"))
        roots = [root for host in hosts if (node := host.get("value")) and (root := node.get("shadowRoot"))]
        for root in roots:
            reference = reference_to(root)
            await self.call(frame, request, reference)
            await self.reveal_closed_roots(frame, request, reference)
        return bool(roots)

    async def _in_page(
        self, method: Literal["script.evaluate", "script.callFunction"], **params: object
    ) -> bidi.RemoteValue:
        try:
            reply = await self._connection.send(method, target={"context": self._tab}, awaitPromise=True, **params)
        except CommandFailed as error:
            if thrown := str(error).partition(_NO_STACK)[2]:
                raise ScriptFailed(thrown) from None
            raise
        return value_of(reply)

    async def compiles(self, script: str) -> bool:
        """Whether the script's syntax is valid. It throws before any of the script runs."""
        target = {"context": self._tab, "sandbox": _SANDBOX}
        reply = await self._connection.send(
            "script.evaluate", expression=f"throw new Error('sound');{script}", target=target, awaitPromise=False
        )
        return reply["type"] == "exception" and reply["exceptionDetails"]["text"] == "Error: sound"

    async def evaluate(self, script: str, encode: str, beside_extensions: bool) -> str:
        script = _NOT_IN_AN_EXTENSION + script if beside_extensions else script
        value = await self._in_page(
            "script.evaluate", expression=script, resultOwnership="root", serializationOptions=_SHALLOW
        )
        if not (handle := value.get("handle")):
            return json.dumps(value.get("value"))
        # Firefox passes arguments with the page's own `Array.prototype.push`, which a page may have spoiled.
        function = f'function () {{ "use strict"; return ({encode})(this); }}'
        try:
            encoded = await self._in_page("script.callFunction", functionDeclaration=function, this={"handle": handle})
        finally:
            await self._connection.send("script.disown", handles=[handle], target={"context": self._tab})
        return text_of(encoded)
