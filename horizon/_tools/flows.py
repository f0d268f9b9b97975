"""The tool that saves and replays flows."""

from __future__ import annotations

import asyncio
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, ValidationError, model_validator

from horizon._arguments import Address, Arguments, Counted, Items, Short, Shown, Unaudited, explain
from horizon._flows import file, patterns
from horizon._flows.model import TOOL_OF, Flow, FlowStep, call_of
from horizon._flows.model import Target as FlowTarget
from horizon._flows.recorder import Taken
from horizon._history.record import Target
from horizon._json import Json
from horizon._page.loading import before_reading
from horizon._page.snapshot import observe
from horizon._steps.action_reply import report_page
from horizon._steps.call import Call
from horizon._steps.looking import shows
from horizon._steps.proving import Diverged
from horizon._steps.replay import Replay, base_for
from horizon._tools.declaration import tool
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
        if stray := given - _TAKES.get(self.operation, given - {"text"}):
            raise ValueError(f"{self.operation} takes no {', '.join(sorted(stray))}")
        needed = {"expect": ["text"], "save": ["path"], "run": ["path"]}.get(self.operation, [])
        needed += ["panel_id"] * (self.operation != "run" or (self.from_step or 1) > 1)
        if missing := [name for name in needed if getattr(self, name) is None]:
            raise ValueError(f"{self.operation} needs {' and '.join(missing)}")
        return self

    @property
    def timeout_millis(self) -> int:
        """By this name the gate allows a call more than its usual time."""
        return FLOW_SECONDS * 1000 if self.operation == "run" else 0


def _check(step: FlowStep) -> None:
    from horizon._tools import TOOLS  # This module is one of them.

    if step.action == "expect":
        if step.arguments:
            raise file.StepFault(f"{min(step.arguments)}: unknown name; write expect.text")
        return
    if step.is_given and TOOL_OF[step.action] != "browser_act":
        raise file.StepFault(f"{step.action} takes no target")
    if not isinstance(step.arguments.get("tab", 1), int) or step.arguments.get("tab", 1) < 1:
        raise file.StepFault("tab: give its place, from 1")
    found = {"ref": step.is_given, "to_ref": isinstance(step.to, FlowTarget), "tab_id": "tab" in step.arguments}
    name, arguments = call_of(step, **{key: "e1" for key, is_given in found.items() if is_given})
    try:
        TOOLS[name].arguments.model_validate({"panel_id": "p1", **arguments})
    except ValidationError as error:
        words = explain(error, TOOLS[name].arguments)
        raise file.StepFault("give its target's role and name" if "one of ref" in words else words) from None


def load_flow(path: Path) -> Flow:
    """Blocks. Raises Refusal."""
    return file.load(path, _check)


async def _expect(call: Call, text: str) -> Json:
    await before_reading(call.page)
    now = await observe(call.page, call.reader.refs, call.redact)
    if not shows(call, patterns.escaped(text), now, now):
        raise Refusal("no_such_element", "The page does not show that text now, so no flow can expect it.")
    call.panel.flow.close_last(now)
    call.panel.flow.steps.append(Taken("expect", {}, waited_for=[text]))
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
    replay, page = Replay(call, flow, values, base_url), call.page
    call.record.target = Target("", path.stem)
    try:
        for number in range(first, len(flow.step) + 1):
            await replay.take(number)
            result["steps_run"] += 1
            call.panel.record("system", "flow_step", step=number, of=len(flow.step))
    except Diverged as stop:
        call.record.remark = f"Step {number}: {stop}"
        result |= {"state": "diverged", "step": number, "reason": stop.reason, **stop.fields}
        result |= {"hint": str(stop), "page": stop.page}
    result["healed"] = [one["step"] for one in replay.healed]
    if replay.unproven:
        result |= {"unproven": replay.unproven, "hint": result.get("hint", _UNPROVEN)}
    if replay.healed:
        result = with_page(
            result, {"healed": [{key: one[key] for key in ("step", "was", "now")} for one in replay.healed]}
        )
    if replay.healed and given.update:
        names = {
            (one["step"] - 1, one["side"]): patterns.templated(one["now"], values, as_pattern=True)
            for one in replay.healed
        }
        await asyncio.to_thread(file.rename, path, names)
        result["updated"] = True
    return result if call.panel.closed else await report_page(call, result, page, min(_DIFF_BYTES, call.reply_bytes))


@tool(
    queued=lambda given: given.operation != "run",
    needs="panel",
    destructive=True,
    open_world=True,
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
    more = {"required": flow.required, "left_out": recorder.not_saved(), "rejected_steps": recorder.rejected_steps()}
    return {"path": str(path), "steps": len(flow.step), **{key: value for key, value in more.items() if value}}
