"""The fields that Horizon reads of CDP's events and results. Import this for types alone: nothing is validated.

See https://chromedevtools.github.io/devtools-protocol/. `cdp_methods` says which method has which type.

An optional field is `NotRequired[T | None]`, though CDP sends no null. mypy lets any declared key be subscripted, so
only the `None` makes it reject code that takes the field for granted. Read such a field with `get`.
"""

from __future__ import annotations

from typing import Literal, NotRequired, TypedDict, final

from horizon._json import Json
from horizon.backends.conditions import Partition
from horizon.backends.console import StackTrace

Headers = dict[str, str]
"""The values of a repeated header are joined by line breaks."""

# Browser


class Version(TypedDict):
    product: str
    userAgent: str


class Window(TypedDict):
    windowId: int


class DownloadWillBegin(TypedDict):
    frameId: str
    guid: str
    url: str
    suggestedFilename: str


class DownloadProgress(TypedDict):
    guid: str
    state: Literal["inProgress", "completed", "canceled"]


# Target


class TargetInfo(TypedDict):
    targetId: str
    type: str
    url: str
    openerId: NotRequired[str | None]
    browserContextId: NotRequired[str | None]


class AttachedToTarget(TypedDict):
    sessionId: str
    targetInfo: TargetInfo


class DetachedFromTarget(TypedDict):
    sessionId: str
    targetId: NotRequired[str | None]


class CreatedContext(TypedDict):
    browserContextId: str


class CreatedTarget(TypedDict):
    targetId: str


class Attached(TypedDict):
    sessionId: str


class ProcessInfo(TypedDict):
    type: str
    id: int


class Processes(TypedDict):
    processInfo: list[ProcessInfo]


class BrowserContexts(TypedDict):
    browserContextIds: list[str]
    defaultBrowserContextId: NotRequired[str]


class Targets(TypedDict):
    targetInfos: list[TargetInfo]


# Page


class Frame(TypedDict):
    id: str
    loaderId: str
    url: str
    parentId: NotRequired[str | None]
    urlFragment: NotRequired[str | None]
    unreachableUrl: NotRequired[str | None]


class FrameNavigated(TypedDict):
    frame: Frame


class FrameEvent(TypedDict):
    frameId: str


class FrameDetached(FrameEvent):
    reason: Literal["remove", "swap"]


class FrameRequestedNavigation(FrameEvent):
    url: str
    disposition: Literal["currentTab", "newTab", "newWindow", "download"]


class FrameStartedNavigating(FrameEvent):
    navigationType: str


class NavigatedWithinDocument(FrameEvent):
    url: str


class FileChooserOpened(TypedDict):
    mode: Literal["selectSingle", "selectMultiple"]
    backendNodeId: NotRequired[int | None]


class DialogOpening(TypedDict):
    type: Literal["alert", "confirm", "prompt", "beforeunload"]
    message: str
    defaultPrompt: NotRequired[str | None]


class DialogClosed(TypedDict):
    result: bool


class ScreencastMetadata(TypedDict):
    deviceWidth: float
    deviceHeight: float


class ScreencastFrame(TypedDict):
    data: str
    metadata: ScreencastMetadata
    sessionId: int


class Base64Data(TypedDict):
    data: str


class Chunk(TypedDict):
    data: str
    base64Encoded: NotRequired[bool]
    eof: bool


class BodyStream(TypedDict):
    stream: str


class CreatedWorld(TypedDict):
    executionContextId: int


class VisualViewport(TypedDict):
    pageX: float
    pageY: float


class LayoutMetrics(TypedDict):
    cssVisualViewport: VisualViewport


class NavigationEntry(TypedDict):
    id: int
    url: str


class NavigationHistory(TypedDict):
    currentIndex: int
    entries: list[NavigationEntry]


class NavigateResult(TypedDict):
    errorText: NotRequired[str | None]
    isDownload: NotRequired[bool | None]


# Runtime and Log


class PropertyPreview(TypedDict):
    name: str
    type: str
    value: NotRequired[str | None]
    valuePreview: NotRequired[ObjectPreview | None]
    whole: NotRequired[str | None]
    """Not CDP's: `console` adds the full text of a value that the preview cut."""


class ObjectPreview(TypedDict):
    overflow: bool
    properties: list[PropertyPreview]
    subtype: NotRequired[str | None]


class RemoteObject(TypedDict):
    type: str
    subtype: NotRequired[str | None]
    value: NotRequired[str | float | bool | None]
    unserializableValue: NotRequired[str | None]
    description: NotRequired[str | None]
    objectId: NotRequired[str | None]
    preview: NotRequired[ObjectPreview | None]


class ExceptionDetails(TypedDict):
    text: str
    lineNumber: int
    columnNumber: int
    url: NotRequired[str | None]
    stackTrace: NotRequired[StackTrace | None]
    exception: NotRequired[RemoteObject | None]


class ScriptResult(TypedDict):
    result: RemoteObject
    exceptionDetails: NotRequired[ExceptionDetails | None]


class PropertyDescriptor(TypedDict):
    name: str
    value: NotRequired[RemoteObject | None]


class Properties(TypedDict):
    result: list[PropertyDescriptor]


class ConsoleAPICalled(TypedDict):
    type: str
    args: list[RemoteObject]
    stackTrace: NotRequired[StackTrace | None]


class ExceptionThrown(TypedDict):
    exceptionDetails: ExceptionDetails


class LogEntry(TypedDict):
    source: str
    level: Literal["verbose", "info", "warning", "error"]
    text: str
    url: NotRequired[str | None]


class EntryAdded(TypedDict):
    entry: LogEntry


# DOM and CSS


class Node(TypedDict):
    backendNodeId: int
    attributes: NotRequired[list[str] | None]
    """Names and values in turn."""
    children: NotRequired[list[Node] | None]
    shadowRoots: NotRequired[list[Node] | None]
    shadowRootType: NotRequired[Literal["user-agent", "open", "closed"] | None]
    frameId: NotRequired[str | None]


class DescribedNode(TypedDict):
    node: Node


class RequestedNode(TypedDict):
    nodeId: int


class ResolvedNode(TypedDict):
    object: RemoteObject


class OuterHTML(TypedDict):
    outerHTML: str


class PlatformFontUsage(TypedDict):
    familyName: str
    postScriptName: str
    isCustomFont: bool
    glyphCount: float


class PlatformFonts(TypedDict):
    fonts: list[PlatformFontUsage]


# Network


class PostDataEntry(TypedDict):
    bytes: NotRequired[str | None]


class Request(TypedDict):
    url: str
    urlFragment: NotRequired[str | None]
    method: str
    headers: Headers
    hasPostData: NotRequired[bool | None]
    postDataEntries: NotRequired[list[PostDataEntry] | None]


class ResourceTiming(TypedDict):
    """`requestTime` is in seconds. The rest are milliseconds after it, or -1."""

    requestTime: float
    dnsStart: float
    dnsEnd: float
    connectStart: float
    connectEnd: float
    sslStart: float
    sendStart: float
    receiveHeadersEnd: float


class Response(TypedDict):
    status: int
    statusText: str
    headers: Headers
    protocol: NotRequired[str | None]
    timing: NotRequired[ResourceTiming | None]


class RequestEvent(TypedDict):
    requestId: str


class RequestWillBeSent(RequestEvent):
    loaderId: str
    request: Request
    timestamp: float
    type: NotRequired[str | None]
    frameId: NotRequired[str | None]
    redirectResponse: NotRequired[Response | None]
    redirectHasExtraInfo: NotRequired[bool | None]
    """CDP always sends it. It is missing where `RequestTracker` makes up this event."""


class RequestExtraInfo(RequestEvent):
    headers: Headers


class ResponseReceived(RequestEvent):
    response: Response
    hasExtraInfo: bool


class ResponseExtraInfo(RequestEvent):
    statusCode: int
    headers: Headers
    headersText: NotRequired[str | None]


@final
class LoadingFinished(RequestEvent):
    timestamp: float
    encodedDataLength: float


@final
class LoadingFailed(RequestEvent):
    timestamp: float
    errorText: str
    blockedReason: NotRequired[str | None]


class PostData(TypedDict):
    postData: str
    base64Encoded: NotRequired[bool | None]
    """Older versions of Chromium leave it out."""


class ResponseBody(TypedDict):
    body: str
    base64Encoded: bool


class WebSocketCreated(RequestEvent):
    url: str


class WebSocketResponse(TypedDict):
    status: int
    headers: Headers
    requestHeaders: NotRequired[Headers | None]


class WebSocketHandshake(RequestEvent):
    response: WebSocketResponse


class WebSocketFrame(TypedDict):
    opcode: int
    payloadData: str


class WebSocketFrameEvent(RequestEvent):
    response: WebSocketFrame


class WebSocketFrameError(RequestEvent):
    errorMessage: str


class Cookie(TypedDict):
    """It also has the fields of the contract's `Cookie`, but for `partition`."""

    partitionKey: NotRequired[Partition | None]
    partitionKeyOpaque: NotRequired[bool | None]
    size: int
    """Of its name and value, in bytes."""
    sourceScheme: NotRequired[str]
    sourcePort: NotRequired[int]


class Cookies(TypedDict):
    cookies: list[Cookie]


class StorageItems(TypedDict):
    entries: list[list[str]]


# Fetch


class HeaderEntry(TypedDict):
    name: str
    value: str


class RequestPaused(TypedDict):
    requestId: str
    request: Request
    frameId: str
    resourceType: str
    networkId: NotRequired[str | None]
    """Its `requestId` in the Network domain."""
    responseStatusCode: NotRequired[int | None]
    responseErrorReason: NotRequired[str | None]
    responseHeaders: NotRequired[list[HeaderEntry] | None]


class AuthChallenge(TypedDict):
    origin: str
    scheme: str
    realm: str
    source: NotRequired[Literal["Server", "Proxy"] | None]


class AuthRequired(TypedDict):
    requestId: str
    frameId: str
    authChallenge: AuthChallenge


# Input and Security


class DragIntercepted(TypedDict):
    data: Json
    """Only handed back to the browser."""


class CertificateError(TypedDict):
    eventId: int
    requestURL: str
