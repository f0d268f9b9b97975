"""What every engine provides. Callers bound each call; a backend only has to be safe to cancel."""

from __future__ import annotations

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from horizon.backends.certificates import Certificate
from horizon.backends.conditions import Cookie, Emulation, Mocker
from horizon.backends.events import Event
from horizon.backends.inputs import Input
from horizon.backends.network import Coverage, Recalled, Tap

KEY_SAMPLE = "horizon-key-sample.json"
"""The file that a profile's folder has if, and only if, its cookies need a key from the system keyring."""
_NO_CONDITIONS = "This backend lacks test_conditions."


class BackendError(Exception):
    """The browser did not do what was asked."""


class BrowserUnavailable(BackendError):
    """The browser is missing or will not start. The message names the cure."""


class FrameGone(BackendError):
    """The frame's document went away before or during the call."""


class ScriptFailed(BackendError):
    """The script threw. The message is the page's."""


class NavigationFailed(BackendError):
    """The message is the browser's name for the network error."""


class Unsupported(BackendError):
    """This backend cannot do that, and did nothing. The message, in Horizon's words, names the capability."""


class Size(NamedTuple):
    width: int
    height: int


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


class Ways(NamedTuple):
    """Whether a tab's history has a page before the current one, and after it."""

    back: bool
    forward: bool


class Fetched(NamedTuple):
    status: int
    content: bytes


class Extension(NamedTuple):
    """An unpacked one."""

    folder: Path
    made_for: str | None
    """The name of an engine, or None if its manifest would suit any."""


class Credentials(NamedTuple):
    username: str
    password: str

    def __repr__(self) -> str:
        return "Credentials(...)"


@dataclass(frozen=True)
class Capabilities:
    """Where engines really differ. Nothing above the backends asks which engine it has."""

    http_auth: bool = True
    duplicate: bool = True
    profiles: bool = True
    html5_drag: bool = True
    network_capture: bool = True
    manual_steering: bool = True
    """The person can work the page through the window."""
    child_frames: bool = True
    local_pages: bool = True
    """It reaches what this machine serves for `html` and `file_path`."""
    uploads: bool = True
    downloads: bool = True
    resize: bool = True
    full_page_screenshots: bool = True
    command_key: bool = sys.platform == "darwin"
    """Shortcuts go with Meta rather than Control."""
    test_conditions: bool = True
    """Emulation, mocks, storage, PDFs and page checks."""


@dataclass(frozen=True)
class Device:
    """What a remote browser's provider says of it. None is what it did not say."""

    name: str | None
    os: str | None
    os_version: str | None
    browser: str | None
    browser_version: str | None
    physical: bool | None


@dataclass(frozen=True)
class PageScripts:
    probe: str
    """Runs in the page's own world of every document, before the page's scripts."""
    library: str
    """An expression, evaluated once a document in a private world. Its value is the function behind `Tab.call`."""


@dataclass(frozen=True)
class Installation:
    """A browser found on this machine, or why none can be used. With a path, the problem is only a drawback."""

    path: Path | None
    version: str = ""
    problem: str = ""

    def require(self) -> Path:
        if self.path is None:
            raise BrowserUnavailable(self.problem)
        return self.path


class Download(ABC):
    url: str
    suggested_name: str
    frame: str | None = None
    """The id of the frame that asked for it, where the browser says."""

    @abstractmethod
    async def finished(self) -> Path:
        """The whole file, in a temporary place from which the caller moves it. Raises BackendError if it failed."""

    @abstractmethod
    async def cancel(self) -> None: ...


class Tab(ABC):
    """One top-level page. A `frame` is an id from `child_frame`, or None for the top frame."""

    def __init__(self) -> None:
        self.emit: Callable[[Event], None] = lambda event: None
        """Set by the tab's holder as soon as it has the tab."""
        self.own_viewport: Size | None = None
        """The real size, for a browser that may not give the size that was asked for."""
        self.zoom = 1.0
        """How large a CSS pixel is drawn in `Picture`s, from the next `resize` on."""

    @abstractmethod
    async def navigate(self, url: str) -> Literal["committed", "download", "aborted"]:
        """Return once the outcome is known. Raises NavigationFailed; an HTTP error status is no failure."""

    @abstractmethod
    async def traverse(self, delta: int) -> bool:
        """Start to go back (-1) or forward (1). False if history ends here."""

    async def ways(self) -> Ways:
        """The blank page that a tab begins with does not count. Where the browser does not tell, both are open."""
        return Ways(True, True)

    @abstractmethod
    async def reload(self) -> None:
        """Start a reload."""

    @abstractmethod
    async def call(self, frame: str | None, request: str) -> str:
        """Await `library(request)` in the frame's private world. Raises FrameGone. Never runs twice."""

    async def confirmed_origin(self, claimed: str) -> str:
        """A frame's origin, as its library gave it. Where a page could forge that, the browser is asked too."""
        return claimed

    @abstractmethod
    async def child_frame(self, frame: str | None, request: str) -> str | None:
        """The frame inside the element that `library(request)` returns."""

    @abstractmethod
    async def reveal_closed_roots(self, frame: str | None, request: str) -> bool:
        """Call `library(request, root)` with each closed shadow root of the frame's document. Says if there was any."""

    @abstractmethod
    async def set_files(self, frame: str | None, request: str, files: Sequence[Path]) -> None:
        """Give files to the input that `library(request)` returns."""

    @abstractmethod
    async def choose_files(self, files: Sequence[Path]) -> None:
        """Answer the last `FileChooserOpened`."""

    @abstractmethod
    async def evaluate(self, expression: str, encode: str, seconds: float) -> str:
        """Run a script in the top document's own world, and return `await encode(its value)`.

        `encode` is a function's source. Raises ScriptFailed, or TimeoutError after `seconds`.
        """

    @abstractmethod
    async def send(self, inputs: Sequence[Input]) -> None:
        """Return once the page has had the inputs, in order. Keys go to the frame that has the focus.

        An input that opens a dialog may not return until the dialog is answered.
        """

    def focus_turn(self) -> AbstractAsyncContextManager[object]:
        """While this is held the tab gets focus events. Where only one tab can, tabs take turns."""
        return nullcontext()

    @abstractmethod
    async def answer_dialog(self, accept: bool, text: str | None) -> None: ...

    @abstractmethod
    async def resize(self, viewport: Size) -> None: ...

    @abstractmethod
    async def screenshot(self, area: Box | None) -> bytes:
        """A PNG of the viewport, or of an area in document coordinates, one pixel to a CSS pixel."""

    async def glimpse(self) -> bytes:
        """A JPEG of the viewport as it is now, at little cost to the page."""
        raise Unsupported("This browser is too slow to picture each step.")

    async def recall(self, request_id: str) -> Recalled | None:
        """What the browser still has of one of this tab's latest requests."""
        raise Unsupported("This browser keeps no requests.")

    async def fetch(self, frame: str | None, url: str, most_bytes: int) -> Fetched:
        """GET an HTTP address as the frame would to embed it: with its cookies and proxy, from any origin.

        It stops once it has more than `most_bytes`. Raises BackendError with the browser's name for a network error.
        """
        raise Unsupported("This browser cannot fetch an embedded file.")

    async def emulate(self, emulation: Emulation) -> None:
        """For its frames and later popups too. A new screen or pixel ratio holds from the next `resize`."""
        raise Unsupported(_NO_CONDITIONS)

    async def mock(self, mocker: Mocker | None) -> None:
        """`mocker` is asked before each request of the tab, its frames, its workers and its later popups."""
        raise Unsupported(_NO_CONDITIONS)

    async def delete_database(self, origin: str, name: str) -> None:
        """From the IndexedDB of the tab's own origin, even while a page has it open."""
        raise Unsupported(_NO_CONDITIONS)

    async def pdf(self) -> bytes:
        raise Unsupported(_NO_CONDITIONS)

    async def load_script(self, frame: str | None, source: str) -> None:
        """Run a script in the frame's private world."""
        raise Unsupported(_NO_CONDITIONS)

    @abstractmethod
    async def stream(self, largest: Size | None) -> None:
        """Emit a `Picture` now and whenever the page looks different, no larger than needed. None stops that."""

    @abstractmethod
    async def close(self) -> None:
        """Close without asking the page. Closing twice is harmless."""


class Context(ABC):
    """One set of cookies, site storage and cached sign-ins."""

    alive = True
    """False once it is closed, or its browser is gone."""
    coverage: Coverage

    @abstractmethod
    async def open_tab(self, viewport: Size) -> Tab:
        """A tab at about:blank."""

    @abstractmethod
    async def set_credentials(self, by_origin: Mapping[str, Credentials]) -> None:
        """Replace the answers to servers' Basic and Digest challenges. Each is tried once a request."""

    async def set_permission(self, origin: str, name: str, state: Literal["granted", "denied", "prompt"]) -> None:
        """`name` is one of the Permissions API's."""
        raise Unsupported("This browser's permissions cannot be set.")

    async def load_extensions(self, extensions: Sequence[Extension]) -> None:
        """Into a profile's context, until it closes. Raises BrowserUnavailable."""
        raise Unsupported("This browser takes no extensions.")

    async def cookies(self) -> list[Cookie]:
        raise Unsupported(_NO_CONDITIONS)

    async def set_cookies(self, cookies: Sequence[Cookie]) -> None:
        """An expired cookie removes the one of that name. A cookie that the browser refuses is silently dropped."""
        raise Unsupported(_NO_CONDITIONS)

    async def accept_certificate(self, tab: Tab, origin: str) -> None:
        """Go on with the certificate that this tab has just refused, for that origin and in this context alone."""
        raise Unsupported(_NO_CONDITIONS)

    @abstractmethod
    async def start_tap(self, tap: Tap) -> None:
        """Report network detail from now on. With no tap, none is gathered."""

    @abstractmethod
    async def stop_tap(self, tap: Tap) -> None:
        """Return once the requests that have ended are reported, bodies too. Harmless if the browser is gone."""

    @abstractmethod
    async def close(self) -> None:
        """Closing twice is harmless. A profile is on disk when this returns."""


class Engine(ABC):
    """One kind of browser. It starts when first needed, and again after a crash."""

    capabilities: Capabilities
    pixel_ratio = 1.0
    """Device pixels to a CSS pixel in pages and their `Picture`s, for a sharp view. Set it before the engine starts."""
    trusted: tuple[Certificate, ...] = ()
    """Besides the system's, in each context that is opened from now on."""
    extensions: tuple[Extension, ...] = ()
    """Besides a profile's own, in each one that is opened from now on."""
    notes: Path | None = None
    """A folder for what takes time to find out about its browser. With none, a headless one keeps its own name."""

    def __init__(self, scripts: PageScripts) -> None:
        self.scripts = scripts

    @staticmethod
    @abstractmethod
    def find(configured: Path | None) -> Installation:
        """Look for the browser and ask its version. Blocks."""

    @abstractmethod
    async def start(self, configured: Path | None) -> None:
        """Have the shared browser running. Raises BrowserUnavailable."""

    @abstractmethod
    async def open_context(self, configured: Path | None, profile: Path | None, proxy_port: int) -> Context:
        """A clean context that leaves nothing on disk, or the one kept in the folder `profile`.

        Its only way out is the SOCKS5 proxy at that loopback port, which is given names unresolved.
        """

    async def use_keyring(self, configured: Path | None, profile: Path) -> None:  # noqa: B027
        """Have a new profile's cookies encrypted with the system keyring, where there is one that the engine can use.

        Raises BrowserUnavailable if it is locked. So does opening the profile, whenever its key cannot be had.
        """

    async def run_ordinary(
        self, configured: Path | None, profile: Path, proxy_port: int, url: str, desktop: Mapping[str, str]
    ) -> None:
        """Show the profile in a window with no debugging connection, until the person closes that.

        No context may have the profile open. `desktop` has the variables that name the display.
        """
        raise Unsupported("This browser has no ordinary window.")

    @abstractmethod
    async def close(self) -> None:
        """Return once every process of this engine is gone."""
