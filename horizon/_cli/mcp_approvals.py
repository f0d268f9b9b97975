"""Puts the app's approvals to the person through MCP's elicitation, while their call waits."""

from __future__ import annotations

import asyncio
import contextlib
import secrets
from collections.abc import Coroutine
from dataclasses import dataclass
from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError
from pydantic import ValidationError

from horizon._json import Json
from horizon._wire import launch, protocol
from horizon._wire.connection import NotRunning
from horizon._wire.home import Home
from horizon._wire.results import Refusal
from horizon.backends.bounded_dict import BoundedDict
from horizon.backends.tasks import Tasks

_FIELD = "approve"
# A client that accepts forms by itself has no yes to send, and a stray Enter gives none.
_CHOICE = {"type": "boolean", "title": "Approve", "default": False}
_FORM = {"type": "object", "properties": {_FIELD: _CHOICE}, "required": [_FIELD]}
_MOST_SET_ASIDE = 64
_UNKNOWN = "The call that asked for this approval is no longer known. Take a snapshot before you repeat anything."


@dataclass
class _Question:
    request_id: str
    panel_id: str
    message: str
    carrier: asyncio.Task[Any] | None = None
    """The work that has taken it to the client. Once that is done with no answer, another call asks again."""


def can_ask(context: ServerRequestContext[Any]) -> bool:
    """A capability that names no mode means forms."""
    offered = context.session.client_capabilities
    modes = offered.elicitation if offered else None
    return modes is not None and (modes.form is not None or modes.url is None)


def _verdict(answer: object) -> bool | None:
    """None if the form was dismissed, or came back with no choice."""
    if not isinstance(answer, types.ElicitResult) or answer.action == "cancel":
        return None
    chosen = answer.action == "accept" and (answer.content or {}).get(_FIELD)
    return chosen if isinstance(chosen, bool) else None


class McpApprovals:
    """One agent's."""

    def __init__(self) -> None:
        self._tasks = Tasks()
        self._open: dict[str, _Question] = {}
        self._news = asyncio.Event()
        self._forms: dict[str, asyncio.Task[None]] = {}
        self._set_aside = BoundedDict[str, tuple[str, asyncio.Task[Json]]](_MOST_SET_ASIDE)

    def hear(self, method: str, params: Json) -> None:
        """Takes the app's notifications."""
        if method == protocol.QUESTION:
            self._open[params["request_id"]] = _Question(params["request_id"], params["panel_id"], params["message"])
            self._news.set()
            self._news = asyncio.Event()
        elif method == protocol.QUESTION_ENDED:
            self._open.pop(params["request_id"], None)
            if form := self._forms.pop(params["request_id"], None):
                form.cancel()

    async def _tell_app(self, request_id: str, answer: object) -> None:
        self._open.pop(request_id, None)
        self._forms.pop(request_id, None)
        with contextlib.suppress(NotRunning, Refusal):  # The call that waits says what has become of the app.
            await launch.control(Home.find(), protocol.ANSWER, {"request_id": request_id, "approved": _verdict(answer)})

    def begin(self, call: Coroutine[Any, Any, Json]) -> asyncio.Task[Json]:
        return self._tasks.spawn(call, "make a call")

    async def take_up(self, params: types.CallToolRequestParams) -> asyncio.Task[Json]:
        """The call that was set aside for the answer that has now come. It is never made a second time."""
        if (found := self._set_aside.pop(params.request_state or "", None)) is None:
            raise Refusal("action_in_doubt", _UNKNOWN)
        request_id, call = found
        await self._tell_app(request_id, (params.input_responses or {}).get(_FIELD))
        return call

    async def _show_form(self, context: ServerRequestContext[Any], question: _Question) -> None:
        answer = None
        with contextlib.suppress(MCPError, ValidationError):
            answer = await context.session.elicit_form(question.message, _FORM, context.request_id)
        await self._tell_app(question.request_id, answer)

    def _unasked(self, panel_id: object) -> _Question | None:
        waiting = (one for one in self._open.values() if one.carrier is None or one.carrier.done())
        return next((one for one in waiting if not panel_id or panel_id == one.panel_id), None)

    async def attend(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams, call: asyncio.Task[Json]
    ) -> types.InputRequiredResult | None:
        """Asks what comes up until the call is done. In newer protocols the question is the reply, which it returns."""
        while not call.done():
            if (question := self._unasked((params.arguments or {}).get("panel_id"))) is None:
                news = asyncio.create_task(self._news.wait(), name="wait for a question")
                try:
                    await asyncio.wait([call, news], return_when=asyncio.FIRST_COMPLETED)
                finally:
                    news.cancel()
            elif context.session.can_send_request:
                # Like the window's banner, the form outlasts a call that has answered `approval_required`.
                question.carrier = self._tasks.spawn(self._show_form(context, question), "ask the person")
                self._forms[question.request_id] = question.carrier
            else:
                question.carrier, state = call, secrets.token_urlsafe(16)
                self._set_aside[state] = question.request_id, call
                form = types.ElicitRequestFormParams(message=question.message, requested_schema=_FORM)
                return types.InputRequiredResult(
                    input_requests={_FIELD: types.ElicitRequest(params=form)}, request_state=state
                )
        return None

    async def close(self) -> None:
        await self._tasks.close()
