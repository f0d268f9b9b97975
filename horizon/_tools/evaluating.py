"""The tool that runs an agent's script in a page."""

from __future__ import annotations

import contextlib
import json

from pydantic import Field

from horizon._arguments import Counted, Shown
from horizon._page.bundle import ENCODE
from horizon._page.reader import DEFAULT_BYTES
from horizon._steps.call import Call
from horizon._steps.guard import Guard, once_approved
from horizon._tools.declaration import MaxBytes, OnPanel, Timeout, tool
from horizon._wire.results import Json, Refusal, compact
from horizon.backends.contract import BackendError, ScriptFailed


class Evaluate(OnPanel):
    expression: Counted[str] = Field(min_length=1, max_length=1_000_000)
    timeout_millis: Shown[Timeout] = 10_000
    max_bytes: Shown[MaxBytes] = DEFAULT_BYTES


@tool(
    changes=True,
    policy_key="allow_evaluate",
    destructive=True,
    open_world=True,
    returns="`page.value`. One over `max_bytes` comes as the start of its JSON text, with `truncated`. "
    "Refusals: `evaluation_failed`, `evaluation_timeout`.",
)
async def browser_evaluate(call: Call, given: Evaluate) -> Json:
    """Run JavaScript in the top document and return its awaited value. A last resort: nothing verifies it."""
    if any(one.holds_secret for one in call.panel.tabs.all):
        raise Refusal("action_not_allowed", "The page holds a secret, so no script may run until it has navigated.")
    await once_approved(call, lambda: Guard(call, "evaluate").before_words(given.expression, judged=False))
    page = call.page
    try:
        encoded = await page.unless_blocked(
            page.tab.evaluate(given.expression, ENCODE, call.deadline.for_wait(given.timeout_millis))
        )
    except TimeoutError:
        message = "The script gave no value in time. What it did so far stands. Raise timeout_millis, or do less."
        raise Refusal("evaluation_timeout", message) from None
    except ScriptFailed as error:
        raise Refusal(
            "evaluation_failed", "The script threw: see `exception`.", {"exception": str(error)[:1000]}
        ) from None
    except BackendError:
        raise Refusal("evaluation_failed", "The page navigated or closed before the script gave a value.") from None
    with contextlib.suppress(ValueError, RecursionError):
        value = json.loads(encoded, parse_constant=str)
        text = call.redact(compact(value)).encode(errors="replace")
        if len(text) <= given.max_bytes - 250:
            return {"page": {"value": value}}
        # As a string its quotes are escaped, which can double it.
        start = text[: (given.max_bytes - 300) // 2].decode(errors="ignore")
        return {"truncated": True, "bytes": len(text), "page": {"value": start}}
    raise Refusal("evaluation_failed", "The page spoiled the value's encoding. Return a plain string instead.")
