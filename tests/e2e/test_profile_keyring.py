"""Chromium's profiles and a real keyring."""

import contextlib
import json
import sqlite3

import pytest

from tests.support import secret_service
from tests.support.driver import Driver

pytestmark = pytest.mark.skipif(not secret_service.is_installed, reason="needs gnome-keyring and dbus")


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_profile_opens_only_with_its_own_key(own_app, site, tmp_path):
    url = site.page("<h1>Shop</h1>")

    def cookies_of(profile, then_set=""):
        driver = Driver.create(client, profile=profile, url=url)
        found = driver.value(f"(had => (document.cookie = '{then_set}', had))(document.cookie)")
        driver.must("close")
        return found

    def stored(profile):
        (folder,) = own_app.home.glob(f"profiles/*/chromium/{profile}")
        with contextlib.closing(sqlite3.connect(next(folder.rglob("Cookies")))) as database:
            ((value,),) = database.execute("SELECT encrypted_value FROM cookies")
        return json.loads((folder / "profile.json").read_text())["version"], value[:3]

    def why_refused(profile):
        before = contents(own_app.home / "profiles")
        error = client.call("browser_create", profile=profile)["error"]
        assert error["code"] == "browser_unavailable" and contents(own_app.home / "profiles") == before
        return error["message"]

    with secret_service.SecretService(tmp_path / "keyrings") as service:
        own_app.environment |= service.environment
        del own_app.environment["PYTHON_KEYRING_BACKEND"]
        client = own_app.start().client()
        service.start("mine")
        cookies_of("work", "user=me")
        own_app.configure("browser.keyring = false")
        cookies_of("jobs", "user=robot")
        assert (stored("work"), stored("jobs")) == ((2, b"v11"), (1, b"v10"))

        own_app.configure("")
        service.lock()
        assert "is locked" in why_refused("work")
        assert "--no-keyring" in why_refused("new")
        service.stop()
        assert "no keyring can be reached" in why_refused("work")
        service.start("another")
        assert "different key" in why_refused("work")
        service.start("mine")
        assert (cookies_of("work"), cookies_of("jobs")) == ("user=me", "user=robot")
        assert stored("jobs") == (1, b"v10")
