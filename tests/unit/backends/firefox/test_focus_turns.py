import asyncio

from horizon.backends.firefox import focus


async def test_tabs_take_turns_in_order():
    turns, log = focus.FocusTurns(), []

    async def work(tab):
        async with turns.take(tab):
            log.append(tab)
            await asyncio.sleep(0)
            log.append(turns.latest)

    await asyncio.gather(*map(work, "abc"))
    assert "".join(log) == "aabbcc"


async def test_a_tab_that_hangs_loses_its_turn(monkeypatch):
    monkeypatch.setattr(focus, "_IDLE_SECONDS", 0.01)
    turns = focus.FocusTurns()
    async with asyncio.timeout(10), turns.take("stuck"), turns.take("next"):
        assert turns.latest == "next"
