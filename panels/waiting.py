"""Whatever waits for the person, in any workspace, and the way there. Going there answers nothing."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from horizon._person import Approval, Handoff, PageState
from horizon.panels.kit.toast import toast
from horizon.panels.tile.address_bar import name_of
from horizon.panels.tile.banner import need_of
from horizon.panels.tile.tile import Tile

if TYPE_CHECKING:
    from horizon.panels.window import Window

_ORDER = (Approval, Handoff, str)


class Wait(NamedTuple):
    tile: Tile
    asking: PageState | None
    """The tab whose dialog or prompt it is. With none, it is in the banner."""
    words: str


def _waits_in(tile: Tile) -> list[Wait]:
    panel, found = tile.panel, []
    if need := need_of(panel):
        found.append(Wait(tile, None, f"{need.title} in {name_of(panel)}"))
    for page in panel.tabs.all:
        if page.dialog or (page is panel.page and tile.prompts.asked):
            found.append(Wait(tile, page, f"A page waits for your answer in {name_of(panel)}"))
    return found


def _rank(wait: Wait) -> int:
    need = None if wait.asking else need_of(wait.tile.panel)
    return _ORDER.index(type(need.cause)) if need else len(_ORDER)


class Waiting:
    def __init__(self, window: Window) -> None:
        self._window = window
        self._visited: tuple[str, str | None] | None = None

    @property
    def all(self) -> list[Wait]:
        """Approvals first, then handoffs, actions in doubt, and what pages ask."""
        tiles = [tile for board in self._window.boards.values() for tile in board.tiles if not tile.panel.closed]
        return sorted((wait for tile in tiles for wait in _waits_in(tile)), key=_rank)

    @property
    def out_of_sight(self) -> Wait | None:
        """What an agent waits for where the person cannot see it. A page's dialog is most often its agent's affair."""
        return next((one for one in self.all if not (one.asking or one.tile.isVisibleTo(self._window))), None)

    def go_out_of_sight(self) -> None:
        if wait := self.out_of_sight:
            self.go_to(wait)

    def go_to_next(self) -> None:
        """To the first, unless the person is still where this last took them."""
        if not (waits := self.all):
            return toast(self._window, "Nothing needs you.")
        focus = self._window.focusWidget()
        here = (at for at, one in enumerate(waits) if _place_of(one) == self._visited and one.tile.isAncestorOf(focus))
        return self.go_to(waits[(next(here, -1) + 1) % len(waits)])

    def go_to(self, wait: Wait) -> None:
        tile, self._visited = wait.tile, _place_of(wait)
        if tile.panel.closed:
            return
        self._window.reveal(tile.panel)
        if wait.asking is None:
            tile.banner.review()
        elif wait.asking is not tile.panel.page and wait.asking in tile.panel.tabs.all:
            tile.prompts.take_focus_when_shown()
            tile.person.select_tab(wait.asking)
        else:
            tile.prompts.take_focus()


def _place_of(wait: Wait) -> tuple[str, str | None]:
    return wait.tile.panel.id, wait.asking.id if wait.asking else None
