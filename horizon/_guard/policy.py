"""A workspace's policy: the keys of a `[policy]` table, and the `guarded` preset."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from horizon._step_model.actions import INPUT_ACTIONS, InputActionName
from horizon.backends.origins import normal_host

_GUARDED: dict[str, Any] = {
    "allowed_hosts": (),
    "allowed_ports": (443,),
    "require_https": True,
    "allow_private": False,
    "allowed_actions": tuple(action for action in INPUT_ACTIONS if action != "set_files"),
    "allow_evaluate": False,
    "allow_selectors": False,
    "allow_downloads": False,
    "allow_mocks": False,
    "allow_storage": False,
    "file_roots": (),
    "max_observation_bytes": 65_536,
    "redact_personal": True,
    "record_steps": False,
    "approve_loopback": True,
}


def _host_pattern(given: str) -> str:
    given = given.strip()
    wildcard = "*." if given.startswith("*.") else ""
    host = normal_host(given.removeprefix(wildcard))
    if given != "*" and (host is None or "*" in host):
        raise ValueError("write a host alone, as shop.example or *.shop.example; ports go in allowed_ports")
    return wildcard + (host or given)


def _root(given: Path) -> Path:
    folder = Path(os.path.expanduser(given))  # noqa: PTH111 - Path.expanduser raises for an unknown user.
    if not folder.is_absolute():
        raise ValueError("write the folder's full path")
    return folder


Port = Annotated[int, Field(ge=1, le=65_535)]
Phrase = Annotated[str, Field(min_length=1, max_length=100, pattern=r"\w")]


class Policy(BaseModel):
    """The keys of a `[policy]` table. Those left out come from `preset`; None stands for any."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    preset: Literal["open", "guarded"] = "open"
    allowed_hosts: tuple[Annotated[str, AfterValidator(_host_pattern)], ...] | None = None
    allowed_ports: tuple[Port, ...] | None = None
    require_https: bool = False
    allow_private: bool = True
    allowed_actions: tuple[InputActionName, ...] = INPUT_ACTIONS
    allow_evaluate: bool = True
    allow_selectors: bool = True
    allow_downloads: bool = True
    allow_mocks: bool = True
    allow_storage: bool = True
    file_roots: tuple[Annotated[Path, AfterValidator(_root)], ...] | None = None
    """None stands for the caller's project folder."""
    max_observation_bytes: int = Field(4 * 1024 * 1024, ge=200)
    redact_personal: bool = False
    record_steps: bool = True
    """Whether each step's pictures, diff and request bodies are kept for the session report."""
    approve: Literal["none", "commitments", "all"] = "commitments"
    approve_loopback: bool = False
    """Whether loopback pages need approvals too. They do once `approve` is set."""
    commitments: dict[Phrase, tuple[Phrase, ...]] = {}
    """Words by class. A class named here replaces the built-in one."""

    @model_validator(mode="before")
    @classmethod
    def _from_preset(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        preset = _GUARDED if given.get("preset") == "guarded" else {"approve_loopback": "approve" in given}
        return preset | given

    @property
    def restricts_addresses(self) -> bool:
        any_host = self.allowed_hosts is None or "*" in self.allowed_hosts
        return not any_host or self.allowed_ports is not None or not self.allow_private or self.require_https
