"""`person.json`: whether the person has paused the agents, and when they quit. Clients read it while no app runs."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass

from horizon._json import parse_json
from horizon._wire.home import Home, replace_privately

_FILE = "person.json"


@dataclass(frozen=True)
class PersonSettings:
    paused: bool = False
    quit_at: float = 0
    """When they quit Horizon, unless they have started it since."""
    version: int = 1

    @classmethod
    def read(cls, home: Home) -> PersonSettings:
        try:
            saved = parse_json((home.state / _FILE).read_bytes())
            return cls(bool(saved["paused"]), float(saved["quit_at"]))
        except (OSError, ValueError, KeyError, TypeError):
            return cls()

    def write(self, home: Home) -> None:
        replace_privately(home.state / _FILE, json.dumps(asdict(self)))
