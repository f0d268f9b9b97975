"""Chromium's stream of pictures, on a session that drops some of its starts."""

import asyncio

import pytest

from horizon.backends.chromium import live_view
from horizon.backends.contract import Size
from horizon.backends.tasks import Tasks

FRAME = {"sessionId": 1, "data": "", "metadata": {"deviceWidth": 8, "deviceHeight": 6}}


class Session:
    def __init__(self, silent_starts):
        self.silent_starts, self.starts = silent_starts, 0

    def on(self, _, listener):
        self.listener = listener

    async def send(self, method, **_):
        if method == "Page.startScreencast":
            self.starts += 1
            if self.starts > self.silent_starts:
                self.listener(FRAME)


@pytest.mark.parametrize(
    ("silent_starts", "is_stopped", "starts", "pictures"),
    [(0, False, 1, 1), (2, False, 3, 1), (99, False, 4, 0), (99, True, 1, 0)],
)
async def test_a_silent_stream_starts_again_a_few_times(monkeypatch, silent_starts, is_stopped, starts, pictures):
    monkeypatch.setattr(live_view, "_SILENT_SECONDS", 0)
    session, shown, others = Session(silent_starts), [], asyncio.all_tasks()
    stream = live_view.Screencast(session, live_view.PictureBudget(), Tasks(), shown.append)
    await stream.set(Size(8, 6))
    if is_stopped:
        await stream.set(None)
    while running := asyncio.all_tasks() - others:
        await asyncio.gather(*running)
    assert (session.starts, len(shown)) == (starts, pictures)
