"""The one place that every result passes on its way to an agent: it is redacted and bounded here."""

from __future__ import annotations

import asyncio

from horizon._core.control import Agent
from horizon._core.panel import Panel
from horizon._json import Json, if_set, only
from horizon._steps.call import Call
from horizon._tools.status import notes_waiting
from horizon._wire.results import Refusal, render, with_page
from horizon.capture.secret_spellings import each_text

_LISTED_BLOCKS = 5
_QUICK_BYTES = 50_000
# An action has happened whether or not its observation can be given.
_VERDICT = (
    "verified", "attempts", "evidence", "completed", "state", "panel_id", "request_id", "note", "notes_waiting",
    "mocked", "rejected", "steps_verified", "line", "reason",
)  # fmt: skip


def _redacted(call: Call, page: Json) -> Json:
    return {key: each_text(value, call.redact) for key, value in page.items()}


def _from_person(panel: Panel, agent: Agent) -> Json:
    note = panel.control.take_parting_note(agent)
    return if_set(note=note) | notes_waiting(panel, agent)


async def for_agent(call: Call, result: Json, changes_since: float | None) -> Json:
    panel = call.found_panel
    blocks = panel.obstacles.blocks.since(changes_since) if panel and changes_since else []
    stops = panel.scripts.take_stops() if panel and not call.own_reader else []
    if blocks or stops:
        result = with_page(result, {"blocked": [*map(str, [*stops, *blocks][:_LISTED_BLOCKS])]})
    result = result | (_from_person(panel, call.agent) if panel and not call.own_reader else {})
    if panel and panel.mocks.hits > call.reader.mock_hits:
        mocked, call.reader.mock_hits = panel.mocks.hit_since(call.reader.mock_hits), panel.mocks.hits
        result |= if_set(mocked=mocked)
    page = result.pop("page", None)
    if page:
        page = {"origin": panel.page.origin, **page} if panel else page
        size = len(render({**result, "page": page}).encode())
        limit = call.policy.max_observation_bytes
        if size > limit:
            if panel:
                call.reader.forget_baselines()
            message = f"The reply would be {size} bytes, and the policy allows {limit}. Pass a lower max_bytes."
            kept = only(result, *_VERDICT)
            return Refusal("observation_too_large", message, **kept).result()
        result["page"] = (
            _redacted(call, page) if size < _QUICK_BYTES else await asyncio.to_thread(_redacted, call, page)
        )
    return result
