import asyncio
import inspect

import pytest

from horizon.backends.tasks import Tasks, wait_at_most
from tests.support.app import RunningApp


async def test_work_inside_a_task_that_is_cancelled_before_it_begins_is_closed():
    tasks, work = Tasks(), asyncio.sleep(60)
    wrapper = wait_at_most(work, 60)
    tasks.spawn(wait_at_most(wrapper, 60), "wrapped twice")
    await tasks.close()
    assert {inspect.getcoroutinestate(one) for one in (work, wrapper)} == {inspect.CORO_CLOSED}


def test_a_warning_in_the_log_of_an_app_fails_its_test(tmp_path):
    with pytest.raises(AssertionError, match="never awaited"), RunningApp(tmp_path) as app:
        (app.home / "horizon.log").write_text("events.py:88: RuntimeWarning: coroutine 'load' was never awaited\n")
