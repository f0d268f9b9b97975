"""Decides which side panes are out. What the person chose holds in a large window, and a narrow one folds both."""

from __future__ import annotations

from typing import Literal

Pane = Literal["sidebar", "activity"]
NARROW = 1100
"""Below this width, the two panes would leave the panels little more than half of it."""


class Folding:
    def __init__(self, sidebar: bool, activity: bool) -> None:
        self.chosen: dict[Pane, bool] = {"sidebar": sidebar, "activity": activity}
        """For a large window. This alone is saved."""
        self._narrow = self._looking_back = False
        self._brought_out: Pane | None = None
        """A narrow window has room for one."""
        self._out_for_step = False

    def fit(self, width: int, looking_back: bool) -> None:
        """`looking_back` says that a past step is shown. The activity is its list, so it comes out meanwhile."""
        if (width < NARROW) != self._narrow:
            self._narrow, self._brought_out, self._out_for_step = width < NARROW, None, looking_back
        if looking_back != self._looking_back:
            self._looking_back = self._out_for_step = looking_back

    def is_out(self, pane: Pane) -> bool:
        if self._narrow:
            return pane == ("activity" if self._out_for_step else self._brought_out)
        return self.chosen[pane] or (pane == "activity" and self._out_for_step)

    def toggle(self, pane: Pane) -> None:
        out = not self.is_out(pane)
        self._out_for_step &= pane == "sidebar" and not self._narrow
        if self._narrow:
            self._brought_out = pane if out else None
        else:
            self.chosen[pane] = out

    def make_room(self) -> None:
        """For a panel that the person must read."""
        self._brought_out = None
