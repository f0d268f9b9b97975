"""Runs JavaScript in a tab: the library in each frame's isolated world, and an agent's script in the page's world."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple, cast
from weakref import WeakValueDictionary

from horizon.backends.bounded_dict import BoundedDict
from horizon.backends.chromium.connection import Session
from horizon.backends.contract import BackendError, FrameGone, ScriptFailed
from horizon.backends.messages import text_of

if TYPE_CHECKING:
    from horizon.backends.chromium import cdp

_CALL = "function (...given) { return this(...given) }"
# Such a page is closed or emptied as soon as it is known, but a script may already be on its way there.
_NOT_IN_AN_EXTENSION = (
    'if (location.protocol === "chrome-extension:" || location.protocol === "extension:") '
    'throw "That page belongs to an extension.";'
)
_NEVER_RAN = ("Cannot find context", "Could not find object")
_LONGEST_FRAME_LIST = 2_000


class IsolatedWorld(NamedTuple):
    session: Session
    context_id: int
    library_id: str
    document_id: str


def _value_of(reply: cdp.ScriptResult) -> cdp.RemoteObject:
    if details := reply.get("exceptionDetails"):
        thrown = details.get("exception") or {"type": "undefined"}
        raise ScriptFailed(str(thrown.get("description", thrown.get("value", details["text"]))))
    return reply["result"]


def _id_of(result: cdp.RemoteObject) -> str:
    """For a value that is known to be an object."""
    return cast(str, result.get("objectId"))


def _closed_roots(top: cdp.Node) -> Iterator[int]:
    waiting = [top]
    while waiting:
        node = waiting.pop()
        if node.get("shadowRootType") == "closed":
            yield node["backendNodeId"]
        waiting += (node.get("children") or []) + (node.get("shadowRoots") or [])


class JavaScriptRunner:
    def __init__(self, session: Session, top_frame: str, remote: Mapping[str, Session], library: str) -> None:
        self._session = session
        self._top_frame = top_frame
        self._library = library
        self._worlds: dict[str, IsolatedWorld] = {}
        self._parents = BoundedDict[str, Session](_LONGEST_FRAME_LIST, lambda frame, _: self._worlds.pop(frame, None))
        self._remote = remote
        self._opening: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def forget(self) -> None:
        """The top frame has a new document."""
        self._worlds.clear()
        self._parents.clear()
        self._opening.clear()

    async def _open(self, frame: str) -> IsolatedWorld:
        session = self._remote.get(frame) or self._parents.get(frame, self._session)
        made = await session.send("Page.createIsolatedWorld", frameId=frame, worldName="horizon")
        context_id = made["executionContextId"]
        library, document = await asyncio.gather(
            session.send("Runtime.evaluate", expression=self._library, contextId=context_id),
            session.send("Runtime.evaluate", expression=f"{_NOT_IN_AN_EXTENSION}document", contextId=context_id),
        )
        world = IsolatedWorld(session, context_id, _id_of(_value_of(library)), _id_of(_value_of(document)))
        self._worlds[frame] = world
        return world

    async def call(self, frame: str | None, request: str, *objects: str) -> tuple[IsolatedWorld, cdp.RemoteObject]:
        """`library(request, ...objects)`, with the world that it ran in. `objects` are ids of remote objects."""
        frame = frame or self._top_frame
        try:
            async with self._opening.setdefault(frame, asyncio.Lock()):
                known = self._worlds.get(frame)
                if known and known.session.ended:
                    known = None
                world = known or await self._open(frame)
            reply = await world.session.send(
                "Runtime.callFunctionOn",
                objectId=world.library_id,
                functionDeclaration=_CALL,
                arguments=[{"value": request}, *({"objectId": handle} for handle in objects)],
                awaitPromise=True,
            )
        except BackendError as error:
            self._worlds.pop(frame, None)
            if known and any(words in str(error) for words in _NEVER_RAN):
                return await self.call(frame, request, *objects)
            raise FrameGone(str(error)) from None
        return world, _value_of(reply)

    async def load(self, frame: str | None, source: str) -> None:
        world, _ = await self.call(frame, '{"method":"identify"}')
        _value_of(await world.session.send("Runtime.evaluate", expression=f"{source}\n;0", contextId=world.context_id))

    async def wait_for(self, frame: str | None, promise: str) -> None:
        world, _ = await self.call(frame, '{"method":"identify"}')
        await world.session.send("Runtime.evaluate", expression=promise, contextId=world.context_id, awaitPromise=True)

    async def child_frame(self, frame: str | None, request: str) -> str | None:
        world, element = await self.call(frame, request)
        if not (object_id := element.get("objectId")):
            return None
        node = (await world.session.send("DOM.describeNode", objectId=object_id))["node"]
        await world.session.send("Runtime.releaseObject", objectId=object_id)
        child = node.get("frameId")
        if child:
            self._parents[child] = world.session
        return child

    async def reveal_closed_roots(self, frame: str | None, request: str) -> bool:
        world = self._worlds.get(frame or self._top_frame) or (await self.call(frame, request))[0]
        send = world.session.send
        # A search of the markup is far cheaper than the tree, and most pages have no closed root.
        markup = await send("DOM.getOuterHTML", objectId=world.document_id, includeShadowDOM=True)
        if 'shadowrootmode="closed"' not in markup["outerHTML"]:
            return False
        tree = await send("DOM.describeNode", objectId=world.document_id, depth=-1, pierce=True)
        for node_id in _closed_roots(tree["node"]):
            root = await send("DOM.resolveNode", backendNodeId=node_id, executionContextId=world.context_id)
            await self.call(frame, request, _id_of(root["object"]))
        return True

    async def evaluate(self, expression: str, encode: str, beside_extensions: bool) -> str:
        """In the top document's own world. Returns `await encode(its value)`."""
        send, group = self._session.send, "evaluation"
        expression = _NOT_IN_AN_EXTENSION + expression if beside_extensions else expression
        # REPL mode allows a top-level await, and declaring a name a second time.
        reply = await send(
            "Runtime.evaluate", expression=expression, replMode=True, objectGroup=group, awaitPromise=True
        )
        found = _value_of(reply)
        if not (object_id := found.get("objectId")):
            return json.dumps(found.get("unserializableValue", found.get("value")))
        reply = await send(
            "Runtime.callFunctionOn",
            objectId=object_id,
            functionDeclaration=encode,
            arguments=[{"objectId": object_id}],
            awaitPromise=True,
        )
        self._session.post("Runtime.releaseObjectGroup", objectGroup=group)
        return text_of(_value_of(reply))
