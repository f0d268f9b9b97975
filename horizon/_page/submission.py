"""Finds out whether a watched action submitted something, and gathers the page's answer."""

from __future__ import annotations

import contextlib
from typing import Literal

from horizon._json import Json
from horizon._page.all_frames import ask_all
from horizon._page.connection import NO_ANSWER
from horizon._page.frames import Frame
from horizon._page.rejection import Submission, alert_of, has_submit_words, writes_among
from horizon._page.script_api import Feedback
from horizon._page.watch import Watch
from horizon.capture.truncation import cut

Means = Literal["click", "enter", "keys", "answer", "files", "other"]
"""How an action reached the page, as far as that says whether it was meant to submit."""

_LONGEST_MESSAGE = 300
_CHILD_SECONDS = 0.5


async def _feedback(watch: Watch) -> Feedback:
    found: Feedback = {"messages": [], "invalid": [], "fieldNames": []}
    page, whole, sent = watch.page, "navigation" in watch.evidence, bool(watch.own_requests())

    async def question(frame: Frame) -> Json:
        return await frame.script.feedback(whole=whole, sent=sent)

    if page.dialog and page.dialog.kind == "alert":
        found["messages"].append(alert_of(cut(page.dialog.message, _LONGEST_MESSAGE)))
    elif not page.load.navigating:
        with contextlib.suppress(*NO_ANSWER):
            for answer in (await ask_all(page, question, _CHILD_SECONDS)).flattened():
                for key in ("messages", "invalid", "fieldNames"):
                    found[key] += answer.value[key]
    return found


async def submission_of(watch: Watch, means: Means) -> Submission | None:
    """None if the action submitted nothing."""
    kind, label = watch.submitter.get("kind", ""), watch.submitter.get("label", "")
    page, requests = watch.page, watch.own_requests()
    is_pressed = means == "enter" or (means == "click" and kind != "field")
    is_submitter = kind in ("form", "field") or (kind != "" and has_submit_words(label)) or bool(watch.invalid)
    is_sure = watch.submitted or means == "answer" or (is_pressed and is_submitter)
    is_button = (is_pressed and kind == "button") or means == "files"
    if not (is_sure or is_button or writes_among(requests)):
        return None
    feedback = await _feedback(watch)
    if means == "keys" and not is_sure:
        # Messages that appear during typing are only hints, except a toast from a field that saves itself.
        feedback["messages"] = [one for one in feedback["messages"] if one["floats"]]
    earlier = watch.before, page.forms.entered, page.forms.last_refusal
    return Submission(is_sure, is_button, watch.submitted, label, watch.url, requests, *earlier, feedback)
