"""A recorder: the steps of a panel that a flow would be made of."""

from __future__ import annotations

import itertools
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from weakref import WeakKeyDictionary

from horizon._browsing.downloads import Downloads
from horizon._browsing.tabs import DEFAULT_VIEWPORT, Tabs
from horizon._conditions.emulation import PanelEmulation
from horizon._conditions.mocks import Mocks
from horizon._flows import omissions
from horizon._flows.model import MOST_STEPS
from horizon._flows.recorded_step import Omission, RecordedStep, Setting, without_failed_tries, worth_replaying
from horizon._flows.step_log import StepLog
from horizon._history.record import StepRecord
from horizon._history.verdicts import verdict_of
from horizon._json import Json, only
from horizon._page.frames import Element
from horizon._page.locating.descriptions import name_of
from horizon._page.observation import Observation
from horizon._page.page import Page
from horizon._step_model.actions import ACTIONS
from horizon._step_model.step import Step
from horizon.backends.origins import is_local_site, origin_of

SCRIPT, TABLE = "scripts", "tables"
"""These actions stand for an agent's JavaScript, and for `browser_table`. They are counted as left out."""
_NEVER_TAUGHT = {
    **dict.fromkeys(("http_auth", "sign_in", "copy_sign_in"), omissions.SIGN_IN),
    **dict.fromkeys(("certificate", "permission"), omissions.CONSENT),
}
_PERSONS_INPUT = {*ACTIONS, *_NEVER_TAUGHT, "input", "tabs", "close_tab", "emulate", "mock"}


def opening_of(setting: Setting) -> list[RecordedStep]:
    """The steps that bring a clean panel there."""
    steps = [RecordedStep(action, arguments) for action, arguments in setting.conditions]
    return [*steps, RecordedStep("navigate", setting.source, ended_at=setting.url)] if setting.source else steps


class FlowRecorder:
    def __init__(
        self,
        tabs: Tabs,
        downloads: Downloads,
        emulating: PanelEmulation,
        mocks: Mocks,
        is_handed_off: Callable[[], bool],
        log: StepLog,
    ) -> None:
        self.steps: list[RecordedStep] = []
        """Those since the panel opened, or since `start`."""
        self.log = log
        self.started_at = 0.0
        self.opening: list[RecordedStep] = []
        """The steps with which `start` began the flow."""
        self.on_change: Callable[[], None] = lambda: None
        """Set by the window, which lists the steps while the person teaches."""
        self.left_out: Counter[str] = Counter()
        """Counts, by kind, of what changed the page but cannot be replayed."""
        self.teaching = False
        """The person's own steps are recorded too."""
        self._tabs, self._downloads, self._is_handed_off = tabs, downloads, is_handed_off
        self._emulating, self._mocks = emulating, mocks
        self._taught: WeakKeyDictionary[StepRecord, RecordedStep] = WeakKeyDictionary()
        self._settings: WeakKeyDictionary[StepRecord, Setting] = WeakKeyDictionary()
        self._local_page: tuple[str, Json] = ("", {})
        """The address of the last markup or file that was loaded, which ends with the app, and its source."""
        self._open: RecordedStep | None = None
        self._page: Page | None = None
        self._known_downloads = 0

    def start(self) -> None:
        """Forgets the steps so far. The new flow begins with the panel's current conditions and address."""
        self.close_last(self._tabs.current.seen)
        self.started_at, self.opening = time.time(), opening_of(setting := self._setting())
        self.steps, self.left_out = [*self.opening], Counter()
        if setting.source:
            self._follow(self.opening[-1])

    def _setting(self) -> Setting:
        emulation, viewport, url = self._emulating.in_force, self._tabs.viewport, self._tabs.current.url
        conditions = [("emulate", dict(emulation))] if emulation else []
        for mock in self._mocks.all:
            if (times := mock.given.get("times")) != mock.hits:
                conditions.append(("mock", mock.given | {"times": times - mock.hits} if times else mock.given))
        if viewport != DEFAULT_VIEWPORT or "device" in emulation:
            conditions.append(("resize", viewport._asdict()))
        source = self._local_page[1] if url == self._local_page[0] else {"url": url}
        return Setting(conditions, url, source if origin_of(url) else {}, len(self._tabs.all))

    def not_saved(self) -> dict[str, int]:
        """Counts of what the flow that was just saved leaves out. A click that only gave the focus is not counted."""
        dead = [one for one in self.steps if one.was_dead and not one.was_idle]
        tries = len(self.steps) - len(without_failed_tries(self.steps))
        dropped = {"inputs with no effect": len(dead), "tries that the server failed": tries}
        return dict(self.left_out + Counter(dropped))

    def rejected_steps(self) -> list[int]:
        """The numbers of the saved flow's steps that the page rejected, other than those with `allow_errors`."""
        steps = enumerate(worth_replaying(self.steps), 1)
        return [number for number, one in steps if one.was_rejected and not one.facts.get("allow_errors")]

    def _end(self, step: RecordedStep, seen: Observation | None) -> None:
        page = self._tabs.current
        if page.dialog:
            step.facts["dialog"], seen = page.dialog.message, None
        step.facts["popup"] = step.facts.get("popup") or (page is not self._page and page.opener is self._page)
        step.after, step.ended_at = seen, seen.url if seen else step.ended_at
        if self._downloads.count > self._known_downloads:
            step.facts["download"] = self._downloads.entries[-1].source.suggested_name

    def close_last(self, seen: Observation | None) -> None:
        """Notes what followed the last step. `seen` is the page just before anything else was done to it."""
        if last := self._open:
            self._end(last, seen)
            self._open = None
            self.log.note_ended(last)
            self.on_change()
        self._known_downloads = self._downloads.count

    def last_as_of_now(self) -> RecordedStep | None:
        """A copy of the last step, if more may yet come of it. The step itself stays open."""
        if self._open is None:
            return None
        copy = replace(self._open, facts=dict(self._open.facts))
        self._end(copy, self._tabs.current.seen)
        copy.after = None if copy.after is copy.before else copy.after  # Nothing to compare.
        return copy

    def _follow(self, step: RecordedStep) -> None:
        self._page = self._tabs.current
        step.ended_at = self._page.url
        self._open = step

    def _log(self, step: RecordedStep, began: float, setting: Setting | None = None) -> None:
        step.began, step.until, step.setting = began, began, setting or self._setting()
        self.log.add(step)
        self.on_change()

    def _add(self, step: RecordedStep, began: float, setting: Setting | None = None) -> None:
        self._log(step, began, setting)
        if len(self.steps) < MOST_STEPS:
            self.steps.append(step)
        else:
            self.left_out["steps past the limit"] += 1

    def leave_out(self, record: StepRecord, omission: Omission, counted_as: str = "") -> None:
        """`counted_as` is its kind in `left_out`."""
        if counted_as:
            self.left_out[counted_as] += 1
        last = self.log.steps[-1] if self.log.steps else None
        if last and last.omission is omission is omissions.UNTAUGHT and last.began >= self.started_at:
            last.until = record.began
        else:
            self._log(RecordedStep(record.action, {}, omission=omission), record.began, self._settings.get(record))

    def expect(self, step: RecordedStep, seen: Observation, began: float) -> None:
        """`step` is an `expect` of texts that `seen` shows."""
        self.close_last(seen)
        self._add(step, began)
        self.log.note_ended(step)

    async def add_output(
        self, name: str, element: Element, selector: str | None, seen: Observation | None, began: float
    ) -> str:
        """Returns the element's text."""
        self.close_last(seen)
        found = await element.script.describe_output()
        found |= {"selector": selector, "frame": await name_of(element.frame, found["frame"])}
        self._add(RecordedStep("output", {"name": name}, output=found), began)
        return str(found["text"])

    def note_replayed(self, step: RecordedStep) -> None:
        """A flow's `expect` or `output` makes no call, but belongs to a stretch of its steps."""
        self._log(step, time.time())

    def on_begin(self, record: StepRecord) -> None:
        """Call this before anything changes the page. What comes during a wait still belongs to the last step."""
        if record.action != "wait":
            record.seen = record.seen or self._tabs.current.seen
            self.close_last(self._tabs.current.seen)
            self._settings[record] = self._setting()

    def record(self, record: StepRecord) -> None:
        """Agents' steps come once they are over. The person's come as they begin, and again whenever more is known."""
        if record.is_part and isinstance(record.given, Step):
            self._record_step(record, record.given)
        elif record.actor == "person" and not record.replayed:
            if record.action in _PERSONS_INPUT and not self._is_handed_off():
                self._note_input(record)
        elif verdict_of(record.outcome) == "done" or record.judged:
            for action, arguments in record.replayed:
                self._keep(record, action, arguments)
        elif record.replayed:
            self._leave_out_try(record, record.replayed[0].action)
        self.on_change()

    def _leave_out_try(self, record: StepRecord, action: str) -> None:
        if action != "wait" and verdict_of(record.outcome) != "waiting":
            # A script that failed may have got some way.
            has_run = action == SCRIPT and verdict_of(record.outcome) == "failed"
            self.leave_out(record, omissions.SCRIPT if has_run else omissions.of_try(record, action))

    def _note_input(self, record: StepRecord) -> None:
        """The person's input as the activity has it, without its values."""
        if omission := _NEVER_TAUGHT.get(record.action):
            self.leave_out(record, omission)
        elif not self.teaching:
            self.close_last(self._tabs.current.seen)  # What follows is the person's doing, and not that step's.
            self.leave_out(record, omissions.UNTAUGHT, "spells of the person's input" * (record.action == "input"))
        elif record.is_part:
            # It comes once the input has landed, after the taught step and the hover that led to that.
            for back, step in enumerate(itertools.islice(reversed(self.log.steps), 2)):
                if step.is_persons and (not back or step.action == "hover"):
                    step.until = record.began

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
        else:
            self._leave_out_try(record, record.action)

    def _keep(self, record: StepRecord, action: str, arguments: Json) -> RecordedStep | None:
        """Adds or updates the record's step, and returns it. A wait joins the step before it."""
        if action in (SCRIPT, TABLE):
            self.leave_out(record, omissions.SCRIPT if action == SCRIPT else omissions.TABLE, action)
            return None
        if action == "wait":
            if self._open:
                self._open.waited_for.append(arguments["text"])
                self._open.millis += record.millis or 0
            return self._open
        if (step := self._taught.get(record)) is None:
            step = self._new_step(record, action)
        step.action, step.arguments, step.goal = action, arguments, record.goal
        if action == "navigate" and "url" not in arguments and is_local_site(step.ended_at):
            self._local_page = step.ended_at, only(arguments, "html", "file_path")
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
        self._add(step, record.began, self._settings.get(record))
        if action != "save_download":
            self._follow(step)
        if step.is_persons:
            self._taught[record] = step
        return step
