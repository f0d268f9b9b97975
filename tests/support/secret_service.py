"""A real GNOME keyring of a test's own, on a session bus of its own."""

import os
import shutil
import subprocess

from tests.support.app import eventually

is_installed = all(map(shutil.which, ("dbus-daemon", "dbus-send", "gnome-keyring-daemon")))
# It names no folder of services, so the bus starts nothing: neither the developer's keyring nor a prompt.
_BUS = """<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""


class SecretService:
    """The bus has no keyring until `start`."""

    def __init__(self, folder):
        self._folder, self._daemon = folder, None
        folder.mkdir()
        (folder / "bus.conf").write_text(_BUS)
        command = ["dbus-daemon", "--nofork", "--print-address", f"--config-file={folder / 'bus.conf'}"]
        self._bus = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.environment = {"DBUS_SESSION_BUS_ADDRESS": self._bus.stdout.readline().strip()}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        self._bus.terminate()
        self._bus.communicate(timeout=10)

    def _ask(self, method, argument):
        command = ["dbus-send", "--session", "--print-reply", "--dest=org.freedesktop.secrets"]
        command += ["/org/freedesktop/secrets", f"org.freedesktop.Secret.Service.{method}", argument]
        return subprocess.run(command, env=os.environ | self.environment, capture_output=True, text=True).stdout

    def start(self, name):
        """Serve the keyring of this name, unlocked. A new name gives an empty one."""
        self.stop()
        (home := self._folder / name).mkdir(mode=0o700, exist_ok=True)
        own = {"PATH": os.environ["PATH"], "HOME": str(home), "XDG_RUNTIME_DIR": str(home), **self.environment}
        command = ["gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self._daemon = subprocess.Popen(command, env=own, stdin=subprocess.PIPE, **quiet)
        with self._daemon.stdin as password:
            password.write(b"made-up")
        eventually(lambda: "collection/login" in self._ask("ReadAlias", "string:default"))

    def lock(self):
        assert "login" in self._ask("Lock", "array:objpath:/org/freedesktop/secrets/collection/login")

    def stop(self):
        if self._daemon:
            self._daemon.terminate()
            self._daemon.wait(10)
            self._daemon = None
