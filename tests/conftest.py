import functools
import gc
import os
import sys

import pytest
from hypothesis import settings

from horizon.backends.engines import ENGINES
from tests.support.app import RunningApp
from tests.support.panels import KeptPanels, opening_panels
from tests.support.site import Site

pytest_plugins = ["tests.support.guarded", "tests.support.scheduling"]

# No test, and nothing that one starts, may reach the developer's own keyring.
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """What is collected stays to the end, so looking for garbage in it only costs seconds."""
    gc.disable()
    try:
        with pytest.MonkeyPatch.context() as patch:
            # Only pytest can cache a test file with its asserts rewritten: scripts/prepare compiles the rest.
            patch.setattr(sys, "dont_write_bytecode", False)
            return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(50_000)  # As in a `horizon` command.
        gc.enable()


@pytest.fixture(scope="session")
def site():
    with Site() as site:
        yield site


@pytest.fixture(scope="session")
def app(tmp_path_factory):
    """One `horizon serve` for all tests that leave it as they found it."""
    with RunningApp(tmp_path_factory.mktemp("app")) as app:
        yield app.start()


@pytest.fixture
def own_app(tmp_path):
    """A home for this test alone. Its app is not started yet."""
    with RunningApp(tmp_path / "own") as app:
        yield app


@pytest.fixture(scope="session", params=list(ENGINES))
def backend(request):
    return request.param


@pytest.fixture(scope="session")
def _kept_panels(app):
    return KeptPanels(app.client("kept"))


@pytest.fixture
def browse(_kept_panels, site, backend):
    """Loads markup and returns the `Driver`. Tests take turns in one panel, as a new one is slow to open."""
    with _kept_panels.browsing(site, backend) as load:
        yield load


@pytest.fixture
def place(browse):
    """Like `browse`, for a small case in which no load is checked. See support/in_place.py."""
    return functools.partial(browse, in_place=True)


@pytest.fixture
def new_panel(app, backend):
    """Opens clean panels, in a workspace of this test's own, for tests of what a panel gathers or keeps."""
    with opening_panels(app, backend) as open_panel:
        yield open_panel
