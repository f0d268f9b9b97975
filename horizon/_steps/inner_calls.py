"""The calls that a flow or a script makes through the gate. They wait for the person, where a client's would answer."""

from __future__ import annotations

import time
from collections.abc import Callable

from horizon._json import Json
from horizon._page.reader import Reader
from horizon._steps.call import Call
from horizon.backends.tasks import wait_at_most

PERSON_SECONDS = 600


async def call_until_answered(
    call: Call, tool: str, arguments: Json, reader: Reader, on_unanswerable: Callable[[Json], None] | None = None
) -> tuple[Json, Call]:
    """The reply, and the call that gave it.

    If nobody can approve, that is the reply. With `on_unanswerable` it waits for a window too.
    """
    give_up = time.monotonic() + PERSON_SECONDS
    while True:
        reply, inner = await call.within(tool, {"panel_id": call.panel.id, **arguments}, reader)
        is_asking = inner.record.outcome in ("pending", "approval_required") and arguments.get("wait") is not False
        if not is_asking or time.monotonic() > give_up:
            return reply, inner
        approvals = call.panel.approvals
        if approval := approvals.pending:
            await approvals.while_asked(approval, give_up - time.monotonic(), call.app.has_window)
        if approvals.pending and not (call.app.has_window or approvals.is_asking):
            if on_unanswerable is None:
                return reply, inner
            on_unanswerable(reply)
            await wait_at_most(approvals.pending.answered.wait(), give_up - time.monotonic())
        if hasattr(inner.record.given, "resume_request_id"):  # Other tools are simply called again.
            arguments = {"resume_request_id": inner.record.result["request_id"]}
