"""The tool that runs an agent's script in a page."""

from __future__ import annotations

import asyncio
import contextlib
import json

from pydantic import Field

from horizon._arguments import Counted, Shown
from horizon._flows.recorder import SCRIPT
from horizon._history.record import FlowCall
from horizon._json import Json
from horizon._page.all_frames import ask_all
from horizon._page.bundle import ENCODE, SCRIPT_NAME
from horizon._page.connection import NO_ANSWER
from horizon._page.page import Page
from horizon._page.reader import DEFAULT_BYTES
from horizon._steps.call import Call
from horizon._steps.guard import Guard, once_approved
from horizon._tools.declaration import MaxBytes, OnPanel, Timeout, Tool
from horizon._wire.results import Refusal, compact
from horizon.backends.contract import BackendError, ScriptFailed
from horizon.capture.truncation import cut

_TIMERS_SECONDS = 2


class Evaluate(OnPanel):
    expression: Counted[str] = Field(min_length=1, max_length=1_000_000)
    timeout_millis: Shown[Timeout] = 10_000
    max_bytes: Shown[MaxBytes] = DEFAULT_BYTES


async def _holds_persons_password(page: Page) -> bool:
    """A frame that is late runs in another process, out of a script's reach."""
    if not page.forms.person_typed_password:
        return False
    if page.dialog:
        raise page.refusal()
    top = await ask_all(page, lambda frame: frame.script.private_entries())
    return any(answer.value["personsPassword"] for answer in top.flattened())


async def _run(call: Call, page: Page, source: str, timeout_millis: int) -> str:
    scripts, navigating = call.panel.scripts, page.load.navigating
    scripts.note_run(page)
    try:
        return await page.unless_blocked(page.tab.evaluate(source, ENCODE, call.deadline.for_wait(timeout_millis)))
    except TimeoutError:
        message = "The script gave no value in time. What it did so far stands. Raise timeout_millis, or do less."
        raise Refusal("evaluation_timeout", message) from None
    except ScriptFailed as error:
        raise Refusal(
            "evaluation_failed", "The script threw: see `exception`.", {"exception": cut(str(error), 1000)}
        ) from None
    except BackendError:
        raise Refusal("evaluation_failed", "The page navigated or closed before the script gave a value.") from None
    finally:
        if navigating:  # It may have run in the next document.
            scripts.note_run(page)


async def _run_vetted(call: Call, page: Page, source: str, timeout_millis: int) -> str:
    """Checks the script's clicks for approval. A stopped click refuses the call, even if the script goes on."""
    scripts = call.panel.scripts
    tabs = [one for one in scripts.within_reach(page) if not one.blocked]
    earlier = scripts.stops
    try:
        for tab in tabs:
            # In a tab that does not answer, all the script's clicks are stopped.
            with contextlib.suppress(*NO_ANSWER):
                await ask_all(tab, lambda frame: frame.script.begin_script())
        return await _run(call, page, f"{source}\n//# sourceURL={SCRIPT_NAME}", timeout_millis)
    finally:
        ending = {tab: tab.tasks.spawn(tab.top.unawaited.end_script(), "end a script") for tab in tabs}
        if page in ending and not page.blocked:
            await asyncio.wait([ending[page]], timeout=_TIMERS_SECONDS)
        if scripts.stops > earlier and (stops := scripts.take_stops()):
            raise stops[-1].refusal()


@Tool(
    changes=True,
    policy_key="allow_evaluate",
    destructive=True,
    open_world=True,
    effect="redraws",
    recorded=lambda *_: [FlowCall(SCRIPT, {})],
    returns="`page.value`. One over `max_bytes` comes as the start of its JSON text, with `truncated`. "
    "Refusals: `evaluation_failed`, `evaluation_timeout`, and `action_not_allowed` for a click on a commitment.",
)
async def browser_evaluate(call: Call, given: Evaluate) -> Json:
    """Run JavaScript in the top document. A last resort: nothing verifies it."""
    call.require_known_tab()
    if any(one.forms.holds_secret for one in call.panel.tabs.all):
        raise Refusal("action_not_allowed", "The page holds a secret, so no script may run until it has navigated.")
    await once_approved(call, lambda: Guard(call, "evaluate").before_words(given.expression, judged=False))
    for tab in call.panel.scripts.within_reach(call.page):
        if not (tab.closed or tab.crashed) and await _holds_persons_password(tab):
            message = "A field holds a password that the person typed. No script may run until it is empty or gone."
            raise Refusal("action_not_allowed", message)
    # The page asks whether a click may pass by opening a dialog, and a remote browser ends a script at a dialog.
    is_vetted = Guard(call, "evaluate").asks_for_approvals and not call.panel.opened.remote
    encoded = await (_run_vetted if is_vetted else _run)(call, call.page, given.expression, given.timeout_millis)
    with contextlib.suppress(ValueError, RecursionError):
        value = json.loads(encoded, parse_constant=str)
        text = call.redact(compact(value)).encode(errors="replace")
        if len(text) <= given.max_bytes - 250:
            return {"page": {"value": value}}
        # The start is sent as a string, and escaping its quotes can double its length.
        start = text[: (given.max_bytes - 300) // 2].decode(errors="ignore")
        return {"truncated": True, "bytes": len(text), "page": {"value": start}}
    raise Refusal("evaluation_failed", "The page spoiled the value's encoding. Return a plain string instead.")
