"""The messages between the gate, the launcher and the worker: one JSON object a line, over pipes."""

from __future__ import annotations

import asyncio
import json
import re
import sys
from collections.abc import Awaitable, Callable
from typing import Any

from horizon._json import Json
from horizon._task.plain_text import plain
from horizon._wire.results import Refusal

LONGEST_LINE = 32 * 1024 * 1024
_LONGEST_MESSAGE = 1_000


def _line(name: str, value: object) -> bytes:
    return json.dumps({name: value}).encode() + b"\n"


class Child:
    """The parent's end of the pipes. A child that ends or sends an unexpected message is refused with `code`."""

    def __init__(self, process: asyncio.subprocess.Process, name: str, code: str) -> None:
        self.process, self._name, self._code = process, name, code

    def tell(self, name: str, value: object) -> None:
        assert self.process.stdin
        self.process.stdin.write(_line(name, value))

    def hang_up(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()

    async def hear(self, name: str, due: str) -> Any:
        assert self.process.stdout
        try:
            said = json.loads(await self.process.stdout.readline())
            if "error" not in said:
                return said[name]
            code = re.fullmatch(r"[a-z_]{1,60}", said["error"]["code"])
            message = plain(said["error"]["message"])
        except (ValueError, LookupError, TypeError, RecursionError):
            raise Refusal(self._code, f"The {self._name} gave no {due}.") from None
        raise Refusal(code[0] if code else self._code, message[:_LONGEST_MESSAGE])


class Parent:
    """The other end, on this process's standard input and output."""

    def __init__(self) -> None:
        self._lines: asyncio.Queue[bytes] = asyncio.Queue(1)

    def tell(self, name: str, value: object) -> None:
        sys.stdout.buffer.write(_line(name, value))
        sys.stdout.buffer.flush()

    async def hear(self, name: str) -> Any:
        said: Json = json.loads(await self._lines.get())
        return said[name]

    async def _listen(self, working: asyncio.Future[None]) -> None:
        reader = asyncio.StreamReader(LONGEST_LINE)
        await asyncio.get_running_loop().connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), sys.stdin)
        async for line in reader:
            await self._lines.put(line)
        working.cancel()

    async def serve(self, work: Callable[[Parent], Awaitable[None]]) -> None:
        """The work is cancelled if the parent hangs up or dies."""
        working = asyncio.ensure_future(work(self))
        listening = asyncio.create_task(self._listen(working), name="listen to the parent")
        try:
            await working
        except Refusal as refusal:
            self.tell("error", refusal.result()["error"])
        except (asyncio.CancelledError, BrokenPipeError):
            pass
        listening.cancel()
