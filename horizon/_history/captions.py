"""Puts the steps of agents and the person into words."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from horizon._arguments import Arguments
from horizon._core.control import Agent
from horizon._core.panel import Panel
from horizon._guard.urls import for_audit
from horizon._history.activity import Activity, Aim, Deed, Verb
from horizon._page.acting.step import Step
from horizon._page.frames import Element
from horizon._wire.results import Json, Refusal
from horizon.backends.contract import Box

_LONGEST_NAME = 60
_LOCAL_SITE = re.compile(r"http://[0-9a-f]{20}\.localhost:\d+/")

VERBS = {
    name: Verb(*forms.split("|"))
    for name, forms in {
        "click": "click|Clicking|Clicked",
        "fill": "fill|Filling|Filled",
        "type": "type in|Typing in|Typed in",
        "select": "choose from|Choosing from|Chose from",
        "check": "set|Setting|Set",
        "press": "press|Pressing|Pressed",
        "hover": "point at|Pointing at|Pointed at",
        "drag": "drag|Dragging|Dragged",
        "scroll": "scroll|Scrolling|Scrolled",
        "set_files": "give files to|Giving files to|Gave files to",
        "back": "go back|Going back|Went back",
        "forward": "go forward|Going forward|Went forward",
        "reload": "reload|Reloading|Reloaded",
        "navigate": "open|Opening|Opened",
        "create": "open a panel|Opening a panel|Opened a panel",
        "duplicate": "duplicate a panel|Duplicating a panel|Duplicated a panel",
        "close": "close a panel|Closing a panel|Closed a panel",
        "snapshot": "look at the page|Looking at the page|Looked at the page",
        "read": "read the page|Reading the page|Read the page",
        "query": "search the page|Searching the page|Searched the page",
        "wait": "wait for the page|Waiting for the page|Waited for the page",
        "evaluate": "run a script|Running a script|Ran a script",
        "screenshot": "take a screenshot|Taking a screenshot|Took a screenshot",
        "resize": "resize the page|Resizing the page|Resized the page",
        "dialog": "answer a dialog|Answering a dialog|Answered a dialog",
        "http_auth": "set a sign-in|Setting a sign-in|Set a sign-in",
        "export": "export a report|Exporting a report|Exported a report",
        "tabs": "switch to|Switching to|Switched to",
        "close_tab": "close a tab|Closing a tab|Closed a tab",
        "act": "act|Acting|Acted",
        "ask": "ask for help|Asking for help|Asked for help",
        "handoff": "take the panel back|Taking the panel back|Took the panel back",
        "take_over": "take over|Taking over|Took over",
        "hand_back": "hand back|Handing back|Handed back",
        "decline": "decline|Declining|Declined",
        "start": "start|Starting|Started",
        "stop": "stop|Stopping|Stopped",
        "pause": "pause|Pausing|Paused",
        "resume": "resume|Resuming|Resumed",
        "use": "use|Using|Used",
    }.items()
}
_RECORDERS = {"video": "the video", "network": "the network capture"}
# Tools that agents poll would bury the steps that matter.
_UNSHOWN = ("list", "panel", "audit", "network_watch")


def is_local_site(url: str) -> bool:
    """Markup or a file that the app serves, at an address that means nothing to a person and ends with the app."""
    return _LOCAL_SITE.match(url) is not None


def quoted(name: str) -> str:
    name = " ".join(name.split())
    return f"“{name[:_LONGEST_NAME]}{'…' * (len(name) > _LONGEST_NAME)}”" if name else ""


def place_of(url: str) -> str:
    return "a local page" if is_local_site(url) else urlsplit(for_audit(url)).netloc or "a page"


@contextlib.contextmanager
def shown_step(activity: Activity, panel: Panel, agent: Agent, step: Step) -> Iterator[Deed]:
    """Shows an action while it runs. The caller ends the deed, unless it raises."""

    def name(ref: str | None) -> str:
        role, known = panel.reader(agent).name_of(ref) if ref and ref in panel.refs.names else ("", "")
        return quoted(known) or (role and f"the {role}")

    def on_aim(element: Element, x: float, y: float, box: Box) -> None:
        deed.aim = Aim(x, y, box)
        if not (step.ref or step.key):
            deed.subject = name(panel.refs.known(element)) or deed.subject
        activity.tell(deed)

    assert step.action
    page, targeted = panel.page, step.has_target
    # A single character may be part of a password.
    subject = ("a key" if len(step.key) == 1 else step.key) if step.key else name(step.ref)
    deed = activity.add(panel, agent.name, VERBS[step.action], subject or ("the page" if targeted else ""), "running")
    deed.aim = None if step.x is None or step.y is None else Aim(step.x, step.y)
    activity.tell(deed)
    page.on_aim = on_aim
    try:
        yield deed
    except BaseException as error:
        deed.end("refused", str(error) if isinstance(error, Refusal) else "The call was cut short.")
        raise
    finally:
        page.on_aim = None
        activity.tell(deed)


def show_call(
    activity: Activity, panel: Panel, agent: Agent, tool: str, given: Arguments | None, result: Json, began: float
) -> None:
    """Shows a finished call. The steps of an action are shown already, and the last one gets the diff."""
    name, page, operation = tool.removeprefix("browser_"), result.get("page", {}), getattr(given, "operation", "")
    if name in _UNSHOWN or result.get("state") == "pending" or operation in ("status", "list"):
        return
    deed = activity.latest(panel, agent.name, began) if name == "act" else None
    if deed is None:
        subject = "" if name in VERBS else name.replace("_", " ")
        if name == "navigate":
            subject = quoted(page.get("title", "")) or place_of(getattr(given, "url", None) or panel.page.url)
        elif name == "tabs":
            name, subject = ("close_tab", "") if operation == "close" else (name, "another tab")
        elif name in _RECORDERS:
            name, subject = "use" if operation == "export" else operation, _RECORDERS[name]
        deed = activity.add(panel, agent.name, VERBS.get(name, VERBS["use"]), subject)
        if name != "handoff":  # Its time is the person's.
            deed.at = began
            deed.end("done")
        if "error" in result:
            deed.end("refused", result["error"].get("message", "The call was cancelled."))
    deed.keep_diff(page.get("diff") or page.get("snapshot") or "")
    activity.tell(deed)
