"""The CDP sessions of one tab: its page's, and one for each worker and each frame that has a process of its own."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass
from typing import TYPE_CHECKING

from horizon.backends import events
from horizon.backends.browser_folders import Folders
from horizon.backends.chromium import emulation
from horizon.backends.chromium.connection import Session
from horizon.backends.chromium.console import Console
from horizon.backends.chromium.extensions import is_of_extension
from horizon.backends.chromium.live_view import PictureBudget
from horizon.backends.chromium.network import Network
from horizon.backends.chromium.user_agent import UserAgent
from horizon.backends.conditions import Emulation
from horizon.backends.contract import BackendError, PageScripts
from horizon.backends.popups import OpenableTab
from horizon.backends.tasks import Tasks
from horizon.backends.uploads import require_fit

if TYPE_CHECKING:
    from horizon.backends.chromium import cdp


@dataclass(frozen=True)
class ContextResources:
    """What the tabs of one context have in common."""

    browser: Session
    scripts: PageScripts
    budget: PictureBudget
    pixel_ratio: float
    folders: Folders
    user_agent: UserAgent
    network: Network


def attach_to(session: Session, *kinds: str) -> None:
    """Each new target of these kinds waits until it is told to run, so nothing that it does is missed."""
    wanted = [{"type": kind} for kind in kinds]
    session.post("Target.setAutoAttach", autoAttach=True, waitForDebuggerOnStart=True, flatten=True, filter=wanted)


class TabSessions:
    def __init__(self, tab: OpenableTab, top_frame: str, resources: ContextResources) -> None:
        self.frames = {top_frame}
        self.remote_frames: dict[str, Session] = {}
        self.chooser: tuple[Session, int] | None = None
        """The file input whose chooser opened last."""
        self._tab, self._top_frame, self._resources = tab, top_frame, resources
        self._tasks = Tasks()
        self._parents: dict[Session, Session | None] = {}

    def adopt(self, session: Session, parent: Session | None = None, has_documents: bool = True) -> None:
        self._parents[session] = parent
        session.on("Target.attachedToTarget", lambda event: self._on_attached(event, session))
        session.on("Target.detachedFromTarget", self._on_detached)
        if has_documents:
            session.on("Page.frameAttached", lambda event: self.frames.add(event["frameId"]))
            session.on("Page.frameNavigated", lambda event: self._empty_if_of_extension(event["frame"], session))
            session.on("Page.frameDetached", self._on_frame_detached)
            session.on("Page.fileChooserOpened", lambda event: self._on_chooser(event, session))
            session.on("Inspector.targetCrashed", lambda _: session.abandon_commands())
            session.post("Page.enable")
            session.post("Page.setInterceptFileChooserDialog", enabled=True)
            session.post(
                "Page.addScriptToEvaluateOnNewDocument", source=self._resources.scripts.probe, runImmediately=True
            )
        Console(session, self._tab.report)
        self._resources.network.follow(session, self._tab, self._top_frame)
        emulation.start(session, self._tab.emulation, self._resources.user_agent, has_documents)
        if self._tab.mocker:
            session.post("Network.setCacheDisabled", cacheDisabled=True)
        attach_to(session, "iframe", "worker")

    async def emulate(self, old: Emulation, new: Emulation) -> None:
        """Only the page's own session is waited for: a frame may be stuck."""
        sent = []
        for session, parent in self._parents.items():
            has_documents = parent is None or session in self.remote_frames.values()
            for method, params in emulation.changes(old, new, self._resources.user_agent, has_documents):
                if parent:
                    session.post(method, **params)
                else:
                    sent.append(session.send(method, **params))
        await asyncio.gather(*sent)

    def bypass_cache(self, bypass: bool) -> None:
        """A file from the cache makes no request, so it could not be mocked."""
        for session in self._parents:
            session.post("Network.setCacheDisabled", cacheDisabled=bypass)

    def _on_attached(self, event: cdp.AttachedToTarget, parent: Session) -> None:
        session, target = parent.child(event["sessionId"]), event["targetInfo"]
        self.frames.add(target["targetId"])
        if is_frame := target["type"] == "iframe":
            self.remote_frames[target["targetId"]] = session
        self.adopt(session, parent, is_frame)
        session.post("Runtime.runIfWaitingForDebugger")

    def _on_detached(self, event: cdp.DetachedFromTarget) -> None:
        for session in [one for one in self._parents if one.id == event["sessionId"]]:
            self.end(session)

    def end(self, session: Session) -> None:
        """Ends the session, and those of its frames and workers."""
        for child in [child for child, parent in self._parents.items() if parent is session]:
            self.end(child)
        self._parents.pop(session, None)
        for frame in [frame for frame, remote in self.remote_frames.items() if remote is session]:
            del self.remote_frames[frame]
        self._resources.network.forget(session)
        session.end()

    def forget_frames(self) -> None:
        """The top frame has a new document."""
        self.frames = {self._top_frame}

    def _empty_if_of_extension(self, frame: cdp.Frame, session: Session) -> None:
        """A frame that stayed could be pictured, and worked with keys or the pointer."""
        if frame["id"] != self._top_frame and is_of_extension(frame["url"]):
            self._tasks.spawn(session.send("Page.navigate", url="about:blank", frameId=frame["id"]), "empty a frame")

    def _on_frame_detached(self, event: cdp.FrameDetached) -> None:
        if event["reason"] == "remove":  # Otherwise it has only moved to another process.
            self.frames.discard(event["frameId"])

    def _on_chooser(self, event: cdp.FileChooserOpened, session: Session) -> None:
        if node := event.get("backendNodeId"):
            self.chooser = session, node
            self._tab.report(events.FileChooserOpened(event["mode"] == "selectMultiple"))

    async def choose_files(self, files: list[str]) -> None:
        if self.chooser is None:
            raise BackendError("No file chooser is open.")
        session, node = self.chooser
        if files:
            described = await session.send("DOM.describeNode", backendNodeId=node)
            names_and_values = described["node"].get("attributes") or []
            require_fit(files, "webkitdirectory" in names_and_values[::2])
        await session.send("DOM.setFileInputFiles", backendNodeId=node, files=files)
