"""The tool socket's handshake and limits, and the file that says where it listens."""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path

from horizon._json import parse_json
from horizon._wire.home import Home, replace_privately

VERSION = 1
VERSION_HEADER = "Horizon-Protocol"
AGENT_HEADER = "Horizon-Agent"
PROJECT_HEADER = "Horizon-Project"
SESSION_HEADER = "Horizon-Session"
REPLY_BYTES_HEADER = "Horizon-Reply-Bytes"
REPLY_SECONDS_HEADER = "Horizon-Reply-Seconds"
OWN_NAME_HEADER = "Horizon-Own-Name"
ASKS_PERSON_HEADER = "Horizon-Asks-Person"
QUESTION, QUESTION_ENDED, ANSWER = "horizon.question", "horizon.question_ended", "horizon.answer"
"""For an agent with that header: the app's two notifications about an approval, and the control token's method."""
ROWS = "horizon.rows"
"""The method by which `horizon flow run --rows` tells the app how its run goes."""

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
            saved = parse_json(home.endpoint.read_bytes())
            return cls(**{name: saved[name] for name in cls.__dataclass_fields__})
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def write(self, home: Home) -> None:
        replace_privately(home.endpoint, json.dumps(asdict(self)))


def workspace_key(name: str | None, project: Path | None) -> str:
    return f"project:{project}" if project and not name else f"name:{name or 'default'}"


def folder_name(workspace_key: str) -> str:
    """The same in every run, and safe on any file system."""
    return hashlib.sha256(workspace_key.encode(errors="surrogatepass")).hexdigest()[:16]


def short_name(workspace_key: str) -> str:
    """A workspace's name, or the name of its project's folder."""
    kind, _, name = workspace_key.partition(":")
    return Path(name).name if kind == "project" else name
