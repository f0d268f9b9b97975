"""Refuses a browser in which the organisation's policy overrides what keeps a panel apart, or behind the egress proxy.

Each engine finds these overrides in a module of this name.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from horizon.backends.contract import BrowserUnavailable

PAST_THE_GUARD = "so pages would go round Horizon's egress guard"


class Override(NamedTuple):
    setting: str
    effect: str = PAST_THE_GUARD
    spares_clean: bool = False
    """A clean context has a proxy of its own, which outranks the browser's."""


class Overridden(BrowserUnavailable):
    def __init__(self, engine: str, overrides: list[Override]) -> None:
        self.spares_clean = all(one.spares_clean for one in overrides)
        worst = [one for one in overrides if one.spares_clean == self.spares_clean]
        settings = ", ".join(one.setting for one in worst if one.effect == worst[0].effect)
        refused = "Profiles and the ordinary window are refused, but panels with no profile work"
        super().__init__(
            f"Your organisation's policy for {engine.title()} sets {settings}, {worst[0].effect}. "
            f"{refused if self.spares_clean else 'This browser is refused'}. Ask your administrator, "
            f"use the other backend, or set {engine}_path in config.toml to a browser that the policy does not cover."
        )


def refuse_overrides(engine: str, overrides: Iterable[Override], *, clean: bool) -> None:
    """`clean` says that the browser will hold only clean contexts. Raises Overridden."""
    if harmful := [one for one in overrides if not (clean and one.spares_clean)]:
        raise Overridden(engine, harmful)
