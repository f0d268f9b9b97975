import asyncio
from unittest.mock import AsyncMock

import pytest

from horizon.backends.contract import BackendError
from horizon.backends.firefox.navigation import Navigation


async def test_a_navigation_ends_with_its_tab():
    connection, url = AsyncMock(), "https://shop.example/"
    connection.send.return_value = {"navigation": "1"}
    navigation = Navigation(connection, "tab", lambda event: None)
    navigation.on_started({"navigation": "1", "url": url})
    asyncio.get_running_loop().call_soon(navigation.on_tab_gone)
    with pytest.raises(BackendError, match="gone"):
        await navigation.go(url)
