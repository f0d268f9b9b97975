"""What a tab reports. Every string here may have been written by the page."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from horizon.backends.contract import Download, Tab

RequestKind = Literal["document", "frame", "script", "fetch", "stream", "other"]
ConsoleLevel = Literal["debug", "info", "warning", "error"]


@dataclass(frozen=True)
class NavigationStarted:
    """The top frame set out for another document. `Committed` or `NavigationEnded` follows."""


@dataclass(frozen=True)
class NavigationEnded:
    """The top frame has no navigation under way any more, whether or not one committed."""


@dataclass(frozen=True)
class Committed:
    url: str
    same_document: bool = False
    failed: bool = False  # The document is the browser's own error page for `url`.


@dataclass(frozen=True)
class Loaded:
    stage: Literal["dom_content_loaded", "load"]


@dataclass(frozen=True)
class RequestStarted:
    """Each hop of a redirect is a request of its own. `document` is the top frame's; `stream` is an EventSource."""

    id: str
    url: str
    method: str
    kind: RequestKind
    redirected: bool = False


@dataclass(frozen=True)
class ResponseStarted:
    id: str
    status: int
    mocked: bool = False


@dataclass(frozen=True)
class RequestEnded:
    id: str
    error: str | None = None
    mocked: bool = False


@dataclass(frozen=True)
class AuthRefused:
    """A server asked for a sign-in that the context could not give. The request goes on without one."""

    origin: str
    scheme: str
    realm: str


@dataclass(frozen=True)
class DialogOpened:
    kind: str  # alert, confirm, prompt, beforeunload, or unknown where the browser does not say
    message: str
    default: str = ""


@dataclass(frozen=True)
class DialogClosed:
    pass


@dataclass(frozen=True)
class PopupRequested:
    """Early notice, from an engine that is slow to deliver `PopupOpened`."""


@dataclass(frozen=True)
class PopupOpened:
    tab: Tab


@dataclass(frozen=True)
class FileChooserOpened:
    multiple: bool


@dataclass(frozen=True)
class DownloadStarted:
    download: Download


@dataclass(frozen=True)
class ConsoleLine:
    level: ConsoleLevel
    text: str
    uncaught: bool = False
    stack: tuple[str, ...] = ()
    """Of an error: each place as `url:line:column`, the innermost first."""


@dataclass(frozen=True)
class ConsoleDropped:
    """This many lines of a flood are not reported."""

    count: int


@dataclass(frozen=True)
class Picture:
    """One picture of the live view. `width` and `height` are the viewport's, whatever the JPEG's own size."""

    jpeg: bytes
    width: int
    height: int


@dataclass(frozen=True)
class Crashed:
    """The renderer or the whole browser is gone."""


@dataclass(frozen=True)
class Closed:
    pass


Event = (
    NavigationStarted
    | NavigationEnded
    | Committed
    | Loaded
    | RequestStarted
    | ResponseStarted
    | RequestEnded
    | AuthRefused
    | DialogOpened
    | DialogClosed
    | PopupRequested
    | PopupOpened
    | FileChooserOpened
    | DownloadStarted
    | ConsoleLine
    | ConsoleDropped
    | Picture
    | Crashed
    | Closed
)
