"""An app with a workspace for each policy that the tests need."""

import pytest

from tests.support.app import RunningApp
from tests.support.driver import Driver
from tests.support.panels import close_panels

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
