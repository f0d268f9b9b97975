"""Why a step is left out of a flow, as the person is told."""

from __future__ import annotations

from horizon._flows.recorded_step import Omission
from horizon._history.captions import VERBS, quoted
from horizon._history.causes import cause_of
from horizon._history.record import StepRecord

UNTAUGHT = Omission("It is recorded only after you choose Record a flow.", "Your own input", is_gap=True)
UNDESCRIBED = Omission("The page did not say what it went to. Do it again.", "An input of yours", is_gap=True)
SIGN_IN = Omission("A flow cannot repeat it. Run the flow in a profile.", "Your sign-in", is_gap=True)
CONSENT = Omission("A flow cannot give it.", "Your answer to the browser's question", is_gap=True)
SCRIPT = Omission("A flow holds no JavaScript.", "Run JavaScript in the page", is_gap=True)
TABLE = Omission("A flow holds a table's page turns, but does not read it.", "Read a table")
NO_EFFECT = Omission("It had no effect.")
FAILED_TRY = Omission("The server failed it, and it was tried again.")
DROPPED = Omission("You dropped it.")
NEEDS_A_DROPPED = Omission("The page showed this only with a step that you dropped.")

_UNKNOWN = ("action_in_doubt", "cancelled", "timed_out", "page_unresponsive")


def of_try(record: StepRecord, action: str) -> Omission:
    """For a step that did not work. Its values are not kept, as nothing says whether they are secret."""
    verb = VERBS.get(action, VERBS.get(record.action.removeprefix("browser_"), VERBS["act"]))
    named = quoted(record.subject.name) if record.subject else "a page" * (action == "navigate")
    words = f"{verb.plain.capitalize()} {named}".strip()
    if record.outcome in _UNKNOWN:
        return Omission("What came of it is not known.", words, is_gap=True)
    if record.outcome == "rejected":
        return Omission("The page refused it, and nothing changed.", words)
    return Omission(
        NO_EFFECT.why if record.outcome == "unverified" else cause_of(record.outcome, "") or "It failed.", words
    )
