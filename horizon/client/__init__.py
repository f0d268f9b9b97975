"""Drive Horizon from Python. The names in `__all__` are public, and keep working in every later release.

    with Client(workspace="shop") as horizon:
        panel = horizon.call("browser_create", url="https://example.org")["panel_id"]
        print(render(horizon.call("browser_snapshot", panel_id=panel)))

A refusal is a result with an `error` key, never an exception.
"""

from horizon._wire.results import render
from horizon.client._async import AsyncClient, HorizonError
from horizon.client._sync import Client

__all__ = ["AsyncClient", "Client", "HorizonError", "render"]
