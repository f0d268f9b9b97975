"""Replays a flow. Each step is a call of its own through the gate, and passes once its effect has recurred."""

from __future__ import annotations

import asyncio
import itertools
import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

from horizon._flows import placeholders
from horizon._flows.model import Flow, FlowStep
from horizon._flows.recorded_step import RecordedStep
from horizon._guard.urls import checked_url
from horizon._history.record import StepRecord
from horizon._json import Json, without
from horizon._page.observation import Observation
from horizon._page.reader import Reader
from horizon._page.rejection import SIGN_IN, work_among, writes_among
from horizon._page.search import in_viewport
from horizon._step_model import patterns
from horizon._step_model.target import RecordedTarget
from horizon._steps.call import Call
from horizon._steps.inner_calls import call_until_answered
from horizon._steps.observing import PACE_SECONDS, look
from horizon._steps.outputs import PastInput, read_output
from horizon._steps.replay_verifier import FlowRun, ReplayVerifier
from horizon._steps.replay_waits import Located, await_recorded
from horizon._wire.results import Refusal
from horizon.backends.tasks import wait_at_most

_SHORTEST_CALL_MILLIS = 2_000
_DOWNLOAD_SECONDS = 600
# Refusals that may end by themselves, so the step is tried again. These are the starts of their codes.
_PASSING = ("element_", "stale_reference", "no_such_element", "user_active", "page_unresponsive")


def base_for(flow: Flow, given: str | None) -> str:
    """The address that the flow's relative ones start at. If `given` has no path, the flow's own path is kept."""
    if not given:
        return flow.base_url
    url = checked_url(given)
    if (path := urlsplit(url).path) in ("", "/"):
        return urljoin(url, urlsplit(flow.base_url).path or "/")
    return urljoin(url, "./") if path.endswith("/") or "." in path.rpartition("/")[2] else f"{url}/"


class Replaying(NamedTuple):
    """What a tool may need to know of a flow's run. With the defaults, a step is only being checked."""

    timeout_millis: int = 0
    tab_ids: Sequence[str] = ()


ToolCall = Callable[[FlowStep, Replaying, Json], tuple[str, Json]]
"""The tool that replays a step, and its arguments. It is given the refs or the point of the step's targets."""


def _has_written(record: StepRecord) -> bool:
    """Whether the step sent something that the site may keep. A search or a sign-in is nothing of the kind."""
    outcome, work = record.judged, work_among(record.requests)
    if outcome is None or outcome.rejected:
        return False
    is_kept_in_page = outcome.submits and not work and record.action == "click"
    return is_kept_in_page or any(not SIGN_IN.search(urlsplit(one.url).path) for one in writes_among(work))


class Replay:
    def __init__(self, call: Call, flow: Flow, values: Mapping[str, str], base_url: str, call_of: ToolCall) -> None:
        self.healed: list[Json] = []
        """The targets that were found under a new name, in steps that then passed."""
        self.unproven: list[int] = []
        """The steps that passed, though what they expect cannot tell their success from a refusal."""
        self.outputs: dict[str, str] = {}
        self.saved: dict[str, str] = {}
        """Where `save_download` put each download, by its id."""
        self.last_write = 0
        """The number of the last step that passed, and sent something that the site may keep."""
        self._inputs: list[PastInput] = []
        """The last input into this document, and the earlier ones that were still at work then."""
        self._known_tabs = {call.page.id}
        """The tabs that the flow's steps led to. No input goes to any other, which has opened by itself."""
        self._call, self._flow, self._values, self._base_url, self._call_of = call, flow, values, base_url, call_of
        # A reader of its own leaves the agent's baseline alone, so the final diff covers the whole run.
        self._reader = Reader(call.panel.tabs.refs, itertools.count(1))
        self._healing: list[Json] = []
        self._may_heal = True

    async def _find(self, target: RecordedTarget, side: str, give_up: float) -> Located:
        found = await await_recorded(self._call, self._reader, target, give_up, may_heal=self._may_heal)
        if found.new_name is not None:
            self._healing.append({"side": side, "was": target.name, "now": found.new_name})
        return found

    async def _found_for(self, step: FlowStep, give_up: float) -> Json:
        """The call's arguments that are known only now: its targets' refs or point, and its absolute address."""
        found: Json = {}
        if step.has_target:
            element, found["ref"], _ = await self._find(step, "", give_up)
            if step.at:
                box = await in_viewport(element.frame, await element.script.present())
                found = {"x": box.x + step.at[0], "y": box.y + step.at[1]}
        if isinstance(step.to, RecordedTarget):
            found["to_ref"] = (await self._find(step.to, "to", give_up)).ref
        if (url := step.arguments.get("url", "")).startswith((".", "/")):
            found["url"] = urljoin(self._base_url, url)
        return found

    async def _act(self, step: FlowStep, millis: int) -> tuple[Observation | None, StepRecord]:
        """The page before the step, and the record of its call. It tries again only while no input has been sent."""
        call, give_up = self._call, time.monotonic() + millis / 1000
        while True:
            self._healing = []
            found = await self._found_for(step, give_up)
            replaying = Replaying(max(millis, _SHORTEST_CALL_MILLIS), [page.id for page in call.panel.tabs.all])
            tool, arguments = self._call_of(step, replaying, found)
            before = call.page.seen if call.page.dialog else await look(call)
            if call.page.id in self._known_tabs:
                self._reader.tab_id = call.page.id
            reply, inner = await call_until_answered(call, tool, arguments, self._reader)
            record = inner.record
            if record.outcome in ("pending", "declined"):
                raise Refusal(f"handoff_{record.outcome}", "The person did not do it.")
            if "error" not in record.result:
                return before, record
            if inner.input_sent or not record.outcome.startswith(_PASSING) or time.monotonic() > give_up:
                facts = without(reply.get("page", {}), "diff", "snapshot")
                raise Refusal(record.outcome, record.remark, facts)
            await asyncio.sleep(PACE_SECONDS)

    async def _require_downloaded(self, name: str, known: int) -> None:
        """A run's panel may be closed as soon as it has passed."""
        entries = self._call.panel.downloads.since(known)
        for entry in [one for one in entries if patterns.matches(name, one.source.suggested_name)][-1:]:
            await wait_at_most(entry.ended.wait(), _DOWNLOAD_SECONDS)
            if entry.state != "completed":
                facts = {"expected": "a whole download", "actual": [entry.problem or entry.state]}
                raise Refusal("effect_missing", "The step was taken, but its download did not complete.", facts)

    def _note_input(self, record: StepRecord, before: Observation | None) -> None:
        page = self._call.page
        self._inputs = [
            one for one in self._inputs if one.before.document == page.top.document and one.is_at_work(page)
        ]
        if before and before.document == page.top.document:
            self._inputs.append(PastInput.of(record, before))

    async def take(self, number: int) -> None:
        """Replays the step with this number, counted from 1. Raises Refusal if it diverges."""
        call, flow = self._call, self._flow
        step = flow.step[number - 1].filled(self._values, flow.parameters)
        millis = step.timeout_millis or flow.timeout_millis
        if step.action == "output":
            self.outputs[step.name] = await read_output(call, step, self._inputs, time.monotonic() + millis / 1000)
            return
        # "The Mill" is another customer than "Mill".
        self._may_heal = not placeholders.PARAMETER.fullmatch(flow.step[number - 1].name)
        run = FlowRun(
            self._base_url,
            [self._values[name] for name, default in flow.parameters.items() if self._values[name] != default],
            zero_is_doubtful=flow.version == 1,
            is_checked_next=any(one.action == "expect" for one in flow.step[number : number + 1]),
            # A step that only expects starts no download, so it looks at those of the earlier steps.
            downloads=0 if step.action == "expect" else call.panel.downloads.count,
        )
        if step.action == "expect":
            before, record = None, call.panel.begin("system", step.action)
        else:
            before, record = await self._act(step, millis)
        self._note_input(record, before)
        verifier = ReplayVerifier(call, step, record.steps[-1] if record.steps else record, before, run)
        if "observation_id" in record.result:
            verifier.seen = call.page.seen
        await verifier.require(time.monotonic() + millis / 1000)
        if step.action == "expect" and (texts := [*step.expect.text, *step.expect.shows]):
            call.panel.flow.note_replayed(RecordedStep("expect", {}, expected=texts))
        if any(map(_has_written, (record, *record.steps))):
            self.last_write = number
        if step.expect.download is not None:
            await self._require_downloaded(step.expect.download, run.downloads)
        if step.action == "save_download":
            self.saved[record.result["download_id"]] = record.result["path"]
        self._known_tabs.add(self._reader.tab_id)
        if step.expect.popup:
            self._known_tabs.add(call.page.id)
        if not verifier.is_proven:
            self.unproven.append(number)
        self.healed += [{"step": number, **one} for one in self._healing]
        self._healing = []
