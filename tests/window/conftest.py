import logging

import pytest

from horizon.backends.engines import ENGINES
from horizon.panels.startup import start_qt
from tests.support.display import Display
from tests.window.desk import Desk, qt_loop, spin, until


@pytest.fixture(scope="session")
def qapp():
    # Qt ends the process if its display goes first.
    display = Display(until_unused=True)
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {**display.environment, "DBUS_SESSION_BUS_ADDRESS": "disabled:"}.items():
            patch.setenv(name, value)
        return start_qt()


@pytest.fixture(scope="package")
def _loop(qapp):
    with qt_loop(qapp):
        yield


@pytest.fixture(scope="package")
def _shared_desk(_loop, tmp_path_factory):
    """One for all modules, as its browsers take seconds to start."""
    desk = Desk(tmp_path_factory.mktemp("window"))
    yield desk
    desk.close()


@pytest.fixture(scope="module")
def _desk(_shared_desk):
    _shared_desk.bring_forward()
    yield _shared_desk
    _shared_desk.clear()


@pytest.fixture
def notices(monkeypatch):
    """Desktop notifications, which no test may send."""
    sent = []
    monkeypatch.setattr("horizon.panels.window.notify", lambda _, title, words: sent.append((title, words)))
    return sent


@pytest.fixture
def _no_faults(qtbot, caplog, notices):
    """With qtbot, an exception in a slot fails the test. So does a logged one."""
    yield
    assert not [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]


@pytest.fixture
def desk(_desk, _no_faults):
    """An empty window."""
    yield _desk
    _desk.clear()


@pytest.fixture(params=list(ENGINES))
def backend(request):
    """Not once a session, as elsewhere: each module would then be run through twice."""
    return request.param


@pytest.fixture(scope="module")
def _seats():
    return {}


@pytest.fixture
def sit(_desk, _seats, _no_faults, site, backend):
    """Loads markup in an agent's panel, and returns its `Seat`. Tests take turns in one panel of each engine."""
    seat = _seats.pop(backend, None) or _desk.open(agent=_desk.agent(workspace=backend), backend=backend)

    def load(html, files=None):
        seat.driver.go(site.page(html, files))
        _desk.window.reveal(seat.panel)
        spin()
        return seat

    yield load
    _desk.tidy()
    with pytest.MonkeyPatch.context() as patch:
        # The next test loads another page, so this one need not come to rest first.
        patch.setattr("horizon._page.load_waits._DEBOUNCE_SECONDS", 0)
        patch.setattr("horizon._page.load_waits._STILL_MILLIS", 0)
        seat.tile.person.hand_back()
        until(lambda: not seat.panel.control.returning)
    if len(seat.panel.tabs.all) == 1 and not (seat.panel.page.blocked or seat.panel.closed):
        _seats[backend] = seat
    else:
        seat.driver.call("close")
