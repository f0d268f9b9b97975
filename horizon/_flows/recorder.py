"""A recorder: the steps of a panel that a flow would be made of."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from horizon._browsing.downloads import Downloads
from horizon._browsing.tabs import DEFAULT_VIEWPORT, Tabs
from horizon._conditions.emulation import Emulating
from horizon._conditions.mocks import Mock, Mocks
from horizon._flows.model import MOST_STEPS, TOOL_OF
from horizon._flows.page_text import Change
from horizon._history.record import StepRecord
from horizon._history.verdicts import verdict_of
from horizon._json import Json
from horizon._page.acting.actor import Outcome
from horizon._page.acting.step import JUDGING, TARGET, Step
from horizon._page.observation import Observation
from horizon._page.page import Page
from horizon.backends.origins import origin_of
from horizon.capture.request import Request

# Comparing two observations waits until the flow is saved, unless they come to more lines than this.
_MOST_KEPT_LINES = 200_000
_ACTION_OF = {tool: action for action, tool in TOOL_OF.items() if tool != "browser_act"}
_CHANGING_NOTHING = ("browser_network", "browser_video", "browser_visibility", "browser_downloads")
_ONLY_SENT = Outcome(True, ["request"]).result()
_NOT_REPLAYED = {"panel_id", "timeout_millis", "wait", "resume_request_id", "tab_id", "download_id", "retry", "to_ref"}


@dataclass
class Taken:
    action: str
    arguments: Json
    place: Json | None = None
    goal: Json | None = None
    began_at: str = ""
    ended_at: str = ""
    """Addresses."""
    before: Observation | None = None
    after: Observation | None = None
    change: Change = field(default_factory=Change)
    waited_for: list[str] = field(default_factory=list)
    expected: list[str] = field(default_factory=list)
    """Patterns, where `waited_for` has plain texts."""
    judged: Outcome | None = None
    requests: list[Request] = field(default_factory=list)
    facts: Json = field(default_factory=dict)
    """Its `dialog`, `download`, `popup` and `allow_errors`."""
    millis: int = 0
    is_persons: bool = False

    def compare(self) -> None:
        # On its way to the next target, the person's pointer reveals things that are not this step's doing.
        only_sent = self.is_persons and self.judged and self.judged.result() == _ONLY_SENT
        if self.after and not only_sent:
            self.change = Change.between(self.before, self.after)
        self.before = self.after = None

    def judge(self, outcome: Outcome, requests: list[Request]) -> None:
        self.judged, self.requests = outcome, requests
        self.facts["popup"] = self.facts.get("popup") or "popup" in outcome.evidence

    @property
    def was_rejected(self) -> bool:
        return bool(self.judged and self.judged.rejected)

    @property
    def met_an_outage(self) -> bool:
        """The server or the network failed it, and nothing says that this was wanted."""
        is_wanted = self.facts.get("allow_errors") or self.expected or self.waited_for
        failed = (one for one in self.requests if one.failure and not one.mocked)
        return self.was_rejected and not is_wanted and any((one.status or 500) >= 500 for one in failed)

    @property
    def was_dead(self) -> bool:
        """Of the person's steps, which are noted before their effect is known. Only after `compare`."""
        has_evidence = self.judged and {*self.judged.evidence} - {"focus", "scroll"}
        has_moved = self.began_at != self.ended_at or any(self.facts.values()) or "dialog" in self.facts
        is_pressed = self.is_persons and self.action in ("click", "press", "drag")
        return is_pressed and self.change.is_empty and not (has_evidence or has_moved)


def _is_repeat(one: Taken, other: Taken) -> bool:
    def essence(taken: Taken) -> object:
        target = taken.place["target"] if taken.place else {}
        # The texts on a plain line with the target may include the error.
        row = target.get("row") if target.get("row_kind") == "row" else target.get("id")
        return taken.action, taken.arguments, taken.began_at, target.get("name"), row

    return essence(one) == essence(other)


def _without_failed_tries(steps: list[Taken]) -> list[Taken]:
    """A replay must not demand the outage that made someone try a step again."""
    return [
        one
        for one, following in itertools.zip_longest(steps, steps[1:])
        if not (one.met_an_outage and following and _is_repeat(one, following))
    ]


def worth_replaying(steps: list[Taken]) -> list[Taken]:
    """Only after each step's `compare`."""
    return [one for one in _without_failed_tries(steps) if not one.was_dead]


class FlowRecorder:
    def __init__(
        self, tabs: Tabs, downloads: Downloads, emulating: Emulating, mocks: Mocks, is_handed_off: Callable[[], bool]
    ) -> None:
        self.steps: list[Taken] = []
        self.left_out: Counter[str] = Counter()
        """What changed the page, and cannot be replayed."""
        self.teaching = False
        """The person's own steps are recorded too."""
        self._tabs, self._downloads, self._is_handed_off = tabs, downloads, is_handed_off
        self._emulating, self._mocks = emulating, mocks
        self._mocks_before: list[Mock] = []
        self._open: Taken | None = None
        self._page: Page | None = None
        self._known_downloads = self._kept_lines = 0
        self._tab_ids: list[str] = []

    def start(self) -> None:
        """A flow begins where the panel is."""
        self.steps, self.left_out, self._open = [], Counter(), None
        if emulation := self._emulating.in_force:
            self.steps.append(Taken("emulate", dict(emulation)))
        self.steps += [Taken("mock", mock.given) for mock in self._mocks.all]
        if (viewport := self._tabs.viewport) != DEFAULT_VIEWPORT or "device" in emulation:
            self.steps.append(Taken("resize", viewport._asdict()))
        if origin_of(url := self._tabs.current.url):
            self.add(Taken("navigate", {"url": url}))

    def not_saved(self) -> dict[str, int]:
        """What the flow that was just saved lacks. A click into a field needs no step."""
        dead = [one for one in self.steps if one.was_dead and not (one.judged and "focus" in one.judged.evidence)]
        dead = [one for one in dead if not (one.judged and one.judged.harmless)]
        tries = len(self.steps) - len(_without_failed_tries(self.steps))
        dropped = {"inputs with no effect": len(dead), "tries that the server failed": tries}
        return dict(self.left_out + Counter(dropped))

    def rejected_steps(self) -> list[int]:
        """The numbers of those in the flow just saved that were rejected, though nobody asked for that."""
        steps = enumerate(worth_replaying(self.steps), 1)
        return [number for number, one in steps if one.was_rejected and not one.facts.get("allow_errors")]

    def close_last(self, seen: Observation | None) -> None:
        """`seen` is the last look at the page before anything else was done to it."""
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

    def add(self, taken: Taken) -> None:
        if len(self.steps) >= MOST_STEPS:
            self.left_out["steps past the limit"] += 1
            return
        self._page = self._tabs.current
        taken.ended_at = self._page.url
        self.steps.append(taken)
        self._open = taken

    def on_begin(self, step: StepRecord) -> None:
        """Before anything that may change the page."""
        if step.action in _CHANGING_NOTHING:
            return
        self._mocks_before = [*self._mocks.all]
        self._tab_ids = [page.id for page in self._tabs.all]
        step.seen = step.seen or self._tabs.current.seen
        self.close_last(self._tabs.current.seen)

    def record(self, step: StepRecord) -> None:
        if isinstance(step.given, Step) and step.is_part:
            if step.judged:
                self._add_action(step, step.given, step.judged)
        elif step.actor == "person":
            if step.action == "input" and not step.is_part and not (self.teaching or self._is_handed_off()):
                self.left_out["spells of the person's input"] += 1
        elif step.action == "ask":
            self.close_last(self._tabs.current.seen)
            self.add(Taken("handoff", {"reason": step.remark}))
        elif (verdict_of(step.outcome) == "done" or step.judged) and step.given and step.actor == "agent":
            self._add_call(step, step.given.model_dump(exclude_unset=True))

    def _add_action(self, step: StepRecord, given: Step, outcome: Outcome) -> None:
        arguments = given.model_dump(include=given.step_fields() - TARGET - JUDGING - _NOT_REPLAYED - {"action"})
        made = Taken(step.action, arguments, step.place, step.goal, step.url, before=step.seen, millis=step.millis or 0)
        if outcome.verified or outcome.is_unexpected:
            made.expected = [given.expect] if given.expect and outcome.verified else []
            made.facts["allow_errors"] = given.allow_errors
            made.judge(outcome, step.requests)
            self.add(made)
        elif outcome.fields.get("submitted") is False and "value" in outcome.evidence:
            del arguments["submit"]  # The text is in its field, and later steps build on that.
            self.add(made)

    def _add_call(self, step: StepRecord, given: Json) -> None:
        arguments = {key: value for key, value in given.items() if key not in _NOT_REPLAYED}
        match step.action:
            case "browser_wait" if self._open and given.get("text") and given.get("state") != "hidden":
                self._open.waited_for.append(given["text"])
                self._open.millis += step.millis or 0
            case "browser_evaluate":
                self.left_out["scripts"] += 1
            case "browser_create" | "browser_duplicate" | "browser_screenshot" | "browser_navigate":
                source: Json = {key: given[key] for key in ("url", "html", "file_path") if key in given}
                if source or step.action == "browser_duplicate":
                    request = self._tabs.current.requests.document
                    facts = {"allow_errors": bool(request and (request.status or 0) >= 400)}
                    self.add(Taken("navigate", source or {"url": step.url}, facts=facts, millis=step.millis or 0))
            case "browser_tabs" if given.get("operation", "list") != "list":
                place = {"tab": self._tab_ids.index(tab) + 1} if (tab := given.get("tab_id")) in self._tab_ids else {}
                self.add(Taken("tabs", arguments | place))
            case "browser_downloads" if given.get("operation") == "save":
                self.close_last(self._tabs.current.seen)
                self.steps.append(Taken("save_download", {"to": given["to"]}))
            case "browser_mock" if given.get("operation") == "remove":
                # Its id is another in each panel.
                for mock in (one for one in self._mocks_before if one not in self._mocks.all):
                    naming: Json = {key: mock.given[key] for key in ("url_pattern", "har") if key in mock.given}
                    self.add(Taken("mock", {"operation": "remove", **naming}))
            case "browser_mock" if given.get("operation") != "list":
                self.add(Taken("mock", arguments))
            case "browser_storage" if given.get("operation") in ("set", "clear", "load"):
                self.add(Taken("storage", arguments))
            case "browser_dialog" | "browser_resize" | "browser_http_auth" | "browser_emulate":
                self.add(made := Taken(_ACTION_OF[step.action], arguments, before=step.seen, began_at=step.url))
                if step.judged:
                    made.judge(step.judged, step.requests)
