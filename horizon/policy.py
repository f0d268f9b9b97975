"""Horizon's URL check, for a host program to hold its other tools to the same list. Public.

policy = load_policy("shop")
try:
    url = check_url(address, policy)
except UrlRefused as refused:
    print(refused.code)
"""

from __future__ import annotations

import os

from horizon._config.file import ConfigError, load_config, workspace_name
from horizon._guard.policy import Policy
from horizon._guard.urls import UrlRefused, check_url
from horizon._wire.home import Home

__all__ = ["ConfigError", "Policy", "UrlRefused", "check_url", "load_policy"]


def load_policy(workspace: str | None = None, *, home: str | os.PathLike[str] | None = None) -> Policy:
    """What `config.toml` sets for a workspace's name or a project's full path. Raises ConfigError."""
    return load_config(Home.find(home).config).policy_of(workspace and workspace_name(workspace))
