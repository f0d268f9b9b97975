"""An X display of a test's own."""

import os
import subprocess


class Display:
    """With `until_unused` the server is not stopped: it ends by itself when its last client leaves."""

    def __init__(self, width=1600, height=1000, until_unused=False):
        read, write = os.pipe()
        command = ["Xvfb", "-displayfd", str(write), "-screen", "0", f"{width}x{height}x24", "-nolisten", "tcp"]
        command.append("-terminate" if until_unused else "-noreset")
        self._server = subprocess.Popen(command, pass_fds=[write], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        os.close(write)
        with os.fdopen(read) as told:
            self.name = f":{int(told.readline())}"
        self.environment = {
            "DISPLAY": self.name,
            "QT_QPA_PLATFORM": "xcb",
            "QT_IM_MODULE": "compose",
            "LC_ALL": "C.UTF-8",
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.terminate()
        self._server.wait(10)

    def run(self, *words, **options):
        """One of X's own programs, such as xdotool, and what it printed."""
        options = {"env": os.environ | self.environment, "stdout": subprocess.PIPE, "check": True, **options}
        return subprocess.run(list(map(str, words)), encoding="utf-8", timeout=30, **options).stdout
