"""The fields that Horizon reads of BiDi's events and results. Import this for types alone: nothing is validated.

See https://w3c.github.io/webdriver-bidi/. `bidi_methods` says which method has which type.

An optional field is `NotRequired[T | None]`, even if it is never null. mypy lets any declared key be subscripted, so
only the `None` makes it reject code that takes the field for granted. Read such a field with `get`.
"""

from __future__ import annotations

import asyncio
from typing import Literal, NotRequired, TypedDict, final

from horizon.backends.console import StackTrace

# browser and browsingContext


class CreatedUserContext(TypedDict):
    userContext: str


class CreatedContext(TypedDict):
    context: str


class ContextEvent(TypedDict):
    context: str


class ContextInfo(ContextEvent):
    url: str
    children: list[ContextInfo] | None
    originalOpener: str | None
    userContext: str
    parent: NotRequired[str | None]


class Tree(TypedDict):
    contexts: list[ContextInfo]


class NavigateResult(TypedDict):
    navigation: str | None


class NavigationStarted(ContextEvent):
    navigation: str | None
    url: NotRequired[str | None]
    """The standard requires it, but Firefox has none while the page asks whether to leave."""


class NavigationInfo(ContextEvent):
    navigation: str | None
    url: str


class HistoryUpdated(ContextEvent):
    url: str


class DownloadWillBegin(NavigationInfo):
    suggestedFilename: str


class UserPromptOpened(ContextEvent):
    type: Literal["alert", "beforeunload", "confirm", "prompt"]
    message: str
    defaultValue: NotRequired[str | None]


class PrintResult(TypedDict):
    data: str


# script and log


class StringValue(TypedDict):
    type: Literal["string"]
    value: str


class PrimitiveValue(TypedDict):
    type: Literal["number", "bigint", "boolean"]
    value: str | float | bool


class ObjectReference(TypedDict):
    handle: NotRequired[str | None]
    """Only if the command asked to own its result."""


class DateValue(ObjectReference):
    type: Literal["date"]
    value: str


class ListValue(ObjectReference):
    type: Literal["array", "set"]
    value: NotRequired[list[RemoteValue] | None]


class MappingValue(ObjectReference):
    type: Literal["object", "map"]
    value: NotRequired[list[tuple[str | RemoteValue, RemoteValue]] | None]


class NodeProperties(TypedDict):
    shadowRoot: NotRequired[NodeValue | None]


class NodeValue(ObjectReference):
    type: Literal["node"]
    sharedId: NotRequired[str | None]
    value: NotRequired[NodeProperties | None]


class WindowProperties(TypedDict):
    context: str


class WindowValue(ObjectReference):
    type: Literal["window"]
    value: WindowProperties


class OtherValue(ObjectReference):
    """Its content, if it has any, is not read."""

    type: Literal[
        "undefined", "null", "symbol", "function", "regexp", "weakmap", "weakset", "generator", "error", "proxy",
        "promise", "typedarray", "arraybuffer", "nodelist", "htmlcollection",
    ]  # fmt: skip


RemoteValue = StringValue | PrimitiveValue | DateValue | ListValue | MappingValue | NodeValue | WindowValue | OtherValue


class ScriptSuccess(TypedDict):
    type: Literal["success"]
    result: RemoteValue


class ExceptionDetails(TypedDict):
    text: str


class ScriptException(TypedDict):
    type: Literal["exception"]
    exceptionDetails: ExceptionDetails


ScriptResult = ScriptSuccess | ScriptException


class AddedScript(TypedDict):
    script: str


class Source(TypedDict):
    realm: str
    context: NotRequired[str | None]
    userContext: NotRequired[str | None]


class Message(TypedDict):
    channel: str
    data: StringValue
    """Horizon's scripts send only strings."""
    source: Source


class LogEntry(TypedDict):
    type: str
    level: Literal["debug", "info", "warn", "error"]
    source: Source
    text: str | None
    args: NotRequired[list[RemoteValue] | None]
    stackTrace: NotRequired[StackTrace | None]


# network


class BytesValue(TypedDict):
    type: Literal["string", "base64"]
    value: str


class Header(TypedDict):
    name: str
    value: BytesValue


class FetchTimingInfo(TypedDict):
    """In milliseconds. A mark that was never set is 0."""

    dnsStart: float
    dnsEnd: float
    connectStart: float
    connectEnd: float
    tlsStart: float
    requestStart: float
    responseStart: float
    responseEnd: float


class RequestData(TypedDict):
    request: str
    """Its id, which stays the same across redirects."""
    url: str
    method: str
    headers: list[Header]
    bodySize: int | None
    destination: str
    initiatorType: str | None
    timings: FetchTimingInfo


class AuthChallenge(TypedDict):
    scheme: str
    realm: NotRequired[str | None]
    """The standard requires it, but a challenge such as Negotiate has none."""


class ResponseData(TypedDict):
    protocol: str
    status: int
    statusText: str
    headers: list[Header]
    bodySize: int | None
    authChallenges: NotRequired[list[AuthChallenge] | None]


class RequestEvent(TypedDict):
    context: str | None
    isBlocked: bool
    navigation: str | None
    redirectCount: int
    request: RequestData
    userContext: NotRequired[str | None]
    mocked: bool
    """Not BiDi's: `Interception` adds it to each event but `authRequired`, before other listeners see that."""
    deciding: NotRequired[asyncio.Task[None] | None]
    """Not BiDi's: `Interception` adds it if it must read the request's body before it knows `mocked`."""


@final
class BeforeRequestSent(RequestEvent):
    pass


@final
class ResponseEvent(RequestEvent):
    response: ResponseData


@final
class FetchError(RequestEvent):
    errorText: str


class AddedCollector(TypedDict):
    collector: str


class AddedIntercept(TypedDict):
    intercept: str


class CollectedData(TypedDict):
    bytes: BytesValue
