"""The tool socket's handshake and limits, and the file that says where it listens."""

from __future__ import annotations

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

from horizon._wire.home import Home, replace_privately

VERSION = 1
VERSION_HEADER = "Horizon-Protocol"
AGENT_HEADER = "Horizon-Agent"
PROJECT_HEADER = "Horizon-Project"
SESSION_HEADER = "Horizon-Session"
REPLY_BYTES_HEADER = "Horizon-Reply-Bytes"
REPLY_SECONDS_HEADER = "Horizon-Reply-Seconds"

LARGEST_REQUEST = 16 * 1024 * 1024
LONGEST_NAME = 64
CALL_SECONDS = 45
FLOW_SECONDS = 6 * 3600
LONGEST_TIMEOUT_MILLIS = 600_000
REPUBLISH_SECONDS = 1
"""How soon an app writes its endpoint file again, should that be lost."""
ALREADY_RUNNING = 3
"""The exit code of an app that found another one in its home."""


@dataclass(frozen=True)
class AppEndpoint:
    pid: int
    port: int
    control_token: str
    tokens: dict[str, str]
    """By workspace key."""
    version: int = VERSION

    @classmethod
    def read(cls, home: Home) -> AppEndpoint | None:
        try:
            saved = json.loads(home.endpoint.read_bytes())
            return cls(**{name: saved[name] for name in cls.__dataclass_fields__})
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def write(self, home: Home) -> None:
        replace_privately(home.endpoint, json.dumps(asdict(self)))


def workspace_key(name: str | None, project: Path | None) -> str:
    return f"project:{project}" if project and not name else f"name:{name or 'default'}"


def short_name(workspace_key: str) -> str:
    """A workspace's name, or the name of its project's folder."""
    kind, _, name = workspace_key.partition(":")
    return Path(name).name if kind == "project" else name


def project_folder(given: Path | None) -> Path | None:
    """The given folder, else the git root or the current folder. The home folder and the root never count."""

    def counts(folder: Path) -> bool:
        return folder not in (Path.home().resolve(), Path(folder.anchor))

    if given is None:
        try:
            here = Path.cwd().resolve()
        except FileNotFoundError:
            return None  # The current folder was removed.
        given = next((up for up in (here, *here.parents) if counts(up) and (up / ".git").exists()), here)
    folder = given.expanduser().resolve()
    return folder if counts(folder) else None


def project_of_files(files: list[Path]) -> Path | None:
    """The usual one, unless the files lie outside it."""
    usual = project_folder(None)
    return (
        usual
        if usual and all(one.resolve().is_relative_to(usual) for one in files)
        else Path(os.path.commonpath([one.resolve().parent for one in files]))
    )
