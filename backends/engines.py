"""The engines by name."""

from __future__ import annotations

from backends.chromium.engine import ChromiumEngine
from backends.contract import Engine
from backends.firefox.engine import FirefoxEngine

ENGINES: dict[str, type[Engine]] = {"chromium": ChromiumEngine, "firefox": FirefoxEngine}
