"""What is taken as a provider's word on its device, and what a target's table may hold."""

import json

import pytest

from horizon._config.file import ConfigError, load_config
from horizon.backends.contract import Credentials
from horizon.backends.webdriver.providers import device_of
from horizon.backends.webdriver.server import Server
from horizon.backends.webdriver.session import Session

IOS = {"platformName": "iOS", "appium:automationName": "XCUITest", "appium:deviceName": "iPhone 15"}
DETAILS = {"browserstack_executor": json.dumps({"device": "iPhone 11", "os": "ios", "os_version": "14.2"})}


async def described(provider, asked, browserstack=False, api=None):
    session = await Session.open(Server(provider.url), asked, 10)
    try:
        return await device_of(session, asked, browserstack, api)
    finally:
        session.hang_up()


@pytest.mark.parametrize(
    ("asked", "granted", "scripts", "physical"),
    [
        ({}, {"platformName": "linux"}, {}, None),
        ({"LT:Options": {"isRealMobile": True}}, {"isRealMobile": True}, {}, None),
        ({"bstack:options": {"realMobile": "true"}}, {"realMobile": "false"}, {}, False),
        ({}, {"realMobile": "true"}, {}, True),
        ({}, {"testobject_device_name": "Pixel 8"}, {}, True),
        ({}, {"realDevice": True, "appium:deviceUDID": "emulator-5554"}, {}, False),
        ({}, {"appium:deviceName": "iPhone Simulator"}, {}, False),
        ({}, {"safari:useSimulator": True}, {}, False),
        ({}, IOS, {"mobile: deviceInfo": {"isSimulator": False}}, True),
        ({}, IOS, {"mobile: deviceInfo": {"isSimulator": True}}, False),
        ({}, IOS, {}, None),
    ],
)
async def test_only_the_providers_own_word_makes_a_device_physical(provider, asked, granted, scripts, physical):
    provider.reset(granted=granted, scripts=scripts)
    assert (await described(provider, asked)).physical is physical


@pytest.mark.parametrize(
    ("version", "real", "physical"), [("14", True, True), ("14", False, False), ("15", True, None)]
)
async def test_browserstack_is_asked_for_the_session_and_its_list(provider, version, real, physical):
    provider.reset(scripts=DETAILS)
    provider.browsers = [
        {"device": None, "os_version": "10", "real_mobile": None},
        {"device": "iPhone 11", "os_version": version, "real_mobile": real},
    ]
    device = await described(provider, {}, True, Server(provider.origin, Credentials("a", "b")))
    assert (device.name, device.os, device.os_version, device.physical) == ("iPhone 11", "ios", "14.2", physical)
    assert provider.seen("browsers.json")[0].headers["Authorization"] == "Basic YTpi"


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ('url = "https://me:hunter2@grid.example"', "no credentials"),
        ('url = "grid.example"', "with its scheme"),
        ('url = "https://grid.example"\nusername = "me"\naccess_key = "hunter2"', "never the value"),
        ('url = "https://grid.example"\ncapabilities."sauce:options".accessKey = "hunter2"', "never the value"),
        ('url = "https://grid.example"\nusername = "me"', "both"),
        ('url = "https://grid.example"\nrequire_physical = true', "require_physical_device"),
    ],
)
def test_a_faulty_target_is_explained_without_its_values(tmp_path, table, words):
    (tmp_path / "config.toml").write_text(f"[targets.grid]\n{table}\n")
    with pytest.raises(ConfigError, match=words) as raised:
        load_config(tmp_path / "config.toml")
    assert "hunter2" not in str(raised.value) and "targets.grid" in str(raised.value)
