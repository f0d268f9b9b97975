"""The tool that saves and replays flows."""

from __future__ import annotations

import asyncio
import functools
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, ValidationError, model_validator

from horizon._arguments import Address, Arguments, Counted, Items, Short, Shown, Unaudited, explain, reject_stray
from horizon._flows import file, placeholders
from horizon._flows.model import Expectation, Flow, FlowStep
from horizon._flows.recorded_step import RecordedStep
from horizon._history.captions import quoted
from horizon._history.record import TargetLabel
from horizon._json import Json, if_set, without
from horizon._page.load_waits import before_reading
from horizon._page.snapshot import observe
from horizon._step_model import patterns
from horizon._step_model.actions import ACTIONS
from horizon._step_model.target import RecordedTarget
from horizon._steps.action_reply import report_page
from horizon._steps.call import Call
from horizon._steps.replay import Replay, Replaying, base_for
from horizon._steps.verifier import Verifier
from horizon._tools.declaration import Tool
from horizon._wire.protocol import FLOW_SECONDS
from horizon._wire.results import Refusal, invalid, with_page

_TAKES = {"start": set(), "expect": {"text"}, "save": {"path", "parameters"}}
_DIFF_BYTES = 8_000
_UNPROVEN = "The unproven steps had an effect, but expect nothing that a refusal would lack. Give each an expect.text."


class FlowArguments(Arguments):
    panel_id: Unaudited[str | None] = Field(None, max_length=64, description="run: omit for a clean panel")
    operation: Shown[Literal["start", "expect", "save", "run"]]
    path: Shown[Short | None] = None
    text: Counted[Short | None] = Field(None, description="expect")
    parameters: Counted[Items[str] | None] = Field(None, description="name=value")
    base_url: Address[Short | None] = None
    from_step: Shown[int | None] = Field(None, ge=1)
    update: Shown[bool] = Field(False, description="write healed names back")

    @model_validator(mode="after")
    def _fits_its_operation(self) -> Self:
        given = {name for name in self.model_fields_set - {"panel_id", "operation"} if getattr(self, name)}
        reject_stray(self.operation, given - _TAKES.get(self.operation, given - {"text"}))
        needed = {"expect": ["text"], "save": ["path"], "run": ["path"]}.get(self.operation, [])
        needed += ["panel_id"] * (self.operation != "run" or (self.from_step or 1) > 1)
        if missing := [name for name in needed if getattr(self, name) is None]:
            raise ValueError(f"{self.operation} needs {' and '.join(missing)}")
        return self

    @property
    def timeout_millis(self) -> int:
        """By this name the gate allows a call more than its usual time."""
        return FLOW_SECONDS * 1000 if self.operation == "run" else 0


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
    if (tool := _tools_by_action().get(step.action)) is None:
        raise file.StepFault(f"action is one of {', '.join(_tools_by_action())}, expect")
    if (step.has_target or step.role or step.test_id) and not tool.takes_steps:
        raise file.StepFault(f"{step.action} takes no target")
    targets = {"ref": step.has_target, "to_ref": isinstance(step.to, RecordedTarget)}
    try:
        _, arguments = _call_of(step, Replaying(), {key: "e1" for key, is_given in targets.items() if is_given})
        tool.arguments.model_validate({"panel_id": "p1", **arguments})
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
    call.panel.flow.close_last(now)
    call.panel.flow.steps.append(RecordedStep("expect", {}, waited_for=[text]))
    return {"steps": len(call.panel.flow.steps)}


async def _run(call: Call, given: FlowArguments, path: Path) -> Json:
    flow = await asyncio.to_thread(load_flow, path)
    values, base_url = file.values_for(flow, file.parsed(given.parameters or ())), base_for(flow, given.base_url)
    if (first := given.from_step or 1) > len(flow.step) + 1:
        raise invalid(f"The flow has only {len(flow.step)} steps.")
    for name in flow.required:
        call.workspace.redactors.typed_by_person.note(f"{path} {name}", values[name])
    result: Json = {"state": "passed", "steps_run": 0}
    if call.found_panel is None:
        call.found_panel = await call.app.open_panel(call.workspace, owner=call.agent, label=path.stem[:100])
        result["panel_id"] = call.panel.id
    call.panel.control.require_free(call.agent)
    replay, page = Replay(call, flow, values, base_url, _call_of), call.page
    call.record.subject = TargetLabel("", path.stem)
    try:
        for number in range(first, len(flow.step) + 1):
            await replay.take(number)
            result["steps_run"] += 1
            call.panel.record("system", "flow_step", step=number, of=len(flow.step))
    except Refusal as stop:
        call.record.remark = f"Step {number}: {stop}"
        reason = "panel_not_found" if call.panel.closed else stop.code
        result |= {"state": "diverged", "step": number, "reason": reason, **stop.fields}
        result |= {"hint": str(stop), "page": stop.page}
    result["healed"] = [one["step"] for one in replay.healed]
    if replay.unproven:
        result |= {"unproven": replay.unproven, "hint": result.get("hint", _UNPROVEN)}
    if replay.healed:
        result = with_page(result, {"healed": [without(one, "side") for one in replay.healed]})
    if replay.healed and given.update:
        names = {
            (one["step"] - 1, one["side"]): placeholders.templated(one["now"], values, as_pattern=True)
            for one in replay.healed
        }
        await asyncio.to_thread(file.rename, path, names)
        result["updated"] = True
    return result if call.panel.closed else await report_page(call, result, page, min(_DIFF_BYTES, call.reply_bytes))


@Tool(
    queued=lambda given: given.operation != "run",
    needs="panel",
    destructive=True,
    open_world=True,
    caption=lambda record: (
        "run" if record.details.get("operation") == "run" else "use",
        quoted(record.subject.name) if record.subject else "a flow",
    ),
    returns="`save`: `path`, `steps`, the `required` parameters, what was `left_out`, and `rejected_steps`. `run`: "
    "`state` (`passed` or `diverged`), `steps_run`, `healed` (the numbers of steps; their names in `page.healed`), "
    "`unproven` and the diff. Diverged: "
    "`step`, `reason`, `rejected`, and `page.expected` with `page.actual` or `page.candidates`. See [Flows](flows.md).",
)
async def browser_flow(call: Call, given: FlowArguments) -> Json:
    """Save a panel's verified steps as a TOML file, or run one with no model. start forgets the steps so far."""
    if given.text:
        return await _expect(call, given.text)
    if given.path is None:
        call.panel.control.require_ownable(call.agent)
        call.panel.flow.start()
        return {"steps": len(call.panel.flow.steps)}
    if given.operation == "run":
        return await _run(call, given, call.files.file(given.path))
    path = call.files.path(given.path)
    flow = await call.panel.save_flow(path, file.parsed(given.parameters or ()), call.agent.project)
    recorder = call.panel.flow
    more = if_set(required=flow.required, left_out=recorder.not_saved(), rejected_steps=recorder.rejected_steps())
    return {"path": str(path), "steps": len(flow.step), **more}
