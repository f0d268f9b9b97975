"""The private world of each frame, in whichever process the frame lives."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from weakref import WeakValueDictionary

from horizon._json import Json
from horizon.backends.bounded_dict import BoundedDict
from horizon.backends.chromium.connection import Session
from horizon.backends.contract import BackendError, FrameGone, ScriptFailed

_CALL = "function (...given) { return this(...given) }"
_NEVER_RAN = ("Cannot find context", "Could not find object")
_LONGEST_FRAME_LIST = 2_000


class IsolatedWorld(NamedTuple):
    session: Session
    context_id: int
    library_id: str
    document_id: str


def value_of(reply: Json) -> Json:
    if details := reply.get("exceptionDetails"):
        thrown = details.get("exception", {})
        raise ScriptFailed(str(thrown.get("description", thrown.get("value", details["text"]))))
    result: Json = reply["result"]
    return result


def _closed_roots(top: Json) -> Iterator[int]:
    waiting = [top]
    while waiting:
        node = waiting.pop()
        if node.get("shadowRootType") == "closed":
            yield node["backendNodeId"]
        waiting += node.get("children", []) + node.get("shadowRoots", [])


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

    async def _create(self, session: Session, frame: str) -> IsolatedWorld:
        made = await session.send("Page.createIsolatedWorld", frameId=frame, worldName="horizon")
        context_id = made["executionContextId"]
        sources = self._library, "document"
        found = await asyncio.gather(
            *(session.send("Runtime.evaluate", expression=one, contextId=context_id) for one in sources)
        )
        self._worlds[frame] = world = IsolatedWorld(session, context_id, *(value_of(one)["objectId"] for one in found))
        return world

    async def _open(self, frame: str) -> IsolatedWorld:
        return await self._create(self._remote.get(frame) or self._parents.get(frame, self._session), frame)

    async def call(self, frame: str | None, request: str, *objects: str) -> tuple[IsolatedWorld, Json]:
        frame = frame or self._top_frame
        try:
            async with self._opening.setdefault(frame, asyncio.Lock()):
                known = self._worlds.get(frame)
                known = None if known and known.session.ended else known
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
        return world, value_of(reply)

    async def load(self, frame: str | None, source: str) -> None:
        world, _ = await self.call(frame, '{"method":"identify"}')
        value_of(await world.session.send("Runtime.evaluate", expression=f"{source}\n;0", contextId=world.context_id))

    async def child_frame(self, frame: str | None, request: str) -> str | None:
        world, element = await self.call(frame, request)
        if "objectId" not in element:
            return None
        node = (await world.session.send("DOM.describeNode", objectId=element["objectId"]))["node"]
        await world.session.send("Runtime.releaseObject", objectId=element["objectId"])
        child: str | None = node.get("frameId")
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
            await self.call(frame, request, root["object"]["objectId"])
        return True
