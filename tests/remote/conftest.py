import pytest

from tests.support.app import RunningApp
from tests.support.display import Display
from tests.support.provider import KEY, SECRET, Provider
from tests.support.webdrivers import WebDriverServer


@pytest.fixture(scope="session")
def display():
    with Display() as display:
        yield display


@pytest.fixture(scope="session")
def cloud_app(tmp_path_factory, display):
    """For all modules, so a test or its fixture writes the config.toml that it needs."""
    with RunningApp(tmp_path_factory.mktemp("remote")) as app:
        app.environment |= {"CLOUD_KEY": KEY, "SITE_PASSWORD": SECRET, "DISPLAY": display.name, "NO_AT_BRIDGE": "1"}
        yield app.start()


@pytest.fixture(scope="session")
def chromedriver(tmp_path_factory):
    with WebDriverServer("chromedriver", tmp_path_factory.mktemp("chromedriver")) as server:
        yield server


@pytest.fixture(scope="session")
def webkit(tmp_path_factory, display):
    with WebDriverServer("WebKitWebDriver", tmp_path_factory.mktemp("webkit"), display.environment) as server:
        yield server


@pytest.fixture(scope="session")
def _provider():
    with Provider() as provider:
        yield provider


@pytest.fixture
def provider(_provider):
    _provider.reset()
    return _provider
