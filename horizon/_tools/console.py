"""The console tool."""

from __future__ import annotations

from typing import get_args

from pydantic import Field

from horizon._arguments import Shown
from horizon._json import Json, if_set
from horizon._page.paging import that_fit
from horizon._steps.call import Call
from horizon._tools.declaration import OnPanel, Tool
from horizon.backends.events import ConsoleLevel


class Console(OnPanel):
    level: Shown[ConsoleLevel] = Field("info", description="this and above")
    after_sequence: Shown[int] = Field(0, ge=0)


@Tool(
    queued=False,
    needs="panel",
    read_only=True,
    open_world=True,
    returns="`page.lines`, each with `sequence`, `level`, `text` and `uncaught`; `next_sequence` to pass as "
    "`after_sequence`; `truncated` if more follow, and `dropped` for lines past the 1,000 that are kept.",
)
async def browser_console(call: Call, given: Console) -> Json:
    """Console lines and uncaught errors."""
    levels = get_args(ConsoleLevel)
    fresh = [line for line in call.panel.console.lines if line["sequence"] > given.after_sequence]
    wanted = [line for line in fresh if line["level"] in levels[levels.index(given.level) :]]
    lines = that_fit(wanted, call.reply_bytes - 500)
    newest = fresh[-1]["sequence"] if fresh else given.after_sequence
    rest = wanted[len(lines) :]
    losses = if_set(dropped=newest - given.after_sequence - len(fresh), truncated=bool(rest))
    return {"next_sequence": rest[0]["sequence"] - 1 if rest else newest, **losses, "page": {"lines": lines}}
