"""Puts the steps of agents and the person into words."""

from __future__ import annotations

from typing import NamedTuple
from urllib.parse import urlsplit

from horizon._guard.urls import for_audit
from horizon._history.record import RUNS, StepRecord
from horizon._step_model.actions import ACTIONS
from horizon._step_model.step import Step
from horizon.backends.origins import is_local_site
from horizon.capture.truncation import shortened

_LONGEST_NAME = 60


class Verb(NamedTuple):
    plain: str
    doing: str
    did: str


VERBS = {
    name: Verb(*forms.split("|"))
    for name, forms in {
        **{name: action.verb for name, action in ACTIONS.items()},
        "create": "open a panel|Opening a panel|Opened a panel",
        "duplicate": "duplicate a panel|Duplicating a panel|Duplicated a panel",
        "close": "close a panel|Closing a panel|Closed a panel",
        "snapshot": "look at the page|Looking at the page|Looked at the page",
        "read": "read the page|Reading the page|Read the page",
        "table": "read a table|Reading a table|Read a table",
        "query": "search the page|Searching the page|Searched the page",
        "evaluate": "run a script|Running a script|Ran a script",
        "script": "finish|Running|Ran",
        "stop_script": "stop a script|Stopping a script|Stopped a script",
        "screenshot": "take a screenshot|Taking a screenshot|Took a screenshot",
        "resize": "resize the page|Resizing the page|Resized the page",
        "http_auth": "set a sign-in|Setting a sign-in|Set a sign-in",
        "export": "export a report|Exporting a report|Exported a report",
        "tabs": "switch to|Switching to|Switched to",
        "close_tab": "close a tab|Closing a tab|Closed a tab",
        "act": "act|Acting|Acted",
        "ask": "ask for help|Waiting for your help|Asked for help",
        "yield": "wait|Waiting for you|Waited for you",
        "input": "work in the page|Working in the page|Worked in the page",
        "handoff": "get your answer|Getting your answer|Got your answer",
        "take_over": "take over|Taking over|Took over",
        "hand_back": "hand back|Handing back|Handed back",
        "decline": "decline|Declining|Declined",
        "start": "start|Starting|Started",
        "stop": "stop|Stopping|Stopped",
        "pause": "pause|Pausing|Paused",
        "resume": "resume|Resuming|Resumed",
        "ask_approval": "ask|Waiting for you to approve|Asked you to approve",
        "approved": "approve|Approving|Approved",
        "denied": "deny|Denying|Denied",
        "comment": "comment on|Commenting on|Commented on",
        "resolve": "resolve|Resolving|Resolved",
        "run": "replay|Replaying|Replayed",
        "save": "save|Saving|Saved",
        "flow_step": "take step|Taking step|Took step",
        "tick": "tick|Ticking|Ticked",
        "untick": "untick|Unticking|Unticked",
        "accept": "accept|Accepting|Accepted",
        "dismiss": "dismiss|Dismissing|Dismissed",
        "wait_for": "wait for|Waiting for|Waited for",
        "row": "Row|Row|Row",
        "emulate": "emulate|Emulating|Emulated",
        "inspect": "check the page|Checking the page|Checked the page",
        "certificate": "go on to|Going on to|Went on to",
        "sign_in": "sign in through a window|Signing in through a window|Signed in through a window",
        "copy_sign_in": "copy site data of|Copying site data of|Copied site data of",
        "use": "use|Using|Used",
    }.items()
}
_PERSONS = (
    "navigate",
    "back",
    "forward",
    "reload",
    "close_tab",
    "dialog",
    "http_auth",
    "take_over",
    "sign_in",
    "stop_script",
)


def quoted(name: str) -> str:
    name = " ".join(name.split())
    return f"“{shortened(name, _LONGEST_NAME)}”" if name else ""


def place_of(url: str) -> str:
    return "a local page" if is_local_site(url) else urlsplit(for_audit(url)).netloc or "a page"


def page_name(title: str, url: str) -> str:
    """Empty for a blank tab."""
    return " ".join(title.split()) or ("" if is_local_site(url) else urlsplit(for_audit(url)).netloc)


def emulation_caption(record: StepRecord) -> tuple[str, str]:
    return "emulate", quoted(record.details.get("device", "")) or "other conditions"


def _of_action(record: StepRecord) -> str:
    step, target = record.given, record.subject
    if not isinstance(step, Step):
        return ""
    if step.url:
        return place_of(step.url)
    if step.key:
        return "a key" if len(step.key) == 1 else step.key  # A single character may be part of a password.
    kind = target and ("control" if target.role == "clickable" else target.role)
    named = target and (quoted(target.name) or (kind and f"the {kind}"))
    return named or ("the page" if step.point else "an element" if step.has_target else "")


def _of_step(action: str, record: StepRecord) -> tuple[str, str]:
    if action == "dialog":
        return dialog_caption(record)
    if action == "wait":
        return wait_caption(record)
    if not isinstance(step := record.given, Step):
        return action, ""
    subject = _of_action(record) + (f" in {quoted(step.row[0])}" if step.row else "") + ", then Enter" * step.submit
    return ("tick" if step.checked else "untick") if action == "check" else action, subject


def wait_caption(record: StepRecord) -> tuple[str, str]:
    text = quoted(record.subject.name) if record.subject else ""
    return "wait_for" if text else "wait", text


def dialog_caption(record: StepRecord) -> tuple[str, str]:
    question = quoted(record.subject.name) if record.subject else ""
    return "accept" if getattr(record.given, "accept", False) else "dismiss", question or "a dialog"


def _of_run(record: StepRecord) -> tuple[str, str]:
    name, details = record.subject.name if record.subject else "", record.details
    match record.action:
        case "script_run":
            return "script", quoted(name) or "a script"
        case "flow_row":
            return "row", ": ".join(filter(None, (str(details["row"]), shortened(name, _LONGEST_NAME))))
        case "flow_rows":
            return "run", f"{quoted(details['flow'])} for each row"
    return "run", quoted(name) or "a flow"


def _of_person(record: StepRecord) -> tuple[str, str] | None:
    """What they do to the window, or record, is left out."""
    match record.action:
        case "navigate" | "certificate":
            return record.action, place_of(record.url)
        case "click" | "type" | "set_files" | "comment":
            return record.action, quoted(record.subject.name if record.subject else "") or "the page"
        case "tabs" if record.details.get("operation") == "new":
            return "tabs", "a new tab"
        case "input" if record.is_part:
            return "input", ""
        case "emulate":
            return emulation_caption(record)
        case "approval":
            return record.outcome, quoted(record.subject.name if record.subject else "")
        case "permission":
            return record.outcome, " and ".join(record.details["names"])
        case "copy_sign_in":
            return record.action, ", ".join(record.details["sites"]) or "no site"
        case "pause" | "resume" if record.panel_id is None:
            return record.action, "all agents"
        case "hand_back":
            return "hand_back" if record.outcome == "done" else "decline", ""
    return (record.action, "") if record.action in _PERSONS else None


def caption_of(record: StepRecord) -> tuple[Verb, str] | None:
    """The verb and its subject. None for what the window does not show."""
    found: tuple[str, str] | None
    if record.action in RUNS:
        found = _of_run(record)
    elif record.actor == "agent":
        # A call that was refused before its step began has no part.
        action = record.action if record.is_part else record.given.action if isinstance(record.given, Step) else None
        found = _of_step(action, record) if action else record.caption
    elif record.actor == "person":
        found = _of_person(record)
    else:
        name = record.subject.name if record.subject else ""
        found = ("ask_approval", quoted(name) or "a step") if record.action == "approval" else None
    return found and (VERBS.get(found[0], VERBS["use"]), found[1])
