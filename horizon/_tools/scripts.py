"""The tool that runs an agent's Python script."""

from __future__ import annotations

import asyncio
import contextlib
from collections import Counter
from typing import Literal, Self

from pydantic import Field, model_validator

from horizon._arguments import Arguments, Counted, Items, Short, Shown, Unaudited, reject_stray
from horizon._browsing.profiles import PROFILE_NAME
from horizon._core.runs import Run
from horizon._flows.file import parsed
from horizon._guard.project_files import text_of
from horizon._history.captions import quoted
from horizon._history.record import StepRecord, TargetLabel
from horizon._json import Json, if_set, only, without
from horizon._page.first_look import FIRST_LOOK_BYTES
from horizon._page.lines import quote
from horizon._page.load_waits import before_reading
from horizon._page.paging import room_beside
from horizon._page.reader import DEFAULT_BYTES
from horizon._scripts import runner
from horizon._step_model.target import Unlisted
from horizon._steps import long_runs
from horizon._steps.action_reply import report_downloads, report_page
from horizon._steps.call import Call
from horizon._tools.declaration import MaxBytes, Timeout, Tool
from horizon._wire.results import invalid, well_formed, with_page
from horizon.backends.tasks import in_time
from horizon.capture.truncation import cut

LONGEST_SCRIPT = 200_000
_LEAST_DIFF_BYTES = 500
_FORGOT = "The variables are as they were before this script."


class Script(Arguments):
    panel_id: Unaudited[str | None] = Field(None, max_length=64, description="omit to have goto open one")
    code: Counted[str | None] = Field(None, max_length=LONGEST_SCRIPT)
    path: Shown[Short | None] = None
    parameters: Counted[Items[str] | None] = Field(None, description="name=value")
    backend: Shown[Literal["chromium", "firefox", "safari"] | None] = None
    profile: Shown[str | None] = Field(None, pattern=PROFILE_NAME)
    resume_request_id: Counted[Short | None] = None
    cancel: Shown[bool] = False
    timeout_millis: Shown[Timeout] = 40_000
    max_bytes: Unlisted[Shown[MaxBytes]] = DEFAULT_BYTES

    @classmethod
    def kept_when_empty(cls, given: Json) -> set[str]:
        """An empty script looks at the page."""
        return set() if given.get("path") or given.get("resume_request_id") else {"code"}

    @model_validator(mode="after")
    def _new_or_resumed(self) -> Self:
        self.require_one("code", "path", "resume_request_id")
        if self.cancel and not self.resume_request_id:
            raise ValueError("cancel needs resume_request_id")
        if self.panel_id:
            reject_stray("a script on an open panel", self.given("backend", "profile"))
        return self


def _callable_tools() -> dict[str, bool]:
    """Each with whether it takes a panel."""
    from horizon._tools import TOOLS  # This module is one of them.

    return {
        name: "panel_id" in tool.arguments.model_fields for name, tool in TOOLS.items() if tool.arguments is not Script
    }


async def _start(call: Call, given: Script) -> Run:
    code, title, parameters = given.code or "", "", parsed(given.parameters or ())
    if given.path:
        path = call.project_files.existing(given.path)
        code, title = await asyncio.to_thread(text_of, path), path.stem[:100]
    if len(code) > LONGEST_SCRIPT:
        raise invalid(f"A script has at most {LONGEST_SCRIPT} characters. Keep its data in a file, for load.")
    long_runs.require_no_run(call)
    run = Run(call.agent, call.workspace.key, "script", title)
    opening = if_set(backend=given.backend, profile=given.profile)
    runner.start(call, run, well_formed(code), parameters, _callable_tools(), opening)
    return run


def _state(call: Call, run: Run) -> Json:
    state = "running" if run.is_running else "stopped" if run.failure else "done"
    result: Json = {**if_set(panel_id=run.panel_id), "state": state, "steps_verified": run.steps_verified}
    if run.is_running:
        result |= {"request_id": run.request_id, **if_set(line=run.line), "hint": long_runs.GOES_ON}
        if run.waits_for:
            return with_page(
                result
                | {"reason": run.waits_for.code, "no_window": True, "hint": f"{run.waits_for} {long_runs.GOES_ON}"},
                run.waits_for.page,
            )
        control, approvals = (call.panel.control, call.panel.approvals) if call.found_panel else (None, None)
        if approvals and approvals.pending:
            return with_page(
                result | {"reason": "approval_required"}, {"needs_approval": approvals.pending.request.target}
            )
        return result | if_set(reason=control and control.handoff and "handoff_pending")
    if (failure := run.failure) is None:
        return result | if_set(
            steps_failed=run.steps_failed, hint=_FORGOT * (run.forgot_variables and bool(run.panel_id))
        )
    hint = f"{failure} {_FORGOT}" if run.forgot_variables and run.panel_id else str(failure)
    result |= {**if_set(line=run.line), "reason": failure.code, **failure.fields, "hint": hint}
    return with_page(result | (if_set(steps_failed=run.steps_failed) if run.steps_failed > 1 else {}), failure.page)


def _with_output(call: Call, run: Run, result: Json, room: int) -> Json:
    """What does not fit stays for a call that resumes."""
    output = call.redact(run.output)
    if not output:
        return result
    fitting = output.encode(errors="replace")[: max(room, 0)].decode(errors="ignore")
    part = output if len(fitting) == len(output) else cut(output, fitting.rfind("\n") + 1 or len(fitting))
    run.output = output[len(part) :]
    more = {"truncated": True, "request_id": run.request_id} if run.output else {}
    return with_page(result | more, {"output": part})


def _with_namesakes(call: Call, result: Json) -> Json:
    """Tells `render` which of the lines need their refs."""
    page, seen = result.get("page", {}), call.page.seen
    text = "".join(only(page, "output", "diff", "snapshot").values())
    if not (seen and "[ref=" in text):
        return result
    counts = Counter(quote(line.words).casefold() for line in seen.lines if line.ref)
    shown = text.casefold()
    return with_page(
        result, {"namesakes": [name[1:-1] for name, count in counts.items() if count > 1 and name in shown]}
    )


def _caption(record: StepRecord) -> tuple[str, str]:
    return "script", quoted(record.subject.name) if record.subject else "a script"


@Tool(
    changes=lambda given: not given.resume_request_id,
    queued=False,
    needs="panel",
    destructive=True,
    open_world=True,
    caption=_caption,
    returns="`panel_id`, `steps_verified`, `steps_failed`; `state`: `done`, `stopped` (with `line` and `reason`) or "
    "`running` (with `request_id`); `page.output`, and the diff if it printed nothing or stopped. "
    "See [Scripts](scripts.md).",
)
async def browser_script(call: Call, given: Script) -> Json:
    """Do a whole job in one call, in sandboxed Python. Print nothing to see the page that it ends on. Steps: goto(url),
    click(t), fill(t,value), select(t,option) for any drop-down, check(t,checked), hover(t), press(key), wait(text),
    dialog(accept), back(), act(**step). t is a name or a ref; add row= (a whole cell), within=, nth=, expect=. A step
    that fails raises. Text: find(text), read(within), snapshot(within), changes(). Also table(), load(path),
    save(path,data), flow(path), call(tool). Variables last."""
    if given.resume_request_id:
        run = call.app.runs.find(call.workspace.key, call.agent, "script", given.resume_request_id)
    else:
        run = await _start(call, given)
    await long_runs.wait_for(call, run, given.timeout_millis, cancels=given.cancel)

    call.found_panel = call.workspace.panels.get(run.panel_id or "")
    call.record.subject = TargetLabel("", run.title) if run.title else None
    call.record.remark = f"Line {run.line}: {run.failure}" if run.failure and run.line else str(run.failure or "")
    result, room = _state(call, run), min(given.max_bytes, call.policy.max_observation_bytes)
    if call.found_panel:
        known, run.downloads_told = run.downloads_told, call.panel.downloads.count
        result = await report_downloads(call, result, known) if known < run.downloads_told else result
        result = call.with_current_tab(with_page(result, call.page.dialog_facts()))
    if not run.is_running:
        result = with_page(result, if_set(matched_rows=[*run.matched_rows])) | if_set(table_hint=run.table_hint)
    if run.output and not run.is_running:
        result = with_page(result, if_set(not_found=[*run.not_found]))
    wants_diff = call.found_panel and not run.is_running and (run.failure or not run.printed)
    diff_bytes = min(FIRST_LOOK_BYTES, room // 2 if run.output else room) if wants_diff else 0
    origin = {"origin": call.page.origin} if call.found_panel else {}
    if diff_bytes >= _LEAST_DIFF_BYTES:
        with contextlib.suppress(TimeoutError):
            await in_time(before_reading(call.page), call.deadline.for_wait(given.timeout_millis))
        # A script that did nothing is a look, and the one before it may have shown nothing of the page.
        if not (run.steps_verified or run.steps_failed or run.failure) and call.reader.has_gaps(call.page):
            call.reader.forget_baselines()
        result = without(await report_page(call, result, call.page, diff_bytes, terse=True), "observation_id")
    result = _with_output(call, run, result, room_beside(with_page(result, origin), room))
    return _with_namesakes(call, result) if call.found_panel else result
