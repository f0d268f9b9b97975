"""Runs Python in Monty: a worker process that has no files, sockets or environment, and can only call back here."""

from __future__ import annotations

import contextlib
import importlib
import time
from asyncio import to_thread
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from typing import TYPE_CHECKING, Any

from horizon._core.runs import Variables
from horizon._json import Json

if TYPE_CHECKING:
    import pydantic_monty

COMPUTE_SECONDS = 5
MOST_CALLS = 100_000
_MEMORY_BYTES = 256 << 20
_LARGEST_DUMP = 16 << 20
_MOST_REFUSED_CALLS = 1_000
# Monty makes a list of a generator expression, which the built-in `next` would refuse.
_PRELUDE = """
import collections, csv, datetime, decimal, functools, itertools, json, math, random, re, statistics, time
from collections import Counter, defaultdict
from decimal import Decimal

def next(items, *default, _next=next):
    return _next(iter(items), *default)

def exit(code=None):
    raise SystemExit(code) if code else SystemExit
"""

Function = Callable[[str, tuple[Any, ...], Json], Awaitable[object]]
"""Given a function's name and its arguments. What it raises as `Raised` is raised in the script."""


class Raised(Exception):
    def __init__(self, error: BaseException) -> None:
        self.error = error


class ScriptError(Exception):
    """The script ended with an exception. Its text may be a page's."""

    def __init__(self, kind: str, words: str, *, is_limit: bool = False) -> None:
        super().__init__(f"{kind}: {words}" if words else kind)
        self.kind, self.words, self.is_limit = kind, words, is_limit


def _stand_in(name: str) -> Callable[[], None]:
    """A script that passes a function around calls it later by this name."""

    def function() -> None:
        raise NotImplementedError

    function.__name__ = name
    return function


class Sandbox:
    def __init__(self, session: pydantic_monty.AsyncMontySession, number: int) -> None:
        self._session = session
        self._number = number
        self._is_sound = True

    def _is_own(self, filename: str) -> bool:
        return filename == f"<python-input-{self._number}>"

    async def run(
        self,
        code: str,
        inputs: Json,
        names: Collection[str],
        function: Function,
        on_print: Callable[[str], None],
        on_line: Callable[[int | None], None],
    ) -> object:
        """The value of its last expression. Raises ScriptError."""
        import pydantic_monty as monty

        source, refused = code.encode(), 0

        async def answer(call: monty.AsyncFunctionSnapshot) -> monty.AsyncSnapshot:
            nonlocal refused
            if self._is_own(call.position.filename):
                on_line(source.count(b"\n", 0, call.position.start) + 1)
            name = call.function_name.removeprefix("time.")
            if name in names and call.is_os_function == (name != call.function_name):
                try:
                    return await call.resume({"return_value": await function(name, call.args, call.kwargs)})
                except Raised as raised:
                    return await call.resume({"exception": raised.error})
            refused += 1
            if call.is_os_function and name == "open":
                return await call.resume({"exception": PermissionError("Use load(path) and save(path, data).")})
            if call.is_os_function:
                return await call.resume_not_handled()
            return await call.resume(
                {"exception": NameError(f"name {name!r} is not defined; there are {', '.join(names)}")}
            )

        try:
            paused = await self._session.feed_start(code, inputs=inputs, print_callback=lambda _, text: on_print(text))
            while not isinstance(paused, monty.MontyComplete):
                if isinstance(paused, monty.AsyncFunctionSnapshot):
                    paused = await answer(paused)
                elif isinstance(paused, monty.AsyncNameLookupSnapshot) and paused.variable_name in names:
                    paused = await paused.resume(value=_stand_in(paused.variable_name))
                else:
                    refused += 1
                    paused = await paused.resume_auto()
                # Each of these restarts the clock that would stop an endless loop.
                if refused > _MOST_REFUSED_CALLS:
                    self._is_sound = False
                    raise ScriptError("RuntimeError", "It keeps asking for what the sandbox lacks.", is_limit=True)
            return paused.output
        except monty.MontyError as error:
            frames = error.traceback() if isinstance(error, monty.MontyRuntimeError | monty.MontySyntaxError) else []
            on_line(next((frame.line for frame in reversed(frames) if self._is_own(frame.filename)), None))
            cause = error.exception()
            is_limit = isinstance(cause, TimeoutError | MemoryError) or isinstance(error, monty.MontyCrashedError)
            # A limit stops the interpreter in the middle of an operation.
            self._is_sound = not is_limit
            raise ScriptError(type(cause).__name__, str(cause), is_limit=is_limit) from None

    async def variables(self) -> Variables | None:
        """None if they cannot be kept."""
        import pydantic_monty as monty

        with contextlib.suppress(monty.MontyError):
            if self._is_sound and len(dump := await self._session.dump()) <= _LARGEST_DUMP:
                return Variables(dump, self._number)
        return None


@contextlib.asynccontextmanager
async def sandbox(variables: Variables | None) -> AsyncIterator[Sandbox]:
    """Each run has a process of its own, so none waits for another, and none is left idle."""
    await to_thread(importlib.import_module, "pydantic_monty")  # It takes a tenth of a second.
    import pydantic_monty as monty

    limits: monty.ResourceLimits = {
        "max_turn_duration_secs": COMPUTE_SECONDS,
        "max_memory": _MEMORY_BYTES,
        "max_suspensions": MOST_CALLS,
    }
    system: monty.OSPolicy = {"sleep": "call_host", "timezone": {"offset_seconds": time.localtime().tm_gmtoff}}
    async with monty.AsyncMonty(max_processes=1) as pool, pool.checkout(limits=limits, os_policy=system) as session:
        if variables:
            await session.load_session(variables.dump)
        else:
            await session.feed_run(_PRELUDE)
        yield Sandbox(session, variables.scripts + 1 if variables else 1)
