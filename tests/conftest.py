import pytest
from hypothesis import settings

from horizon.backends.engines import ENGINES
from tests.support.app import RunningApp
from tests.support.driver import Driver
from tests.support.site import Site

pytest_plugins = ["tests.support.guarded"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A worker takes a whole file, or a whole folder whose tests share a window or browsers."""
    for item in items:
        folder = item.path.parent.name
        group = folder if folder in ("window", "page_scripts") else f"{folder}.{item.path.stem}"
        item.add_marker(pytest.mark.xdist_group(group))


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
    return app.client("kept"), {}


@pytest.fixture
def browse(_kept_panels, site, backend):
    """Loads markup and returns the `Driver`. Tests take turns in one panel, as a new one is slow to open."""
    client, drivers = _kept_panels
    driver = drivers.pop(backend, None) or Driver.create(client, backend=backend)

    def load(html, files=None, headers=None):
        driver.go(site.page(html, files, headers))
        return driver

    yield load
    status = driver.call("panel")
    as_new = status.get("viewport") == {"width": 1280, "height": 800} and not status.get("crashed")
    if as_new and len(status["page"]["tabs"]) == 1 and "dialog" not in status["page"]:
        drivers[backend] = driver
    else:
        driver.call("close")


@pytest.fixture
def new_panel(app, backend, request):
    """Opens clean panels, in a workspace of this test's own, for tests of what a panel gathers or keeps."""
    client = app.client(f"test-{id(request.node)}")
    yield lambda **arguments: Driver.create(client, **{"backend": backend, **arguments})
    for panel in client.call("browser_list")["panels"]:
        client.call("browser_close", panel_id=panel["panel_id"])
    client.close()
