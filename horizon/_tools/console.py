"""The console tool."""

from __future__ import annotations

from typing import get_args

from pydantic import Field

from horizon._arguments import Shown
from horizon._json import Json
from horizon._steps.call import Call
from horizon._tools.declaration import OnPanel, Tool
from horizon._wire.results import compact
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
    result: Json = {"next_sequence": given.after_sequence}
    if fresh and (dropped := fresh[-1]["sequence"] - given.after_sequence - len(fresh)):
        result["dropped"] = dropped
    lines, room = [], call.reply_bytes - 500
    for line in fresh:
        if levels.index(line["level"]) >= levels.index(given.level):
            room -= len(compact(line).encode(errors="replace")) + 1
            if room < 0:
                result["truncated"] = True
                break
            lines.append(line)
        result["next_sequence"] = line["sequence"]
    return {**result, "page": {"lines": lines}}
