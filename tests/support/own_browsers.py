"""Stand-ins for the person's own browsers: real ones in folders of their own, and a Firefox profile written by hand."""

import contextlib
import json
import os
import sqlite3
import subprocess

import cramjam

from horizon.backends.chromium import installation as chromium
from horizon.backends.chromium.switches import ordinary_switches
from horizon.backends.firefox import installation as firefox
from horizon.backends.firefox.preferences import write_ordinary_preferences
from horizon.backends.firefox.process import QUIET

_NOWHERE = 1
_COOKIE_COLUMNS = "host, path, name, value, expiry, isSecure, isHttpOnly, sameSite, originAttributes"


@contextlib.contextmanager
def running_chromium(folder, display, url):
    """With remote debugging on, as after a tick at chrome://inspect. It reaches only loopback."""
    folder.mkdir()
    (folder / "Local State").write_text(json.dumps({"devtools": {"remote_debugging": {"user-enabled": True}}}))
    switches = [one for one in ordinary_switches(folder, _NOWHERE) if not one.startswith("--proxy-bypass")]
    switches.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost")
    command = [chromium.locate(None).require(), *switches, "--window-position=0,0", url]
    browser = subprocess.Popen(command, env=os.environ | display.environment, stderr=subprocess.DEVNULL)
    try:
        yield
    finally:
        browser.terminate()
        browser.wait(30)


def run_firefox(folder, url):
    """Until the page closes its window. It reaches only loopback."""
    folder.mkdir()
    write_ordinary_preferences(folder, _NOWHERE)
    with (folder / "user.js").open("a") as preferences:
        preferences.write('\nuser_pref("network.proxy.allow_hijacking_localhost", false);\n')
    command = [firefox.find(None).require(), "--headless", "--no-remote", "--profile", folder, url]
    subprocess.run(command, env=os.environ | QUIET, capture_output=True, timeout=90, check=True)


def cookie_row(host, name, value="1", expiry=4_000_000_000_000, secure=0, same_site=256, attributes=""):
    return host, "/", name, value, expiry, secure, 1, same_site, attributes


def write_firefox_profile(folder, cookies=(), session=(), local_storage=None):
    """`local_storage` has each origin's items by the name of its folder, such as https+++example.com."""
    folder.mkdir(parents=True)
    with contextlib.closing(sqlite3.connect(folder / "cookies.sqlite")) as database, database:
        database.execute(f"CREATE TABLE moz_cookies ({_COOKIE_COLUMNS})")
        database.executemany("INSERT INTO moz_cookies VALUES (?, ?, ?, CAST(? AS TEXT), ?, ?, ?, ?, ?)", cookies)
    packed = cramjam.lz4.compress_block(json.dumps({"cookies": list(session)}).encode())
    (folder / "sessionstore.jsonlz4").write_bytes(b"mozLz40\0" + bytes(packed))
    for name, items in (local_storage or {}).items():
        (folder / "storage/default" / name / "ls").mkdir(parents=True)
        file = folder / "storage/default" / name / "ls/data.sqlite"
        with contextlib.closing(sqlite3.connect(file)) as database, database:
            database.execute("CREATE TABLE data (key, value, conversion_type DEFAULT 1, compression_type DEFAULT 0)")
            database.executemany("INSERT INTO data (key, value) VALUES (?, ?)", items.items())
    return folder
