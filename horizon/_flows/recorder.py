"""A recorder: the steps of a panel that a flow would be made of."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from weakref import WeakKeyDictionary

from horizon._browsing.downloads import Downloads
from horizon._browsing.tabs import DEFAULT_VIEWPORT, Tabs
from horizon._conditions.emulation import PanelEmulation
from horizon._conditions.mocks import Mocks
from horizon._flows.model import MOST_STEPS
from horizon._flows.recorded_step import RecordedStep, without_failed_tries, worth_replaying
from horizon._history.record import StepRecord
from horizon._history.verdicts import verdict_of
from horizon._json import Json
from horizon._page.observation import Observation
from horizon._page.page import Page
from horizon._step_model.actions import ACTIONS
from horizon._step_model.step import Step
from horizon.backends.origins import origin_of

# Comparing two observations waits until the flow is saved, unless they come to more lines than this.
_MOST_KEPT_LINES = 200_000
SCRIPT, TABLE = "scripts", "tables"
"""These actions stand for an agent's JavaScript, and for `browser_table`. They are counted as left out."""


class FlowRecorder:
    def __init__(
        self,
        tabs: Tabs,
        downloads: Downloads,
        emulating: PanelEmulation,
        mocks: Mocks,
        is_handed_off: Callable[[], bool],
    ) -> None:
        self.steps: list[RecordedStep] = []
        self.left_out: Counter[str] = Counter()
        """Counts, by kind, of what changed the page but cannot be replayed."""
        self.teaching = False
        """The person's own steps are recorded too."""
        self._tabs, self._downloads, self._is_handed_off = tabs, downloads, is_handed_off
        self._emulating, self._mocks = emulating, mocks
        self._taught: WeakKeyDictionary[StepRecord, RecordedStep] = WeakKeyDictionary()
        self._open: RecordedStep | None = None
        self._page: Page | None = None
        self._known_downloads = self._kept_lines = 0

    def start(self) -> None:
        """Forgets the steps so far. The new flow begins with the panel's current conditions and address."""
        self.steps, self.left_out, self._open = [], Counter(), None
        if emulation := self._emulating.in_force:
            self.steps.append(RecordedStep("emulate", dict(emulation)))
        self.steps += [RecordedStep("mock", mock.given) for mock in self._mocks.all]
        if (viewport := self._tabs.viewport) != DEFAULT_VIEWPORT or "device" in emulation:
            self.steps.append(RecordedStep("resize", viewport._asdict()))
        if origin_of(url := self._tabs.current.url):
            self._add(RecordedStep("navigate", {"url": url}))

    def not_saved(self) -> dict[str, int]:
        """Counts of what the flow that was just saved leaves out. A click that only gave the focus is not counted."""
        dead = [one for one in self.steps if one.was_dead and not (one.judged and "focus" in one.judged.evidence)]
        dead = [one for one in dead if not (one.judged and one.judged.harmless)]
        tries = len(self.steps) - len(without_failed_tries(self.steps))
        dropped = {"inputs with no effect": len(dead), "tries that the server failed": tries}
        return dict(self.left_out + Counter(dropped))

    def rejected_steps(self) -> list[int]:
        """The numbers of the saved flow's steps that the page rejected, other than those with `allow_errors`."""
        steps = enumerate(worth_replaying(self.steps), 1)
        return [number for number, one in steps if one.was_rejected and not one.facts.get("allow_errors")]

    def close_last(self, seen: Observation | None) -> None:
        """Notes what followed the last step. `seen` is the page just before anything else was done to it."""
        page = self._tabs.current
        if last := self._open:
            if page.dialog:
                last.facts["dialog"], seen = page.dialog.message, None
            last.facts["popup"] = last.facts.get("popup") or (page is not self._page and page.opener is self._page)
            last.after, last.ended_at, self._open = seen, seen.url if seen else last.ended_at, None
            if self._downloads.count > self._known_downloads:
                last.facts["download"] = self._downloads.entries[-1].source.suggested_name
            self._kept_lines += len(seen.lines) if seen else 0
            if self._kept_lines > _MOST_KEPT_LINES:
                last.compare()
        self._known_downloads = self._downloads.count

    def _add(self, step: RecordedStep) -> None:
        if len(self.steps) >= MOST_STEPS:
            self.left_out["steps past the limit"] += 1
            return
        self._page = self._tabs.current
        step.ended_at = self._page.url
        self.steps.append(step)
        self._open = step

    def on_begin(self, record: StepRecord) -> None:
        """Call this before anything changes the page. What comes during a wait still belongs to the last step."""
        if record.action != "wait":
            record.seen = record.seen or self._tabs.current.seen
            self.close_last(self._tabs.current.seen)

    def record(self, record: StepRecord) -> None:
        """Agents' steps come once they are over. The person's come as they begin, and again whenever more is known."""
        if record.is_part and isinstance(record.given, Step):
            self._record_step(record, record.given)
        elif record.actor == "person" and record.action == "input" and not record.is_part:
            if not (self.teaching or self._is_handed_off()):
                self.left_out["spells of the person's input"] += 1
        elif verdict_of(record.outcome) == "done" or record.judged:
            for action, arguments in record.replayed:
                self._keep(record, action, arguments)

    def _record_step(self, record: StepRecord, step: Step) -> None:
        outcome, arguments = record.judged, step.action_arguments()
        # The person's step may be cut short by their next, so `was_dead` decides on it when the flow is saved.
        # A navigation that a leave-page dialog holds up is kept too, as it goes on once that is answered.
        is_held = outcome and record.action == "navigate" and "dialog" in outcome.evidence
        if record.actor == "person" or is_held or (outcome and (outcome.verified or outcome.is_unexpected)):
            if kept := self._keep(record, record.action, arguments):
                kept.expected += [step.expect] if step.expect and outcome and outcome.verified else []
                kept.facts["allow_errors"] = kept.facts.get("allow_errors") or step.allow_errors
        elif outcome and outcome.only_filled:
            del arguments["submit"]  # Later steps build on the text in the field.
            if kept := self._keep(record, record.action, arguments):
                kept.judged, kept.requests = None, []

    def _keep(self, record: StepRecord, action: str, arguments: Json) -> RecordedStep | None:
        """Adds or updates the record's step, and returns it. A wait joins the step before it."""
        if action in (SCRIPT, TABLE):
            self.left_out[action] += 1
            return None
        if action == "wait":
            if self._open:
                self._open.waited_for.append(arguments["text"])
                self._open.millis += record.millis or 0
            return self._open
        if (step := self._taught.get(record)) is None:
            step = self._new_step(record, action)
        step.action, step.arguments, step.goal = action, arguments, record.goal
        if record.judged:
            step.judge(record.judged, record.requests)
        return step

    def _new_step(self, record: StepRecord, action: str) -> RecordedStep:
        step = RecordedStep(action, {}, record.place, is_persons=record.actor == "person")
        if action in ACTIONS:  # A flow allows a slow action more time. A handoff has no limit.
            step.millis = record.millis or 0
        # For these the page before is not kept: a replay may start them from any page.
        if action not in ("navigate", "tabs"):
            step.began_at, step.before = record.url, record.seen
        if action == "navigate" and not (record.is_part or step.is_persons):
            request = self._tabs.current.requests.document
            step.facts["allow_errors"] = bool(request and (request.status or 0) >= 400)
        # These calls do not claim the page, so nothing has closed the last step.
        if action in ("handoff", "save_download"):
            self.close_last(self._tabs.current.seen)
        if action == "save_download":
            self.steps.append(step)
        else:
            self._add(step)
        if step.is_persons:
            self._taught[record] = step
        return step
