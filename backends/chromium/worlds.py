"""The private world of each frame, in whichever process the frame lives."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Iterator
from typing import NamedTuple
from weakref import WeakValueDictionary

from playwright.async_api import Error, Frame, Page

from horizon.backends.bounded import BoundedDict
from horizon.backends.chromium.session import Json, Session
from horizon.backends.contract import BackendError, FrameGone, ScriptFailed

_CALL = "function (...given) { return this(...given) }"
_NEVER_RAN = ("Cannot find context", "Could not find object")
_LONGEST_FRAME_LIST = 2_000


class World(NamedTuple):
    session: Session
    context_id: int
    library_id: str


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


class Worlds:
    def __init__(self, page: Page, session: Session, top_frame: str, library: str) -> None:
        self._page = page
        self._session = session
        self._top_frame = top_frame
        self._library = library
        self._worlds: dict[str, World] = {}
        self._parents = BoundedDict[str, Session](_LONGEST_FRAME_LIST, self._forget)
        self._remote: dict[str, tuple[Frame, Session]] = {}
        self._discovering = asyncio.Lock()
        self._opening: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def forget(self) -> None:
        """The top frame has a new document."""
        self._worlds.clear()
        self._parents.clear()
        self._remote.clear()
        self._opening.clear()

    async def _discover(self) -> None:
        """Attach to each frame that has a process of its own; Playwright refuses the others."""
        async with self._discovering:
            known = {frame for frame, _ in self._remote.values()}
            for frame in self._page.frames:
                if frame.parent_frame and frame not in known:
                    with contextlib.suppress(Error, BackendError):
                        session = Session(await self._page.context.new_cdp_session(frame))
                        target = (await session.send("Target.getTargetInfo"))["targetInfo"]
                        self._remote[target["targetId"]] = frame, session

    async def holds(self, frame: str) -> bool:
        await self._discover()
        for session in (self._session, *(session for _, session in self._remote.values())):
            trees = [(await session.send("Page.getFrameTree"))["frameTree"]]
            for tree in trees:
                trees += tree.get("childFrames", [])
            if any(tree["frame"]["id"] == frame for tree in trees):
                return True
        return False

    async def _create(self, session: Session, frame: str) -> World:
        made = await session.send("Page.createIsolatedWorld", frameId=frame, worldName="horizon")
        context_id = made["executionContextId"]
        library = value_of(await session.send("Runtime.evaluate", expression=self._library, contextId=context_id))
        self._worlds[frame] = world = World(session, context_id, library["objectId"])
        return world

    async def _open(self, frame: str) -> World:
        if frame == self._top_frame:
            return await self._create(self._session, frame)
        if frame in self._remote:
            with contextlib.suppress(BackendError):
                return await self._create(self._remote[frame][1], frame)
            self._remote.pop(frame, None)
        with contextlib.suppress(BackendError):
            return await self._create(self._parents.get(frame, self._session), frame)
        await self._discover()
        if frame not in self._remote:
            raise FrameGone("The frame is gone.")
        return await self._create(self._remote[frame][1], frame)

    async def call(self, frame: str | None, request: str, *objects: str) -> tuple[World, Json]:
        frame = frame or self._top_frame
        try:
            async with self._opening.setdefault(frame, asyncio.Lock()):
                known = self._worlds.get(frame)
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

    def _forget(self, frame: str, _: object) -> None:
        self._worlds.pop(frame, None)
        self._remote.pop(frame, None)

    async def reveal_closed_roots(self, frame: str | None, request: str) -> None:
        world, _ = await self.call(frame, request)
        send = world.session.send
        document = value_of(await send("Runtime.evaluate", expression="document", contextId=world.context_id))
        # A search of the markup is far cheaper than the tree, and most pages have no closed root.
        markup = await send("DOM.getOuterHTML", objectId=document["objectId"], includeShadowDOM=True)
        if 'shadowrootmode="closed"' not in markup["outerHTML"]:
            return
        tree = await send("DOM.describeNode", objectId=document["objectId"], depth=-1, pierce=True)
        for node_id in _closed_roots(tree["node"]):
            root = await send("DOM.resolveNode", backendNodeId=node_id, executionContextId=world.context_id)
            await self.call(frame, request, root["object"]["objectId"])
