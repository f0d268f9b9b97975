"""An app with a workspace for each policy that the tests need."""

import pytest

from tests.support.app import RunningApp
from tests.support.driver import Driver
from tests.support.panels import KeptPanels, close_panels

SECRET = 'Sésame "4821" & more+'
KEY = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ"


@pytest.fixture(scope="session")
def _limited_app(tmp_path_factory):
    with RunningApp(tmp_path_factory.mktemp("limited")) as app:
        app.environment |= {"TEST_SECRET": SECRET, "TEST_CARD": "4111111111111111", "TEST_HTTP": "sesame-4821"}
        app.environment |= {"TEST_KEY": KEY}
        yield app.start()


@pytest.fixture
def limited(_limited_app, backend):
    """Sets `config.toml`, and opens a panel under it."""
    app, client = _limited_app, _limited_app.client("limited")

    def open_panel(toml, **arguments):
        app.configure(toml)
        driver = Driver.create(client, backend=backend, **arguments)
        driver.app = app
        return driver

    yield open_panel
    close_panels(client)


@pytest.fixture(scope="session")
def _kept_limited_panels(_limited_app):
    return KeptPanels(_limited_app.client("kept"))


@pytest.fixture
def browse_under(limited, _limited_app, _kept_limited_panels, site, backend):
    """Sets `config.toml`, and loads markup as `browse` does. It names `limited` so as to run on that app's worker."""
    with _kept_limited_panels.browsing(site, backend) as browse:

        def load(toml, html, files=None):
            _limited_app.configure(toml)
            driver = browse(html, files)
            driver.app = _limited_app
            return driver

        yield load
        _limited_app.configure("")
