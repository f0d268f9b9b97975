"""The engines by name."""

from __future__ import annotations

from horizon.backends.chromium.engine import ChromiumEngine
from horizon.backends.contract import Engine
from horizon.backends.firefox.engine import FirefoxEngine

ENGINES: dict[str, type[Engine]] = {"chromium": ChromiumEngine, "firefox": FirefoxEngine}
