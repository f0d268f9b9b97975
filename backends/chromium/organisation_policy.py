"""The policies that outrank Chromium's command line. Everything here blocks.

They are read before it starts, as one of them would have it open the person's own profile.
"""

from __future__ import annotations

import contextlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from horizon.backends.chromium.policy_stores import UNREADABLE, stored_policies
from horizon.backends.organisation_policy import Override, refuse_overrides

_MODES = ("ProxyMode", "ProxyServerMode")
_WEBRTC = ("WebRtcIPHandling", "WebRtcLocalhostIpHandling")  # The second is Edge's.
_NAMES = ("UserDataDir", "ProxySettings", "ProxyOverrideRules", "WebRtcIPHandlingUrl", *_MODES, *_WEBRTC)
_WITH_UDP = (UNREADABLE, "default", "default_public_and_private_interfaces", "default_public_interface_only")


def _structured(value: Any) -> Any:
    """The registry holds a list or a table as JSON."""
    if isinstance(value, str):
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _has_mode(settings: Any) -> bool:
    """Chromium ignores a proxy's address that comes with no mode. What cannot be read here is taken to have one."""
    if isinstance(settings, dict):
        return any(settings.get(name) not in (None, "") for name in _MODES)
    return bool(settings)


def _allows_udp(rules: Any) -> bool:
    if isinstance(rules, list):
        return any(isinstance(rule, dict) and rule.get("handling") in _WITH_UDP for rule in rules)
    return bool(rules)


def overrides(program: Path) -> Iterator[Override]:
    for name, (value, place) in stored_policies(program, _NAMES):
        setting = f"{name} (in {place})"
        if name == "UserDataDir" and sys.platform in ("win32", "darwin"):
            yield Override(setting, "so it would open your own profile in place of Horizon's")
        elif (name in _WEBRTC and value in _WITH_UDP) or (
            name == "WebRtcIPHandlingUrl" and _allows_udp(_structured(value))
        ):
            yield Override(setting, "so WebRTC would go round Horizon's egress guard")
        elif (
            _has_mode({name: value})
            or (name == "ProxySettings" and _has_mode(_structured(value)))
            or (name == "ProxyOverrideRules" and _structured(value))
        ):
            yield Override(setting, spares_clean=True)


def check(program: Path, *, clean: bool) -> None:
    """Raises Overridden."""
    refuse_overrides("chromium", overrides(program), clean=clean)
