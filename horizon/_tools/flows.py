"""The tool that saves and replays flows."""

from __future__ import annotations

import asyncio
import functools
import re
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from horizon._arguments import (
    Address,
    Arguments,
    Counted,
    Items,
    Locating,
    Short,
    Shown,
    Unaudited,
    explain,
    reject_stray,
)
from horizon._browsing.profiles import PROFILE_NAME
from horizon._core.runs import Run
from horizon._flows import file
from horizon._flows.model import NEW_NAME, Expectation, Flow, FlowStep
from horizon._flows.recorded_step import RecordedStep
from horizon._history.captions import quoted
from horizon._history.record import TargetLabel
from horizon._json import Json, if_set, only
from horizon._page.load_waits import before_reading
from horizon._page.locating.locator import locate
from horizon._page.snapshot import observe
from horizon._step_model import patterns
from horizon._step_model.actions import ACTIONS
from horizon._step_model.target import RecordedTarget, Target, Unlisted
from horizon._steps import long_runs
from horizon._steps.action_reply import report_page
from horizon._steps.call import Call
from horizon._steps.flow_runs import FlowPlan, replay_flow, result_of
from horizon._steps.outputs import record_output
from horizon._steps.replay import Replaying, base_for
from horizon._steps.verifier import Verifier
from horizon._tools.declaration import Timeout, Tool
from horizon._wire.protocol import FLOW_SECONDS
from horizon._wire.results import Refusal, invalid
from horizon.capture.truncation import shortened

_RUNS = {"timeout_millis", "resume_request_id", "cancel"}
_TAKES = {
    "start": set(),
    "expect": {"text"},
    "output": {"name", "ref", "selector"},
    "save": {"path", "parameters"},
    "run": {"path", "parameters", "base_url", "from_step", "update", "profile", "backend", *_RUNS},
}
_NEEDS = {"expect": ["text"], "output": ["name"], "save": ["path"], "run": ["path"]}
_DIFF_BYTES = 8_000
_SHOWN_OUTPUT = 200


class FlowArguments(Arguments):
    panel_id: Unaudited[str | None] = Field(None, max_length=64, description="run: omit for a clean panel")
    operation: Shown[Literal["start", "expect", "output", "save", "run"]]
    path: Shown[Short | None] = None
    text: Counted[Short | None] = Field(None, description="expect")
    name: Shown[str | None] = Field(None, pattern=NEW_NAME, description="output")
    ref: Shown[Short | None] = None
    selector: Locating[Short | None] = None
    parameters: Counted[Items[str] | None] = Field(None, description="name=value")
    profile: Shown[str | None] = Field(None, pattern=PROFILE_NAME)
    backend: Unlisted[Shown[Literal["chromium", "firefox"] | None]] = None
    base_url: Address[Short | None] = None
    from_step: Shown[int | None] = Field(None, ge=1)
    update: Shown[bool] = Field(False, description="write healed names back")
    timeout_millis: Shown[Timeout | None] = None
    resume_request_id: Counted[Short | None] = None
    cancel: Unlisted[Shown[bool]] = False

    @model_validator(mode="before")
    @classmethod
    def _resuming_is_running(cls, given: Any) -> Any:
        resumes = isinstance(given, dict) and given.get("resume_request_id")
        return {**given, "operation": given.get("operation") or "run"} if resumes else given

    @model_validator(mode="after")
    def _fits_its_operation(self) -> Self:
        given = {name for name in self.model_fields_set - {"panel_id", "operation"} if getattr(self, name)}
        reject_stray(self.operation, given - _TAKES[self.operation])
        if self.resume_request_id:
            return self
        if self.cancel:
            raise ValueError("cancel needs resume_request_id")
        if self.panel_id:
            reject_stray("a run on an open panel", self.given("backend", "profile"))
        if self.operation == "output":
            self.require_one("ref", "selector")
        needed = _NEEDS.get(self.operation, []) + ["panel_id"] * (self.operation != "run" or (self.from_step or 1) > 1)
        if missing := [name for name in needed if getattr(self, name) is None]:
            raise ValueError(f"{self.operation} needs {' and '.join(missing)}")
        return self

    @property
    def wait_millis(self) -> int:
        if self.operation != "run":
            return 0
        # A run ends by its own limit, and the call then says at which step.
        return (FLOW_SECONDS + 10) * 1000 if self.timeout_millis is None else self.timeout_millis


@functools.cache
def _tools_by_action() -> dict[str, Tool]:
    from horizon._tools import TOOLS  # This module is one of them.

    taker = next(tool for tool in TOOLS.values() if tool.takes_steps)
    return dict.fromkeys(ACTIONS, taker) | {tool.flow_action: tool for tool in TOOLS.values() if tool.flow_action}


def _call_of(step: FlowStep, replaying: Replaying, found: Json) -> tuple[str, Json]:
    tool = _tools_by_action()[step.action]
    action = {"action": step.action} if tool.takes_steps else {}
    return tool.name, tool.replayed(replaying, {**action, **step.arguments, **found})


def _check(step: FlowStep) -> None:
    if step.action == "expect":
        if stray := step.model_extra:
            raise file.StepFault(f"{min(stray)}: unknown name; write expect.text")
        return
    if step.action == "output":
        if stray := step.model_extra:
            raise file.StepFault(f"{min(stray)}: unknown name; an output has name and css")
        if not (re.fullmatch(NEW_NAME, step.name) and step.css):
            raise file.StepFault("an output needs css, and a name of letters, digits and _")
        return
    if (tool := _tools_by_action().get(step.action)) is None:
        raise file.StepFault(f"action is one of {', '.join(_tools_by_action())}, expect, output")
    if (step.has_target or step.role or step.test_id) and not tool.takes_steps:
        raise file.StepFault(f"{step.action} takes no target")
    targets = {"ref": step.has_target, "to_ref": isinstance(step.to, RecordedTarget)}
    try:
        _, arguments = _call_of(step, Replaying(), {key: "e1" for key, is_given in targets.items() if is_given})
        tool.arguments.model_validate({"panel_id": "p1", **arguments, **if_set(checked=bool(step.tick))})
    except ValidationError as error:
        words = explain(error, tool.arguments)
        raise file.StepFault("give its target's role and name" if "one of ref" in words else words) from None
    except ValueError as error:
        raise file.StepFault(str(error)) from None


def load_flow(path: Path) -> Flow:
    """Blocks. Raises Refusal."""
    return file.load(path, _check)


async def _expect(call: Call, text: str) -> Json:
    await before_reading(call.page)
    now = await observe(call.page, call.reader.refs, call.redact)
    if not Verifier(call, Expectation(text=[patterns.escaped(text)]), now).judge_page(now):
        raise Refusal("no_such_element", "The page does not show that text now, so no flow can expect it.")
    call.panel.flow.expect(RecordedStep("expect", {}, waited_for=[text]), now, call.record.began)
    return {"steps": len(call.panel.flow.steps)}


async def _output(call: Call, name: str, target: Target) -> Json:
    await before_reading(call.page)
    element = await locate(call.page, call.reader, call.redact, target)
    text = await record_output(call, name, element, target.selector)
    return {"steps": len(call.panel.flow.steps), "page": {"outputs": {name: shortened(text, _SHOWN_OUTPUT)}}}


async def _planned(call: Call, given: FlowArguments) -> FlowPlan:
    path = call.files.file(given.path or "")
    flow = await asyncio.to_thread(load_flow, path)
    values, base_url = file.values_for(flow, file.parsed(given.parameters or ())), base_for(flow, given.base_url)
    if (first := given.from_step or 1) > len(flow.step) + 1:
        raise invalid(f"The flow has only {len(flow.step)} steps.")
    for name in flow.required:
        call.workspace.redactors.typed_by_person.note(f"{path} {name}", values[name])
    return FlowPlan(path, flow, values, base_url, first, given.update, _call_of)


async def _start(call: Call, given: FlowArguments) -> Run:
    plan = await _planned(call, given)
    run = Run(call.agent, call.workspace.key, "flow", plan.path.stem[:100])
    if call.found_panel is None:
        call.found_panel = await call.app.open_panel(
            call.workspace, owner=call.agent, label=run.title, backend=given.backend, profile=given.profile
        )
        run.result["panel_id"] = call.panel.id
    call.panel.control.require_free(call.agent)
    if call.own_reader:  # It is a part of a script's run.
        await replay_flow(call, run, plan)
        run.panel_id = call.panel.id
        return run
    long_runs.require_no_run(call)
    call.app.row_runs.require_not_stopped(call.panel)
    long_runs.start(call, run, lambda own: replay_flow(own, run, plan))
    return run


async def _run(call: Call, given: FlowArguments) -> Json:
    if given.resume_request_id:
        run = call.app.runs.find(call.workspace.key, call.agent, "flow", given.resume_request_id)
    else:
        run = await _start(call, given)
    call.record.subject = TargetLabel("", run.title)
    if run.task:
        await long_runs.wait_for(call, run, given.wait_millis, cancels=given.cancel)
    call.found_panel = call.found_panel or call.workspace.panels.get(run.panel_id or "")
    if run.task and run.is_running:
        going = {"state": "running", "request_id": run.request_id, "step": run.line, "steps_run": run.steps_verified}
        return {"panel_id": run.panel_id, **going, "hint": long_runs.GOES_ON}
    result = result_of(run)
    call.record.remark = f"Step {run.line}: {run.failure}" if run.failure else ""
    if call.found_panel is None or call.panel.closed:
        return result
    seen = await report_page(call, call.with_current_tab(result), call.page, min(_DIFF_BYTES, call.reply_bytes))
    return seen | only(result, "hint")


@Tool(
    queued=lambda given: given.operation != "run",
    needs="panel",
    lasts_millis=lambda given: given.wait_millis,
    destructive=True,
    open_world=True,
    caption=lambda record: (
        operation if (operation := record.details.get("operation")) in ("run", "save") else "use",
        quoted(record.subject.name) if record.subject else "a flow",
    ),
    returns="`save`: `path`, `steps`, the `required` parameters, what was `left_out`, and `rejected_steps`. `run`: "
    "`state` (`passed`, `diverged`, or `running` with a `request_id`), `steps_run`, `page.outputs`, `downloads`, "
    "`healed` (the numbers of steps; their names in `page.healed`), `unproven`, `in_doubt` and the diff. Diverged: "
    "`step`, `reason`, `rejected`, `submitted`, and `page.expected` with `page.actual` or `page.candidates`. "
    "See [Flows](flows.md).",
)
async def browser_flow(call: Call, given: FlowArguments) -> Json:
    """Save a panel's verified steps as TOML, or run that. start forgets the steps so far."""
    if given.text:
        return await _expect(call, given.text)
    if given.name:
        return await _output(call, given.name, Target(ref=given.ref, selector=given.selector))
    if given.operation == "run":
        return await _run(call, given)
    if given.path is None:
        call.panel.control.require_ownable(call.agent)
        call.panel.flow.start()
        return {"steps": len(call.panel.flow.steps)}
    path = call.files.path(given.path)
    flow = await call.panel.save_flow(path, file.parsed(given.parameters or ()), call.agent.project)
    recorder = call.panel.flow
    more = if_set(required=flow.required, left_out=recorder.not_saved(), rejected_steps=recorder.rejected_steps())
    return {"path": str(path), "steps": len(flow.step), **more}
