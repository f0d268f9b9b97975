"""What a watcher is shown while an agent works."""

import asyncio

from horizon.backends.contract import Size
from tests.support.scripted import Control


async def test_in_a_run_of_quick_steps_their_pictures_stand_in_for_the_stream(stage, monkeypatch):
    monkeypatch.setattr("horizon._browsing.live_view._ACTION_SECONDS", 60)
    button = Control("button", "Add", lambda tab: tab.say("Added"))
    await stage.show(button)
    streams, pictures, view = asyncio.Queue(), asyncio.Queue(), stage.panel.live_view

    async def glimpse():
        return b"after %d" % button.clicks

    stage.tab.stream, stage.tab.glimpse = streams.put, glimpse
    view.watch(pictures.put_nowait, Size(640, 400))
    assert await streams.get() == Size(640, 400)
    for _ in range(3):
        await stage.click("Add")
    assert await streams.get() is None
    while (await pictures.get()).jpeg != b"after 3":
        assert streams.empty()

    monkeypatch.setattr("horizon._browsing.live_view._ACTION_SECONDS", 0.01)
    view.yield_to_action(pictured=True)
    view.yield_to_action(pictured=True)
    assert await streams.get() == Size(640, 400)
