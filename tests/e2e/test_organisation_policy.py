"""Real policies of an organisation's, which only the app under test and its browsers can see."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support import app as apps
from tests.support.doctor import findings
from tests.support.driver import Driver, refusal

pytestmark = pytest.mark.skipif(not shutil.which("bwrap"), reason="It takes bubblewrap.")

FILES = {"chromium": "chromium/policies/managed/proxy.json", "firefox": "firefox/policies/policies.json"}
DIRECT = {
    "chromium": {"ProxySettings": {"ProxyMode": "direct"}},
    "firefox": {"policies": {"Proxy": {"Mode": "none", "Locked": True}}},
}


@pytest.fixture
def set_policy(tmp_path, monkeypatch):
    """Every command gets an /etc of its own, in which the browsers' folders are this test's."""
    own = {name: tmp_path / "etc" / name for name in FILES}
    words = ["bwrap", "--dev-bind", "/", "/", "--tmpfs", "/etc"]
    for entry in Path("/etc").iterdir():
        if entry.name not in own:
            words += ["--ro-bind-try", str(entry), str(entry)]
    for name, folder in own.items():
        (tmp_path / "etc" / FILES[name]).parent.mkdir(parents=True)
        words += ["--ro-bind", str(folder), f"/etc/{name}"]
    monkeypatch.setattr(apps, "HORIZON", [*words, *apps.HORIZON])
    return lambda name, policy: (tmp_path / "etc" / FILES[name]).write_text(json.dumps(policy))


def test_a_policy_for_the_proxy_leaves_only_what_stays_guarded(own_app, site, backend, set_policy):
    set_policy(backend, DIRECT[backend])
    own_app.configure(f'browser.backend = "{backend}"\npolicy.allowed_hosts = ["localhost"]')
    outside = f"http://127.0.0.1:{site.port}/past-the-guard-{backend}"
    url = site.page("Here").replace("127.0.0.1", "localhost")
    assert own_app.run("call", "browser_list").returncode == 0  # It starts the app.
    driver = Driver.create(own_app.client(), backend=backend, url=url)
    fetch = f"fetch('{outside}', {{mode: 'no-cors'}}).then(() => 'reached', () => 'stopped')"
    assert driver.must("evaluate", expression=fetch)["page"]["value"] == "stopped"

    refused = own_app.client().call("browser_create", backend=backend, profile="work", allow_additional=True)
    assert refusal(refused) == "browser_unavailable"
    assert {"chromium": "ProxySettings", "firefox": "network.proxy.type"}[backend] in refused["error"]["message"]

    flags = "--profile", "work", "--backend", backend, "--workspace", "tests"
    done = own_app.run("sign-in", url, *flags, env=own_app.environment | {"DISPLAY": ":none"})
    assert done.returncode == 1 and refused["error"]["message"] in done.stdout + done.stderr
    assert not site.seen(f"/past-the-guard-{backend}")


def test_the_doctor_names_a_policy_and_what_it_leaves(own_app, set_policy):
    set_policy("chromium", DIRECT["chromium"])
    set_policy("firefox", {"policies": {"Proxy": {"Mode": "system", "Passthrough": "127.0.0.1", "Locked": True}}})
    own_app.configure('browser.backend = "firefox"')
    done = own_app.run("doctor")
    found = findings(done)
    assert found["chromium"][0] == "note" and "panels with no profile work" in found["chromium"][1]
    assert found["firefox"][0] == "fault" and "network.proxy.no_proxies_on" in found["firefox"][1]
    assert done.returncode == 1
