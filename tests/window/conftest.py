import gc
import logging
import shutil

import pytest

from horizon.backends.chromium.user_agent import NOTE
from horizon.backends.engines import ENGINES
from horizon.panels.startup import start_qt
from tests.support.display import Display
from tests.support.in_place import put_in_place
from tests.window.desk import Desk, finish, qt_loop, spin, until
from tests.window.no_browser import ScriptedSite


def pytest_collection_modifyitems(items):
    """An empty window costs `sit` its panels, so the tests that take turns in those run together, engine by engine."""

    def turn(item):
        return (0, item.callspec.params["backend"]) if "sit" in item.fixturenames else (1, "")

    places = [place for place, item in enumerate(items) if "_loop" in item.fixturenames]
    for place, item in zip(places, sorted((items[place] for place in places), key=turn), strict=True):
        items[place] = item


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
    gc.freeze()  # The loop's end undid this.


@pytest.fixture(scope="package")
def _shared_desk(_loop, tmp_path_factory):
    """One for all modules, as its browsers take seconds to start."""
    desk = Desk(tmp_path_factory.mktemp("window"))
    yield desk
    desk.close()


@pytest.fixture
def _desk(_shared_desk):
    _shared_desk.bring_forward()
    return _shared_desk


@pytest.fixture
def new_home(_shared_desk, tmp_path):
    """For an app of the test's own. It has what the shared one found out about Chromium, which saves a start of it."""
    if (note := _shared_desk.home.state / NOTE).exists():
        shutil.copy(note, tmp_path)
    return tmp_path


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
    if any(workspace.listed for workspace in _desk.app.workspaces.values()):
        _desk.clear()
    yield _desk
    _desk.clear()


@pytest.fixture
def scripted_site(desk, monkeypatch):
    """Puts the scripted backend in Chromium's place, and gives it pages."""
    monkeypatch.setitem(desk.app.engines, "chromium", engine := ScriptedSite())
    return engine


@pytest.fixture
def approving(_desk):
    _desk.home.config.write_text("[policy]\napprove = 'commitments'")
    finish(_desk.app.reload_config())
    yield
    _desk.home.config.unlink()
    finish(_desk.app.reload_config())


@pytest.fixture
def armed_at_once(monkeypatch):
    """In panels that open from now on, Approve does not wait to be enabled."""
    monkeypatch.setattr("horizon.panels.tile.banner._ARMING_MILLIS", 0)


def _shorten_the_rest(patch):
    patch.setattr("horizon._page.load_waits._DEBOUNCE_SECONDS", 0)
    patch.setattr("horizon._page.load_waits._STILL_MILLIS", 0)


@pytest.fixture
def quick_hand_back(monkeypatch):
    """For a page that does nothing late: the agent gets it back with no wait for it to come to rest."""
    _shorten_the_rest(monkeypatch)


@pytest.fixture
def quick_refusal(monkeypatch):
    """A click does not wait for a disabled control to be enabled."""
    monkeypatch.setattr("horizon._steps.actions.aim._PASSING_SECONDS", 0)


@pytest.fixture(params=list(ENGINES))
def backend(request):
    """Not once a session, as elsewhere: each module would then be run through twice."""
    return request.param


@pytest.fixture(scope="package")
def _seats():
    return {}


@pytest.fixture
def sit(_desk, _seats, _no_faults, site, backend):
    """Loads markup in an agent's panel, and returns its `Seat`. Tests take turns in one panel of each engine."""
    seat = _seats.pop(backend, None)
    if seat is None or seat.panel.closed:
        seat = _desk.open(agent=_desk.agent(workspace=backend), backend=backend)

    def load(html, files=None, *, in_place=False):
        if in_place:
            put_in_place(seat.driver, site, html)
        else:
            seat.driver.go(site.page(html, files))
        _desk.window.reveal(seat.panel)
        spin()
        return seat

    yield load
    _desk.tidy()
    finish(seat.panel.recording.stop_network())
    with pytest.MonkeyPatch.context() as patch:
        # The next test loads another page, so this one need not come to rest first.
        _shorten_the_rest(patch)
        seat.tile.person.hand_back()
        until(lambda: not seat.panel.control.returning)
    if len(seat.panel.tabs.all) == 1 and not (seat.panel.page.blocked or seat.panel.closed):
        _seats[backend] = seat
    else:
        seat.driver.call("close")
