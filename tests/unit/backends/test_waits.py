import asyncio

import pytest

from horizon.backends.tasks import in_time


@pytest.mark.parametrize("fails", [False, True])
async def test_a_stop_that_comes_just_as_the_work_ends_is_not_lost(fails):
    work = asyncio.get_running_loop().create_future()
    waiting = asyncio.create_task(in_time(work, 10))
    await asyncio.sleep(0)
    work.set_exception(ValueError()) if fails else work.set_result("done")
    waiting.cancel()
    await asyncio.wait([waiting])
    assert waiting.cancelled()


async def test_work_ends_with_its_result_or_its_time():
    assert await in_time(asyncio.sleep(0, "done"), 10) == "done"
    with pytest.raises(TimeoutError):
        await in_time(asyncio.Event().wait(), 0.001)
