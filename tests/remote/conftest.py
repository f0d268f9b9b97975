import pytest

from tests.support.display import Display
from tests.support.provider import Provider
from tests.support.webdrivers import WebDriverServer


@pytest.fixture(scope="session")
def display():
    with Display() as display:
        yield display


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
