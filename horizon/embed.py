"""Runs Horizon inside a host program, with no window. Public.

async def approver(request: ApprovalRequest) -> bool:
    return request.commitment == "order" and await my_user_agrees(request.target)

async with running(approver=approver), AsyncClient() as horizon:
    ...
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import AsyncIterator

from horizon._config.file import ConfigError
from horizon._core.approvals import ApprovalRequest, Approver
from horizon._history.audit import AuditError
from horizon._server import process
from horizon._wire.home import Home
from horizon.client import HorizonError

__all__ = ["ApprovalRequest", "Approver", "running"]


@contextlib.asynccontextmanager
async def running(
    *, home: str | os.PathLike[str] | None = None, approver: Approver | None = None
) -> AsyncIterator[None]:
    """The app and its tool socket, on the caller's event loop. Raises HorizonError if it cannot start.

    `approver` answers in the person's place. Anything but True denies, and so does an exception.
    """
    async with contextlib.AsyncExitStack() as stack:
        try:
            await stack.enter_async_context(process.running(Home.find(home), False, approver))
        except process.AlreadyRunning:
            raise HorizonError("limit_reached", "An app already runs in this home. Stop it, or use another.") from None
        except (ConfigError, AuditError) as error:
            raise HorizonError("invalid_input", str(error)) from None
        yield
