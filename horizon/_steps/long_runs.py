"""Starts a script's or a flow's run, which goes on after its call has answered, and lets a call wait for it."""

from __future__ import annotations

import asyncio
import dataclasses
import logging
from collections.abc import Awaitable, Callable

from horizon._core.runs import Run
from horizon._history.causes import notes_of
from horizon._history.record import StepRecord, TargetLabel
from horizon._steps.call import Call
from horizon._steps.deadline import Deadline
from horizon._wire.protocol import FLOW_SECONDS
from horizon._wire.results import Refusal
from horizon.backends.tasks import wait_at_most

log = logging.getLogger(__name__)

GOES_ON = "It is still at work. Wait with resume_request_id, or add cancel."
_ABANDONED_SECONDS = 600
_STOPPING_SECONDS = 10


def require_no_run(call: Call) -> None:
    if call.found_panel and (other := call.panel.run):
        message = f"A {other.kind} is still at work on this panel. Wait for it with resume_request_id, or add cancel."
        raise Refusal("script_running", message, request_id=other.request_id)


def _finish_record(call: Call, run: Run, record: StepRecord) -> None:
    outcome, record.panel_id = "done", run.panel_id
    if failure := run.failure:
        place = f"{'Line' if run.kind == 'script' else 'Step'} {run.line}: " if run.line else ""
        outcome, record.remark, record.notes = failure.code, f"{place}{failure}", notes_of(failure.page)
    elif run.kind == "flow":
        outcome = "in_doubt" if run.result.get("in_doubt") else "passed"
        if unproven := run.result.get("unproven"):
            record.remark = f"It has no proof that step {', '.join(map(str, unproven))} worked."
    call.app.history.finish(record, outcome)
    if call.found_panel and call.panel.closed:  # It hears no more records, and a script may close it as its last step.
        call.panel.recording.steps.record(record)


def start(call: Call, run: Run, work: Callable[[Call], Awaitable[None]]) -> None:
    """`work` gets a call of its own, with a run's deadline. Raises Refusal."""
    own = dataclasses.replace(call, deadline=Deadline(FLOW_SECONDS))
    record = StepRecord(run.workspace_key, None, "agent", run.agent.name, f"{run.kind}_run", {"id": run.request_id})
    record.subject, record.is_part = TargetLabel("", run.title), True

    async def running() -> None:
        try:
            async with asyncio.timeout(FLOW_SECONDS):
                await work(own)
        except Refusal as refusal:
            run.failure = refusal
        except TimeoutError:
            run.failure = Refusal("limit_reached", f"A {run.kind} may run for {FLOW_SECONDS // 3600} hours.")
        except Exception as error:
            log.exception("A %s's run failed", run.kind)
            run.failure = Refusal(
                "internal_error", f"Horizon failed ({type(error).__name__}). See {call.app.home.log}."
            )

    def end(task: asyncio.Task[None]) -> None:
        if task.cancelled():
            run.failure = run.failure or Refusal("cancelled", "The run was cancelled.")
        if (panel := own.found_panel) and panel.run is run:
            panel.run = None
            # Nothing could use the person's consent any more.
            if run.failure and (run.kind == "script" or task.cancelled()):
                panel.approvals.withdraw()
        _finish_record(own, run, record)
        call.app.runs.end(run)
        call.app.changed()

    call.app.runs.add(run)
    run.task = call.app.tasks.spawn(running(), f"run a {run.kind}")
    run.task.add_done_callback(end)
    if panel := call.found_panel:
        run.panel_id, panel.run = panel.id, run
    run.record, call.record.awaits, record.panel_id = record, record, run.panel_id
    call.app.history.progress(record)


async def wait_for(call: Call, run: Run, millis: int, *, cancels: bool) -> None:
    """Until it ends or has news, or the time is up. A call that is cancelled meanwhile stops it."""
    call.record.awaits = run.record
    if cancels:
        place = "line" if run.kind == "script" else "step"
        run.stop(Refusal("cancelled", f"You cancelled it. The step at `{place}` may have been sent."))
    if run.abandoning:
        run.abandoning.cancel()
    seconds = _STOPPING_SECONDS if cancels else call.deadline.for_wait(call.patience_millis(millis))
    try:
        await wait_at_most(run.news.wait(), seconds)
    except asyncio.CancelledError:
        run.stop(Refusal("cancelled", f"The call that waited for the {run.kind} was cancelled."))
        raise
    if run.is_running:
        run.news.clear()
        abandoned = Refusal("cancelled", f"No call waited for the {run.kind} for {_ABANDONED_SECONDS // 60} minutes.")
        run.abandoning = asyncio.get_running_loop().call_later(_ABANDONED_SECONDS, run.stop, abandoned)
