"""Fields that a result leaves out when they have nothing to say, which saves an agent tokens."""

from __future__ import annotations

from horizon._json import Json


def if_set(**fields: object) -> Json:
    """Without those that are None, False, zero or empty."""
    return {name: value for name, value in fields.items() if value}
