"""Approvals that are put to the person through an agent's MCP client, while there is no window.

The question goes out on the agent's connection. The answer comes only with the control token, which runs no tools, so
that nothing an agent may send can be one.
"""

from __future__ import annotations

import asyncio
import contextlib

from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

from horizon._core.control import ClientQuestion
from horizon._json import Json
from horizon._wire import protocol
from horizon._wire.results import compact, well_formed
from horizon.backends.tasks import in_time

_ANSWER_SECONDS = 600


async def _notify(connection: ServerConnection, method: str, params: Json) -> None:
    with contextlib.suppress(ConnectionClosed):
        await connection.send(well_formed(compact({"jsonrpc": "2.0", "method": method, "params": params})))


class ClientQuestions:
    def __init__(self) -> None:
        self._answers: dict[str, asyncio.Future[bool | None]] = {}

    async def ask(self, connection: ServerConnection, question: ClientQuestion) -> bool | None:
        """None if no person answered."""
        answer = self._answers[question.request_id] = asyncio.Future[bool | None]()
        try:
            await _notify(connection, protocol.QUESTION, question._asdict())
            return await in_time(answer, _ANSWER_SECONDS)
        except TimeoutError:
            return None
        finally:
            del self._answers[question.request_id]
            await _notify(connection, protocol.QUESTION_ENDED, {"request_id": question.request_id})

    def answer(self, request_id: str, approved: bool | None) -> None:
        if (answer := self._answers.get(request_id)) and not answer.done():
            answer.set_result(approved)
