"""A CDP session that raises the contract's errors."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from playwright.async_api import CDPSession, Error

from horizon.backends.contract import BackendError

Json = dict[str, Any]


@contextlib.contextmanager
def translated() -> Iterator[None]:
    try:
        yield
    except Error as error:
        raise BackendError(error.message.partition("\n")[0]) from None


class Session:
    def __init__(self, cdp: CDPSession) -> None:
        self._cdp = cdp

    async def send(self, method: str, **params: Any) -> Json:
        with translated():
            return await self._cdp.send(method, params)

    def on(self, event: str, handler: Callable[[Json], None]) -> None:
        self._cdp.on(event, handler)  # type: ignore[call-overload, unused-ignore]
