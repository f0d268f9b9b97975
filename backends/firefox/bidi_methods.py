"""The BiDi events and commands that Horizon uses, each with its type from `bidi`. Import this for types alone.

To use another, add its name here.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, Protocol, TypeVar, overload

from horizon.backends.firefox import bidi

T = TypeVar("T")
Handler = Callable[[T], object]

Command = Literal[
    "browser.close",
    "browser.removeUserContext",
    "browser.setDownloadBehavior",
    "browsingContext.close",
    "browsingContext.handleUserPrompt",
    "browsingContext.setViewport",
    "browsingContext.traverseHistory",
    "emulation.setGeolocationOverride",
    "emulation.setLocaleOverride",
    "emulation.setNetworkConditions",
    "emulation.setScreenSettingsOverride",
    "emulation.setTimezoneOverride",
    "emulation.setUserAgentOverride",
    "input.performActions",
    "input.setFiles",
    "network.continueRequest",
    "network.continueWithAuth",
    "network.failRequest",
    "network.provideResponse",
    "network.removeDataCollector",
    "network.removeIntercept",
    "network.setCacheBehavior",
    "permissions.setPermission",
    "script.disown",
    "script.removePreloadScript",
    "session.new",
    "session.subscribe",
    "webExtension.install",
]
"""The commands whose result is not read."""


class Subscribe(Protocol):
    """The signatures of `on`: which payload each event's handler gets."""

    @overload
    def __call__(
        self,
        event: Literal["browsingContext.contextCreated", "browsingContext.contextDestroyed"],
        handler: Handler[bidi.ContextInfo],
    ) -> None: ...
    @overload
    def __call__(
        self,
        event: Literal[
            "browsingContext.domContentLoaded",
            "browsingContext.fragmentNavigated",
            "browsingContext.load",
            "browsingContext.navigationCommitted",
            "browsingContext.navigationFailed",
        ],
        handler: Handler[bidi.NavigationInfo],
    ) -> None: ...
    @overload
    def __call__(
        self, event: Literal["browsingContext.downloadWillBegin"], handler: Handler[bidi.DownloadWillBegin]
    ) -> None: ...
    @overload
    def __call__(
        self, event: Literal["browsingContext.historyUpdated"], handler: Handler[bidi.HistoryUpdated]
    ) -> None: ...
    @overload
    def __call__(
        self, event: Literal["browsingContext.navigationStarted"], handler: Handler[bidi.NavigationStarted]
    ) -> None: ...
    @overload
    def __call__(
        self, event: Literal["browsingContext.userPromptClosed"], handler: Handler[bidi.ContextEvent]
    ) -> None: ...
    @overload
    def __call__(
        self, event: Literal["browsingContext.userPromptOpened"], handler: Handler[bidi.UserPromptOpened]
    ) -> None: ...
    @overload
    def __call__(self, event: Literal["log.entryAdded"], handler: Handler[bidi.LogEntry]) -> None: ...
    @overload
    def __call__(
        self,
        event: Literal["network.authRequired", "network.responseCompleted", "network.responseStarted"],
        handler: Handler[bidi.ResponseEvent],
    ) -> None: ...
    @overload
    def __call__(
        self, event: Literal["network.beforeRequestSent"], handler: Handler[bidi.BeforeRequestSent]
    ) -> None: ...
    @overload
    def __call__(self, event: Literal["network.fetchError"], handler: Handler[bidi.FetchError]) -> None: ...
    @overload
    def __call__(self, event: Literal["script.message"], handler: Handler[bidi.Message]) -> None: ...


class Send(Protocol):
    """The signatures of `send`: which result each command gives."""

    @overload
    async def __call__(
        self, method: Literal["browser.createUserContext"], **params: object
    ) -> bidi.CreatedUserContext: ...
    @overload
    async def __call__(self, method: Literal["browsingContext.create"], **params: object) -> bidi.CreatedContext: ...
    @overload
    async def __call__(self, method: Literal["browsingContext.getTree"], **params: object) -> bidi.Tree: ...
    @overload
    async def __call__(self, method: Literal["browsingContext.navigate"], **params: object) -> bidi.NavigateResult: ...
    @overload
    async def __call__(self, method: Literal["browsingContext.print"], **params: object) -> bidi.PrintResult: ...
    @overload
    async def __call__(self, method: Literal["network.addDataCollector"], **params: object) -> bidi.AddedCollector: ...
    @overload
    async def __call__(self, method: Literal["network.addIntercept"], **params: object) -> bidi.AddedIntercept: ...
    @overload
    async def __call__(self, method: Literal["network.getData"], **params: object) -> bidi.CollectedData: ...
    @overload
    async def __call__(self, method: Literal["script.addPreloadScript"], **params: object) -> bidi.AddedScript: ...
    @overload
    async def __call__(
        self, method: Literal["script.callFunction", "script.evaluate"], **params: object
    ) -> bidi.ScriptResult: ...
    @overload
    async def __call__(self, method: Command, **params: object) -> object: ...
