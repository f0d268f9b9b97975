"""Puts the checkout's other top-level packages inside `horizon` in a wheel. An editable install finds them in place."""

from __future__ import annotations

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PACKAGES = ("panels", "backends", "capture", "assets")


class NestPackages(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            build_data["force_include"] |= {name: f"horizon/{name}" for name in PACKAGES}
