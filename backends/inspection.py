"""What layout captures and contained tasks need beyond the contract. One engine can do it."""

from __future__ import annotations

from horizon.backends.chromium.engine import ChromiumEngine as InspectedEngine
from horizon.backends.chromium.inspection import DrawnFont, Inspector

__all__ = ["DrawnFont", "InspectedEngine", "Inspector"]
