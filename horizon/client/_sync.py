"""`Client`: the blocking client, which runs an `AsyncClient` on a thread of its own."""

from __future__ import annotations

import asyncio
import os
import threading
from collections.abc import Coroutine, Mapping
from typing import Any, Self, TypeVar

from horizon._json import Json
from horizon.client._async import AsyncClient

T = TypeVar("T")
_FINISH_SECONDS = 0.1


class Client:
    """`AsyncClient` for code with no event loop. It is safe to share between threads."""

    def __init__(
        self,
        workspace: str | None = None,
        *,
        agent: str = "script",
        project: str | os.PathLike[str] | None = None,
        home: str | os.PathLike[str] | None = None,
        shared: bool = False,
        start: bool = True,
    ) -> None:
        self._client = AsyncClient(workspace, agent=agent, project=project, home=home, shared=shared, start=start)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="horizon client", daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self, work: Coroutine[Any, Any, T]) -> T:
        if self._loop.is_closed():
            work.close()
            raise RuntimeError("This Client is closed.")
        running = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return running.result()
        finally:
            running.cancel()  # Ctrl+C ends the call in the app too.

    async def _finish(self) -> None:
        # Other threads' calls must end before the loop does, or they would wait for ever.
        while calls := asyncio.all_tasks() - {asyncio.current_task()}:
            await self._client.close()
            await asyncio.wait(calls, timeout=_FINISH_SECONDS)

    def close(self) -> None:
        if not self._loop.is_closed():
            self._run(self._finish())
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    def call(self, tool: str, arguments: Mapping[str, Any] | None = None, /, **more: Any) -> Json:
        return self._run(self._client.call(tool, arguments, **more))

    def tools(self) -> list[Json]:
        return self._run(self._client.tools())

    def anthropic_tools(self) -> list[Json]:
        return self._run(self._client.anthropic_tools())

    def openai_tools(self, *, responses: bool = False) -> list[Json]:
        return self._run(self._client.openai_tools(responses=responses))

    def handle_anthropic(self, tool_use: object) -> Json:
        return self._run(self._client.handle_anthropic(tool_use))

    def handle_openai(self, tool_call: object) -> Json:
        return self._run(self._client.handle_openai(tool_call))
