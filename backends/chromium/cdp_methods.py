"""The CDP events and commands that Horizon uses, each with its type from `cdp`. Import this for types alone.

To use another, add its name here.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, Protocol, TypeVar, overload

from horizon.backends.chromium import cdp

T = TypeVar("T")
Handler = Callable[[T], object]

Command = Literal[
    "Browser.cancelDownload",
    "Browser.close",
    "Browser.grantPermissions",
    "Browser.setDownloadBehavior",
    "Browser.setPermission",
    "Browser.setWindowBounds",
    "CSS.enable",
    "DOM.enable",
    "DOM.getDocument",
    "DOM.setFileInputFiles",
    "Emulation.clearDeviceMetricsOverride",
    "Emulation.clearGeolocationOverride",
    "Emulation.setDeviceMetricsOverride",
    "Emulation.setEmulatedMedia",
    "Emulation.setFocusEmulationEnabled",
    "Emulation.setGeolocationOverride",
    "Emulation.setLocaleOverride",
    "Emulation.setScrollbarsHidden",
    "Emulation.setTimezoneOverride",
    "Emulation.setTouchEmulationEnabled",
    "Emulation.setVisibleSize",
    "Extensions.loadUnpacked",
    "Fetch.continueRequest",
    "Fetch.continueWithAuth",
    "Fetch.enable",
    "Fetch.failRequest",
    "Fetch.fulfillRequest",
    "IndexedDB.deleteDatabase",
    "IO.close",
    "Input.dispatchDragEvent",
    "Input.dispatchKeyEvent",
    "Input.dispatchMouseEvent",
    "Input.dispatchTouchEvent",
    "Input.insertText",
    "Input.setInterceptDrags",
    "Log.enable",
    "Network.emulateNetworkConditions",
    "Network.enable",
    "Network.setBypassServiceWorker",
    "Network.setCacheDisabled",
    "Network.setUserAgentOverride",
    "Overlay.enable",
    "Page.addScriptToEvaluateOnNewDocument",
    "Page.enable",
    "Page.handleJavaScriptDialog",
    "Page.navigateToHistoryEntry",
    "Page.reload",
    "Page.screencastFrameAck",
    "Page.setInterceptFileChooserDialog",
    "Page.startScreencast",
    "Page.stopScreencast",
    "Runtime.enable",
    "Runtime.releaseObject",
    "Runtime.releaseObjectGroup",
    "Runtime.runIfWaitingForDebugger",
    "Runtime.terminateExecution",
    "Security.enable",
    "Security.handleCertificateError",
    "Security.setOverrideCertificateErrors",
    "Storage.setCookies",
    "Target.closeTarget",
    "Target.detachFromTarget",
    "Target.disposeBrowserContext",
    "Target.setAutoAttach",
    "WebAuthn.enable",
]
"""The commands whose result is not read."""


class Subscribe(Protocol):
    """The signatures of `on`: which payload each event's handler gets."""

    @overload
    def __call__(self, event: Literal["Browser.downloadProgress"], handler: Handler[cdp.DownloadProgress]) -> None: ...
    @overload
    def __call__(
        self, event: Literal["Browser.downloadWillBegin"], handler: Handler[cdp.DownloadWillBegin]
    ) -> None: ...
    @overload
    def __call__(self, event: Literal["Fetch.authRequired"], handler: Handler[cdp.AuthRequired]) -> None: ...
    @overload
    def __call__(self, event: Literal["Fetch.requestPaused"], handler: Handler[cdp.RequestPaused]) -> None: ...
    @overload
    def __call__(self, event: Literal["Input.dragIntercepted"], handler: Handler[cdp.DragIntercepted]) -> None: ...
    @overload
    def __call__(self, event: Literal["Log.entryAdded"], handler: Handler[cdp.EntryAdded]) -> None: ...
    @overload
    def __call__(self, event: Literal["Network.loadingFailed"], handler: Handler[cdp.LoadingFailed]) -> None: ...
    @overload
    def __call__(self, event: Literal["Network.loadingFinished"], handler: Handler[cdp.LoadingFinished]) -> None: ...
    @overload
    def __call__(
        self, event: Literal["Network.requestWillBeSent"], handler: Handler[cdp.RequestWillBeSent]
    ) -> None: ...
    @overload
    def __call__(
        self, event: Literal["Network.requestWillBeSentExtraInfo"], handler: Handler[cdp.RequestExtraInfo]
    ) -> None: ...
    @overload
    def __call__(self, event: Literal["Network.responseReceived"], handler: Handler[cdp.ResponseReceived]) -> None: ...
    @overload
    def __call__(
        self, event: Literal["Network.responseReceivedExtraInfo"], handler: Handler[cdp.ResponseExtraInfo]
    ) -> None: ...
    @overload
    def __call__(self, event: Literal["Network.webSocketClosed"], handler: Handler[cdp.RequestEvent]) -> None: ...
    @overload
    def __call__(self, event: Literal["Network.webSocketCreated"], handler: Handler[cdp.WebSocketCreated]) -> None: ...
    @overload
    def __call__(
        self, event: Literal["Network.webSocketFrameError"], handler: Handler[cdp.WebSocketFrameError]
    ) -> None: ...
    @overload
    def __call__(
        self,
        event: Literal["Network.webSocketFrameReceived", "Network.webSocketFrameSent"],
        handler: Handler[cdp.WebSocketFrameEvent],
    ) -> None: ...
    @overload
    def __call__(
        self, event: Literal["Network.webSocketHandshakeResponseReceived"], handler: Handler[cdp.WebSocketHandshake]
    ) -> None: ...
    @overload
    def __call__(self, event: Literal["Page.fileChooserOpened"], handler: Handler[cdp.FileChooserOpened]) -> None: ...
    @overload
    def __call__(
        self, event: Literal["Page.frameAttached", "Page.frameStoppedLoading"], handler: Handler[cdp.FrameEvent]
    ) -> None: ...
    @overload
    def __call__(self, event: Literal["Page.frameDetached"], handler: Handler[cdp.FrameDetached]) -> None: ...
    @overload
    def __call__(self, event: Literal["Page.frameNavigated"], handler: Handler[cdp.FrameNavigated]) -> None: ...
    @overload
    def __call__(
        self, event: Literal["Page.frameRequestedNavigation"], handler: Handler[cdp.FrameRequestedNavigation]
    ) -> None: ...
    @overload
    def __call__(
        self, event: Literal["Page.frameStartedNavigating"], handler: Handler[cdp.FrameStartedNavigating]
    ) -> None: ...
    @overload
    def __call__(self, event: Literal["Page.javascriptDialogClosed"], handler: Handler[cdp.DialogClosed]) -> None: ...
    @overload
    def __call__(self, event: Literal["Page.javascriptDialogOpening"], handler: Handler[cdp.DialogOpening]) -> None: ...
    @overload
    def __call__(
        self, event: Literal["Page.navigatedWithinDocument"], handler: Handler[cdp.NavigatedWithinDocument]
    ) -> None: ...
    @overload
    def __call__(self, event: Literal["Page.screencastFrame"], handler: Handler[cdp.ScreencastFrame]) -> None: ...
    @overload
    def __call__(self, event: Literal["Runtime.consoleAPICalled"], handler: Handler[cdp.ConsoleAPICalled]) -> None: ...
    @overload
    def __call__(self, event: Literal["Runtime.exceptionThrown"], handler: Handler[cdp.ExceptionThrown]) -> None: ...
    @overload
    def __call__(self, event: Literal["Security.certificateError"], handler: Handler[cdp.CertificateError]) -> None: ...
    @overload
    def __call__(self, event: Literal["Target.attachedToTarget"], handler: Handler[cdp.AttachedToTarget]) -> None: ...
    @overload
    def __call__(
        self, event: Literal["Target.detachedFromTarget"], handler: Handler[cdp.DetachedFromTarget]
    ) -> None: ...
    @overload
    def __call__(
        self,
        event: Literal[
            "Inspector.targetCrashed", "Page.domContentEventFired", "Page.loadEventFired", "Page.windowOpen"
        ],
        handler: Handler[object],
    ) -> None: ...


class Send(Protocol):
    """The signatures of `send`: which result each command gives."""

    @overload
    async def __call__(self, method: Literal["Browser.getVersion"], **params: object) -> cdp.Version: ...
    @overload
    async def __call__(self, method: Literal["Browser.getWindowForTarget"], **params: object) -> cdp.Window: ...
    @overload
    async def __call__(self, method: Literal["CSS.getPlatformFontsForNode"], **params: object) -> cdp.PlatformFonts: ...
    @overload
    async def __call__(self, method: Literal["DOM.describeNode"], **params: object) -> cdp.DescribedNode: ...
    @overload
    async def __call__(self, method: Literal["DOM.getOuterHTML"], **params: object) -> cdp.OuterHTML: ...
    @overload
    async def __call__(self, method: Literal["DOM.requestNode"], **params: object) -> cdp.RequestedNode: ...
    @overload
    async def __call__(self, method: Literal["DOM.resolveNode"], **params: object) -> cdp.ResolvedNode: ...
    @overload
    async def __call__(
        self, method: Literal["DOMStorage.getDOMStorageItems"], **params: object
    ) -> cdp.StorageItems: ...
    @overload
    async def __call__(self, method: Literal["IO.read"], **params: object) -> cdp.Chunk: ...
    @overload
    async def __call__(self, method: Literal["Fetch.takeResponseBodyAsStream"], **params: object) -> cdp.BodyStream: ...
    @overload
    async def __call__(self, method: Literal["Network.getRequestPostData"], **params: object) -> cdp.PostData: ...
    @overload
    async def __call__(self, method: Literal["Network.getResponseBody"], **params: object) -> cdp.ResponseBody: ...
    @overload
    async def __call__(
        self, method: Literal["Page.captureScreenshot", "Page.printToPDF"], **params: object
    ) -> cdp.Base64Data: ...
    @overload
    async def __call__(self, method: Literal["Page.createIsolatedWorld"], **params: object) -> cdp.CreatedWorld: ...
    @overload
    async def __call__(self, method: Literal["Page.getLayoutMetrics"], **params: object) -> cdp.LayoutMetrics: ...
    @overload
    async def __call__(
        self, method: Literal["Page.getNavigationHistory"], **params: object
    ) -> cdp.NavigationHistory: ...
    @overload
    async def __call__(self, method: Literal["Page.navigate"], **params: object) -> cdp.NavigateResult: ...
    @overload
    async def __call__(
        self, method: Literal["Runtime.callFunctionOn", "Runtime.evaluate"], **params: object
    ) -> cdp.ScriptResult: ...
    @overload
    async def __call__(self, method: Literal["Runtime.getProperties"], **params: object) -> cdp.Properties: ...
    @overload
    async def __call__(self, method: Literal["Storage.getCookies"], **params: object) -> cdp.Cookies: ...
    @overload
    async def __call__(self, method: Literal["SystemInfo.getProcessInfo"], **params: object) -> cdp.Processes: ...
    @overload
    async def __call__(self, method: Literal["Target.attachToTarget"], **params: object) -> cdp.Attached: ...
    @overload
    async def __call__(
        self, method: Literal["Target.createBrowserContext"], **params: object
    ) -> cdp.CreatedContext: ...
    @overload
    async def __call__(self, method: Literal["Target.createTarget"], **params: object) -> cdp.CreatedTarget: ...
    @overload
    async def __call__(self, method: Literal["Target.getBrowserContexts"], **params: object) -> cdp.BrowserContexts: ...
    @overload
    async def __call__(self, method: Literal["Target.getTargets"], **params: object) -> cdp.Targets: ...
    @overload
    async def __call__(self, method: Command, **params: object) -> object: ...
