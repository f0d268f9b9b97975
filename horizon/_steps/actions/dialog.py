"""Dialog: answers an alert, confirm, prompt or leave-page question, and watches what the answer does."""

from __future__ import annotations

from horizon._history.record import TargetLabel
from horizon._page.outcome import Outcome
from horizon._page.watch import watching
from horizon._step_model.actions import kind_of
from horizon._step_model.step import Step
from horizon._steps.actions.actor import Actor, performs
from horizon._steps.actions.navigation import arrived
from horizon._wire.results import invalid
from horizon.capture.truncation import cut

_LONGEST_QUESTION = 200
_CANCELLED = "The question was answered, and the step that led to it did not happen."


@performs("dialog")
async def answer(actor: Actor, step: Step) -> Outcome:
    page = actor.page
    if (dialog := page.dialog) is None:
        raise invalid("No dialog is open.")
    actor.record.subject = TargetLabel("dialog", cut(dialog.message, _LONGEST_QUESTION))
    is_consent = bool(step.accept) and dialog.kind in ("confirm", "prompt")
    if is_consent:
        await actor.guard.before_words(dialog.message, judged=True)
    page.forms.note_entered(step.text)
    commits = page.load.commits
    async with watching(page, "dialog", None) as watch:
        actor.guard.before_input(True)
        await page.tab.answer_dialog(bool(step.accept), step.text)
        outcome = await actor.settle(watch, "answer" if is_consent else "other", expects_effect=False)
    # The step that opened a question is not over until that is answered.
    steps = actor.call.record.steps
    earlier = kind_of(steps[-2].action) if len(steps) > 1 else None
    if dialog.kind != "alert" and earlier in ("types", "chooses", "moves"):
        if not step.accept or (earlier == "moves" and page.load.commits == commits):
            return Outcome(False, ["dialog"], fields={"hint": _CANCELLED})
        if earlier == "moves":
            return arrived(page.requests.document.status if page.requests.document else None)
    # A yes must lead to something. For any other answer it is enough that the dialog has gone.
    if not (is_consent or outcome.evidence):
        outcome.verified, outcome.evidence = True, ["dialog"]
    return outcome
