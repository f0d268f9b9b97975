"""Real WebDriver servers on loopback, whose browsers can reach nothing else."""

import contextlib
import os
import shutil
import socket
import subprocess

import psutil
import tomlkit

from horizon._processes import lives
from tests.support.app import eventually

_CHROMIUM_SWITCHES = [
    "--headless=new",
    "--no-sandbox",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    # Pages of the browser's own, and processes that no page would use.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,SpareRendererForSitePerProcess",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]
CHROMIUM = {
    "browserName": "chrome",
    "goog:chromeOptions": {"binary": shutil.which("chromium") or "", "args": _CHROMIUM_SWITCHES},
}
WEBKIT = {"browserName": "MiniBrowser"}


def target_table(name, url, capabilities, **more):
    return tomlkit.dumps({"targets": {name: {"url": url, **more, "capabilities": capabilities}}})


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


class WebDriverServer:
    def __init__(self, program, folder, environment=None):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        folders = dict.fromkeys(("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(folder))
        quiet = {"NO_AT_BRIDGE": "1", "GIO_USE_PROXY_RESOLVER": "dummy"}
        self._process = psutil.Popen(
            [program, f"--port={port}"],
            env=os.environ | folders | quiet | (environment or {}),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        eventually(lambda: any(one.status == psutil.CONN_LISTEN for one in self._process.net_connections()))

    def browsers(self):
        """The processes of its sessions."""
        return [child for child in self._process.children(recursive=True) if lives(child)]

    def end_browsers(self):
        for process in self.browsers():
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.end_browsers()
        self._process.kill()
        self._process.wait(10)
