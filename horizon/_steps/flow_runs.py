"""Runs a flow from its first step to its last, and says how it ended."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from horizon._core.runs import Run
from horizon._flows import file, placeholders
from horizon._flows.model import Flow
from horizon._json import Json, if_set, without
from horizon._steps.action_reply import with_downloads
from horizon._steps.call import Call
from horizon._steps.replay import Replay, ToolCall
from horizon._steps.signed_out import is_signed_out
from horizon._wire.results import Refusal, with_page

_LISTED_DOWNLOADS = 50
_UNPROVEN = "The unproven steps had an effect, but expect nothing that a refusal would lack. Give each an expect.text."
_MISSING = ("target_not_found", "effect_missing", "unproven")


class FlowPlan(NamedTuple):
    path: Path
    flow: Flow
    values: Mapping[str, str]
    base_url: str
    first_step: int
    updates: bool
    """Healed names are written back."""
    call_of: ToolCall


async def _explained(call: Call, plan: FlowPlan, stop: Refusal) -> Refusal:
    if call.panel.closed:
        return Refusal("panel_not_found", str(stop), stop.page, **stop.fields)
    if stop.code not in _MISSING or not await is_signed_out(call, plan.flow):
        return stop
    profile = call.panel.opened.profile
    state = f"The sign-in of the profile {profile} has run out, or was never made" if profile else "It has no profile"
    cure = f"The person signs in with `horizon sign-in URL --profile {profile or 'NAME'}`."
    message = f"The site asks for a sign-in. {state}. {cure}"
    return Refusal("signed_out", message, call.page.address(), **stop.fields)


def _findings(call: Call, replay: Replay, known_downloads: int) -> Json:
    found: Json = {"healed": [one["step"] for one in replay.healed], **if_set(unproven=replay.unproven)}
    if entries := call.panel.downloads.since(known_downloads)[:_LISTED_DOWNLOADS]:
        found = with_downloads(found, entries)
        for one in found["downloads"]:
            one |= if_set(path=replay.saved.get(one["download_id"]))
    # With no proof of its last write, nothing says that the job was done.
    found |= if_set(
        submitted=replay.last_write > 0, in_doubt=max(replay.unproven, default=0) >= max(replay.last_write, 1)
    )
    healed = [without(one, "side") for one in replay.healed]
    return with_page(found, if_set(outputs=replay.outputs, healed=healed))


async def replay_flow(call: Call, run: Run, plan: FlowPlan) -> None:
    """Notes in `run` how far it came, also when it is cancelled."""
    flow, downloads = plan.flow, call.panel.downloads.count
    replay = Replay(call, flow, plan.values, plan.base_url, plan.call_of)
    try:
        for run.line in range(plan.first_step, len(flow.step) + 1):
            await replay.take(run.line)
            run.steps_verified += 1
            call.panel.record("system", "flow_step", step=run.line, of=len(flow.step))
            call.app.changed()
    except Refusal as stop:
        run.failure = await _explained(call, plan, stop)
    finally:
        run.result |= _findings(call, replay, downloads)
    if replay.healed and plan.updates:
        names = {
            (one["step"] - 1, one["side"]): placeholders.templated(one["now"], plan.values, as_pattern=True)
            for one in replay.healed
        }
        await asyncio.to_thread(file.rename, plan.path, names)
        run.result["updated"] = True


def result_of(run: Run) -> Json:
    """Of a run that has ended."""
    result = {"state": "passed", "steps_run": run.steps_verified, **run.result}
    if (stop := run.failure) is None:
        return without(result, "submitted") | if_set(hint=_UNPROVEN * ("unproven" in result))
    result |= {"state": "diverged", "step": run.line, "reason": stop.code, **stop.fields, "hint": str(stop)}
    return with_page(result, stop.page)
