"""Every call passes here: validate, policy, scope, ownership, run, audit, redact, bound.

An error in a guard refuses the call.
"""

from __future__ import annotations

import asyncio
import contextlib
import logging
import sqlite3
import time

from pydantic import ValidationError

from horizon._arguments import FROM_A_CLIENT, Arguments, explain
from horizon._browsing.contexts import with_the_person
from horizon._core.app import App
from horizon._core.control import Agent
from horizon._core.panel import Panel
from horizon._core.workspace import Workspace
from horizon._history.causes import notes_of
from horizon._history.record import StepRecord
from horizon._json import Json, if_set
from horizon._page.connection import NO_ANSWER, Interrupted
from horizon._page.reader import DEFAULT_BYTES, Reader
from horizon._server.reply import for_agent
from horizon._steps.audit_details import audited_arguments, outcome_of
from horizon._steps.call import Call
from horizon._steps.deadline import Deadline
from horizon._steps.no_answer import in_doubt, unanswered
from horizon._steps.policy_checks import forbidden, require_permitted
from horizon._tools import TOOLS
from horizon._tools.declaration import Tool, applies
from horizon._wire.protocol import CALL_SECONDS
from horizon._wire.results import Refusal, invalid
from horizon.backends.contract import Unsupported

log = logging.getLogger(__name__)


def _not_found() -> Refusal:
    return Refusal("panel_not_found", "This workspace has no such panel. See browser_list, or use browser_create.")


async def _scope(call: Call, tool: Tool, panel_id: str) -> None:
    call.found_panel = call.workspace.panels.get(panel_id)
    if call.found_panel is None:
        fate = await call.app.audit.fate_of(call.workspace.key, panel_id)
        if fate and tool.needs == "record":
            return
        if fate == "lost":
            raise Refusal("app_restarted", "Horizon has restarted since, and that panel is gone. Create another.")
        raise _not_found()
    if tool.capability and not getattr(call.panel.capabilities, tool.capability):
        raise Refusal("unsupported_backend", f"The {call.panel.opened.backend} backend lacks {tool.capability}.")


async def _handle(call: Call, tool: Tool, given: Arguments) -> Json:
    call.record.replayed = tool.flow_calls(call, given)
    return await tool.handler(call, given)


async def _run_on_panel(call: Call, tool: Tool, given: Arguments) -> Json:
    panel, control = call.panel, call.panel.control
    key = getattr(given, "idempotency_key", None) or ""
    async with panel.in_order if applies(tool.queued, given) else contextlib.nullcontext():
        await control.after_return()
        if panel.closed:
            raise _not_found()
        if key and (earlier := panel.idempotency_keys.earlier_result(key, given)):
            return earlier
        if changes := applies(tool.changes, given):
            if not tool.takes_steps:  # Each step waits for as long as it must.
                panel.page.top.note_touched()
                panel.recording.pictures.end_promise(tool.effect)
                await panel.recording.pictures.taken()
            control.require_free(call.agent)
            if control.in_doubt and not tool.despite_doubt:
                message = "An earlier action's outcome is unknown. Only the person can clear that: use browser_handoff."
                raise Refusal("action_in_doubt", message)
            if tool.recorded or tool.flow_action:
                panel.flow.on_begin(call.record)
        if panel.opened.shared.is_lent and (tool.needs == "page" or (changes and not tool.despite_doubt)):
            raise with_the_person()
        if applies(tool.revives, given):
            address = panel.page.url
            call.revived_from = address if await panel.revive() else None
        answers_dialog = panel.page.dialog and applies(tool.despite_dialog, given)
        if tool.needs == "page" and panel.page.blocked and not answers_dialog:
            raise panel.page.refusal()
        (control.claim if changes else control.keep_alive)(call.agent)
        control.calls_running += changes
        result = in_doubt().result()  # What a repeat is told, should this call be cut off.
        try:
            result = await _handle(call, tool, given)
            if tool.needs == "page" or "tab_id" in result:
                result = call.with_current_tab(result)
            return result
        except Refusal as refusal:
            result = refusal.result()
            raise
        finally:
            control.keep_alive(call.agent)
            control.calls_running -= changes
            if key:
                panel.idempotency_keys.keep(key, given, result, call.input_sent)


def _refusal_for(call: Call, error: Exception) -> Refusal:
    panel = call.found_panel
    if panel and panel.closed:
        return _not_found()
    if isinstance(error, Refusal):
        return error
    of_browser = isinstance(error, NO_ANSWER)
    of_disk = isinstance(error, OSError | sqlite3.OperationalError) and not of_browser
    if not (of_browser or of_disk):
        log.error("A call failed", exc_info=error)
    if call.input_sent:
        return in_doubt()
    if of_browser:
        return _browser_refusal(panel, error)
    if of_disk:
        cause = getattr(error, "strerror", None) or error
        return Refusal("limit_reached", f"A file could not be used ({cause}). Check the disk of {call.app.home.state}.")
    return Refusal("internal_error", f"Horizon failed ({type(error).__name__}). See {call.app.home.log}.")


def _browser_refusal(panel: Panel | None, error: Exception) -> Refusal:
    if isinstance(error, Unsupported):
        return unanswered(error)
    if panel is None:
        return Refusal("browser_unavailable", "The browser did not answer in time. Try again, or run `horizon doctor`.")
    return panel.page.refusal() if panel.page.blocked or isinstance(error, Interrupted) else unanswered(error)


def _finish_record(call: Call, tool: Tool, result: Json, reply: Json) -> None:
    """`reply` is the result as the agent gets it."""
    record, page = call.record, reply.get("page", {})
    record.details["millis"] = round((time.monotonic() - call.deadline.began) * 1000)
    record.evidence = result.get("evidence", [])
    record.details |= if_set(evidence=record.evidence, mocked=reply.get("mocked"))
    if error := result.get("error"):
        record.remark = error.get("message", "The call was cancelled.")
    if error or record.judged:
        record.notes = notes_of(result.get("page", {}))
    if panel := call.found_panel:
        record.panel_id, record.url = panel.id, panel.page.url
    record.title, record.diff = page.get("title", ""), page.get("diff") or page.get("snapshot") or ""
    record.result, record.outcome, record.effect = result, outcome_of(result), tool.effect
    record.caption = tool.caption_of(record)
    call.app.history.finish(record, record.outcome)


def _hold_if_in_doubt(call: Call, outcome: str) -> None:
    unknown = outcome == "action_in_doubt" or (outcome == "cancelled" and call.input_sent)
    if unknown and call.found_panel and call.policy.preset == "guarded":
        call.panel.control.doubt()


async def _admit_and_run(call: Call, tool: Tool, arguments: Json, is_inner: bool) -> Json:
    try:
        given = tool.arguments.model_validate(arguments, context=None if is_inner else FROM_A_CLIENT)
    except ValidationError as error:
        raise invalid(explain(error, tool.arguments)) from None
    # Before the handler runs, so that nothing is done that could not be audited.
    call.record.given, call.record.details = given, audited_arguments(given)
    if getattr(given, "max_bytes", None) == DEFAULT_BYTES and "max_bytes" not in given.model_fields_set:
        given = given.model_copy(update={"max_bytes": call.reply_bytes})
    call.deadline.allow(tool.lasts_millis(given))
    call.timeout_millis = given.model_dump(include={"timeout_millis"}, exclude_unset=True).get("timeout_millis")
    async with asyncio.timeout(call.deadline.seconds_left):
        with contextlib.suppress(Refusal):  # The last good policy stays in force; browser_create names the fault.
            await call.app.reload_config()
        if not tool.exists_under(call.policy):
            raise forbidden(tool.name, tool.policy_key or "")
        require_permitted(call.policy, given)
        if (panel_id := getattr(given, "panel_id", None)) is not None:
            await _scope(call, tool, panel_id)
        return await (_run_on_panel(call, tool, given) if call.found_panel else _handle(call, tool, given))


async def pass_gate(app: App, workspace: Workspace, agent: Agent, tool: Tool, arguments: Json) -> Json:
    return (await _pass(app, workspace, agent, tool, arguments))[0]


async def _pass(
    app: App,
    workspace: Workspace,
    agent: Agent,
    tool: Tool,
    arguments: Json,
    reader: Reader | None = None,
    outer: StepRecord | None = None,
) -> tuple[Json, Call]:
    async def within(name: str, arguments: Json, reader: Reader | None) -> tuple[Json, Call]:
        return await _pass(app, workspace, agent, TOOLS[name], arguments, reader, record)

    panel = workspace.panels.get(str(arguments.get("panel_id")))  # So that a refusal is in its audit.
    record = StepRecord(workspace.key, panel.id if panel else None, "agent", agent.name, tool.name)
    record.run = outer and (outer.awaits or outer.run)
    call = Call(app, workspace, agent, Deadline(CALL_SECONDS), record, within, panel, reader)
    result: Json = {"error": {"code": "cancelled"}}
    reply: Json = {}
    try:
        try:
            result = await _admit_and_run(call, tool, arguments, outer is not None)
        except Exception as error:
            result = _refusal_for(call, error).result()
        finally:
            _hold_if_in_doubt(call, outcome_of(result))
        if call.found_panel and not call.reader.tab_id:
            call.reader.tab_id = call.page.id
        changes = record.given and applies(tool.changes, record.given)
        reply = await for_agent(call, result, call.deadline.began if changes else None)
    finally:
        _finish_record(call, tool, result, reply)
    await app.audit.written()
    return reply, call
