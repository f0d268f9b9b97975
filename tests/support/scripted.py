"""An engine with no browser. Its page is a column of controls, and a test says what each does when it is clicked."""

import asyncio
import itertools
import json
from collections.abc import Callable
from dataclasses import dataclass, field

from horizon._page.rejection import alert_of
from horizon.backends import events
from horizon.backends.contract import Capabilities, Context, Engine, Installation, PageScripts, Tab, Unsupported
from horizon.backends.inputs import PointerButton
from horizon.backends.network import Coverage

_ids = itertools.count(1)
_HEIGHT = 20
_QUIET = {
    "busy": False, "spinner": False, "locked": False, "unanswered": False, "needless": False, "missed": False,
    "redrawn": False, "lost": False, "submitted": False,
    "copied": None, "timer_millis": 0, "requests": 0, "own": [], "background": [], "invalid": [],
}  # fmt: skip


@dataclass
class Control:
    role: str
    name: str
    on_click: Callable[["ScriptedTab"], object] = lambda tab: None
    refusal: str | None = None
    """What the page script says to an aim at it."""
    clicks: int = 0
    id: int = field(default_factory=lambda: next(_ids))

    @property
    def row(self):
        return [0, self.role, self.name, self.id if self.role else 0, None]


class _Refused(Exception):
    pass


def _unsupported(*_):
    raise Unsupported("The scripted backend cannot do that.")


class ScriptedTab(Tab):
    def __init__(self):
        super().__init__()
        self.controls = []
        self.failure = None
        """Raised by every call of the page script."""
        self.undrawn = False
        """The page gets no turn to draw."""
        self._document = next(_ids)
        self._armed_with = []

    def say(self, text):
        self.controls.append(Control("", text))

    def request(self, url, status=None):
        request_id = str(next(_ids))
        self.emit(events.RequestStarted(request_id, url, "POST", "fetch"))
        if status:
            self.answer(request_id, status)
        return request_id

    def answer(self, request_id, status):
        self.emit(events.ResponseStarted(request_id, status))
        self.emit(events.RequestEnded(request_id))

    def load(self, url):
        self.controls, self._document = [], next(_ids)
        for event in (events.NavigationStarted(), events.Committed(url), events.Loaded("load")):
            self.emit(event)

    async def navigate(self, url):
        self.load(url)
        return "committed"

    async def send(self, inputs):
        for given in inputs:
            if isinstance(given, PointerButton) and not given.down:
                control = self.controls[int(given.y // _HEIGHT)]
                control.clicks += 1
                control.on_click(self)

    async def call(self, frame, request):
        given = json.loads(request)
        await asyncio.sleep(given.get("millis", 0) / 1000)
        if self.failure:
            raise self.failure
        reply = {"document": str(self._document)}
        try:
            return json.dumps({**reply, "value": self._answer(given)})
        except _Refused as refused:
            return json.dumps({**reply, "refusal": str(refused), "details": {}})

    def _answer(self, given):
        control = next((one for one in self.controls if one.id == given.get("id")), None)
        if "id" in given and control is None:
            raise _Refused("stale_reference")
        rows, top = [one.row for one in self.controls], self.controls.index(control) * _HEIGHT if control else 0
        match given["method"]:
            case "identify":
                return {"title": "Scripted", "parsed": True}
            case "walk":
                facts = {"title": "Scripted", "frames": [], "focus": 0, "said": [], "blank": False}
                return {**facts, "name": "", "before": 0, "after": 0, "lines": rows}
            case "find":
                found = [{"line": row, "bounds": [0] * 4, "visible": True} for row in rows if row[2] == given["name"]]
                return {"rank": 0, "total": len(found), "found": found, "frames": [], "version": 0}
            case "describe":
                target = {"id": control.id, "role": control.role, "name": control.name}
                return {"target": target, "twins": [target], "frame": ""}
            case "candidates":
                around = {"within": [], "row": [], "near": [], "test_id": "", "css": False}
                found = [{"id": one.id, "role": one.role, "name": one.name, **around} for one in self.controls]
                return {"found": found, "frame": "", "frames": []}
            case "aim" if control.refusal:
                raise _Refused(control.refusal)
            case "aim":
                return {"x": 5, "y": top + 5, "box": {"x": 0, "y": top, "width": 100, "height": _HEIGHT}}
            case "confirm":
                return {"hit": True, "resting": True, "drawn": True}
            case "at":
                return {"id": self.controls[int(given["y"] // _HEIGHT)].id}
            case "activated":
                control = self.controls[int(given["y"] // _HEIGHT)]
                return {"controls": [{"id": control.id, "name": control.name, "control": {"labels": [control.name]}}]}
            case "rowCells":
                return [[] for _ in given["ids"]]
            case "bounds":
                return [0, top, 100, _HEIGHT]
            case "arm":
                self._armed_with = rows
                is_button = control and control.role == "button"
                return {"frames": [], "submitter": {"kind": "button", "label": control.name} if is_button else None}
            case "feedback":
                told = [one for one in self.controls if one.row not in self._armed_with]
                messages = [{**alert_of(one.name), "alert": one.role == "alert"} for one in told]
                return {"messages": messages, "invalid": [], "fieldNames": [], "frames": []}
            case "look":
                return {**_QUIET, "undrawn": self.undrawn, "evidence": ["page"] * (rows != self._armed_with)}
            case "nextPaint" | "changed" | "disarm" | "unguard":
                return None
        raise AssertionError(f"The scripted page has no {given['method']}.")

    async def _nothing(self, *_):
        pass

    reveal_closed_roots = resize = stream = close = _nothing
    traverse = reload = child_frame = set_files = choose_files = evaluate = answer_dialog = screenshot = _unsupported


class _ScriptedContext(Context):
    coverage = Coverage("", "", "")

    async def open_tab(self, viewport):
        return ScriptedTab()

    async def close(self):
        self.alive = False

    set_credentials = start_tap = stop_tap = _unsupported


class ScriptedEngine(Engine):
    capabilities = Capabilities(http_auth=False, network_capture=False)

    def __init__(self):
        super().__init__(PageScripts("", ""))

    @staticmethod
    def find(configured):
        return Installation(None)

    async def start(self, configured):
        pass

    async def open_context(self, configured, profile, proxy_port):
        return _ScriptedContext()

    async def close(self):
        pass
