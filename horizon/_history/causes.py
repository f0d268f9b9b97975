"""Why a step ended as it did, in a person's words. An agent is told the cure, which is of no use to a person."""

from __future__ import annotations

import re
from collections.abc import Sequence

from horizon._history.changes import line_in_words
from horizon._json import Json
from horizon.capture.truncation import shortened

_CAUSES = {
    "action_in_doubt": "The input was sent, but the page did not answer. It may have taken effect.",
    "action_not_allowed": "The workspace's policy does not allow it.",
    "ambiguous_selector": "Several things on the page fit what the agent asked for, so nothing was sent.",
    "approval_denied": "It was not approved.",
    "approval_required": "It waited for your approval.",
    "cancelled": "It was cut short, as when its agent cancels it or leaves. What was under way may have been sent.",
    "dialog_open": "A dialog of the page was open, and had to be answered first.",
    "element_disabled": "The page had disabled it.",
    "element_not_editable": "It takes no text: it is read-only, or no field.",
    "element_not_visible": "It was not drawn on the page at that moment.",
    "element_obscured": "Something else lay over it.",
    "handoff_pending": "The agent had asked for your help, and you had the panel.",
    "invalid_input": "The agent asked for it in a way that Horizon could not take.",
    "navigation_failed": "The page could not be loaded.",
    "no_such_element": "The page had nothing that fits what the agent asked for.",
    "panel_not_found": "The panel had been closed.",
    "panel_owned": "Another agent had the panel.",
    "script_error": "The script has an error.",
    "stale_observation": "The page had changed since the agent looked at it, so nothing was sent.",
    "stale_reference": "What the agent aimed at had changed or gone since it last looked at the page.",
    "stopped_by_person": "You stopped it.",
    "tab_changed": "Another tab had come to the front, so nothing was sent.",
    "unfinished": "It has no end on record: it is still at work, or its panel or Horizon was closed first.",
    "wait_timeout": "The page did not come to show it in time.",
    "user_active": "You had the panel, or had paused the agents.",
}
_EVIDENCE = {
    "page": "the page changed",
    "value": "the control holds the value",
    "navigation": "it led to another page or view",
    "request": "a request was sent",
    "dialog": "a dialog opened",
    "popup": "a tab opened",
    "download": "a download began",
    "scroll": "the page scrolled",
    "focus": "the focus moved",
    "clipboard": "text was copied",
    "print": "the page asked to print",
}
_NOTES = {
    "error_messages": "The page said",
    "invalid_fields": "Invalid",
    "covered_by": "Over it lay",
    "expected": "Expected",
    "actual": "Seen",
    "reason": "Reason",
    "exception": "Error",
    "errors": "Error in the page",
}
_MOST_NOTES, _LONGEST_NOTE = 10, 500
_PLACE = re.compile(r"(?:Line|Step) \d+: ")
# A browser reaches every site through Horizon's proxy, so its own code for a failure misleads.
_BROWSER_CODE = re.compile(r"net::ERR_|NS_ERROR_")
_EXPECTED = {"url": "the address", "shows": "to see", "shows_data": "to see", "text": "to see", "hides": "no more of"}
_POINTER = re.compile(r": see `?\w+`?(?=\.)")
_CURE = re.compile(
    r"(?:Add|Ask|Check|Choose|Click|Create|Dismiss|Do|Give|Look|Name|Open|Repeat|See|Send|Take|Tell|Try|Use|Wait) "
    r"|.*\bbrowser_[a-z]"
)


def cause_of(outcome: str, remark: str) -> str:
    """`remark` is what the agent was told. A run's begins with the line or step at which it stopped."""
    place = found[0] if (found := _PLACE.match(remark)) else ""
    sentences = re.split(r"(?<=\.) ", _POINTER.sub("", remark.removeprefix(place)))
    return place + (_CAUSES.get(outcome) or " ".join([sentences[0], *(s for s in sentences[1:] if not _CURE.match(s))]))


def proof_of(evidence: Sequence[str]) -> str:
    effects = [_EVIDENCE.get(kind, kind) for kind in evidence]
    words = " and ".join(filter(None, (", ".join(effects[:-1]), *effects[-1:])))
    return f"{words.capitalize()}." if words else ""


def _in_words(fact: object) -> str:
    """A flow's expectation is a table of lists, and so is its target."""
    if isinstance(fact, dict):
        if "role" in fact:
            return f"{fact['role']} “{fact.get('name', '')}”"
        facts = (f"{_EXPECTED.get(name, name.replace('_', ' '))} {_in_words(value)}" for name, value in fact.items())
        return "; ".join(facts).replace("#>0", "#")
    return ", ".join(f"“{_in_words(one)}”" for one in fact) if isinstance(fact, list) else str(fact)


def notes_of(page: Json) -> list[str]:
    """What the page itself said of a step. `page` is that part of the step's result."""
    notes = []
    for key, label in _NOTES.items():
        found = page.get(key) or []
        for one in found if isinstance(found, list) else [found]:
            words = line_in_words(one) if key == "covered_by" else _in_words(one)
            if words and not (key == "reason" and _BROWSER_CODE.search(words)):
                notes.append(f"{label}: {shortened(words, _LONGEST_NOTE)}")
    return notes[:_MOST_NOTES]
