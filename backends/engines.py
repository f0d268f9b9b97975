"""The engines by name."""

from __future__ import annotations

from typing import Any

from horizon.backends.chromium.engine import ChromiumEngine
from horizon.backends.firefox.engine import FirefoxEngine
from horizon.backends.local_engine import LocalEngine

ENGINES: dict[str, type[LocalEngine[Any]]] = {"chromium": ChromiumEngine, "firefox": FirefoxEngine}
