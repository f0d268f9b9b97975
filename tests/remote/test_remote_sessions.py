"""Sessions: refused, held and released."""

import asyncio
import base64
import json
import stat
import subprocess
import sys

import psutil
import pytest
from aiohttp import web

from tests.support.app import eventually
from tests.support.driver import Driver, refusal
from tests.support.provider import KEY, failure
from tests.support.webdrivers import WEBKIT, free_port, target_table

SIGN_IN = "Basic " + base64.b64encode(f"tester:{KEY}".encode()).decode()


def cloud(provider, origin=None, url=None, **more):
    secret = f'[secrets."cloud.key"]\norigins = ["{origin or provider.origin}"]\nenv = "CLOUD_KEY"\n'
    capabilities = {**WEBKIT, "sauce:options": {"accessKey": "$cloud.key"}}
    signs_in = {"username": "tester", "access_key": "$cloud.key"}
    return secret + target_table("cloud", url or provider.url, capabilities, **signs_in, **more)


def create(app, toml, **arguments):
    app.configure(toml)
    return app.client().call("browser_create", **{"target": "cloud", **arguments})


def not_created(message):
    return lambda _: failure(500, "session not created", f"{message} (key {KEY})")


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        (lambda _: web.Response(status=401), "remote_authentication_failed"),
        (
            lambda _: web.json_response({"status": 13, "value": {"message": "Authorization required"}}),
            "remote_authentication_failed",
        ),
        (not_created("Sauce Labs Authentication Error."), "remote_authentication_failed"),
        (lambda _: web.Response(status=403, text=KEY), "remote_not_entitled"),
        (not_created("[BROWSERSTACK_TIER_LIMIT_EXCEEDED] Tier limit exceeded"), "remote_not_entitled"),
        (not_created("You've exceeded your Sauce Labs concurrency limit"), "remote_not_entitled"),
        (
            lambda _: failure(500, "unknown error", "Unable to find device within 90 seconds"),
            "remote_device_unavailable",
        ),
        (not_created("No nodes support the capabilities"), "remote_device_unavailable"),
        (lambda _: failure(400, "invalid argument", "Bad capability"), "browser_unavailable"),
        (lambda _: failure(500, "unknown error", "Lambda Error"), "remote_allocation_unknown"),
        (lambda _: web.Response(status=504, text="<h1>Gateway timeout</h1>"), "remote_allocation_unknown"),
        (lambda _: web.json_response({"value": {}}), "remote_allocation_unknown"),
        (lambda _: web.json_response([]), "remote_allocation_unknown"),
        (lambda request: request.transport.abort() or web.Response(), "remote_allocation_unknown"),
        (
            lambda request: web.Response(status=302, headers={"Location": f"http://localhost:{request.url.port}/"}),
            "remote_allocation_unknown",
        ),
    ],
)
def test_a_refusal_has_its_cause_and_no_credential_and_is_not_retried(cloud_app, provider, answer, code):
    provider.reset(refusal=answer)
    result = create(cloud_app, cloud(provider))
    assert refusal(result) == code and "target cloud" in result["error"]["message"]
    assert ("$cloud.key" in result["error"]["message"]) == (code == "remote_authentication_failed")
    assert KEY not in json.dumps(result) + cloud_app.log
    assert [request.headers["Authorization"] for request in provider.requests] == [SIGN_IN]
    assert provider.asked[0]["sauce:options"] == {"accessKey": KEY}


def test_a_provider_that_never_answers_is_asked_once(cloud_app, provider):
    provider.reset(refusal=lambda _: asyncio.sleep(30, web.Response(status=504)))
    assert refusal(create(cloud_app, cloud(provider, allocation_seconds=1))) == "remote_allocation_unknown"
    assert len(provider.asked) == 1


def test_what_can_be_refused_beforehand_asks_no_provider(cloud_app, provider):
    closed = f"http://127.0.0.1:{free_port()}"
    assert refusal(create(cloud_app, cloud(provider, closed, closed))) == "browser_unavailable"
    assert refusal(create(cloud_app, cloud(provider, provider.other))) == "secret_origin_refused"
    assert refusal(create(cloud_app, cloud(provider), profile="work")) == "unsupported_backend"
    assert "Use cloud" in create(cloud_app, cloud(provider), target="grid")["error"]["message"]
    for rule in ('allowed_hosts = ["shop.example"]', "allowed_ports = [443]", "allow_private = false"):
        assert refusal(create(cloud_app, f"[policy]\n{rule}\n{cloud(provider)}")) == "action_not_allowed"
        assert refusal(cloud_app.client().call("browser_create", backend="safari")) == "action_not_allowed"
    assert not provider.requests


@pytest.mark.parametrize("granted", [{}, {"appium:deviceName": "Android GoogleAPI Emulator"}])
def test_a_device_not_known_to_be_physical_is_released_and_refused(cloud_app, provider, granted):
    provider.reset(granted=granted)
    assert refusal(create(cloud_app, cloud(provider, require_physical_device=True))) == "remote_device_rejected"
    assert provider.released == provider.opened != []


def test_a_stricter_policy_releases_an_open_panel(cloud_app, provider, webkit):
    said = {"testobject_device_name": "Pixel 8", "platformVersion": "14", "setWindowRect": False}
    provider.reset(granted=said, driver=webkit)
    created = create(cloud_app, cloud(provider, require_physical_device=True))
    assert created["remote_device"].items() >= {"name": "Pixel 8", "os_version": "14", "physical": True}.items()
    page = Driver(cloud_app.client(), created["panel_id"])
    assert page.must("panel")["capabilities"]["resize"] is False
    cloud_app.configure(f"[policy]\nallow_private = false\n{cloud(provider)}")
    assert refusal(page.call("snapshot")) == "panel_not_found"
    eventually(lambda: provider.released == provider.opened)
    assert "action_not_allowed" in [event["outcome"] for event in page.must("audit")["events"]]


def test_a_session_that_ends_is_a_crash_and_is_not_opened_again(cloud_app, provider, webkit, site):
    provider.reset(driver=webkit)
    cloud_app.configure(cloud(provider))
    page = Driver.create(cloud_app.client(), target="cloud")
    provider.end_session()
    eventually(lambda: page.must("panel").get("crashed"))
    assert refusal(page.call("navigate", url=site.origin)) == "browser_unavailable"
    page.must("close")
    assert len(provider.asked) == 1


def test_sessions_are_released_after_a_crash_and_at_the_end(own_app, provider, webkit):
    provider.reset(driver=webkit)
    own_app.environment["CLOUD_KEY"] = KEY
    own_app.configure(cloud(provider))
    Driver.create(own_app.start().client(), target="cloud")
    own_app.process.kill()
    own_app.process.wait()
    kept = own_app.home / "remote-sessions.json"
    assert stat.S_IMODE(kept.stat().st_mode) == 0o600 and json.loads(kept.read_text())["version"] == 1
    assert provider.opened[0] in kept.read_text() and KEY not in kept.read_text() and not provider.released

    own_app.start()
    eventually(lambda: not json.loads(kept.read_text())["sessions"])
    assert provider.released == provider.opened
    Driver.create(own_app.client(), target="cloud")
    own_app.stop()
    assert provider.released == provider.opened and len(provider.opened) == 2
    assert {request.headers["Authorization"] for request in provider.requests} == {SIGN_IN}


def test_a_release_that_fails_stays_on_the_list(cloud_app, provider):
    provider.releases = False
    assert refusal(create(cloud_app, cloud(provider, require_physical_device=True))) == "remote_device_rejected"
    kept = json.loads((cloud_app.home / "remote-sessions.json").read_text())["sessions"]
    assert [lease["session_id"] for lease in kept] == provider.opened


def test_safari_is_a_driver_that_ends_with_its_panel(cloud_app, site, tmp_path):
    """WebKitWebDriver stands in for safaridriver."""
    if sys.platform != "darwin":
        cloud_app.configure("")
        assert refusal(cloud_app.client().call("browser_create", backend="safari")) == "unsupported_backend"
    program = tmp_path / "safaridriver"
    program.write_text(f'#!/bin/sh\nexport HOME="{tmp_path}"\nexec WebKitWebDriver --port="$2"\n')
    program.chmod(0o700)
    cloud_app.configure(f'[browser]\nsafari_path = "{program}"\n')
    page = Driver.create(cloud_app.client(), backend="safari", url=site.page("<h1>Hello</h1>"))
    assert page.must("panel")["backend"] == "safari" and "Hello" in page.snapshot()
    [driver] = [one for one in psutil.Process(cloud_app.process.pid).children() if one.name() == "WebKitWebDriver"]
    page.must("close")
    assert not driver.is_running()


def test_selenium_is_not_imported_until_it_is_used():
    script = "import sys, horizon._server.process, horizon._remote.sessions; print('selenium' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "False\n"
