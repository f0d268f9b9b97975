"""The type of a JSON object whose shape is not fixed."""

from __future__ import annotations

from typing import Any

Json = dict[str, Any]
