"""A bubblewrap sandbox around the worker, and what the kernel says of it from outside."""

from __future__ import annotations

import asyncio
import contextlib
import json
import os
import platform
import re
import shutil
import site
import socket
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from horizon import assets
from horizon._json import Json
from horizon._processes import lives
from horizon._task.pipes import LONGEST_LINE, Child
from horizon._task.user_namespaces import cure_for
from horizon._wire.home import Home
from horizon._wire.results import Refusal

RUNTIME_CLASS = "bubblewrap"
PROXY_SOCKET = "/run/egress.sock"
_NAMESPACES = ("user", "mnt", "pid", "net", "ipc", "uts")
_SCRATCH_BYTES = 512 * 1024 * 1024
_PACKAGE = Path(__file__).parent.parent
_INNER_PACKAGES = ("backends", "capture", "assets")
_SYSTEM = (
    "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache", "/etc/fonts",
    "/var/cache/fontconfig", "/etc/ssl/certs", "/etc/pki/ca-trust", "/etc/ca-certificates", "/etc/chromium.d",
)  # fmt: skip
_PROFILES = (".config", ".mozilla", ".pki", "snap")
_CREDENTIALS = (".ssh", ".gnupg", ".aws", ".netrc", ".kube", ".docker", ".local/share/keyrings")
_ENDING_SECONDS = 10
_TRIAL_SECONDS = 40


def unavailable(why: str) -> Refusal:
    return Refusal("sandbox_unavailable", f"There is no sandbox here, so tasks are refused. {why}")


def _libraries() -> list[str]:
    """Where this Python finds what is installed."""
    return [folder for folder in sys.path if folder in (*site.getsitepackages(), site.getusersitepackages())]


def _environment() -> dict[str, str]:
    return {
        "PATH": "/usr/bin:/bin",
        "HOME": "/tmp",
        "PWD": "/tmp",
        "LANG": "C.UTF-8",
        "PYTHONPATH": os.pathsep.join([str(_PACKAGE.parent), *_libraries()]),
    }


def _arguments(browser: Path, proxy_socket: Path) -> Iterator[str]:
    python = Path(sys.executable).resolve()
    yield from ("--unshare-all", "--unshare-user", "--die-with-parent", "--new-session", "--as-pid-1")
    # As anyone but root, Chromium keeps its own sandbox on inside this one.
    yield from ("--uid", "1000", "--gid", "1000", "--cap-drop", "ALL", "--hostname", "sandbox")
    yield from ("--proc", "/proc", "--dev", "/dev")
    for scratch in ("/tmp", "/dev/shm"):
        yield from ("--size", str(_SCRATCH_BYTES), "--tmpfs", scratch)
    # The packages one by one: the folder around them may be a checkout that holds keys.
    own = [_PACKAGE, *(assets.ROOT.resolve().parent / name for name in _INNER_PACKAGES)]
    of_python = [python, Path(sys.base_prefix, "lib"), Path(sys.base_prefix, "lib64"), *_libraries()]
    for path in map(str, (*_SYSTEM, *of_python, *own, browser.parent)):
        if path in _SYSTEM or not path.startswith("/usr/"):
            yield from ("--ro-bind-try", path, path)
    yield from (
        "--ro-bind",
        str(proxy_socket),
        PROXY_SOCKET,
        "--remount-ro",
        "/dev",
        "--remount-ro",
        "/",
        "--chdir",
        "/tmp",
    )
    yield from (str(python), "-P", "-s", "-m", "horizon._task.worker", str(browser))


class _Mount(NamedTuple):
    device: str
    point: str
    writable: bool


def _mounts(process: Path) -> list[_Mount]:
    def unescaped(point: str) -> str:
        return re.sub(r"\\([0-7]{3})", lambda octal: chr(int(octal[1], 8)), point)

    rows = map(bytes.split, (process / "mountinfo").read_bytes().splitlines())
    return [_Mount(row[2].decode(), unescaped(os.fsdecode(row[4])), row[5].startswith(b"rw")) for row in rows]


def _inside(process: Path, path: Path | str) -> Path:
    return Path(f"{process}/root{path}")


def _shows(process: Path, path: Path) -> bool:
    """Whether the host's own file is there, and not just a folder of its name on the way to a mount."""
    try:
        return _inside(process, path.resolve()).samefile(path)
    except (FileNotFoundError, NotADirectoryError):
        return False


def measure(pid: int, home: Home) -> Json:
    """The facts of a sandbox receipt that concern this process's surroundings. Raises OSError."""
    process, own = Path(f"/proc/{pid}"), Path("/proc/self")
    spaces = {name: str((process / "ns" / name).readlink()) for name in _NAMESPACES}
    apart = all(space != str((own / "ns" / name).readlink()) for name, space in spaces.items())
    writable = [mount for mount in _mounts(process) if mount.writable]
    host_devices = {mount.device for mount in _mounts(own)}
    interfaces = [line.partition(":")[0].strip() for line in (process / "net/dev").read_text().splitlines()[2:]]
    # Some kernels give every namespace tunnel devices. With no route, they lead nowhere.
    routed = {line.split()[0] for line in (process / "net/route").read_text().splitlines()[1:]}
    if (process / "net/ipv6_route").exists():
        routed |= {line.split()[-1] for line in (process / "net/ipv6_route").read_text().splitlines()}
    status = dict(line.split(":\t", 1) for line in (process / "status").read_text().splitlines() if ":\t" in line)
    powerless = int(status["CapEff"], 16) == 0 and status["NoNewPrivs"] == "1"
    user = Path.home()
    profiles = [user, home.state, home.config, *(user / name for name in _PROFILES)]
    credentials = [user, home.state, Path("/etc/shadow"), *(user / name for name in _CREDENTIALS)]
    inherited = set(psutil.Process(pid).environ()) - set(_environment())
    return {
        "runtime_class": RUNTIME_CLASS,
        "identity": {**spaces, "interfaces": " ".join(interfaces)[:200], "kernel": platform.release()},
        "read_only_root": powerless and all(re.match("/(tmp|proc|dev/.+)$", mount.point) for mount in writable),
        "host_profile": any(_shows(process, path) for path in profiles),
        "host_credentials": bool(inherited) or any(_shows(process, path) for path in credentials),
        "lasting_downloads": any(
            mount.device in host_devices and not _inside(process, mount.point).is_char_device() for mount in writable
        ),
        "egress_enforced_outside": apart and routed <= {"lo"} and _inside(process, PROXY_SOCKET).is_socket(),
    }


def program() -> str:
    if sys.platform != "linux":
        raise unavailable("The bubblewrap launcher needs Linux.")
    if found := shutil.which("bwrap"):
        return found
    raise unavailable("Install bubblewrap (on Debian: sudo apt-get install bubblewrap).")


class Sandbox:
    def __init__(self) -> None:
        self._worker: Child | None = None
        self._first: psutil.Process | None = None
        """The worker's process. When the first process of a namespace ends, the kernel ends all the others."""

    async def start(self, browser: Path, proxy_socket: Path) -> tuple[Child, int, str]:
        """The worker, its process id outside, and the version of the browser that it finds."""
        info = proxy_socket.with_name("info")
        pipe = asyncio.subprocess.PIPE
        with info.open("wb") as info_file:
            process = await asyncio.create_subprocess_exec(
                *(program(), "--info-fd", str(info_file.fileno()), *_arguments(browser.resolve(), proxy_socket)),
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                pass_fds=[info_file.fileno()],
                env=_environment(),
                limit=LONGEST_LINE,
            )
        self._worker = Child(process, "sandbox", "task_failed")
        try:
            version = await self._worker.hear("ready", "sign of life")
        except Refusal as refusal:
            if refusal.code != "task_failed":
                raise
            assert process.stderr
            said = (await process.stderr.read(10_000)).decode(errors="replace").strip().rpartition("\n")[2]
            cure = cure_for(said, Path(program()).resolve())
            cure = cure or "It takes bubblewrap 0.7 or later, and a system that allows user namespaces."
            raise unavailable(f"{said[:300].rstrip('.') or 'bubblewrap failed'}. {cure}") from None
        self._first = psutil.Process(json.loads(info.read_bytes())["child-pid"])
        return self._worker, self._first.pid, version

    async def open_context(self, origins: list[str]) -> Any:
        """Has the worker start its browser, and returns what it says of the context."""
        assert self._worker
        self._worker.tell("start", origins)
        try:
            return await self._worker.hear("context", "browser context")
        except Refusal as refusal:
            # A system may allow bubblewrap its namespaces, and yet none to what runs inside.
            if "its sandbox" in str(refusal) and (cure := cure_for(str(refusal), Path(program()).resolve())):
                raise unavailable(f"Chromium cannot set up its own sandbox inside bubblewrap's. {cure}") from None
            raise

    async def end(self) -> int:
        """How many of its processes are left."""
        if self._worker is None:
            return 0
        processes: list[psutil.Process] = []
        with contextlib.suppress(psutil.NoSuchProcess):
            processes = psutil.Process(self._worker.process.pid).children(recursive=True)
        if self._first:
            processes.append(self._first)
            with contextlib.suppress(psutil.NoSuchProcess):
                self._first.kill()
        else:
            with contextlib.suppress(ProcessLookupError):
                self._worker.process.kill()
        self._worker.hang_up()
        deadline = time.monotonic() + _ENDING_SECONDS
        while (any(map(lives, processes)) or self._worker.process.returncode is None) and time.monotonic() < deadline:
            await asyncio.sleep(0.01)
        return sum(map(lives, set(processes)))


async def try_out(browser: Path, home: Home) -> None:
    """Goes as far as a task does before it loads its page. Raises Refusal."""
    program()
    sandbox = Sandbox()
    with tempfile.TemporaryDirectory(prefix="horizon-task-") as scratch:
        dead_end = Path(scratch, "egress.sock")
        try:
            if sys.platform != "win32":
                with socket.socket(socket.AF_UNIX) as never_listening:
                    never_listening.bind(str(dead_end))
            async with asyncio.timeout(_TRIAL_SECONDS):
                _, pid, _ = await sandbox.start(browser, dead_end)
                measure(pid, home)
                await sandbox.open_context([])
        except TimeoutError:
            raise unavailable(f"It gave no answer in {_TRIAL_SECONDS} seconds.") from None
        except OSError as error:
            raise unavailable(f"It could not be set up and measured: {error}.") from None
        finally:
            await sandbox.end()
