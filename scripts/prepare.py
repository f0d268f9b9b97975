"""Makes `.venv` from the pinned versions, and installs what the system lacks. It is quick when nothing is missing.

It speaks on standard error alone, since the command that follows it may be `horizon mcp`.
"""

from __future__ import annotations

import argparse
import contextlib
import hashlib
import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from horizon._cli import system_packages  # noqa: E402 - The project is not installed yet.

VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
LIBRARIES = ROOT / "tests" / "libraries"
PACKAGES = ("panels", "backends", "capture", "assets")
LOCKS = {"app": "requirements.txt", "tests": "requirements-dev.txt", "ci": "requirements-dev.txt"}
FURTHER_GROUPS = {"app": [], "tests": ["tests"], "ci": ["tests", "ci"]}


def say(words: str) -> None:
    print(f"horizon: {words}", file=sys.stderr, flush=True)


def succeeds(*command: str | Path) -> bool:
    try:
        return subprocess.call(command, stdin=subprocess.DEVNULL, stdout=sys.stderr) == 0
    except OSError:
        return False


def succeeds_as_root(*command: str) -> bool:
    # Through env, because sudo drops the caller's variables.
    return succeeds(*system_packages.as_root(["env", "DEBIAN_FRONTEND=noninteractive", *command]))


def install_packages(manager: str, packages: list[str]) -> None:
    shown = system_packages.as_root(system_packages.install_command(manager, packages))
    if os.environ.get("HORIZON_NO_SYSTEM_PACKAGES") or not shutil.which(shown[0]):
        say(f"System packages are missing. To install them: {shlex.join(shown)}")
        return
    say(f"Installing system packages: {shlex.join(shown)}")
    if not succeeds_as_root("true"):
        return
    if manager == "apt-get":
        succeeds_as_root(manager, "update", "-qq")
    if not succeeds_as_root(*system_packages.install_command(manager, packages)) and len(packages) > 1:
        # One package that this system does not offer must not keep the others out.
        for package in packages:
            succeeds_as_root(*system_packages.install_command(manager, [package]))


def install_needs(*groups: str) -> None:
    needs, manager = system_packages.unmet(*groups), system_packages.package_manager()
    if manager and (packages := system_packages.packages_for(needs, manager)):
        install_packages(manager, packages)
        needs = system_packages.unmet(*groups)
    if needs:
        say(f"Going on without {system_packages.describe(needs)}.")


def make_venv() -> None:
    # Debian and Ubuntu ship this part of Python apart.
    if importlib.util.find_spec("ensurepip") is None and system_packages.package_manager() == "apt-get":
        install_packages("apt-get", [f"python3.{sys.version_info.minor}-venv"])
    say(f"Making {VENV} with Python {sys.version.split()[0]}.")
    if not succeeds(sys.executable, "-m", "venv", "--clear", VENV):
        sys.exit(f"horizon: {VENV} could not be made. Mend the fault above, and run this again.")


def install_pinned(lock: Path) -> None:
    # The path counts because the project is installed as a link to its checkout.
    wanted = hashlib.sha256(lock.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)).hexdigest()
    stamp = VENV / f"{lock.stem}.installed"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    if not os.access(VENV, os.W_OK):
        sys.exit(f"horizon: {VENV} needs an update but belongs to another user. Remove it, and run this again.")
    say(f"Installing the Python packages of scripts/{lock.name} into {VENV}.")
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps"]
    if not (succeeds(*pip, "-r", lock) and succeeds(*pip, "--no-build-isolation", "-e", ROOT)):
        sys.exit("horizon: pip failed. Mend the fault above (often the network), and run this again.")
    # pip compiles nothing of a linked project, and some systems never save bytecode by themselves.
    succeeds(PYTHON, "-m", "compileall", "-q", *(ROOT / name for name in ("horizon", *PACKAGES)))
    stamp.write_text(wanted)


def install_test_libraries() -> None:
    wanted = hashlib.sha256((LIBRARIES / "package-lock.json").read_bytes()).hexdigest()
    stamp = LIBRARIES / "node_modules" / ".installed"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    say(f"Installing the JavaScript libraries that the tests drive into {stamp.parent}.")
    if not succeeds(shutil.which("npm") or "npm", "ci", "--loglevel=error", "--prefix", LIBRARIES):
        sys.exit("horizon: npm failed. Mend the fault above (often the network), and run this again.")
    stamp.write_text(wanted)


def link_packages() -> None:
    """mypy, import-linter and editors look for `horizon.backends` only in the folder `horizon`."""
    for name in PACKAGES:
        with contextlib.suppress(OSError):  # It is there already, or this system makes no links.
            (ROOT / "horizon" / name).symlink_to(f"../{name}", target_is_directory=True)


def has_browser() -> bool:
    from horizon.backends.chromium.installation import locate

    if locate(None).path:
        return True
    from horizon._config.file import ConfigError, load_config
    from horizon._wire.home import Home

    try:
        browser = load_config(Home.find().config).browser
    except ConfigError:
        return True  # The app names that fault, and the file may well name a browser.
    return bool(browser.chromium_path) or browser.backend != "chromium"


def install_browser() -> None:
    if not has_browser():
        install_needs("browser")
    if not has_browser():
        say("Found no Chromium, Chrome or Edge. Downloading Playwright's Chromium.")
        install_needs("download")
        if not succeeds(PYTHON, "-m", "playwright", "install", "--no-shell", "chromium"):
            say("Going on without a browser. `horizon doctor` says how to get one.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("purpose", nargs="?", choices=LOCKS, default="app")
    purpose = parser.parse_args().purpose
    if Path(sys.prefix).resolve() != VENV.resolve():
        if not succeeds(PYTHON, "-c", "import importlib.util as u, sys; sys.exit(not u.find_spec('pip'))"):
            make_venv()
        return subprocess.call([PYTHON, __file__, purpose])
    install_pinned(ROOT / "scripts" / LOCKS[purpose])
    install_needs("window", "sandbox", *FURTHER_GROUPS[purpose])
    install_browser()
    if purpose != "app":
        install_test_libraries()
        link_packages()
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
